// Sorts a list of rows: reads a key for each, sorts short runs in parallel, and merges them.
#include "engine/explore/row_sort.h"

#include <cmath>

#include "engine/base/memory.h"
#include "engine/base/parallel.h"
#include "engine/base/text.h"
#include "engine/explore/labeller.h"
#include "engine/explore/scattered_rows.h"

namespace kstep {
namespace {

constexpr size_t kRunRows = 32768;

using Rows = std::span<const uint32_t>;

// A cell that is not a number has an infinite `number`, and an empty cell has NaN.
struct TextKey {
  double number = NAN;
  std::string text;

  static TextKey of(std::string_view cell) {
    cell = trim(cell);
    if (cell.empty()) return {};
    if (const std::optional<double> value = to_number(cell)) return {*value, {}};
    return {INFINITY, lower_case(cell)};
  }
  auto operator<=>(const TextKey&) const = default;
};

bool is_missing(double key) { return std::isnan(key); }
bool is_missing(const TextKey& key) { return std::isnan(key.number); }

template <typename Key>
struct Entry {
  Key key;
  uint32_t row;
};

// Merges neighbouring sorted runs, round after round, until one is left.
template <typename Item, typename Less>
void merge_runs(std::vector<Item>& items, const Less& less, Progress& progress) {
  std::vector<Item> merged(items.size() > kRunRows ? items.size() : 0);
  for (size_t length = kRunRows; length < items.size(); length *= 2) {
    parallel_for((items.size() + 2 * length - 1) / (2 * length), [&](size_t pair) {
      const auto run_start = [&](size_t run) {
        return std::make_move_iterator(items.data() + std::min(items.size(), (2 * pair + run) * length));
      };
      std::merge(run_start(0), run_start(1), run_start(1), run_start(2), &merged[2 * pair * length], less);
      progress.check();
    });
    items.swap(merged);
  }
}

// keys_of(rows) returns a vector with the key of each.
template <typename Key, typename KeysOf>
RowList sorted_by(const RowList& list, bool descending, Progress& progress, const KeysOf& keys_of) {
  const auto less = [descending](const Entry<Key>& a, const Entry<Key>& b) {
    if (a.key < b.key) return !descending;
    if (b.key < a.key) return descending;
    return is_missing(a.key) == is_missing(b.key) ? a.row < b.row : is_missing(b.key);
  };
  std::vector<Entry<Key>> entries(list.size());
  parallel_for((list.size() + kRunRows - 1) / kRunRows, [&](size_t run) {
    const std::vector<uint32_t> rows = list.rows(run * kRunRows, kRunRows);
    std::vector<Key> keys = keys_of(rows);
    const std::span own = std::span(entries).subspan(run * kRunRows, rows.size());
    for (size_t i = 0; i < rows.size(); ++i) own[i] = {std::move(keys[i]), rows[i]};
    std::sort(own.begin(), own.end(), less);
    progress.advance(rows.size());
  });
  merge_runs(entries, less, progress);
  std::vector<uint32_t> order(entries.size());
  std::ranges::transform(entries, order.begin(), &Entry<Key>::row);
  return list.reordered(std::move(order));
}

// Each level's place in the order of their texts. Levels that differ only in case share one.
std::vector<double> ranks_of(const std::vector<std::string>& levels) {
  std::vector<TextKey> keys(levels.size());
  std::ranges::transform(levels, keys.begin(), TextKey::of);
  std::vector<TextKey> sorted = keys;
  std::erase_if(sorted, [](const TextKey& key) { return is_missing(key); });
  std::sort(sorted.begin(), sorted.end());
  std::vector<double> ranks(levels.size(), NAN);
  for (size_t i = 0; i < levels.size(); ++i) {
    if (!is_missing(keys[i]))
      ranks[i] =
          static_cast<double>(std::lower_bound(sorted.begin(), sorted.end(), keys[i]) - sorted.begin());
  }
  return ranks;
}

bool is_sorted_as_text(const Column& column) {
  return column.kind != ColumnKind::number && column.levels.empty();
}

RowList sorted_by_column(const RowList& list, const RowSort& sort, const Table& table, Progress& progress) {
  const Column& column = table.columns[sort.column];
  if (is_sorted_as_text(column)) {
    return sorted_by<TextKey>(list, sort.descending, progress, [&](Rows rows) {
      std::vector<TextKey> keys(rows.size());
      std::ranges::transform(texts_at(table, {&sort.column, 1}, rows), keys.begin(), TextKey::of);
      return keys;
    });
  }
  const std::vector<double> ranks = ranks_of(column.levels);
  return sorted_by<double>(list, sort.descending, progress, [&](Rows rows) {
    std::vector<double> keys = values_at(table, {&sort.column, 1}, rows);
    for (double& key : keys) {
      if (!ranks.empty() && !is_missing(key)) key = ranks[static_cast<size_t>(key)];
    }
    return keys;
  });
}

RowList sorted_by_model(const RowList& list, const RowSort& sort, const Model& model,
                        FitContext& fit_context) {
  Labeller labeller(model, fit_context.data);
  labeller.expect(list.size(), fit_context.backend);
  const auto key_of = [&](uint32_t row) -> double {
    const std::optional<uint64_t> point = fit_context.data.point_of(row);
    if (!point) return NAN;
    if (sort.key == SortKey::cluster) return static_cast<double>(labeller.cluster(*point));
    return sort.key == SortKey::distance ? labeller.distance(*point) : labeller.probability(*point);
  };
  return sorted_by<double>(list, sort.descending, fit_context.progress, [&](Rows rows) {
    std::vector<double> keys(rows.size());
    std::ranges::transform(rows, keys.begin(), key_of);
    return keys;
  });
}

}  // namespace

void require_sort_memory(uint64_t rows, const RowSort& sort, const Table& table) {
  if (sort.key == SortKey::none) return;
  constexpr size_t kTypicalText = 32;
  const bool as_text = sort.key == SortKey::column && is_sorted_as_text(table.columns[sort.column]);
  const size_t row_bytes = as_text ? 2 * sizeof(Entry<TextKey>) + kTypicalText : 2 * sizeof(Entry<double>);
  require_memory(rows * (row_bytes + sizeof(uint32_t)), "sorting " + counted(rows, "row"),
                 "Search first, or select some rows and show only those.");
}

RowList sorted_rows(const RowList& list, const RowSort& sort, const Model* labelling,
                    FitContext& fit_context) {
  if (sort.key == SortKey::none) return list;
  if (sort.needs_model() &&
      (labelling == nullptr ||
       sort.key == (labelling->is_mixture() ? SortKey::distance : SortKey::probability)))
    return list;
  const Table& table = fit_context.data.table();
  require_sort_memory(list.size(), sort, table);
  fit_context.progress.begin("Sorting the rows", list.size());
  return sort.needs_model() ? sorted_by_model(list, sort, *labelling, fit_context)
                            : sorted_by_column(list, sort, table, fit_context.progress);
}

}  // namespace kstep
