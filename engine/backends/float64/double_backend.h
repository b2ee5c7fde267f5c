// What the CPU and CUDA back ends share in double precision: everything but the passes themselves.
#pragma once

#include "engine/backends/float64/layouts.h"
#include "engine/cluster/backend.h"

namespace kstep::float64 {

class DoubleBackend : public Backend {
 public:
  Sums assign(const Model& centroids, const Model* previous, Progress& progress) final;
  Sums moments(const Model& model, bool diagonal, Progress& progress) final;
  Labels label(const Model& model) final;
  std::vector<uint32_t> cross(const Model& a, const Model& b, Progress& progress) final;
  std::vector<uint32_t> members(const Model& model, size_t c, size_t most, Progress& progress) final;

 protected:
  virtual Labels label_pass(const PackedModel& model, Progress& progress) = 0;
  // Returns each cluster's totals in turn, with offsets from `origins` (k × d). A back end keeps the labels
  // of its latest totals pass, and a point counts as changed if its label now differs.
  virtual std::vector<double> totals_pass(const PackedModel& model, const std::vector<double>& origins,
                                          TotalsLayout layout, Progress& progress) = 0;

 private:
  std::vector<double> labelling_means_;  // of the k-means model whose labels are kept; empty if there is none
};

// Copies the points to the host's memory in double, for threaded passes on the CPU.
BackendFactory host_backends(const Dataset& data, Progress& progress);

}  // namespace kstep::float64
