// The host's side of wide k-means: keeps the points in fp16, and launches the kernels.
#include "engine/backends/cuda/wide_kmeans.h"

#include "engine/cluster/cluster_slices.h"

namespace kstep::cuda {

struct Fp16Points {
  Fp16PointsView view() const { return {fragments.get(), errors.get()}; }

  DeviceArray<uint4> fragments;
  DeviceArray<PointError> errors;
};

namespace {

constexpr size_t kLaterBytes = 6;  // for each point: its label, and its distance in k-means++

// Null if the copy would leave too little memory. The passes are then slower, but data that fits is not
// refused.
std::shared_ptr<Fp16Points> make_fp16_points(const PointsView& points, const Stream& stream) {
  const size_t padded = points.blocks() * kBlockPoints;
  const size_t fragments = Fp16PointsView::fragments_for(padded, points.d);
  if (fragments * sizeof(uint4) + padded * (sizeof(PointError) + kLaterBytes) + kReservedBytes > free_bytes())
    return nullptr;
  auto copy = std::make_shared<Fp16Points>();
  round_points(stream, points, {copy->fragments.reserve(fragments), copy->errors.reserve(padded)});
  stream.wait();  // before another stream reads it
  return copy;
}

// The GPU is to hold at most 1.6 times the float32 points and 32 bytes for each. This is what is left of that
// for a batch, within limits that keep the batches long and the scratch memory modest.
size_t scratch_bytes_for(const PointsView& points, const WideCentroids& centroids) {
  const size_t allowed = points.d * sizeof(float) * 16 / 10 + 32;
  const size_t used = points.d * sizeof(float) + centroids.padded_d() * 2 + sizeof(PointError) + kLaterBytes;
  return std::clamp<size_t>(points.n * (allowed - used), size_t{4} << 20, 2 * kScratchBytes);
}

}  // namespace

bool WideKmeans::suits(const ModelView& centroids) {
  // With fewer columns, the padding of the points would take too much memory. With fewer centroids, most of a
  // chunk would be padding.
  if (centroids.d < 24 || centroids.k < 16 || !is_worth_screening(centroids)) return false;
  SharedFp16Points& shared = context_.points->fp16;
  const std::lock_guard lock(shared.mutex);
  fp16_points_ = shared.copy.lock();
  if (!fp16_points_) fp16_points_ = make_fp16_points(context_.view, context_.stream);
  shared.copy = fp16_points_;
  return fp16_points_ != nullptr;
}

void WideKmeans::assign(const ModelView& centroids, uint16_t* labels, ExactSums& exact, Progress& progress) {
  constexpr size_t kMultiplyAdds = size_t{1} << 38;  // in a batch
  const WideCentroids wide = upload(centroids);
  const size_t entries = size_t{kBlockPoints} * wide.chunks();  // of the Candidates, for a block
  const size_t block_bytes = entries * (sizeof(ScoreBounds) + wide.mask_words() * sizeof(uint32_t)) +
                             kBlockPoints * sizeof(LabelChange);
  const size_t most_blocks =
      std::min(kMultiplyAdds / (size_t{kBlockPoints} * wide.padded_k() * wide.padded_d()),
               scratch_bytes_for(context_.view, wide) / block_bytes);
  // Batches of equal length, since a short one would leave most of the GPU idle.
  const size_t batches = (context_.view.blocks() + most_blocks - 1) / most_blocks;
  const size_t blocks = (context_.view.blocks() + batches - 1) / batches;
  changes_.reserve(blocks * kBlockPoints);
  bounds_.reserve(blocks * entries);
  masks_.reserve(blocks * entries * wide.mask_words());
  context_.sum_exactly(centroids, exact, [&](const AtomicSums& sums) {
    context_.for_each_batch(blocks, progress, [&](const PointsView& batch, size_t first) {
      const Candidates candidates{bounds_.get(), masks_.get(), batch.blocks() * kBlockPoints};
      find_candidates(context_.stream, fp16_points_->view().from(first * kBlockPoints, wide.d), wide,
                      candidates);
      const DensePass pass{.points = batch,
                           .quanta_per_unit = context_.points->quanta_per_unit.get(),
                           .labels = labels + first * kBlockPoints,
                           .sums = sums};
      const LabelChanges changes{changes_.get(), change_count_.fill_bytes(1, 0, context_.stream)};
      choose_candidates(context_.stream, pass, wide, candidates, changes);
      move_changed_points(context_.stream, pass, changes);
    });
  });
}

// The GPU reads the means from pinned memory, which several threads can fill. The driver would use one.
WideCentroids WideKmeans::upload(const ModelView& centroids) {
  const size_t d = centroids.d;
  context_.stream.wait();  // a pass that failed may still be reading them
  auto* means = static_cast<float*>(means_.reserve(centroids.k * d * sizeof(float)));
  cluster_slices(centroids.k, d).run([&](size_t, size_t begin, size_t end) {
    std::copy(centroids.values + begin * d, centroids.values + end * d, means + begin * d);
  });
  WideCentroids wide{
      .k = centroids.k, .d = centroids.d, .centroids_per_chunk = chunk_for(centroids.k, centroids.d)};
  wide.table = table_.reserve(size_t{wide.chunks()} * wide.chunk_size());
  wide.rows = rows_.reserve(size_t{wide.padded_k()} * wide.padded_d());
  round_centroids(context_.stream, means, wide);
  return wide;
}

}  // namespace kstep::cuda
