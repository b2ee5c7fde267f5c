// A set of rows, as one bit for each: a selection, or the rows that a fit leaves out.
#pragma once

#include <bit>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

namespace kstep {

// Ascending, with no repeats.
using RowIds = std::vector<uint32_t>;

// Immutable. Copies share their bits, and any thread may read them. The set does not know how many rows its
// table has, so it stays valid when rows are appended. The empty set takes no memory.
class RowSet {
 public:
  RowSet() = default;
  // Row r is a member if bit r % 64 of words[r / 64] is set.
  explicit RowSet(std::vector<uint64_t> words);
  // The rows may come in any order, and may repeat.
  static RowSet of(std::span<const uint32_t> rows);
  static RowSet range(uint64_t begin, uint64_t end);
  static size_t words_for(uint64_t rows) { return (rows + 63) / 64; }

  uint64_t size() const { return bits_ ? bits_->counts.back() : 0; }
  bool empty() const { return !bits_; }
  bool contains(uint64_t row) const { return (word(row / 64) >> (row % 64) & 1) != 0; }
  // One more than the highest member.
  uint64_t end() const;

  // How many members are lower than `row`.
  uint64_t count_before(uint64_t row) const;
  // The member that has `index` members before it. There must be one.
  uint64_t nth(uint64_t index) const;
  // The same among the rows that are not members.
  uint64_t nth_absent(uint64_t index) const;

  // The last word is never zero.
  std::span<const uint64_t> words() const { return bits_ ? bits_->words : std::span<const uint64_t>(); }
  uint64_t word(size_t index) const { return index < words().size() ? words()[index] : 0; }
  RowIds ids() const;

  template <typename Visit>
  void for_each(Visit visit) const {
    const std::span<const uint64_t> all = words();
    for (size_t index = 0; index < all.size(); ++index) {
      for (uint64_t rest = all[index]; rest != 0; rest &= rest - 1)
        visit(index * 64 + static_cast<uint64_t>(std::countr_zero(rest)));
    }
  }

  friend RowSet operator|(const RowSet& a, const RowSet& b);
  friend RowSet operator&(const RowSet& a, const RowSet& b);
  friend RowSet operator-(const RowSet& a, const RowSet& b);
  bool operator==(const RowSet& other) const;

 private:
  static constexpr size_t kGroupWords = 8;

  struct Bits {
    std::vector<uint64_t> words;
    std::vector<uint32_t> counts;  // the members before each group of words, and at the end all of them
  };

  uint64_t find(uint64_t index, bool member) const;

  std::shared_ptr<const Bits> bits_;
};

// The numbers that the members of `rows` get when the `skipped` rows are taken out and the others close up.
// With a dataset's skipped rows, it turns rows into points.
RowSet without_gaps(const RowSet& rows, const RowSet& skipped);
// The inverse, which turns points into rows.
RowSet with_gaps(const RowSet& points, const RowSet& skipped);

}  // namespace kstep
