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
  std::vector<Command> commands;
  gui_.begin_frame(surface, layout.scale, now_s);
  const Pen pen(gui_.fonts, theme, layout.scale, commands);
  Renderer::clear(surface, theme);
  try {
    if (workspace_.job() != nullptr) draw_workspace(pen, layout, now_s);
  } catch (const std::exception&) {
    workspace_.report(std::current_exception());
  }
  draw_notices(pen, layout.plot, workspace_);
  if (workspace_.view().shows(Layer::keys)) {
    draw_keys(pen, {0, 0, static_cast<float>(surface.width_px), static_cast<float>(surface.height_px)},
              style_.host_keys);
  }
  if (workspace_.job() != nullptr)
    steer_camera(pen);  // last, so that all that lies over the plot has first claim
  gui_.end_frame();
  log_.record(now_s, work.elapsed_ms(), workspace_.easel().still());

  const bool resting = at_rest();
  if (resting || workspace_.player().playing()) save_screenshot();
  for (const Command& command : commands) workspace_.execute(command);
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
  Rect plot{px(72), px(70), width - px(20), floor - px(46)};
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
  return {
      scale, {px(72), 0, width - px(12), plot.top}, plot, {px(16), floor, width - px(20), height - px(4)}};
}

void Canvas::draw_workspace(const Pen& pen, const Layout& layout, double now_s) {
  const View& view = workspace_.view();
  const Player& player = workspace_.player();
  const Job& job = *workspace_.job();
  camera_ = camera_for(view, layout.plot, surface_.pixel_ratio);
  PaintRequest request{viewport_for(camera_, view.plane)};
  if (view.colour_by_truth) {
    request.classes = view.classes;
  } else {
    request.now = player.step()->labelling;
    request.before = player.step()->last_labelling;
  }
  workspace_.easel().ask({job.loaded, player.step(), player.cursor()}, request);

  const Still still = workspace_.easel().still().loaded == job.loaded ? workspace_.easel().still() : Still{};
  std::span<const StepPtr> steps = player.steps();
  if (!still.step || still.position >= steps.size() || steps[still.position]->model != still.step->model)
    steps = {};
  if (still.step)
    motion_.follow(still, now_s, !style_.animated ? 0 : player.playing() ? 0.9 / player.speed() : 1);

  const Scene scene = build_scene(view, camera_, layout.scale, still, steps, motion_);
  renderer_.draw(surface_, scene);
  draw_axes(pen, scene, *view.plane);
  draw_tags(pen, scene);
  draw_remarks(pen, scene, workspace_);
  draw_legend(pen, layout.plot, workspace_);
  if (still.step)
    draw_caption(pen, layout.caption, still, view.colour_by_truth,
                 view.shows(Layer::controls) && !player.playing());
  if (view.shows(Layer::plot) && !steps.empty()) {
    const Camera fitted = camera_for({view.plane, {}, 1, view.aspect}, layout.plot, 1);
    if (const Viewport viewport = viewport_for(fitted, view.plane); viewport != corner_viewport_) {
      corner_viewport_ = viewport;
      corner_ = emptiest_corner(fitted, *view.plane, job.data(), layout.scale);
    }
    draw_objective_plot(pen, layout.plot, corner_, steps, still.position);
  }
  if (view.shows(Layer::controls)) draw_transport(pen, layout.transport, player);
}

void Canvas::steer_camera(const Pen& pen) const {
  const Plane& plane = *workspace_.view().plane;
  const ImGuiIO& io = ImGui::GetIO();
  Pen::area("plot", camera_.plot_px);
  if (ImGui::IsItemActive() && !ImGui::IsItemActivated() && (io.MouseDelta.x != 0 || io.MouseDelta.y != 0)) {
    pen.issue({"pan", shortest(-io.MouseDelta.x / camera_.px_per_unit.x * plane.x.step),
               shortest(io.MouseDelta.y / camera_.px_per_unit.y * plane.y.step)});
  }
  if (ImGui::IsItemHovered() && io.MouseWheel != 0) {
    const Vec2 at = camera_.plane_from_px({io.MousePos.x, io.MousePos.y});
    pen.issue({"zoom", shortest(std::pow(1.25, std::clamp(io.MouseWheel, -20.0F, 20.0F))),
               shortest(plane.x.origin + plane.x.step * at.x),
               shortest(plane.y.origin + plane.y.step * at.y)});
  }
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
  if (drawn_revision_ != workspace_.revision() || !workspace_.settled() || gui_.needs_frame()) return false;
  return workspace_.job() == nullptr ||
         (workspace_.easel().up_to_date() && !motion_.moving() && !workspace_.player().playing());
}

std::optional<double> Canvas::next_frame_in() const {
  const Player& player = workspace_.player();
  if (drawn_revision_ != workspace_.revision() || motion_.moving() || gui_.needs_frame()) return 0;
  if (player.playing() && player.arrived()) return std::isinf(player.speed()) ? 0 : 1.0 / 60;
  if (!at_rest()) return 0.1;  // for the progress bar: a worker that finishes wakes the host itself
  if (!director_.finished() || director_.wants_screenshot()) return 1.0 / 60;
  return std::nullopt;
}

}  // namespace kstep
