// Chooses a back end and puts a dataset on it.
#include "engine/backends/devices.h"

#include "engine/backends/cpu/cpu.h"
#include "engine/backends/cuda/cuda.h"
#include "engine/backends/failover.h"
#include "engine/backends/reference/reference.h"
#include "engine/base/errors.h"
#include "engine/base/parallel.h"
#include "engine/base/stopwatch.h"
#include "engine/base/text.h"

namespace kstep {
namespace {

Device open_host(const Dataset& data, bool reference, bool tiled, Progress& progress) {
  const Stopwatch watch;
  const auto points = std::make_shared<const cpu::Points>(data, tiled && !reference, progress);
  const auto make_rasterizer = [points] { return cpu::make_rasterizer(points); };
  if (reference) {
    return {.kind = BackendKind::reference,
            .name = "float64",
            .make_backend = reference_backends(data, progress),
            .make_rasterizer = make_rasterizer};
  }
  return {.kind = BackendKind::cpu,
          .name = counted(static_cast<uint64_t>(thread_count()), "thread"),
          .make_backend = [points] { return cpu::make_backend(points); },
          .make_rasterizer = make_rasterizer,
          .index_ms = watch.elapsed_ms()};
}

}  // namespace

bool tries_gpu(const DeviceOptions& options) {
  return options.kind == BackendKind::cuda ||
         (options.kind == BackendKind::automatic && cuda::probe().usable);
}

void require_device(uint64_t rows, size_t d, const DeviceOptions& options) {
  if (options.kind == BackendKind::cuda) cuda::require_room(rows, d, options.tiles && d == 2);
}

Device open_device(const Dataset& data, const DeviceOptions& options, Progress& progress,
                   std::vector<std::string>& notes) {
  const bool tiled = options.tiles && data.d() == 2;
  if (tries_gpu(options)) {
    try {
      return with_failover(cuda::open(data, tiled, options.block_size, progress),
                           [&data, tiled](Progress& later) { return open_host(data, false, tiled, later); });
    } catch (const MachineError& error) {
      if (options.kind == BackendKind::cuda) throw;
      notes.push_back("the CPU takes over, because " + error.message());
    }
  } else if (options.kind == BackendKind::automatic && !cuda::probe().name.empty()) {
    notes.push_back("the CPU takes over, because " + cuda::probe().details);
  }

  return open_host(data, options.kind == BackendKind::reference, tiled, progress);
}

}  // namespace kstep
