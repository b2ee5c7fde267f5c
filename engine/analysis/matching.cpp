// The assignment problem, by shortest augmenting paths (the Hungarian method).
#include "engine/analysis/matching.h"

#include <algorithm>
#include <limits>

namespace kstep {

Matching best_matching(const std::vector<uint32_t>& counts, size_t rows, Progress& progress) {
  constexpr size_t kNone = SIZE_MAX;
  const size_t columns = counts.size() / rows;
  const size_t size = std::max(rows, columns);  // the table is padded with zeros to a square
  const auto count = [&](size_t row, size_t column) -> int64_t {
    return row < rows && column < columns ? counts[row * columns + column] : 0;
  };
  // A row's profit and a column's price add up to at least their cell, and to exactly that where they are
  // paired.
  std::vector<int64_t> profits(size);
  std::vector<int64_t> prices(size);
  std::vector<size_t> owners(size, kNone);
  for (size_t newcomer = 0; newcomer < size; ++newcomer) {
    progress.check();
    std::vector<int64_t> slacks(size, std::numeric_limits<int64_t>::max());
    std::vector<size_t> reached_from(size, kNone);  // the column whose owner would move here
    std::vector<char> visited(size);
    size_t last = kNone;
    for (size_t row = newcomer; row != kNone; row = owners[last]) {
      size_t next = kNone;
      for (size_t column = 0; column < size; ++column) {
        if (visited[column] != 0) continue;
        const int64_t slack = profits[row] + prices[column] - count(row, column);
        if (slack < slacks[column]) {
          slacks[column] = slack;
          reached_from[column] = last;
        }
        // A free column ends the search, so it wins a tie.
        if (next == kNone || slacks[column] < slacks[next] ||
            (slacks[column] == slacks[next] && owners[next] != kNone && owners[column] == kNone)) {
          next = column;
        }
      }
      const int64_t gap = slacks[next];
      profits[newcomer] -= gap;
      for (size_t column = 0; column < size; ++column) {
        if (visited[column] != 0) {
          profits[owners[column]] -= gap;
          prices[column] += gap;
        } else {
          slacks[column] -= gap;
        }
      }
      visited[last = next] = 1;
    }
    for (; reached_from[last] != kNone; last = reached_from[last]) owners[last] = owners[reached_from[last]];
    owners[last] = newcomer;
  }

  Matching matching;
  for (size_t column = 0; column < columns; ++column) {
    matching.partners.push_back(owners[column] < rows ? std::optional(owners[column]) : std::nullopt);
    matching.agreeing += static_cast<uint64_t>(count(owners[column], column));
  }
  return matching;
}

}  // namespace kstep
