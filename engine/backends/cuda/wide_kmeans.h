// The host's side of wide k-means, which kernels/kmeans/wide.h explains.
#pragma once

#include "engine/backends/cuda/kernels/kmeans/wide.h"
#include "engine/backends/cuda/pass_context.h"

namespace kstep::cuda {

// Owns the scratch memory of one back end's passes. `context` must outlive it.
class WideKmeans {
 public:
  explicit WideKmeans(PassContext& context) : context_(context) {}

  // Whether this is the fastest way for a model of this shape, and the GPU has room for a copy of the points
  // in fp16. It makes that copy unless another back end of the dataset has one.
  bool suits(const ModelView& centroids);

  // FloatBackend::dense_pass, for centroids that it suits. `labels` is the label cache.
  void assign(const ModelView& centroids, uint16_t* labels, ExactSums& exact, Progress& progress);

 private:
  WideCentroids upload(const ModelView& centroids);

  PassContext& context_;
  std::shared_ptr<const Fp16Points> fp16_points_;
  MappedBuffer means_;
  DeviceArray<uint4> table_;
  DeviceArray<float> rows_;
  DeviceArray<ScoreBounds> bounds_;
  DeviceArray<uint32_t> masks_;
  DeviceArray<LabelChange> changes_;
  DeviceArray<uint32_t> change_count_;
};

}  // namespace kstep::cuda
