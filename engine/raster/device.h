// A dataset's points, held on the CPU or the GPU, with factories for the objects that fit and draw them.
#pragma once

#include <string>

#include "engine/raster/point_rasterizer.h"

namespace kstep {

enum class BackendKind { automatic, cuda, cpu, reference };
inline const std::vector<std::string> kBackendNames = {"auto", "cuda", "cpu", "reference"};

enum class Precision { automatic, float32, float64 };
inline const std::vector<std::string> kPrecisionNames = {"auto", "single", "double"};

// How a device holds its points. It always has them in float32, from which pictures are made.
struct PointStorage {
  bool tiled = false;
  bool in_double = false;  // it also has them in double, and fits those
};

struct Device {
  BackendKind kind = BackendKind::cpu;
  std::string name;  // "NVIDIA H100", "8 threads"
  bool in_double = false;
  BackendFactory make_backend;
  std::function<std::unique_ptr<PointRasterizer>()> make_rasterizer;
  double transfer_ms = 0;  // the time it took to copy the points to the GPU
  double index_ms = 0;     // the time it took to sort them into tiles
  // Returns nothing until the GPU fails and the CPU takes over. From then on it returns a message that says
  // so.
  std::function<std::string()> takeover = [] { return std::string(); };
};

}  // namespace kstep
