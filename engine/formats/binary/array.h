// A table over binary values, which stay in their own type and become doubles as they are read.
#pragma once

#include <cstdint>
#include <limits>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "engine/formats/readers.h"

namespace kstep::formats {

struct ValueType {
  // A `coded` value is an int32: the position of a text in its field's dictionary, or negative if missing.
  enum Kind { floating, signed_integer, unsigned_integer, bytes, utf32, coded, other };
  Kind kind = other;
  size_t size = 0;
  bool swapped = false;       // the byte order is not this machine's
  int64_t ticks_per_day = 0;  // for a date, which is `other` and counts ticks from 1970 in 64 bits
};

// NetCDF's conventions. The fills and the range are of stored values, before the scale and the offset.
struct Packing {
  std::vector<double> fills;
  double least = -std::numeric_limits<double>::max();
  double most = std::numeric_limits<double>::max();
  double scale = 1;
  double offset = 0;
  bool is_float32 = false;  // the type of the scale and the offset
  bool is_boolean = false;  // 0 and 1 are spelled False and True

  bool operator==(const Packing&) const = default;
};

// The texts lie in the array's own data.
using Dictionary = std::vector<std::string_view>;

// Row i of the column is at byte `first + i * stride`.
struct Field {
  std::string name;
  ValueType type;
  size_t first = 0;
  size_t stride = 0;
  Packing packing;
  std::shared_ptr<const Dictionary> dictionary;
  // Whether distinct dates become levels, as texts do. It is false for .npy files, since levels would change
  // the checksums that saved workspaces hold.
  bool dates_are_classes = false;
};

// Throws a MachineError if there is not enough free memory.
std::unique_ptr<char[]> allocate_array(uint64_t bytes);

// The number of columns of an array whose first axis is the rows, and whose other axes are flattened. Throws
// an InputError if the shape is past the limits or holds nothing.
size_t flattened_width(std::span<const uint64_t> shape);

// "150 × 4".
std::string describe(std::span<const uint64_t> shape);

// Adds the note that an array of three or more axes needs.
void note_flattening(std::span<const uint64_t> shape, Table& table);

Table array_table(std::shared_ptr<const char[]> data, uint64_t rows, std::vector<Field> fields,
                  const ReadRequest& request);

}  // namespace kstep::formats
