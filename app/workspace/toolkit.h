// A worker's own back end and painter, over points that all workers share.
#pragma once

#include "app/workspace/job.h"

namespace kstep {

// Each is made when it is first needed, on the worker, and used there alone.
class Toolkit {
 public:
  explicit Toolkit(std::shared_ptr<const Loaded> loaded) : loaded_(std::move(loaded)) {}

  // On the owning thread: makes `kit` one for these points, if it is not yet.
  static const std::shared_ptr<Toolkit>& fit_to(std::shared_ptr<Toolkit>& kit,
                                                const std::shared_ptr<const Loaded>& loaded) {
    if (!kit || kit->loaded_ != loaded) kit = std::make_shared<Toolkit>(loaded);
    return kit;
  }

  const Dataset& data() const { return loaded_->data; }
  Fitter fitter(Progress& progress) {
    if (!backend_) backend_ = loaded_->device.make_backend();
    return {data(), *backend_, progress};
  }
  Painter& painter() {
    if (!painter_) painter_ = loaded_->device.make_painter();
    return *painter_;
  }

 private:
  std::shared_ptr<const Loaded> loaded_;
  std::unique_ptr<Backend> backend_;
  std::unique_ptr<Painter> painter_;
};

}  // namespace kstep
