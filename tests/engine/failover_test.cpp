// What happens when a GPU fails. Here the CPU plays its part; tests/gpu makes the real CUDA back end fail.
#include "engine/backends/failover.h"

#include "engine/base/errors.h"
#include "tests/support/catch.h"
#include "tests/support/rig.h"

namespace kstep::test {
namespace {

// Lets so many calls pass, and fails every later one.
struct Countdown {
  void tick() {
    if (calls_left-- <= 0) throw DeviceError("The GPU is gone.", "Find it.");
  }

  int calls_left;
};

class FailingMinDistances final : public MinDistances {
 public:
  FailingMinDistances(std::unique_ptr<MinDistances> min_distances, Countdown& countdown)
      : inner_(std::move(min_distances)), countdown_(countdown) {}

  void lower(std::span<const double> centroid) override { checked().lower(centroid); }
  void measure(const Model& labelling, const Model& targets) override {
    checked().measure(labelling, targets);
  }
  std::vector<double> totals_with(const Model& candidates) override {
    return checked().totals_with(candidates);
  }
  double total_of_roots() override { return checked().total_of_roots(); }
  std::vector<uint32_t> sample_points(const WeightedSampler& sampler, size_t count) override {
    return checked().sample_points(sampler, count);
  }

 private:
  MinDistances& checked() {
    countdown_.tick();
    return *inner_;
  }

  std::unique_ptr<MinDistances> inner_;
  Countdown& countdown_;
};

class FailingBackend final : public Backend {
 public:
  FailingBackend(std::unique_ptr<Backend> backend, Countdown& countdown)
      : inner_(std::move(backend)), countdown_(countdown) {}

  Sums assign(const Model& centroids, const Model* previous, Progress& progress) override {
    return checked().assign(centroids, previous, progress);
  }
  Sums moments(const Model& model, bool diagonal, Progress& progress) override {
    return checked().moments(model, diagonal, progress);
  }
  Labels label(const Model& model) override { return checked().label(model); }
  std::vector<uint32_t> cross(const Model& a, const Model& b, Progress& progress) override {
    return checked().cross(a, b, progress);
  }
  std::vector<uint32_t> members(const Model& model, size_t c, size_t most, Progress& progress) override {
    return checked().members(model, c, most, progress);
  }
  std::unique_ptr<MinDistances> min_distances() override {
    return std::make_unique<FailingMinDistances>(checked().min_distances(), countdown_);
  }

 private:
  Backend& checked() {
    countdown_.tick();
    return *inner_;
  }

  std::unique_ptr<Backend> inner_;
  Countdown& countdown_;
};

TEST_CASE("a run comes to the same end, whichever call to the GPU is the first to fail") {
  Rig rig(
      "blobs:n=3000,k=5,d=3,spread=4 --model gmm --kmeans-iter 3 --max-iter 3 --stop distance:0 --backend "
      "cpu");
  const Outcome want = rig.fit();
  int calls = 0;
  for (bool failed = true; failed; ++calls) {
    CAPTURE(calls);
    Countdown countdown{calls};
    int fallbacks_opened = 0;
    Device gpu = rig.job.device();
    gpu.make_backend = [&] {
      return std::make_unique<FailingBackend>(rig.job.device().make_backend(), countdown);
    };
    const Device device = with_failover(gpu, [&](Progress&) {
      ++fallbacks_opened;
      return rig.job.device();
    });
    const std::unique_ptr<Backend> backend = device.make_backend();
    FitContext fit_context{rig.data(), *backend, rig.progress};
    const Outcome got = fit(rig.job.plan, fit_context).best;
    CHECK(*got.first->model == *want.first->model);
    CHECK(*got.last->model == *want.last->model);
    failed = countdown.calls_left < 0;
    CHECK(fallbacks_opened == (failed ? 1 : 0));
    CHECK(device.takeover() == (failed ? "The GPU is gone. The CPU goes on from the same step." : ""));
  }
  CHECK(calls > 25);  // three calls for each of four k-means++ draws, four for each assignment, and EM
}

}  // namespace
}  // namespace kstep::test
