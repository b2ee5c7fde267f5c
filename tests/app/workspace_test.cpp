// Commands, the workspace that they change, and the scene that is derived from it.
#include "app/scene/cells.h"
#include "app/scene/scene.h"

#include "tests/app/headless_workspace.h"
#include "tests/support/catch.h"
#include "tests/support/rig.h"

namespace kstep::test {
namespace {

TEST_CASE("three quick presses are three half-steps, even while the data loads") {
  HeadlessWorkspace app;
  app.run({"open blobs:n=50000,k=9 --init first", "step", "step", "step"});
  CHECK(app.player().cursor() == 3);
  CHECK(app.player().steps().size() == 4);
}

TEST_CASE("an earlier step is the very step that it was") {
  HeadlessWorkspace app;
  app.run({"open sample:faithful --model gmm", "step 2"});
  const StepPtr second = app.player().step();
  app.run({"goto end"});
  CHECK(app.player().step()->is_last());
  CHECK(app.player().step()->stage == Stage::em);
  CHECK(app.player().step()->phase == Phase::assign);
  app.run({"goto 1"});
  CHECK(app.player().step() == second);
  app.run({"goto em:2"});
  CHECK((app.player().step()->stage == Stage::em && app.player().step()->phase == Phase::update &&
         app.player().step()->updates == 2));
}

TEST_CASE("playing takes half-steps at the speed set, and an iteration a frame at the top speed") {
  HeadlessWorkspace app;
  app.run({"open uniform --stop never", "speed 4", "play"});
  for (int frame = 0; frame < 55; ++frame) {  // steps at 0, 0.25, 0.5 and 0.75 s
    app.now_s += 1.0 / 60;
    app.run({});
  }
  CHECK(app.player().cursor() == 4);
  app.run({"speed 0.01"});
  app.now_s += 1;
  app.run({"speed 4"});  // which does not wait out the slow beat
  CHECK(app.player().cursor() == 5);
  app.run({"pause", "seek 41"});
  app.run({"seek 1", "speed max"});
  app.workspace.execute_text({"play"});
  for (int frame = 0; frame < 10; ++frame) app.workspace.update(app.now_s);
  CHECK(app.player().cursor() == 21);
}

TEST_CASE("a new start keeps what a saved model brought") {
  const Scratch scratch;
  HeadlessWorkspace app;
  app.run({"open sample:iris --columns 2,3 --scale minmax --model gmm --covariance tied -k 4", "step 3"});
  app.run({"export labels " + scratch.path("early.csv")});
  CHECK_THAT(app.workspace.notifications().notice(), Contains("not finished"));
  app.run({"goto end"});
  app.run({"export model " + scratch.path("m.json")});
  app.run({"open sample:iris --init " + scratch.path("m.json")});
  app.run({"reseed"});
  const Job& job = *app.workspace.job();
  CHECK(job.plan.starts[0].method == Start::Method::kmeans_plus_plus);
  CHECK((job.k() == 4 && job.data().d() == 2 && job.data().scale().kind == ScaleKind::minmax));
  CHECK(
      (job.plan.settings->model == ModelKind::gmm && job.plan.settings->covariance == CovarianceKind::tied));
}

TEST_CASE("bad input gets a message and leaves the open run as it was") {
  const auto [line, words] = GENERATE(table<std::string, std::string>({
      {"open /nowhere/absent.csv", "absent.csv"},
      {"set -k 151", "150"},
      {"set --reg much", "much"},
      {"set --columns Petal", "Petal.Width"},
      {"axes Species Species", "same column"},
      {"truth Petal.Width", "Species"},
      {"export labels /nowhere/labels.csv", "folder"},
      {"stpe", "step"},
  }));
  HeadlessWorkspace app;
  app.run({"open sample:iris", "step 3"});
  const StepPtr step = app.player().step();
  app.run({line});
  CHECK_THAT(app.problem(), Contains(words));
  CHECK(app.player().step() == step);
  app.run({"set --seed 1"});
  CHECK(app.problem().empty());
  CHECK(app.workspace.job()->k() == 3);
}

TEST_CASE("a load or a run that would go on for long can be cancelled") {
  HeadlessWorkspace app;
  app.run({"open sample:iris --stop never --max-iter 1e9", "step"});
  app.run({"goto end", "cancel"});
  CHECK(app.player().cursor() == 1);
  app.run({"open blobs:n=1e8", "cancel"});
  CHECK(app.workspace.job()->data().n() == 150);
  CHECK(app.problem().empty());
}

TEST_CASE("the view changes without touching the run, and known classes are scored") {
  HeadlessWorkspace app;
  app.run({"open sample:iris --init spaced", "goto end"});
  const StepPtr step = app.player().step();
  app.run({"axes pca", "truth Species"});
  CHECK(app.workspace.view().main_pane().plane->x.column == kMixedAxis);
  CHECK(app.player().step() == step);
  CHECK(app.workspace.inspector().agreement().value() ==
        Approx(0.7302383));  // as scikit-learn and mclust have it
}

TEST_CASE("an ellipse in a projection is that of the marginal") {
  const Scratch scratch;
  Rig rig("--max-iter 0 --init " + scratch.write("m.txt", "1 3\n1\n0 0 0\n4 1 0 1 3 2 0 2 9\n"),
          table_of({{-1, -1, -1}, {0, 0, 0}, {1, 1, 1}}));
  const auto plane = std::make_shared<Plane>(Plane{{kMixedAxis, "", {0.6, 0.8, 0}}, {2, "", {0, 0, 1}}});
  const Camera camera{{0, 0, 100, 100}, {}, {1, 1}};
  const RenderedStep rendered{rig.job.dataset, rig.fit().last, 0,
                              rig.job.device().make_rasterizer()->rasterize({viewport_for(camera, plane)})};
  const Scene scene = build_scene(View(), plane, camera, 1, rendered, {}, {});
  const float* covariance = scene.glyphs.at(0).to.covariance;
  CHECK(covariance[0] == Approx(0.36 * 4 + 2 * 0.48 + 0.64 * 3));
  CHECK(covariance[1] == Approx(-0.8 * 2));  // y points down
  CHECK(covariance[2] == Approx(9));
  CHECK(scene.fills.empty());
}

TEST_CASE("Voronoi cells meet halfway between their sites") {
  const Polygon square{{0, 0}, {10, 0}, {10, 10}, {0, 10}};
  const std::vector<Vec2> sites{{1, 5}, {7, 5}, {1, 5}};
  CHECK(std::ranges::max(voronoi_cell(square, sites, 0), {}, &Vec2::x).x == Approx(4));
  CHECK(std::ranges::min(voronoi_cell(square, sites, 1), {}, &Vec2::x).x == Approx(4));
  CHECK(voronoi_cell(square, sites, 2).empty());
}

TEST_CASE("ticks fall on round values in the file's units") {
  std::vector<std::string> labels;
  for (const Tick& tick : ticks_for({0, "", {}, 0.05, 0.5}, -1, 1, 0.3)) labels.push_back(tick.label);
  CHECK(labels == std::vector<std::string>{"−0.4", "−0.2", "0.0", "0.2", "0.4"});
}

TEST_CASE("an export outlasts other work, and a second one does not evict it") {
  const Scratch scratch;
  HeadlessWorkspace app;
  app.play("open sample:iris --exclude 0; set --columns 0,1,2; goto end");
  CHECK(app.workspace.job()->data().d() == 3);
  app.workspace.execute_text({"export", "labels", scratch.path("a.csv")});
  app.workspace.execute_text({"export", "labels", scratch.path("b.csv")});
  CHECK_THAT(app.problem(), Contains("still being written"));
  app.play("truth Species");
  CHECK(std::ranges::count(scratch.read("a.csv"), '\n') == 151);
}

}  // namespace
}  // namespace kstep::test
