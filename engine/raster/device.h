// A dataset's points, held where they are worked on, with the means to fit and to paint them.
#pragma once

#include <string>

#include "engine/raster/point_rasterizer.h"

namespace kstep {

enum class BackendKind { automatic, cuda, cpu, reference };
inline const std::vector<std::string> kBackendNames = {"auto", "cuda", "cpu", "reference"};

struct Device {
  BackendKind kind = BackendKind::cpu;
  std::string name;  // "NVIDIA H100", "8 threads"
  BackendFactory make_backend;
  std::function<std::unique_ptr<PointRasterizer>()> make_rasterizer;
  double transfer_ms = 0;
  double index_ms = 0;
  // Empty until the card fails and the CPU takes over; from then on, a sentence that says so.
  std::function<std::string()> takeover = [] { return std::string(); };
};

}  // namespace kstep
