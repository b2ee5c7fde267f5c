// The host's side of wide k-means: keeps the points in half precision, and launches the kernels.
#include "engine/backends/cuda/wide_kmeans.h"

#include "engine/cluster/cluster_slices.h"

namespace kstep::cuda {

struct HalfPoints {
  HalfPointsView view() const { return {fragments.get(), errors.get()}; }

  DeviceArray<uint4> fragments;
  DeviceArray<PointError> errors;
};

namespace {

// Null if they would leave too little memory. The passes are then slower, but data that fits is not refused.
std::shared_ptr<HalfPoints> make_half_points(const PointsView& points, const Stream& stream) {
  const size_t padded = points.blocks() * kBlockPoints;
  const size_t fragments = HalfPointsView::fragments_for(padded, points.d);
  constexpr size_t kLaterBytes = 8;  // for each point: its distance in k-means++, and labels
  if (fragments * sizeof(uint4) + padded * (sizeof(PointError) + kLaterBytes) + kReservedBytes > free_bytes())
    return nullptr;
  auto halves = std::make_shared<HalfPoints>();
  round_points(stream, points, {halves->fragments.reserve(fragments), halves->errors.reserve(padded)});
  stream.wait();  // before another stream reads them
  return halves;
}

}  // namespace

bool WideKmeans::suits(const ModelView& centroids) {
  // With fewer columns, the padding of the points would take too much memory. With fewer centroids, most of a
  // chunk would be padding.
  if (centroids.d < 24 || centroids.k < 16 || !is_worth_screening(centroids)) return false;
  halves_ = context_.points->halves.get([&] { return make_half_points(context_.view, context_.stream); });
  return halves_ != nullptr;
}

void WideKmeans::assign(const ModelView& centroids, uint16_t* labels, ExactSums& exact, Progress& progress) {
  constexpr size_t kMultiplyAdds = size_t{1} << 38;  // in a batch
  const WideCentroids wide = upload(centroids);
  const size_t entries = size_t{kBlockPoints} * wide.chunks();  // of the Candidates, for a block
  const size_t most_blocks =
      std::min(kMultiplyAdds / (size_t{kBlockPoints} * wide.padded_k() * wide.padded_d()),
               kScratchBytes / (entries * (sizeof(ScoreBounds) + wide.mask_words() * sizeof(uint32_t))));
  // Batches of equal length, since a short one would leave most of the GPU idle.
  const size_t batches = (context_.view.blocks() + most_blocks - 1) / most_blocks;
  const size_t blocks = (context_.view.blocks() + batches - 1) / batches;
  changes_.reserve(blocks * kBlockPoints);
  bounds_.reserve(blocks * entries);
  masks_.reserve(blocks * entries * wide.mask_words());
  context_.sum_exactly(centroids, exact, [&](const AtomicSums& sums) {
    context_.for_each_batch(blocks, progress, [&](const PointsView& batch, size_t first) {
      const Candidates candidates{bounds_.get(), masks_.get(), batch.blocks() * kBlockPoints};
      find_candidates(context_.stream, halves_->view().from(first * kBlockPoints, wide.d), wide, candidates);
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
  WideCentroids wide{.k = centroids.k, .d = centroids.d, .chunk = chunk_for(centroids.k, centroids.d)};
  wide.table = table_.reserve(size_t{wide.chunks()} * wide.chunk_size());
  wide.rows = rows_.reserve(size_t{wide.padded_k()} * wide.padded_d());
  round_centroids(context_.stream, means, wide);
  return wide;
}

}  // namespace kstep::cuda
