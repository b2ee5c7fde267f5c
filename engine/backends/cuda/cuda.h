// The CUDA back end and rasterizer, as seen by code that includes no CUDA header.
#pragma once

#include <string>

#include "engine/base/errors.h"
#include "engine/raster/device.h"

namespace kstep::cuda {

// Whether this build can run on this machine's GPU.
struct Probe {
  bool usable = false;
  std::string name;     // of the GPU; empty if there is none
  std::string details;  // its memory and versions; or why it cannot be used, with the remedy
};

// Asks the driver on the first call, and returns the same result from then on.
const Probe& probe();

inline MachineError unusable() {
  return MachineError("CUDA cannot be used: " + probe().details + " Or use " +
                      mention(Setting::backend, "cpu") + ".");
}

// Throws a MachineError, with the bytes needed and free, unless there is a GPU with room for the points.
void require_room(uint64_t n, size_t d, PointStorage storage);

// The bytes that this process has allocated on the GPU: now, and at the peak since the previous call.
struct MemoryUse {
  uint64_t held = 0;
  uint64_t peak = 0;
};
MemoryUse memory_use();

// Copies the points to the GPU, after `require_room`. `data` must outlive the device.
Device open(const Dataset& data, PointStorage storage, int block_size, Progress& progress);

}  // namespace kstep::cuda
