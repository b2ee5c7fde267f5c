// How the pixels of an image are plotted: in their centroids' own colours, and in bins that suit whole
// numbers.
#include "app/scene/image_plot.h"

#include <bit>
#include <cmath>

#include "engine/job/recoloured_image.h"

namespace kstep {
namespace {

constexpr float kLeastContrast = 56;  // in luma, of 255

float luma_of(Colour colour) {
  return 0.299F * static_cast<float>(colour.r) + 0.587F * static_cast<float>(colour.g) +
         0.114F * static_cast<float>(colour.b);
}

// A colour that would be lost on the canvas moves towards that of the text, just far enough to be seen.
Colour visible_on(const Theme& theme, Colour colour) {
  const float canvas = luma_of(theme.canvas);
  const float text = luma_of(theme.text);
  const float limit = canvas + std::copysign(kLeastContrast, text - canvas);
  const float luma = luma_of(colour);
  if (text > canvas ? luma >= limit : luma <= limit) return colour;
  return colour.towards(theme.text, (limit - luma) / (text - luma));
}

}  // namespace

std::shared_ptr<const Theme> theme_for(ThemeKind kind, const RenderedStep& rendered) {
  if (!rendered.image) return {std::shared_ptr<void>(), &theme_of(kind)};  // which needs no owner
  const auto theme = std::make_shared<Theme>(theme_of(kind));
  const Model& model = *rendered.step->model;
  std::ranges::fill(theme->palette, theme->unassigned);
  for (size_t c = 0; c < model.k(); ++c) {
    const size_t number = colour_number(model.id(c), rendered.colour_map);
    if (number >= theme->palette.size()) theme->palette.resize(std::bit_ceil(number + 1), theme->unassigned);
    const Rgba colour = rendered.image->colours[c];
    theme->palette[number] = visible_on(*theme, {colour.r, colour.g, colour.b});
  }
  return theme;
}

Viewport with_whole_levels(Viewport viewport, const Dataset& data) {
  if (!data.table().image || data.view().unit_rows) return viewport;
  for (size_t i = 0; i < 2; ++i) {
    const Axis& axis = i == 0 ? viewport.plane->x : viewport.plane->y;
    if (axis.choice.kind != AxisChoice::Kind::column || axis.transform != TransformKind::none) continue;
    uint32_t& bins = i == 0 ? viewport.width : viewport.height;
    const double levels_per_bin = axis.step / viewport.bins_per_unit[i];
    const double whole = std::ceil(levels_per_bin);
    // The outermost bins are never drawn, so there is a spare one at each end.
    const double first_level = (std::floor(axis.value_at(viewport.origin[i]) / whole) - 1) * whole;
    bins = static_cast<uint32_t>(bins * levels_per_bin / whole) + 4;
    viewport.origin[i] = static_cast<float>(axis.coordinate_of(first_level - 0.5));
    viewport.bins_per_unit[i] = static_cast<float>(axis.step / whole);
  }
  return viewport;
}

}  // namespace kstep
