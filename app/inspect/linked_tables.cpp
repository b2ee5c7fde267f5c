// Works out, in the background, the three tables that follow the shown step.
#include "app/inspect/linked_tables.h"

namespace kstep {

LinkedTables::LinkedTables(Mailbox& mailbox) : rows_(mailbox), queries_(mailbox) {}

void LinkedTables::set_followed(LinkedTable table, bool followed) {
  if (followed) {
    followed_.insert(table);
  } else {
    followed_.erase(table);
  }
}

void LinkedTables::follow(const std::shared_ptr<const DeviceDataset>& dataset, const StepPtr& step,
                          const View& view) {
  rows_.follow(follows(LinkedTable::rows), dataset, step->labelling, view);
  follow_profile(dataset, step, view);
  follow_distribution(dataset, view);
  const bool has_classes = follows(LinkedTable::classes) && view.classes && step->labelling;
  class_table_.ask(dataset, question_if(has_classes, std::pair(step->labelling, view.classes)), [&] {
    return [model = step->labelling, classes = view.classes, names = view.class_names](
               ComputeContext& compute, Progress& progress) {
      FitContext fit_context = compute.fit_context(progress);
      return class_table_of(names, *classes, *model, fit_context);
    };
  });
}

void LinkedTables::follow_profile(const std::shared_ptr<const DeviceDataset>& dataset, const StepPtr& step,
                                  const View& view) {
  const bool is_wanted = follows(LinkedTable::profile) || view.chart == ChartKind::profile;
  baseline_.ask(dataset, question_if(is_wanted, std::monostate()), [] {
    return [](ComputeContext& compute, Progress& progress) { return baseline_of(compute.data(), progress); };
  });
  const BaselinePtr& baseline = baseline_.latest();
  profile_.ask(dataset, question_if(baseline && step->labelling, std::pair(baseline, step->labelling)), [&] {
    return [baseline, step](ComputeContext& compute, Progress& progress) {
      FitContext fit_context = compute.fit_context(progress);
      return profile_of(baseline, *step, fit_context);
    };
  });
  const RowSet& selected = view.selected_rows;
  selection_line_.ask(
      dataset, question_if(baseline && !selected.empty(), std::pair(baseline, selected)), [&] {
        return [baseline, selected](ComputeContext& compute, Progress& progress) {
          progress.begin("Profiling the selected rows");
          const Dataset& data = compute.data();
          return profile_line(*baseline, existing_rows(*data.point_set(), selected), data.table());
        };
      });
}

// With no column chosen, it is that of the column which sets the clusters apart most.
void LinkedTables::follow_distribution(const std::shared_ptr<const DeviceDataset>& dataset,
                                       const View& view) {
  const std::shared_ptr<const Profile>& shown = profile();
  if (!shown || shown->order.empty()) return distribution_.ask(dataset, std::nullopt, {});
  const std::vector<ProfileColumn>& columns = shown->baseline->columns;
  const auto chosen =
      std::ranges::find(columns, view.distribution_column.value_or(SIZE_MAX), &ProfileColumn::column);
  const size_t position =
      chosen != columns.end() ? static_cast<size_t>(chosen - columns.begin()) : shown->order[0];
  const std::optional<size_t> c = view.selected ? shown->labelling->index_of(*view.selected) : std::nullopt;
  const LinePtr line = c ? LinePtr(shown, &shown->clusters[*c]) : selection_line();
  distribution_.ask(dataset, std::tuple(shown->baseline, position, line), [&] {
    return [baseline = shown->baseline, position, line, cluster = c ? view.selected : std::nullopt](
               ComputeContext& compute, Progress& progress) {
      progress.begin("Counting the values");
      const ProfileColumn& column = baseline->columns[position];
      return ShownDistribution{column.column, cluster,
                               distribution_of(column, baseline->all.group, line ? line->group : RowGroup(),
                                               compute.data().table())};
    };
  });
}

void LinkedTables::cancel() {
  rows_.cancel();
  queries_.give_up();
}

bool LinkedTables::pending() const { return rows_.queries().pending() || queries_.pending(); }

std::optional<Progress::State> LinkedTables::progress() const {
  const std::optional<Progress::State> of_rows = rows_.queries().progress();
  return of_rows ? of_rows : queries_.progress();
}

}  // namespace kstep
