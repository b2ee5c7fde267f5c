// Turns options into a job: the data loaded onto a device, and a plan of what to fit.
#pragma once

#include "engine/algorithms/fit.h"
#include "engine/base/memo.h"
#include "engine/cluster/cluster_names.h"
#include "engine/job/fit_options.h"

namespace kstep {

// A dataset, and its points on a device. Immutable, and shared between threads. A back end or a rasterizer
// must not outlive the DeviceDataset that made it.
struct DeviceDataset {
  DeviceDataset(PointSetPtr point_set, FitView view, Progress& progress, bool keep_host_copy)
      : data(std::move(point_set), std::move(view), progress, keep_host_copy) {}
  explicit DeviceDataset(Dataset dataset) : data(std::move(dataset)) {}

  Dataset data;
  Device device;
  ModelPtr generator;  // the mixture that generated data was drawn from, if it is one and is not huge
  std::vector<std::string> notes;  // what was skipped or assumed
  double read_ms = 0;              // the time to read the table
  double load_ms = 0;              // the time to read it and prepare the points

  Memo<PrincipalComponents> components;
  Memo<DeviceDataset> left_out;
};

struct Job {
  FitOptions options;
  std::shared_ptr<const DeviceDataset> dataset;
  Plan plan;
  ClusterNames cluster_names;  // those that a saved model has brought

  const Dataset& data() const { return dataset->data; }
  const Device& device() const { return dataset->device; }
  const std::vector<std::string>& notes() const { return dataset->notes; }
  // The back end that does the work now, which is the CPU once a GPU has failed.
  BackendKind working_backend() const {
    return device().takeover().empty() ? device().kind : BackendKind::cpu;
  }
  size_t k() const { return plan.starts.front().k; }
  std::optional<size_t> truth() const;  // the position of that column in the table

  // The options, with all that a saved model supplied (columns, transforms, scale, kind) written in, so that
  // they stay the same when `init` changes.
  FitOptions spelled_out() const;
};

// What a caller may already have, so that it is not made again. Each part is optional.
struct PrepareHints {
  std::shared_ptr<const Job> job;      // its data is reused where the options leave that unchanged
  PointSetPtr point_set;               // the options' source, already read
  std::optional<size_t> usual_k;       // serves where nothing gives k, which otherwise is an error
  std::optional<Scale> scale;          // in place of the one that the options would give
  std::function<void(Device&)> adapt;  // sees each device that is opened, and may wrap its back ends
};

// It changes nothing outside the job. In particular, the caller applies `options.threads`.
Job prepare_job(const FitOptions& options, const PrepareHints& hints, Progress& progress);

// The rows that `fitted` leaves out, in its units and on a device of its kind, so that they can be drawn and
// selected. They are prepared at the first call. Null if there are none.
std::shared_ptr<const DeviceDataset> left_out_points(const DeviceDataset& fitted, Progress& progress);

}  // namespace kstep
