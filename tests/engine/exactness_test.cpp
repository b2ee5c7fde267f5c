// The numerical contract: what must not change a bit, and how near float32 stays to float64.
#include <fmt/format.h>

#include <cmath>

#include "engine/backends/float32/exact_sums.h"
#include "engine/backends/float32/packed_model.h"
#include "tests/support/catch.h"
#include "tests/support/rig.h"

namespace kstep::test {
namespace {

// Two-dimensional data that makes pruning hard.
std::shared_ptr<const Table> awkward(const std::string& kind) {
  const Random random(7);
  Rows rows;
  for (uint64_t i = 0; i < 40011; ++i) {
    const double u = random.uniform(2 * i);
    const double v = random.uniform(2 * i + 1);
    if (kind == "lattice")
      rows.push_back({std::floor(u * 24), std::floor(v * 24)});  // duplicates, and ties on borders
    if (kind == "heavy tails") rows.push_back({std::tan(3.14159 * (u - 0.5)), std::pow(v, -3)});
    if (kind == "outliers") rows.push_back({i % 9000 == 17 ? -4e14 * v : u, i == 30 ? 1e15 : v});
    if (kind == "line") rows.push_back({u, 2 * u});
  }
  return table_of(rows);
}

// The same in more columns, to make screening by dot products hard.
std::shared_ptr<const Table> awkward(const std::string& kind, size_t d) {
  const Random random(11);
  Rows rows(3001, std::vector<double>(d));
  for (uint64_t i = 0; i < rows.size(); ++i) {
    for (uint64_t j = 0; j < d; ++j) {
      const double u = random.uniform(i * d + j);
      double& value = rows[i][j];
      if (kind == "lattice") value = 0.1 * std::floor(u * 3);
      if (kind == "heavy tails") value = std::tan(3.14159 * (u - 0.5));
      if (kind == "outliers") value = i % 1000 == 17 && j == i % d ? -4e14 * u : u;
      // A third of the rows lie so far out that their dot products keep few digits of the differences, or
      // none.
      if (kind == "near island") value = u + (i % 3 == 0 ? 30 : 0);
      if (kind == "far island") value = u + (i % 3 == 0 ? 3000 : 0);
      // In half precision, the small columns underflow and a few values of the first overflow.
      if (kind == "unequal scales") value = j == 0 ? std::floor(2 * u) + (i % 500 == 7 ? 1e5 : 0) : 1e-7 * u;
    }
  }
  return table_of(rows);
}

void check_same_bits(Rig& a, Rig& b) {
  const Outcome x = a.fit();
  const Outcome y = b.fit();
  CHECK(x.first->model->means == y.first->model->means);
  CHECK(*x.last->model == *y.last->model);
  CHECK(x.last->sums->sizes == y.last->sums->sizes);
  CHECK(x.last->measures.changed == y.last->measures.changed);
  CHECK(x.score() == y.score());
  CHECK((a.backend->label(*x.last->model).clusters == b.backend->label(*y.last->model).clusters));
}

TEST_CASE("k-means on tiles has the same bits as the CPU's pass over every point") {
  const std::string kind = GENERATE("lattice", "heavy tails", "outliers", "line");
  const std::string options = GENERATE("-k 2", "-k 37 --init first --empty farthest", "-k 300 --init random");
  CAPTURE(kind, options);
  Rig pruned(options + " --max-iter 6 --precision single" + tuned(), awkward(kind));
  Rig plain(options + " --max-iter 6 --precision single --backend cpu", awkward(kind), false);
  check_same_bits(pruned, plain);
}

TEST_CASE("the sums of a dense pass are those of the labels that direct differences give") {
  const std::string kind =
      GENERATE("lattice", "heavy tails", "outliers", "near island", "far island", "unequal scales");
  const auto [d, k] = GENERATE(table<size_t, size_t>(
      {{1, 7}, {3, 100}, {4, 33}, {5, 9}, {24, 24}, {7, 100}, {33, 64}, {100, 40}, {49, 48}, {130, 140}}));
  CAPTURE(kind, d, k);
  Rig rig(fmt::format("-k {} --init first --max-iter 2 --precision single{}", k, tuned()), awkward(kind, d));
  const Outcome outcome = rig.fit();
  rig.data().hold_points(rig.progress);
  for (const ModelPtr& model : {outcome.first->model, outcome.last->model}) {
    const Sums got = rig.backend->assign(*model, outcome.first->model.get(), rig.progress);
    const PackedModel centroids(*model, rig.data());
    ExactSums want(k, d);
    for (uint64_t i = 0; i < rig.data().n(); ++i) {
      const std::vector<float> point = rig.data().float_point(i);
      const uint32_t c = best_cluster(point.data(), 1, centroids.view()).cluster;
      ++want.counts[c];
      for (size_t j = 0; j < d; ++j)
        want.sums[c * d + j] += to_fixed(point[j] * rig.data().features()[j].quanta_per_unit);
    }
    const Sums wanted = SumsFinisher(rig.data(), rig.data().squares()).finish(want, model->means);
    CHECK(got.sizes == wanted.sizes);
    CHECK((got.means == wanted.means));
    CHECK(got.objective == wanted.objective);
  }
}

TEST_CASE("points that the host does not hold are converted again with the same bits") {
  Rows rows;
  for (int i = 0; i < 1500; ++i) rows.push_back({i % 7 == 3 ? NAN : 1e6 + std::sqrt(i), std::sin(i)});
  Progress progress;
  const Dataset held(point_set_of(table_of(rows)), {{0, 1}}, progress);
  const Dataset unheld(point_set_of(table_of(rows)), {{0, 1}}, progress, false);
  const auto from = [&](const float* values, size_t first) {
    return std::vector(values, values + (blocks_for(held.n()) - first) * kBlockPoints * 2);
  };
  std::vector<float> spare;
  CHECK((from(unheld.blocks(2, blocks_for(held.n()) - 2, spare), 2) == from(held.points().block(2), 2)));
  CHECK(unheld.float_point(1000) == held.float_point(1000));
  unheld.hold_points(progress);
  CHECK(unheld.squares()[1].to_double() == held.squares()[1].to_double());
  CHECK((from(unheld.points().values, 0) == from(held.points().values, 0)));
}

TEST_CASE("a column's squares are the exact sum over its points") {
  const std::string kind = GENERATE("lattice", "heavy tails", "outliers", "line");
  Progress progress;
  const Dataset data(point_set_of(awkward(kind)), {{0, 1}}, progress);
  for (size_t j = 0; j < data.d(); ++j) {
    WideInteger difference = data.squares()[j];
    for (uint64_t i = 0; i < data.n(); ++i) {
      const auto stored = static_cast<float>(data.exact_point(i)[j]);
      const Fixed quanta = to_fixed(stored * data.features()[j].quanta_per_unit);
      difference.add_product(quanta, -quanta);
    }
    CHECK(difference.to_double() == 0);
  }
}

TEST_CASE("k-means has the CPU's bits in any dimension") {
  const int d = GENERATE(1, 2, 3, 7, 100);
  const std::string data =
      fmt::format("blobs:n={},k=9,d={} --max-iter 8 --init ", d == 2 ? 700001 : 9001, d) +
      GENERATE("kmeans++", "farthest");
  CAPTURE(data);
  Rig one(data + tuned());
  Rig other(data + " --backend cpu --threads 1", nullptr, false);
  check_same_bits(one, other);
}

TEST_CASE("threads and block size change no bit") {
  const std::string data =
      GENERATE("blobs:n=150001,k=7", "blobs:n=20001,k=5,d=6", "blobs:n=9001,k=20,d=20,spread=4",
               "blobs:n=3001,k=4,d=50,spread=7 -k 50 --covariance diag") +
      std::string(" --max-iter 4 --kmeans-iter 4 --model ") + GENERATE("kmeans", "gmm") + tuned();
  CAPTURE(data);
  Rig narrow(data + " --threads 1 --block-size 32");
  const Outcome first = narrow.fit();
  Rig wide(data + " --threads 5 --block-size 1024");
  const Outcome second = wide.fit();
  CHECK(*first.last->model == *second.last->model);
  CHECK(first.score() == second.score());
}

TEST_CASE("a seed gives the start that it gives in float64, and the inertia agrees") {
  const std::string data =
      fmt::format("blobs:n=5003,k=11,d={} --max-iter 0 --seed {}", GENERATE(2, 5), GENERATE(0, 1, 2));
  const Outcome fast = Rig(data + tuned()).fit();
  const Outcome exact = Rig(data + " --backend reference").fit();
  CHECK(fast.first->model->means == exact.first->model->means);
  CHECK(fast.score() == Approx(exact.score()).epsilon(1e-6));
}

// Returns the sums in float32 and in float64. Stored units are near the data's standard deviation, so the
// margins are relative to that, and the scatters' to its square.
std::pair<Sums, Sums> check_e_step(Rig& fast, Rig& exact, const Model& model) {
  const Sums got = fast.backend->moments(model, model.diagonal, fast.progress);
  const Sums want = exact.backend->moments(model, model.diagonal, exact.progress);
  CHECK(got.objective == Approx(want.objective).epsilon(1e-6));
  CHECK_THAT(got.means, Catch::Matchers::Approx(want.means).epsilon(0).margin(1e-5));
  const double variance = std::max(1.0, exact.data().features()[0].variance);
  CHECK_THAT(got.scatters, Catch::Matchers::Approx(want.scatters).epsilon(0).margin(1e-5 * variance));
  CHECK(got.sizes == want.sizes);
  return {got, want};
}

TEST_CASE("an E-step agrees with float64 to 1e-5 standard deviations") {
  const int d = GENERATE(1, 2, 3, 4, 7, 13, 16, 17);
  const std::string kind = GENERATE("full", "diag");
  const int k = GENERATE(3, 40);
  CAPTURE(d, kind, k);
  const std::string data = fmt::format(
      "blobs:n=6007,k=16,d={} -k {} --model gmm --kmeans-iter 2 --max-iter 2 --covariance {}", d, k, kind);
  Rig fast(data + tuned());
  Rig exact(data + " --backend reference");
  const ModelPtr model = exact.fit().last->model;
  const auto [got, want] = check_e_step(fast, exact, *model);
  CHECK_THAT(got.masses, Catch::Matchers::Approx(want.masses).epsilon(1e-5));
  const Labels labels = fast.backend->label(*model);
  CHECK((labels.clusters == exact.backend->label(*model).clusters));
  CHECK_THAT(labels.probabilities,
             Catch::Matchers::Approx(exact.backend->label(*model).probabilities).margin(1e-4));
}

TEST_CASE("a heavy component that is moved far from the points keeps its tiny responsibilities") {
  const int d = GENERATE(6, 20);
  const std::string data =
      fmt::format("blobs:n=5003,k=1,d={} -k 2 --model gmm --kmeans-iter 1 --max-iter 0", d);
  Rig fast(data + tuned());
  Rig exact(data + " --backend reference");
  // Both components are unit Gaussians, as the points are. The second lies 9 standard deviations out.
  Model model{.d = static_cast<size_t>(d),
              .means = std::vector<double>(2 * d),
              .weights = {0.5, 0.5},
              .diagonal = true};
  const double deviation = std::sqrt(exact.data().features()[0].variance);
  model.means[d] = 9 * deviation;
  model.covariances.assign(2 * d, deviation * deviation);
  const Sums got = fast.backend->moments(model, true, fast.progress);
  const Sums want = exact.backend->moments(model, true, exact.progress);
  REQUIRE(want.masses[1] > kEmptyMass);
  REQUIRE(want.masses[1] < 1e-2);
  CHECK(got.masses[1] == Approx(want.masses[1]).epsilon(5e-5));
}

TEST_CASE("an E-step agrees with float64 where a leaf spans a small part of a component") {
  const std::string data =
      GENERATE("blobs:n=400000,k=16 -k 8", "stretched:n=400000", "uniform:n=300000 -k 12") +
      std::string(" --model gmm --init first --kmeans-iter 1 --max-iter 3");
  CAPTURE(data);
  Rig fast(data + tuned());
  Rig exact(data + " --backend reference");
  const ModelPtr model = fast.fit().last->model;
  const Sums got = fast.backend->moments(*model, false, fast.progress);
  const Sums want = exact.backend->moments(*model, false, exact.progress);
  CHECK(got.objective == Approx(want.objective).epsilon(2e-7));
  CHECK_THAT(got.masses, Catch::Matchers::Approx(want.masses).epsilon(1e-6));
  CHECK_THAT(got.means, Catch::Matchers::Approx(want.means).epsilon(0).margin(1e-6));
  CHECK_THAT(got.scatters, Catch::Matchers::Approx(want.scatters).epsilon(0).margin(1e-6));
  std::vector<uint64_t> sizes(model->k());
  for (const uint16_t c : fast.backend->label(*model).clusters) ++sizes[c];
  CHECK(got.sizes == sizes);
}

TEST_CASE("an E-step over overlapping blobs in many columns agrees with float64") {
  const int d = GENERATE(16, 40, 64, 73, 170, 180);
  const std::string kind = GENERATE("full", "diag");
  CAPTURE(d, kind);
  const std::string data = fmt::format(
      "blobs:n=2503,k=3,d={},spread=20 --model gmm --kmeans-iter 2 --max-iter 0 --reg 100 --covariance {}", d,
      kind);
  Rig fast(data + tuned());
  Rig exact(data + " --backend reference");
  check_e_step(fast, exact, *exact.fit().last->model);
}

TEST_CASE("skipping components over a tile changes an E-step only by rounding") {
  const std::string kind = GENERATE("lattice", "heavy tails", "outliers", "line");
  CAPTURE(kind);
  const std::string options = "-k 12 --model gmm --kmeans-iter 3 --max-iter 2" + tuned();
  Rig pruned(options + " --precision single", awkward(kind));
  Rig plain(options + " --precision single", awkward(kind), false);
  const ModelPtr model = plain.fit().last->model;
  const Sums got = pruned.backend->moments(*model, false, pruned.progress);
  const Sums want = plain.backend->moments(*model, false, plain.progress);
  CHECK(got.sizes == want.sizes);
  CHECK(got.objective == Approx(want.objective).epsilon(1e-6));
  CHECK_THAT(got.masses, Catch::Matchers::Approx(want.masses).epsilon(1e-5));
  CHECK_THAT(got.means, Catch::Matchers::Approx(want.means).epsilon(1e-5).margin(1e-5));
}

TEST_CASE("a pass that is cancelled spoils no later one") {
  Rig rig("blobs:n=30000,k=6,d=3 --max-iter 1" + tuned());
  const Outcome outcome = rig.fit();
  Progress cancelled;
  cancelled.cancel();
  try {
    rig.backend->assign(*outcome.first->model, nullptr, cancelled);
  } catch (const std::runtime_error&) {  // a pass that is a single launch runs to its end instead
  }
  const Sums again = rig.backend->assign(*outcome.last->model, outcome.first->model.get(), rig.progress);
  CHECK(again.means == outcome.last->sums->means);
  CHECK(again.changed == outcome.last->sums->changed);
}

}  // namespace
}  // namespace kstep::test
