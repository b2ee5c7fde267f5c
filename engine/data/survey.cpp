// The first walk over a table's chosen columns: which rows are complete, and how each column is spread.
#include "engine/data/survey.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

namespace kstep {
namespace {

// Sums are taken about the first value, to limit cancellation, and in several lanes, so that no addition
// waits for the one before.
ColumnSpread spread_of(const double* values, size_t count) {
  constexpr size_t kLanes = 8;
  ColumnSpread spread;
  if (count == 0) return spread;
  std::array<double, kLanes> sums{}, squares{}, least, most;
  least.fill(values[0]);
  most.fill(values[0]);
  const auto add = [&](size_t lane, double value) {
    sums[lane] += value - values[0];
    squares[lane] += (value - values[0]) * (value - values[0]);
    least[lane] = value < least[lane] ? value : least[lane];
    most[lane] = value > most[lane] ? value : most[lane];
  };
  size_t i = 0;
  for (; i + kLanes <= count; i += kLanes) {
    for (size_t lane = 0; lane < kLanes; ++lane) add(lane, values[i + lane]);
  }
  for (; i < count; ++i) add(0, values[i]);

  spread.count = static_cast<double>(count);
  const double offset = std::accumulate(sums.begin(), sums.end(), 0.0) / spread.count;
  spread.mean = values[0] + offset;
  spread.squares =
      std::max(0.0, std::accumulate(squares.begin(), squares.end(), 0.0) - spread.count * offset * offset);
  spread.least = std::ranges::min(least);
  spread.most = std::ranges::max(most);
  return spread;
}

}  // namespace

Slices slices_of(const Table& table) { return {table.rows, 16384, 1024}; }

void walk_rows(const Table& table, std::span<const size_t> columns, const RowIds& masked, uint64_t begin,
               uint64_t end, Progress& progress, const RowVisitor& visit) {
  const size_t d = columns.size();
  const size_t length = std::min<size_t>(end - begin, std::max<size_t>(256, 16384 / d));
  std::vector<double> values(length * d);
  std::vector<uint32_t> skipped;
  const auto is_missing = [](double value) { return std::isnan(value); };
  for (uint64_t first = begin; first < end; first += length) {
    const size_t count = std::min<size_t>(length, end - first);
    table.read(columns, first, count, values.data());
    // A masked row is given a missing value, so that it is dropped along with the incomplete ones.
    for (auto row = std::ranges::lower_bound(masked, first); row != masked.end() && *row < first + count;
         ++row)
      values[*row - first] = NAN;
    skipped.clear();
    if (std::any_of(values.data(), values.data() + count * d, is_missing)) {
      for (size_t i = 0; i < count; ++i) {
        bool complete = true;
        for (size_t j = 0; j < d; ++j) {
          complete = complete && !is_missing(values[j * count + i]);
          values[j * count + i - skipped.size()] = values[j * count + i];
        }
        if (!complete) skipped.push_back(static_cast<uint32_t>(first + i));
      }
    }
    visit({count - skipped.size(), count, values.data(), skipped});
    progress.advance(count);
  }
}

double ColumnSpread::deviation() const { return count > 0 ? std::sqrt(squares / count) : 0; }

void ColumnSpread::merge(const ColumnSpread& other) {
  if (other.count == 0) return;
  const double gap = other.mean - mean;
  const double share = other.count / (count + other.count);
  squares += other.squares + count * share * gap * gap;
  mean += gap * share;
  count += other.count;
  least = std::min(least, other.least);
  most = std::max(most, other.most);
}

Survey survey_columns(const Table& table, std::span<const size_t> columns, const RowIds& masked,
                      Progress& progress) {
  progress.begin("Measuring the columns", table.rows);
  const Slices slices = slices_of(table);
  Survey whole{std::vector<ColumnSpread>(columns.size())};
  std::vector<Survey> parts(slices.size(), whole);
  slices.run([&](size_t slice, size_t begin, size_t end) {
    Survey& part = parts[slice];
    walk_rows(table, columns, masked, begin, end, progress, [&](const RowPiece& piece) {
      for (size_t j = 0; j < columns.size(); ++j)
        part.columns[j].merge(spread_of(piece.column(j), piece.count));
      part.skipped.insert(part.skipped.end(), piece.skipped.begin(), piece.skipped.end());
    });
  });
  for (const Survey& part : parts) {
    for (size_t j = 0; j < columns.size(); ++j) whole.columns[j].merge(part.columns[j]);
    whole.skipped.insert(whole.skipped.end(), part.skipped.begin(), part.skipped.end());
  }
  return whole;
}

std::vector<ColumnSpread> survey_each_column(const Table& table, Progress& progress) {
  std::vector<ColumnSpread> spreads(table.columns.size());
  for (size_t i = 0; i < spreads.size(); ++i) {
    if (table.columns[i].kind == ColumnKind::number)
      spreads[i] = survey_columns(table, {&i, 1}, {}, progress).columns[0];
  }
  return spreads;
}

}  // namespace kstep
