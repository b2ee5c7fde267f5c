// Lets the CPU take over from a GPU that fails.
#include "engine/backends/failover.h"

#include <atomic>
#include <mutex>

#include "engine/base/errors.h"

namespace kstep {
namespace {

// Whether the GPU has failed, and the device that replaces it. All back ends and rasterizers of a device
// share one, from any thread.
class FailoverState {
 public:
  FailoverState(Device gpu, std::function<Device(Progress&)> open_fallback)
      : gpu_(std::move(gpu)), open_fallback_(std::move(open_fallback)) {}

  const Device& gpu() const { return gpu_; }
  bool has_failed() const { return has_failed_; }
  std::string takeover() const { return has_failed_ ? message_ : ""; }

  void fail(const DeviceError& error) {
    std::call_once(first_failure_, [&] {
      message_ = error.cause() + " The CPU goes on from the same step.";
      has_failed_ = true;
    });
  }

  const Device& fallback(Progress& progress) {
    const std::lock_guard lock(mutex_);
    if (!fallback_) fallback_ = open_fallback_(progress);
    return *fallback_;
  }

 private:
  const Device gpu_;
  std::function<Device(Progress&)> open_fallback_;
  std::once_flag first_failure_;
  std::string message_;
  std::atomic<bool> has_failed_ = false;
  std::mutex mutex_;
  std::optional<Device> fallback_;
};

// A Backend or a PointRasterizer on the GPU, and its counterpart on the fallback. Each is made on first use.
template <typename Worker>
class WithFallback {
 public:
  using Factory = std::function<std::unique_ptr<Worker>()> Device::*;

  WithFallback(std::shared_ptr<FailoverState> state, Factory make) : state_(std::move(state)), make_(make) {}

  // Returns work(worker), from the GPU if that succeeds, and otherwise from the fallback.
  template <typename Work>
  auto attempt(Progress& progress, const Work& work) {
    try {
      if (!state_->has_failed()) return work(get_or_make(on_gpu_, state_->gpu()));
    } catch (const DeviceError& error) {
      state_->fail(error);
    }
    return work(get_or_make(on_fallback_, state_->fallback(progress)));
  }

  template <typename Work>
  auto attempt(const Work& work) {
    Progress unwatched;
    return attempt(unwatched, work);
  }

 private:
  Worker& get_or_make(std::unique_ptr<Worker>& worker, const Device& device) {
    if (!worker) worker = (device.*make_)();
    return *worker;
  }

  std::shared_ptr<FailoverState> state_;
  Factory make_;
  std::unique_ptr<Worker> on_gpu_;
  std::unique_ptr<Worker> on_fallback_;
};

// MinDistances has state on the device, which a failure loses. So each change is logged, and the log is
// replayed on whichever back end answers the next query.
class FailoverMinDistances final : public MinDistances {
 public:
  explicit FailoverMinDistances(WithFallback<Backend>& backends) : backends_(backends) {}

  void lower(std::span<const double> centroid) override {
    changes_.emplace_back([copy = std::vector(centroid.begin(), centroid.end())](
                              MinDistances& min_distances) { min_distances.lower(copy); });
  }
  void measure(const Model& labelling, const Model& targets) override {
    changes_.emplace_back([=](MinDistances& min_distances) { min_distances.measure(labelling, targets); });
  }
  std::vector<double> totals_with(const Model& candidates) override {
    return backends_.attempt([&](Backend& backend) { return current(backend).totals_with(candidates); });
  }
  double total_of_roots() override {
    return backends_.attempt([&](Backend& backend) { return current(backend).total_of_roots(); });
  }
  std::vector<uint32_t> sample_points(const WeightedSampler& sampler, size_t count) override {
    return backends_.attempt(
        [&](Backend& backend) { return current(backend).sample_points(sampler, count); });
  }

 private:
  // The distances on `backend`, with every logged change applied.
  MinDistances& current(Backend& backend) {
    if (owner_ != &backend) {
      distances_ = backend.min_distances();
      owner_ = &backend;
      applied_ = 0;
    }
    for (; applied_ < changes_.size(); ++applied_) changes_[applied_](*distances_);
    return *distances_;
  }

  WithFallback<Backend>& backends_;
  std::vector<std::function<void(MinDistances&)>> changes_;
  size_t applied_ = 0;
  const Backend* owner_ = nullptr;
  std::unique_ptr<MinDistances> distances_;
};

class FailoverBackend final : public Backend {
 public:
  explicit FailoverBackend(std::shared_ptr<FailoverState> state)
      : workers_(std::move(state), &Device::make_backend) {}

  Sums assign(const Model& centroids, const Model* previous, Progress& progress) override {
    return workers_.attempt(progress,
                            [&](Backend& backend) { return backend.assign(centroids, previous, progress); });
  }
  Sums moments(const Model& model, bool diagonal, Progress& progress) override {
    return workers_.attempt(progress,
                            [&](Backend& backend) { return backend.moments(model, diagonal, progress); });
  }
  Labels label(const Model& model) override {
    return workers_.attempt([&](Backend& backend) { return backend.label(model); });
  }
  std::vector<uint32_t> cross(const Model& a, const Model& b, Progress& progress) override {
    return workers_.attempt(progress, [&](Backend& backend) { return backend.cross(a, b, progress); });
  }
  std::vector<uint32_t> members(const Model& model, size_t c, size_t most, Progress& progress) override {
    return workers_.attempt(progress,
                            [&](Backend& backend) { return backend.members(model, c, most, progress); });
  }
  std::unique_ptr<MinDistances> min_distances() override {
    return std::make_unique<FailoverMinDistances>(workers_);
  }

 private:
  WithFallback<Backend> workers_;
};

class FailoverRasterizer final : public PointRasterizer {
 public:
  explicit FailoverRasterizer(std::shared_ptr<FailoverState> state)
      : workers_(std::move(state), &Device::make_rasterizer) {}

  PicturePtr rasterize(const RasterRequest& request) override {
    return workers_.attempt([&](PointRasterizer& rasterizer) { return rasterizer.rasterize(request); });
  }
  std::optional<uint32_t> pick(const Viewport& window, const ClusterColours& colours) override {
    return workers_.attempt([&](PointRasterizer& rasterizer) { return rasterizer.pick(window, colours); });
  }
  RowSet rows_within(const Outline& outline, const ClusterColours& colours) override {
    return workers_.attempt(
        [&](PointRasterizer& rasterizer) { return rasterizer.rows_within(outline, colours); });
  }

 private:
  WithFallback<PointRasterizer> workers_;
};

}  // namespace

Device with_failover(Device gpu, std::function<Device(Progress&)> open_fallback) {
  const auto state = std::make_shared<FailoverState>(gpu, std::move(open_fallback));
  gpu.make_backend = [state] { return std::make_unique<FailoverBackend>(state); };
  gpu.make_rasterizer = [state] { return std::make_unique<FailoverRasterizer>(state); };
  gpu.takeover = [state] { return state->takeover(); };
  return gpu;
}

}  // namespace kstep
