// The order of an update and of a frame, and the commands that need a canvas.
#include "app/canvas/canvas.h"

#include <fmt/format.h>

#include <algorithm>

#include "app/canvas/export/export_task.h"
#include "engine/base/files.h"

namespace kstep {
namespace {

constexpr double kFrameSeconds = 1.0 / 60;

std::optional<double> sooner(std::optional<double> a, std::optional<double> b) {
  return a && b ? std::min(a, b) : a ? a : b;
}

std::optional<double> delay_until(std::optional<double> due_s, double now_s) {
  return due_s ? std::optional(std::max(0.01, *due_s - now_s)) : std::nullopt;
}

}  // namespace

Canvas::Canvas(Workspace& workspace, Script script, CanvasStyle style)
    : workspace_(workspace),
      style_(std::move(style)),
      compositor_(workspace, style_),
      script_runner_(workspace, std::move(script)) {
  workspace_.host().execute = [this](const HostCommand& command) {
    std::visit([this](const auto& each) { apply(each); }, command);
  };
  script_runner_.advance(0, true);
}

Canvas::~Canvas() { workspace_.host().execute = nullptr; }

void Canvas::apply(const cmd::Screenshot& screenshot) {
  require_safe_output(screenshot.path, workspace_.input_files());
  check_png_path(screenshot.path);
  require_regular_file(screenshot.path, "a screenshot");  // it is written on the thread that draws
  screenshot_path_ = screenshot.path;
}

void Canvas::apply(const cmd::Render& render) {
  if (workspace_.tasks().host_busy()) throw InputError("an export is under way. Wait for it, or cancel it.");
  if (render.request.format != RenderRequest::Format::clipboard)
    require_safe_output(render.request.path, workspace_.input_files());
  workspace_.notifications().clear_problem();
  next_exporter_ = start_export(render.request, workspace_,
                                {style_, picture_size(), compositor_.scale(), surface_.pixel_ratio});
  workspace_.tasks().set_host_progress(Progress::State{"Exporting"});
}

void Canvas::apply(const cmd::PrintStats& /*command*/) {
  fmt::print("{}\n", log_.take_summary(route(), surface_));
  std::fflush(stdout);
}

void Canvas::update() {
  now_s_ = clock_.elapsed_ms() / 1000;
  workspace_.update(now_s_);
  try {
    advance_export();
  } catch (const std::exception&) {
    exporter_.reset();
    workspace_.tasks().set_host_progress(std::nullopt);
    workspace_.notifications().report(std::current_exception());
  }
}

void Canvas::advance_export() {
  if (next_exporter_) exporter_ = std::move(next_exporter_);
  if (!workspace_.tasks().host_busy()) exporter_.reset();  // the user has cancelled it
  if (!exporter_) return;
  workspace_.tasks().set_host_progress(exporter_->advance());
  if (!workspace_.tasks().host_busy())
    workspace_.notifications().say(std::exchange(exporter_, nullptr)->outcome());
}

void Canvas::draw(const Surface& surface) {
  const Stopwatch work;
  surface_ = surface;
  compositor_.draw(surface, now_s_);
  log_.record(now_s_, work.elapsed_ms(), workspace_.rasterizer(0));

  const bool shown = at_rest() || workspace_.player().playing();
  try {
    if (shown && screenshot_path_)
      write_png(*std::exchange(screenshot_path_, std::nullopt), read_pixels(surface));
  } catch (const std::exception&) {
    workspace_.notifications().report(std::current_exception());
  }
  for (const Command& command : compositor_.output().commands) workspace_.execute(command);
  script_runner_.advance(now_s_, shown);
}

void Canvas::draw_unseen(const Surface& surface) {
  if (!script_needs_frames()) return unseen_target_.reset();
  try {
    if (!unseen_target_ || unseen_target_->surface().width_px != surface.width_px ||
        unseen_target_->surface().height_px != surface.height_px)
      unseen_target_.emplace(surface.width_px, surface.height_px);
  } catch (const std::exception&) {
    workspace_.notifications().report(std::current_exception());
    screenshot_path_.reset();
    return script_runner_.advance(now_s_, false);
  }
  Surface offscreen = unseen_target_->surface();
  offscreen.pixel_ratio = surface.pixel_ratio;
  draw(offscreen);
}

bool Canvas::at_rest() const {
  return compositor_.is_current() && !compositor_.moving() && !compositor_.awaits_hover() &&
         !workspace_.player().playing();
}

std::optional<double> Canvas::next_update_in() const {
  const Player& player = workspace_.player();
  if (exporter_ || next_exporter_) return 0;
  if (player.playing() && player.arrived()) return std::isinf(player.speed()) ? 0 : kFrameSeconds;
  std::optional<double> delay = delay_until(workspace_.autosaver().next_update_s(), now_s_);
  // A worker that finishes wakes the host itself, so this slow beat is only for showing progress.
  if (!workspace_.settled()) return sooner(delay, 0.1);
  return script_needs_frames() ? sooner(delay, kFrameSeconds) : delay;
}

std::optional<double> Canvas::next_frame_in() const {
  if (compositor_.is_stale() || compositor_.moving()) return 0;
  const std::optional<double> delay = sooner(next_update_in(), delay_until(compositor_.due_s(), now_s_));
  return at_rest() ? delay : sooner(delay, 0.1);
}

Size Canvas::picture_size() const {
  return {surface_.width_px,
          surface_.height_px -
              (workspace_.view().shows(Layer::controls) ? height_of_controls(compositor_.scale()) : 0)};
}

std::optional<Rect> Canvas::button(const std::string& id) const {
  const auto found = overlay().buttons.find(id);
  return found == overlay().buttons.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace kstep
