// The CUDA back end: sends a model to the GPU, launches a pass and reads back its sums.
#include <bit>

#include "engine/backends/cuda/pass_context.h"
#include "engine/backends/float32/float_backend.h"
#include "engine/base/memory.h"

namespace kstep::cuda {
namespace {

// The limit for each of the partial sums, the ScoreBuffers, the Candidates and the spilled offsets.
constexpr size_t kScratchBytes = size_t{128} << 20;
constexpr size_t kMinBatchBlocks = 1024;  // enough to keep a GPU busy with a thread for each point

class CudaBackend final : public FloatBackend {
 public:
  CudaBackend(const std::shared_ptr<const Points>& points, int block_size)
      : FloatBackend(points->data, points->tiled()), context_(points, block_size), points_(*points) {}

  Labels label(const Model& model) override {
    const size_t n = data().n();
    require_memory(n * (model.is_mixture() ? 6 : 2), "labelling the points");
    const DeviceArray<uint16_t> clusters(n);
    const DeviceArray<float> probabilities(model.is_mixture() ? n : 0);
    label_points(context_.stream, context_.view, context_.upload(0, model), clusters.get(),
                 probabilities.get());
    Labels labels{clusters.download(n, context_.stream)};
    if (model.is_mixture()) labels.probabilities = probabilities.download(n, context_.stream);
    return labels;
  }

  std::vector<uint32_t> cross(const Model& a, const Model& b, Progress& progress) override {
    const ModelView first = context_.upload(0, a);
    const ModelView second = context_.upload(1, b);
    contingency_.fill_bytes(a.k() * b.k(), 0, context_.stream);
    const size_t blocks = std::min(context_.blocks_per_batch(first, kMinBatchBlocks),
                                   context_.blocks_per_batch(second, kMinBatchBlocks));
    context_.for_each_batch(blocks, progress, [&](const PointsView& batch, size_t) {
      cross_labels(context_.stream, batch, first, second, contingency_.get());
    });
    return contingency_.download(a.k() * b.k(), context_.stream);
  }

  std::vector<uint32_t> members(const Model& model, size_t c, size_t most, Progress& progress) override {
    const ModelView view = context_.upload(0, model);
    return context_.select_top_k(most, [&](const DeviceTopK& top_k) {
      context_.for_each_batch(context_.blocks_per_batch(view, kMinBatchBlocks), progress,
                              [&](const PointsView& batch, size_t first) {
                                first_members(context_.stream, context_.view, first * kBlockPoints, batch.n,
                                              view, static_cast<uint32_t>(c), top_k);
                              });
    });
  }

  std::unique_ptr<MinDistances> min_distances() override { return make_min_distances(context_); }

 private:
  ExactSums tile_pass(const PackedModel& centroids, const PackedModel& previous,
                      Progress& /*progress*/) override {
    // Both models go up in one copy, because a call to the driver takes as long as a small pass.
    std::vector<float> both = centroids.values();
    both.insert(both.end(), previous.values().begin(), previous.values().end());
    ExactSums exact(centroids.view().k, centroids.view().d);
    context_.sum_exactly(centroids.view(), exact, [&](const AtomicSums& sums) {
      const float* values = packed_model_.upload(both, context_.stream);
      kmeans_on_tiles(context_.stream, context_.view, points_.tiles(), points_.quanta_per_unit.get(),
                      centroids.view_at(values), previous.view_at(values + centroids.values().size()),
                      boundary_leaves_.reserve(context_.view.blocks()), sums);
    });
    return exact;
  }

  void dense_pass(const PackedModel& packed, bool fresh, ExactSums& exact, Progress& progress) override {
    static_assert(kUnlabelled == 0xFFFF);
    if (fresh) labels_.fill_bytes(context_.view.blocks() * kBlockPoints, 0xFF, context_.stream);
    const ModelView centroids = packed.view();
    if (is_wide(centroids)) return wide_pass(packed, exact, progress);
    // One copy uploads the screening table, if there is one, and after it the transposed centroids.
    std::vector<float> values =
        is_worth_screening(centroids) ? screen_table(centroids) : std::vector<float>();
    const size_t table_size = values.size();
    const std::vector<float> columns = centroids_by_columns(centroids);
    values.insert(values.end(), columns.begin(), columns.end());
    const float* table = packed_model_.upload(values, context_.stream);
    context_.sum_exactly(centroids, exact, [&](const AtomicSums& sums) {
      const auto launch = [&](const PointsView& batch, size_t first) {
        const DensePass pass{.points = batch,
                             .quanta_per_unit = points_.quanta_per_unit.get(),
                             .centroids = table + table_size,
                             .labels = labels_.get() + first * kBlockPoints,
                             .sums = sums};
        table_size > 0 ? kmeans_screened(context_.stream, pass, table) : kmeans_dense(context_.stream, pass);
      };
      context_.for_each_batch(context_.blocks_per_batch(centroids, kMinBatchBlocks), progress, launch);
    });
  }

  void wide_pass(const PackedModel& packed, ExactSums& exact, Progress& progress) {
    const Stream& stream = context_.stream;
    if (!has_point_errors_) {
      measure_point_errors(stream, context_.view,
                           point_errors_.reserve(context_.view.blocks() * kBlockPoints));
      has_point_errors_ = true;
    }
    WideCentroids centroids{.k = packed.view().k, .d = packed.view().d};
    const size_t padded_k = centroids.padded_k();
    centroids.halves = half_centroids_.reserve(padded_k * centroids.padded_d());
    centroids.rows = centroid_rows_.reserve(padded_k * centroids.padded_d());
    centroids.constants = centroid_constants_.reserve(padded_k);
    centroids.errors = centroid_errors_.reserve(padded_k);
    pack_wide_centroids(stream, packed_model_.upload(packed.values(), stream), centroids);

    const size_t block_bytes = kBlockPoints * (centroids.chunks() * sizeof(ScoreBounds) + padded_k / 8);
    const size_t blocks =
        std::min(context_.blocks_per_batch(packed.view(), kMinBatchBlocks), kScratchBytes / block_bytes);
    const Candidates candidates{.bounds = score_bounds_.reserve(blocks * kBlockPoints * centroids.chunks()),
                                .masks = masks_.reserve(blocks * kBlockPoints * padded_k / 32)};
    context_.sum_exactly(packed.view(), exact, [&](const AtomicSums& sums) {
      context_.for_each_batch(blocks, progress, [&](const PointsView& batch, size_t first) {
        const DensePass pass{.points = batch,
                             .quanta_per_unit = points_.quanta_per_unit.get(),
                             .labels = labels_.get() + first * kBlockPoints,
                             .sums = sums};
        kmeans_wide(stream, pass, point_errors_.get() + first * kBlockPoints, centroids, candidates);
      });
    });
  }

  std::vector<double> moments_pass(const PackedModel& packed, bool in_double, Progress& progress) override {
    return points_.tiled() ? tile_moments(packed, in_double, progress)
                           : dense_moments(packed, in_double, progress);
  }

  std::vector<double> tile_moments(const PackedModel& packed, bool in_double, Progress& progress) {
    const ModelView model = context_.upload(0, packed);
    const size_t slices = std::min(kMaxSlices, slices_that_fit(model));
    const size_t blocks = context_.blocks_per_batch(model, slices);
    return context_.sum_doubles(model.totals_size(), blocks, slices, [&](const PartialSums& partials) {
      context_.for_each_batch(blocks, progress, [&](const PointsView& batch, size_t first) {
        moments_on_tiles(context_.stream, batch, points_.leaves.get() + first, model, in_double, partials);
      });
    });
  }

  std::vector<double> dense_moments(const PackedModel& packed, bool in_double, Progress& progress) {
    const ModelView model = packed.view();
    const uint32_t height =
        in_double ? kMaxPanelHeight : std::clamp(std::bit_ceil(model.d), 4U, kMaxPanelHeight);
    const PanelsView panels{
        packed.view_at(packed_model_.upload(mixture_panels(model, height), context_.stream)), height};
    // The moments kernel has a warp for each slice and component, so spilled offsets limit the slices.
    const bool spills = offsets_size(panels) > kMaxSharedOffsets;
    const size_t max_warps = spills ? kScratchBytes / (offsets_size(panels) * sizeof(float)) : kMaxSlices;
    const size_t slices = std::clamp<size_t>(max_warps / model.k, 1, slices_that_fit(model));
    // A batch must also fit the ScoreBuffers.
    const size_t block_bytes = kBlockPoints * sizeof(PointSoftmax) + size_t{model.k} * kBlockPoints / 8;
    const size_t blocks = std::min(context_.blocks_per_batch(model, 256), kScratchBytes / block_bytes);
    const size_t points = blocks * kBlockPoints;
    const ScoreBuffers scores{.softmaxes = softmaxes_.reserve(points),
                              .likelihoods = likelihoods_.reserve(points / kScoredPoints),
                              .masks = masks_.reserve(model.k * points / 32),
                              .mask_words = points / 32};
    return context_.sum_doubles(model.totals_size(), blocks, slices, [&](const PartialSums& partials) {
      float* spilled =
          spills ? spilled_offsets_.reserve(partials.count * model.k * offsets_size(panels)) : nullptr;
      context_.for_each_batch(blocks, progress, [&](const PointsView& batch, size_t) {
        score_dense(context_.stream, batch, panels, scores);
        moments_dense(context_.stream, batch, panels, in_double, scores, spilled, partials);
      });
    });
  }

  static size_t slices_that_fit(const ModelView& model) {
    return std::max<size_t>(kScratchBytes / (model.totals_size() * sizeof(double)), 1);
  }

  PassContext context_;
  const Points& points_;
  DeviceArray<float> packed_model_;  // in the layout of the latest pass's kernel
  DeviceArray<uint32_t> boundary_leaves_;
  DeviceArray<uint16_t> labels_;  // the label cache of the dense k-means pass
  DeviceArray<uint32_t> contingency_;
  DeviceArray<PointSoftmax> softmaxes_;
  DeviceArray<double2> likelihoods_;
  DeviceArray<uint32_t> masks_;  // of the ScoreBuffers, or of the Candidates
  DeviceArray<float> spilled_offsets_;

  // For kmeans_wide.
  DeviceArray<ScreeningError> point_errors_;
  bool has_point_errors_ = false;
  DeviceArray<uint16_t> half_centroids_;
  DeviceArray<float> centroid_rows_;
  DeviceArray<float> centroid_constants_;
  DeviceArray<ScreeningError> centroid_errors_;
  DeviceArray<ScoreBounds> score_bounds_;
};

}  // namespace

std::unique_ptr<Backend> make_backend(const std::shared_ptr<const Points>& points, int block_size) {
  return std::make_unique<CudaBackend>(points, block_size);
}

}  // namespace kstep::cuda
