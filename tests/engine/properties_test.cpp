// What must hold of any fit, tried on seeded random data and settings.
#include <fmt/format.h>

#include <cmath>

#include "tests/support/catch.h"
#include "tests/support/rig.h"

namespace kstep::test {
namespace {

// Overlapping clouds of unequal spreads, on a grid of 1/1024 so that a shift or a doubling rounds nothing.
struct RandomCase {
  explicit RandomCase(uint64_t seed)
      : random(seed),
        d(1 + random.below(0, 9)),
        k(1 + random.below(1, 6)),
        rows(600 + random.below(2, 900), std::vector<double>(d)) {
    const Random cells = random.branch(1);
    for (uint64_t i = 0, draw = 0; i < rows.size(); ++i) {
      const Random cloud = random.branch(2 + i % 3);
      for (size_t j = 0; j < d; ++j, draw += 2) {
        const double noise = cells.uniform(draw) + cells.uniform(draw + 1);
        rows[i][j] =
            std::round(1024 * (4 * cloud.uniform(j) + (1 + 3 * cloud.uniform(d + j)) * noise)) / 1024;
      }
    }
    const char* const kinds[] = {"full", "diag", "spherical", "tied"};
    mixture = fmt::format(" --model gmm --reg 0 --kmeans-iter 2 --covariance {}", kinds[random.below(3, 4)]);
  }

  // From the first k rows, for a set number of iterations.
  std::string options(bool em, const std::string& backend = tuned_backend()) const {
    return fmt::format("-k {} --init first --stop never --max-iter 6 --backend {}{}", k, backend,
                       em ? mixture : "");
  }

  Random random;
  size_t d;
  size_t k;
  Rows rows;
  std::string mixture;
};

struct FitResult {
  FitResult(const std::string& options, const Rows& rows) {
    Rig rig(options, table_of(rows));
    const Outcome outcome = rig.fit();
    means = rig.in_file_units(*outcome.last->model).means;
    score = outcome.score();
    labels = rig.backend->label(*outcome.last->model).clusters;
  }

  std::vector<double> means;
  double score;
  std::vector<uint16_t> labels;
};

TEST_CASE("without regularisation, no objective moves the wrong way beyond rounding") {
  const RandomCase sample(GENERATE(range<uint64_t>(0, 24)));
  const bool em = GENERATE(false, true);
  const std::string backend = GENERATE(from_range(backends()));
  CAPTURE(sample.options(em, backend), sample.d);
  const std::vector<StepSummary> history =
      Rig(sample.options(em, backend), table_of(sample.rows)).fit().history;
  double worst = -INFINITY;
  for (size_t i = 1; i < history.size(); ++i) {
    const std::optional<double>& before = history[i - 1].objective;
    const std::optional<double>& after = history[i].objective;
    if (!before || !after) continue;
    const double rise =
        (*after - *before) / std::max(std::abs(*before), static_cast<double>(sample.rows.size()));
    REQUIRE(std::isfinite(rise));
    worst = std::max(worst, history[i].stage == Stage::kmeans ? rise : -rise);
  }
  CHECK(worst > -INFINITY);
  CHECK(worst < 3e-7);
}

TEST_CASE("distances under a mixture are from the likeliest component's mean, and not the nearest") {
  Rig rig("-k 2 --backend " + GENERATE(from_range(backends())), table_of({{0}, {3}, {10}}));
  const Feature& feature = rig.data().features()[0];
  const double variance = 1 / (feature.step * feature.step);
  Model mixture;
  mixture.d = 1;
  mixture.means = {feature.to_stored(0), feature.to_stored(10)};
  mixture.weights = {0.5, 0.5};
  mixture.covariances = {0.01 * variance, 100 * variance};
  const std::unique_ptr<MinDistances> distances = rig.backend->min_distances();
  distances->measure(mixture, mixture);
  CHECK_THAT(distances->total_of_roots() * feature.step, Catch::Matchers::WithinAbs(7, 1e-5));
}

TEST_CASE("the order of the rows changes no bit of k-means, and EM only by rounding") {
  const RandomCase sample(GENERATE(range<uint64_t>(100, 116)));
  const bool em = GENERATE(false, true);
  CAPTURE(sample.options(em), sample.d);
  Rows reordered = sample.rows;
  const auto first_free = static_cast<ptrdiff_t>(sample.k);  // the start stays where it is
  std::reverse(reordered.begin() + first_free, reordered.end());
  const FitResult plain(sample.options(em), sample.rows);
  FitResult other(sample.options(em), reordered);
  std::reverse(other.labels.begin() + first_free, other.labels.end());
  CHECK_THAT(other.means, Catch::Matchers::Approx(plain.means).epsilon(0).margin(em ? 1e-4 : 0));
  CHECK(other.score == Approx(plain.score).epsilon(em ? 1e-6 : 0));
  CHECK((other.labels == plain.labels));
}

TEST_CASE("shifting and scaling the rows moves the means with them, and changes no label") {
  const RandomCase sample(GENERATE(range<uint64_t>(200, 216)));
  const bool em = GENERATE(false, true);
  const double factor = std::ldexp(1, static_cast<int>(sample.random.below(4, 120)) - 60);
  const double shift = 1e9;  // as of timestamps
  CAPTURE(sample.options(em), sample.d, factor);
  Rows moved = sample.rows;
  for (std::vector<double>& row : moved) {
    for (double& value : row) value = (value + shift) * factor;
  }
  const FitResult plain(sample.options(em), sample.rows);
  FitResult other(sample.options(em), moved);
  for (double& mean : other.means) mean = mean / factor - shift;
  CHECK_THAT(other.means, Catch::Matchers::Approx(plain.means).epsilon(0).margin(1e-6));
  const auto values = static_cast<double>(sample.rows.size() * sample.d);
  CHECK((em ? other.score + values * std::log(factor) : other.score / factor / factor) ==
        Approx(plain.score).epsilon(1e-9));
  CHECK((other.labels == plain.labels));
}

TEST_CASE("float32 and float64 give the same result") {
  const RandomCase sample(GENERATE(range<uint64_t>(300, 316)));
  const bool em = GENERATE(false, true);
  CAPTURE(sample.options(em), sample.d);
  const FitResult fast(sample.options(em), sample.rows);
  const FitResult exact(sample.options(em, "reference"), sample.rows);
  CHECK_THAT(fast.means, Catch::Matchers::Approx(exact.means).epsilon(0).margin(1e-4));
  CHECK(fast.score == Approx(exact.score).epsilon(1e-6));
}

}  // namespace
}  // namespace kstep::test
