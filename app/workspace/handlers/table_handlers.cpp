// The commands that sort, search and copy the table of rows, and say which linked tables are in view.
#include "app/workspace/handlers/handlers.h"
#include "engine/base/text.h"
#include "engine/formats/column_choice.h"
#include "engine/formats/source.h"

namespace kstep {
namespace {

using ListPtr = std::shared_ptr<const RowList>;

RowTable& row_table(Workspace& workspace) { return workspace.view_state().view().row_table; }

// The browser's list, if that is what the view asks for by now, and otherwise null.
ListPtr finished_list(Workspace& workspace) {
  workspace.follow_cursor();
  const RowBrowser& browser = workspace.linked_tables().rows();
  const bool is_finished = workspace.linked_tables().follows(LinkedTable::rows) && !browser.searching() &&
                           !browser.sorting() && browser.listing().problem.empty();
  return is_finished ? std::make_shared<RowList>(browser.listing().list) : nullptr;
}

// Calls `use` on a worker with the list of `table`, which is made there unless it is `known`.
void with_list(Workspace& workspace, const RowTable& table, const ListPtr& known,
               const std::function<void(const RowList&, const Dataset&, const Worker::Context&)>& use) {
  workspace.tasks().enqueue(TaskKind::rows,
                            [table, known, use, dataset = workspace.job()->dataset,
                             labelling = workspace.shown_step()->labelling](const Worker::Context& context) {
                              if (known) return use(*known, dataset->data, context);
                              ComputeContext compute(dataset);
                              FitContext fit_context = compute.fit_context(context.progress);
                              use(rows_listed(table, labelling.get(), fit_context), dataset->data, context);
                            });
}

void apply(Workspace& workspace, const cmd::SortRows& command) {
  const Dataset& data = workspace.job()->data();
  const RowSort sort{command.key,
                     command.key == SortKey::column ? find_column(data.table(), command.column) : 0,
                     command.descending};
  if (sort.key == SortKey::probability && workspace.player().step()->settings->final_stage() == Stage::kmeans)
    throw InputError("k-means gives no probabilities. Sort by distance, or fit a mixture.");
  // How many rows a search leaves is not known here. The table itself says so if they are too many.
  const RowTable& table = row_table(workspace);
  if (table.search.empty())
    require_sort_memory(table.is_limited() ? table.only_rows().size() : data.point_set()->size(), sort,
                        data.table());
  row_table(workspace).sort = sort;
}

void apply(Workspace& workspace, const cmd::SearchRows& command) {
  row_table(workspace).search = trim(command.text);
}

void apply(Workspace& workspace, const cmd::ListOnlySelected& command) {
  const RowSet& selected = workspace.view().selected_rows;
  const bool only = cmd::is_on(command.change, row_table(workspace).is_limited());
  if (only && selected.empty()) throw InputError("no row is selected. Select some first.");
  row_table(workspace).show_only(only, selected);
}

void apply(Workspace& workspace, const cmd::SelectListed& command) {
  RowTable table = row_table(workspace);
  if (command.first == 0 && command.count == cmd::SelectListed::kAll)
    table.sort = {};  // the order is no matter
  const auto select = [&workspace, command, source = workspace.job()->data().point_set()](
                          const RowList& list, const Dataset&, const Worker::Context& context) {
    context.reply(
        [&workspace, source, rows = list.row_set(command.first, command.count), combine = command.combine] {
          if (workspace.job()->data().point_set() != source) return;  // other data has been opened since
          if (rows.empty()) return workspace.notifications().say("No row is listed, so the selection stays");
          row_table(workspace).follow_selection(workspace.view().selected_rows);
          combine_with_selection(workspace, rows, combine);
          row_table(workspace).note_own_selection(workspace.view().selected_rows);
        });
  };
  with_list(workspace, table, command.list ? command.list : finished_list(workspace), select);
}

void copy_selected_rows(Workspace& workspace) {
  if (!workspace.host().copy_text)
    throw InputError("only the workbench can copy rows. Export them to a file instead.");
  const auto copy = [&workspace, chosen = workspace.view().selected_rows,
                     labelling = workspace.shown_step()->labelling,
                     names = workspace.player().run().cluster_names](const RowList& list, const Dataset& data,
                                                                     const Worker::Context& context) {
    context.reply([&workspace, count = list.within(chosen).size(),
                   text = rows_as_text(list, chosen, labelling, names, data, context.progress)] {
      workspace.host().copy_text(text);
      workspace.notifications().say("Copied " + counted(count, "row"));
    });
  };
  with_list(workspace, row_table(workspace), finished_list(workspace), copy);
}

void apply(Workspace& workspace, const cmd::CopyRows& /*command*/) {
  when_selected(workspace, [&workspace] { copy_selected_rows(workspace); });
}

void apply(Workspace& workspace, const cmd::ShowDistribution& command) {
  workspace.view_state().view().distribution_column =
      command.column ? std::optional(find_column(workspace.job()->data().table(), *command.column))
                     : std::nullopt;
}

void apply(Workspace& workspace, const cmd::FollowTable& command) {
  LinkedTables& tables = workspace.linked_tables();
  tables.set_followed(command.table, cmd::is_on(command.change, tables.follows(command.table)));
}

void apply(Workspace& workspace, const cmd::FetchRows& command) {
  workspace.linked_tables().rows().set_window(command.window);
}

}  // namespace

void handle(Workspace& workspace, const TableCommand& command) {
  // A selection may have come from elsewhere since the last update.
  row_table(workspace).follow_selection(workspace.view().selected_rows);
  std::visit([&](const auto& each) { apply(workspace, each); }, command);
  // The work starts at once, without waiting for the next frame.
  if (workspace.job() != nullptr) workspace.follow_cursor();
}

}  // namespace kstep
