// The commands that select rows.
#include "app/workspace/handlers/handlers.h"

namespace kstep {
namespace {

RowSet rows_of_cluster(const Job& job, const Model& model, size_t cluster) {
  const Labels labels = job.device().make_backend()->label(model);
  RowIds rows;
  for (size_t point = 0; point < labels.clusters.size(); ++point) {
    if (labels.clusters[point] == cluster) rows.push_back(static_cast<uint32_t>(job.data().row_of(point)));
  }
  return RowSet::of(rows);
}

void apply(Workspace& workspace, const cmd::SelectRows& command) {
  combine_with_selection(workspace, command.rows, command.combine);
}

void apply(Workspace& workspace, const cmd::SelectMatching& command) {
  const size_t cluster = command.cluster ? cluster_index(workspace, command.cluster) : 0;
  workspace.tasks().enqueue(
      TaskKind::rows, [&workspace, command, cluster, job = workspace.player().run().job,
                       step = workspace.player().step()](const Worker::Context& context) {
        RowSet rows = rows_where(job->data().table(), command.conditions, context.progress);
        if (command.cluster) rows = rows & rows_of_cluster(*job, *step->model, cluster);
        context.reply([&workspace, rows, combine = command.combine] {
          combine_with_selection(workspace, rows, combine);
        });
      });
}

}  // namespace

void combine_with_selection(Workspace& workspace, const RowSet& rows, cmd::Combine combine) {
  RowSet& selected = workspace.view_state().view().selected_rows;
  switch (combine) {
    case cmd::Combine::replace: selected = rows; break;
    case cmd::Combine::add: selected = selected | rows; break;
    case cmd::Combine::subtract: selected = selected - rows; break;
  }
}

void handle(Workspace& workspace, const RowCommand& command) {
  std::visit([&](const auto& each) { apply(workspace, each); }, command);
}

}  // namespace kstep
