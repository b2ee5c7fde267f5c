// The cluster, the distance and the responsibilities of single points, by the float32 formulas that colour
// them in the picture.
#pragma once

#include "engine/backends/float32/packed_model.h"

namespace kstep {

// The model and the dataset must outlive it. Any thread may call its const members.
class Labeller {
 public:
  Labeller(const Model& model, const Dataset& data) : model_(model), data_(data), packed_(model, data) {}

  // Says how many points will be asked about. If they are many, the back end labels all points in one pass,
  // which is quicker.
  void expect(uint64_t points, Backend& backend);

  size_t cluster(uint64_t point) const;  // its index in the model
  // From the centroid of its cluster, in scaled units.
  double distance(uint64_t point) const;
  // For a mixture: the responsibility of its cluster, and those of all clusters.
  double probability(uint64_t point) const;
  std::vector<double> responsibilities(uint64_t point) const;

 private:
  const Model& model_;
  const Dataset& data_;
  PackedModel packed_;
  Labels labels_;  // of all points, or empty
};

}  // namespace kstep
