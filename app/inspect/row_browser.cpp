// Keeps the table of rows level with the view and the shown step.
#include "app/inspect/row_browser.h"

#include "engine/base/errors.h"
#include "engine/explore/row_search.h"

namespace kstep {
namespace {

RowList filtered(const RowList& all, const RowTable& table, const Dataset& data, Progress& progress) {
  return rows_found(table.is_limited() ? all.within(table.only_rows()) : all, table.search, data.table(),
                    progress);
}

// A failure is shown beside the table, and not as a problem: a search is often wrong while it is being typed.
Listing listing_or(const RowList& fallback, const std::function<RowList()>& make) {
  try {
    return {make()};
  } catch (const Error& error) {
    return {fallback, error.message()};
  }
}

}  // namespace

void RowBrowser::follow(bool is_shown, const std::shared_ptr<const DeviceDataset>& dataset,
                        const ModelPtr& labelling, const View& view) {
  follow_list(is_shown, dataset, labelling, view.row_table);
  const RowList& list = listing_.list;
  page_.ask(dataset, question_if(is_shown, std::tuple(list, window_, labelling)), [&] {
    return [list, window = window_, labelling](ComputeContext& compute, Progress& progress) {
      progress.begin("Reading the rows");
      return ListedPage{list, fetch_rows(list, window, labelling, compute.data())};
    };
  });
  pinned_.ask(dataset, question_if(is_shown && view.probe, std::pair(list, view.probe.value_or(0))), [&] {
    return [list, row = *view.probe](ComputeContext&, Progress&) {
      return PinnedPosition{row, list.position_of(row)};
    };
  });
}

// The list is filtered first and sorted after, so that a few rows of a huge table can still be sorted.
void RowBrowser::follow_list(bool is_shown, const std::shared_ptr<const DeviceDataset>& dataset,
                             const ModelPtr& labelling, const RowTable& table) {
  const PointSetPtr point_set = is_shown ? dataset->data.point_set() : nullptr;
  if (std::exchange(point_set_, point_set) != point_set) {
    all_rows_ = is_shown ? RowList(*point_set) : RowList();
    listing_ = {all_rows_};
  }
  const bool is_filtered = is_shown && (table.is_limited() || !table.search.empty());
  found_.ask(dataset, question_if(is_filtered, std::pair(table.only_rows(), table.search)), [&] {
    return [all = all_rows_, table](ComputeContext& compute, Progress& progress) {
      return listing_or({}, [&] { return filtered(all, table, compute.data(), progress); });
    };
  });
  const Listing found = found_.current() != nullptr
                            ? *found_.current()
                            : Listing{all_rows_, is_filtered ? "the search was cancelled." : ""};

  const bool is_sorted = is_shown && !searching() && table.sort.key != SortKey::none && found.list.size() > 0;
  const ModelPtr model = table.sort.needs_model() ? labelling : nullptr;
  sorted_.ask(dataset, question_if(is_sorted, std::tuple(found.list, table.sort, model)), [&] {
    return [list = found.list, sort = table.sort, model](ComputeContext& compute, Progress& progress) {
      FitContext fit_context = compute.fit_context(progress);
      return listing_or(list, [&] { return sorted_rows(list, sort, model.get(), fit_context); });
    };
  });

  if (searching()) return;
  if (!is_sorted) {
    listing_ = found;
  } else if (sorted_.latest()) {
    listing_ = {sorted_.latest()->list, found.problem.empty() ? sorted_.latest()->problem : found.problem};
  } else if (!sorting()) {
    listing_ = {found.list, "the sort was cancelled."};
  }
}

// A page is quick to fetch, and the table would be blank without it.
void RowBrowser::cancel() {
  found_.give_up();
  sorted_.give_up();
}

RowList rows_listed(const RowTable& table, const Model* labelling, FitContext& fit_context) {
  const Dataset& data = fit_context.data;
  const RowList found = filtered(RowList(*data.point_set()), table, data, fit_context.progress);
  return sorted_rows(found, table.sort, labelling, fit_context);
}

}  // namespace kstep
