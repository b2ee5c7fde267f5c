// Takes a model down to float32 for a pass, and the pass's totals back up to sums.
#pragma once

#include "engine/backends/float32/formulas.h"
#include "engine/cluster/backend.h"
#include "engine/data/dataset.h"

namespace kstep {

class PackedModel {
 public:
  PackedModel() = default;  // no model

  // For labels: k-means as plain centres.
  PackedModel(const Model& model, const Dataset& data);

  // For moments: k-means as unit Gaussians, with scores in the same order as its distances.
  PackedModel(const Model& model, const Dataset& data, bool diagonal);

  const std::vector<float>& values() const { return values_; }
  ModelView view() const { return view_at(values_.data()); }
  ModelView view_at(const float* copy) const;

  // Moments are taken of the whitened offsets, where float32 is equally accurate in every direction. This
  // says whether a component is so thin, or has moved so far, that they must be taken again in double.
  bool needs_double(const std::vector<double>& totals) const;

  Sums unpack(const std::vector<double>& totals, const Model& model, bool diagonal) const;

 private:
  void pack_gaussians(const Model& model, const Dataset& data, bool diagonal);

  ModelView shape_;
  std::vector<float> values_;
  std::vector<double> norm_errors_;  // what rounding took from each log_norm, in nats
};

}  // namespace kstep
