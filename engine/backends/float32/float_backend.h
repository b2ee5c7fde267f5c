// What the CPU and CUDA back ends share: everything but the passes themselves.
#pragma once

#include "engine/backends/float32/exact_sums.h"
#include "engine/backends/float32/packed_model.h"

namespace kstep {

class FloatBackend : public Backend {
 public:
  // `squares` are those of Dataset::squares. They and `data` must outlive the back end.
  FloatBackend(const Dataset& data, std::span<const WideInteger> squares, bool tiled)
      : data_(data), tiled_(tiled), finisher_(data, squares) {}

  Sums assign(const Model& centroids, const Model* previous, Progress& progress) final;
  Sums moments(const Model& model, bool diagonal, Progress& progress) final;

 protected:
  const Dataset& data() const { return data_; }

  // The k-means assignment on tiles. `previous` may be empty, and serves only to count the changed labels.
  virtual ExactSums tile_pass(const PackedModel& centroids, const PackedModel& previous,
                              Progress& progress) = 0;

  // The k-means assignment without tiles. It updates the back end's cache of each point's label, and moves
  // the points that changed label within `sums`. With `fresh`, every point starts unlabelled.
  virtual void dense_pass(const PackedModel& centroids, bool fresh, ExactSums& sums, Progress& progress) = 0;

  // The E-step. TotalsLayout, in formulas.h, gives the layout of the result.
  virtual std::vector<double> moments_pass(const PackedModel& model, bool in_double, Progress& progress) = 0;

 private:
  // Brings the label cache and `cached_sums_` to these centroids.
  void relabel(const Model& centroids, Progress& progress);

  const Dataset& data_;
  bool tiled_;
  bool has_cache_ = false;
  PackedModel cached_centroids_;  // those that the label cache and `cached_sums_` belong to
  ExactSums cached_sums_;
  SumsFinisher finisher_;
};

}  // namespace kstep
