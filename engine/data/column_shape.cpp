// What a sample of a column shows about its values, beyond their centre and spread.
#include "engine/data/column_shape.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace kstep {
namespace {

using Values = std::span<const double>;

bool differ_by_rounding(double low, double high) {
  return high - low <= 4 * std::numeric_limits<double>::epsilon() * std::max(std::abs(low), std::abs(high));
}

std::vector<double> distinct(Values sorted) {
  std::vector<double> values(sorted.begin(), sorted.end());
  values.erase(std::unique(values.begin(), values.end(), differ_by_rounding), values.end());
  return values;
}

double quantile(Values sorted, double share) {
  return sorted[static_cast<size_t>(std::lround(share * static_cast<double>(sorted.size() - 1)))];
}

// Among n values that are spread at random, some m neighbours lie within a fraction r of the gaps around them
// with a probability of about n·r^(m − 1). A group counts only if that is negligible.
void find_tight_groups(Values values, double centre, ColumnShape& shape) {
  constexpr double kWidestShareOfGap = 0.01;
  constexpr double kNegligibleChance = 1e-7;
  constexpr double kNarrowestInFloat = 0x1p-11;  // of the offset, which leaves 12 of float32's 23 bits
  const auto gap_before = [&](size_t i) {
    return i == 0 || i == values.size() ? INFINITY : values[i] - values[i - 1];
  };
  for (size_t first = 0; first < values.size(); ++first) {
    for (size_t last = first + 1; last < values.size() && last - first + 1 < values.size(); ++last) {
      const double width = values[last] - values[first];
      if (width > kWidestShareOfGap * gap_before(first)) break;
      const double share = width / std::min(gap_before(first), gap_before(last + 1));
      if (share > kWidestShareOfGap ||
          static_cast<double>(values.size()) * std::pow(share, last - first) > kNegligibleChance)
        continue;
      shape.tightest_width = std::min(width, shape.tightest_width.value_or(width));
      shape.needs_double = shape.needs_double || width < kNarrowestInFloat * std::abs(values[first] - centre);
    }
  }
}

// Such as 99, −999, −998 or −99.9.
bool is_mostly_nines(double value) {
  const double size = std::abs(value);
  const double shortfall = std::pow(10, std::ceil(std::log10(size))) - size;
  return size > 9 && shortfall > 0 &&
         (shortfall < 0.101 || (size > 90 && shortfall <= 3 && size == std::round(size)));
}

// Whether `value`, which is the least or the greatest of a column, looks like a code. People choose nines or
// a negative number. Another whole number must lie very far out, and zero is too often a true value.
bool looks_like_code(double value, Values sorted) {
  constexpr size_t kFewestDistinct = 8;  // a column with fewer values holds categories or ratings
  const bool has_nines = is_mostly_nines(value);
  if (value == 0 || !(has_nines || value == std::round(value))) return false;
  std::vector<double> rest = distinct(sorted);
  // A survey may have several codes side by side.
  std::erase_if(rest, [&](double other) {
    return other == value || (has_nines && is_mostly_nines(other) && std::abs(other - value) <= 2);
  });
  if (rest.size() < (has_nines ? 3 : kFewestDistinct)) return false;
  const double gap = std::max(rest.front() - value, value - rest.back());
  const bool is_usual = (has_nines || value < 0) && rest.size() >= kFewestDistinct;
  return gap > (is_usual ? 0.5 : 3) * (rest.back() - rest.front());
}

std::optional<double> suspected_code(Values sorted, const ColumnSpread& spread) {
  for (const double value : {spread.least, spread.most}) {
    if (looks_like_code(value, sorted)) return value;
  }
  return std::nullopt;
}

// A long tail holds much of the variance, and also makes the quantiles lopsided. Without the second test, a
// few outliers or a small far cluster would count as one.
void find_long_tail(Values sorted, ColumnShape& shape) {
  constexpr size_t kFewestValues = 50;
  if (sorted.size() < kFewestValues) return;
  const double median = quantile(sorted, 0.5);
  const bool upper = sorted.back() - median > median - sorted.front();
  const auto towards_tail = [&](double share) { return quantile(sorted, upper ? share : 1 - share); };
  const auto reach = [&](double share) { return std::abs(towards_tail(share) - median); };
  if (!(reach(0.75) > 0 && reach(0.9) > 2 * reach(0.1) && reach(0.97) > 1.4 * reach(0.9))) return;

  const double mean = std::accumulate(sorted.begin(), sorted.end(), 0.0) / static_cast<double>(sorted.size());
  const auto squares = [&](Values some) {
    return std::accumulate(some.begin(), some.end(), 0.0,
                           [&](double sum, double value) { return sum + (value - mean) * (value - mean); });
  };
  const size_t count = (sorted.size() + 99) / 100;
  const double share = squares(upper ? sorted.last(count) : sorted.first(count)) / squares(sorted);
  if (share < 0.4) return;
  shape.tail_start = towards_tail(0.95);
  shape.tail_share = share;
}

}  // namespace

bool is_constant(const ColumnSpread& spread) { return differ_by_rounding(spread.least, spread.most); }

ColumnShape shape_of(Values sorted, const ColumnSpread& spread, double centre) {
  ColumnShape shape{.least = spread.least};
  if (is_constant(spread)) return shape;
  find_tight_groups(distinct(sorted), centre, shape);
  shape.suspected_code = suspected_code(sorted, spread);
  find_long_tail(sorted, shape);
  return shape;
}

}  // namespace kstep
