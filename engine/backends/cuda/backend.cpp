// The CUDA back end: sends a model to the GPU, launches a pass and reads back its sums.
#include "engine/backends/cuda/dense_e_step.h"
#include "engine/backends/cuda/wide_kmeans.h"
#include "engine/backends/float32/float_backend.h"
#include "engine/base/memory.h"

namespace kstep::cuda {
namespace {

// Enough to keep the GPU busy with a thread for each point.
size_t min_batch_blocks() { return size_t{2} * multiprocessors(); }

class CudaBackend final : public FloatBackend {
 public:
  CudaBackend(const std::shared_ptr<const Points>& points, int block_size)
      : FloatBackend(points->data, points->squares, points->tiled()),
        context_(points, block_size),
        points_(*points) {}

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
    const size_t blocks = std::min(context_.blocks_per_batch(first, min_batch_blocks()),
                                   context_.blocks_per_batch(second, min_batch_blocks()));
    context_.for_each_batch(blocks, progress, [&](const PointsView& batch, size_t) {
      cross_labels(context_.stream, batch, first, second, contingency_.get());
    });
    return contingency_.download(a.k() * b.k(), context_.stream);
  }

  std::vector<uint32_t> members(const Model& model, size_t c, size_t most, Progress& progress) override {
    const ModelView view = context_.upload(0, model);
    return context_.select_top_k(most, [&](const DeviceTopK& top_k) {
      context_.for_each_batch(context_.blocks_per_batch(view, min_batch_blocks()), progress,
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
    context_.queue_exact_sums(centroids.view(), [&](const AtomicSums& sums) {
      const float* values = packed_model_.upload(both, context_.stream);
      kmeans_on_tiles(context_.stream, context_.view, points_.tiles(), points_.quanta_per_unit.get(),
                      centroids.view_at(values), previous.view_at(values + centroids.values().size()),
                      boundary_leaves_.reserve(context_.view.blocks()), sums);
    });
    ExactSums exact(centroids.view().k, centroids.view().d);
    context_.collect_exact_sums(exact);
    return exact;
  }

  void dense_pass(const PackedModel& packed, bool fresh, ExactSums& exact, Progress& progress) override {
    static_assert(kUnlabelled == 0xFFFF);
    if (fresh) labels_.fill_bytes(context_.view.blocks() * kBlockPoints, 0xFF, context_.stream);
    const ModelView centroids = packed.view();
    if (WideKmeans::suits(centroids) && wide_.acquire_fp16_points())
      return wide_.assign(centroids, fresh, labels_, exact, progress);
    const bool is_narrow = centroids.d <= kMaxNarrowColumns;
    // One copy uploads the screening table, if there is one, and after it the transposed centroids.
    std::vector<float> values = is_narrow                       ? narrow_table(centroids)
                                : is_worth_screening(centroids) ? screen_table(centroids)
                                                                : std::vector<float>();
    const size_t table_size = values.size();
    const std::vector<float> columns = centroids_by_columns(centroids);
    values.insert(values.end(), columns.begin(), columns.end());
    const float* table = packed_model_.upload(values, context_.stream);
    context_.queue_exact_sums(centroids, [&](const AtomicSums& sums) {
      const auto launch = [&](const PointsView& batch, size_t first) {
        const DensePass pass{.points = batch,
                             .quanta_per_unit = points_.quanta_per_unit.get(),
                             .centroids = table + table_size,
                             .labels = labels_.get() + first * kBlockPoints,
                             .sums = sums};
        if (is_narrow) return kmeans_narrow(context_.stream, pass, table);
        table_size > 0 ? kmeans_screened(context_.stream, pass, table) : kmeans_dense(context_.stream, pass);
      };
      context_.for_each_batch(context_.blocks_per_batch(centroids, min_batch_blocks()), progress, launch);
    });
    context_.collect_exact_sums(exact);
  }

  std::vector<double> moments_pass(const PackedModel& packed, bool in_double, Progress& progress) override {
    const ModelView model = packed.view();
    const bool is_narrow = model.d <= kMaxNarrowColumns && !model.hard && !in_double;
    return points_.tiled() || is_narrow ? moments_in_one_kernel(packed, in_double, progress)
                                        : dense_e_step_.totals(packed, in_double, progress);
  }

  std::vector<double> moments_in_one_kernel(const PackedModel& packed, bool in_double, Progress& progress) {
    const ModelView model = context_.upload(0, packed);
    const size_t slices = most_slices(model);
    const size_t blocks = context_.blocks_per_batch(model, slices);
    return context_.sum_doubles(model.totals_size(), blocks, slices, [&](const PartialSums& partials) {
      context_.for_each_batch(blocks, progress, [&](const PointsView& batch, size_t first) {
        if (!points_.tiled()) return moments_narrow(context_.stream, batch, model, partials);
        moments_on_tiles(context_.stream, batch, points_.leaves.get() + first, model, in_double, partials);
      });
    });
  }

  PassContext context_;
  const Points& points_;
  DeviceArray<float> packed_model_;  // in the layout of the latest k-means kernel
  DeviceArray<uint32_t> boundary_leaves_;
  DeviceArray<uint16_t> labels_;  // the label cache of the dense k-means pass
  DeviceArray<uint32_t> contingency_;
  DenseEStep dense_e_step_{context_};
  WideKmeans wide_{context_};
};

}  // namespace

std::unique_ptr<Backend> make_backend(const std::shared_ptr<const Points>& points, int block_size) {
  return std::make_unique<CudaBackend>(points, block_size);
}

}  // namespace kstep::cuda
