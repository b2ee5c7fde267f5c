// A table over binary values, which stay in their own type and become doubles as they are read.
#include "engine/formats/binary/array.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <unordered_map>

#include "engine/base/errors.h"
#include "engine/base/memory.h"
#include "engine/base/parallel.h"
#include "engine/base/text.h"
#include "engine/formats/columns.h"
#include "engine/formats/encoding.h"

namespace kstep::formats {

namespace {

// IEEE binary16, which C++20 lacks.
struct Half {
  uint16_t bits;

  explicit operator double() const {
    const int exponent = (bits >> 10) & 31;
    const int fraction = bits & 1023;
    if (exponent == 31) return kMissing;
    const double size = (exponent == 0 ? 2 * fraction : 1024 + fraction) * 0x1p-25 * (1 << exponent);
    return bits >> 15 != 0 ? -size : size;
  }
};

template <class T>
void load(const char* from, const Field& field, size_t count, double* out) {
  const size_t stride = field.stride;
  for (size_t i = 0; i < count; ++i, from += stride) {
    T value;
    if (field.type.swapped) {
      std::reverse_copy(from, from + sizeof(T), reinterpret_cast<char*>(&value));
    } else {
      std::memcpy(&value, from, sizeof(T));
    }
    out[i] = static_cast<double>(value);
  }
}

using Loader = void (*)(const char*, const Field&, size_t, double*);

// Null for a type that is not a number.
Loader loader(ValueType type) {
  constexpr Loader kLoaders[3][4] = {{nullptr, load<Half>, load<float>, load<double>},
                                     {load<int8_t>, load<int16_t>, load<int32_t>, load<int64_t>},
                                     {load<uint8_t>, load<uint16_t>, load<uint32_t>, load<uint64_t>}};
  if (type.kind > ValueType::unsigned_integer || type.size > 8 || !std::has_single_bit(type.size))
    return nullptr;
  return kLoaders[type.kind][std::countr_zero(type.size)];
}

// The value that `field` would store for a number. For example, -999.9 in a float32 array is not the double
// -999.9.
double as_stored(double value, const Field& field) {
  const Packing& packing = field.packing;
  value = (value - packing.offset) / packing.scale;
  if (field.type.kind != ValueType::floating)
    return packing.scale == 1 && packing.offset == 0 ? value : std::round(value);
  if (field.type.size == 8) return value;
  int exponent = 0;
  const int digits = field.type.size == 4 ? 24 : 11;
  const double mantissa = std::frexp(value, &exponent);
  return std::ldexp(std::nearbyint(std::ldexp(mantissa, digits)), exponent - digits);
}

struct Array {
  std::unique_ptr<char[]> data;
  std::vector<Field> fields;
  std::vector<std::vector<float>> positions;  // for each text column, the index of each cell among its levels

  void read(size_t c, uint64_t first, size_t count, double* out) const {
    const Field& field = fields[c];
    const Loader load_values = loader(field.type);
    if (load_values == nullptr) {
      for (size_t i = 0; i < count; ++i) out[i] = positions[c].empty() ? kMissing : positions[c][first + i];
      return;
    }
    load_values(data.get() + field.first + first * field.stride, field, count, out);
    const Packing& packing = field.packing;
    for (const double fill : packing.fills) std::replace(out, out + count, fill, kMissing);
    for (size_t i = 0; i < count; ++i) {
      const double value = out[i] * packing.scale + packing.offset;
      out[i] = out[i] >= packing.least && out[i] <= packing.most && std::isfinite(value) ? value : kMissing;
    }
  }
};

void read_levels(Array& array, size_t c, uint64_t rows, const ReadRequest& request, Column& column) {
  const Field& field = array.fields[c];
  if (field.type.kind != ValueType::bytes && field.type.kind != ValueType::utf32) return;
  const bool little = (std::endian::native == std::endian::little) != field.type.swapped;
  Decoder decoder(little ? "UTF-32LE" : "UTF-32BE");
  const std::vector<std::string>& missing = request.source.missing;
  std::unordered_map<std::string_view, float> known;
  for (uint64_t row = 0; row < rows; ++row) {
    std::string_view cell(array.data.get() + field.first + row * field.stride, field.type.size);
    const auto [found, is_new] = known.try_emplace(cell, static_cast<float>(kMissing));
    if (is_new) {
      std::string text;
      if (field.type.kind == ValueType::utf32) decoder.decode(cell, text);
      if (field.type.kind == ValueType::bytes) text = as_utf8(cell);
      text.resize(std::strlen(text.c_str()));  // cells are padded with zeros
      if (!text.empty() && std::find(missing.begin(), missing.end(), text) == missing.end()) {
        found->second = static_cast<float>(column.levels.size());
        column.levels.push_back(text);
      }
    }
    if (column.levels.size() > kMostLevels) {
      column.levels = {};
      array.positions[c] = {};
      return;
    }
    column.missing += std::isnan(found->second) ? 1 : 0;
    array.positions[c].push_back(found->second);
  }
}

void count_missing(const Array& array, Table& table, Progress& progress) {
  constexpr size_t kRun = 1024;
  const size_t width = table.columns.size();
  const Slices slices(table.rows, 16 * kRun, 256);
  std::vector<uint64_t> counts(slices.size() * width);
  progress.begin("Checking values", table.rows);
  slices.run([&](size_t slice, size_t begin, size_t end) {
    double values[kRun];
    for (size_t first = begin; first < end; first += kRun) {
      const size_t count = std::min(kRun, end - first);
      for (size_t c = 0; c < width; ++c) {
        if (table.columns[c].kind != ColumnKind::number) continue;
        array.read(c, first, count, values);
        counts[slice * width + c] +=
            std::count_if(values, values + count, [](double v) { return std::isnan(v); });
      }
      progress.advance(count);
    }
  });
  for (size_t i = 0; i < counts.size(); ++i) table.columns[i % width].missing += counts[i];
}

}  // namespace

std::unique_ptr<char[]> allocate_array(uint64_t bytes) {
  require_memory(bytes, "the array");
  return std::make_unique_for_overwrite<char[]>(bytes);
}

size_t flattened_width(std::span<const uint64_t> shape) {
  if (shape.empty())
    throw InputError("the array is a single value, not a table. Give one with a row for each point.");
  if (std::find(shape.begin(), shape.end(), 0) != shape.end()) {
    throw InputError(
        fmt::format("the array is empty: its shape is {}. Check how it was saved.", describe(shape)));
  }
  check_shape(shape[0], 1);
  size_t width = 1;
  for (const uint64_t length : shape.subspan(1)) {
    check_shape(0, length);
    width *= length;
    check_shape(0, width);
  }
  return width;
}

std::string describe(std::span<const uint64_t> shape) {
  std::vector<std::string> lengths;
  for (const uint64_t length : shape) lengths.push_back(std::to_string(length));
  return join(lengths, " × ");
}

void note_flattening(std::span<const uint64_t> shape, Table& table) {
  if (shape.size() < 3) return;
  table.notes.push_back(fmt::format("Read the array of {} as {} of {}, the last axis running fastest.",
                                    describe(shape), counted(shape[0], "row"),
                                    counted(table.columns.size(), "column")));
}

Table array_table(std::unique_ptr<char[]> data, uint64_t rows, std::vector<Field> fields,
                  const ReadRequest& request) {
  const auto array = std::make_shared<Array>(Array{std::move(data), std::move(fields)});
  array->positions.resize(array->fields.size());
  Table table;
  table.rows = rows;
  for (size_t c = 0; c < array->fields.size(); ++c) {
    request.progress.check();
    Field& field = array->fields[c];
    for (const std::string& text : request.source.missing) {
      if (const std::optional<double> value = to_number(text))
        field.packing.fills.push_back(as_stored(*value, field));
    }
    table.columns.push_back(
        {field.name, loader(field.type) == nullptr ? ColumnKind::text : ColumnKind::number});
    read_levels(*array, c, rows, request, table.columns.back());
  }
  count_missing(*array, table, request.progress);
  for (Column& column : table.columns) column.kind = column.missing == rows ? ColumnKind::empty : column.kind;
  table.read = [array](std::span<const size_t> columns, uint64_t first, size_t count, double* out) {
    for (size_t c = 0; c < columns.size(); ++c) array->read(columns[c], first, count, out + c * count);
  };
  return table;
}

}  // namespace kstep::formats
