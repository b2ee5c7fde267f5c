// The host's side of an E-step in two halves, which kernels/mixture/scores.cu and moments.cu explain.
#pragma once

#include "engine/backends/cuda/pass_context.h"

namespace kstep::cuda {

// Owns the scratch memory of one back end's passes. `context` must outlive it.
class DenseEStep {
 public:
  explicit DenseEStep(PassContext& context) : context_(context) {}

  // FloatBackend::moments_pass.
  std::vector<double> totals(const PackedModel& packed, bool in_double, Progress& progress);

 private:
  // `cutoffs` are those of the ScoreBuffers.
  std::vector<double> pass(const PackedModel& packed, const std::vector<float>& cutoffs, bool in_double,
                           Progress& progress);

  PassContext& context_;
  DeviceArray<float> model_;  // the panels, and then the cutoffs
  DeviceArray<PointSoftmax> softmaxes_;
  DeviceArray<double2> likelihoods_;
  DeviceArray<uint32_t> masks_;
  DeviceArray<float> spilled_offsets_;
};

}  // namespace kstep::cuda
