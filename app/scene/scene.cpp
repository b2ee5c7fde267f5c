// What to draw in one frame, derived from the state and the time.
#include "app/scene/scene.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "app/scene/cells.h"
#include "app/scene/contours.h"

namespace kstep {
namespace {

constexpr size_t kMostCells = 1024;
constexpr size_t kMostNumbers = 100;
constexpr size_t kMostContoured = 256;

float narrow(double px) { return static_cast<float>(std::clamp(px, -1e9, 1e9)); }

// Cuts a segment down to a rectangle, since float32 cannot place a line from ends that lie far outside.
bool clip(Vec2& a, Vec2& b, const Rect& rect) {
  double enter = 0;
  double leave = 1;
  const Vec2 along = b - a;
  for (const auto& [rate, room] :
       {std::pair{-along.x, a.x - rect.left}, std::pair{along.x, rect.right - a.x},
        std::pair{-along.y, a.y - rect.top}, std::pair{along.y, rect.bottom - a.y}}) {
    if (rate == 0 && room < 0) return false;
    if (rate < 0) enter = std::max(enter, room / rate);
    if (rate > 0) leave = std::min(leave, room / rate);
  }
  b = a + along * leave;
  a = a + along * enter;
  return enter <= leave;
}

class Builder {
 public:
  Builder(Scene& scene, const View& view, const RenderedStep& rendered)
      : scene_(scene), view_(view), rendered_(rendered), plane_(*view.plane), theme_(*scene.theme) {}

  void add_axes() {
    const Rect& plot = camera_.plot_px;
    const Vec2 low = camera_.plane_from_px({plot.left, plot.bottom});
    const Vec2 high = camera_.plane_from_px({plot.right, plot.top});
    double spacing_px = 72 * scene_.scale;
    scene_.x_ticks = ticks_for(plane_.x, low.x, high.x, spacing_px / camera_.px_per_unit.x);
    for (const Tick& tick : scene_.x_ticks) {
      spacing_px = std::max(spacing_px, (20 + 7.0 * static_cast<double>(tick.label.size())) * scene_.scale);
    }
    scene_.x_ticks = ticks_for(plane_.x, low.x, high.x, spacing_px / camera_.px_per_unit.x);
    scene_.y_ticks = vertical_ticks(camera_, plane_, scene_.scale);

    const Colour colour = theme_.text.faded(0.05F);
    for (const Tick& tick : scene_.x_ticks) {
      const double x = std::floor(camera_.px_from_plane({tick.coordinate, 0}).x) + 0.5;
      add_stroke(scene_.grid, {x, plot.top}, {x, plot.bottom}, 1, colour);
    }
    for (const Tick& tick : scene_.y_ticks) {
      const double y = std::floor(camera_.px_from_plane({0, tick.coordinate}).y) + 0.5;
      add_stroke(scene_.grid, {plot.left, y}, {plot.right, y}, 1, colour);
    }
  }

  void add_points(float fade) {
    const Viewport& viewport = rendered_.picture->request.viewport;
    if (viewport.plane != view_.plane) return;
    const double area = camera_.plot_px.width() * camera_.plot_px.height() / (scene_.scale * scene_.scale);
    const double spacing =
        std::sqrt(area / static_cast<double>(std::max<uint64_t>(1, rendered_.picture->counts.visible)));
    const auto radius = static_cast<float>(std::clamp(0.6 * std::sqrt(spacing), 1.0, 5.0));
    scene_.points = {rendered_.picture,
                     camera_.px_from_plane({viewport.origin[0], viewport.origin[1]}),
                     {camera_.px_per_unit.x / viewport.bins_per_unit[0],
                      camera_.px_per_unit.y / viewport.bins_per_unit[1]},
                     radius * scene_.scale,
                     std::min(0.92F, 0.55F + 0.12F * radius),
                     rendered_.shows_differences ? 1 : fade,
                     rendered_.shows_differences ||
                         (rendered_.colouring == Colouring::cluster &&
                          rendered_.step->stage == Stage::kmeans && rendered_.step->phase != Phase::update),
                     rendered_.colouring,
                     rendered_.shows_differences && rendered_.step->labelling,
                     view_.shows(Layer::shapes),
                     viewport == viewport_for(camera_, view_.plane)};
  }

  void add_glyphs(const Step& step, const Model& from) {
    const size_t k = step.model->k();
    scene_.ellipses =
        view_.shows(Layer::ellipses) && step.model->d > 1 && (from.is_mixture() || step.model->is_mixture());
    scene_.disc_radius_px = (k <= 32 ? 11.0F : k <= kMostNumbers ? 9.5F : 3.5F) * scene_.scale;
    std::vector<size_t> order(k);  // empty clusters first, so that they hide no live one; the selected last
    std::iota(order.begin(), order.end(), 0);
    std::stable_partition(order.begin(), order.end(),
                          [&](size_t c) { return step.has(EventKind::empty, c); });
    std::stable_partition(order.begin(), order.end(),
                          [&](size_t c) { return colour_number_of(c) != view_.selected; });
    for (const size_t c : order) {
      const bool empty = step.has(EventKind::empty, c);
      scene_.glyphs.push_back({pose(from, c), pose(*step.model, c), empty ? 1.0F : 0.0F, colour_of(c)});
      const Vec2 centre = camera_.px_from_plane(site(from, *step.model, c));
      const size_t id = step.model->id(c);
      if (colour_number_of(c) == view_.selected) select(*step.model, c, centre);
      if (!camera_.plot_px.grown(scene_.disc_radius_px).contains(centre)) continue;
      scene_.centroids.push_back({id, centre, centre});
      if (k > kMostNumbers) continue;
      // This disc is drawn over the earlier ones, and so it hides their numbers too.
      std::erase_if(scene_.tags, [&](const Tag& tag) {
        return (tag.centre_px - centre).length() < 1.4 * scene_.disc_radius_px;
      });
      scene_.tags.push_back(
          {centre, std::to_string(colour_number_of(c)), empty ? theme_.text : ink_on(colour_of(c)),
           step.has(EventKind::collapsed, c) || step.has(EventKind::singular, c), step.model->frozen(c)});
    }
  }

  void add_cells(const Model& from, const Model& to) {
    std::vector<Vec2> sites;
    sites.reserve(to.k());
    for (size_t c = 0; c < to.k(); ++c) sites.push_back(site(from, to, c));
    const Rect rect = camera_.plot_px.grown(4);
    Polygon bounds{
        {rect.left, rect.top}, {rect.right, rect.top}, {rect.right, rect.bottom}, {rect.left, rect.bottom}};
    for (Vec2& corner : bounds) corner = camera_.plane_from_px(corner);
    const Colour border = theme_.canvas.towards(theme_.secondary_text, 0.55F);
    for (size_t c = 0; c < sites.size(); ++c) {
      Polygon cell = voronoi_cell(bounds, sites, c);
      for (Vec2& corner : cell) corner = camera_.px_from_plane(corner);
      for (size_t i = 0; i < cell.size(); ++i) {
        const Vec2 a = cell[i];
        const Vec2 b = cell[(i + 1) % cell.size()];
        // Neighbours run along their border in opposite directions, so just one of them draws it.
        if ((b - a).dot({1, 0.618}) > 0) add_stroke(scene_.borders, a, b, 1.1F * scene_.scale, border);
        if (i == 0 || i + 1 == cell.size() || rendered_.colouring != Colouring::cluster || hidden(c))
          continue;
        for (const Vec2 p : {cell[0], a, b})
          scene_.fills.push_back({{narrow(p.x), narrow(p.y)}, colour_of(c).faded(0.06F)});
      }
    }
  }

  // A line's far end glides with the centroid.
  void add_spokes(const Model& from, const Step& step) {
    const Dataset& data = rendered_.dataset->data;
    if (data.n() * step.model->k() * step.model->d * (step.model->is_mixture() ? step.model->d : 1) >
        20000000)
      return;
    const PackedModel labelling(*step.labelling, data);
    for (uint32_t point = 0; point < data.n(); ++point) {
      const size_t c = best_cluster(data.float_point(point).data(), 1, labelling.view()).cluster;
      if (hidden(c)) continue;
      add_stroke(scene_.grid, camera_.px_from_plane(place_of_point(plane_, data, point)),
                 camera_.px_from_plane(site(from, *step.model, c)), scene_.scale, colour_of(c).faded(0.3F));
    }
  }

  // At the radius that holds 95%.
  void add_dashed_ellipse(const Model& model, size_t c, Colour colour) {
    const auto [xx, xy, yy] = covariance_px(model, c);
    if (!(xx > 0)) return;
    const Vec2 u{std::sqrt(xx), xy / std::sqrt(xx)};
    add_dashes(centre_px(model, c), u * kMostMassRadius,
               Vec2{0, std::sqrt(std::max(0.0, yy - u.y * u.y))} * kMostMassRadius, 36, colour);
  }

  void add_dashes(Vec2 centre, Vec2 u, Vec2 v, int count, Colour colour) {
    const auto at = [&](double dash) {
      return centre + u * std::cos(2 * std::numbers::pi * dash / count) +
             v * std::sin(2 * std::numbers::pi * dash / count);
    };
    for (int dash = 0; dash < count; ++dash)
      add_stroke(scene_.borders, at(dash), at(dash + 0.5), 1.5F * scene_.scale, colour);
  }

  void add_generator(const Model& truth) {
    for (size_t c = 0; c < std::min(truth.k(), kMostContoured); ++c)
      add_dashed_ellipse(truth, c, theme_.text.faded(0.45F));
  }

  // Where it is right, the ring of a ghost lies round its centroid.
  void add_ghost(const Model& expected, const Model& model) {
    const double radius = scene_.disc_radius_px + 7 * scene_.scale;
    for (size_t c = 0; c < expected.k() && expected.k() == model.k(); ++c) {
      const Vec2 centre = centre_px(expected, c);
      const Vec2 way = centre_px(model, c) - centre;
      add_dashes(centre, {radius, 0}, {0, radius}, 12, theme_.text);
      if (way.length() > radius)
        add_stroke(scene_.borders, centre + way * (radius / way.length()), centre + way, 1.5F * scene_.scale,
                   theme_.warning);
      if (expected.is_mixture() && expected.d > 1) add_dashed_ellipse(expected, c, theme_.text.faded(0.7F));
    }
  }

  void add_contours(const Model& from, const Model& to) {
    std::vector<Bump> bumps;
    for (size_t c = 0; c < to.k(); ++c) {
      Bump bump{std::lerp(from.weights[c], to.weights[c], scene_.tween),
                camera_.px_from_plane(site(from, to, c)), covariance_px(to, c)};
      const std::array<double, 3> earlier = covariance_px(from, c);
      for (size_t e = 0; e < 3; ++e)
        bump.covariance[e] = std::lerp(earlier[e], bump.covariance[e], scene_.tween);
      if (!hidden(c)) bumps.push_back(bump);
    }
    scene_.contours = true;
    for (const Segment& segment : density_contours(bumps, camera_.plot_px, 5 * scene_.scale)) {
      add_stroke(scene_.borders, segment.a, segment.b, 1.2F * scene_.scale,
                 theme_.canvas.towards(theme_.text, 0.75F - 0.11F * static_cast<float>(segment.level)));
    }
  }

  // One column has no ellipses. Each component's weighted density is drawn above the strip of points instead.
  void add_densities(const Model& from, const Model& to) {
    constexpr double kBase = 1.2;
    constexpr double kHeight = 1.8;
    const auto blended = [&](size_t c, const std::vector<double> Model::*field) {
      return std::lerp(((from.is_mixture() ? from : to).*field)[c], (to.*field)[c], scene_.tween);
    };
    double peak = 0;  // a collapsed component's spike may run off the top
    for (size_t c = 0; c < to.k(); ++c) {
      const double deviation =
          std::max(std::sqrt(blended(c, &Model::covariances)), (plane_.x.high - plane_.x.low) / 100);
      peak = std::max(peak, blended(c, &Model::weights) / deviation);
    }
    for (size_t c = 0; c < to.k(); ++c) {
      if (hidden(c)) continue;
      const double deviation = std::sqrt(blended(c, &Model::covariances));
      const double height = kHeight * blended(c, &Model::weights) / deviation / peak;
      const auto at = [&](int step) {
        const double z = step / 16.0;
        return camera_.px_from_plane(
            {site(from, to, c).x + z * deviation, kBase + height * std::exp(-z * z / 2)});
      };
      for (int step = -64; step < 64; ++step)
        add_stroke(scene_.trails, at(step), at(step + 1), 2 * scene_.scale, colour_of(c));
    }
  }

  // `past` holds the models that the centroids have rested at, oldest first.
  void add_trails(const std::vector<const Model*>& past, const Model& from, const Model& to) {
    const float width = (to.k() <= 32 ? 1.8F : 1.0F) * scene_.scale;
    for (size_t c = 0; c < to.k(); ++c) {
      const Colour colour = colour_of(c).towards(theme_.text, 0.3F);
      // A cluster that was added has a shorter past.
      const auto born = std::find_if(past.rbegin(), past.rend(), [&](const Model* m) {
                          return !m->index_of(to.id(c));
                        }).base();
      if (born == past.end() || hidden(c)) continue;
      const auto rested_px = [&](const Model* model) {
        return centre_px(*model, model->index_of(to.id(c)).value());
      };
      Vec2 last = rested_px(*born);
      add_stroke(scene_.trails, last, last, 3.6F * width, colour);
      for (const Model* model : std::span(born, past.end())) {
        const Vec2 next = rested_px(model);
        const double length = (next - last).length();
        if (length < 2 * width) continue;
        add_stroke(scene_.trails, last, next, width, colour);
        if (length > 4 * width) add_stroke(scene_.trails, next, next, 2.8F * width, colour);
        last = next;
      }
      const Vec2 a = centre_px(from, c);
      const Vec2 b = centre_px(to, c);
      scene_.trails.push_back({{narrow(last.x), narrow(last.y)},
                               {narrow(a.x), narrow(a.y)},
                               {narrow(b.x), narrow(b.y)},
                               width,
                               colour});
    }
  }

 private:
  size_t colour_number_of(size_t c) const {
    return colour_number(rendered_.step->model->id(c), rendered_.colour_map);
  }
  bool hidden(size_t c) const { return view_.hides(colour_number_of(c)); }

  // Where colours mean something else, a cluster's own would suggest a match that need not be there.
  Colour colour_of(size_t c) const {
    if (hidden(c)) return theme_.border;
    return rendered_.colouring > Colouring::changed && rendered_.colouring != Colouring::chance
               ? theme_.text
               : theme_.cluster(colour_number_of(c));
  }

  // Puts a handle at each end of the axes of the 95% ellipse, but never so close in that the disc would cover
  // it.
  void select(const Model& model, size_t c, Vec2 centre) {
    scene_.selected_px = centre;
    if (!model.is_mixture() || !view_.shows(Layer::ellipses) || !view_.shows(Layer::controls) || hidden(c))
      return;
    const auto [xx, xy, yy] = covariance_px(model, c);
    const double spread = std::hypot((xx - yy) / 2, xy);
    const double angle = std::atan2(2 * xy, xx - yy) / 2;
    const auto axis = [&](double turn, double variance) {
      return Vec2{std::cos(angle + turn), std::sin(angle + turn)} * std::sqrt(std::max(variance, 1e-12));
    };
    const std::array axes{axis(0, (xx + yy) / 2 + spread),
                          axis(std::numbers::pi / 2, (xx + yy) / 2 - spread)};
    for (size_t i = 0; i < (model.d == 1 ? 1 : 2); ++i) {
      const double reach =
          std::max<double>(kMostMassRadius, (scene_.disc_radius_px + 20 * scene_.scale) / axes[i].length());
      for (const double side : {-reach, reach})
        scene_.handles.push_back({model.id(c), centre + axes[i] * side, centre, axes[i], axes[1 - i]});
    }
  }

  Vec2 centre_px(const Model& model, size_t c) const {
    return camera_.px_from_plane(project(plane_, model.mean(c)));
  }

  Vec2 site(const Model& from, const Model& to, size_t c) const {
    return project(plane_, from.mean(c)) * (1 - scene_.tween) + project(plane_, to.mean(c)) * scene_.tween;
  }

  // Of the exact marginal: xx, xy and yy, with y pointing down.
  std::array<double, 3> covariance_px(const Model& model, size_t c) const {
    const Vec2 px = camera_.px_per_unit;
    return {model.covariance_along(c, plane_.x.weights, plane_.x.weights) * px.x * px.x,
            -model.covariance_along(c, plane_.x.weights, plane_.y.weights) * px.x * px.y,
            model.covariance_along(c, plane_.y.weights, plane_.y.weights) * px.y * px.y};
  }

  Glyph::Pose pose(const Model& model, size_t c) const {
    const Vec2 centre = centre_px(model, c);
    Glyph::Pose result{{narrow(centre.x), narrow(centre.y)}, {}};
    if (!model.is_mixture() || !scene_.ellipses || hidden(c)) return result;
    const auto [xx, xy, yy] = covariance_px(model, c);
    if (xx + yy > 1e12) return result;  // too large to place, and all but certain to be out of view
    return {{result.centre[0], result.centre[1]},
            {static_cast<float>(xx), static_cast<float>(xy), static_cast<float>(yy)}};
  }

  void add_stroke(std::vector<Stroke>& strokes, Vec2 a, Vec2 b, float width, Colour colour) const {
    if (!clip(a, b, camera_.plot_px.grown(2 * width))) return;
    strokes.push_back(
        {{narrow(a.x), narrow(a.y)}, {narrow(b.x), narrow(b.y)}, {narrow(b.x), narrow(b.y)}, width, colour});
  }

  Scene& scene_;
  const Camera& camera_ = scene_.camera;
  const View& view_;
  const RenderedStep& rendered_;
  const Plane& plane_;
  const Theme& theme_;
};

// The models up to and including that of steps[position], as many of the latest as a frame has time for, and
// none of another kind of covariance.
std::vector<const Model*> recent_models(std::span<const StepPtr> steps, size_t position) {
  const size_t most = std::clamp<size_t>(100000 / steps[position]->model->means.size(), 2, 400);
  std::vector<const Model*> models;
  for (size_t at = position + 1; at-- > 0 && models.size() < most;) {
    if (models.empty() || models.back() != steps[at]->model.get()) models.push_back(steps[at]->model.get());
    if (at > 0 && steps[at]->stage == steps[at - 1]->stage && steps[at]->breaks_with(*steps[at - 1])) break;
  }
  std::reverse(models.begin(), models.end());
  return models;
}

}  // namespace

std::vector<Tick> vertical_ticks(const Camera& camera, const Plane& plane, float scale) {
  return ticks_for(plane.y, camera.plane_from_px({0, camera.plot_px.bottom}).y,
                   camera.plane_from_px({0, camera.plot_px.top}).y, 56 * scale / camera.px_per_unit.y);
}

Scene build_scene(const View& view, const Camera& camera, float scale, const RenderedStep& rendered,
                  std::span<const StepPtr> steps, const Animation& animation) {
  Scene scene{&theme_of(view.theme), camera, view.plane, scale, animation.geometry()};
  Builder builder(scene, view, rendered);
  if (view.shows(Layer::labels)) builder.add_axes();
  if (!rendered.step || view.blank == Blank::all) return scene;

  const Step& step = *rendered.step;
  const bool gliding = animation.geometry() < 1;
  const Model& from = gliding ? *animation.origin() : *step.model;
  builder.add_points(animation.colours());
  if (view.shows(Layer::generator) && rendered.dataset->generator && step.model->d > 1)
    builder.add_generator(*rendered.dataset->generator);
  if (view.blank == Blank::centres) return scene;
  if (view.shows(Layer::spokes) && step.labelling && rendered.dataset->data.n() <= kMostSpokes)
    builder.add_spokes(from, step);
  builder.add_glyphs(step, from);
  if (rendered.expected && step.phase != Phase::edit) builder.add_ghost(*rendered.expected, *step.model);
  if (view.shows(Layer::cells) && view.plane->keeps_distances() && step.stage == Stage::kmeans &&
      step.labelling && step.model->k() <= kMostCells) {
    builder.add_cells(from, *step.model);
  }
  if (view.shows(Layer::ellipses) && step.model->d == 1 && step.model->is_mixture() &&
      step.model->k() <= kMostNumbers) {
    builder.add_densities(from, *step.model);
  }
  if (view.shows(Layer::contours) && step.model->is_mixture() && step.model->d > 1 &&
      step.model->k() <= kMostContoured) {
    builder.add_contours(from.is_mixture() ? from : *step.model, *step.model);
  }
  if (view.shows(Layer::trails) && !steps.empty()) {
    std::vector<const Model*> past = recent_models(steps, rendered.position);
    if (gliding && !animation.backwards() && past.size() > 1) past.pop_back();
    builder.add_trails(past, from, *step.model);
  }
  return scene;
}

}  // namespace kstep
