// Owns the view, and keeps it consistent with the run that is shown.
#include "app/view/view_state.h"

#include <algorithm>

#include "app/view/matrix.h"
#include "engine/analysis/classes.h"
#include "engine/job/planes.h"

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

bool is_painted(const Run& run) { return run.job->data().table().format == kPaintedFormat; }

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
  if (selection.compared) leave_matrix();
  view_.show_compared(selection.compared != nullptr);
  if (left != nullptr && left->job->dataset == run.job->dataset) return;

  const Dataset& data = run.job->data();
  const bool same_columns = left != nullptr && has_same_columns(left->job->data().table(), data.table());
  if (!same_columns) {
    view_.row_table = {};
    view_.distribution_column.reset();
  }
  const std::vector<Pane> shown = view_.panes;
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
    if (left != nullptr && !painted) carry_panes(shown, *left, run);
  }

  tasks_.cancel(TaskKind::rows);
  // A painted table may number its rows anew, so the selection passes to one only if `selection` brings it.
  const bool keeps_selection =
      same_columns && selection.selected_rows.empty() &&
      ((!is_painted(*left) && !is_painted(run)) || left->job->data().point_set() == data.point_set());
  view_.selected_rows =
      existing_rows(*data.point_set(), keeps_selection ? view_.selected_rows : selection.selected_rows);
  if (same_columns && view_.colour_column && is_drawable(data.table().columns[*view_.colour_column])) {
    set_colour_column(*view_.colour_column, run.job->dataset);
  } else {
    drop_colour_column();
  }
  set_truth(left != nullptr ? same_classes(left->job->data().table(), view_.truth, run.job->data().table())
                            : std::nullopt,
            run.job->dataset);
}

// Another choice of rows or units keeps the axes that the user has chosen since its run was made.
void ViewState::carry_panes(const std::vector<Pane>& shown, const Run& left, const Run& run) {
  const Dataset& earlier = left.job->data();
  if (earlier.point_set() != run.job->data().point_set() || earlier.columns() != run.job->data().columns())
    return;
  if (shown[0].cell) return show_matrix(run.job->dataset, matrix_columns(shown));
  const std::shared_ptr<const Plane> plane = shown[0].plane;
  const bool is_same = plane->x.choice == run.plane->x.choice && plane->y.choice == run.plane->y.choice;
  if (is_same || plane->x.choice.kind == AxisChoice::Kind::separating) return;
  show_panes_later([plane, earlier_job = left.job, job = run.job, usual = run.plane](Progress& progress) {
    const std::shared_ptr<const Plane> carried = carried_plane(*plane, earlier_job->data(), *job, progress);
    return std::vector{Pane{carried ? carried : usual}};
  });
}

void ViewState::restore(View view, const std::shared_ptr<const DeviceDataset>& dataset) {
  tasks_.cancel(TaskKind::projection);
  tasks_.cancel(TaskKind::classes);
  tasks_.cancel(TaskKind::colours);
  tasks_.cancel(TaskKind::rows);
  view_ = std::move(view);
  if (view_.colour_column && !view_.column_colours) set_colour_column(*view_.colour_column, dataset);
  for (const Layer layer : {Layer::keys, Layer::menu, Layer::blackout}) view_.show(layer, false);
  if (!view_.classes) set_truth(view_.truth, dataset);
}

void ViewState::forget_clusters() {
  deselect();
  view_.solo.reset();
  view_.hidden.clear();
}

void ViewState::forget_rows() {
  view_.probe.reset();
  view_.selected_rows = {};
  drop_colour_column();
}

void ViewState::show_panes(std::vector<Pane> panes) {
  pick_.reset();
  const bool compares = view_.panes.back().run == RunRole::compared;
  for (Pane& pane : panes) pane.camera.aspect = view_.main_pane().camera.aspect;
  view_.panes = std::move(panes);
  view_.main = 0;
  view_.show_compared(compares);
  if (view_.shows_matrix() || !view_.main_plane().is_fitted()) {
    if (is_brush(view_.tool) || view_.tool == Tool::place) set_tool(Tool::pointer);
  }
}

void ViewState::show_plane(const std::shared_ptr<const Plane>& plane) {
  tasks_.cancel(TaskKind::projection);
  show_panes({Pane{plane}});
}

void ViewState::show_panes_later(std::function<std::vector<Pane>(Progress&)> make) {
  tasks_.replace(TaskKind::projection, [this, make = std::move(make)](const Worker::Context& context) {
    context.reply([this, panes = make(context.progress)] {
      const bool compares = view_.panes.back().run == RunRole::compared;
      if (!compares || !panes[0].cell)
        show_panes(panes);  // a comparison that began meanwhile wins over a matrix
    });
  });
}

void ViewState::show_matrix(const std::shared_ptr<const DeviceDataset>& dataset,
                            std::vector<size_t> columns) {
  show_panes_later([dataset, columns = std::move(columns)](Progress& progress) {
    progress.begin("Reading the columns");
    return matrix_panes(dataset->data, columns);
  });
}

void ViewState::leave_matrix() {
  if (view_.shows_matrix()) show_plane(std::shared_ptr(view_.main_pane().plane));
}

void ViewState::reset_cameras() {
  for (Pane& pane : view_.panes) pane.camera = {.aspect = pane.camera.aspect};
}

void ViewState::set_camera(PaneCamera camera) {
  // The camera stays where float32 can still say what is in view.
  camera.zoom = std::clamp(camera.zoom, kLeastZoom, kMostZoom);
  for (double& offset : camera.offset) offset = std::clamp(offset, -2 * kMaxStored, 2 * kMaxStored);
  view_.panes[view_.main].camera = camera;
  if (view_.main_pane().plane) link_cameras(view_.panes, Pane(view_.main_pane()));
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

void ViewState::set_colour_column(size_t column, const std::shared_ptr<const DeviceDataset>& dataset) {
  require_drawable(dataset->data.table().columns[column]);
  view_.colour_column = column;
  view_.column_colours.reset();
  const auto read = [this, dataset, column](const Worker::Context& context) {
    context.progress.begin("Reading the column");
    context.reply([this, colours = std::make_shared<const ColumnColours>(read_column_colours(
                             dataset->data, column))] { view_.column_colours = colours; });
  };
  tasks_.replace(TaskKind::colours, read, [this] { drop_colour_column(); });
}

void ViewState::drop_colour_column() {
  tasks_.cancel(TaskKind::colours);
  view_.colour_column.reset();
  view_.column_colours.reset();
  if (view_.colouring == Colouring::column) view_.colouring = Colouring::cluster;
}

void ViewState::cancel_tasks() {
  if (!view_.column_colours) drop_colour_column();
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
