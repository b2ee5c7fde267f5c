// The commands that select rows, fit some of them, and work the linked tables.
#pragma once

#include "app/commands/types/arguments.h"
#include "app/view/view.h"
#include "engine/data/condition.h"
#include "engine/explore/row_page.h"

namespace kstep {
namespace cmd {

// Selecting rows.
enum class Combine { replace, add, subtract };  // what happens to the rows that are selected already
struct SelectRows {
  RowSet rows;
  Combine combine = Combine::replace;
};
struct SelectMatching {  // the rows that are in the cluster at the shown step, and meet all the conditions
  std::optional<size_t> cluster;
  std::vector<Condition> conditions;
  Combine combine = Combine::replace;
};
struct SelectCluster {  // the rows of the selected one
  Combine combine = Combine::replace;
};
struct Lasso {
  std::vector<Place> corners;  // three or more
  Combine combine = Combine::replace;
};
struct SelectBox {
  Place corner{};
  Place opposite{};
  Combine combine = Combine::replace;
};
struct SelectAll {};
struct InvertSelection {};

// Fitting some of the rows.
struct FitSelected {};
struct ExcludeSelected {};
struct FitCluster {
  ClusterId cluster;
};
struct FitAllRows {};

// The linked tables.
struct SortRows {
  static constexpr Needs kNeeds = Needs::data;
  SortKey key = SortKey::none;
  std::string column;  // if that is the key
  bool descending = false;
};
struct SearchRows {
  static constexpr Needs kNeeds = Needs::data;
  std::string text;
};
struct ListOnlySelected {
  static constexpr Needs kNeeds = Needs::data;
  Switch change = Switch::on;
};
struct SelectListed {  // as SelectRows, for the rows at some positions of the table of rows
  static constexpr uint64_t kAll = UINT64_MAX;
  uint64_t first = 0;
  uint64_t count = kAll;
  Combine combine = Combine::replace;
  std::shared_ptr<const RowList> list;  // the one on screen; or else the one that the view asks for
};
struct CopyRows {
  static constexpr Needs kNeeds = Needs::data;
};
struct ShowDistribution {
  static constexpr Needs kNeeds = Needs::data;
  std::optional<std::string> column;  // or else the one that sets the clusters apart most
};
struct FollowTable {
  static constexpr Needs kNeeds = Needs::nothing;
  LinkedTable table = LinkedTable::rows;
  Switch change = Switch::on;
};
struct FetchRows {
  static constexpr Needs kNeeds = Needs::nothing;
  RowWindow window;
};

}  // namespace cmd

using RowCommand = std::variant<cmd::SelectRows, cmd::SelectMatching, cmd::SelectCluster, cmd::Lasso,
                                cmd::SelectBox, cmd::SelectAll, cmd::InvertSelection, cmd::FitSelected,
                                cmd::ExcludeSelected, cmd::FitCluster, cmd::FitAllRows>;
using TableCommand = std::variant<cmd::SortRows, cmd::SearchRows, cmd::ListOnlySelected, cmd::SelectListed,
                                  cmd::CopyRows, cmd::ShowDistribution, cmd::FollowTable, cmd::FetchRows>;

}  // namespace kstep
