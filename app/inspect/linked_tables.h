// Works out, in the background, the three tables that follow the shown step: the rows, the clusters' profile,
// and the clusters against the classes. A table that is not followed costs nothing.
#pragma once

#include <variant>

#include "app/inspect/row_browser.h"
#include "engine/explore/class_table.h"
#include "engine/explore/distribution.h"

namespace kstep {

// The distribution of a column in the selected cluster or, if there is none, in the selected rows.
struct ShownDistribution {
  size_t column = 0;              // of the table
  std::optional<size_t> cluster;  // its id
  Distribution distribution;
};

class LinkedTables {
 public:
  explicit LinkedTables(Mailbox& mailbox);

  bool follows(LinkedTable table) const { return followed_.contains(table); }
  void set_followed(LinkedTable table, bool followed);
  // Call it at every update. `step` is the one shown.
  void follow(const std::shared_ptr<const DeviceDataset>& dataset, const StepPtr& step, const View& view);
  void cancel();
  bool pending() const;
  std::optional<Progress::State> progress() const;

  const RowBrowser& rows() const { return rows_; }
  RowBrowser& rows() { return rows_; }

  // Each of these is null until it is known. While the step keeps changing they may be of an earlier one.
  const std::shared_ptr<const Profile>& profile() const { return profile_.latest(); }
  const std::shared_ptr<const ProfileLine>& selection_line() const { return selection_line_.latest(); }
  const std::shared_ptr<const ShownDistribution>& distribution() const { return distribution_.latest(); }
  const std::shared_ptr<const ClassTable>& class_table() const { return class_table_.latest(); }

 private:
  using BaselinePtr = std::shared_ptr<const Baseline>;
  using LinePtr = std::shared_ptr<const ProfileLine>;

  void follow_profile(const std::shared_ptr<const DeviceDataset>& dataset, const StepPtr& step,
                      const View& view);
  void follow_distribution(const std::shared_ptr<const DeviceDataset>& dataset, const View& view);

  std::set<LinkedTable> followed_;
  RowBrowser rows_;
  AsyncQueryGroup queries_;
  AsyncQuery<std::monostate, Baseline> baseline_{queries_};
  AsyncQuery<std::pair<BaselinePtr, ModelPtr>, Profile> profile_{queries_};
  AsyncQuery<std::pair<BaselinePtr, RowSet>, ProfileLine> selection_line_{queries_};
  AsyncQuery<std::tuple<BaselinePtr, size_t, LinePtr>, ShownDistribution> distribution_{queries_};
  AsyncQuery<std::pair<ModelPtr, Classes>, ClassTable> class_table_{queries_};
};

}  // namespace kstep
