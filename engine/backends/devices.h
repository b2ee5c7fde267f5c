// Chooses a back end and puts a dataset on it.
#pragma once

#include "engine/raster/device.h"

namespace kstep {

struct DeviceOptions {
  BackendKind kind = BackendKind::automatic;
  int block_size = 256;
  bool tiles = true;  // in two dimensions; tests turn them off to compare

  bool operator==(const DeviceOptions&) const = default;
};

// Whether a card is asked for, or is there to be had.
bool tries_gpu(const DeviceOptions& options);

// Throws if CUDA is asked for by name and cannot hold the points, before any time goes into preparing them.
void require_device(uint64_t rows, size_t d, const DeviceOptions& options);

// `data` must outlive the device. Adds a note if `automatic` has to pass over a card that is there.
Device open_device(const Dataset& data, const DeviceOptions& options, Progress& progress,
                   std::vector<std::string>& notes);

}  // namespace kstep
