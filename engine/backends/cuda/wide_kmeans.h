// The host's side of wide k-means, which kernels/kmeans/wide.h explains.
//
// Between two passes the host works on all k × d means, which can take as long as a pass. So that the GPU
// does not idle meanwhile, a short pass ends by predicting the next centroids. While the predictions are
// right and labels still change, it also queues a *speculative* pass for them. That one works on a copy of
// the labels, and counts only if exactly those centroids are then asked for.
#pragma once

#include "engine/backends/cuda/fp16_points.h"
#include "engine/backends/cuda/pass_context.h"

namespace kstep::cuda {

// Owns the scratch memory of one back end's passes. `context` must outlive it.
class WideKmeans {
 public:
  explicit WideKmeans(PassContext& context) : context_(context) {}
  // A speculative pass may still be using the memory.
  ~WideKmeans() { cudaStreamSynchronize(context_.stream.get()); }
  WideKmeans(const WideKmeans&) = delete;
  WideKmeans& operator=(const WideKmeans&) = delete;

  // Whether this is the fastest way for a model of this shape.
  static bool suits(const ModelView& centroids);

  // Makes a copy of the points in fp16, unless a back end of the dataset has one. Returns false if the GPU
  // has no room for it.
  bool acquire_fp16_points();

  // FloatBackend::dense_pass, for centroids that it suits and once it has the points. `labels` is the label
  // cache. Unless it is `fresh`, the pass before had the same k, and ended without an exception.
  void assign(const ModelView& centroids, bool fresh, DeviceArray<uint16_t>& labels, ExactSums& exact,
              Progress& progress);

 private:
  float* means() const { return static_cast<float*>(means_.get()); }
  void set_means(const ModelView& centroids);
  bool holds_means(const ModelView& centroids) const;
  void predict_means(const ExactSums& exact);
  void queue_pass(const ModelView& shape, uint16_t* labels, Progress* progress);

  PassContext& context_;
  std::shared_ptr<const Fp16Points> fp16_points_;
  MappedBuffer means_;  // those of the pass that is queued, or else those predicted for the next
  bool is_speculating_ = false;
  DeviceArray<uint16_t> speculative_labels_;
  DeviceArray<uint4> table_;
  DeviceArray<float> rows_;
  DeviceArray<ScoreBounds> bounds_;
  DeviceArray<uint32_t> masks_;
  DeviceArray<LabelChange> changes_;
  DeviceArray<uint32_t> change_count_;
};

}  // namespace kstep::cuda
