// The arithmetic beneath the back ends, and the scores on top of them.
#include <cmath>

#include "engine/analysis/classes.h"
#include "engine/analysis/incidents.h"
#include "engine/analysis/silhouette.h"
#include "engine/analysis/step_words.h"
#include "engine/analysis/sweep.h"
#include "engine/backends/cpu/points.h"
#include "engine/job/planes.h"
#include "tests/support/catch.h"
#include "tests/support/rig.h"

namespace kstep::test {
namespace {

TEST_CASE("wide integers multiply and cancel exactly") {
  const Fixed big = (Fixed{1} << 100) + 12345;
  WideInteger total;
  total.add_product(big + 1, big + 1);
  total.add_product(-big, big + 2);  // (b + 1)² - b (b + 2) = 1
  CHECK(total.to_double() == 1);
  total.add_product(-big, -big);
  CHECK(total.to_double() == 0x1p200);
}

TEST_CASE("a coordinate becomes the nearest whole number of quanta, however large") {
  CHECK((to_fixed(-2.5F) == -2));
  CHECK((to_fixed(-0x1.000002p60F) == -(Fixed{1} << 60) - (Fixed{1} << 37)));
  CHECK((to_fixed(0x1.8p92F) == Fixed{3} << 91));
}

TEST_CASE("the portable logarithm is that of the maths library, to rounding") {
  for (const double x : {1e-300, 3e-9, 0.70710678, 0.9999999, 1.0, 1.4142136, 7.0}) {
    CHECK(portable_log(x) == Approx(std::log(x)).epsilon(1e-14));
  }
}

TEST_CASE("the curve visits every cell once, each next to the one before") {
  std::vector<std::pair<int, int>> cells(256, {-9, -9});
  for (uint32_t cell = 0; cell < 256; ++cell) {
    uint32_t x = cell % 16, y = cell / 16, key = 0;
    for (int level = 3; level >= 0; --level) descend_curve(level, x, y, key);
    cells.at(key) = {cell % 16, cell / 16};
  }
  for (size_t i = 1; i < cells.size(); ++i) {
    REQUIRE(std::abs(cells[i].first - cells[i - 1].first) + std::abs(cells[i].second - cells[i - 1].second) ==
            1);
  }
}

TEST_CASE("one far outlier does not flatten the tiles of the rest") {
  const double outlier = GENERATE(0.5, 1e12, 1e14);
  Rows rows{{outlier, -outlier}};
  for (uint64_t i = 1; i < 65536; ++i) rows.push_back({Random(1).uniform(i), Random(2).uniform(i)});
  Rig rig("-k 1", table_of(rows));
  const cpu::Points points(rig.data(), true, rig.progress);
  std::vector<double> sides;
  for (const Tile& leaf : points.leaves()) {
    const Box& box = leaf.box;
    sides.push_back(std::max(box.high[0] - box.low[0], box.high[1] - box.low[1]) * rig.data().unit());
  }
  std::ranges::sort(sides, std::greater());
  // Each of the 256 leaves would be a square of side 1/16, if the points were perfectly even.
  CHECK(sides[1] < 0.2);  // the first holds the outlier
  CHECK(sides[sides.size() / 2] < 2.0 / 16);
}

TEST_CASE("a stage's ending names the rule that was met, also where never is listed before it") {
  // From 1 and 3 the means move by 5.5, and then by 5.
  const auto table = table_of({{1}, {3}, {4}, {12}, {15}});
  const StepPtr met = Rig("--init rows:0,1 --stop never --stop shift:5.6", table).fit().last;
  CHECK(stop_summary(*met) == "k-means converged in 1 iteration: no mean moved farther than 5.6.");
  CHECK_THAT(advice_on_going_on(*met), Contains("keep going"));
  const StepPtr unruled = Rig("--init rows:0,1 --stop never --max-iter 1", table).fit().last;
  CHECK(stop_summary(*unruled) == "k-means ends here, after 1 iteration.");
  CHECK_THAT(advice_on_going_on(*unruled), Contains("No stop rule"));
}

TEST_CASE("the silhouette is the mean of (b - a) / max(a, b), and undefined for one cluster") {
  Rig rig("--init rows:0,2", table_of({{0}, {2}, {10}}));
  // Row 0: a = 2, b = 10. Row 1: a = 2, b = 8. Row 2 is alone, and counts as 0.
  CHECK(silhouette(std::vector<uint16_t>{0, 0, 1}, rig.data(), rig.progress).value() ==
        Approx((0.8 + 0.75) / 3));
  CHECK_FALSE(silhouette(std::vector<uint16_t>{0, 0, 0}, rig.data(), rig.progress).has_value());
}

TEST_CASE("a sampled silhouette does not overlook a small cluster") {
  Rows rows(40000, {0});
  std::vector<uint16_t> labels(rows.size());
  for (const size_t i : {11, 12, 13}) std::tie(rows[i][0], labels[i]) = std::pair(50, 1);
  Rig rig("-k 2", table_of(rows));
  CHECK(silhouette(labels, rig.data(), rig.progress).value() == Approx(1));
}

TEST_CASE("a sweep passes over mixtures that gain their likelihood by collapsing") {
  Rows rows;
  for (uint64_t i = 0; i < 400; ++i) rows.push_back({Random(3).uniform(i), static_cast<double>(i % 4)});
  Rig rig("-k 1 --model gmm --restarts 3", table_of(rows));
  std::vector<SweepRun> runs;
  sweep(rig.job.plan, {{1, 4}}, rig.fit_context,
        [&](const SweepRun& run, const Outcome&) { runs.push_back(run); });
  CHECK(runs.back().collapsed);
  CHECK(runs.back().criteria->bic < runs.front().criteria->bic);
  CHECK_FALSE(suggested_run(runs)->collapsed);
}

TEST_CASE("a sweep suggests the number of blobs that there are") {
  Rig rig(std::string("blobs:n=7000,k=5 --restarts 3 --model ") + GENERATE("kmeans", "gmm"));
  std::vector<SweepRun> runs;
  sweep(rig.job.plan, {parse_k_range("3..7")}, rig.fit_context,
        [&](const SweepRun& run, const Outcome&) { runs.push_back(run); });
  CHECK(runs.size() == 5);
  CHECK(suggested_run(runs)->k == 5);
  CHECK(silhouette_rows(rig.data()) == 5000);
  CHECK_THROWS_WITH(parse_k_range("5..2"), Contains("from 5"));
  CHECK_THROWS_WITH(require_sweepable(Rig("blobs --init rows:1,2").job.plan, {}, rig.data()),
                    Contains("fixes k"));
}

TEST_CASE("the adjusted Rand index ignores names and unknown classes") {
  using Labels = std::vector<uint16_t>;
  CHECK(adjusted_rand_index(Labels{1, 1, 2, 2, 0}, Labels{5, 5, 0, 0, 5}) == 1);
  // One pair agrees; by chance 1 × 2 / 6 would, and at most (1 + 2) / 2 could.
  CHECK(adjusted_rand_index(Labels{1, 1, 2, 3}, Labels{0, 0, 1, 1}) ==
        Approx((1 - 1.0 / 3) / (1.5 - 1.0 / 3)));
}

TEST_CASE("the principal plane of Iris explains what R's prcomp says") {
  Rig rig("sample:iris");
  const Plane plane = *principal_plane_of(rig.job, 0, 1, rig.progress);
  CHECK_THAT(plane.x.title, Contains("92.5%"));
  CHECK_THAT(plane.y.title, Contains("5.3%"));
  CHECK_THAT(plane.x.weights,
             Catch::Matchers::Approx(std::vector{0.36139, -0.08452, 0.85667, 0.35829}).margin(1e-5));
}

}  // namespace
}  // namespace kstep::test
