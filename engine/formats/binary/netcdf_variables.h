// Reads a file through netCDF-C, which is not thread-safe and can crash on a damaged file. netcdf.cpp
// isolates it.
#pragma once

#include "engine/base/text.h"
#include "engine/formats/binary/array.h"

namespace kstep::formats {

// What the chosen variables are, and where each column lies in their values.
struct NetcdfLayout {
  uint64_t rows = 0;
  uint64_t bytes = 0;           // of all the values
  std::vector<uint64_t> shape;  // of each variable of numbers
  std::vector<Field> fields;

  // As in a Table.
  std::string format;
  std::vector<std::string> notes;
  std::vector<std::vector<uint64_t>> start_rows;
};

// The names of the variables of numbers.
std::vector<std::string> list_netcdf_arrays(std::string_view file_bytes);

// Gives the layout first, and then the values, a piece at a time. It does not use the request's progress.
void read_netcdf_variables(std::string_view file_bytes, const ReadRequest& request,
                           const std::function<void(const NetcdfLayout&)>& take_layout,
                           const TextSink& take_values);

}  // namespace kstep::formats
