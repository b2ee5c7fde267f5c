// The rows that a table lists, in the order in which it lists them.
#include "engine/explore/row_list.h"

namespace kstep {

RowList::RowList(const PointSet& points)
    : size_(points.size()), end_(points.table->rows), is_complement_(true), set_(RowSet::of(points.erased)) {}

RowList RowList::within(const RowSet& rows) const {
  RowList part;
  part.end_ = end_;
  part.set_ = is_complement_ ? rows - set_ : rows & set_;
  if (part.set_.end() > end_) part.set_ = part.set_ & RowSet::range(0, end_);
  part.size_ = part.set_.size();
  return part;
}

RowList RowList::reordered(std::vector<uint32_t> order) const {
  RowList list = *this;
  list.order_ = std::make_shared<const std::vector<uint32_t>>(std::move(order));
  return list;
}

std::optional<uint64_t> RowList::position_of(uint64_t row) const {
  if (!contains(row)) return std::nullopt;
  if (order_) return std::ranges::find(*order_, row) - order_->begin();
  return is_complement_ ? row - set_.count_before(row) : set_.count_before(row);
}

uint64_t RowList::row_in_file_order(uint64_t position) const {
  return is_complement_ ? set_.nth_absent(position) : set_.nth(position);
}

std::vector<uint32_t> RowList::rows(uint64_t first, uint64_t count) const {
  std::vector<uint32_t> found(first < size_ ? std::min(count, size_ - first) : 0);
  for (size_t i = 0; i < found.size(); ++i) {
    if (order_) {
      found[i] = (*order_)[first + i];
    } else if (i > 0 && contains(found[i - 1] + uint64_t{1})) {  // which saves a search
      found[i] = found[i - 1] + 1;
    } else {
      found[i] = static_cast<uint32_t>(row_in_file_order(first + i));
    }
  }
  return found;
}

RowSet RowList::members_between(uint64_t begin, uint64_t end) const {
  const RowSet range = RowSet::range(begin, end);
  return is_complement_ ? range - set_ : range & set_;
}

RowSet RowList::row_set(uint64_t first, uint64_t count) const {
  count = first < size_ ? std::min(count, size_ - first) : 0;
  if (count == 0) return {};
  if (order_ && count < size_) return RowSet::of(std::span(*order_).subspan(first, count));
  return members_between(row_in_file_order(first), row_in_file_order(first + count - 1) + 1);
}

}  // namespace kstep
