// The options that draw EM as a textbook does: circles to start from, ellipses at 1σ, and standardised axes.
#include <cmath>

#include "app/commands/options.h"
#include "app/scene/drawing/drawing.h"
#include "tests/app/screen.h"
#include "tests/support/catch.h"
#include "tests/support/rig.h"

namespace kstep::test {
namespace {

// Of Old Faithful's two columns, by NumPy.
constexpr std::array kMeans{3.48778309, 70.89705882};
constexpr std::array kDeviations{1.13927121, 13.56996002};

// Unit circles about (−1.5, 1) and (1.5, −1) in standardised units.
const std::string kFaithful = "open sample:faithful -k 2 --scale standard";
const std::string kPlacing = "tool place; place 1.77887627 84.46701884; place 5.1966899 57.32709881";

Model model_of(const HeadlessWorkspace& app) {
  return to_file_units(*app.step().model, app.workspace.job()->data());
}

void check_circles(const HeadlessWorkspace& app, const std::array<double, 2>& deviations) {
  REQUIRE(app.step().stage == Stage::em);
  CHECK_FALSE(app.step().labelling);
  const Model model = model_of(app);
  for (size_t c = 0; c < model.k(); ++c) {
    CHECK(model.weights[c] == Approx(1.0 / static_cast<double>(model.k())));
    CHECK(model.covariance(c, 0, 0) == Approx(deviations[0] * deviations[0]));
    CHECK(model.covariance(c, 1, 1) == Approx(deviations[1] * deviations[1]));
    CHECK(model.covariance(c, 0, 1) == 0);
  }
}

TEST_CASE("EM from circles takes the iterations that scikit-learn takes from the same start") {
  const Scratch scratch;
  const std::string means = scratch.write("means.csv", "1.77887627,84.46701884\n5.1966899,57.32709881\n");
  const std::vector<std::string> ways{kFaithful + " --circles 1; " + kPlacing,
                                      kFaithful + "; " + kPlacing + "; set --circles 1",
                                      kFaithful + " --circles auto --init " + means};
  HeadlessWorkspace app;
  app.play(ways[GENERATE(0, 1, 2)]);
  check_circles(app, kDeviations);
  // GaussianMixture of scikit-learn 1.2.1: the first weight, the means and the log-likelihood.
  const std::map<int, std::array<double, 6>> expected{
      {1, {0.4963789, 2.95879, 67.05244, 4.00917, 74.68639, -536.8877}},
      {2, {0.5039023, 2.87919, 66.03822, 4.10595, 75.83234, -527.8717}},
      {5, {0.4834006, 2.52666, 61.40668, 4.38714, 79.77755, -448.4565}},
      {20, {0.3558729, 2.03639, 54.47852, 4.28966, 79.96812, -385.4607}}};
  for (const auto& [iteration, values] : expected) {
    app.play(fmt::format("goto {}", iteration));
    if (!app.step().is_last()) app.play("step");
    CHECK(model_of(app).weights[0] == Approx(values[0]).epsilon(2e-4));
    for (size_t i = 0; i < 4; ++i) CHECK(app.means()[i] == Approx(values[1 + i]).epsilon(2e-4));
    CHECK(app.step().objective.value() == Approx(values[5]).epsilon(2e-5));
  }
}

TEST_CASE("circles keep the means of any start, and are round in scaled units") {
  const std::string start = GENERATE("kmeans++", "random", "farthest", "first", "spaced", "rows:5,9,70");
  HeadlessWorkspace app;
  app.play("open sample:faithful -k 3 --init " + start);
  const std::vector<double> means = app.means();
  app.play("set --circles 4");
  CHECK(app.means() == means);
  check_circles(app, {4, 4});
  app.play("set --circles auto");
  const double typical = std::hypot(kDeviations[0], kDeviations[1]) / std::sqrt(2);
  check_circles(app, {typical, typical});
}

TEST_CASE("circles imply a mixture, and give way to a later request for k-means") {
  HeadlessWorkspace app;
  app.run({kFaithful + " --model kmeans --circles 1"});
  CHECK_THAT(app.problem(), Contains("--circles starts EM, but --model kmeans"));
  app.run({kFaithful + " --circles 1e40"});
  CHECK_THAT(app.problem(), Contains("out of all proportion"));
  app.run({kFaithful + " --circles 0"});
  CHECK_THAT(app.problem(), Contains("--circles (or auto, or off) must be a number"));

  app.play(kFaithful + " --circles 1; set --circles off");
  CHECK(app.step().stage == Stage::kmeans);
  CHECK(app.step().settings->model == ModelKind::gmm);
  app.play("set --circles 1; goto 3");
  const std::vector<double> means = app.means();
  app.play("set --model kmeans");
  CHECK(app.step().stage == Stage::kmeans);
  CHECK(app.means() == means);
}

TEST_CASE("the picks of k-means++ lead to circles") {
  HeadlessWorkspace app;
  app.play(kFaithful + " --circles 1 --init first; picks");
  CHECK(app.workspace.shown_step()->model->k() == 1);
  app.play("step");
  CHECK(app.workspace.shown_step()->model->k() == 2);
  check_circles(app, kDeviations);
}

TEST_CASE("a sweep from circles has the inertia of its means") {
  HeadlessWorkspace app;
  app.play(kFaithful + " --circles auto; sweep 1..2");
  CHECK(app.workspace.sweep().runs().at(0).inertia == Approx(2 * 272));  // two columns of variance 1
}

TEST_CASE("a workspace and a command line keep the textbook's options") {
  const Scratch scratch;
  HeadlessWorkspace app;
  app.play(kFaithful + " --circles 0.5; show one-sigma; show standard-units; colour blend; save " +
           scratch.path("w.kstep"));
  HeadlessWorkspace other;
  other.play("open " + scratch.path("w.kstep") + "; reseed");
  check_circles(other, {kDeviations[0] / 2, kDeviations[1] / 2});
  CHECK_THAT(join(words_of(other.workspace.job()->options), " "), Contains("--circles 0.5"));
  CHECK(other.workspace.view().shows(Layer::one_sigma));
  CHECK(other.workspace.view().shows(Layer::standard_units));
  CHECK(other.workspace.view().colouring == Colouring::blend);
}

TEST_CASE("a 1σ ellipse, its handles and its remark are at a Mahalanobis distance of 1") {
  Screen screen(1280, 720);
  screen.give(kFaithful + " --circles 1; " + kPlacing + "; tool pointer; show one-sigma; select 0");
  CHECK(screen.shows("Ellipses at 1σ"));
  const Scene& scene = screen.canvas.scene();
  const Vec2 centre = scene.selected_px.value();
  const double sigma_px = kDeviations[0] / scene.plane->x.step * scene.camera.px_per_unit.x;
  REQUIRE(scene.handles.size() == 4);
  for (const DragHandle& handle : scene.handles) CHECK((handle.at_px - centre).length() == Approx(sigma_px));

  // The points are still grey, so only the ellipse is blue.
  const Image image = screen.image();
  const auto is_ellipse = [&](double radius) {
    const Vec2 at = centre + Vec2{0.96, -0.28} * (radius * sigma_px);
    const Colour colour = image.at(static_cast<int>(at.x), static_cast<int>(at.y));
    return colour.b > colour.r + 60;
  };
  CHECK(is_ellipse(1));
  CHECK_FALSE(is_ellipse(kHalfMassRadius));

  Drawing svg;
  add_scene(svg, scene, {});
  std::vector<double> radii;
  for (const Drawing::Shape& shape : svg.shapes()) {
    const auto* ellipse = std::get_if<Drawing::Ellipse>(&shape);
    if (ellipse != nullptr && ellipse->style.stroke) radii.push_back(ellipse->radii.x);
  }
  CHECK(radii.size() == 4);  // of two components, each with its casing
  for (const double radius : radii) CHECK(radius == Approx(sigma_px).margin(0.1));
}

TEST_CASE("standardised axes count standard deviations from the mean, and places stay in the file's units") {
  Screen screen(1280, 720);
  screen.give("open sample:faithful -k 2; show standard-units; move 0 2 60");
  CHECK(screen.shows("eruptions (standardised)"));
  CHECK(screen.app.means()[1] == Approx(60));
  const Scene& scene = screen.canvas.scene();
  for (size_t j = 0; j < 2; ++j) {
    const std::vector<Tick>& ticks = j == 0 ? scene.x_ticks : scene.y_ticks;
    CHECK(ticks.size() >= 3);
    for (Tick tick : ticks) {
      if (tick.label.starts_with("−")) tick.label.replace(0, std::string("−").size(), "-");
      CHECK((j == 0 ? scene.plane->x : scene.plane->y).value_at(tick.coordinate) ==
            Approx(kMeans[j] + std::stod(tick.label) * kDeviations[j]));
    }
  }
}

}  // namespace
}  // namespace kstep::test
