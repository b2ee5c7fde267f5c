// Takes the place of the CUDA back end in a build that has none.
#include "engine/backends/cuda/cuda.h"

namespace kstep::cuda {

const Probe& probe() {
  static const Probe result{false, "",
                            "this build has no CUDA. Install the CUDA Toolkit (12 or later), put nvcc on "
                            "PATH and run ./run again."};
  return result;
}

void require_room(uint64_t /*n*/, size_t /*d*/, PointStorage /*storage*/) { throw unusable(); }

MemoryUse memory_use() { return {}; }

Device open(const Dataset& /*data*/, PointStorage /*storage*/, int /*block_size*/, Progress& /*progress*/) {
  throw unusable();
}

}  // namespace kstep::cuda
