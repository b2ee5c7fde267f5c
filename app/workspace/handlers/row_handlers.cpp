// The commands that select rows, and those that fit again with some rows left out.
#include <fmt/format.h>

#include <cmath>

#include "app/workspace/handlers/handlers.h"

namespace kstep {
namespace {

using FindRows = std::function<RowSet(Progress&)>;
using TakeRows = std::function<void(const RowSet&)>;

// Finds rows on a worker. Commands on rows take effect in the order in which they were given.
void find_rows(Workspace& workspace, FindRows find, TakeRows take) {
  workspace.tasks().enqueue(TaskKind::rows,
                            [find = std::move(find), take = std::move(take)](const Worker::Context& context) {
                              context.reply([take, rows = find(context.progress)] { take(rows); });
                            });
}

void select_found(Workspace& workspace, cmd::Combine combine, FindRows find) {
  find_rows(workspace, std::move(find), [&workspace, combine](const RowSet& rows) {
    combine_with_selection(workspace, rows, combine);
    workspace.notifications().say(rows.empty() ? "No row is there to select" : "");
  });
}

// The rows that have the cluster's colour at the shown step.
FindRows cluster_finder(const Workspace& workspace, cmd::ClusterId cluster) {
  const Step& step = *workspace.player().step();
  const size_t id = step.model->id(cluster_index(workspace, cluster));
  const ModelPtr model = step.labelling && step.labelling->index_of(id) ? step.labelling : step.model;
  return [dataset = workspace.job()->dataset, model, c = model->index_of(id).value()](Progress& progress) {
    progress.begin("Finding the cluster's rows");
    const Labels labels = dataset->device.make_backend()->label(*model);
    std::vector<uint64_t> words(RowSet::words_for(labels.clusters.size()));
    for (size_t point = 0; point < labels.clusters.size(); ++point)
      words[point / 64] |= uint64_t{labels.clusters[point] == c} << (point % 64);
    return with_gaps(RowSet(std::move(words)), dataset->data.skipped_rows());
  };
}

// The corners are in the coordinates of the main pane's plane. Rows that are left out can be selected too.
void select_within(Workspace& workspace, const std::vector<PlanePoint>& corners, cmd::Combine combine) {
  select_found(
      workspace, combine,
      [dataset = workspace.job()->dataset, outline = Outline(workspace.view().main_pane().plane, corners),
       colours =
           cluster_colours_of(workspace.shown_step()->labelling, workspace.view(), {})](Progress& progress) {
        progress.begin("Selecting the rows");
        const RowSet fitted = dataset->device.make_rasterizer()->rows_within(outline, colours);
        const std::shared_ptr<const DeviceDataset> left_out = left_out_points(*dataset, progress);
        return left_out ? fitted | left_out->device.make_rasterizer()->rows_within(outline, {}) : fitted;
      });
}

void apply(Workspace& workspace, const cmd::SelectRows& command) {
  if (const uint64_t rows = workspace.job()->data().table().rows; command.rows.end() > rows) {
    throw InputError(
        fmt::format("there is no row {}. Choose from 0 to {}.", command.rows.end() - 1, rows - 1));
  }
  when_selected(workspace,
                [&workspace, command] { combine_with_selection(workspace, command.rows, command.combine); });
}

void apply(Workspace& workspace, const cmd::SelectMatching& command) {
  const FindRows in_cluster = command.cluster ? cluster_finder(workspace, command.cluster) : FindRows();
  select_found(workspace, command.combine,
               [table = workspace.job()->data().point_set()->table, conditions = command.conditions,
                in_cluster](Progress& progress) {
                 const RowSet rows = rows_where(*table, conditions, progress);
                 return in_cluster ? rows & in_cluster(progress) : rows;
               });
}

void apply(Workspace& workspace, const cmd::SelectCluster& command) {
  select_found(workspace, command.combine, cluster_finder(workspace, std::nullopt));
}

void apply(Workspace& workspace, const cmd::Lasso& lasso) {
  std::vector<PlanePoint> corners;
  corners.reserve(lasso.corners.size());
  for (const cmd::Place& place : lasso.corners)
    corners.push_back(workspace.view().main_plane().coordinates_of(place));
  select_within(workspace, corners, lasso.combine);
}

// The box includes its edges, so each is moved outwards by more than float32 rounds a point by.
void apply(Workspace& workspace, const cmd::SelectBox& box) {
  const PlanePoint a = workspace.view().main_plane().coordinates_of(box.corner);
  const PlanePoint b = workspace.view().main_plane().coordinates_of(box.opposite);
  PlanePoint low{};
  PlanePoint high{};
  for (size_t i = 0; i < 2; ++i) {
    const Axis& axis = i == 0 ? workspace.view().main_plane().x : workspace.view().main_plane().y;
    const auto [least, most] = std::minmax(a[i], b[i]);
    // The size counts only up to that of the data, or a far corner would move the near edges too.
    const double size = std::min(most - least, 10 * (axis.high - axis.low));
    const auto slack = [size](double edge) { return 2e-7 * (std::abs(edge) + size) + 1e-30; };
    low[i] = least - slack(least);
    high[i] = most + slack(most);
  }
  select_within(workspace, {low, {high[0], low[1]}, high, {low[0], high[1]}}, box.combine);
}

RowSet all_rows(const Workspace& workspace) { return RowSet::range(0, workspace.job()->data().table().rows); }

void apply(Workspace& workspace, const cmd::SelectAll& /*command*/) {
  apply(workspace, cmd::SelectRows{all_rows(workspace)});
}

void apply(Workspace& workspace, const cmd::InvertSelection& /*command*/) {
  when_selected(workspace, [&workspace] {
    combine_with_selection(workspace, all_rows(workspace) - workspace.view().selected_rows,
                           cmd::Combine::replace);
  });
}

const RowSet& selected_rows(const Workspace& workspace) {
  if (workspace.view().selected_rows.empty())
    throw InputError("no rows are selected. Select some with the lasso, or in the table, first.");
  return workspace.view().selected_rows;
}

// The new run starts afresh, with as many clusters as the open one began with.
void refit(Workspace& workspace, const RowSet& left_out, bool keeps_conditions = true) {
  // The rows took a while to find, and the user has asked for something else meanwhile.
  if (workspace.tasks().busy(TaskKind::load))
    return workspace.notifications().warn("The rows were not fitted, since a later change is being made");
  FitOptions options = workspace.job()->spelled_out();
  options.left_out = left_out;
  if (!keeps_conditions) options.where.clear();
  if (options.left_out == workspace.job()->options.left_out &&
      options.where == workspace.job()->options.where)
    return workspace.notifications().say("Those are the rows that are fitted already");
  if (options.start_gives_centroids()) options.init.clear();  // they belong to the rows that were fitted
  workspace.loader().change_options(std::move(options), true);
}

void apply(Workspace& workspace, const cmd::FitSelected& /*command*/) {
  when_selected(workspace,
                [&workspace] { refit(workspace, all_rows(workspace) - selected_rows(workspace), false); });
}

void apply(Workspace& workspace, const cmd::ExcludeSelected& /*command*/) {
  when_selected(workspace, [&workspace] {
    refit(workspace, workspace.job()->options.left_out | selected_rows(workspace));
  });
}

void apply(Workspace& workspace, const cmd::FitCluster& command) {
  find_rows(workspace, cluster_finder(workspace, command.cluster),
            [&workspace](const RowSet& rows) { refit(workspace, all_rows(workspace) - rows); });
}

void apply(Workspace& workspace, const cmd::FitAllRows& /*command*/) {
  when_selected(workspace, [&workspace] { refit(workspace, {}, false); });
}

}  // namespace

void combine_with_selection(Workspace& workspace, const RowSet& found, cmd::Combine combine) {
  const RowSet rows = existing_rows(*workspace.job()->data().point_set(), found);
  RowSet& selected = workspace.view_state().view().selected_rows;
  switch (combine) {
    case cmd::Combine::replace: selected = rows; break;
    case cmd::Combine::add: selected = selected | rows; break;
    case cmd::Combine::subtract: selected = selected - rows; break;
  }
}

void when_selected(Workspace& workspace, std::function<void()> act) {
  if (!workspace.tasks().busy(TaskKind::rows)) return act();
  workspace.tasks().enqueue(TaskKind::rows,
                            [act = std::move(act)](const Worker::Context& context) { context.reply(act); });
}

void handle(Workspace& workspace, const RowCommand& command) {
  std::visit([&](const auto& each) { apply(workspace, each); }, command);
}

}  // namespace kstep
