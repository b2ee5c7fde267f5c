// A NumPy array for those who need its shape, which a table forgets.
#pragma once

#include "engine/formats/input.h"
#include "engine/formats/table.h"

namespace kstep::formats {

constexpr std::string_view kNpyMark = "\x93NUMPY";

struct NpyArray {
  std::vector<uint64_t> shape;
  Table table;  // a row for each step along the first axis; what is not finite reads as NaN
};

// Throws an InputError unless the array holds plain numbers.
NpyArray read_npy_array(Bytes& bytes, Progress& progress);

}  // namespace kstep::formats
