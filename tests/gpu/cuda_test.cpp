// Holds CUDA to the contract of all back ends, and tests what only it has. Skipped where there is no GPU.
#define CATCH_CONFIG_EXTERNAL_INTERFACES
#include <fmt/format.h>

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

TEST_CASE("wide k-means has the CPU's bits, whether or not a chunk of centroids fits into shared memory") {
  const std::string words =
      GENERATE("blobs:n=5001,d=300,spread=17", "blobs:n=3001,d=1000,spread=32", "uniform:n=2001,d=2000") +
      std::string(" -k 200 --init first --max-iter 3 --backend ");
  CAPTURE(words);
  const Outcome got = Rig(words + "cuda").fit();
  const Outcome want = Rig(words + "cpu").fit();
  CHECK((got.last->model->means == want.last->model->means));
  CHECK(got.last->measures.changed == want.last->measures.changed);
  CHECK(got.score() == want.score());
}

TEST_CASE("wide k-means has the CPU's bits, whether or not it predicted the centroids") {
  // A pass over these takes several batches.
  const std::string words = "blobs:n=200001,d=40,spread=12 -k 150 --init first --max-iter 0 --backend ";
  Rig gpu(words + "cuda");
  Rig cpu(words + "cpu");
  std::vector<Model> models{*gpu.fit().last->model};
  const auto iterate = [&](int count) {
    for (int i = 0; i < count; ++i) {
      CAPTURE(models.size());
      const Model* previous = models.size() > 1 ? &models[models.size() - 2] : nullptr;
      const Sums got = gpu.backend->assign(models.back(), previous, gpu.progress);
      const Sums want = cpu.backend->assign(models.back(), previous, cpu.progress);
      CHECK((got.means == want.means));
      CHECK(got.sizes == want.sizes);
      CHECK(got.changed == want.changed);
      CHECK((previous == nullptr || want.changed > 0));  // or a wrong pass might do no harm
      models.push_back({.d = models.back().d, .means = want.means});
    }
  };
  iterate(4);
  SECTION("a centroid is moved") { models.back().means[0] += 1; }
  SECTION("an earlier step is taken again") { models.resize(3); }
  SECTION("a new run starts from the predicted centroids") { models = {models.back()}; }
  SECTION("a smaller model, which is not wide, comes between") {
    const Model few{.d = 40, .means = {models[0].means.begin(), models[0].means.begin() + 120}};
    CHECK(gpu.backend->assign(few, nullptr, gpu.progress).sizes ==
          cpu.backend->assign(few, nullptr, cpu.progress).sizes);
  }
  SECTION("another pass is cancelled") {
    Progress cancelled;
    cancelled.cancel();
    CHECK_THROWS_AS(gpu.backend->assign(models[0], nullptr, cancelled), Cancelled);
  }
  SECTION("other passes come between") {
    gpu.backend->moments(models.back(), true, gpu.progress);
    gpu.backend->cross(models[0], models[1], gpu.progress);
  }
  iterate(4);
}

TEST_CASE("the GPU holds at most 1.6 times wide points, and 32 bytes for each") {
  const auto [d, k] = GENERATE(table<uint64_t, int>({{33, 64}, {128, 256}}));
  constexpr uint64_t kPoints = 1'000'000;
  const uint64_t before = cuda::memory_use().held;
  Rig(fmt::format("blobs:n={},d={} -k {} --init first --max-iter 3 --backend cuda", kPoints, d, k)).fit();
  const uint64_t peak = cuda::memory_use().peak - before;
  CHECK(peak > kPoints * 6 * d);  // or the points were not kept in half precision
  CHECK(peak < kPoints * (4 * d * 16 / 10 + 32));
}

TEST_CASE("labels and pictures that take several launches are those of the CPU") {
  const std::string words = "uniform:n=400001,d=70 -k 4000 --init first --max-iter 0 --backend ";
  Rig gpu(words + "cuda");
  Rig cpu(words + "cpu");
  const StepPtr step = gpu.fit().last;
  CHECK((gpu.backend->label(*step->model).clusters == cpu.backend->label(*step->model).clusters));
  const Image expected = OffscreenView(cpu).draw(step);
  OffscreenView screen(gpu);
  CHECK(largest_difference(screen.draw(step), expected) == 0);

  RasterRequest request = screen.picture->request;
  request.now.codes[7] = kHiddenCode;
  CHECK(gpu.job.device().make_rasterizer()->rasterize(request)->counts.visible ==
        screen.picture->counts.visible - step->sums->sizes[7]);
}

TEST_CASE("labels and shaded pictures under many wide centroids are those of the CPU") {
  const std::string words =
      fmt::format("blobs:n={},d=45,spread=7 -k 131 --init first --max-iter 1 --backend ",
                  GENERATE(3001, 60001));  // as sprites, and as bins
  Rig gpu(words + "cuda");
  Rig cpu(words + "cpu");
  const Outcome outcome = cpu.fit();
  Model tied = *outcome.last->model;
  std::ranges::copy(tied.mean(5), &tied.means[130 * tied.d]);
  std::ranges::copy(tied.mean(70), &tied.means[9 * tied.d]);
  const Model& first = *outcome.first->model;
  CHECK((gpu.backend->label(tied).clusters == cpu.backend->label(tied).clusters));
  CHECK((gpu.backend->cross(first, tied, gpu.progress) == cpu.backend->cross(first, tied, cpu.progress)));
  CHECK(gpu.backend->members(tied, 9, 20, gpu.progress) == cpu.backend->members(tied, 9, 20, cpu.progress));
  const auto draw = [&](const Rig& rig) {
    OffscreenView screen(rig);
    screen.view.colouring = Colouring::uncertainty;  // which shows the second nearest centroid too
    return screen.draw(outcome.last);
  };
  CHECK(largest_difference(draw(gpu), draw(cpu)) == 0);
}

TEST_CASE("data too large for the GPU is refused at once, with the bytes needed and free") {
  CHECK_THROWS_WITH(Rig("blobs:n=4e9,d=1000 --backend cuda"),
                    Contains("16 TB") && Contains("free") && Contains("--backend cpu"));
}

}  // namespace
}  // namespace kstep::test
