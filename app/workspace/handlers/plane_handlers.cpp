// The commands that choose the plane, or a matrix of planes. None of them touches a run.
#include <fmt/format.h>

#include <algorithm>

#include "app/view/matrix.h"
#include "app/workspace/handlers/handlers.h"
#include "engine/base/text.h"
#include "engine/formats/column_choice.h"
#include "engine/job/planes.h"

namespace kstep {
namespace {

void require_three_columns(const Workspace& workspace, std::string_view who_needs) {
  if (workspace.job()->data().d() < 3)
    throw InputError(fmt::format("{} three or more columns. This view shows all there is.", who_needs));
}

void apply(Workspace& workspace, const cmd::ShowPrincipalPlane& show) {
  require_three_columns(workspace, "principal components need");
  if (show.x == show.y) throw InputError("both axes name the same component. Choose two different ones.");
  workspace.view_state().show_panes_later([job = workspace.player().run().job, show](Progress& progress) {
    return std::vector{Pane{principal_plane_of(*job, show.x, show.y, progress)}};
  });
}

void show_separating_plane(Workspace& workspace) {
  const Step& step = *workspace.player().step();
  const ModelPtr model = step.scoring_model();
  workspace.view_state().view().separated = model;
  workspace.view_state().show_panes_later([job = workspace.player().run().job, model](Progress& progress) {
    return std::vector{Pane{separating_plane_of(*job, *model, progress)}};
  });
}

void apply(Workspace& workspace, const cmd::ShowSeparatingPlane& /*command*/) {
  require_three_columns(workspace, "a choice of plane needs");
  show_separating_plane(workspace);
}

// A column that is not fitted has to be read first.
void apply(Workspace& workspace, const cmd::ShowColumns& show) {
  const Dataset& data = workspace.job()->data();
  const size_t x = find_column(data.table(), show.x);
  const size_t y = find_column(data.table(), show.y);
  if (x == y) throw InputError("both axes name the same column. Choose two different ones.");
  const auto make = [dataset = workspace.job()->dataset, x, y] {
    return std::make_shared<const Plane>(
        Plane{table_column_axis(dataset->data, x), table_column_axis(dataset->data, y)});
  };
  if (std::ranges::count(data.columns(), x) > 0 && std::ranges::count(data.columns(), y) > 0)
    return workspace.view_state().show_plane(make());
  workspace.view_state().show_panes_later([make](Progress& progress) {
    progress.begin("Reading the columns");
    return std::vector{Pane{make()}};
  });
}

std::vector<size_t> matrix_columns_for(const Dataset& data, const std::vector<std::string>& names) {
  constexpr size_t kUsualColumns = 4;
  std::vector<size_t> columns;
  for (const std::string& name : names) {
    const size_t column = find_column(data.table(), name);
    if (std::ranges::count(columns, column) > 0)
      throw InputError(fmt::format("column {} is named twice. Name each once.", quote(name)));
    columns.push_back(column);
  }
  if (names.empty())
    columns.assign(data.columns().begin(),
                   data.columns().begin() + static_cast<ptrdiff_t>(std::min(kUsualColumns, data.d())));
  if (columns.size() < kLeastMatrixColumns || columns.size() > kMostMatrixColumns) {
    throw InputError(fmt::format("a matrix takes {} to {} columns, not {}. Name that many.",
                                 kLeastMatrixColumns, kMostMatrixColumns, columns.size()));
  }
  return columns;
}

void apply(Workspace& workspace, const cmd::ShowMatrix& show) {
  ViewState& state = workspace.view_state();
  if (!cmd::is_on(show.change, state.view().shows_matrix())) return state.leave_matrix();
  if (workspace.player().compared() != nullptr)
    throw InputError("a matrix shows one run, and two are being compared. Stop comparing first.");
  state.show_matrix(workspace.job()->dataset, matrix_columns_for(workspace.job()->data(), show.columns));
}

void apply(Workspace& workspace, const cmd::ChoosePane& choose) {
  View& view = workspace.view_state().view();
  const size_t panes = view.shows_matrix() ? view.panes.size() : 1;
  if (choose.pane >= panes)
    throw InputError(fmt::format("there is no pane {}. Choose from 1 to {}.", choose.pane + 1, panes));
  view.main = choose.pane;
}

}  // namespace

void renew_separating_plane(Workspace& workspace) {
  const Step& step = *workspace.player().step();
  const View& view = workspace.view();
  if (view.main_plane().x.choice.kind == AxisChoice::Kind::separating && step.is_last() && step.labelling &&
      step.labelling != view.separated && step.model->k() > 1 &&
      !workspace.tasks().busy(TaskKind::projection))
    show_separating_plane(workspace);
}

void handle(Workspace& workspace, const PlaneCommand& command) {
  std::visit([&](const auto& each) { apply(workspace, each); }, command);
}

}  // namespace kstep
