// The CUDA back end in double precision: holds a second copy of the points, and launches passes over it.
#include "engine/backends/cuda/float64/kernels.h"
#include "engine/backends/cuda/pass_context.h"
#include "engine/backends/float64/double_backend.h"
#include "engine/base/memory.h"

namespace kstep::cuda::doubles {
namespace {

constexpr size_t kScratchValues = size_t{16} << 20;  // for each of the partial sums and the posteriors
constexpr size_t kWarpsWanted = 32768;               // enough to fill any GPU several times

std::vector<double> centroid_groups(const float64::ModelView& model) {
  std::vector<double> values;
  for (uint32_t first = 0; first < model.k; first += kCentroidsInGroup) {
    for (uint32_t j = 0; j < model.d; ++j) {
      for (uint32_t c = first; c < first + kCentroidsInGroup; ++c)
        values.push_back(model.mean(std::min(c, model.k - 1))[j]);
    }
  }
  return values;
}

// Scores the points in batches, and owns the memory for that.
class Scorer {
 public:
  Scorer(PassContext& pass_context, const double* values)
      : context(pass_context), points{values, context.view.n, context.view.d} {}

  // The blocks in a batch: its posteriors must fit, and it should take some tens of milliseconds at most.
  size_t batch_blocks(const float64::ModelView& model) const {
    constexpr size_t kMultiplyAdds = size_t{1} << 34;
    const size_t work = model.k * (model.is_mixture ? model.whitening_size() : model.d) * kBlockPoints;
    const size_t fitting = kScratchValues / ((model.is_mixture ? model.k : 1) * size_t{kBlockPoints});
    return std::min({context.view.blocks(), fitting, std::max<size_t>(256, kMultiplyAdds / work)});
  }

  // Writes every point's label, and its probability unless that is null. Calls `then` after each batch.
  void score(const float64::PackedModel& packed, uint16_t* labels, float* probabilities, Progress& progress,
             const std::function<void(const Points&, const Posteriors&)>& then = {}) {
    const float64::ModelView model = packed.view_at(model_.upload(packed.values(), context.stream));
    const double* groups =
        model.is_mixture ? nullptr : groups_.upload(centroid_groups(packed.view()), context.stream);
    const size_t blocks = batch_blocks(model);
    double* scores = scores_.reserve(blocks * kBlockPoints);
    double* responsibilities =
        model.is_mixture ? responsibilities_.reserve(model.k * blocks * kBlockPoints) : nullptr;
    context.for_each_batch(blocks, progress, [&](const PointsView& extent, size_t first_block) {
      const size_t first = first_block * kBlockPoints;
      const Points batch{points.point(first), extent.n, points.d};
      const Posteriors posteriors{
          .labels = labels + first,
          .scores = scores,
          .responsibilities = responsibilities,
          .probabilities = probabilities == nullptr ? nullptr : probabilities + first};
      score_points(context.stream, batch, model, groups, posteriors);
      if (then) then(batch, posteriors);
    });
  }

  PassContext& context;
  const Points points;

 private:
  DeviceArray<double> model_;
  DeviceArray<double> groups_;
  DeviceArray<double> scores_;
  DeviceArray<double> responsibilities_;
};

class DoubleMinDistances final : public MinDistances {
 public:
  explicit DoubleMinDistances(Scorer& scorer)
      : scorer_(scorer), stream_(scorer.context.stream), distances_(scorer.points.n) {
    reset_distances(stream_, scorer.points.n, distances_.get());
  }

  void lower(std::span<const double> centroid) override {
    update_distances(stream_, scorer_.points, nullptr, means_.upload(centroid, stream_), distances_.get());
  }

  void measure(const Model& labelling, const Model& targets) override {
    Progress unwatched;
    scorer_.score(float64::PackedModel(labelling), labels_.fill_bytes(scorer_.points.n, 0, stream_), nullptr,
                  unwatched);
    update_distances(stream_, scorer_.points, labels_.get(), means_.upload(targets.means, stream_),
                     distances_.get());
  }

  std::vector<double> totals_with(const Model& candidates) override {
    return sum(candidates.k(), means_.upload(candidates.means, stream_));
  }

  double total_of_roots() override { return sum(1, nullptr)[0]; }

  std::vector<uint32_t> sample_points(const WeightedSampler& sampler, size_t count) override {
    return scorer_.context.select_top_k(count, [&](const DeviceTopK& top_k) {
      doubles::sample_points(stream_, scorer_.points.n, distances_.get(), sampler, top_k);
    });
  }

 private:
  std::vector<double> sum(size_t columns, const double* candidates) {
    return scorer_.context.sum_doubles(
        columns, blocks_for(scorer_.points.n), kMaxSlices, [&](const PartialSums& partials) {
          sum_distances(stream_, scorer_.points, distances_.get(), candidates, partials);
        });
  }

  Scorer& scorer_;
  const Stream& stream_;
  DeviceArray<double> distances_;
  DeviceArray<double> means_;
  DeviceArray<uint16_t> labels_;
};

class CudaDoubleBackend final : public float64::DoubleBackend {
 public:
  CudaDoubleBackend(const std::shared_ptr<const cuda::Points>& points, int block_size)
      : context_(points, block_size), scorer_(context_, points->doubles.get()) {}

  std::unique_ptr<MinDistances> min_distances() override {
    return std::make_unique<DoubleMinDistances>(scorer_);
  }

 private:
  Labels label_pass(const float64::PackedModel& model, Progress& progress) override {
    const size_t n = context_.view.n;
    const bool is_mixture = model.view().is_mixture;
    require_memory(n * (is_mixture ? 6 : 2), "labelling the points");
    DeviceArray<uint16_t> clusters;
    const DeviceArray<float> probabilities(is_mixture ? n : 0);
    scorer_.score(model, clusters.fill_bytes(n, 0, context_.stream), probabilities.get(), progress);
    Labels labels{clusters.download(n, context_.stream)};
    for (uint16_t& label : labels.clusters) label &= kChangedBit - 1;
    if (is_mixture) labels.probabilities = probabilities.download(n, context_.stream);
    return labels;
  }

  std::vector<double> totals_pass(const float64::PackedModel& model, const std::vector<double>& origins,
                                  float64::TotalsLayout layout, Progress& progress) override {
    const size_t size = model.view().k * layout.size();
    const size_t slices = std::max<size_t>(
        1, std::min(kWarpsWanted / warps_in_slice(model.view(), layout), kScratchValues / size));
    if (labels_.get() == nullptr) labels_.fill_bytes(context_.view.n, 0, context_.stream);
    const double* uploaded = origins_.upload(origins, context_.stream);
    return context_.sum_doubles(size, scorer_.batch_blocks(model.view()), slices,
                                [&](const PartialSums& partials) {
                                  scorer_.score(model, labels_.get(), nullptr, progress,
                                                [&](const Points& batch, const Posteriors& posteriors) {
                                                  add_totals(context_.stream, batch, posteriors, uploaded,
                                                             model.view(), layout, partials);
                                                });
                                });
  }

  PassContext context_;
  Scorer scorer_;
  DeviceArray<uint16_t> labels_;
  DeviceArray<double> origins_;
};

}  // namespace

std::unique_ptr<Backend> make_backend(const std::shared_ptr<const cuda::Points>& points, int block_size) {
  return std::make_unique<CudaDoubleBackend>(points, block_size);
}

}  // namespace kstep::cuda::doubles
