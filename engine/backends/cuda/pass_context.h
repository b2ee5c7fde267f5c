// The stream and the scratch memory that the passes of one CUDA back end use in turn.
#pragma once

#include <functional>

#include "engine/backends/cuda/model_slots.h"
#include "engine/backends/cuda/points.h"
#include "engine/backends/float32/exact_sums.h"

namespace kstep::cuda {

constexpr size_t kMaxSlices = 8192;  // of PartialSums: enough warps to fill any GPU
// The limit for each of the partial sums, the ScoreBuffers and the spilled offsets. Wide k-means may take
// twice as much.
constexpr size_t kScratchBytes = size_t{128} << 20;

// Of the partial sums of an E-step.
inline size_t most_slices(const ModelView& model) {
  return std::clamp<size_t>(kScratchBytes / (model.totals_size() * sizeof(double)), 1, kMaxSlices);
}

// Used by one thread at a time.
class PassContext {
 public:
  PassContext(std::shared_ptr<const Points> shared, int block_size)
      : points(std::move(shared)), view(points->view()), stream(block_size) {}

  // `slot` is 0 or 1. The view is valid until the next upload to that slot.
  ModelView upload(int slot, const PackedModel& model) { return models_.upload(slot, model, stream); }
  ModelView upload(int slot, const Model& model) { return upload(slot, PackedModel(model, points->data)); }

  // A long pass is launched in *batches* of blocks. One long launch could not be cancelled, and would freeze
  // a display that the GPU also drives. This is the size of a batch that takes some tens of milliseconds, but
  // at least `min_blocks`.
  size_t blocks_per_batch(const ModelView& model, size_t min_blocks) const;

  // Calls launch(batch, its first block) for each batch.
  template <typename Launch>
  void for_each_batch(size_t batch_blocks, const Launch& launch) const {
    for (size_t first = 0; first < view.blocks(); first += batch_blocks) {
      const uint64_t count = std::min<uint64_t>(batch_blocks * kBlockPoints, view.n - first * kBlockPoints);
      launch(PointsView{.values = view.block(first), .n = count, .d = view.d}, first);
    }
  }

  // The same, but between the batches it waits, and reports progress.
  template <typename Launch>
  void for_each_batch(size_t batch_blocks, Progress& progress, const Launch& launch) const {
    for_each_batch(batch_blocks, [&](const PointsView& batch, size_t first) {
      if (first > 0) {
        stream.wait();
        progress.advance(batch_blocks);
      }
      launch(batch, first);
    });
  }

  // The three kinds of reduction. Each clears its accumulator, calls `pass` to launch the kernels that add to
  // it, waits, and returns the result.

  // `size` doubles. A batch of `batch_blocks` is cut into at most `max_slices`, and all batches add to the
  // same rows.
  std::vector<double> sum_doubles(size_t size, size_t batch_blocks, size_t max_slices,
                                  const std::function<void(const PartialSums&)>& pass);
  // This one comes in two halves. The first does not wait, and replaces any result that was not collected.
  // The second waits, and adds the result to `exact`.
  void queue_exact_sums(const ModelView& centroids, const std::function<void(const AtomicSums&)>& pass);
  void collect_exact_sums(ExactSums& exact);
  // The points of the `count` lowest keys, lowest first.
  std::vector<uint32_t> select_top_k(size_t count, const std::function<void(const DeviceTopK&)>& pass);

  const std::shared_ptr<const Points> points;
  const PointsView view;
  const Stream stream;

 private:
  ModelSlots models_;
  DeviceArray<double> partial_sums_;
  DeviceArray<unsigned long long> cells_;  // of the AtomicSums
  size_t zeroed_cells_ = 0;                // how many of them are known to be zero
  DeviceArray<unsigned long long> keys_;   // of the DeviceTopK
  MappedBuffer double_totals_;
  MappedBuffer exact_totals_;
};

// `context` must outlive the result.
std::unique_ptr<MinDistances> make_min_distances(PassContext& context);

}  // namespace kstep::cuda
