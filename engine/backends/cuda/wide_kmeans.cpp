// The host's side of wide k-means: plans the batches, launches the kernels, and predicts the next pass.
#include "engine/backends/cuda/wide_kmeans.h"

#include <atomic>
#include <utility>

#include "engine/cluster/cluster_slices.h"

namespace kstep::cuda {
namespace {

// The GPU is to hold at most 1.6 times the float32 points and 32 bytes for each. This is what is left of that
// for each point.
size_t spare_bytes(uint32_t d) {
  const size_t allowed = d * sizeof(float) * 16 / 10 + 32;
  return allowed - d * sizeof(float) - Fp16Points::bytes_with_label_and_distance(d);
}

// A speculative pass cannot be cancelled, so it must be short. With many points the host's share is small
// anyway. Its labels may take only a small part of the spare memory.
bool is_worth_speculating(const PointsView& points, uint32_t k) {
  constexpr size_t kMostPoints = size_t{1} << 22;
  constexpr size_t kMostMultiplyAdds = size_t{1} << 40;
  return points.n <= kMostPoints && points.n * k * points.d <= kMostMultiplyAdds &&
         spare_bytes(points.d) >= 4 * sizeof(uint16_t);
}

// For a batch, within limits that keep the batches long and the scratch memory modest.
size_t scratch_bytes_for(const PointsView& points, uint32_t k) {
  const size_t labels = is_worth_speculating(points, k) ? sizeof(uint16_t) : 0;
  return std::clamp<size_t>(points.n * (spare_bytes(points.d) - labels), size_t{4} << 20, 2 * kScratchBytes);
}

size_t batch_blocks_for(const PointsView& points, const WideCentroids& centroids) {
  constexpr size_t kMultiplyAdds = size_t{1} << 38;  // in a batch
  const size_t point_bytes =
      centroids.chunks() * (sizeof(ScoreBounds) + centroids.mask_words() * sizeof(uint32_t)) +
      sizeof(LabelChange);
  const size_t most_blocks = std::min(kMultiplyAdds / (size_t{centroids.padded_k()} * centroids.padded_d()),
                                      scratch_bytes_for(points, centroids.k) / point_bytes) /
                             kBlockPoints;
  // Batches of equal length, since a short one would leave most of the GPU idle.
  const size_t batches = (points.blocks() + most_blocks - 1) / most_blocks;
  return (points.blocks() + batches - 1) / batches;
}

}  // namespace

// With fewer columns, the padding of the points would take too much memory. With fewer centroids, most of a
// chunk would be padding.
bool WideKmeans::suits(const ModelView& centroids) {
  return centroids.d >= 24 && centroids.k >= 16 && is_worth_screening(centroids);
}

bool WideKmeans::acquire_fp16_points() {
  if (!fp16_points_) fp16_points_ = context_.points->fp16.copy_of(context_.view, context_.stream);
  return fp16_points_ != nullptr;
}

void WideKmeans::assign(const ModelView& centroids, bool fresh, DeviceArray<uint16_t>& labels,
                        ExactSums& exact, Progress& progress) {
  const bool was_predicted = !fresh && means() != nullptr && holds_means(centroids);
  if (std::exchange(is_speculating_, false) && was_predicted) {
    std::swap(labels, speculative_labels_);
  } else {
    set_means(centroids);
    queue_pass(centroids, labels.get(), &progress);
  }
  context_.collect_exact_sums(exact);
  if (!is_worth_speculating(context_.view, centroids.k)) return;
  predict_means(exact);
  // One wrong prediction is likely to be followed by more, as when a cluster is frozen. A fit in which no
  // label has changed is likely to end.
  if (!was_predicted || exact.changed == 0) return;
  const size_t count = context_.view.blocks() * kBlockPoints;
  queue_pass(centroids, speculative_labels_.copy_from(labels, count, context_.stream), nullptr);
  is_speculating_ = true;
}

// The GPU reads the means from pinned memory, which several threads can fill. The driver would use one.
void WideKmeans::set_means(const ModelView& centroids) {
  const size_t d = centroids.d;
  context_.stream.wait();  // a pass that failed or is not wanted may still be reading them
  means_.reserve(centroids.k * d * sizeof(float));
  cluster_slices(centroids.k, d).run([&](size_t, size_t begin, size_t end) {
    std::copy(centroids.mean(begin), centroids.mean(end), means() + begin * d);
  });
}

bool WideKmeans::holds_means(const ModelView& centroids) const {
  const size_t d = centroids.d;
  std::atomic<bool> same = true;
  cluster_slices(centroids.k, d).run([&](size_t, size_t begin, size_t end) {
    if (!std::equal(centroids.mean(begin), centroids.mean(end), means() + begin * d)) same = false;
  });
  return same;
}

// This is quicker than SumsFinisher, and rounds to the same floats for all but about one sum in 10⁹. It is
// wrong for the rare sum that needs more than 64 bits.
void WideKmeans::predict_means(const ExactSums& exact) {
  const size_t d = context_.view.d;
  std::vector<double> quanta;
  for (const Feature& feature : context_.points->data.features())
    quanta.push_back(1.0 / feature.quanta_per_unit);
  cluster_slices(exact.counts.size(), d).run([&](size_t, size_t begin, size_t end) {
    for (size_t c = begin; c < end; ++c) {
      const auto count = static_cast<double>(exact.counts[c]);
      for (size_t j = 0; j < d && count > 0; ++j) {
        const auto sum = static_cast<double>(static_cast<int64_t>(exact.sums[c * d + j]));
        means()[c * d + j] = static_cast<float>(sum / count * quanta[j]);
      }
    }
  });
}

// Queues a pass for the centroids in `means_`. With `progress`, it waits between the batches and can be
// cancelled.
void WideKmeans::queue_pass(const ModelView& shape, uint16_t* labels, Progress* progress) {
  WideCentroids wide{.k = shape.k, .d = shape.d, .centroids_per_chunk = chunk_for(shape.k, shape.d)};
  wide.table = table_.reserve(size_t{wide.chunks()} * wide.chunk_size());
  wide.rows = rows_.reserve(size_t{wide.padded_k()} * wide.padded_d());
  round_centroids(context_.stream, means(), wide);

  const size_t blocks = batch_blocks_for(context_.view, wide);
  changes_.reserve(blocks * kBlockPoints);
  bounds_.reserve(blocks * kBlockPoints * wide.chunks());
  masks_.reserve(blocks * kBlockPoints * wide.chunks() * wide.mask_words());
  context_.queue_exact_sums(shape, [&](const AtomicSums& sums) {
    const auto launch = [&](const PointsView& batch, size_t first) {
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
    };
    progress != nullptr ? context_.for_each_batch(blocks, *progress, launch)
                        : context_.for_each_batch(blocks, launch);
  });
}

}  // namespace kstep::cuda
