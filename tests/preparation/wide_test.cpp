// The back ends in more columns than full covariances allow.
#include <fmt/format.h>

#include <cmath>
#include <numbers>

#include "tests/support/catch.h"
#include "tests/support/rig.h"

namespace kstep::test {
namespace {

// Row i belongs to group i mod k. Each group has a corner of a cube, and its rows lie within 1 of that.
Rows corners(size_t n, size_t d, size_t k) {
  const Random random(5);
  Rows rows(n, std::vector<double>(d));
  for (size_t i = 0; i < n; ++i) {
    for (size_t j = 0; j < d; ++j)
      rows[i][j] = static_cast<double>(random.branch(1 + i % k).below(j, 2)) + random.uniform(i * d + j);
  }
  return rows;
}

double largest_difference(const std::vector<double>& a, const std::vector<double>& b) {
  REQUIRE(a.size() == b.size());
  double largest = 0;
  for (size_t i = 0; i < a.size(); ++i) largest = std::max(largest, std::abs(a[i] - b[i]));
  return largest;
}

TEST_CASE("in thousands of columns, each cluster gets the mean and the variances of its group") {
  constexpr size_t kRows = 330;  // more than a block
  const auto [d, k] = GENERATE(table<size_t, size_t>({{4096, 3}, {4096, 10}, {1031, 1}, {1031, 33}}));
  const std::string model = GENERATE("kmeans", "gmm --covariance diag", "gmm --covariance spherical");
  const std::string machine = GENERATE(as<std::string>{}, " --backend reference",
                                       tuned() + " --precision single", tuned() + " --precision double");
  CAPTURE(d, k, model, machine);
  const Rows rows = corners(kRows, d, k);
  const auto size = static_cast<double>(kRows) / static_cast<double>(k);
  std::vector<double> means(k * d);
  std::vector<double> variances(k * d);
  for (size_t e = 0; e < kRows * d; ++e) means[e % (k * d)] += rows[e / d][e % d] / size;
  for (size_t e = 0; e < kRows * d; ++e)
    variances[e % (k * d)] += std::pow(rows[e / d][e % d] - means[e % (k * d)], 2) / size;
  double inertia = 0;
  for (const double variance : variances) inertia += size * variance;

  Rig rig(fmt::format("-k {} --init first --max-iter 2 --reg 0 --model {}{}", k, model, machine),
          table_of(rows));
  const Outcome outcome = rig.fit();
  const Model found = rig.in_file_units(*outcome.last->model);
  CHECK(outcome.last->sums->sizes == std::vector<uint64_t>(k, kRows / k));
  CHECK(largest_difference(found.means, means) < 1e-5);
  CHECK(rig.backend->label(*outcome.last->model).clusters.back() == k - 1);
  if (model == "kmeans") {
    CHECK(outcome.score() == Approx(inertia).epsilon(1e-6));
    return;
  }
  for (size_t c = 0; c < k && model.ends_with("spherical"); ++c) {
    double pooled = 0;
    for (size_t j = 0; j < d; ++j) pooled += variances[c * d + j] / static_cast<double>(d);
    std::fill_n(&variances[c * d], d, pooled);
  }
  CHECK(largest_difference(found.covariances, variances) < 1e-5);
  double log_likelihood = -std::log(k) * kRows;
  for (const double variance : variances)
    log_likelihood -= size * (std::log(2 * std::numbers::pi * variance) + 1) / 2;
  CHECK(outcome.score() == Approx(log_likelihood).epsilon(2e-5));
}

TEST_CASE("in thousands of columns with no groups, k-means++ and its steps agree with the reference") {
  const std::string words = "-k 12 --max-iter 3 --stop never";
  const auto rows = table_of(corners(300, GENERATE(1031, 4096), 1));
  const Outcome want = Rig(words + " --backend reference", rows).fit();
  const Outcome got = Rig(words + " --precision double" + tuned(), rows).fit();
  CHECK(got.last->sums->sizes == want.last->sums->sizes);
  CHECK(got.score() == Approx(want.score()).epsilon(1e-11));
  // In single precision, near-ties may go the other way than in double, but not than on the CPU.
  const Outcome single = Rig(words + " --precision single" + tuned(), rows).fit();
  CHECK(single.score() == Rig(words + " --precision single --backend cpu", rows).fit().score());
  CHECK(single.score() == Approx(want.score()).epsilon(1e-3));
}

TEST_CASE("full and tied covariances stop at 1,024 columns, and the error offers diagonal ones") {
  const std::string kind = GENERATE("full", "tied");
  CHECK_THROWS_WITH(Rig("-k 1 --model gmm --covariance " + kind, table_of(corners(3, 1025, 1))),
                    Contains("1,024") && Contains("diag"));
}

}  // namespace
}  // namespace kstep::test
