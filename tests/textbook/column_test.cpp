// The figure of one fitted column: its histogram, its curves, and the lesson on it.
#include <cmath>
#include <numbers>

#include "app/scene/layers/column_figure.h"
#include "engine/explore/column_histogram.h"
#include "tests/app/screen.h"
#include "tests/support/catch.h"
#include "tests/support/rig.h"

namespace kstep::test {
namespace {

const std::string kEruptions = "open sample:faithful --columns eruptions -k 2";

// Reads the latest frame's figure in the units of its axes, as a viewer would.
class Reading {
 public:
  explicit Reading(const Screen& screen) : scene_(screen.canvas.scene()), figure(*scene_.column_figure) {}

  double x_at(double px) const { return scene_.labelled.x.value_at(scene_.camera.plane_from_px({px, 0}).x); }
  double px_of(double x) const {
    return scene_.camera.px_from_plane({scene_.labelled.x.coordinate_of(x), 0}).x;
  }
  static double value_at(const ColumnFigure::Band& band, double px) {
    return (band.zero_px - px) / band.px_per_unit;
  }

  // The area of each bar.
  std::vector<double> areas() const {
    std::vector<double> all;
    all.reserve(figure.bars.size());
    for (const auto& [rect, colour] : figure.bars)
      all.push_back((x_at(rect.right) - x_at(rect.left)) * value_at(figure.density, rect.top));
    return all;
  }

  // A curve is 0 beyond its ends.
  double height(const ColumnFigure::Band& band, const ColumnFigure::Curve& curve, double x) const {
    const double px = px_of(x);
    const auto next = std::ranges::upper_bound(curve.points, px, {}, &Vec2::x);
    if (next == curve.points.begin() || next == curve.points.end()) return 0;
    return value_at(band, std::lerp(next[-1].y, next->y, (px - next[-1].x) / (next->x - next[-1].x)));
  }
  double component(size_t c, double x) const {
    return height(figure.density, figure.density.curves.at(c), x);
  }
  double responsibility(size_t c, double x) const {
    return height(figure.responsibilities.value(), figure.responsibilities.value().curves.at(c), x);
  }

 private:
  const Scene& scene_;

 public:
  const ColumnFigure& figure;
};

double normal(double x, double mean, double deviation) {
  return std::exp(-std::pow((x - mean) / deviation, 2) / 2) / deviation / std::sqrt(2 * std::numbers::pi);
}

double sum_of(const std::vector<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0);
}

TEST_CASE("the bars have the counts that NumPy finds, and an area of 1 in the units of the axes") {
  const std::vector<double> counts{12, 39, 20, 16, 5,  2,  3,  1,  4,
                                   6,  10, 16, 31, 29, 35, 22, 17, 4};  // from 1.6, by 0.2
  Screen screen(1280, 720);
  screen.give(kEruptions + GENERATE("", " --scale standard", "; show standard-units"));
  const std::vector<double> areas = Reading(screen).areas();
  REQUIRE(areas.size() == counts.size());
  for (size_t bin = 0; bin < counts.size(); ++bin)
    CHECK(272 * areas[bin] == Approx(counts[bin]).epsilon(1e-3));
  CHECK(sum_of(areas) == Approx(1).epsilon(1e-4));
  CHECK(screen.shows("Histogram"));
}

TEST_CASE("rounded data has as many of its possible values in each bin as in any other") {
  const double interval = GENERATE(1.0, 0.1, 0.25, 3.0, 700.0);
  const size_t levels = GENERATE(6, 600);
  Rows rows;
  for (size_t i = 0; i < 6000; ++i) rows.push_back({1 + interval * static_cast<double>(i % levels)});
  Rig rig("-k 1 --backend cpu", table_of(rows));
  const Feature& feature = rig.data().features()[0];
  const auto histogram =
      HistogramCounter(rig.data())
          .covering((feature.least + feature.most) / 2, feature.most - feature.least, rig.progress);
  std::vector<uint64_t> counts = histogram->counts;
  counts.erase(counts.begin(), std::ranges::find_if(counts, [](uint64_t count) { return count > 0; }));
  while (counts.back() == 0) counts.pop_back();
  CHECK(std::accumulate(counts.begin(), counts.end(), uint64_t{0}) == 6000);
  REQUIRE(counts.size() >= 6);
  for (size_t bin = 2; bin + 1 < counts.size(); ++bin) CHECK(counts[bin] == counts[1]);
}

TEST_CASE("an outlier does not widen the bins, and they follow the camera") {
  const Scratch scratch;
  std::string text = "x\n1e9\n";
  for (int i = 0; i < 99999; ++i) text += fmt::format("{}\n", (i + 0.5) / 99999);
  Screen screen(1280, 720);
  screen.give("open " + scratch.write("even.csv", text) + " -k 1");
  CHECK(Reading(screen).figure.bars.size() == 100);
  CHECK(sum_of(Reading(screen).areas()) == Approx(0.99999).epsilon(2e-6));
  screen.give("zoom 20; look 0.9 0");
  const Reading zoomed(screen);
  CHECK(zoomed.figure.bars.size() > 100);
  for (const auto& [rect, colour] : zoomed.figure.bars)
    CHECK(Reading::value_at(zoomed.figure.density, rect.top) == Approx(1).epsilon(0.03));
  screen.give("look 5 0");
  CHECK(Reading(screen).figure.bars.empty());
}

TEST_CASE("the curves are the weighted components, their sum, and each one's share of that sum") {
  Screen screen(1280, 720);
  screen.give(kEruptions + " --circles 1 --init rows:1,0; goto end");
  const Reading reading(screen);
  for (double x = 1.5; x < 5.2; x += 0.05) {
    // By scikit-learn's GaussianMixture.
    const double first = 0.34841 * normal(x, 2.01861, 0.23563);
    const double second = 0.65159 * normal(x, 4.27335, 0.43706);
    CHECK(reading.component(0, x) == Approx(first).margin(0.003));
    CHECK(reading.component(1, x) == Approx(second).margin(0.003));
    CHECK(reading.height(reading.figure.density, reading.figure.sum.value(), x) ==
          Approx(reading.component(0, x) + reading.component(1, x)).margin(0.001));
    CHECK(reading.responsibility(0, x) == Approx(first / (first + second)).margin(0.01));
    CHECK(reading.responsibility(0, x) + reading.responsibility(1, x) == Approx(1).margin(0.003));
  }
}

TEST_CASE("an M-step moves the components, and only the next E-step moves the responsibilities") {
  Screen screen(1280, 720);
  screen.give(kEruptions + " --circles 1 --init rows:1,0; step");
  const auto at_3 = [&] {
    return std::pair{Reading(screen).component(0, 3), Reading(screen).responsibility(0, 3)};
  };
  const auto after_e_step = at_3();
  CHECK(after_e_step.first == Approx(normal(3, 1.8, 1) / 2).margin(0.001));
  screen.give("step");
  CHECK(at_3().first != Approx(after_e_step.first).margin(0.005));
  CHECK(at_3().second == after_e_step.second);
  screen.give("step");
  CHECK(at_3().second != Approx(after_e_step.second).margin(0.005));
}

TEST_CASE("under k-means the bars have the colour of the nearest centroid") {
  Screen screen(1280, 720);
  screen.give(kEruptions + " --init rows:1,0; step");  // at 1.8 and 3.6
  const Reading reading(screen);
  CHECK_FALSE(reading.figure.responsibilities);
  CHECK(reading.figure.bars.size() == 19);  // the border divides one
  for (const auto& [rect, colour] : reading.figure.bars)
    CHECK(colour == screen.canvas.scene().theme->cluster(reading.x_at(rect.middle().x) < 2.7 ? 0 : 1));
}

TEST_CASE("the spike of a collapsed component runs off the top, and flattens nothing") {
  Screen screen(1280, 720);
  screen.give(kEruptions + " --circles 1 --init rows:1,0");
  const double px_per_unit = Reading(screen).figure.density.px_per_unit;
  screen.give("shape 0 1e-12 0 1");
  const Reading reading(screen);
  CHECK(reading.figure.density.px_per_unit == px_per_unit);
  CHECK(std::ranges::min(reading.figure.density.curves.at(0).points, {}, &Vec2::y).y <
        reading.figure.density.area.top);
  CHECK(reading.component(1, 3.6) == Approx(normal(0, 0, 1) / 2).margin(0.001));
}

TEST_CASE(
    "in the rug, a click picks a point and a drag moves a centroid; a box over bars selects their rows") {
  Screen screen(1280, 720);
  screen.give(kEruptions + " --init rows:1,0");
  const auto drag = [&](Vec2 from, Vec2 to) {
    for (const auto& [px, down] : {std::pair{from, false}, {from, true}, {to, true}, {to, false}}) {
      screen.canvas.move_pointer(px);
      screen.canvas.set_button(down);
      for (int frame = 0; frame < 3; ++frame) screen.draw();
    }
    screen.give("wait 0");
  };
  const Vec2 point = screen.canvas.camera().px_from_plane(place_of_point(
      *screen.canvas.scene().plane, screen.app.workspace.job()->data(), 23));  // alone at 3.067
  CHECK(point.y > Reading(screen).figure.density.area.bottom);
  drag(point, point);
  CHECK(screen.app.workspace.view().probe == 23);
  const Vec2 disc = screen.canvas.scene().centroids.at(0).at_px;
  drag(disc, {Reading(screen).px_of(2.5), disc.y - 100});
  CHECK(screen.app.means()[0] == Approx(2.5).margin(0.01));

  screen.give("tool box");
  const double y = Reading(screen).figure.density.area.middle().y;
  drag({Reading(screen).px_of(2.55), y}, {Reading(screen).px_of(3.2), y + 30});
  CHECK(screen.app.workspace.view().selected_rows.size() == 6);  // the bars from 2.6 to 3.2 count 2, 3 and 1
}

TEST_CASE("the lesson on one column shows what its pages say") {
  Screen screen(1024, 768);
  const Step* step = nullptr;
  Model model;
  const auto page = [&](const std::string& words) {
    screen.give(screen.app.workspace.lesson() ? "next" : "open lesson:one-column");
    REQUIRE(screen.app.problem().empty());
    REQUIRE_THAT(screen.app.workspace.view().slide->text, Contains(words));
    CHECK_FALSE(screen.canvas.overlay().cramped);
    step = &screen.app.step();
    model = to_file_units(*step->model, screen.app.workspace.job()->data());
  };
  const auto about = [](double value, double last_digit) { return Approx(value).margin(last_digit / 2); };

  page("272 eruptions");
  CHECK(screen.app.workspace.job()->data().n() == 272);
  CHECK(sum_of(Reading(screen).areas()) == about(1, 0.001));
  const std::vector<double> areas = Reading(screen).areas();
  CHECK(std::min(areas[1], areas[14]) > 8 * areas[8]);  // the two peaks, and the bar at 3.3

  page("= 3.49$ and $\\sigma = 1.14");
  CHECK(model.means[0] == about(3.49, 0.01));
  CHECK(std::sqrt(model.covariances[0]) == about(1.14, 0.01));
  CHECK(areas[9] < 0.2 * Reading(screen).component(0, 3.49) / 2);  // it expects over twice as many there
  CHECK(step->objective.value() == about(-421, 1));

  page("poor guess at two");
  CHECK(model.weights == std::vector{0.5, 0.5});

  page("Each is ½ where the two components cross");
  CHECK(step->phase == Phase::assign);
  const double crossing = (model.means[0] + model.means[1]) / 2;
  CHECK(Reading(screen).component(0, crossing) == about(Reading(screen).component(1, crossing), 0.002));
  CHECK(Reading(screen).responsibility(0, crossing) == about(0.5, 0.01));
  CHECK(step->objective.value() == about(-659, 1));

  page("0.42 and 0.58");
  CHECK(step->phase == Phase::update);
  CHECK(Reading(screen).responsibility(0, crossing) == about(0.5, 0.01));
  CHECK(model.weights[0] == about(0.42, 0.01));

  page("from −659 to −361");
  CHECK(step->phase == Phase::assign);
  CHECK(step->objective.value() == about(-361, 1));

  screen.app.workspace.execute_text({"next"});
  screen.give("speed max; goto end");
  REQUIRE_THAT(screen.app.workspace.view().slide->text, Contains("settles, at −276"));

  page("takes 55% of the responsibility");
  CHECK(step->converged());
  CHECK(step->objective.value() == about(-276, 1));
  CHECK(model.weights[0] == about(0.35, 0.01));
  CHECK(model.means[0] == about(2.0, 0.1));
  CHECK(model.means[1] == about(4.3, 0.1));
  CHECK(model.covariances[1] > model.covariances[0]);
  CHECK(screen.app.workspace.job()->data().file_point(screen.app.workspace.view().probe.value())[0] == 2.8);
  CHECK(screen.app.workspace.inspector().explained_point()->explanation.scores[0].responsibility ==
        about(0.55, 0.01));
  CHECK(Reading(screen).responsibility(0, 2.8) == about(0.55, 0.02));
}

}  // namespace
}  // namespace kstep::test
