// A worker's own back end and rasterizer, over points that all workers share.
#pragma once

#include "engine/job/job.h"

namespace kstep {

// Each is made when it is first needed, on the worker, and used there alone.
class ComputeContext {
 public:
  explicit ComputeContext(std::shared_ptr<const DeviceDataset> dataset) : dataset_(std::move(dataset)) {}

  // On the owning thread: replaces `compute` unless it is already for this dataset.
  static const std::shared_ptr<ComputeContext>& ensure(std::shared_ptr<ComputeContext>& compute,
                                                       const std::shared_ptr<const DeviceDataset>& dataset) {
    if (!compute || compute->dataset_ != dataset) compute = std::make_shared<ComputeContext>(dataset);
    return compute;
  }

  const Dataset& data() const { return dataset_->data; }
  FitContext fit_context(Progress& progress) {
    if (!backend_) backend_ = dataset_->device.make_backend();
    return {data(), *backend_, progress};
  }
  PointRasterizer& rasterizer() {
    if (!rasterizer_) rasterizer_ = dataset_->device.make_rasterizer();
    return *rasterizer_;
  }

 private:
  std::shared_ptr<const DeviceDataset> dataset_;
  std::unique_ptr<Backend> backend_;
  std::unique_ptr<PointRasterizer> rasterizer_;
};

}  // namespace kstep
