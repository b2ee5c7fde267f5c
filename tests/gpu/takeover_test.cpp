// The CPU's takeover from the real CUDA back end. The failures are injected in software, so the GPU comes to
// no harm. Each test fails the first checked CUDA call, then the second, and so on until the work ends before
// the failure.
#include <cstring>
#include <optional>

#include "engine/backends/cuda/cuda.h"
#include "engine/backends/cuda/runtime.h"
#include "tests/support/catch.h"
#include "tests/support/rig.h"

namespace kstep::test {
namespace {

// All of the points in 160 × 120 bins, coloured by `model`.
RasterRequest whole_view(const Dataset& data, const ModelPtr& model) {
  const auto plane = std::make_shared<const Plane>(column_plane(data, 0, 1));
  const auto bins_per_unit = [](const Axis& axis, double bins) {
    return static_cast<float>(bins / (axis.high - axis.low));
  };
  return {.viewport = {.plane = plane,
                       .origin = {static_cast<float>(plane->x.low), static_cast<float>(plane->y.low)},
                       .bins_per_unit = {bins_per_unit(plane->x, 160), bins_per_unit(plane->y, 120)},
                       .width = 160,
                       .height = 120},
          .now = ClusterColours::of(model)};
}

TEST_CASE("a fit gives the CPU's result, whichever CUDA call is the first to fail") {
  // k-means has the same bits on both devices, and EM agrees to within rounding.
  const auto [data, margin] = GENERATE(table<std::string, double>({
      {"blobs:n=9001,k=4", 0},
      {"blobs:n=5001,k=9,d=7", 0},
      {"blobs:n=9001,k=4 --model gmm --kmeans-iter 1 --init first", 1e-4},
      {"blobs:n=5001,k=4,d=5 --model gmm --kmeans-iter 1 --init first", 1e-4},
  }));
  const std::string words = data + " --max-iter 3 --backend ";
  const Outcome want = Rig(words + "cpu").fit();
  int calls = 0;
  for (bool failed = true; failed; ++calls) {
    CAPTURE(data, calls);
    Rig rig(words + "cuda");
    const cuda::InjectedFailure failure(calls);
    const Outcome got = rig.fit();
    failed = failure.happened();
    CHECK(got.first->model->means == want.first->model->means);
    CHECK_THAT(got.last->model->means,
               Catch::Matchers::Approx(want.last->model->means).epsilon(0).margin(margin));
    CHECK(rig.job.working_backend() == (failed ? BackendKind::cpu : BackendKind::cuda));
    if (failed) CHECK_THAT(rig.job.device().takeover(), Contains("CUDA failed while") && Contains("CPU"));
  }
  CHECK(calls > 8);  // at least two passes, each with an upload, two launches and a wait
}

TEST_CASE("a picture is the CPU's and the fit goes on, whichever CUDA call fails while rasterizing") {
  // As sprites and as bins, with tiles and without.
  const std::string data =
      GENERATE("blobs:n=2000,k=4", "blobs:n=2000,k=4,d=3", "blobs:n=70000,k=4", "blobs:n=70000,k=4,d=3");
  const std::string words = data + " --init first --max-iter 2 --backend ";
  Rig cpu(words + "cpu");
  const ModelPtr model = cpu.fit().last->model;
  const RasterRequest request = whole_view(cpu.data(), model);
  const PicturePtr want = cpu.job.device().make_rasterizer()->rasterize(request);
  REQUIRE(want->counts.visible > cpu.data().n() * 9 / 10);
  int calls = 0;
  for (bool failed = true; failed; ++calls) {
    CAPTURE(data, calls);
    Rig rig(words + "cuda");
    const std::unique_ptr<PointRasterizer> rasterizer = rig.job.device().make_rasterizer();
    PicturePtr got;
    {
      const cuda::InjectedFailure failure(calls);
      got = rasterizer->rasterize(request);
      failed = failure.happened();
    }
    REQUIRE(got->on_device == !failed);
    REQUIRE(got->bytes() == want->bytes());
    if (failed) CHECK(std::memcmp(got->data.get(), want->data.get(), want->bytes()) == 0);
    CHECK(rig.fit().last->model->means == model->means);
    CHECK(rig.job.working_backend() == (failed ? BackendKind::cpu : BackendKind::cuda));
  }
  CHECK(calls > 5);
}

TEST_CASE("an automatic choice ends on the CPU, whichever CUDA call fails while uploading") {
  const std::string data = GENERATE("blobs:n=9001,k=4", "blobs:n=9001,k=4,d=3");
  const std::string words = data + " --init first --max-iter 2 --backend ";
  const Outcome want = Rig(words + "cpu").fit();
  int calls = 0;
  for (bool failed = true; failed; ++calls) {
    CAPTURE(data, calls);
    std::optional<Rig> rig;
    {
      const cuda::InjectedFailure failure(calls);
      rig.emplace(words + "auto");
      failed = failure.happened();
    }
    CHECK(rig->job.device().kind == (failed ? BackendKind::cpu : BackendKind::cuda));
    CHECK(rig->fit().last->model->means == want.last->model->means);
    if (!failed) continue;
    REQUIRE_FALSE(rig->job.notes().empty());
    CHECK_THAT(rig->job.notes().back(), Contains("the CPU takes over, because CUDA failed while"));
  }
  CHECK(calls > 5);
}

TEST_CASE("a failed upload is an error if CUDA was asked for by name") {
  const cuda::InjectedFailure failure(2);
  CHECK_THROWS_WITH(Rig("blobs:n=9001,k=4 --backend cuda"),
                    Contains("CUDA failed while") && Contains("--backend cpu"));
}

// This failure is real. It disturbs whatever else uses the GPU, so it runs only when its tag is named.
TEST_CASE("the CPU takes over when the GPU's memory runs out in mid-run", "[.exhausting]") {
  const std::string words = "blobs:n=3e6,k=7 --stop distance:0 --max-iter 4 --init first --backend ";
  Rig rig(words + "cuda");
  StepPtr step =
      first_step(rig.data(), rig.job.plan.settings, choose_start(rig.job.plan.starts[0], rig.fit_context));
  for (int i = 0; i < 3; ++i) step = next_step(*step, rig.fit_context);
  const std::unique_ptr<PointRasterizer> rasterizer = rig.job.device().make_rasterizer();
  CHECK(rasterizer->rasterize(whole_view(rig.data(), step->model))->on_device);

  std::vector<cuda::Memory> hoard;
  for (size_t bytes = size_t{1} << 36; bytes >= size_t{1} << 21;) {
    try {
      hoard.push_back(cuda::allocate(bytes));
    } catch (const DeviceError&) {
      bytes /= 2;
    }
  }
  while (!step->is_last()) step = next_step(*step, rig.fit_context);
  CHECK_THAT(rig.job.device().takeover(), Contains("out of memory") && Contains("CPU"));
  CHECK(*step->model == *Rig(words + "cpu").fit().last->model);
  CHECK_FALSE(rasterizer->rasterize(whole_view(rig.data(), step->model))->on_device);
}

}  // namespace
}  // namespace kstep::test
