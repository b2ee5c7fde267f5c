// Reads a NumPy array together with its shape, which a Table does not keep. Traces need it.
#pragma once

#include "engine/formats/binary/array.h"
#include "engine/formats/input.h"
#include "engine/formats/table.h"

namespace kstep::formats {

constexpr std::string_view kNpyMark = "\x93NUMPY";

// From a code such as "<f4".
ValueType parse_npy_type(const std::string& code);

struct NpyArray {
  std::vector<uint64_t> shape;
  Table table;  // one row for each index of the first axis; infinities read as NaN
};

// Throws an InputError unless the array holds plain numbers.
NpyArray read_npy_array(ByteReader& bytes, Progress& progress);

}  // namespace kstep::formats
