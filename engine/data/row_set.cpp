// A set of rows, as one bit for each.
#include "engine/data/row_set.h"

#include <algorithm>
#include <functional>

namespace kstep {
namespace {

constexpr uint64_t kAllBits = ~uint64_t{0};

uint64_t ones_in(uint64_t word) { return static_cast<uint64_t>(std::popcount(word)); }
uint64_t lowest_bit(uint64_t word) { return word & (~word + 1); }
uint64_t bits_below(uint64_t count) { return count >= 64 ? kAllBits : (uint64_t{1} << count) - 1; }

template <typename Combine>
RowSet combined(const RowSet& a, const RowSet& b, Combine combine) {
  std::vector<uint64_t> words(std::max(a.words().size(), b.words().size()));
  for (size_t index = 0; index < words.size(); ++index) words[index] = combine(a.word(index), b.word(index));
  return RowSet(std::move(words));
}

// The bits of `word` that lie under `mask`, moved together at the low end.
uint64_t gather_bits(uint64_t word, uint64_t mask) {
  if (mask == kAllBits) return word;
  uint64_t gathered = 0;
  for (uint64_t bit = 1; (word & mask) != 0; bit <<= 1, mask &= mask - 1)
    gathered |= (word & lowest_bit(mask)) != 0 ? bit : 0;
  return gathered;
}

// The low bits of `word`, spread out over the places that `mask` has.
uint64_t scatter_bits(uint64_t word, uint64_t mask) {
  if (mask == kAllBits) return word;
  uint64_t scattered = 0;
  for (; word != 0 && mask != 0; word >>= 1, mask &= mask - 1)
    scattered |= (word & 1) != 0 ? lowest_bit(mask) : 0;
  return scattered;
}

}  // namespace

RowSet::RowSet(std::vector<uint64_t> words) {
  while (!words.empty() && words.back() == 0) words.pop_back();
  if (words.empty()) return;
  std::vector<uint32_t> counts;
  uint64_t count = 0;
  for (size_t index = 0; index < words.size(); ++index) {
    if (index % kGroupWords == 0) counts.push_back(static_cast<uint32_t>(count));
    count += ones_in(words[index]);
  }
  counts.push_back(static_cast<uint32_t>(count));
  bits_ = std::make_shared<Bits>(Bits{std::move(words), std::move(counts)});
}

RowSet RowSet::of(std::span<const uint32_t> rows) {
  std::vector<uint64_t> words(rows.empty() ? 0 : std::ranges::max(rows) / 64 + 1);
  for (const uint32_t row : rows) words[row / 64] |= uint64_t{1} << (row % 64);
  return RowSet(std::move(words));
}

RowSet RowSet::range(uint64_t begin, uint64_t end) {
  if (begin >= end) return {};
  std::vector<uint64_t> words(words_for(end));
  for (size_t index = begin / 64; index < words.size(); ++index) words[index] = bits_below(end - index * 64);
  words[begin / 64] &= ~bits_below(begin % 64);
  return RowSet(std::move(words));
}

uint64_t RowSet::end() const {
  return empty() ? 0 : words().size() * 64 - static_cast<uint64_t>(std::countl_zero(words().back()));
}

uint64_t RowSet::count_before(uint64_t row) const {
  const size_t last = row / 64;
  if (last >= words().size()) return size();
  uint64_t count = bits_->counts[last / kGroupWords];
  for (size_t index = last - last % kGroupWords; index < last; ++index) count += ones_in(word(index));
  return count + ones_in(word(last) & bits_below(row % 64));
}

uint64_t RowSet::nth(uint64_t index) const { return find(index, true); }

uint64_t RowSet::nth_absent(uint64_t index) const {
  return index + size() >= words().size() * 64 ? index + size() : find(index, false);
}

// Finds the group of words by bisection, then the word, and then the bit.
uint64_t RowSet::find(uint64_t index, bool member) const {
  const auto before = [&](size_t group) -> uint64_t {
    return member ? bits_->counts[group] : group * kGroupWords * 64 - bits_->counts[group];
  };
  size_t group = 0;
  for (size_t beyond = bits_->counts.size() - 1; beyond - group > 1;) {
    const size_t middle = (group + beyond) / 2;
    (before(middle) <= index ? group : beyond) = middle;
  }
  index -= before(group);
  for (size_t at = group * kGroupWords;; ++at) {
    uint64_t bits = member ? word(at) : ~word(at);
    if (index < ones_in(bits)) {
      for (; index > 0; --index) bits &= bits - 1;
      return at * 64 + static_cast<uint64_t>(std::countr_zero(bits));
    }
    index -= ones_in(bits);
  }
}

RowIds RowSet::ids() const {
  RowIds rows;
  rows.reserve(size());
  for_each([&](uint64_t row) { rows.push_back(static_cast<uint32_t>(row)); });
  return rows;
}

RowSet operator|(const RowSet& a, const RowSet& b) {
  if (a.empty() || b.empty()) return a.empty() ? b : a;
  return combined(a, b, std::bit_or());
}

RowSet operator&(const RowSet& a, const RowSet& b) {
  return a.empty() || b.empty() ? RowSet() : combined(a, b, std::bit_and());
}

RowSet operator-(const RowSet& a, const RowSet& b) {
  if (a.empty() || b.empty()) return a;
  return combined(a, b, [](uint64_t kept, uint64_t removed) { return kept & ~removed; });
}

bool RowSet::operator==(const RowSet& other) const {
  return bits_ == other.bits_ || (size() == other.size() && std::ranges::equal(words(), other.words()));
}

RowSet without_gaps(const RowSet& rows, const RowSet& skipped) {
  if (skipped.empty()) return rows;
  std::vector<uint64_t> words(rows.words().size() + 1);
  uint64_t point = 0;
  for (size_t index = 0; index < rows.words().size(); ++index) {
    const uint64_t kept = ~skipped.word(index);
    const uint64_t bits = gather_bits(rows.word(index), kept);
    words[point / 64] |= bits << (point % 64);
    if (point % 64 != 0) words[point / 64 + 1] |= bits >> (64 - point % 64);
    point += ones_in(kept);
  }
  return RowSet(std::move(words));
}

RowSet with_gaps(const RowSet& points, const RowSet& skipped) {
  if (skipped.empty() || points.empty()) return points;
  std::vector<uint64_t> words(RowSet::words_for(skipped.nth_absent(points.end() - 1) + 1));
  uint64_t point = 0;
  for (size_t index = 0; index < words.size(); ++index) {
    const uint64_t kept = ~skipped.word(index);
    uint64_t bits = points.word(point / 64) >> (point % 64);
    if (point % 64 != 0) bits |= points.word(point / 64 + 1) << (64 - point % 64);
    words[index] = scatter_bits(bits, kept);
    point += ones_in(kept);
  }
  return RowSet(std::move(words));
}

}  // namespace kstep
