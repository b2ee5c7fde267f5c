// NetCDF's conventions for attributes: which stored values are missing, and how the others are unpacked.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/formats/binary/array.h"

namespace kstep::formats {

struct NetcdfNumberType {
  int code;  // an nc_type
  ValueType type;
  std::optional<double> default_fill;  // the conventions define none for bytes
};

// The type and the packing of a variable's values. Adds a note on each attribute that cannot be honoured.
Field describe_values(int group, int variable, const NetcdfNumberType& number,
                      std::vector<std::string>& notes);

}  // namespace kstep::formats
