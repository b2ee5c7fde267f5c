// The back ends in double precision, and when they are chosen.
#include "tests/findings/groups.h"
#include "tests/support/catch.h"

namespace kstep::test {
namespace {

auto very_near(const std::vector<double>& values) {
  return Catch::Matchers::Approx(values).epsilon(0).margin(1e-9);
}

Rows far_groups() { return groups_about({{0, 0}, {1e8, 0}, {0, 1e8}}, 50); }

TEST_CASE("double precision agrees with the reference to rounding") {
  const std::string words =
      fmt::format("blobs:n={},k=5,spread=3,d={} --max-iter 4 --kmeans-iter 2 --stop never --model {}",
                  GENERATE(257, 3001), GENERATE(1, 2, 9),
                  GENERATE("kmeans", "gmm", "gmm --covariance diag", "gmm --covariance tied"));
  CAPTURE(words);
  Rig reference(words + " --backend reference");
  Rig rig(words + " --precision double" + tuned());
  const Outcome want = reference.fit();
  const Outcome got = rig.fit();
  CHECK(got.first->model->means == want.first->model->means);
  CHECK(got.score() == Approx(want.score()).epsilon(1e-11));
  CHECK(got.last->sums->sizes == want.last->sums->sizes);
  CHECK(got.last->measures.changed == want.last->measures.changed);
  const Model& model = *want.last->model;
  CHECK_THAT(got.last->model->means, very_near(model.means));
  CHECK_THAT(got.last->model->covariances, very_near(model.covariances));
  CHECK(rig.backend->label(model).clusters == reference.backend->label(model).clusters);
  CHECK(rig.backend->members(model, 1, 7, rig.progress) ==
        reference.backend->members(model, 1, 7, rig.progress));
  CHECK(rig.backend->cross(model, *want.first->model, rig.progress) ==
        reference.backend->cross(model, *want.first->model, rig.progress));
}

TEST_CASE("in double precision, the starts and rules that measure distances agree with the reference") {
  const std::string words =
      "blobs:n=2000,k=6,d=3 " +
      std::string(GENERATE("--init farthest", "-k 300 --max-iter 3", "--stop distance:0.5",
                           "--init rows:0,0,0,1,2,3 --empty farthest"));
  CAPTURE(words);
  const Outcome want = Rig(words + " --backend reference").fit();
  const Outcome got = Rig(words + " --precision double" + tuned()).fit();
  CHECK(got.last->updates == want.last->updates);
  CHECK_THAT(got.last->model->means, very_near(want.last->model->means));
}

TEST_CASE("double precision has the same bits for any number of threads") {
  const std::string words = "blobs:n=20000,k=5,d=3 --model gmm --max-iter 3 --precision double" + tuned();
  const Outcome alone = Rig(words + " --threads 1 --block-size 64").fit();
  CHECK(Rig(words + " --threads 3").fit().last->model->covariances == alone.last->model->covariances);
}

TEST_CASE("tight groups that lie far apart are fitted in double, and have not collapsed") {
  const Rows rows = far_groups();
  Rig rig("-k 3 --model gmm --init first --reg 0 --backend " + GENERATE(from_range(backends())),
          table_of(rows));
  const Outcome outcome = rig.fit();
  CHECK(rig.job.device().in_double);
  CHECK(outcome.score() == Approx(TrueScores(rows, 3).log_likelihood).epsilon(1e-7));
  CHECK(outcome.last->conditions.empty());
}

TEST_CASE("the choice of precision is announced, and can be overruled") {
  const auto table = table_of(far_groups());
  CHECK_THAT(Rig("-k 3" + tuned(), table).job.notes().at(0), Contains("double precision") && Contains("c0"));
  CHECK_FALSE(Rig("-k 3 --precision single" + tuned(), table).job.device().in_double);
}

TEST_CASE("ordinary data stays in single precision") {
  Rows timestamps = groups_about({{1.7e9, 0}, {1.7e9 + 50, 1}}, 200);
  Rows with_outlier = groups_about({{0, 0}, {9, 9}}, 200);
  with_outlier.push_back({1e7, 0});
  for (const Rows& rows : {timestamps, with_outlier})
    CHECK_FALSE(Rig("-k 2" + tuned(), table_of(rows)).job.device().in_double);
  for (const char* data : {"sample:iris -k 3", "sample:quakes -k 3", "blobs:n=100000,k=40"})
    CHECK_FALSE(Rig(data + tuned()).job.device().in_double);
}

TEST_CASE("a column that differs only by rounding errors is constant") {
  Rows rows = groups_about({{0}, {10}}, 50);
  for (size_t i = 0; i < rows.size(); ++i) rows[i].push_back(i % 4 < 2 ? 0.3 : 0.1 + 0.2);
  const std::string words =
      "-k 2 --init first --scale " + std::string(GENERATE("standard", "minmax")) + tuned();
  const Outcome without = Rig(words + " --columns c0", table_of(rows)).fit();
  CHECK(Rig(words, table_of(rows)).fit().score() == Approx(without.score()));
}

}  // namespace
}  // namespace kstep::test
