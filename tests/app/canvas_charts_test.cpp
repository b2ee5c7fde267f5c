// What the captions and the charts say of EM's lower bound, and where the scores against k are shown.
#include <numbers>

#include "app/canvas/frame/charts.h"
#include "app/scene/caption.h"
#include "app/scene/chart/run_charts.h"
#include "engine/analysis/bound_along_line.h"
#include "engine/analysis/step_words.h"
#include "tests/app/screen.h"
#include "tests/support/catch.h"
#include "tests/support/rig.h"

namespace kstep::test {
namespace {

const std::vector<double> kPoints = {0, 0.5, 1.5, 2, 3, 4.5, 5, 7};

std::string open_points(const Scratch& scratch) {
  return "open " + scratch.write("x.csv", fmt::format("x\n{}\n", fmt::join(kPoints, "\n"))) +
         " -k 2 --model gmm --reg 0";
}

// Each component's weight times its density at x, for a mixture over one column.
std::vector<double> joint_densities(const Model& model, double x) {
  std::vector<double> joint(model.k());
  for (size_t c = 0; c < model.k(); ++c) {
    const double variance = model.covariances[c];
    joint[c] = model.weights[c] * std::exp(-std::pow(x - model.means[c], 2) / (2 * variance)) /
               std::sqrt(2 * std::numbers::pi * variance);
  }
  return joint;
}

struct Decomposition {
  double likelihood = 0;
  double bound = 0;
  double divergence = 0;
};

// Bishop's equations 9.70 to 9.72, where q is the posterior under `old` and the parameters are `present`.
Decomposition decompose(const Model& old, const Model& present) {
  Decomposition sums;
  for (const double x : kPoints) {
    const std::vector<double> before = joint_densities(old, x);
    const std::vector<double> joint = joint_densities(present, x);
    const double density = joint[0] + joint[1];
    sums.likelihood += std::log(density);
    for (size_t c = 0; c < 2; ++c) {
      const double q = before[c] / (before[0] + before[1]);
      sums.bound += q * std::log(joint[c] / q);
      sums.divergence += q * std::log(q / (joint[c] / density));
    }
  }
  return sums;
}

Chart shown_objective(const Workspace& workspace) {
  const ChartedRun open{&workspace.player().run(), workspace.player().cursor()};
  return charts_of(ChartKind::objective, workspace, {&open, 1}, theme_of(ThemeKind::dark)).at(0);
}

std::vector<ChartPoint> curve(const Chart& chart, const std::string& name) {
  const auto series = std::ranges::find(chart.series, name, &Series::name);
  REQUIRE(series != chart.series.end());
  return series->points;
}

TEST_CASE("an M-step opens a gap of the KL divergence, and the next E-step closes it") {
  const Scratch scratch;
  HeadlessWorkspace app;
  app.play(open_points(scratch) + "; goto em:0");
  const Dataset& data = app.workspace.job()->data();
  for (int half_step = 0; half_step < 6; ++half_step) {
    app.play("step");
    const Step& step = app.step();
    CAPTURE(step_title(step));
    const Decomposition expected =
        decompose(to_file_units(*step.labelling, data), to_file_units(*step.model, data));
    const Chart chart = shown_objective(app.workspace);
    const ChartPoint likelihood = curve(chart, "log-likelihood").back();
    const ChartPoint bound = curve(chart, "lower bound").back();
    CHECK(likelihood.x == static_cast<double>(app.player().cursor()));
    CHECK(likelihood.y == Approx(expected.likelihood).margin(1e-4));
    CHECK(bound.y == Approx(expected.bound).margin(1e-4));
    if (step.is_assignment()) {
      CHECK(bound.y == likelihood.y);
      continue;
    }
    const std::vector<ChartPoint> gaps = curve(chart, "KL gap");  // each is two ends and a break
    CHECK(expected.divergence > 1e-4);
    CHECK(gaps.at(gaps.size() - 2).y - gaps.at(gaps.size() - 3).y ==
          Approx(expected.divergence).margin(2e-5));
  }
}

TEST_CASE(
    "over a whole run, only M-steps move the log-likelihood, and the bound touches it at every E-step") {
  HeadlessWorkspace app;
  app.play("open stretched:n=300 --model gmm; goto end; goto em:1");
  const Chart chart =
      objective_chart({app.player().run().timeline, app.player().cursor(), theme_of(ThemeKind::dark)});
  const std::vector<ChartPoint> likelihood = curve(chart, "log-likelihood");
  const std::vector<ChartPoint> bound = curve(chart, "lower bound");
  REQUIRE(likelihood.size() == bound.size());
  REQUIRE(bound.size() > 20);
  for (size_t i = 2; i < 20; i += 2) {
    CHECK(bound[i - 1].y > bound[i - 2].y);
    CHECK(likelihood[i - 1].y > bound[i - 1].y);
    CHECK(likelihood[i].y == likelihood[i - 1].y);
    CHECK(bound[i].y == likelihood[i].y);
  }
}

TEST_CASE(
    "along an M-step, the curves are the likelihood and the two bounds of the parameters on that line") {
  const Scratch scratch;
  HeadlessWorkspace app;
  app.play(open_points(scratch) + " --covariance " + GENERATE("full", "diag", "tied") +
           "; chart bound; goto em:0; step 2");
  REQUIRE(app.step().phase == Phase::update);
  const Dataset& data = app.workspace.job()->data();
  const Model old = to_file_units(*app.step().labelling, data);
  const Model updated = to_file_units(*app.step().model, data);
  const BoundAlongLine line = *app.workspace.inspector().bound_along_line();
  REQUIRE(line.samples.size() > 33);
  for (const BoundAlongLine::Sample& sample : line.samples) {
    CAPTURE(sample.t);
    Model model = old;
    for (auto values : {&Model::weights, &Model::means, &Model::covariances}) {
      for (size_t c = 0; c < 2; ++c)
        (model.*values)[c] += sample.t * ((updated.*values)[c] - (old.*values)[c]);
    }
    CHECK(sample.log_likelihood == Approx(decompose(old, model).likelihood).margin(1e-4));
    CHECK(sample.bound == Approx(decompose(old, model).bound).margin(1e-4));
    CHECK(sample.next_bound == Approx(decompose(updated, model).bound).margin(1e-4));
  }
}

TEST_CASE("the bound's chart says why it is empty, and ends where a variance would turn negative") {
  Screen screen(1024, 768);
  screen.give("open blobs:n=100,k=2 --model gmm; chart bound; show large-chart; step");
  CHECK(screen.shows("Only EM has a lower bound"));
  screen.give("goto end");
  CHECK(screen.shows("The parameters have all but stopped moving"));
  screen.give("goto em:0");
  CHECK(screen.shows("The next E-step makes the bound"));
  screen.give("shape 0 900 0 900; step");
  CHECK(screen.shows("KL = "));
  CHECK(screen.app.workspace.inspector().bound_along_line()->samples.back().t == 1);
}

TEST_CASE("the M-step that the bound's chart foresees leaves a frozen mean where it is") {
  HeadlessWorkspace app;
  app.play("open blobs:n=100,k=2 --model gmm; chart bound; goto em:1; move 0 1 1; freeze 0");
  if (!app.step().is_assignment()) app.play("step");
  const Model foreseen = *app.workspace.inspector().bound_along_line()->updated;
  CHECK(std::ranges::equal(foreseen.mean(0), app.step().model->mean(0)));
  CHECK_FALSE(std::ranges::equal(foreseen.mean(1), app.step().model->mean(1)));
}

TEST_CASE("a chart that comes up in the middle of a movement lets the canvas come to rest") {
  Screen screen(640, 480);
  Canvas canvas(screen.app.workspace, {}, {620, 1000, {}, true});
  const auto draw_until = [&](const std::string& line, const std::function<bool()>& is_done) {
    screen.app.run({line});
    for (int frame = 0; frame < 3000 && (frame < 2 || !is_done()); ++frame, screen.app.wait()) {
      canvas.update();
      canvas.draw(screen.surface());
    }
  };
  draw_until("open sample:iris -k 3", [&] { return canvas.at_rest(); });
  draw_until("step", [&] { return screen.app.workspace.rasterizer().up_to_date(); });
  draw_until("show large-chart", [&] { return canvas.at_rest(); });
  CHECK(canvas.at_rest());
}

TEST_CASE("a chart takes the place of the plot, and the captions go on following the steps") {
  Screen screen(1024, 768);
  screen.give("open sample:iris -k 3; show large-chart; step 3");
  CHECK(screen.shows("Iteration 2"));
  CHECK(screen.shows("half-step"));
  CHECK_FALSE(screen.shows("Sepal.Length"));
  screen.give("chart profile");
  CHECK(screen.shows("Petal.Length"));
  CHECK_FALSE(screen.shows("Selected"));
  screen.give("show large-chart off");
  CHECK(screen.shows("Sepal.Length"));
  CHECK(screen.shows("No room for"));
  screen.give("show large-chart; open sample:faithful");
  CHECK_FALSE(screen.app.workspace.view().shows(Layer::large_chart));
}

TEST_CASE("a workspace keeps the chart that was chosen, and its place") {
  const Scratch scratch;
  Screen screen(1024, 768);
  screen.give("open stretched:n=100 --model gmm; goto em:1; chart bound; show large-chart; save " +
              scratch.path("a.kstep"));
  Screen other(1024, 768);
  other.give("open " + scratch.path("a.kstep"));
  CHECK(other.app.workspace.view().shows(Layer::large_chart));
  CHECK(other.shows("KL = "));
}

TEST_CASE("no curve leads across an edit, as if an E-step had changed the likelihood") {
  HeadlessWorkspace app;
  app.play("open stretched:n=300 --model gmm; goto em:2; move 0 5 5; step");
  const Chart chart = shown_objective(app.workspace);
  REQUIRE(chart.event_xs.size() == 1);
  for (const char* name : {"log-likelihood", "lower bound"}) {
    const std::vector<ChartPoint> points = curve(chart, name);
    const auto edit = std::ranges::find(points, chart.event_xs[0], &ChartPoint::x);
    REQUIRE(edit != points.end());
    CHECK(std::isnan(edit->y));
  }
}

TEST_CASE("the captions give a rise of the likelihood to the M-step") {
  HeadlessWorkspace app;
  const auto caption = [&] {
    return caption_of(app.step(), app.workspace.view(), app.workspace.job()->data());
  };
  app.play("open stretched:n=300 --model gmm; goto em:0");
  while (!app.step().is_assignment()) app.play("step");
  const double before = app.step().objective.value();
  app.play("step");
  CHECK_THAT(caption().headline, Contains("M-step: the lower bound rose by " +
                                          rounded(app.step().objective.value() - before, 3)));
  app.play("step");
  const double after = app.step().objective.value();
  CHECK_THAT(caption().headline, Contains("E-step: bound = log-likelihood = −" + rounded(-after, 6)));
  CHECK_THAT(caption().detail, Contains("The last M-step raised it by " + rounded(after - before, 3)));
}

TEST_CASE("a sweep is charted beside the plot and in an export, until its settings are left") {
  const Scratch scratch;
  Screen screen(1280, 720);
  screen.give("open blobs:n=100 --model gmm; goto end; sweep 1..4; render " + scratch.path("a.svg"));
  for (const char* title : {"BIC", "Inertia", "Silhouette"}) {
    CHECK(screen.shows(title));
    CHECK_THAT(scratch.read("a.svg"), Contains(title));
  }
  screen.give("chart sweep; chart sweep toggle");
  CHECK(screen.shows("lower bound"));
  screen.give("chart silhouette; set -k 2");
  CHECK(screen.shows("k = 2: 0."));
  screen.give("set --model kmeans; goto end");
  CHECK(screen.shows("half-step"));
  screen.give("chart bic");
  CHECK(screen.shows("BIC needs a likelihood"));
  CHECK(screen.app.workspace.sweep().runs().front().k == 1);
}

TEST_CASE("render --chart draws that chart alone") {
  const Scratch scratch;
  const auto svg_of = [&](const std::string& arguments) {
    REQUIRE(run_shell(scratch, "kstep render stretched:n=100 --size 800x450 -o a.svg " + arguments).status ==
            0);
    return scratch.read("a.svg");
  };
  CHECK_THAT(svg_of("--model gmm --chart objective"), Contains(">lower bound<") && !Contains("Final E-step"));
  CHECK_THAT(svg_of("--chart sweep --title Streaks"), Contains(">Streaks<") && Contains(">inertia<") &&
                                                          Contains(">silhouette<") && !Contains("half-step"));
  CHECK_THAT(svg_of("--chart profile"), Contains(">All rows<") && Contains(">truth<"));
  CHECK_THAT(svg_of("--model gmm --chart bound"), Contains(">old<") && Contains(">KL gap<"));
  CHECK_THAT(run_shell(scratch, "kstep render blobs --chart bound --at 2 -o b.svg").err,
             Contains("Only EM has"));
  CHECK_THAT(run_shell(scratch, "kstep render blobs --chart elbow -o b.svg").err, Contains("silhouette"));
}

TEST_CASE("the cells of a grid keep their captions whole") {
  const Scratch scratch;
  REQUIRE(run_shell(scratch, "kstep render stretched --model gmm --steps 0..15,end --size 1024x768 -o a.svg")
              .status == 0);
  CHECK_THAT(scratch.read("a.svg"), Contains("600 points were assigned") && !Contains("…"));
}

}  // namespace
}  // namespace kstep::test
