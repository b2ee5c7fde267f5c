// Findings, remedies and repairs as commands, and as the kstep program reports them.
#include "tests/app/headless_workspace.h"
#include "tests/findings/groups.h"
#include "tests/support/catch.h"

namespace kstep::test {
namespace {

struct StuckInLine {
  StuckInLine() { app.play("open " + scratch.write("line.csv", csv_of("x,y", rows)) + kStuckInLine); }

  const std::vector<Finding>& findings() const { return *app.workspace.findings().list(); }

  const Rows rows = groups_in_line();
  const double best = TrueScores(rows, 4).inertia;
  Scratch scratch;
  HeadlessWorkspace app;
};

TEST_CASE_METHOD(StuckInLine, "a run is examined once it has ended, and its remedy is a fork") {
  app.run({"finding 1"});
  CHECK_THAT(app.problem(), Contains("Go to its end"));
  app.play("dismiss; goto end; finding next");
  REQUIRE(findings().size() == 1);
  CHECK(app.workspace.view().marked_finding.get() == findings().data());
  const std::vector<StepPtr> stuck = app.player().steps();

  app.play("remedy; goto end");
  CHECK(app.step().objective.value() == Approx(best));
  CHECK(findings().empty());
  CHECK(app.workspace.view().marked_finding == nullptr);
  CHECK(app.document().runs().at(0)->steps() == stuck);
  app.play("undo");
  CHECK(app.document().runs().size() == 1);
  CHECK(findings().size() == 1);
}

TEST_CASE_METHOD(StuckInLine, "a repair is a step that can be rewound, saved and opened") {
  app.play(GENERATE("refine", "set --refine") + std::string("; goto end"));
  const std::vector<StepPtr> steps = app.player().steps();
  const auto move = std::ranges::find_if(steps, [](const StepPtr& step) { return step->repair != nullptr; });
  REQUIRE(move != steps.end());
  const std::string saved = contents_of(app.document());
  app.play(fmt::format("seek {}; save {}", move - steps.begin(), scratch.path("work.kstep")));

  HeadlessWorkspace other;
  other.play("open " + scratch.path("work.kstep"));
  CHECK(contents_of(other.document()) == saved);
  REQUIRE(other.step().repair != nullptr);
  CHECK(other.step().repair->after == Approx(best));
  other.play("back");
  CHECK(other.step().objective == (*move)->repair->before);
}

TEST_CASE_METHOD(StuckInLine, "refining a fit that needs nothing says so, and adds no run") {
  app.play("set --init first; goto end");
  const size_t runs = app.document().runs().size();
  app.play("refine");
  CHECK_THAT(app.notice(), Contains("No move"));
  CHECK(app.document().runs().size() == runs);
}

TEST_CASE_METHOD(StuckInLine, "merging two clusters puts one at the mean of their rows") {
  app.play(
      GENERATE("goto end; merge 0 1", "goto end; select 0; merge", "set --model gmm; goto end; merge 0"));
  double sum = 0;
  for (size_t i = 0; i < rows.size(); i += 4) sum += rows[i][0];
  CHECK(app.step().model->k() == 3);
  CHECK(app.step().model->id(1) == 2);
  CHECK(app.means()[0] == Approx(sum / 100).margin(1e-4));
  app.run({"merge 0 0"});
  CHECK_THAT(app.problem(), Contains("with itself"));
}

TEST_CASE("each remedy ends the finding that it is offered for") {
  Rows coded = groups_about({{20, 50}, {30, 70}}, 100);
  for (size_t i = 0; i < 12; ++i) coded[7 * i][0] = -200;
  const auto [kind, options, rows] = GENERATE_COPY(table<std::string, std::string, Rows>({
      {"missing-code", "-k 2", coded},
      {"reg-dominates", "-k 2 --model gmm", groups_about({{0, 0}, {1e-3, 1e-3}}, 100, 1e-4)},
      {"precision", "-k 3 --precision single", groups_about({{0, 0}, {1e8, 0}, {0, 1e8}}, 50)},
      {"slow", "-k 2 --model gmm --max-iter 12", groups_about({{0, 0}, {2.5, 0}}, 500)},
  }));
  CAPTURE(kind);
  const Scratch scratch;
  HeadlessWorkspace app;
  app.play(fmt::format("open {} {}; goto end; remedy {}", scratch.write("rows.csv", csv_of("x,y", rows)),
                       options, kind));
  REQUIRE(app.workspace.findings().list() != nullptr);
  CHECK(app.workspace.findings().list()->empty());
  const std::string saved = contents_of(app.document());
  app.play("save " + scratch.path("both.kstep") + "; undo");
  CHECK(app.document().runs().size() == 1);
  app.play("open " + scratch.path("both.kstep"));
  CHECK(contents_of(app.document()) == saved);
}

TEST_CASE_METHOD(StuckInLine, "fit tries moves only when asked, and reports findings in text and in JSON") {
  const std::string fit = "kstep fit line.csv" + kStuckInLine;
  CHECK_THAT(run_shell(scratch, fit + " --json").out, Contains(R"("findings": [])"));
  CHECK_THAT(run_shell(scratch, fit + " --diagnose").out,
             Contains("share one group") && Contains("--refine"));
  const Ran diagnosed = run_shell(scratch, fit + " --diagnose --json");
  CHECK_THAT(diagnosed.out, Contains(R"("kind":"local-optimum")"));
  CHECK_THAT(diagnosed.err, Contains("share one group"));
  CHECK_THAT(run_shell(scratch, fit + " --refine --json").out,
             Contains(R"("refinements")") && Contains(R"("split":3)"));
  CHECK(run_shell(scratch, fit + " --refine --trace run.jsonl").status == 2);
}

TEST_CASE("a sweep names the outlier that makes its larger mixtures collapse") {
  const Scratch scratch;
  Rows rows = groups_about({{0, 0}, {9, 0}, {0, 9}}, 100);
  rows[5][0] = 100000.5;
  scratch.write("outlier.csv", csv_of("x,y", rows));
  CHECK_THAT(run_shell(scratch, "kstep sweep outlier.csv -k 1..4 --model gmm").out, Contains("row 5"));
}

TEST_CASE("a sweep of all covariances begins at one component, and suggests the kind that made the data") {
  const Scratch scratch;
  scratch.write("round.csv", csv_of("x,y", groups_about({{0, 0}, {9, 0}, {0, 9}}, 200)));
  const Ran ran = run_shell(scratch, "kstep sweep round.csv --covariance all --json");
  CHECK_THAT(ran.out, Contains(R"("k":1,)"));
  CHECK_THAT(ran.out, Contains(R"("suggested_k": 3)"));
  CHECK_THAT(ran.out, Contains(R"("suggested_covariance": "spherical")") ||
                          Contains(R"("suggested_covariance": "tied")"));
  const Ran streaks = run_shell(scratch, "kstep sweep stretched -k 1..4 --covariance all --refine --json");
  CHECK_THAT(streaks.out, Contains(R"("suggested_covariance": "tied")"));
}

}  // namespace
}  // namespace kstep::test
