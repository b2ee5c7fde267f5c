// Lets the CPU take over from a card that fails.
#include "engine/backends/failover.h"

#include <atomic>
#include <mutex>

#include "engine/base/errors.h"

namespace kstep {
namespace {

// Shared by all the back ends and painters of a device, on any thread.
class Switch {
 public:
  Switch(Device card, std::function<Device(Progress&)> open_spare)
      : card_(std::move(card)), open_spare_(std::move(open_spare)) {}

  const Device& card() const { return card_; }
  bool thrown() const { return thrown_; }
  std::string takeover() const { return thrown_ ? sentence_ : ""; }

  void fail(const DeviceError& error) {
    std::call_once(failed_, [&] {
      sentence_ = error.cause() + " The CPU goes on from the same step.";
      thrown_ = true;
    });
  }

  const Device& spare(Progress& progress) {
    const std::lock_guard lock(mutex_);
    if (!spare_) spare_ = open_spare_(progress);
    return *spare_;
  }

 private:
  const Device card_;
  std::function<Device(Progress&)> open_spare_;
  std::once_flag failed_;
  std::string sentence_;
  std::atomic<bool> thrown_ = false;
  std::mutex mutex_;
  std::optional<Device> spare_;
};

// A tool on the card and its stand-in on the spare, each made when it is first needed.
template <typename Tool>
class Pair {
 public:
  using Maker = std::function<std::unique_ptr<Tool>()> Device::*;

  Pair(std::shared_ptr<Switch> shared, Maker make) : switch_(std::move(shared)), make_(make) {}

  template <typename Work>
  auto attempt(Progress& progress, const Work& work) {
    try {
      if (!switch_->thrown()) return work(made(on_card_, switch_->card()));
    } catch (const DeviceError& error) {
      switch_->fail(error);
    }
    return work(made(on_spare_, switch_->spare(progress)));
  }

  template <typename Work>
  auto attempt(const Work& work) {
    Progress unwatched;
    return attempt(unwatched, work);
  }

 private:
  Tool& made(std::unique_ptr<Tool>& tool, const Device& device) {
    if (!tool) tool = (device.*make_)();
    return *tool;
  }

  std::shared_ptr<Switch> switch_;
  Maker make_;
  std::unique_ptr<Tool> on_card_;
  std::unique_ptr<Tool> on_spare_;
};

// Gaps have a state, so the changes to them are kept, to be made again on the spare.
class FailoverMinDistances final : public MinDistances {
 public:
  explicit FailoverMinDistances(Pair<Backend>& backends) : backends_(backends) {}

  void lower(std::span<const double> centre) override {
    changes_.emplace_back([copy = std::vector(centre.begin(), centre.end())](MinDistances& min_distances) {
      min_distances.lower(copy);
    });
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
  std::vector<uint32_t> winners(const WeightedSampler& sampler, size_t count) override {
    return backends_.attempt([&](Backend& backend) { return current(backend).winners(sampler, count); });
  }

 private:
  MinDistances& current(Backend& backend) {
    if (owner_ != &backend) {
      gaps_ = backend.min_distances();
      owner_ = &backend;
      made_ = 0;
    }
    for (; made_ < changes_.size(); ++made_) changes_[made_](*gaps_);
    return *gaps_;
  }

  Pair<Backend>& backends_;
  std::vector<std::function<void(MinDistances&)>> changes_;
  size_t made_ = 0;
  const Backend* owner_ = nullptr;
  std::unique_ptr<MinDistances> gaps_;
};

class FailoverBackend final : public Backend {
 public:
  explicit FailoverBackend(std::shared_ptr<Switch> shared)
      : pair_(std::move(shared), &Device::make_backend) {}

  Sums assign(const Model& centres, const Model* previous, Progress& progress) override {
    return pair_.attempt(progress,
                         [&](Backend& backend) { return backend.assign(centres, previous, progress); });
  }
  Sums moments(const Model& model, bool diagonal, Progress& progress) override {
    return pair_.attempt(progress,
                         [&](Backend& backend) { return backend.moments(model, diagonal, progress); });
  }
  Labels label(const Model& model) override {
    return pair_.attempt([&](Backend& backend) { return backend.label(model); });
  }
  std::vector<uint32_t> cross(const Model& a, const Model& b, Progress& progress) override {
    return pair_.attempt(progress, [&](Backend& backend) { return backend.cross(a, b, progress); });
  }
  std::vector<uint32_t> members(const Model& model, size_t c, size_t most, Progress& progress) override {
    return pair_.attempt(progress,
                         [&](Backend& backend) { return backend.members(model, c, most, progress); });
  }
  std::unique_ptr<MinDistances> min_distances() override {
    return std::make_unique<FailoverMinDistances>(pair_);
  }

 private:
  Pair<Backend> pair_;
};

class FailoverRasterizer final : public PointRasterizer {
 public:
  explicit FailoverRasterizer(std::shared_ptr<Switch> shared)
      : pair_(std::move(shared), &Device::make_rasterizer) {}

  PicturePtr rasterize(const RasterRequest& request) override {
    return pair_.attempt([&](PointRasterizer& rasterizer) { return rasterizer.rasterize(request); });
  }
  std::optional<uint32_t> pick(const Viewport& window, const ClusterColours& colours) override {
    return pair_.attempt([&](PointRasterizer& rasterizer) { return rasterizer.pick(window, colours); });
  }

 private:
  Pair<PointRasterizer> pair_;
};

}  // namespace

Device with_failover(Device card, std::function<Device(Progress&)> open_spare) {
  const auto shared = std::make_shared<Switch>(card, std::move(open_spare));
  card.make_backend = [shared] { return std::make_unique<FailoverBackend>(shared); };
  card.make_rasterizer = [shared] { return std::make_unique<FailoverRasterizer>(shared); };
  card.takeover = [shared] { return shared->takeover(); };
  return card;
}

}  // namespace kstep
