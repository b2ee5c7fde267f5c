// The rows that a table lists, in the order in which it lists them.
#pragma once

#include <optional>

#include "engine/data/point_set.h"

namespace kstep {

// Immutable, and cheap to copy. A list in the file's order holds no index, so a list of all rows takes no
// memory. A row's *position* is its place in the list.
class RowList {
 public:
  RowList() = default;
  // Every row that has not been erased.
  explicit RowList(const PointSet& points);

  // The listed rows that are also among `rows`, in the file's order.
  RowList within(const RowSet& rows) const;
  // `order` must hold each listed row once.
  RowList reordered(std::vector<uint32_t> order) const;

  uint64_t size() const { return size_; }
  bool in_file_order() const { return !order_; }
  bool contains(uint64_t row) const { return row < end_ && set_.contains(row) != is_complement_; }
  // In a list that was reordered, it takes a scan.
  std::optional<uint64_t> position_of(uint64_t row) const;

  // The rows at `count` positions from `first` on, or at as many of them as the list has.
  std::vector<uint32_t> rows(uint64_t first, uint64_t count) const;
  RowSet row_set(uint64_t first, uint64_t count) const;

  // Lists that were reordered separately count as different.
  bool operator==(const RowList&) const = default;

 private:
  uint64_t row_in_file_order(uint64_t position) const;
  RowSet members_between(uint64_t begin, uint64_t end) const;

  uint64_t size_ = 0;
  uint64_t end_ = 0;            // the table's number of rows
  bool is_complement_ = false;  // `set_` holds the rows that are not listed
  RowSet set_;
  std::shared_ptr<const std::vector<uint32_t>> order_;  // null for the file's order
};

}  // namespace kstep
