// Holds CUDA to the contract of all back ends, and tests what only it has. Skipped where there is no GPU.
#define CATCH_CONFIG_EXTERNAL_INTERFACES
#include <cstdlib>

#include "engine/backends/cuda/cuda.h"
#include "tests/engine/offscreen_view.h"
#include "tests/support/catch.h"

namespace kstep::test {

const std::vector<std::string>& backends() {
  static const std::vector<std::string> names{"cuda"};
  return names;
}

namespace {

// Catch2 2 cannot skip a test, but CTest can skip a program.
struct NeedsGpu : TestListener {
  using TestListener::TestListener;

  void testRunStarting(const Catch::TestRunInfo& /*run*/) override {
    if (cuda::probe().usable) return;
    std::printf("Skipped: %s\n", cuda::probe().details.c_str());
    std::exit(77);
  }
};
CATCH_REGISTER_LISTENER(NeedsGpu)

TEST_CASE("interop and the host copy give the very same picture") {
  Rig rig(GENERATE("blobs:n=2000", "blobs:n=900000,k=16") + std::string(" --backend cuda --max-iter 2"));
  const StepPtr step = rig.fit().last;
  const auto draw = [&](const char* interop) {
    setenv("KSTEP_INTEROP", interop, 1);
    OffscreenView screen(rig);
    Image image = screen.draw(step);
    unsetenv("KSTEP_INTEROP");
    CHECK(screen.picture->on_device);
    return std::pair{std::move(image), screen.renderer.route()};
  };
  const auto [direct, route] = draw("1");
  const auto [copied, copied_route] = draw("0");
  CAPTURE(route.why_not);
  CHECK(route.interop);
  CHECK_FALSE(copied_route.interop);
  CHECK(largest_difference(direct, copied) == 0);
}

TEST_CASE("a pass too long for one launch gives what the CPU gives, and can be cancelled") {
  const std::string words =
      GENERATE("blobs:n=600001,d=40 -k 4000", "blobs:n=300001,d=70 -k 4000",
               "blobs:n=2500001 -k 4000 --model gmm", "blobs:n=400001,d=24 -k 400 --model gmm") +
      std::string(" --init first --reg 0.01 --kmeans-iter 0 --max-iter 1 --backend ");
  CAPTURE(words);
  Rig gpu(words + "cuda");
  const Outcome got = gpu.fit();
  const Outcome want = Rig(words + "cpu").fit();
  CHECK(got.score() == Approx(want.score()).epsilon(1e-6));
  CHECK_THAT(got.last->model->means, Catch::Matchers::Approx(want.last->model->means).margin(1e-4));
  const Model& model = *got.last->model;
  gpu.progress.cancel();
  CHECK_THROWS_AS(model.is_mixture() ? gpu.backend->moments(model, false, gpu.progress)
                                     : gpu.backend->assign(model, nullptr, gpu.progress),
                  Cancelled);
}

TEST_CASE("data too large for the GPU is refused at once, with the bytes needed and free") {
  CHECK_THROWS_WITH(Rig("blobs:n=4e9,d=1000 --backend cuda"),
                    Contains("16 TB") && Contains("free") && Contains("--backend cpu"));
}

}  // namespace
}  // namespace kstep::test
