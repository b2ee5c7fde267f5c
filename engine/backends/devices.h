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

// Whether `open_device` will try the GPU: CUDA is asked for by name, or the choice is automatic and it is
// usable.
bool tries_gpu(const DeviceOptions& options);

// Throws if CUDA is asked for by name and cannot hold the points, before any time goes into preparing them.
void require_device(uint64_t rows, size_t d, const DeviceOptions& options);

// `data` must outlive the device. If the choice is automatic and a GPU is present but cannot be used, this
// opens the CPU and adds a note that says why. It adds another if it takes double precision by itself.
Device open_device(const Dataset& data, const DeviceOptions& options, Precision precision, Progress& progress,
                   std::vector<std::string>& notes);

}  // namespace kstep
