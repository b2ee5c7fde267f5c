// A fit as the user asked for it: data, model and machine. Every front end fills one in.
#pragma once

#include <algorithm>

#include "engine/backends/devices.h"
#include "engine/cluster/start.h"
#include "engine/data/condition.h"
#include "engine/formats/source.h"

namespace kstep {

// What is left empty is taken from the data or the start, or else has its usual default.
struct FitOptions {
  Source source;
  std::vector<std::string> columns;
  std::vector<std::string> excluded;
  std::string truth;  // the column of known classes, if any
  std::vector<Condition> where;
  RowSet left_out;  // by selection. It has no flag, so no command line can repeat it
  std::vector<Transform> transforms;
  std::optional<ScaleKind> scale;
  bool unit_rows = false;

  std::optional<size_t> k;
  std::optional<ModelKind> model;
  std::optional<CovarianceKind> covariance;
  std::string init;
  uint64_t seed = 0;
  std::optional<size_t> restarts;
  std::optional<int> max_iter;
  std::optional<int> kmeans_iter;
  std::optional<double> circles;  // see Start::circles
  std::vector<StopRule> stops;
  std::optional<EmptyPolicy> empty;
  std::optional<double> reg;
  bool refine = false;
  Precision precision = Precision::automatic;

  DeviceOptions device;
  int threads = 0;

  // Whether `init` gives the centroids, as rows or in a file, and with them k.
  bool start_gives_centroids() const { return !init.empty() && std::ranges::count(kStartNames, init) == 0; }
  bool starts_from_file() const { return start_gives_centroids() && !init.starts_with("rows:"); }

  bool operator==(const FitOptions&) const = default;
};

}  // namespace kstep
