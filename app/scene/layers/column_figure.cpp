// The layer that shows a single fitted column: a histogram, a mixture's densities, and the responsibilities.
#include "app/scene/layers/column_figure.h"

#include <cmath>
#include <numbers>

#include "app/scene/layers/layers.h"
#include "engine/base/text.h"
#include "engine/cluster/posterior.h"
#include "engine/explore/column_histogram.h"

namespace kstep {
namespace {

using Band = ColumnFigure::Band;

// The density axis ends at this multiple of the tallest bar in view. It ignores the model, so that it stands
// still from step to step, and so that the spike of a collapsed component flattens nothing.
constexpr double kHeadroom = 1.25;

struct Gaussian {
  double weight;
  double mean;
  double deviation;

  double weighted_density(double x) const {
    const double z = (x - mean) / deviation;
    return weight / deviation * std::exp(-(z * z + kLogTwoPi) / 2);
  }
};

double x_px(const Camera& camera, double x) { return camera.px_from_plane({x, 0}).x; }
double x_at(const Camera& camera, double px) { return camera.plane_from_px({px, 0}).x; }

// From a density in stored units to one in those of the labelled axis.
double density_factor(const Scene& scene) { return 1 / scene.labelled.x.step; }

// Leaves out the points that lie within a tenth of a pixel of the line between those that stay.
std::vector<Vec2> simplified(const std::vector<Vec2>& points) {
  constexpr double kTolerancePx = 0.1;
  std::vector<Vec2> kept;
  // The slopes at which a line from the last kept point passes close to all the points since.
  double least = -INFINITY;
  double most = INFINITY;
  for (size_t i = 0; i < points.size(); ++i) {
    if (i > 0 && i + 1 < points.size()) {
      const Vec2 here = points[i] - kept.back();
      const Vec2 next = points[i + 1] - kept.back();
      least = std::max(least, (here.y - kTolerancePx) / here.x);
      most = std::min(most, (here.y + kTolerancePx) / here.x);
      if (here.x > 0 && next.y >= least * next.x && next.y <= most * next.x) continue;
    }
    kept.push_back(points[i]);
    least = -INFINITY;
    most = INFINITY;
  }
  return kept;
}

// A curve is cut off a little above its band.
Vec2 point_in(const Band& band, const Camera& camera, double x, double value) {
  return {x_px(camera, x), std::max<double>(band.px_of(value), band.area.top - band.area.height() / 8)};
}

// Where curves are evaluated: at every other pixel, and closely about each component that is too narrow for
// that.
std::vector<double> places_in_view(const Camera& camera, std::span<const Gaussian> components) {
  const double low = x_at(camera, camera.plot_px.left);
  const double high = x_at(camera, camera.plot_px.right);
  const int intervals = std::max(1, static_cast<int>(camera.plot_px.width() / 2));
  std::vector<double> places;
  for (int i = 0; i <= intervals; ++i) places.push_back(std::lerp(low, high, 1.0 * i / intervals));
  for (const Gaussian& component : components) {
    if (component.deviation * camera.px_per_unit.x > 16) continue;
    for (int quarters = -24; quarters <= 24; ++quarters) {
      const double x = component.mean + component.deviation * quarters / 4;
      if (x > low && x < high) places.push_back(x);
    }
  }
  std::ranges::sort(places);
  return places;
}

// The components at this moment of the animation, from one mixture to another.
std::vector<Gaussian> components_between(const Model& from, const Model& to, double fraction) {
  std::vector<Gaussian> components;
  components.reserve(to.k());
  for (size_t c = 0; c < to.k(); ++c) {
    components.push_back({std::lerp(from.weights[c], to.weights[c], fraction),
                          std::lerp(from.means[c], to.means[c], fraction),
                          std::sqrt(std::lerp(from.covariances[c], to.covariances[c], fraction))});
  }
  return components;
}

// Labels that would be long are in units of a power of ten, which the title gives.
void label_density_axis(Band& band, double top, float scale) {
  const double interval = round_interval(44 * scale / band.px_per_unit);
  const int power =
      interval < 0.0099 || top >= 1e4 ? static_cast<int>(std::floor(std::log10(interval * 1.01))) : 0;
  band.title = "density";
  if (power != 0) {
    static const std::array kRaisedDigits{"⁰", "¹", "²", "³", "⁴", "⁵", "⁶", "⁷", "⁸", "⁹"};
    band.title += power < 0 ? " (× 10⁻" : " (× 10";
    for (const char digit : std::to_string(std::abs(power))) band.title += kRaisedDigits.at(digit - '0');
    band.title += ')';
  }
  const double unit = std::pow(10, power);
  band.ticks = ticks_for(Axis{.step = 1 / unit}, 0, top, 0.999 * interval);
}

// The places where the nearest centroid changes, in ascending order.
std::vector<double> borders_of(const Model& centroids) {
  std::vector<double> borders = centroids.means;
  std::ranges::sort(borders);
  for (size_t i = 0; i + 1 < borders.size(); ++i) borders[i] = (borders[i] + borders[i + 1]) / 2;
  borders.pop_back();
  return borders;
}

// The bars stand for the points, so under k-means they have the points' colours, which change at an
// assignment.
void add_bars(const LayerContext& context, ColumnFigure& figure) {
  const ColumnHistogram& histogram = *context.rendered.histogram;
  const Camera& camera = context.camera();
  const double low = x_at(camera, camera.plot_px.left);
  const double high = x_at(camera, camera.plot_px.right);
  std::vector<size_t> bins;
  double tallest = 0;
  for (size_t bin = 0; bin < histogram.counts.size(); ++bin) {
    if (histogram.counts[bin] == 0 || histogram.edge(bin + 1) <= low || histogram.edge(bin) >= high) continue;
    bins.push_back(bin);
    tallest = std::max(tallest, histogram.density(bin));
  }
  const double factor = density_factor(context.scene);
  const Axis& axis = context.scene.plane->x;
  const double top = kHeadroom * factor * (bins.empty() ? 1 / (axis.high - axis.low) : tallest);
  Band& band = figure.density;
  band.px_per_unit = band.area.height() / top;
  label_density_axis(band, top, context.scene.scale);

  const ModelPtr& labelling = context.step.labelling;
  const bool by_cell = labelling && !context.to.is_mixture() && !labelling->is_mixture() &&
                       !is_ramp(context.rendered.colouring) && !is_from_table(context.rendered.colouring) &&
                       context.view.blank == Blank::nothing;
  const std::vector<double> borders = by_cell ? borders_of(*labelling) : std::vector<double>();
  for (const size_t bin : bins) {
    const double end = std::min(high, histogram.edge(bin + 1));
    for (double from = std::max(low, histogram.edge(bin)); from < end;) {
      const auto border = std::ranges::upper_bound(borders, from);
      const double to = border == borders.end() ? end : std::min(end, *border);
      ColumnFigure::Bar bar{{to_float(x_px(camera, from)),
                             to_float(band.px_of(histogram.density(bin) * factor)),
                             to_float(x_px(camera, to)), band.area.bottom}};
      if (by_cell) bar.colour = context.colour_of(nearest_mean(std::array{(from + to) / 2}, *labelling));
      figure.bars.push_back(bar);
      from = to;
    }
  }
}

// A bar is never so thin or so low that it cannot be seen, and wide ones have a gap between them.
void fill_bars(const LayerContext& context, const ColumnFigure& figure) {
  const float least = std::max(1.0F, std::round(context.scene.scale));
  const double width_px = context.rendered.histogram->width * context.camera().px_per_unit.x;
  for (const auto& [rect, colour] : figure.bars) {
    const float left = std::round(rect.left);
    const float right = std::max(left + 1, std::round(rect.right) - (width_px > 8 * least ? least : 0));
    const float top = std::min(rect.top, rect.bottom - least);
    add_fill(context.scene,
             std::array<Vec2, 4>{{{left, rect.bottom}, {left, top}, {right, top}, {right, rect.bottom}}},
             colour ? colour->faded(ColumnFigure::kClusterBarOpacity)
                    : context.theme().unassigned.faded(ColumnFigure::kPlainBarOpacity));
  }
}

void add_densities(const LayerContext& context, ColumnFigure& figure) {
  const Camera& camera = context.camera();
  const std::vector<Gaussian> components =
      components_between(context.earlier_mixture(), context.to, context.scene.tween);
  const std::vector<double> places = places_in_view(camera, components);
  Band& band = figure.density;
  std::vector<double> sums(places.size());
  for (size_t c = 0; c < components.size(); ++c) {
    std::vector<Vec2> points;
    for (size_t i = 0; i < places.size(); ++i) {
      const double density = components[c].weighted_density(places[i]) * density_factor(context.scene);
      sums[i] += density;
      // The tails are left out, where they would only lie on the axis.
      if (density * band.px_per_unit > 0.02) points.push_back(point_in(band, camera, places[i], density));
    }
    if (points.size() < 2 || context.is_hidden(c)) continue;
    points = simplified(points);
    // All of a bell can be seen from below its peak, so a fan from there fills it.
    const double peak_px = std::clamp(x_px(camera, components[c].mean), points.front().x, points.back().x);
    std::vector<Vec2> fan{{peak_px, band.zero_px}, {points.front().x, band.zero_px}};
    for (const Vec2 point : points) fan.push_back({point.x, std::max<double>(point.y, band.area.top)});
    fan.push_back({points.back().x, band.zero_px});
    add_fill(context.scene, fan, context.colour_of(c).faded(0.15F));
    band.curves.push_back({std::move(points), context.colour_of(c)});
  }
  if (components.size() == 1) return;
  std::vector<Vec2> points;
  points.reserve(places.size());
  for (size_t i = 0; i < places.size(); ++i) points.push_back(point_in(band, camera, places[i], sums[i]));
  figure.sum = {simplified(points), context.theme().text};
}

// They are those of the latest assignment or E-step, like the points' colours, and so an M-step leaves them
// where they are. `fade` runs from the assignment before.
void add_responsibilities(const LayerContext& context, Band& band, float fade) {
  const Step& step = context.step;
  const Model& now = *step.labelling;
  const bool fades = fade < 1 && step.last_labelling && step.last_labelling->has_ids_of(now);
  Posterior posterior(now);
  Posterior earlier(fades ? *step.last_labelling : now);
  std::vector<std::vector<Vec2>> curves(now.k());
  for (const double x : places_in_view(
           context.camera(), now.is_mixture() ? components_between(now, now, 1) : std::vector<Gaussian>())) {
    posterior.evaluate({&x, 1});
    if (fades) earlier.evaluate({&x, 1});
    for (size_t c = 0; c < now.k(); ++c) {
      const double value = posterior.responsibilities[c];
      curves[c].push_back(point_in(band, context.camera(), x,
                                   fades ? std::lerp(earlier.responsibilities[c], value, fade) : value));
    }
  }
  for (size_t c = 0; c < now.k(); ++c) {
    if (!context.is_hidden(c)) band.curves.push_back({simplified(curves[c]), context.colour_of(c)});
  }
}

// Divides the plot above the rug. The responsibilities give way where it is low.
ColumnFigure empty_figure(const Scene& scene, bool with_responsibilities) {
  const auto px = [&](float length) { return std::round(length * scene.scale); };
  Rect rest = scene.camera.plot_px;
  rest.bottom -= rug_height_px(rest);
  ColumnFigure figure;
  if (with_responsibilities && rest.height() >= px(130)) {
    const Rect area{rest.left, rest.top, rest.right, rest.top + std::round(0.27F * rest.height())};
    figure.responsibilities = {.area = area,
                               .zero_px = area.bottom - px(8),
                               .px_per_unit = area.height() - px(16),
                               .title = "responsibility",
                               .ticks = {{0, "0"}, {1, "1"}}};
    if (area.height() >= px(64)) figure.responsibilities->ticks.push_back({0.5, "0.5"});
    rest.top = area.bottom + px(12);
  }
  figure.legend = {rest.left, rest.top, rest.right, rest.top + (rest.height() >= px(90) ? px(28) : 0)};
  rest.top = figure.legend.bottom;
  figure.density = {.area = rest, .zero_px = rest.bottom};
  return figure;
}

void add_grid_lines(const LayerContext& context, const Band& band) {
  for (const Tick& tick : band.ticks) {
    const double y = std::floor(band.px_of(tick.coordinate)) + 0.5;
    add_stroke(context.scene.grid, context.camera(), {band.area.left, y}, {band.area.right, y}, 1,
               context.theme().text.faded(0.05F));
  }
}

// A line from each centroid up through the histogram or, in a mixture, to its component's peak.
void add_stems(const LayerContext& context, const Band& band) {
  const bool is_mixture = context.to.is_mixture();
  const std::vector<Gaussian> components =
      is_mixture ? components_between(context.earlier_mixture(), context.to, context.scene.tween)
                 : std::vector<Gaussian>();
  for (size_t c = 0; c < context.to.k(); ++c) {
    if (context.is_hidden(c)) continue;
    const double peak = is_mixture ? components[c].weighted_density(components[c].mean) : INFINITY;
    const Vec2 centroid = context.centroid_px(c);
    context.stroke(
        context.scene.borders, centroid,
        {centroid.x, std::max<double>(band.area.top, band.px_of(peak * density_factor(context.scene)))},
        is_mixture ? 1.0F : 2.0F, context.colour_of(c));
  }
}

}  // namespace

void add_column_figure(const LayerContext& context, float fade) {
  const View& view = context.view;
  const Step& step = context.step;
  const bool is_few = context.to.k() <= kMostNumberedClusters;
  const bool has_curves = view.shows(Layer::ellipses) && is_few;
  // Runs that are compared share their vertical axes, and so both have the band or neither has.
  const bool is_compared = view.panes.size() > 1;
  ColumnFigure figure =
      empty_figure(context.scene,
                   is_compared ? view.shows(Layer::ellipses)
                               : has_curves && step.settings->model == ModelKind::gmm && context.to.k() > 1);
  add_bars(context, figure);
  fill_bars(context, figure);
  if (view.blank == Blank::nothing) {
    if (has_curves && context.to.is_mixture()) add_densities(context, figure);
    if (has_curves && figure.responsibilities && step.labelling)
      add_responsibilities(context, *figure.responsibilities, fade);
    if (context.to.is_mixture() ? has_curves : is_few) add_stems(context, figure.density);
  }
  if (view.shows(Layer::labels)) {
    add_grid_lines(context, figure.density);
    if (figure.responsibilities) add_grid_lines(context, *figure.responsibilities);
  }
  context.scene.column_figure = std::make_shared<ColumnFigure>(std::move(figure));
}

}  // namespace kstep
