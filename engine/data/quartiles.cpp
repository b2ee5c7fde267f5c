// The exact quartiles of many columns. As in Floyd and Rivest's selection, a sample gives two values that
// almost surely enclose a quartile, and only the values between them are kept.
#include "engine/data/quartiles.h"

#include <algorithm>
#include <cmath>
#include <mutex>

namespace kstep {
namespace {

constexpr Quartiles kShares = {0.25, 0.5, 0.75};

// Where a column's values lie with respect to [low, high]. Those on its ends are only counted, since one
// value may fill most of a column.
class Bracket {
 public:
  // Reaches `margin` ranks of the sorted sample to either side of the quantile `share`.
  Bracket(const std::vector<double>& sorted, double share, size_t margin) {
    const auto middle = static_cast<size_t>(share * static_cast<double>(sorted.size()));
    if (middle >= margin) low_ = sorted[middle - margin];
    if (middle + margin < sorted.size()) high_ = sorted[middle + margin];
  }

  void add(std::span<const double> values) {
    uint64_t below = 0;
    uint64_t up_to_low = 0;
    uint64_t up_to_high = 0;
    std::vector<double> inside(values.size());
    size_t kept = 0;
    for (const double value : values) {  // without branches, which could not be predicted
      below += value < low_ ? 1 : 0;
      up_to_low += value <= low_ ? 1 : 0;
      up_to_high += value <= high_ ? 1 : 0;
      inside[kept] = value;
      kept += static_cast<size_t>(value > low_) & static_cast<size_t>(value < high_);
    }
    below_ += below;
    up_to_low_ += up_to_low;
    up_to_high_ += up_to_high;
    inside_.insert(inside_.end(), inside.begin(), inside.begin() + static_cast<ptrdiff_t>(kept));
  }

  // NaN if the bracket has missed it.
  double quantile(double share, uint64_t n) {
    const double place = share * static_cast<double>(n - 1);
    const double before = value_of_rank(static_cast<uint64_t>(place));
    const double after = value_of_rank(static_cast<uint64_t>(std::ceil(place)));
    return before + (place - std::floor(place)) * (after - before);
  }

 private:
  double value_of_rank(uint64_t rank) {
    if (rank < below_ || rank >= up_to_high_) return NAN;
    if (rank < up_to_low_) return low_;
    if (rank - up_to_low_ >= inside_.size()) return high_;
    const auto wanted = inside_.begin() + static_cast<ptrdiff_t>(rank - up_to_low_);
    std::ranges::nth_element(inside_, wanted);
    return *wanted;
  }

  double low_ = -INFINITY;
  double high_ = INFINITY;
  uint64_t below_ = 0;
  uint64_t up_to_low_ = 0;
  uint64_t up_to_high_ = 0;
  std::vector<double> inside_;
};

std::vector<Quartiles> quartiles_within(size_t margin, const Table& table, std::span<const size_t> columns,
                                        const RowSet& skipped, const std::vector<std::vector<double>>& sorted,
                                        Progress& progress) {
  const size_t d = columns.size();
  std::vector<std::vector<Bracket>> brackets(d);
  for (size_t j = 0; j < d; ++j) {
    for (const double share : kShares) brackets[j].emplace_back(sorted[j], share, margin);
  }
  progress.begin("Finding the quartiles", table.rows);
  std::vector<std::mutex> mutexes(d);
  slices_of(table).run([&](size_t slice, size_t begin, size_t end) {
    walk_rows(table, columns, skipped, begin, end, progress, [&](const RowPiece& piece) {
      for (size_t turn = 0; turn < d; ++turn) {
        const size_t j = (slice + turn) % d;  // so that the threads seldom want the same column
        const std::lock_guard lock(mutexes[j]);
        for (Bracket& bracket : brackets[j]) bracket.add({piece.column(j), piece.count});
      }
    });
  });
  std::vector<Quartiles> quartiles(d);
  parallel_for(d, [&](size_t j) {
    for (size_t q = 0; q < kShares.size(); ++q)
      quartiles[j][q] = brackets[j][q].quantile(kShares[q], table.rows - skipped.size());
  });
  return quartiles;
}

}  // namespace

std::vector<Quartiles> quartiles_of(const Table& table, std::span<const size_t> columns,
                                    const RowSet& skipped, std::vector<std::vector<double>> samples,
                                    Progress& progress) {
  parallel_for(samples.size(), [&](size_t j) { std::ranges::sort(samples[j]); });
  const size_t size = samples[0].size();
  const auto has_missed = [](const Quartiles& found) {
    return std::ranges::any_of(found, [](double value) { return std::isnan(value); });
  };
  // A quantile's rank in a random sample has a standard deviation of at most √size / 2. The margin starts at
  // five of those. Once it exceeds the sample, the brackets hold every value.
  for (auto margin = static_cast<size_t>(2.5 * std::sqrt(size)) + 1;; margin *= 8) {
    std::vector<Quartiles> quartiles = quartiles_within(margin, table, columns, skipped, samples, progress);
    if (margin > size || std::ranges::none_of(quartiles, has_missed)) return quartiles;
  }
}

}  // namespace kstep
