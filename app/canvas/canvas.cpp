// The order of a frame: take in results, ask for a picture, draw the scene and the overlay, then act on
// input.
#include "app/canvas/canvas.h"

#include <algorithm>

#include "app/canvas/overlay.h"
#include "app/render/image.h"
#include "engine/base/text.h"

namespace kstep {

Canvas::Canvas(Workspace& workspace, Script script, CanvasStyle style)
    : workspace_(workspace),
      style_(std::move(style)),
      director_(workspace, std::move(script), [this] { return log_.take_summary(route(), surface_); }) {
  director_.advance(0, true);
}

void Canvas::draw(const Surface& surface) {
  const Stopwatch work;
  const double now_s = clock_.elapsed_ms() / 1000;
  surface_ = surface;
  workspace_.tick(now_s);
  drawn_revision_ = workspace_.revision();

  const Theme& theme = theme_of(workspace_.view().theme);
  const Layout layout = lay_out(surface);
  output_ = {};
  scenes_.clear();
  now_s_ = now_s;
  gui_.begin_frame(surface, layout.scale, now_s);
  const Pen pen(gui_.fonts, theme, layout.scale, output_);
  Renderer::clear(surface, theme);
  Rect free = layout.plot;
  try {
    if (workspace_.job() != nullptr) free = draw_workspace(pen, layout, now_s);
  } catch (const std::exception&) {
    workspace_.report(std::current_exception());
  }
  draw_notices(pen, free, workspace_);
  if (workspace_.view().shows(Layer::keys)) {
    draw_keys(pen, {0, 0, static_cast<float>(surface.width_px), static_cast<float>(surface.height_px)},
              style_.host_keys);
  }
  // Last, so that all that lies over the plot has first claim.
  if (!scenes_.empty()) steering_.steer(pen, scenes_, workspace_, now_s);
  gui_.end_frame();
  log_.record(now_s, work.elapsed_ms(), workspace_.easel().still());

  const bool resting = at_rest();
  if (resting || workspace_.player().playing()) save_screenshot();
  for (const Command& command : output_.commands) workspace_.execute(command);
  director_.advance(now_s, resting);
}

Canvas::Layout Canvas::lay_out(const Surface& surface) const {
  const auto width = static_cast<float>(surface.width_px);
  const auto height = static_cast<float>(surface.height_px);
  float scale = surface.pixel_ratio;
  if (style_.design_height_px > 0) {
    // In eighths, so that resizing seldom builds the fonts again.
    scale =
        std::clamp(std::round(8 * std::min(height, 0.75F * width) / style_.design_height_px) / 8, 0.5F, 8.0F);
  }
  const auto px = [&](float length) { return std::round(length * scale); };
  const View& view = workspace_.view();
  const float floor = height - (view.shows(Layer::controls) ? px(60) : px(6));
  const float ceiling = workspace_.player().rival() != nullptr ? px(92) : px(70);
  Rect plot{px(72), ceiling, width - px(20), floor - px(46)};
  plot.bottom = std::max(plot.bottom, plot.top + 8);

  // Long numbers on the vertical axis push the plot to the right.
  if (view.plane) {
    const Camera trial =
        camera_for(view, {plot.left, plot.top, std::max(plot.right, plot.left + 8), plot.bottom}, 1);
    size_t longest = 0;
    for (const Tick& tick : vertical_ticks(trial, *view.plane, scale))
      longest = std::max(longest, characters(tick.label));
    plot.left = std::max(plot.left, px(42 + 15 * std::ceil(static_cast<float>(longest) / 2)));
  }
  plot.right = std::max(plot.right, plot.left + 8);
  return {scale, {px(72), 0, width - px(12), px(70)}, plot, {px(16), floor, width - px(20), height - px(4)}};
}

Rect Canvas::draw_workspace(const Pen& pen, const Layout& layout, double now_s) {
  const View& view = workspace_.view();
  const std::vector<Still> wanted = wanted_stills();
  const float gap = pen.px(14);
  const float width =
      wanted.size() == 1 ? layout.plot.width() : std::max(8.0F, std::floor((layout.plot.width() - gap) / 2));
  for (size_t pane = 0; pane < wanted.size(); ++pane) {
    const float left = layout.plot.left + static_cast<float>(pane) * (width + gap);
    draw_pane(pen, pane, {left, layout.plot.top, left + width, layout.plot.bottom}, wanted, now_s);
  }
  const Still& still = workspace_.easel(0).still();
  if (wanted.size() > 1) {
    draw_comparison_caption(pen, layout.caption, workspace_);
  } else if (still.loaded == wanted[0].loaded) {
    draw_caption(pen, layout.caption, still, view.shows(Layer::controls) && !workspace_.player().playing());
  }
  if (view.shows(Layer::controls)) draw_transport(pen, layout.transport, workspace_.player());
  Rect free = layout.plot;
  free.top = draw_selection(pen, layout.plot, workspace_);
  const Rect corner{layout.plot.right - pen.px(226), layout.plot.top, layout.plot.right, free.top};
  draw_legend(pen, pen.is_free(corner) ? layout.plot : free, workspace_);
  draw_probe(pen, scenes_[0], free, workspace_);
  return free;
}

std::vector<Still> Canvas::wanted_stills() const {
  const Player& player = workspace_.player();
  const Track* rival = player.rival();
  const Colouring colouring = workspace_.view().colouring;
  // What changed since the last assignment is of more interest than the other run, if it is asked for.
  const bool compared = rival != nullptr && colouring != Colouring::changed;
  std::vector<Still> stills{
      {workspace_.job()->loaded, workspace_.shown_step(), player.cursor(), nullptr, colouring, {}, compared}};
  if (rival == nullptr) return stills;
  const Comparison* comparison = workspace_.inspector().comparison();
  stills.push_back({stills[0].loaded, rival->step(), rival->cursor(), nullptr, colouring,
                    comparison != nullptr ? comparison->recolouring : Recolouring(), compared});
  return stills;
}

void Canvas::draw_pane(const Pen& pen, size_t pane, const Rect& plot, std::span<const Still> wanted,
                       double now_s) {
  const View& view = workspace_.view();
  const Player& player = workspace_.player();
  const Run& run = pane == 0 ? player.run() : *player.rival()->run();
  const Camera camera = camera_for(view, plot, surface_.pixel_ratio);
  Easel& easel = workspace_.easel(pane);
  easel.ask(wanted[pane], request_for(wanted[pane], run.steps(), &wanted[wanted.size() - 1 - pane], view,
                                      viewport_for(camera, view.plane)));

  const Still still = easel.still().loaded == run.job->loaded ? easel.still() : Still{};
  // The picture may still be of a run that has been left.
  const bool in_run =
      still.step && still.position < run.steps().size() &&
      (run.steps()[still.position]->model == still.step->model || still.step->phase == Phase::edit);
  if (still.step)
    motions_[pane].follow(still, now_s, !style_.animated ? 0 : player.playing() ? 0.9 / player.speed() : 1);

  const Scene& scene = scenes_.emplace_back(build_scene(
      view, camera, pen.scale, still, in_run ? run.steps() : std::span<const StepPtr>(), motions_[pane]));
  renderer_.draw(surface_, scene, pane);
  draw_axes(pen, scene, *view.plane, pane == 0);
  draw_rings(pen, scene, workspace_, pane == 0);
  draw_tags(pen, scene, pane == 0);
  if (pane == 0) draw_remarks(pen, scene, workspace_);
  if (wanted.size() > 1 && still.step) draw_pane_title(pen, plot, run, *still.step, pane == 0);
  if (!view.shows(Layer::plot) || !in_run) return;
  const Camera fitted = camera_for({view.plane, {}, 1, view.aspect}, plot, 1);
  if (const Viewport viewport = viewport_for(fitted, view.plane); pane == 0 && viewport != corner_viewport_) {
    corner_viewport_ = viewport;
    corner_ = emptiest_corner(fitted, *view.plane, run.job->data(), pen.scale);
  }
  // The top left is where a selection has its card.
  draw_objective_plot(pen, plot, corner_ == 2 && view.selected ? 0 : corner_, run.timeline, still.position);
}

void Canvas::save_screenshot() {
  const std::optional<std::string> path = director_.take_screenshot_path();
  try {
    if (path) write_png(*path, read_pixels(surface_));
  } catch (const std::exception&) {
    workspace_.report(std::current_exception());
  }
}

bool Canvas::at_rest() const {
  if (drawn_revision_ != workspace_.revision() || !workspace_.settled() || gui_.needs_frame() ||
      steering_.due_s())
    return false;
  return workspace_.job() == nullptr ||
         (workspace_.easel(0).up_to_date() && workspace_.easel(1).up_to_date() && !moving() &&
          !workspace_.player().playing());
}

std::optional<double> Canvas::next_frame_in() const {
  const Player& player = workspace_.player();
  if (drawn_revision_ != workspace_.revision() || moving() || gui_.needs_frame()) return 0;
  if (player.playing() && player.arrived()) return std::isinf(player.speed()) ? 0 : 1.0 / 60;
  if (const std::optional<double> due_s = steering_.due_s()) return std::max(0.01, *due_s - now_s_);
  if (!at_rest()) return 0.1;  // for the progress bar: a worker that finishes wakes the host itself
  if (!director_.finished() || director_.wants_screenshot()) return 1.0 / 60;
  const std::optional<double> autosave_s = workspace_.keeper().next_tick_s();
  return autosave_s ? std::optional(std::max(0.01, *autosave_s - now_s_)) : std::nullopt;
}

bool Canvas::moving() const { return motions_[0].moving() || (scenes_.size() > 1 && motions_[1].moving()); }

std::optional<Rect> Canvas::button(const std::string& id) const {
  const auto found = output_.buttons.find(id);
  return found == output_.buttons.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace kstep
