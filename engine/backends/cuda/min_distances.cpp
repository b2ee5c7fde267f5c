// MinDistances on the GPU: hands each call to its kernel.
#include "engine/backends/cuda/pass_context.h"

namespace kstep::cuda {
namespace {

class CudaMinDistances final : public MinDistances {
 public:
  explicit CudaMinDistances(PassContext& context)
      : context_(context), distances_(context.view.blocks() * kBlockPoints) {
    reset_distances(context_.stream, context_.view, distances_.get());
  }

  void lower(std::span<const double> centroid) override {
    const ModelView model = context_.upload(0, Model{centroid.size(), {centroid.begin(), centroid.end()}});
    lower_distances(context_.stream, context_.view, model.values, distances_.get());
  }

  void measure(const Model& labelling, const Model& targets) override {
    measure_distances(context_.stream, context_.view, context_.upload(0, labelling),
                      context_.upload(1, targets), distances_.get());
  }

  std::vector<double> totals_with(const Model& candidates) override {
    return context_.sum_doubles(candidates.k(), context_.view.blocks(), kMaxSlices,
                                [&](const PartialSums& partials) {
                                  sum_distances_with(context_.stream, context_.view, distances_.get(),
                                                     context_.upload(1, candidates), partials);
                                });
  }

  double total_of_roots() override {
    return context_.sum_doubles(1, context_.view.blocks(), kMaxSlices, [&](const PartialSums& partials) {
      sum_distance_roots(context_.stream, context_.view, distances_.get(), partials);
    })[0];
  }

  std::vector<uint32_t> sample_points(const WeightedSampler& sampler, size_t count) override {
    return context_.select_top_k(count, [&](const DeviceTopK& top_k) {
      cuda::sample_points(context_.stream, context_.view, distances_.get(), sampler, top_k);
    });
  }

 private:
  PassContext& context_;
  DeviceArray<float> distances_;
};

}  // namespace

std::unique_ptr<MinDistances> make_min_distances(PassContext& context) {
  return std::make_unique<CudaMinDistances>(context);
}

}  // namespace kstep::cuda
