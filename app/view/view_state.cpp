// Owns the view, and keeps it consistent with the run that is shown.
#include "app/view/view_state.h"

#include <algorithm>

#include "engine/analysis/classes.h"

namespace kstep {
namespace {

// The column of `table` that has the classes which `column` has in `old`, if there is one.
std::optional<size_t> same_classes(const Table& old, std::optional<size_t> column, const Table& table) {
  if (!column || *column >= table.columns.size()) return std::nullopt;
  const Column& was = old.columns[*column];
  const Column& now = table.columns[*column];
  return was.name == now.name && was.levels == now.levels && holds_classes(table, *column) ? column
                                                                                           : std::nullopt;
}

bool has_same_columns(const Table& a, const Table& b) {
  return a.name == b.name && std::ranges::equal(a.columns, b.columns, {}, &Column::name, &Column::name);
}

}  // namespace

void ViewState::follow_selection(const Run* left, const RunSelection& selection) {
  const Run& run = *selection.run;
  draft_.reset();
  partial_start_.reset();
  view_.picks = 0;
  view_.marked_finding.reset();
  if (view_.tool == Tool::merge) view_.tool = Tool::pointer;
  view_.blank = Blank::nothing;
  if (view_.solo && !selection.step()->model->index_of(*view_.solo)) view_.solo.reset();
  view_.show_compared(selection.compared != nullptr);
  if (left != nullptr && left->job->dataset == run.job->dataset) return;

  if (left == nullptr || !has_same_columns(left->job->data().table(), run.job->data().table())) {
    view_.row_table = {};
    view_.distribution_column.reset();
  }
  const Pane before = view_.main_pane();
  show_plane(run.plane);
  // Painting makes other data with every stroke, and the picture must not jump.
  const bool painted =
      left != nullptr && (run.origin == RunOrigin::painting || left->origin == RunOrigin::painting);
  if (painted && shows_same_region(*before.plane, *run.plane)) {
    PaneCamera camera = before.camera;
    camera.offset[0] *= before.plane->x.step / run.plane->x.step;
    camera.offset[1] *= before.plane->y.step / run.plane->y.step;
    set_camera(camera);
  } else {
    set_tool(Tool::pointer);
  }
  set_truth(left != nullptr ? same_classes(left->job->data().table(), view_.truth, run.job->data().table())
                            : std::nullopt,
            run.job->dataset);
}

void ViewState::restore(View view, const std::shared_ptr<const DeviceDataset>& dataset) {
  tasks_.cancel(TaskKind::projection);
  tasks_.cancel(TaskKind::classes);
  view_ = std::move(view);
  for (const Layer layer : {Layer::keys, Layer::menu}) view_.show(layer, false);
  if (!view_.classes) set_truth(view_.truth, dataset);
}

void ViewState::forget_clusters() {
  deselect();
  view_.solo.reset();
  view_.hidden.clear();
}

void ViewState::show_plane(const std::shared_ptr<const Plane>& plane) {
  tasks_.cancel(TaskKind::projection);
  pick_.reset();
  set_camera({.aspect = view_.main_pane().camera.aspect});
  const std::shared_ptr<const Plane> old = view_.main_pane().plane;
  for (Pane& pane : view_.panes) {
    if (pane.plane == old) pane.plane = plane;
  }
}

void ViewState::show_principal_plane(std::shared_ptr<const Job> job) {
  tasks_.replace(TaskKind::projection, [this, job = std::move(job)](const Worker::Context& context) {
    context.reply([this, plane = principal_plane_of(*job, context.progress)] { show_plane(plane); });
  });
}

void ViewState::set_camera(PaneCamera camera) {
  // The camera stays where float32 can still say what is in view.
  camera.zoom = std::clamp(camera.zoom, kLeastZoom, kMostZoom);
  for (double& offset : camera.offset) offset = std::clamp(offset, -2 * kMaxStored, 2 * kMaxStored);
  for (Pane& pane : view_.panes) {
    if (pane.plane == view_.main_pane().plane) pane.camera = camera;
  }
}

void ViewState::set_truth(std::optional<size_t> column, const std::shared_ptr<const DeviceDataset>& dataset) {
  if (!column) return drop_truth();
  require_classes(dataset->data.table(), *column);
  view_.truth = column;
  view_.classes.reset();
  const auto read = [this, dataset, column](const Worker::Context& context) {
    const auto known = std::make_shared<KnownClasses>(read_classes(dataset->data, *column, context.progress));
    context.reply([this, known] {
      view_.classes = Classes(known, &known->of_points);
      view_.class_names = known->names;
    });
  };
  tasks_.replace(TaskKind::classes, read, [this] { drop_truth(); });
}

void ViewState::drop_truth() {
  tasks_.cancel(TaskKind::classes);
  view_.truth.reset();
  view_.classes.reset();
  view_.class_names.clear();
  if (view_.colouring == Colouring::truth) view_.colouring = Colouring::cluster;
}

void ViewState::cancel_tasks() {
  tasks_.cancel(TaskKind::projection);
  if (!view_.classes) drop_truth();
  pick_.reset();
}

void ViewState::set_tool(Tool tool) {
  view_.tool = tool;
  view_.blank = Blank::nothing;
}

void ViewState::deselect() {
  view_.selected.reset();
  if (view_.tool == Tool::merge) view_.tool = Tool::pointer;
  view_.rings_members = false;
  if (view_.colouring == Colouring::responsibility) view_.colouring = Colouring::cluster;
}

void ViewState::follow_cursor(const Run& run, size_t cursor) {
  view_.row_table.follow_selection(view_.selected_rows);
  if (cursor > 0) {
    view_.picks = 0;
    if (view_.tool == Tool::place) set_tool(Tool::pointer);
  }
  if (view_.picks == 0) {
    partial_start_.reset();
  } else if (!partial_start_ || partial_start_->model->k() != view_.picks) {
    const Step& start = *run.steps().front();
    Model picked{start.model->d, start.model->means};
    picked.means.resize(view_.picks * picked.d);
    partial_start_ = first_step(run.job->data(), start.settings, std::move(picked));
  }
}

}  // namespace kstep
