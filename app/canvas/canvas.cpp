// The order of a frame: draw, write what was asked for, act on input, and go on with the script.
#include "app/canvas/canvas.h"

#include <algorithm>

#include "app/canvas/export/exporter.h"

namespace kstep {

Canvas::Canvas(Workspace& workspace, Script script, CanvasStyle style)
    : workspace_(workspace),
      style_(std::move(style)),
      compositor_(workspace, style_),
      script_runner_(workspace, std::move(script), [this] { return log_.take_summary(route(), surface_); }) {
  script_runner_.advance(0, true);
}

Canvas::~Canvas() = default;

void Canvas::draw(const Surface& surface) {
  const Stopwatch work;
  now_s_ = clock_.elapsed_ms() / 1000;
  surface_ = surface;
  compositor_.draw(surface, now_s_);
  log_.record(now_s_, work.elapsed_ms(), workspace_.rasterizer());

  const bool resting = at_rest();
  try {
    write_files(resting);
  } catch (const std::exception&) {
    exporter_.reset();
    workspace_.host_progress.reset();
    workspace_.report(std::current_exception());
  }
  for (const Command& command : compositor_.output().commands) workspace_.execute(command);
  script_runner_.advance(now_s_, resting);
}

void Canvas::write_files(bool resting) {
  if (resting || workspace_.player().playing()) {
    if (const std::optional<std::string> path = script_runner_.take_screenshot_path())
      write_png(*path, read_pixels(surface_));
  }
  const std::optional<RenderRequest> order = script_runner_.take_order();
  if (!workspace_.host_progress) {  // there is nothing to export, or it has been cancelled
    exporter_.reset();
    return;
  }
  if (order)
    exporter_ = std::make_unique<Exporter>(*order, workspace_, style_, picture_size(), compositor_.scale(),
                                           surface_.pixel_ratio);
  workspace_.host_progress = exporter_->advance();
  Renderer::use(surface_);
  if (!workspace_.host_progress) workspace_.perform({"say", std::exchange(exporter_, nullptr)->outcome()});
}

bool Canvas::at_rest() const {
  return compositor_.is_current() && !compositor_.moving() && !compositor_.awaits_hover() &&
         !workspace_.player().playing();
}

std::optional<double> Canvas::next_frame_in() const {
  const Player& player = workspace_.player();
  if (compositor_.is_stale() || compositor_.moving() || exporter_) return 0;
  if (player.playing() && player.arrived()) return std::isinf(player.speed()) ? 0 : 1.0 / 60;
  std::optional<double> delay;
  if (!at_rest()) {
    delay = 0.1;  // for the progress bar: a worker that finishes wakes the host itself
  } else if (!script_runner_.finished() || script_runner_.wants_screenshot()) {
    delay = 1.0 / 60;
  }
  for (const std::optional<double> due_s : {compositor_.due_s(), workspace_.save_manager().next_tick_s()}) {
    if (due_s) delay = std::min(std::max(0.01, *due_s - now_s_), delay.value_or(INFINITY));
  }
  return delay;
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
