// The first walk over a table's chosen columns: which rows are complete, and how each column is spread.
#include "engine/data/survey.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <mutex>
#include <numeric>

#include "engine/base/vector_clones.h"

namespace kstep {
namespace {

// Sums are taken about the first value, to limit cancellation, and in several lanes, so that no addition
// waits for the one before.
KSTEP_VECTOR_CLONES ColumnSpread spread_of(const double* values, size_t count) {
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
#pragma GCC unroll 1  // so that the lanes become those of a vector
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

constexpr auto is_missing = [](double value) { return std::isnan(value); };

// It has no early exit, so that it becomes vector code.
KSTEP_VECTOR_CLONES bool any_missing(std::span<const double> values) {
  int64_t missing = 0;
  for (const double value : values) missing |= is_missing(value) ? 1 : 0;
  return missing != 0;
}

// Closes up each column of `count` rows over those that are masked or incomplete, and returns their ids.
RowIds drop_rows(std::span<double> values, uint64_t first, size_t count, const RowSet& masked) {
  std::vector<uint8_t> incomplete(count);
  for (size_t start = 0; start < values.size(); start += count) {
    for (size_t i = 0; i < count; ++i) incomplete[i] |= is_missing(values[start + i]) ? 1 : 0;
  }
  std::vector<uint32_t> kept;
  RowIds dropped;
  for (uint32_t i = 0; i < count; ++i) {
    if (incomplete[i] != 0 || masked.contains(first + i)) {
      dropped.push_back(static_cast<uint32_t>(first + i));
    } else {
      kept.push_back(i);
    }
  }
  for (size_t start = 0; start < values.size(); start += count) {
    for (size_t i = 0; i < kept.size(); ++i) values[start + i] = values[start + kept[i]];
  }
  return dropped;
}

// Measures the column again in larger units, where its sums cannot overflow. A power of two changes no digit.
void measure_huge_values(const Table& table, size_t column, ColumnSpread& spread, Progress& progress) {
  constexpr double kUnit = 0x1p600;
  Table scaled{.rows = table.rows};
  scaled.read = [&](std::span<const size_t> columns, uint64_t first, size_t count, double* out) {
    table.read(columns, first, count, out);
    for (double& value : std::span(out, columns.size() * count)) value /= kUnit;
  };
  const ColumnSpread small = survey_columns(scaled, {&column, 1}, {}, progress).columns[0];
  spread.mean = small.mean * kUnit;
  spread.huge_deviation = small.deviation() * kUnit;
}

}  // namespace

Slices slices_of(const Table& table) { return {table.rows, 16384, 1024}; }

void walk_rows(const Table& table, std::span<const size_t> columns, const RowSet& masked, uint64_t begin,
               uint64_t end, Progress& progress, const RowVisitor& visit) {
  const size_t d = columns.size();
  const size_t length = std::min<size_t>(end - begin, std::max<size_t>(256, 16384 / d));
  // The values start at a cache line, since a vector that straddles two takes twice as long to load or store.
  constexpr size_t kLineBytes = 64;
  const auto room = std::make_unique_for_overwrite<double[]>(length * d + kLineBytes / sizeof(double));
  double* values = room.get() + -reinterpret_cast<uintptr_t>(room.get()) % kLineBytes / sizeof(double);
  std::vector<uint32_t> skipped;
  for (uint64_t first = begin; first < end; first += length) {
    const size_t count = std::min<size_t>(length, end - first);
    const uint64_t masked_count = masked.count_before(first + count) - masked.count_before(first);
    skipped.clear();
    if (masked_count == count) {
      skipped.resize(count);
      std::iota(skipped.begin(), skipped.end(), first);
    } else {
      table.read(columns, first, count, values);
      if (masked_count > 0 || any_missing({values, count * d}))
        skipped = drop_rows({values, count * d}, first, count, masked);
    }
    visit({count - skipped.size(), count, values, skipped});
    progress.advance(count);
  }
}

double ColumnSpread::deviation() const {
  return huge_deviation.value_or(count > 0 ? std::sqrt(squares / count) : 0);
}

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

Survey survey_columns(const Table& table, std::span<const size_t> columns, const RowSet& masked,
                      Progress& progress) {
  progress.begin("Measuring the columns", table.rows);
  const Slices slices = slices_of(table);
  Survey whole{std::vector<ColumnSpread>(columns.size())};
  std::vector<std::vector<ColumnSpread>> parts(slices.size(), whole.columns);
  std::vector<uint64_t> incomplete;  // a bit for each row, once one is found
  std::once_flag allocated;
  slices.run([&](size_t slice, size_t begin, size_t end) {
    walk_rows(table, columns, masked, begin, end, progress, [&](const RowPiece& piece) {
      for (size_t j = 0; j < columns.size(); ++j)
        parts[slice][j].merge(spread_of(piece.column(j), piece.count));
      for (const uint32_t row : piece.skipped) {
        if (masked.contains(row)) continue;
        std::call_once(allocated, [&] { incomplete.resize(RowSet::words_for(table.rows)); });
        std::atomic_ref(incomplete[row / 64]) |= uint64_t{1} << (row % 64);  // two slices may share a word
      }
    });
  });
  for (const std::vector<ColumnSpread>& part : parts) {
    for (size_t j = 0; j < columns.size(); ++j) whole.columns[j].merge(part[j]);
  }
  whole.skipped = masked | RowSet(std::move(incomplete));
  return whole;
}

std::vector<ColumnSpread> survey_each_column(const Table& table, Progress& progress) {
  std::vector<ColumnSpread> spreads(table.columns.size());
  for (size_t i = 0; i < spreads.size(); ++i) {
    if (table.columns[i].kind == ColumnKind::number)
      spreads[i] = survey_columns(table, {&i, 1}, {}, progress).columns[0];
    if (std::max(-spreads[i].least, spreads[i].most) > 1e140)
      measure_huge_values(table, i, spreads[i], progress);
  }
  return spreads;
}

}  // namespace kstep
