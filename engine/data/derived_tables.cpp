// Tables whose values are computed from another table's at each read.
#include "engine/data/derived_tables.h"

#include <cmath>

namespace kstep {
namespace {

// change(values, count) alters `count` rows that have been read, and lie column by column.
template <typename Change>
TablePtr derived(TablePtr source, Change change) {
  auto table = std::make_shared<Table>();
  table->rows = source->rows;
  table->read = [source = std::move(source), change = std::move(change)](
                    std::span<const size_t> columns, uint64_t first, size_t count, double* out) {
    source->read(columns, first, count, out);
    change(out, count);
  };
  return table;
}

// Each row is measured in units of its largest value, so that no square overflows or vanishes.
void divide_by_lengths(double* values, size_t count, size_t d) {
  std::vector<double> largest(count, std::numeric_limits<double>::min());
  std::vector<double> lengths(count);
  for (double* column = values; column < values + count * d; column += count) {
    for (size_t i = 0; i < count; ++i) largest[i] = std::max(largest[i], std::abs(column[i]));
  }
  for (double* column = values; column < values + count * d; column += count) {
    for (size_t i = 0; i < count; ++i) {
      column[i] /= largest[i];
      lengths[i] += column[i] * column[i];
    }
  }
  for (double& length : lengths) length = length > 0 ? std::sqrt(length) : 1;
  for (double* column = values; column < values + count * d; column += count) {
    for (size_t i = 0; i < count; ++i) column[i] /= lengths[i];
  }
}

}  // namespace

TablePtr with_transforms(TablePtr source, const FitView& view) {
  if (view.transforms.empty()) return source;
  return derived(std::move(source), [kinds = view.transforms](double* values, size_t count) {
    for (size_t j = 0; j < kinds.size(); ++j) {
      if (kinds[j] == TransformKind::none) continue;
      for (double& value : std::span(values + j * count, count)) value = transformed(kinds[j], value);
    }
  });
}

TablePtr with_unit_rows(TablePtr source, Scale scale) {
  return derived(std::move(source), [scale = std::move(scale)](double* values, size_t count) {
    const size_t d = scale.divisors.size();
    for (size_t j = 0; j < d && scale.kind != ScaleKind::none; ++j) {
      for (double& value : std::span(values + j * count, count))
        value = (value - scale.offsets[j]) / scale.divisors[j];
    }
    divide_by_lengths(values, count, d);
  });
}

TablePtr within_ranges(TablePtr source, std::vector<ValueRange> ranges) {
  return derived(std::move(source), [ranges = std::move(ranges)](double* values, size_t count) {
    for (size_t j = 0; j < ranges.size(); ++j) {
      for (double& value : std::span(values + j * count, count))
        value = value >= ranges[j].least && value <= ranges[j].most ? value : NAN;
    }
  });
}

}  // namespace kstep
