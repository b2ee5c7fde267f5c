// Holds CUDA to the contract of all back ends, and tests what only it has. Skipped where there is no card.
#define CATCH_CONFIG_EXTERNAL_INTERFACES
#include <cstdlib>

#include "engine/backends/cuda/cuda.h"
#include "engine/backends/cuda/kernels.h"
#include "tests/engine/studio.h"
#include "tests/support/catch.h"

namespace kstep::test {

const std::vector<std::string>& backends() {
  static const std::vector<std::string> names{"cuda"};
  return names;
}

namespace {

// Catch2 2 cannot skip a test, but CTest can skip a program.
struct NeedsCard : TestListener {
  using TestListener::TestListener;

  void testRunStarting(const Catch::TestRunInfo& /*run*/) override {
    if (cuda::probe().usable) return;
    std::printf("Skipped: %s\n", cuda::probe().details.c_str());
    std::exit(77);
  }
};
CATCH_REGISTER_LISTENER(NeedsCard)

TEST_CASE("interop and the host copy give the very same picture") {
  Rig rig(GENERATE("blobs:n=2000", "blobs:n=900000,k=16") + std::string(" --backend cuda --max-iter 2"));
  const StepPtr step = rig.fit().last;
  const auto draw = [&](const char* interop) {
    setenv("KSTEP_INTEROP", interop, 1);
    Studio studio(rig);
    Image image = studio.draw(step);
    unsetenv("KSTEP_INTEROP");
    CHECK(studio.picture->on_device);
    return std::pair{std::move(image), studio.renderer.route()};
  };
  const auto [direct, route] = draw("1");
  const auto [copied, detour] = draw("0");
  CAPTURE(route.why_not);
  CHECK(route.interop);
  CHECK_FALSE(detour.interop);
  CHECK(largest_difference(direct, copied) == 0);
}

TEST_CASE("a pass too long for one launch gives what the CPU gives, and can be cancelled") {
  const std::string words = GENERATE("blobs:n=600001,d=40 -k 4000", "blobs:n=2500001 -k 4000 --model gmm",
                                     "blobs:n=400001,d=24 -k 400 --model gmm") +
                            std::string(" --init first --reg 0.01 --kmeans-iter 0 --max-iter 1 --backend ");
  CAPTURE(words);
  Rig card(words + "cuda");
  const Outcome got = card.fit();
  const Outcome want = Rig(words + "cpu").fit();
  CHECK(got.score() == Approx(want.score()).epsilon(1e-6));
  CHECK_THAT(got.last->model->means, Catch::Matchers::Approx(want.last->model->means).margin(1e-4));
  const Model& model = *got.last->model;
  card.progress.cancel();
  CHECK_THROWS_AS(model.is_mixture() ? card.backend->moments(model, false, card.progress)
                                     : card.backend->assign(model, nullptr, card.progress),
                  Cancelled);
}

// Steps a little on the card, lets `fail` do its harm, and then goes on.
void check_takeover(const std::function<void()>& fail, const char* cause) {
  const std::string words = "blobs:n=3e6,k=7 --stop distance:0 --max-iter 4 --init first --backend ";
  Rig rig(words + "cuda");
  StepPtr step =
      first_step(rig.data(), rig.job.plan.settings, choose_start(rig.job.plan.starts[0], rig.fitter));
  for (int i = 0; i < 3; ++i) step = next_step(*step, rig.fitter);
  CHECK(rig.job.working_backend() == BackendKind::cuda);
  Studio studio(rig);
  studio.draw(step);
  fail();
  while (!step->is_last()) step = next_step(*step, rig.fitter);
  CHECK_THAT(rig.job.device().takeover(), Contains(cause) && Contains("CPU"));
  CHECK(*step->model == *Rig(words + "cpu").fit().last->model);
  studio.draw(step);
  CHECK_FALSE(studio.picture->on_device);
}

// These disturb whatever else uses the card, and the second can leave its driver unable to draw, so each runs
// only when its tag is named.
TEST_CASE("the CPU takes over when the card's memory runs out in mid-run", "[.exhausting]") {
  std::vector<cuda::Memory> hoard;
  const auto exhaust = [&] {
    for (size_t bytes = size_t{1} << 36; bytes >= size_t{1} << 21;) {
      try {
        hoard.push_back(cuda::allocate(bytes));
      } catch (const DeviceError&) {
        bytes /= 2;
      }
    }
  };
  check_takeover(exhaust, "out of memory");
}

TEST_CASE("the CPU takes over after a kernel has crashed", "[.fatal]") {
  const auto crash = [] {
    const cuda::Stream stream;
    cuda::reset_gaps(stream, {nullptr, nullptr, 1, 1}, nullptr);
    CHECK_THROWS_AS(stream.wait(), DeviceError);
  };
  check_takeover(crash, "illegal memory access");
}

TEST_CASE("data too large for the card is refused at once, with the bytes needed and free") {
  CHECK_THROWS_WITH(Rig("blobs:n=4e9,d=1000 --backend cuda"),
                    Contains("16 TB") && Contains("free") && Contains("--backend cpu"));
}

}  // namespace
}  // namespace kstep::test
