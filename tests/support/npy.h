// The bytes of a .npy file, made without NumPy.
#pragma once

#include <string>

namespace kstep::test {

// `type` and `shape` are as Python writes them, as in "'<f4'" and "(3,)".
inline std::string npy(const std::string& type, const std::string& shape, const std::string& data,
                       bool fortran = false) {
  const std::string header = "{'descr': " + type + ", 'fortran_order': " + (fortran ? "True" : "False") +
                             ", 'shape': " + shape + ", }\n";
  return std::string("\x93NUMPY\1\0", 8) + static_cast<char>(header.size()) + '\0' + header + data;
}

}  // namespace kstep::test
