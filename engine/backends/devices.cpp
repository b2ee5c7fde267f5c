// Chooses a back end and puts a dataset on it.
#include "engine/backends/devices.h"

#include <algorithm>
#include "engine/backends/cpu/cpu.h"
#include "engine/backends/cpu_note.h"
#include "engine/backends/cuda/cuda.h"
#include "engine/backends/failover.h"
#include "engine/backends/float64/double_backend.h"
#include "engine/backends/reference/reference.h"
#include "engine/base/errors.h"
#include "engine/base/parallel.h"
#include "engine/base/stopwatch.h"
#include "engine/base/text.h"

namespace kstep {
namespace {

Device open_host(const Dataset& data, bool reference, PointStorage storage, Progress& progress) {
  const Stopwatch watch;
  const auto points = std::make_shared<const cpu::Points>(data, storage.tiled, progress);
  const auto make_rasterizer = [points] { return cpu::make_rasterizer(points); };
  if (reference) {
    return {.kind = BackendKind::reference,
            .name = "float64",
            .in_double = true,
            .make_backend = reference_backends(data, progress),
            .make_rasterizer = make_rasterizer};
  }
  return {.kind = BackendKind::cpu,
          .name = counted(static_cast<uint64_t>(thread_count()), "thread"),
          .in_double = storage.in_double,
          .make_backend = storage.in_double ? float64::host_backends(data, progress)
                                            : [points] { return cpu::make_backend(points); },
          .make_rasterizer = make_rasterizer,
          .index_ms = watch.elapsed_ms()};
}

bool takes_double(const Dataset& data, Precision precision, std::vector<std::string>& notes) {
  if (precision != Precision::automatic) return precision == Precision::float64;
  const auto blurred = std::ranges::find_if(
      data.features(), [](const Feature& feature) { return feature.shape.needs_double; });
  if (blurred == data.features().end()) return false;
  notes.push_back("the fit uses double precision, which is slower: column " + quote(blurred->name) +
                  " has groups so tight and so far apart that single precision would blur them.");
  return true;
}

}  // namespace

bool tries_gpu(const DeviceOptions& options) {
  return options.kind == BackendKind::cuda ||
         (options.kind == BackendKind::automatic && cuda::probe().usable);
}

void require_device(uint64_t rows, size_t d, const DeviceOptions& options) {
  if (options.kind == BackendKind::cuda) cuda::require_room(rows, d, {.tiled = options.tiles && d == 2});
}

Device open_device(const Dataset& data, const DeviceOptions& options, Precision precision, Progress& progress,
                   std::vector<std::string>& notes) {
  if (options.kind == BackendKind::reference) return open_host(data, true, {}, progress);
  const PointStorage storage{options.tiles && data.d() == 2, takes_double(data, precision, notes)};
  if (tries_gpu(options)) {
    try {
      return with_failover(
          cuda::open(data, storage, options.block_size, progress),
          [&data, storage](Progress& later) { return open_host(data, false, storage, later); });
    } catch (const MachineError& error) {
      if (options.kind == BackendKind::cuda) throw;
      notes.push_back(std::string(kCpuNoteStart) + error.message());
    }
  } else if (options.kind == BackendKind::automatic && !cuda::probe().name.empty()) {
    notes.push_back(std::string(kCpuNoteStart) + cuda::probe().details);
  }

  return open_host(data, false, storage, progress);
}

}  // namespace kstep
