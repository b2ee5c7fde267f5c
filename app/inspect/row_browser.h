// Keeps the table of rows level with the view and the shown step: its list, and the page of it that is in
// view.
#pragma once

#include "app/tasks/async_query.h"
#include "app/view/view.h"
#include "engine/explore/row_page.h"

namespace kstep {

struct Listing {
  RowList list;
  std::string problem;  // why the search or the sort could not be done; it may mention settings
};

struct ListedPage {
  RowList list;
  RowPage page;
};

// Where the pinned row is in a list.
struct PinnedPosition {
  uint64_t row = 0;
  std::optional<uint64_t> position;
};

class RowBrowser {
 public:
  explicit RowBrowser(Mailbox& mailbox) : queries_(mailbox) {}

  void set_window(const RowWindow& window) { window_ = window; }
  // Call it at every update. Unless it `is_shown`, it drops what it has and computes nothing.
  void follow(bool is_shown, const std::shared_ptr<const DeviceDataset>& dataset, const ModelPtr& labelling,
              const View& view);
  void cancel();
  const AsyncQueryGroup& queries() const { return queries_; }

  bool searching() const { return found_.pending(); }
  bool sorting() const { return sorted_.pending(); }
  // While a search or a sort is under way, it is still the earlier one.
  const Listing& listing() const { return listing_; }
  // Null until the first has been fetched. It may be of an earlier list, step or window.
  const std::shared_ptr<const ListedPage>& page() const { return page_.latest(); }
  // Null unless a row is pinned, and has been looked for in the present list.
  const PinnedPosition* pinned() const { return searching() || sorting() ? nullptr : pinned_.current(); }

 private:
  void follow_list(bool is_shown, const std::shared_ptr<const DeviceDataset>& dataset,
                   const ModelPtr& labelling, const RowTable& table);

  PointSetPtr point_set_;
  RowList all_rows_;  // of `point_set_`
  Listing listing_;
  RowWindow window_;
  AsyncQueryGroup queries_;
  AsyncQuery<std::pair<RowSet, std::string>, Listing> found_{queries_};
  AsyncQuery<std::tuple<RowList, RowSort, ModelPtr>, Listing> sorted_{queries_};
  AsyncQuery<std::tuple<RowList, RowWindow, ModelPtr>, ListedPage> page_{queries_};
  AsyncQuery<std::pair<RowList, uint64_t>, PinnedPosition> pinned_{queries_};
};

// The list that a RowBrowser would come to, made at once. `labelling` may be null.
RowList rows_listed(const RowTable& table, const Model* labelling, FitContext& fit_context);

}  // namespace kstep
