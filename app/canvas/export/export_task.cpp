// What all exports share.
#include "app/canvas/export/export_task.h"

#include "app/canvas/export/exporter.h"
#include "app/canvas/export/html/html_exporter.h"
#include "engine/base/files.h"

namespace kstep {

std::unique_ptr<ExportTask> start_export(const RenderRequest& request, const Workspace& source,
                                         const HostPicture& host) {
  if (request.format == RenderRequest::Format::html)
    return std::make_unique<HtmlExporter>(request, source, host);
  return std::make_unique<Exporter>(request, source, host);
}

ExportTask::ExportTask(RenderRequest request, const Workspace& source, CanvasStyle style)
    : request_(std::move(request)), style_(std::move(style)), here_(source.player().linked_position()) {
  if (request_.figure.chart && request_.figure.legend)
    throw InputError("a chart has a legend of its own. Leave out --legend.");
  if (!request_.theme) request_.theme = request_.is_print() ? ThemeKind::light : source.view().theme;
  style_.stands_alone = false;
  style_.has_panels = false;
  style_.figure = request_.figure;
  style_.longest_animation_s = 0;
}

std::optional<Progress::State> ExportTask::advance() {
  for (const Stopwatch slice; slice.elapsed_ms() < 40;) {
    mailbox_.deliver();
    if (failure_) std::rethrow_exception(failure_);
    if (const std::optional<Problem>& problem = copy_.notifications().problem()) {
      if (problem->exit_status == 2) throw InputError(problem->message);
      throw MachineError(problem->message);
    }
    if (finishing_ && !writer_.busy()) return std::nullopt;
    if (finishing_ || !work()) static_cast<void>(woken_.try_acquire_for(std::chrono::milliseconds(5)));
  }
  return finishing_ ? Progress::State{"Writing the file"} : progress();
}

std::string ExportTask::outcome() const {
  return request_.format == RenderRequest::Format::clipboard
             ? "Copied the picture"
             : "Saved " + std::filesystem::absolute(request_.path).string();
}

void ExportTask::show(Snapshot snapshot) {
  View& view = snapshot.view;
  view.theme = request_.theme.value();
  view.tool = Tool::pointer;
  for (const Layer layer : {Layer::controls, Layer::lessons}) view.show(layer, false);
  if (request_.figure.any()) {  // rings would mark what the figure does not explain
    view.probe.reset();
    view.rings_members = false;
    if (view.colouring != Colouring::responsibility) view.selected.reset();
  }
  copy_.findings().turn_off();
  copy_.restore(snapshot);
  sought_.reset();
  if (!request_.figure.chart) return;
  copy_.execute(cmd::LeaveLesson{});
  copy_.execute(cmd::ShowChart{*request_.figure.chart});  // which sweeps, if the chart needs that
}

bool ExportTask::reach(size_t position) {
  if (std::exchange(sought_, position) != position && position != copy_.player().linked_position()) {
    static_assert(RenderRequest::kEnd == cmd::Seek::kEnd);
    copy_.execute(cmd::Seek{position});
  }
  copy_.update(0);
  return copy_.settled();
}

bool ExportTask::resolve_steps() {
  size_t farthest = 0;
  for (std::array<size_t, 2>& span : request_.steps) {
    std::ranges::replace(span, RenderRequest::kHere, here_);
    farthest = std::max({farthest, span[0], span[1]});
  }
  if (!reach(farthest)) return false;
  const size_t last = copy_.player().linked_position();  // the run may have ended sooner
  for (std::array<size_t, 2>& span : request_.steps) {
    span = {std::min(span[0], last), std::min(span[1], last)};
    if (span[0] > span[1])
      throw InputError("a range of half-steps runs backwards. Give the first one first.");
  }
  return true;
}

bool ExportTask::is_rasterizing() const {
  for (size_t pane = 0; pane < copy_.view().panes.size(); ++pane) {
    if (copy_.rasterizer(pane).worker().busy()) return true;
  }
  return false;
}

Surface ExportTask::surface() const {
  Surface surface = target_.value().surface();
  surface.pixel_ratio = pixel_ratio_;
  return surface;
}

void ExportTask::write(std::function<std::string()> make_bytes) {
  finishing_ = true;
  writer_.submit([path = request_.path, make = std::move(make_bytes)](const Worker::Context& context) {
    const std::string bytes = make();
    context.progress.check();
    write_file(path, bytes, &context.progress);
  });
}

}  // namespace kstep
