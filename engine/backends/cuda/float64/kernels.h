// The launchers of the kernels that work in double precision. As in ../kernels.h, each queues its work and
// returns at once.
#pragma once

#include "engine/backends/cuda/kernels.h"
#include "engine/backends/float64/layouts.h"

namespace kstep::cuda::doubles {

// Points in the layout of blocks.h, as doubles.
struct Points {
  const double* values = nullptr;
  uint64_t n = 0;
  uint32_t d = 0;

  KSTEP_HD const double* point(uint64_t position) const { return values + offset_of(position, d); }
};

// What scoring leaves for each point of a batch.
struct Posteriors {
  uint16_t* labels = nullptr;  // kChangedBit is set where the label differs from the one that was there
  double* scores = nullptr;    // the best score under k-means, and the log-likelihood under a mixture
  // Under a mixture, a row for each component with a value for each point.
  double* responsibilities = nullptr;
  float* probabilities = nullptr;  // the responsibility of the label; may be null
};
constexpr uint16_t kChangedBit = 0x8000;

// ---- passes.cu

// The centroids of a group share each load of a point's coordinate.
constexpr uint32_t kCentroidsInGroup = 16;
// k-means reads its centroids from `groups`, where the last group is padded with copies of the last centroid:
//
//   | group 0: column 0 of its centroids, column 1 of them, … | group 1: … |
void score_points(const Stream& stream, Points points, float64::ModelView model, const double* groups,
                  Posteriors posteriors);
// How many warps `add_totals` gives to each slice.
size_t warps_in_slice(const float64::ModelView& model, float64::TotalsLayout layout);
// A row of `partials` has the totals of each cluster in turn.
void add_totals(const Stream& stream, Points points, Posteriors posteriors, const double* origins,
                const float64::ModelView& model, float64::TotalsLayout layout, const PartialSums& partials);

// ---- min_distances.cu

void reset_distances(const Stream& stream, uint64_t n, double* distances);
// With `labels`, each distance becomes that from the point's own mean. Without, it is lowered to that from
// the first mean.
void update_distances(const Stream& stream, Points points, const uint16_t* labels, const double* means,
                      double* distances);
// A column of `partials` for each of the candidates. With none, one column that adds the square roots.
void sum_distances(const Stream& stream, Points points, const double* distances, const double* candidates,
                   const PartialSums& partials);
void sample_points(const Stream& stream, uint64_t n, const double* distances, WeightedSampler sampler,
                   const DeviceTopK& top_k);

}  // namespace kstep::cuda::doubles
