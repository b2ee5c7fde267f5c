// What the CPU and CUDA back ends share: everything but the passes themselves.
#pragma once

#include "engine/backends/float32/exact_sums.h"
#include "engine/backends/float32/packed_model.h"

namespace kstep {

class FloatBackend : public Backend {
 public:
  // `data` must outlive the back end.
  FloatBackend(const Dataset& data, bool tiled) : data_(data), tiled_(tiled) {}

  Sums assign(const Model& centres, const Model* previous, Progress& progress) final;
  Sums moments(const Model& model, bool diagonal, Progress& progress) final;

 protected:
  const Dataset& data() const { return data_; }

  virtual ExactSums tile_pass(const PackedModel& centres, const PackedModel& previous,
                              Progress& progress) = 0;

  // Brings a cache of each point's label up to date, and returns what the points that moved add to the sums.
  // With `fresh`, every point starts unlabelled.
  virtual ExactSums dense_pass(const PackedModel& centres, bool fresh, Progress& progress) = 0;

  // The totals that ModelView describes.
  virtual std::vector<double> moments_pass(const PackedModel& model, bool in_double, Progress& progress) = 0;

 private:
  void relabel(const Model& centres, Progress& progress);

  const Dataset& data_;
  bool tiled_;
  std::vector<double> cached_centres_;  // those that the label cache and `cached_sums_` belong to
  ExactSums cached_sums_;
};

}  // namespace kstep
