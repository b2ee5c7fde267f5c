// A table over binary values, which stay in their own type and become doubles as they are read.
#include "engine/formats/binary/array.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <chrono>
#include <cmath>
#include <cstring>
#include <unordered_map>

#include "engine/base/errors.h"
#include "engine/base/memory.h"
#include "engine/base/parallel.h"
#include "engine/base/text.h"
#include "engine/formats/binary/float_matrix.h"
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
    if (exponent == 31 && fraction != 0) return kMissing;
    const double size = exponent == 31
                            ? HUGE_VAL
                            : (exponent == 0 ? 2 * fraction : 1024 + fraction) * 0x1p-25 * (1 << exponent);
    return bits >> 15 != 0 ? -size : size;
  }
};

template <class T>
T value_at(const char* from, bool swapped) {
  T value;
  if (swapped) {
    std::reverse_copy(from, from + sizeof(T), reinterpret_cast<char*>(&value));
  } else {
    std::memcpy(&value, from, sizeof(T));
  }
  return value;
}

template <class T>
void load(const char* from, const Field& field, size_t count, double* out) {
  const size_t stride = field.stride;
  for (size_t i = 0; i < count; ++i, from += stride)
    out[i] = static_cast<double>(value_at<T>(from, field.type.swapped));
}

// The usual floats, which are neither swapped nor packed, in one pass with no branch.
template <class T>
void load_finite(const char* from, size_t stride, size_t count, double* out) {
  for (size_t i = 0; i < count; ++i, from += stride) out[i] = finite_or_nan<T>(from);
}

bool is_plain_float(const Field& field) {
  return field.type.kind == ValueType::floating && !field.type.swapped && field.packing == Packing();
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

// The decimal that a float32 stands for: 0.1, and not 0.10000000149.
double float32_as_typed(double value) {
  return to_number(fmt::format("{}", static_cast<float>(value))).value_or(value);
}

// The shortest text that reads back as the same value of a field that holds floats of 16 or 32 bits.
std::string short_float_text(double value, const Field& field) {
  if (!std::isfinite(value)) return shortest(value);
  for (int digits = 1; field.type.size == 2 && digits <= 5; ++digits) {
    const double near = to_number(fmt::format("{:.{}g}", value, digits)).value_or(value);
    if (as_stored(near, field) == value) return shortest(near);
  }
  return shortest(float32_as_typed(value));
}

// Empty for NaN and for what the file itself marks as missing.
std::string number_text(const char* cell, const Field& field) {
  const Packing& packing = field.packing;
  double stored = 0;
  loader(field.type)(cell, field, 1, &stored);
  const bool is_valid = std::isinf(stored) || (stored >= packing.least && stored <= packing.most);
  if (!is_valid || std::ranges::count(packing.fills, stored) > 0) return "";
  if (packing.is_boolean) return stored == 0 ? "False" : "True";
  if (packing.scale != 1 || packing.offset != 0) {
    const double value = stored * packing.scale + packing.offset;
    if (std::isnan(value)) return "";
    return fmt::format("{:.12g}", value);  // further digits would only show the rounding of the product
  }
  if (field.type.kind == ValueType::floating)
    return field.type.size == 8 ? shortest(stored) : short_float_text(stored, field);
  // A double does not hold every integer of 64 bits.
  if (field.type.size < 8) return std::to_string(static_cast<int64_t>(stored));
  return field.type.kind == ValueType::signed_integer
             ? std::to_string(value_at<int64_t>(cell, field.type.swapped))
             : std::to_string(value_at<uint64_t>(cell, field.type.swapped));
}

// In ISO 8601, as NumPy prints it. Empty for NumPy's "not a time", which is the least integer.
std::string date_text(int64_t ticks, int64_t ticks_per_day) {
  constexpr int64_t kMostDays = 10000000;  // std::chrono's years end at 32767
  constexpr int64_t kSecondsPerDay = 86400;
  if (ticks == INT64_MIN) return "";
  const int64_t rest = (ticks % ticks_per_day + ticks_per_day) % ticks_per_day;
  const int64_t days = ticks / ticks_per_day - (ticks < 0 && rest != 0 ? 1 : 0);
  if (std::abs(days) > kMostDays) return std::to_string(ticks);
  const std::chrono::year_month_day date{std::chrono::sys_days(std::chrono::days(days))};
  std::string text = fmt::format("{:04}-{:02}-{:02}", static_cast<int>(date.year()),
                                 static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()));
  if (ticks_per_day == 1) return text;
  const int64_t per_second = ticks_per_day / kSecondsPerDay;
  const int64_t seconds = per_second > 0 ? rest / per_second : rest * (kSecondsPerDay / ticks_per_day);
  text += fmt::format("T{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
  if (per_second > 1) text += "." + std::to_string(per_second + rest % per_second).substr(1);
  return text;
}

// Turns the cells of a field of any type into text. It is for one thread.
class FieldSpeller {
 public:
  explicit FieldSpeller(const Field& field) : field_(field) {
    const bool little = (std::endian::native == std::endian::little) != field.type.swapped;
    if (field.type.kind == ValueType::utf32) decoder_.emplace(little ? "UTF-32LE" : "UTF-32BE");
    if (field.packing.is_float32) {
      field_.packing.scale = float32_as_typed(field.packing.scale);
      field_.packing.offset = float32_as_typed(field.packing.offset);
    }
  }

  std::string text(const char* cell) {
    const ValueType type = field_.type;
    if (loader(type) != nullptr) return number_text(cell, field_);
    if (type.ticks_per_day > 0) return date_text(value_at<int64_t>(cell, type.swapped), type.ticks_per_day);
    if (type.kind == ValueType::coded) {
      const auto position = value_at<uint32_t>(cell, false);
      return position < field_.dictionary->size() ? as_utf8((*field_.dictionary)[position]) : "";
    }
    std::string_view bytes(cell, type.size);
    std::string text;
    if (decoder_) decoder_->decode(bytes, text);
    if (type.kind == ValueType::bytes) text = as_utf8(bytes);
    text.resize(std::strlen(text.c_str()));  // cells are padded with zeros
    return text;
  }

 private:
  Field field_;
  std::optional<Decoder> decoder_;
};

struct Array {
  std::shared_ptr<const char[]> data;
  std::vector<Field> fields;
  std::vector<std::vector<float>> positions;  // for each text column, the index of each cell among its levels
  std::vector<std::vector<double>>
      sentinels;                      // for each column, the stored values that the user calls missing
  std::optional<FloatMatrix> matrix;  // the same values, if they have that form

  const char* cell(size_t c, uint64_t row) const {
    return data.get() + fields[c].first + row * fields[c].stride;
  }

  void read(size_t c, uint64_t first, size_t count, double* out) const {
    const Field& field = fields[c];
    if (is_plain_float(field) && sentinels[c].empty()) {
      if (field.type.size == 4) return load_finite<float>(cell(c, first), field.stride, count, out);
      if (field.type.size == 8) return load_finite<double>(cell(c, first), field.stride, count, out);
    }
    const Loader load_values = loader(field.type);
    if (load_values == nullptr) {
      for (size_t i = 0; i < count; ++i) out[i] = positions[c].empty() ? kMissing : positions[c][first + i];
      return;
    }
    load_values(cell(c, first), field, count, out);
    const Packing& packing = field.packing;
    for (const double fill : packing.fills) std::replace(out, out + count, fill, kMissing);
    for (const double sentinel : sentinels[c]) std::replace(out, out + count, sentinel, kMissing);
    for (size_t i = 0; i < count; ++i) {
      const double value = out[i] * packing.scale + packing.offset;
      out[i] = out[i] >= packing.least && out[i] <= packing.most && std::isfinite(value) ? value : kMissing;
    }
  }
};

std::optional<FloatMatrix> as_matrix(const Array& array) {
  const size_t width = array.fields.size();
  if (width == 0) return std::nullopt;
  const size_t size = array.fields[0].type.size;
  if (size != sizeof(float) && size != sizeof(double)) return std::nullopt;
  for (size_t c = 0; c < width; ++c) {
    const Field& field = array.fields[c];
    const bool is_in_place =
        field.type.size == size && field.first == c * size && field.stride == width * size;
    if (!is_in_place || !is_plain_float(field) || !array.sentinels[c].empty()) return std::nullopt;
  }
  return FloatMatrix{array.data.get(), width, size};
}

void read_levels(Array& array, size_t c, uint64_t rows, const ReadRequest& request, Column& column) {
  const Field& field = array.fields[c];
  const bool is_listed_date = field.type.ticks_per_day > 0 && field.dates_are_classes;
  if (loader(field.type) != nullptr || (field.type.kind == ValueType::other && !is_listed_date)) return;
  FieldSpeller speller(field);
  const std::vector<std::string>& missing = request.source.missing;
  std::unordered_map<std::string_view, float> known;
  for (uint64_t row = 0; row < rows; ++row) {
    const std::string_view cell(array.cell(c, row), field.type.size);
    const auto [found, is_new] = known.try_emplace(cell, static_cast<float>(kMissing));
    if (is_new) {
      const std::string text = speller.text(cell.data());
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
      const bool is_complete = array.matrix && are_finite(*array.matrix, first, count);
      for (size_t c = 0; c < width && !is_complete; ++c) {
        if (table.columns[c].kind != ColumnKind::number) continue;
        array.read(c, first, count, values);
        counts[slice * width + c] +=
            std::count_if(values, values + count, [](double v) { return std::isnan(v); });
      }
      progress.check();
    }
    progress.advance(end - begin);
  });
  for (size_t i = 0; i < counts.size(); ++i) table.columns[i % width].missing += counts[i];
}

}  // namespace

std::unique_ptr<char[]> allocate_array(uint64_t bytes) {
  require_memory(bytes, "the array");
  auto array = std::make_unique_for_overwrite<char[]>(bytes);
  prefer_huge_pages(array.get(), bytes);
  return array;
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

std::string describe(std::span<const uint64_t> shape) { return fmt::format("{}", fmt::join(shape, " × ")); }

void note_flattening(std::span<const uint64_t> shape, Table& table) {
  if (shape.size() < 3) return;
  table.notes.push_back(fmt::format("Read the array of {} as {} of {}, the last axis running fastest.",
                                    describe(shape), counted(shape[0], "row"),
                                    counted(table.columns.size(), "column")));
}

Table array_table(std::shared_ptr<const char[]> data, uint64_t rows, std::vector<Field> fields,
                  const ReadRequest& request) {
  const auto array = std::make_shared<Array>(Array{std::move(data), std::move(fields)});
  array->positions.resize(array->fields.size());
  array->sentinels.resize(array->fields.size());
  Table table;
  table.rows = rows;
  for (size_t c = 0; c < array->fields.size(); ++c) {
    request.progress.check();
    const Field& field = array->fields[c];
    for (const std::string& text : request.source.missing) {
      if (const std::optional<double> value = to_number(text))
        array->sentinels[c].push_back(as_stored(*value, field));
    }
    table.columns.push_back(
        {field.name, loader(field.type) == nullptr ? ColumnKind::text : ColumnKind::number});
    read_levels(*array, c, rows, request, table.columns.back());
  }
  array->matrix = as_matrix(*array);
  count_missing(*array, table, request.progress);
  for (Column& column : table.columns) column.kind = column.missing == rows ? ColumnKind::empty : column.kind;
  table.read = [array](std::span<const size_t> columns, uint64_t first, size_t count, double* out) {
    if (array->matrix) return read_columns(*array->matrix, columns, first, count, out);
    for (size_t c = 0; c < columns.size(); ++c) array->read(columns[c], first, count, out + c * count);
  };
  table.read_text = [array](std::span<const size_t> columns, uint64_t first, size_t count, std::string* out) {
    for (const size_t c : columns) {
      FieldSpeller speller(array->fields[c]);
      for (size_t i = 0; i < count; ++i) *out++ = speller.text(array->cell(c, first + i));
    }
  };
  return table;
}

}  // namespace kstep::formats
