// How points, models and sums lie in memory for a pass in double precision, on the CPU and on CUDA alike.
#pragma once

#include "engine/cluster/model.h"
#include "engine/data/dataset.h"

namespace kstep::float64 {

// A component takes no responsibility for a point if its score trails the best by more than this.
constexpr double kNegligibleNats = 100;

// Writes `count` blocks of points from `first` on, in the layout of blocks.h but as doubles. It leaves the
// padding of the last block as it is.
void write_blocks(const Dataset& data, size_t first, size_t count, double* out, Progress& progress);

// A model as one array, which it does not own. k-means has only the first part.
//
//   | k means of d | k constants | k whitening matrices of d × d, or of d if they are diagonal |
//
// Cluster c's *score* for a point x is −‖x − mean‖² under k-means. In a mixture it is the log of the weighted
// density: constant − ½‖whitening · (x − mean)‖².
struct ModelView {
  const double* values = nullptr;
  uint32_t k = 0;
  uint32_t d = 0;
  bool is_mixture = false;
  bool diagonal = false;

  KSTEP_HD size_t whitening_size() const { return diagonal ? d : size_t{d} * d; }
  KSTEP_HD const double* mean(size_t c) const { return values + c * d; }
  KSTEP_HD double constant(size_t c) const { return mean(k)[c]; }
  KSTEP_HD const double* whitening(size_t c) const { return mean(k) + k + c * whitening_size(); }
};

class PackedModel {
 public:
  explicit PackedModel(const Model& model);

  const std::vector<double>& values() const { return values_; }
  ModelView view() const { return view_at(values_.data()); }
  // For a copy of the values, such as one on the GPU.
  ModelView view_at(const double* copy) const;

 private:
  ModelView shape_;
  std::vector<double> values_;
};

// What a pass adds up for one cluster. The first three run over the points that have it as their label, and
// the rest over all points, weighted by its responsibility. Offsets are from an origin near the cluster.
//
//   | size | score | changed | mass | d offsets | their products: d squares, or a lower triangle by rows |
struct TotalsLayout {
  enum : uint32_t { kSize, kScore, kChanged, kMass, kOffsets };

  uint32_t d = 0;
  bool diagonal = false;

  // `j` is at most `i`, and equal to it if the layout is diagonal.
  KSTEP_HD size_t product(size_t i, size_t j) const {
    return kOffsets + d + (diagonal ? 0 : i * (i + 1) / 2) + j;
  }
  KSTEP_HD size_t size() const { return product(d - 1, d - 1) + 1; }
};

}  // namespace kstep::float64
