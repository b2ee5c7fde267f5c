// The CPU's vector kernels, on each instruction set that this machine has, against the scalar formulas.
#include <fmt/format.h>
#include <hwy/targets.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cmath>
#include <fstream>

#include "engine/backends/float32/exact_sums.h"
#include "engine/backends/float32/packed_model.h"
#include "engine/raster/point_rasterizer.h"
#include "tests/support/catch.h"
#include "tests/support/rig.h"

namespace kstep::test {
namespace {

// Keeps Highway from choosing any of these instruction sets, for as long as it lives.
struct Without {
  explicit Without(int64_t targets) { hwy::DisableTargets(targets); }
  ~Without() { hwy::DisableTargets(0); }
  Without(const Without&) = delete;
  Without& operator=(const Without&) = delete;
};

// Each leaves the next best to run: AVX-512, AVX2, and the portable code.
const std::vector<int64_t> kDisabled = {0, HWY_AVX2 - 1, 2 * HWY_AVX2 - 1};

double hostile_value(const std::string& kind, size_t i, size_t j, double u) {
  if (kind == "lattice") return j < 5 ? std::floor(u * 3) : 0.0;  // duplicates, and ties between groups
  if (kind == "outliers") return i % 200 == 17 && j == i % 7 ? -4e14 * u : u;
  if (kind == "islands") return u + 3000.0 * static_cast<double>((i + j) % 5);
  if (kind == "tiny") return (i % 3 == 0 ? 1e-22 : 1) * (u - 0.5);  // squares that underflow
  return j < 2 ? u : 0.01 * u;  // nearly flat, so that the bounds are tight and skip much
}

std::shared_ptr<const Table> hostile(const std::string& kind, size_t d) {
  const Random random(5);
  Rows rows(701, std::vector<double>(d));
  for (size_t i = 0; i < rows.size(); ++i) {
    for (size_t j = 0; j < d; ++j) rows[i][j] = hostile_value(kind, i, j, random.uniform(i * d + j));
  }
  return table_of(rows);
}

Sums by_direct_differences(const Model& model, const Dataset& data) {
  const PackedModel centroids(model, data);
  ExactSums sums(model.k(), model.d);
  for (uint64_t i = 0; i < data.n(); ++i) {
    const std::vector<float> point = data.float_point(i);
    const uint32_t c = best_cluster(point.data(), 1, centroids.view()).cluster;
    ++sums.counts[c];
    for (size_t j = 0; j < model.d; ++j)
      sums.sums[c * model.d + j] += to_fixed(point[j] * data.features()[j].quanta_per_unit);
  }
  return SumsFinisher(data, data.squares()).finish(sums, model.means);
}

// Lloyd's update, with an edit at some of the iterations.
Model next_model(Model model, const Model& start, const Sums& sums, size_t iteration) {
  model.means = sums.means;
  const auto first = model.means.begin();
  const auto d = static_cast<ptrdiff_t>(model.d);
  if (iteration == 3) std::copy(model.means.end() - d, model.means.end(), first);  // a duplicate
  if (iteration == 4) std::fill_n(first + d, d, 4 * kMaxStored);                   // far away
  if (iteration == 5) std::copy_n(start.means.begin() + d, d, first + d);          // and back
  return iteration == 7 ? start : model;
}

TEST_CASE("bounds on distances change no label, however the centroids move") {
  const std::string kind = GENERATE("lattice", "outliers", "islands", "tiny", "flat");
  const auto [d, k] = GENERATE(table<size_t, size_t>({{17, 259}, {49, 67}, {131, 9}}));
  CAPTURE(kind, d, k);
  Rig rig(fmt::format("-k {} --init first --max-iter 0 --precision single --backend cpu", k),
          hostile(kind, d));
  std::vector<Model> models = {*rig.fit().first->model};
  std::vector<Sums> wanted = {by_direct_differences(models[0], rig.data())};
  for (size_t i = 0; i < 9; ++i) {
    models.push_back(next_model(models[i], models[0], wanted[i], i));
    wanted.push_back(by_direct_differences(models.back(), rig.data()));
  }
  for (const int64_t disabled : kDisabled) {
    const Without without(disabled);
    for (size_t i = 0; i < models.size(); ++i) {
      CAPTURE(disabled, i);
      const Sums got = rig.backend->assign(models[i], i == 0 ? nullptr : &models[i - 1], rig.progress);
      CHECK(got.sizes == wanted[i].sizes);
      CHECK((got.means == wanted[i].means));
    }
  }
}

// Lets the process map only so many more bytes, for as long as it lives.
class AddressSpaceLimit {
 public:
  explicit AddressSpaceLimit(uint64_t more_bytes) {
    uint64_t mapped_pages = 0;
    std::ifstream("/proc/self/statm") >> mapped_pages;
    getrlimit(RLIMIT_AS, &before_);
    const rlimit lower{mapped_pages * static_cast<uint64_t>(sysconf(_SC_PAGESIZE)) + more_bytes,
                       before_.rlim_max};
    REQUIRE(setrlimit(RLIMIT_AS, &lower) == 0);
  }
  ~AddressSpaceLimit() { setrlimit(RLIMIT_AS, &before_); }
  AddressSpaceLimit(const AddressSpaceLimit&) = delete;
  AddressSpaceLimit& operator=(const AddressSpaceLimit&) = delete;

 private:
  rlimit before_{};
};

TEST_CASE("a pass that has no room for the bounds on distances gives the same sums without them") {
  Rig rig("blobs:n=1e6,d=64,k=16 -k 256 --init first --max-iter 0 --backend cpu");
  const ModelPtr model = rig.fit().first->model;
  const Sums wanted = rig.backend->assign(*model, nullptr, rig.progress);
  const std::unique_ptr<Backend> fresh = rig.job.device().make_backend();
  const AddressSpaceLimit limit(50'000'000);  // the bounds would take 68 MB or more
  const Sums got = fresh->assign(*model, nullptr, rig.progress);
  CHECK(got.sizes == wanted.sizes);
  CHECK((got.means == wanted.means));
}

// The marks `now` of a picture of two-dimensional points, bin by bin.
std::vector<Mark> by_single_points(const RasterRequest& request, const Dataset& data) {
  const BinTransform transform = request.viewport.bin_transform(nullptr, {});
  std::vector<uint32_t> counts(request.viewport.bins());
  for (uint64_t i = 0; i < data.n(); ++i) {
    const uint32_t bin = transform.bin(transform.project(data.points(), i));
    if (bin != BinTransform::kOutside) ++counts[bin];
  }
  const PackedShadeParams params(request.now, request.shading, data);
  std::vector<Mark> marks(counts.size());
  for (uint32_t bin = 0; bin < counts.size(); ++bin) {
    if (counts[bin] == 0) continue;
    float middle[2];
    transform.unproject_middle(bin, middle, 1);
    marks[bin] = params.view().mark(middle, 1) | density_level_of(counts[bin]) << kLevelShift;
  }
  return marks;
}

TEST_CASE("each bin has the count of its points and the label of its middle") {
  Rig rig("blobs:n=300007,k=16 --init first --max-iter 1 --backend cpu");
  const ClusterColours colours = ClusterColours::of(rig.fit().last->model);
  const size_t across = GENERATE(0, 1);
  const auto plane = std::make_shared<Plane>(column_plane(rig.data(), across, 1 - across));
  const std::unique_ptr<PointRasterizer> rasterizer = rig.job.device().make_rasterizer();
  for (const float scale : {0.5F, 12.0F, 130.0F}) {
    const Viewport viewport{plane, {-150 / scale, -100 / scale}, {scale, scale}, 301, 203};
    RasterRequest request{viewport, nullptr, colours, colours};
    for (const int64_t disabled : kDisabled) {
      CAPTURE(across, scale, disabled);
      const Without without(disabled);
      request.viewport.origin[1] += 0.3F / scale;  // so that the points are counted again
      const PicturePtr picture = rasterizer->rasterize(request);
      REQUIRE_FALSE(picture->counts.as_sprites());
      std::vector<Mark> got;
      for (const Bin& bin : std::span(static_cast<const Bin*>(picture->data.get()), viewport.bins()))
        got.push_back(bin.now);
      CHECK((got == by_single_points(request, rig.data())));
    }
  }
}

}  // namespace
}  // namespace kstep::test
