// Converts a model to float32 for a pass, and the totals of an E-step back to Sums.
#pragma once

#include "engine/backends/float32/formulas.h"
#include "engine/cluster/backend.h"
#include "engine/data/dataset.h"

namespace kstep {

// Owns the values that a ModelView points to.
class PackedModel {
 public:
  PackedModel() = default;  // no model

  // For labelling. A k-means model is packed as plain centroids.
  PackedModel(const Model& model, const Dataset& data);

  // For taking moments. A k-means model is packed as unit Gaussians with hard assignment, which gives the
  // same labels.
  PackedModel(const Model& model, const Dataset& data, bool diagonal);

  // Packs a k-means model again, into the same memory.
  void set_centroids(const Model& centroids);
  // Whether it holds this k-means model, or one that rounds to the same floats and so gives the same labels.
  bool holds_centroids(const Model& centroids) const;

  const std::vector<float>& values() const { return values_; }
  const std::vector<double>& weights() const { return weights_; }  // empty for k-means
  ModelView view() const { return view_at(values_.data()); }
  // The same view, of a copy of `values()` that lies elsewhere, such as on the GPU.
  ModelView view_at(const float* copy) const;

  // Moments are taken of the whitened offsets, where float32 is equally accurate in every direction. This
  // says whether a component is so thin, or has moved so far, that they must be taken again in double.
  bool needs_double(const std::vector<double>& totals) const;

  // Undoes the whitening. `model` is the one that was packed.
  Sums unpack(const std::vector<double>& totals, const Model& model, bool diagonal) const;

 private:
  void pack_gaussians(const Model& model, const Dataset& data, bool diagonal);
  void pack_gaussian(const Model& model, size_t c, const std::vector<double>& entries, double gain);

  ModelView shape_;
  std::vector<float> values_;
  std::vector<double> weights_;
  std::vector<double> norm_errors_;  // the rounding error of each log_norm, in nats
};

}  // namespace kstep
