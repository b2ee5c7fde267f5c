// What happens when a card fails. The CPU stands in for it here; tests/gpu has real failures.
#include "engine/backends/failover.h"

#include "engine/base/errors.h"
#include "tests/support/catch.h"
#include "tests/support/rig.h"

namespace kstep::test {
namespace {

// Fails for good after so many calls.
struct Fuse {
  void burn() {
    if (calls_left-- <= 0) throw DeviceError("The card is gone.", "Find it.");
  }

  int calls_left;
};

class FusedGaps final : public MinDistances {
 public:
  FusedGaps(std::unique_ptr<MinDistances> min_distances, Fuse& fuse)
      : gaps_(std::move(min_distances)), fuse_(fuse) {}

  void lower(std::span<const double> centre) override { live().lower(centre); }
  void measure(const Model& labelling, const Model& targets) override { live().measure(labelling, targets); }
  std::vector<double> totals_with(const Model& candidates) override { return live().totals_with(candidates); }
  double total_of_roots() override { return live().total_of_roots(); }
  std::vector<uint32_t> winners(const WeightedSampler& sampler, size_t count) override {
    return live().winners(sampler, count);
  }

 private:
  MinDistances& live() {
    fuse_.burn();
    return *gaps_;
  }

  std::unique_ptr<MinDistances> gaps_;
  Fuse& fuse_;
};

class FusedBackend final : public Backend {
 public:
  FusedBackend(std::unique_ptr<Backend> backend, Fuse& fuse) : backend_(std::move(backend)), fuse_(fuse) {}

  Sums assign(const Model& centres, const Model* previous, Progress& progress) override {
    return live().assign(centres, previous, progress);
  }
  Sums moments(const Model& model, bool diagonal, Progress& progress) override {
    return live().moments(model, diagonal, progress);
  }
  Labels label(const Model& model) override { return live().label(model); }
  std::vector<uint32_t> cross(const Model& a, const Model& b, Progress& progress) override {
    return live().cross(a, b, progress);
  }
  std::vector<uint32_t> members(const Model& model, size_t c, size_t most, Progress& progress) override {
    return live().members(model, c, most, progress);
  }
  std::unique_ptr<MinDistances> min_distances() override {
    return std::make_unique<FusedGaps>(live().min_distances(), fuse_);
  }

 private:
  Backend& live() {
    fuse_.burn();
    return *backend_;
  }

  std::unique_ptr<Backend> backend_;
  Fuse& fuse_;
};

TEST_CASE("a run comes to the same end, whichever call to the card is the first to fail") {
  Rig rig(
      "blobs:n=3000,k=5,d=3,spread=4 --model gmm --kmeans-iter 3 --max-iter 3 --stop distance:0 --backend "
      "cpu");
  const Outcome want = rig.fit();
  int calls = 0;
  for (bool failed = true; failed; ++calls) {
    CAPTURE(calls);
    Fuse fuse{calls};
    int spares = 0;
    Device card = rig.job.device();
    card.make_backend = [&] { return std::make_unique<FusedBackend>(rig.job.device().make_backend(), fuse); };
    const Device device = with_failover(card, [&](Progress&) {
      ++spares;
      return rig.job.device();
    });
    const std::unique_ptr<Backend> backend = device.make_backend();
    Fitter fitter{rig.data(), *backend, rig.progress};
    const Outcome got = fit(rig.job.plan, fitter).best;
    CHECK(*got.first->model == *want.first->model);
    CHECK(*got.last->model == *want.last->model);
    failed = fuse.calls_left < 0;
    CHECK(spares == (failed ? 1 : 0));
    CHECK(device.takeover() == (failed ? "The card is gone. The CPU goes on from the same step." : ""));
  }
  CHECK(calls > 25);  // four picks of three calls, four assignments of four, and EM
}

}  // namespace
}  // namespace kstep::test
