// Edits, forks, breakpoints and comparisons, as commands.
#include <numeric>

#include "app/scene/contours.h"
#include "engine/analysis/matching.h"
#include "tests/app/desk.h"
#include "tests/support/cases.h"
#include "tests/support/catch.h"
#include "tests/support/scratch.h"

namespace kstep::test {
namespace {

using Catch::Matchers::Approx;
using Numbers = std::vector<double>;

// At the end of a run that has stuck.
struct Stuck {
  Stuck() { desk.play("open " + scratch.write("pairs.csv", kPairs) + kStuckStart + "; goto end"); }

  Scratch scratch;
  Desk desk;
};

TEST_CASE_METHOD(Stuck, "an edit forks the run, and undo and redo go between the two") {
  const std::vector<StepPtr> old = desk.player().steps();
  desk.play("move 1 10 10; goto end");
  CHECK(desk.step().objective == 6);
  REQUIRE(desk.player().runs().size() == 2);
  CHECK(desk.player().runs()[0]->steps() == old);
  CHECK(desk.player().steps()[2] == old[2]);
  desk.play("goto start; goto 2");  // past where the old run ended
  CHECK((desk.step().updates == 2 && desk.step().objective == 6));
  desk.play("undo");
  CHECK((desk.player().runs().size() == 1 && desk.player().step() == old.back()));
  desk.play("redo");
  CHECK((desk.player().runs().size() == 2 && desk.step().objective == 6));
}

TEST_CASE_METHOD(Stuck, "an edit that changes no label does not count as convergence") {
  desk.play("move 2 10 5.5");
  CHECK((desk.step().measures.changed == 0U && !desk.step().is_last()));
  desk.play("goto end");
  CHECK_THAT(desk.means(), Approx(Numbers{0, 0, 0, 2, 10, 5}));
}

TEST_CASE_METHOD(Stuck,
                 "edits that follow one another make one run and one step, and clusters keep their ids") {
  desk.run({"delete 1", "split 2", "goto end"});
  CHECK(desk.player().runs().size() == 2);
  CHECK(desk.player().run().origin == "from run 1: deleted cluster 1; split cluster 2");
  CHECK(std::ranges::count(desk.player().steps(), Phase::edit,
                           [](const StepPtr& step) { return step->phase; }) == 1);
  CHECK((desk.step().objective == 6 && desk.step().model->id(1) == 2 && desk.step().model->id(2) == 3));
  desk.play("export labels " + scratch.path("labels.csv"));
  CHECK_THAT(scratch.read("labels.csv"),
             Contains("0,0\n1,0\n") && (Contains("2,2\n3,2\n4,3\n") || Contains("2,3\n3,3\n4,2\n")));
  desk.play("undo");  // each is undone by itself all the same
  CHECK(desk.step().model->k() == 2);
}

TEST_CASE_METHOD(Stuck, "a centroid that is added with no place takes the farthest row") {
  desk.play("add");
  CHECK_THAT(desk.means(), Approx(Numbers{0, 0, 0, 2, 10, 5, 10, 0}));
  CHECK(desk.step().measures.changed == 2U);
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
  const StepPtr step = desk.player().step();
  desk.run({line});
  CHECK_THAT(desk.problem(), Contains(words));
  CHECK((desk.player().step() == step && desk.player().runs().size() == 1));
}

TEST_CASE("in a projection an edit moves and stretches a component within the plane alone") {
  const Scratch scratch;
  Desk desk;
  desk.play("open " + scratch.write("data.csv", "a,b,c\n0,0,0\n1,5,2\n3,1,7\n") + " --init " +
            scratch.write("model.txt", "1 3\n1\n1 2 3\n4 0 1 0 1 0 1 0 9\n") +
            "; move 0 7 8; shape 0 16 0 1");
  const Model model = to_file_units(*desk.step().model, desk.workspace.job()->data());
  CHECK_THAT(model.means, Approx(Numbers{7, 8, 3}));
  CHECK_THAT(model.covariances, Approx(Numbers{16, 0, 2, 0, 1, 0, 2, 0, 9}).margin(1e-12));
}

TEST_CASE("a change of settings goes on from the cursor, and keeps the old future") {
  Desk desk;
  desk.play("open stretched --model gmm; goto end; goto em:2");
  const std::vector<StepPtr> before = desk.player().steps();
  const Numbers means = desk.means();
  desk.play("set --covariance diag");
  CHECK((desk.step().phase == Phase::expect && desk.step().updates == 0 && desk.step().model->diagonal));
  CHECK(desk.means() == means);
  CHECK(desk.player().runs()[0]->steps() == before);
  desk.play("step 3; set --model kmeans; goto end");
  CHECK(desk.step().at_fixed_point());
  CHECK(desk.player().run().timeline.stage_starts().size() == 4);
  desk.play("switch 1; goto em:0; set --covariance tied");  // from k-means afresh
  CHECK((desk.step().phase == Phase::start &&
         desk.step().model->covariance(0)[1] == desk.step().model->covariance(1)[1]));
  CHECK(desk.player().run().repeatable);
  desk.play("set -k 4");
  CHECK((desk.player().steps().size() == 1 && desk.player().runs().size() == 5));
}

TEST_CASE("a run that has stopped can keep going") {
  Desk desk;
  desk.play("open uniform -k 9 --model gmm --kmeans-iter 1 --max-iter 3; goto end; more 4");
  CHECK((desk.step().is_last() && desk.step().updates == 7 && desk.player().runs().size() == 1));
  desk.play("set --stop likelihood:1");
  CHECK(desk.step().converged());
  desk.play("more 5");
  CHECK(desk.step().updates == 12);
  desk.play("move 0 0.5 0.5; goto end");  // which stops by the rule again
  CHECK((desk.step().converged() && desk.step().updates > 12));
}

TEST_CASE("an edit before a change of covariance keeps the kind that it finds") {
  Desk desk;
  desk.play("open stretched --model gmm; goto em:2; set --covariance diag; goto end; goto em:1; move 0 1 1");
  CHECK((!desk.step().model->diagonal &&
         desk.workspace.job()->plan.settings->covariance == CovarianceKind::full));
}

TEST_CASE("another kind of covariance begins a stage, whose iterations count from 0") {
  Desk desk;
  desk.play("open stretched:n=300 --model gmm --stop never --max-iter 7; goto end; set --covariance tied");
  CHECK((desk.step().iteration() == 1 && desk.workspace.notice() == "From here on: tied covariance"));
  desk.play("goto end");
  const auto [first, end] = desk.player().run().timeline.stage_around(desk.player().cursor());
  CHECK(desk.step().updates == 7);
  CHECK(end - first == 16);  // the edit, seven iterations, and the last E-step
}

TEST_CASE("a change of scale that cannot keep the runs asks first, and leaves their file alone") {
  const Scratch scratch;
  Desk desk;
  desk.play("open blobs:n=1000001 --restarts 2 --max-iter 1; move 0 1 1; save " + scratch.path("w.kstep") +
            "; move 1 1 2");
  Command held;
  desk.workspace.ask_before = [&](const Command& command) { held = command; };
  desk.play("set --scale minmax");
  CHECK(desk.workspace.job()->data().scale().kind == ScaleKind::none);
  desk.workspace.perform(held);
  desk.run({});
  CHECK((desk.workspace.job()->data().scale().kind == ScaleKind::minmax &&
         desk.workspace.keeper().path().empty()));
}

TEST_CASE("running and playing pause at breakpoints, and compute nothing beyond") {
  Desk desk;
  desk.play("open uniform -k 9 --stop never --max-iter 12; break iteration:4");
  const std::string other =
      GENERATE("break empty", "break close:0");  // the second is tested on the worker alone
  desk.play(other);
  desk.play("run");
  CHECK((desk.player().cursor() == 8 && desk.player().steps().size() == 9 &&
         desk.player().run().hits.at(8) == "iteration 4 is done"));
  desk.play("run");
  CHECK((desk.step().is_last() && !desk.player().hit()));
  desk.play("run back");
  CHECK((desk.player().cursor() == 8 && desk.player().hit()));
  desk.play("run back; speed max");
  CHECK(desk.player().cursor() == 0);
  for (const size_t pause_at : {8, 25}) {
    for (desk.play("play"); desk.player().playing();) desk.run({});
    CHECK(desk.player().cursor() == pause_at);
  }
}

TEST_CASE_METHOD(Stuck, "two runs step together, and the longer goes on alone") {
  desk.play("move 1 10 10; switch 1; compare 2");
  const auto cursors = [&] { return std::pair(desk.player().cursor(), desk.player().rival()->cursor()); };
  CHECK(cursors() == std::pair<size_t, size_t>(3, 7));
  CHECK(desk.workspace.inspector().comparison()->disagreeing == 3);
  desk.play("back 2");
  CHECK(cursors() == std::pair<size_t, size_t>(3, 5));
  desk.play("back 4");
  CHECK(cursors() == std::pair<size_t, size_t>(1, 1));
  CHECK(desk.workspace.inspector().comparison()->disagreeing == 0);
  desk.run({"step", "step", "step"});
  CHECK(cursors() == std::pair<size_t, size_t>(3, 4));
}

TEST_CASE_METHOD(Stuck, "clusters that are the same but for their order are given the same colours") {
  desk.play("set --init rows:3,0,1; goto end; compare 1");
  CHECK(desk.workspace.inspector().comparison()->recolouring == Recolouring{1, 2, 0});
  CHECK(desk.workspace.inspector().comparison()->disagreeing == 0);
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
