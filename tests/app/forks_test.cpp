// Edits, forks, breakpoints and comparisons, as commands.
#include <numeric>

#include "app/scene/contours.h"
#include "engine/analysis/matching.h"
#include "tests/app/headless_workspace.h"
#include "tests/support/cases.h"
#include "tests/support/catch.h"
#include "tests/support/scratch.h"

namespace kstep::test {
namespace {

using Numbers = std::vector<double>;

// At the end of a run that has stuck.
struct Stuck {
  Stuck() { app.play("open " + scratch.write("pairs.csv", kPairs) + kStuckStart + "; goto end"); }

  Scratch scratch;
  HeadlessWorkspace app;
};

TEST_CASE_METHOD(Stuck, "an edit forks the run, and undo and redo go between the two") {
  const std::vector<StepPtr> old = app.player().steps();
  app.play("move 1 10 10; goto end");
  CHECK(app.step().objective == 6);
  REQUIRE(app.document().runs().size() == 2);
  CHECK(app.document().runs()[0]->steps() == old);
  CHECK(app.player().steps()[2] == old[2]);
  app.play("goto start; goto 2");  // past where the old run ended
  CHECK((app.step().updates == 2 && app.step().objective == 6));
  app.play("undo");
  CHECK((app.document().runs().size() == 1 && app.player().step() == old.back()));
  app.play("redo");
  CHECK((app.document().runs().size() == 2 && app.step().objective == 6));
}

TEST_CASE_METHOD(Stuck, "an edit that changes no label does not count as convergence") {
  app.play("move 2 10 5.5");
  CHECK((app.step().measures.changed == 0U && !app.step().is_last()));
  app.play("goto end");
  CHECK_THAT(app.means(), Catch::Matchers::Approx(Numbers{0, 0, 0, 2, 10, 5}));
}

TEST_CASE_METHOD(Stuck,
                 "edits that follow one another make one run and one step, and clusters keep their ids") {
  app.run({"delete 1", "split 2", "goto end"});
  CHECK(app.document().runs().size() == 2);
  CHECK(app.player().run().description == "from run 1: deleted cluster 1; split cluster 2");
  CHECK(std::ranges::count(app.player().steps(), Phase::edit,
                           [](const StepPtr& step) { return step->phase; }) == 1);
  CHECK((app.step().objective == 6 && app.step().model->id(1) == 2 && app.step().model->id(2) == 3));
  app.play("export labels " + scratch.path("labels.csv"));
  CHECK_THAT(scratch.read("labels.csv"),
             Contains("0,0\n1,0\n") && (Contains("2,2\n3,2\n4,3\n") || Contains("2,3\n3,3\n4,2\n")));
  app.play("undo");  // each is undone by itself all the same
  CHECK(app.step().model->k() == 2);
}

TEST_CASE_METHOD(Stuck, "a centroid that is added with no place takes the farthest row") {
  app.play("add");
  CHECK_THAT(app.means(), Catch::Matchers::Approx(Numbers{0, 0, 0, 2, 10, 5, 10, 0}));
  CHECK(app.step().measures.changed == 2U);
}

TEST_CASE_METHOD(Stuck, "an edit that cannot be made says why and changes nothing") {
  const auto [line, words] = GENERATE(table<std::string, std::string>({{"move 7 0 0", "no cluster 7"},
                                                                       {"move 0 1e300 0", "nearer"},
                                                                       {"split 0", "no spread"},
                                                                       {"split", "no cluster is selected"},
                                                                       {"shape 0 1 0 1", "no ellipse"},
                                                                       {"compare 1", "itself"},
                                                                       {"drop", "only run"},
                                                                       {"break row:6", "0 to 5"},
                                                                       {"break changed", "changed:5"}}));
  const StepPtr step = app.player().step();
  app.run({line});
  CHECK_THAT(app.problem(), Contains(words));
  CHECK((app.player().step() == step && app.document().runs().size() == 1));
}

TEST_CASE("in a projection an edit moves and stretches a component within the plane alone") {
  const Scratch scratch;
  HeadlessWorkspace app;
  app.play("open " + scratch.write("data.csv", "a,b,c\n0,0,0\n1,5,2\n3,1,7\n") + " --init " +
           scratch.write("model.txt", "1 3\n1\n1 2 3\n4 0 1 0 1 0 1 0 9\n") + "; move 0 7 8; shape 0 16 0 1");
  const Model model = to_file_units(*app.step().model, app.workspace.job()->data());
  CHECK_THAT(model.means, Catch::Matchers::Approx(Numbers{7, 8, 3}));
  CHECK_THAT(model.covariances, Catch::Matchers::Approx(Numbers{16, 0, 2, 0, 1, 0, 2, 0, 9}).margin(1e-12));
}

TEST_CASE("a change of settings goes on from the cursor, and keeps the old future") {
  HeadlessWorkspace app;
  app.play("open stretched --model gmm; goto end; goto em:2");
  const std::vector<StepPtr> before = app.player().steps();
  const Numbers means = app.means();
  app.play("set --covariance diag");
  CHECK((app.step().stage == Stage::em && app.step().phase == Phase::assign && app.step().updates == 0 &&
         app.step().model->diagonal));
  CHECK(app.means() == means);
  CHECK(app.document().runs()[0]->steps() == before);
  app.play("step 3; set --model kmeans; goto end");
  CHECK(at_fixed_point(app.step()));
  CHECK(app.player().run().timeline.stage_starts().size() == 4);
  app.play("switch 1; goto em:0; set --covariance tied");  // from k-means afresh
  CHECK((app.step().phase == Phase::start &&
         app.step().model->covariance(0)[1] == app.step().model->covariance(1)[1]));
  CHECK(app.player().run().repeatable);
  app.play("set -k 4");
  CHECK((app.player().steps().size() == 1 && app.document().runs().size() == 5));
}

TEST_CASE("a run that has stopped can keep going") {
  HeadlessWorkspace app;
  app.play("open uniform -k 9 --model gmm --kmeans-iter 1 --max-iter 3; goto end; more 4");
  CHECK((app.step().is_last() && app.step().updates == 7 && app.document().runs().size() == 1));
  app.play("set --stop likelihood:1");
  CHECK(app.step().converged());
  app.play("more 5");
  CHECK(app.step().updates == 12);
  app.play("move 0 0.5 0.5; goto end");  // which stops by the rule again
  CHECK((app.step().converged() && app.step().updates > 12));
}

TEST_CASE("an edit before a change of covariance keeps the kind that it finds") {
  HeadlessWorkspace app;
  app.play("open stretched --model gmm; goto em:2; set --covariance diag; goto end; goto em:1; move 0 1 1");
  CHECK((!app.step().model->diagonal &&
         app.workspace.job()->plan.settings->covariance == CovarianceKind::full));
}

TEST_CASE("another kind of covariance begins a stage, whose iterations count from 0") {
  HeadlessWorkspace app;
  app.play("open stretched:n=300 --model gmm --stop never --max-iter 7; goto end; set --covariance tied");
  CHECK((app.step().iteration() == 1 &&
         app.workspace.notifications().notice() == "From here on: tied covariance"));
  app.play("goto end");
  const auto [first, end] = app.player().run().timeline.stage_around(app.player().cursor());
  CHECK(app.step().updates == 7);
  CHECK(end - first == 16);  // the edit, seven iterations, and the last E-step
}

TEST_CASE("running and playing pause at breakpoints, and compute nothing beyond") {
  HeadlessWorkspace app;
  app.play("open uniform -k 9 --stop never --max-iter 12; break iteration:4");
  const std::string other =
      GENERATE("break empty", "break close:0");  // the second is tested on the worker alone
  app.play(other);
  app.play("run");
  CHECK((app.player().cursor() == 8 && app.player().steps().size() == 9 &&
         app.player().run().hits.at(8) == "iteration 4 is done"));
  app.play("run");
  CHECK((app.step().is_last() && !app.player().hit()));
  app.play("run back");
  CHECK((app.player().cursor() == 8 && app.player().hit()));
  app.play("run back; speed max");
  CHECK(app.player().cursor() == 0);
  for (const size_t pause_at : {8, 25}) {
    for (app.play("play"); app.player().playing();) app.run({});
    CHECK(app.player().cursor() == pause_at);
  }
}

TEST_CASE_METHOD(Stuck, "two runs step together, and the longer goes on alone") {
  app.play("move 1 10 10; switch 1; compare 2");
  const auto cursors = [&] { return std::pair(app.player().cursor(), app.player().compared()->cursor()); };
  CHECK(cursors() == std::pair<size_t, size_t>(3, 7));
  CHECK(app.workspace.inspector().comparison()->disagreeing == 3);
  app.play("back 2");
  CHECK(cursors() == std::pair<size_t, size_t>(3, 5));
  app.play("back 4");
  CHECK(cursors() == std::pair<size_t, size_t>(1, 1));
  CHECK(app.workspace.inspector().comparison()->disagreeing == 0);
  app.run({"step", "step", "step"});
  CHECK(cursors() == std::pair<size_t, size_t>(3, 4));
}

TEST_CASE_METHOD(Stuck, "clusters that are the same but for their order are given the same colours") {
  app.play("set --init rows:3,0,1; goto end; compare 1");
  CHECK(app.workspace.inspector().comparison()->colour_map == ColourMap{1, 2, 0});
  CHECK(app.workspace.inspector().comparison()->disagreeing == 0);
}

TEST_CASE("the best matching is the best of all permutations") {
  Progress progress;
  for (uint64_t seed = 0; seed < 200; ++seed) {
    const Random random(seed);
    const size_t rows = 1 + random.below(1000, 5);
    const size_t columns = 1 + random.below(1001, 5);
    std::vector<uint32_t> counts(rows * columns);
    for (size_t i = 0; i < counts.size(); ++i) counts[i] = static_cast<uint32_t>(random.below(i, 9));
    std::vector<size_t> order(std::max(rows, columns));
    std::iota(order.begin(), order.end(), 0);
    uint64_t best = 0;
    do {
      uint64_t sum = 0;
      for (size_t column = 0; column < columns; ++column)
        sum += order[column] < rows ? counts[order[column] * columns + column] : 0;
      best = std::max(best, sum);
    } while (std::next_permutation(order.begin(), order.end()));
    CHECK(best_matching(counts, rows, progress).agreeing == best);
  }
}

TEST_CASE("the contours of one Gaussian lie at the radii that hold their masses") {
  const std::vector<Segment> segments =
      density_contours({{1, {200, 200}, {1600, 0, 400}}}, {0, 0, 400, 400}, 4);
  REQUIRE(segments.size() > 300);
  for (const Segment& segment : segments) {
    const double radius = std::hypot((segment.a.x - 200) / 40, (segment.a.y - 200) / 20);
    REQUIRE(std::abs(radius - std::sqrt(-2 * std::log(1 - kContourMasses[segment.level]))) < 0.06);
  }
}

}  // namespace
}  // namespace kstep::test
