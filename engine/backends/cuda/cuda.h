// The CUDA back end and painter, as seen by code that includes no CUDA header.
#pragma once

#include <string>

#include "engine/base/errors.h"
#include "engine/raster/device.h"

namespace kstep::cuda {

struct Probe {
  bool usable = false;
  std::string name;     // of the card
  std::string details;  // its memory and versions; or why it cannot be used, with the remedy
};

// Looks once, and remembers.
const Probe& probe();

inline MachineError unusable() {
  return MachineError("CUDA cannot be used: " + probe().details + " Or use --backend cpu.");
}

// Throws a MachineError, with the bytes needed and free, unless there is a card with room for the points.
void require_room(uint64_t n, size_t d, bool tiled);

// Bytes on the card: now, and at most since this was last asked.
struct MemoryUse {
  uint64_t held = 0;
  uint64_t peak = 0;
};
MemoryUse memory_use();

// Copies the points to the card, after `require_room`. `data` must outlive the device.
Device open(const Dataset& data, bool tiled, int block_size, Progress& progress);

}  // namespace kstep::cuda
