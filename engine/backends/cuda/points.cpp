// Copies a dataset to the GPU, and sorts two-dimensional points into tiles there.
#include "engine/backends/cuda/points.h"

#include <fmt/format.h>

#include "engine/backends/float64/layouts.h"
#include "engine/base/errors.h"
#include "engine/base/parallel.h"
#include "engine/base/stopwatch.h"
#include "engine/base/text.h"

namespace kstep::cuda {
namespace {

// Two buffers of pinned memory: the host fills one while the GPU copies from the other.
class StagingBuffers {
 public:
  explicit StagingBuffers(const Stream& stream) : stream_(stream) {}
  // After a failure or a cancellation, a copy may still be reading a buffer.
  ~StagingBuffers() { cudaStreamSynchronize(stream_.get()); }
  StagingBuffers(const StagingBuffers&) = delete;
  StagingBuffers& operator=(const StagingBuffers&) = delete;

  // Room for `count` values, which no copy is reading.
  float* next(size_t count) { return static_cast<float*>(buffers_[turn_].reserve(count * sizeof(float))); }

  // Starts to copy the values in `next`, once the copy from the other buffer has ended.
  void send(float* to, size_t count) {
    stream_.wait();
    check(cudaMemcpyAsync(to, next(count), count * sizeof(float), cudaMemcpyHostToDevice, stream_.get()),
          "copying the points");
    turn_ = 1 - turn_;
  }

 private:
  const Stream& stream_;
  MappedBuffer buffers_[2];
  size_t turn_ = 0;
};

// Each thread converts so few blocks at a time that they are still in its cache when it copies them to `out`.
void write_blocks(const Dataset& data, size_t first, size_t count, float* out) {
  const size_t block_values = kBlockPoints * data.d();
  const size_t step = std::max<size_t>(1, 32768 / block_values);
  Slices(count, step, 64).run([&](size_t, size_t begin, size_t end) {
    std::vector<float> spare;
    for (size_t block = begin; block < end; block += step) {
      const size_t length = std::min(step, end - block);
      std::copy_n(data.blocks(first + block, length, spare), length * block_values,
                  out + block * block_values);
    }
  });
}

void upload(Points& points, const Stream& stream, Progress& progress) {
  const size_t blocks = blocks_for(points.data.n());
  const size_t block_values = kBlockPoints * points.data.d();
  // About 16 MB, in a number of blocks that threads can share evenly.
  const size_t piece = ((size_t{1} << 22) / block_values + 15) / 16 * 16;
  progress.begin("Copying the points to the GPU", blocks);
  points.values.reserve(blocks * block_values);
  StagingBuffers staging(stream);
  for (size_t first = 0; first < blocks; first += piece) {
    const size_t count = std::min(piece, blocks - first);
    write_blocks(points.data, first, count, staging.next(count * block_values));
    staging.send(points.values.get() + first * block_values, count * block_values);
    progress.advance(count);
  }
  std::vector<float> quanta_per_unit;
  for (const Feature& feature : points.data.features()) quanta_per_unit.push_back(feature.quanta_per_unit);
  points.quanta_per_unit.upload(quanta_per_unit, stream);
  stream.wait();
}

std::vector<WideInteger> squares_of(const Points& points, const Stream& stream) {
  constexpr size_t kWarps = 8192;  // enough to fill any GPU
  const PointsView view = points.view();
  const size_t parts = std::min(kWarps / view.d, view.blocks());
  const DeviceArray<WideInteger> on_device(parts * view.d);
  sum_squares(stream, view, points.quanta_per_unit.get(), parts, on_device.get());
  std::vector<WideInteger> squares = on_device.download(parts * view.d, stream);
  for (size_t i = view.d; i < squares.size(); ++i) squares[i % view.d] += squares[i];
  squares.resize(view.d);
  return squares;
}

void upload_doubles(Points& points, const Stream& stream, Progress& progress) {
  const size_t blocks = blocks_for(points.data.n());
  const size_t block_values = kBlockPoints * points.data.d();
  const size_t piece = std::min(blocks, (size_t{1} << 22) / block_values);  // the blocks in 32 MB
  progress.begin("Copying the points to the GPU in double precision", points.data.table().rows);
  points.doubles.reserve(blocks * block_values);
  std::vector<double> values(piece * block_values);
  for (size_t first = 0; first < blocks; first += piece) {
    const size_t count = std::min(piece, blocks - first);
    float64::write_blocks(points.data, first, count, values.data(), progress);
    check(cudaMemcpyAsync(points.doubles.get() + first * block_values, values.data(),
                          count * block_values * sizeof(double), cudaMemcpyHostToDevice, stream.get()),
          "copying the points");
  }
  stream.wait();
}

// The points' ids in the order of the Hilbert curve, with room for the padding.
DeviceArray<uint32_t> curve_order(const Points& points, const Stream& stream) {
  const PointsView view = points.view();
  const size_t padded = view.blocks() * kBlockPoints;
  DeviceArray<float> knots;
  SortBuffers pairs;
  pairs.alternate_values.reserve(padded);
  write_curve_keys(stream, view, knots.upload(curve_knots(points.data), stream), pairs.keys.reserve(view.n),
                   pairs.values.reserve(padded));
  sort_by_key(stream, pairs, view.n);
  stream.wait();
  return std::move(pairs.values);
}

void build_tiles(Points& points, const Stream& stream) {
  const PointsView unsorted = points.view();
  points.ids = curve_order(points, stream);
  DeviceArray<float> sorted(unsorted.blocks() * kBlockPoints * 2);
  write_tiles(stream, unsorted, points.ids.get(), points.quanta_per_unit.get(), sorted.get(),
              points.leaves.reserve(unsorted.blocks()), points.groups.reserve(groups_for(unsorted.n)));
  stream.wait();
  points.values = std::move(sorted);
}

// The driver loads each kernel at its first launch. If it must compile the kernel then, that can take
// seconds, which should not happen in the middle of a run. It keeps the results for later runs.
void compile_kernels(Progress& progress) {
  cudaFuncAttributes first{};
  check(load_a_kernel(first), "loading a kernel");
  if (first.binaryVersion == first.ptxVersion) return;
  progress.begin("Compiling the kernels for this GPU", all_kernels().size());
  for (const void* kernel : all_kernels()) {
    attributes_of(kernel);
    progress.advance();
  }
}

}  // namespace

void require_room(uint64_t n, size_t d, PointStorage storage) {
  if (!probe().usable) throw unusable();
  const size_t free = free_bytes();
  const uint64_t needed =
      kReservedBytes + n * (storage.tiled ? 25 : 4 * d + 8) + (storage.in_double ? n * (8 * d + 8) : 0);
  if (needed <= free) return;
  throw MachineError(
      fmt::format("{} of {} need {} on the {}, which has {} free. Use fewer rows or columns, or {}.",
                  counted(n, "row"), counted(d, "column"), in_bytes(needed), probe().name, in_bytes(free),
                  mention(Setting::backend, "cpu")));
}

Device open(const Dataset& data, PointStorage storage, int block_size, Progress& progress) {
  require_room(data.n(), data.d(), storage);
  compile_kernels(progress);
  const Stream stream(block_size);
  const auto points = std::make_shared<Points>(data);
  Stopwatch watch;
  upload(*points, stream, progress);
  points->squares = squares_of(*points, stream);
  if (storage.in_double) upload_doubles(*points, stream, progress);
  const double transfer_ms = watch.lap_ms();
  progress.begin("Sorting the points");
  if (storage.tiled) build_tiles(*points, stream);
  const auto make = storage.in_double ? doubles::make_backend : make_backend;
  return {.kind = BackendKind::cuda,
          .name = probe().name,
          .in_double = storage.in_double,
          .make_backend = [make, points, block_size] { return make(points, block_size); },
          .make_rasterizer = [points, block_size] { return make_rasterizer(points, block_size); },
          .transfer_ms = transfer_ms,
          .index_ms = watch.lap_ms()};
}

}  // namespace kstep::cuda
