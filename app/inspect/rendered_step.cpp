// Decides how the points of a step are coloured.
#include "app/inspect/rendered_step.h"

#include <cmath>

namespace kstep {
namespace {

// The distance at which the colour ramp ends, chosen so that few points exceed it.
double ramp_end(const RenderedStep& rendered, std::span<const StepPtr> steps) {
  const Dataset& data = rendered.dataset->data;
  if (rendered.step->labelling->is_mixture()) return std::sqrt(static_cast<double>(data.d())) + 2;
  for (size_t at = std::min(rendered.position + 1, steps.size()); at-- > 0;) {
    const Step& step = *steps[at];
    if (!step.model->is_mixture() && step.sums && step.sums->objective > 0) {
      return 2.5 * std::sqrt(step.sums->objective / static_cast<double>(data.n()));
    }
  }
  return 1;
}

// The greatest distance from the nearest mean, among some of the points.
double largest_min_distance(const Model& model, const Dataset& data) {
  double widest = 1e-30;
  for (const std::vector<double>& point :
       data.some_points(std::clamp<size_t>(4000000 / model.means.size(), 1, 2000))) {
    double least = INFINITY;
    for (size_t c = 0; c < model.k(); ++c) least = std::min(least, squared_distance(point, model.mean(c)));
    widest = std::max(widest, least);
  }
  return std::sqrt(widest);
}

}  // namespace

ClusterColours cluster_colours_of(const ModelPtr& model, const View& view, const ColourMap& colour_map) {
  ClusterColours colours = ClusterColours::of(model);
  for (uint16_t& code : colours.codes) {
    const size_t colour = colour_number(code - 1U, colour_map);
    code = view.hides(colour) ? kHiddenCode : static_cast<uint16_t>(colour + 1);
  }
  return colours;
}

RasterRequest request_for(const RenderedStep& rendered, std::span<const StepPtr> steps,
                          const RenderedStep* other, const View& view, Viewport viewport) {
  const Step& step = *rendered.step;
  if (is_from_table(rendered.colouring)) {
    const Classes of_column = view.column_colours ? view.column_colours->codes : nullptr;
    RasterRequest request{std::move(viewport),
                          rendered.colouring == Colouring::truth ? view.classes : of_column};
    const ClusterColours colours = cluster_colours_of(step.labelling, view, rendered.colour_map);
    if (request.classes && colours.hides_any()) request.now = colours;
    return request;
  }
  if (rendered.colouring == Colouring::pick_probability) {
    return {std::move(viewport),
            nullptr,
            ClusterColours::of(step.model),
            {},
            {Shade::pick_probability, 0,
             static_cast<float>(largest_min_distance(*step.model, rendered.dataset->data))}};
  }
  RasterRequest request{std::move(viewport), nullptr,
                        cluster_colours_of(step.labelling, view, rendered.colour_map)};
  if (!step.labelling) return request;
  request.before = rendered.shows_differences
                       ? cluster_colours_of(other->step->labelling, View(), other->colour_map)
                       : cluster_colours_of(step.last_labelling, View(), rendered.colour_map);
  if (rendered.colouring == Colouring::blend) request.shading = {Shade::blend};
  if (rendered.colouring == Colouring::uncertainty) request.shading = {Shade::uncertainty};
  if (rendered.colouring == Colouring::distance)
    request.shading = {Shade::distance, 0, static_cast<float>(ramp_end(rendered, steps))};
  if (rendered.colouring == Colouring::responsibility) {
    uint32_t focus = 0;
    while (focus < step.labelling->k() &&
           colour_number(step.labelling->id(focus), rendered.colour_map) != view.selected)
      ++focus;
    request.shading = {Shade::responsibility, focus};
  }
  return request;
}

}  // namespace kstep
