// Repair moves, on every back end.
#include <set>
#include "engine/cluster/edits.h"
#include "tests/findings/groups.h"
#include "tests/support/catch.h"

namespace kstep::test {
namespace {

#define BACKEND (" --backend " + GENERATE(from_range(backends())))

std::vector<Repair> repairs_in(const Outcome& outcome) {
  std::vector<Repair> repairs;
  for (const StepSummary& record : outcome.history) {
    if (record.marked && record.marked->repair) repairs.push_back(*record.marked->repair);
  }
  return repairs;
}

TEST_CASE("one move takes a centroid from a shared group to a cluster that covers two") {
  const Rows rows = groups_in_line();
  Rig rig("--refine" + kStuckInLine + BACKEND, table_of(rows));
  const Outcome outcome = rig.fit();
  CHECK(outcome.score() == Approx(TrueScores(rows, 4).inertia));
  const std::vector<Repair> repairs = repairs_in(outcome);
  REQUIRE(repairs.size() == 1);
  CHECK(std::set{repairs[0].moved, repairs[0].partner} == std::set<size_t>{0, 1});
  CHECK(repairs[0].donors == std::vector<size_t>{3});
  CHECK(repairs[0].shared_a_group);
  CHECK(repairs[0].covered_groups);
  CHECK(repairs[0].after == outcome.score());
}

TEST_CASE("from any random start, refining gives each group one centroid") {
  const Rows rows = groups_about(grid_of_centres(5, GENERATE(2, 5)), 40);
  const std::string words = fmt::format("-k 25 --init random --seed {}", GENERATE(range(0, 4))) + BACKEND;
  CAPTURE(words);
  const double best = TrueScores(rows, 25).inertia;
  CHECK(Rig(words, table_of(rows)).fit().score() > 1.5 * best);
  CHECK(Rig(words + " --refine", table_of(rows)).fit().score() == Approx(best));
}

TEST_CASE("split-and-merge gives each group one component") {
  const Rows rows = groups_about(grid_of_centres(3), 80);
  const std::string words =
      fmt::format("-k 9 --model gmm --init random --refine --seed {}", GENERATE(range(0, 3))) + BACKEND;
  CAPTURE(words);
  const Outcome outcome = Rig(words, table_of(rows)).fit();
  CHECK_FALSE(repairs_in(outcome).empty());
  CHECK(outcome.score() == Approx(TrueScores(rows, 9).log_likelihood));
}

TEST_CASE("a refined run never ends worse than it began, and repeats for a seed") {
  const std::string words = GENERATE("uniform:n=500 -k 12", "rings:n=400 -k 7 --model gmm --covariance diag",
                                     "blobs:n=600,k=12,d=3 --init random --model gmm --covariance tied",
                                     "unequal-sizes -k 5 --init first --model gmm --covariance spherical") +
                            BACKEND;
  CAPTURE(words);
  const Outcome plain = Rig(words).fit();
  const Outcome refined = Rig(words + " --refine").fit();
  const Algorithm& algorithm = algorithm_of(plain.last->stage);
  double reached = plain.score();
  for (const Repair& repair : repairs_in(refined)) {
    CHECK(repair.before == reached);
    CHECK(algorithm.gain(repair.before, repair.after) > 0);
    reached = repair.after;
  }
  CHECK(refined.score() == reached);
  CHECK(Rig(words + " --refine").fit().last->model->means == refined.last->model->means);
}

TEST_CASE("refining leaves frozen means where they are") {
  Rig rig("--model " + std::string(GENERATE("kmeans", "gmm")) + kStuckInLine + BACKEND,
          table_of(groups_in_line()));
  const size_t frozen = GENERATE(0, 1, 3);
  const Model start = with_frozen(choose_start(rig.job.plan.starts[0], rig.fit_context), frozen, true);
  std::vector<StepPtr> steps;
  run_on(first_step(rig.data(), rig.job.plan.settings, start), rig.job.plan.settings.get(), rig.fit_context,
         [&](const StepPtr& step) {
           steps.push_back(step);
           return false;
         });
  CHECK_FALSE(repairs_in(outcome_of(steps)).empty());
  CHECK(std::ranges::equal(steps.back()->model->mean(frozen), start.mean(frozen)));
  CHECK(steps.back()->sums->sizes == std::vector<uint64_t>(4, 100));
}

TEST_CASE("refining finds a place for an empty cluster") {
  const Rows rows = groups_in_line();
  const Outcome outcome = Rig("--refine --init rows:0,0,1,2" + BACKEND, table_of(rows)).fit();
  CHECK(outcome.score() == Approx(TrueScores(rows, 4).inertia));
}

TEST_CASE("moves that are proposed from a sample repair a fit of many more rows") {
  const std::string data = "blobs:n=300000,k=8" + tuned();
  Rig rig(data + " --init rows:0,0,0,0,0,0,0,0 --refine");
  const Model found = *rig.fit().last->model;
  const Model& truth = *rig.job.dataset->generator;
  for (size_t group = 0; group < truth.k(); ++group) {
    double nearest = INFINITY;
    for (size_t c = 0; c < found.k(); ++c)
      nearest = std::min(nearest, squared_distance(found.mean(c), truth.mean(group)));
    CHECK(nearest < 0.01 * truth.covariance(group)[0]);
  }
}

TEST_CASE("a far group that is too small for the sample gets a centroid") {
  Rows rows = groups_about({{0, 0}, {10, 0}}, 30000);
  for (const std::vector<double>& row : groups_about({{0, 100}}, 12)) rows.insert(rows.begin() + 1001, row);
  const std::string words =
      "--init rows:1,3,0 --refine --model " + std::string(GENERATE("kmeans", "gmm")) + tuned();
  CHECK(std::ranges::min(Rig(words, table_of(rows)).fit().last->sums->sizes) == 12);
}

TEST_CASE("a run that is cut short is not refined") {
  const Outcome outcome = Rig("uniform:n=500 -k 12 --refine --max-iter 1" + tuned()).fit();
  CHECK(outcome.last->updates == 1);
  CHECK(repairs_in(outcome).empty());
}

}  // namespace
}  // namespace kstep::test
