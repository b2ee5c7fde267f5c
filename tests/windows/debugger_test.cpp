// The debugger in the workbench, by mouse and keys: breakpoints, explanations, edits and comparisons.
#include <QLabel>
#include <atomic>

#include "app/workbench/widgets/chart_widget.h"
#include "engine/results/model_file.h"
#include "tests/support/cases.h"
#include "tests/support/catch.h"
#include "tests/support/scratch.h"
#include "tests/windows/driver.h"

namespace kstep::test {
namespace {

const Theme& theme() { return theme_of(ThemeKind::dark); }

// At the end of a run that has stuck.
struct Stuck {
  Stuck() { driver.press(Qt::Key_End); }

  Colour pixel(double x, double y, size_t pane = 0) const {
    const Vec2 px = px_of(driver.canvas().camera(pane), *driver.workspace().view().main_pane().plane, x, y);
    return driver.canvas_image().at(static_cast<int>(px.x), static_cast<int>(px.y));
  }
  bool shows(double x, double y, size_t cluster) const {
    return distance(pixel(x, y), theme().cluster(cluster)) < 30;
  }
  const Step& step() const { return *driver.player().step(); }
  Model model() const { return to_file_units(*step().model, driver.workspace().job()->data()); }
  std::vector<double> plotted(const char* chart) const {
    std::vector<double> values;
    for (const ChartPoint& point : driver.find<ChartWidget>(chart).chart().series.back().points)
      values.push_back(point.y);
    return values;
  }

  Scratch scratch;
  Driver driver{scratch.write("pairs.csv", kPairs) + kStuckStart + " --script " +
                scratch.write("plain.txt", "show plot off\nshow trails off\nzoom 0.8")};
};

TEST_CASE_METHOD(Stuck, "the colours follow a centroid that is dragged, and letting go forks the run") {
  driver.hold(driver.px_of(0, 2), driver.px_of(9, 9));
  CHECK((shows(10, 8, 1) && driver.document().runs().size() == 1));
  driver.press(Qt::Key_Escape);
  driver.let_go(driver.px_of(9, 9));
  CHECK((shows(10, 8, 2) && driver.document().runs().size() == 1));

  driver.drag(driver.px_of(0, 2), driver.px_of(9, 9));
  CHECK(model().means[2] == Approx(9).margin(0.05));
  CHECK((step().measures.changed == 3U && driver.document().runs().size() == 2));
  driver.press(Qt::Key_End);
  CHECK(step().objective == 6);
  driver.press("Ctrl+Z");
  CHECK((step().objective == 68 && shows(10, 8, 2)));
  driver.press("Ctrl+Shift+Z");
  CHECK(step().objective == 6);
}

TEST_CASE_METHOD(
    Stuck, "clusters are added, deleted, split and frozen by mouse and by key, and keep their colours") {
  driver.click(driver.px_of(0, 2));
  driver.click("cluster-delete");
  CHECK(
      (step().model->k() == 2 && shows(0, 2, 0) && shows(10, 8, 2) && driver.cell("clusters", 1, 0) == "2"));
  driver.double_click(driver.px_of(9, 10));
  CHECK(shows(10, 8, 3));
  driver.press(Qt::Key_Z);
  driver.press("Shift+Left");
  const double held = model().means[4];
  driver.press(Qt::Key_End);
  CHECK((held < 8.9 && model().means[4] == held && driver.cell("clusters", 2, 4) == "frozen"));
  driver.press(Qt::Key_N);
  driver.press(Qt::Key_S);
  driver.press(Qt::Key_A);
  CHECK(step().model->k() == 5);
  driver.press(Qt::Key_Delete);
  CHECK((step().model->k() == 4 && step().sums->sizes[0] == 1));
}

TEST_CASE_METHOD(Stuck, "a point is explained under the pointer, and for longer after a click") {
  const Inspector& inspector = driver.workspace().inspector();
  const Image plain = driver.canvas_image();
  driver.hover(driver.px_of(10, 8) + Vec2{3, 2});
  REQUIRE(inspector.explained_point() != nullptr);
  CHECK(inspector.explained_point()->explanation.row == 4);
  CHECK(largest_difference(driver.canvas_image(), plain) > 100);
  driver.hover({2, 2});
  CHECK(largest_difference(driver.canvas_image(), plain) == 0);

  driver.click(driver.px_of(10, 8));
  const PointExplanation explanation = inspector.explained_point()->explanation;
  CHECK((explanation.scores[0].c == 2 && explanation.scores[0].distance == 3 &&
         explanation.scores[1].distance == Approx(std::hypot(10, 6))));
  CHECK((explanation.fields[0].name == "y" && explanation.fields[0].share == 1 &&
         explanation.fields[2].value == "c"));
  driver.click("watch");
  driver.drag(driver.px_of(0, 2), driver.px_of(9, 9));
  driver.press(Qt::Key_Home);
  driver.press(Qt::Key_B);
  CHECK(driver.player().hit().value().incident.what == "row 4 went from cluster 2 to 1");
  const std::vector<LabelHistory::Stay>& stays = inspector.label_history()->stays;
  CHECK((stays.size() == 2 && stays[0].cluster == 2 && stays[1].cluster == 1));
  driver.click("unpin");
  CHECK(inspector.explained_point() == nullptr);
}

TEST_CASE_METHOD(Stuck, "a cluster is explained, shown alone and hidden") {
  driver.click_cell("clusters", 2);
  CHECK_THAT(driver.text("cluster-summary"), Contains("4 rows (66.7%)"));
  CHECK((std::stod(driver.cell("covariance-table", 1, 1)) == 5 &&
         std::stod(driver.cell("covariance-table", 1, 3)) == 17));
  CHECK_THAT(driver.text("eigenvalues"), Contains("17.0, 0"));
  driver.show_tab("Convergence");
  driver.click("chart-cluster");
  CHECK(plotted("size-chart") == std::vector<double>{4, 4});
  CHECK(plotted("move-chart") == std::vector<double>{3});
  CHECK(driver.find<ChartWidget>("eigenvalue-chart").chart().series.at(0).points.back().y == Approx(17));
  driver.click("cluster-hide");
  CHECK(distance(pixel(10, 8), theme().canvas) < 25);
  driver.click("cluster-solo");
  CHECK(shows(10, 8, 2));
  driver.press("Shift+H");
  driver.click("cluster-responsibility");
  CHECK(distance(pixel(10, 8), theme().ramp[2]) < 30);
  driver.choose("colour", "Distance");  // 3, on a ramp that ends at 2.5 √(68 / 6)
  CHECK(distance(pixel(10, 8), theme().ramp[0].towards(theme().ramp[1], 0.71F)) < 25);
  driver.drag(driver.px_of(0, 2), driver.px_of(9, 9));
  driver.press(Qt::Key_2);
  CHECK((shows(10, 8, 1) && !shows(10, 0, 2)));
}

TEST_CASE_METHOD(Stuck, "two runs are shown side by side, with matching colours and their disputes ringed") {
  driver.drag(driver.px_of(0, 2), driver.px_of(9, 9));
  driver.press(Qt::Key_End);
  driver.press(Qt::Key_Escape);
  driver.show_tab("Runs");
  CHECK((std::stod(driver.cell("runs", 0, 2)) == 68 && std::stod(driver.cell("runs", 1, 2)) == 6));
  driver.show_tab("Convergence");
  driver.click("chart-runs");
  CHECK(driver.find<ChartWidget>("runs-chart").chart().series.size() == 2);
  driver.click_cell("runs", 0, 1);
  REQUIRE(driver.player().compared() != nullptr);
  CHECK(driver.workspace().inspector().comparison()->disagreeing == 3);
  const auto ringed = [&](double x, double y) {
    const Vec2 px = driver.px_of(x, y) + Vec2{6.6, 0};
    return distance(driver.canvas_image().at(static_cast<int>(px.x), static_cast<int>(px.y)), theme().text) <
           130;
  };
  CHECK(ringed(10, 0) != ringed(10, 10));  // one pair keeps the colour of the cluster that had both
  CHECK((distance(pixel(10, 0), pixel(10, 0, 1)) < 10) == !ringed(10, 0));
  driver.turn_wheel(driver.canvas().camera(1).plot_px.middle(), 2);
  CHECK(driver.canvas().camera(0).px_per_unit.x == driver.canvas().camera(1).px_per_unit.x);
  driver.press(Qt::Key_Home);
  driver.press(Qt::Key_Right);
  CHECK(driver.player().compared()->cursor() == 1);
  driver.click_cell("runs", 0, 0);
  CHECK((driver.player().run().number == 1 && driver.player().compared()->run()->number == 2));
  driver.press(Qt::Key_X);
  driver.click("drop");
  CHECK((driver.player().compared() == nullptr && driver.document().runs().size() == 1));
}

TEST_CASE("the stop is explained with its threshold, and the run can keep going") {
  Driver driver("uniform -k 9 --stop shift:0.002");
  driver.show_tab("Convergence");
  CHECK_THAT(driver.text("ending"), Contains("has not ended"));
  driver.press(Qt::Key_End);
  CHECK_THAT(driver.text("ending"), Contains("no mean moved farther than 0.002"));
  const Chart chart = driver.find<ChartWidget>("shift-chart").chart();
  const std::vector<ChartPoint>& shifts = chart.series.at(0).points;
  CHECK(chart.thresholds.at(0).y == 0.002);
  CHECK(shifts.back().y <= 0.002);
  CHECK(shifts[shifts.size() - 2].y > 0.002);
  const int updates = driver.player().step()->updates;
  driver.click("change-chart", {1, 50});
  CHECK(driver.player().cursor() == 0);
  driver.click("more");
  CHECK(driver.player().step()->updates == updates + 50);
}

TEST_CASE("playing pauses at a collapse, the log shows its rows, and an ellipse can be pulled open") {
  const Scratch scratch;
  Driver driver(scratch.write("heap.csv", grid_and_heap()) + " --model gmm --init rows:0,25 --reg 0");
  driver.show_tab("Events");
  driver.type("break-iteration-number", "1");
  driver.click("run");
  CHECK(driver.player().cursor() == 2);
  driver.click("break-iteration", {6, 13});
  driver.press(Qt::Key_BracketRight, 4);
  driver.press(Qt::Key_Space);
  CHECK_THAT(driver.player().hit().value().incident.text(),
             Contains("component 1 has shrunk onto 4 identical rows at (12, 9); as a variance nears zero the "
                      "likelihood runs away, so raise regularisation"));
  const size_t collapse = driver.player().cursor();
  driver.press(Qt::Key_End);
  driver.press("Shift+B");
  CHECK(driver.player().cursor() == collapse);

  driver.press(Qt::Key_Home);
  CHECK_THAT(driver.cell("log", 0, 0), Contains("Iteration 1 is done"));
  REQUIRE_THAT(driver.cell("log", 2, 0), Contains("shrunk"));
  GENERATE(true, false) ? driver.click_cell("log", 2)
                        : driver.click_overlay("mark " + std::to_string(collapse));
  CHECK(driver.player().cursor() == collapse);
  CHECK(driver.workspace().inspector().member_rows()->points == std::vector<uint32_t>{25, 26, 27, 28});
  CHECK_THAT(driver.text("member-rows"), Contains("It holds 4 rows") && Contains("href=\"27\""));
  Q_EMIT driver.find<QLabel>("member-rows").linkActivated("27");
  CHECK(driver.workspace().view().probe == 27U);
  driver.press(Qt::Key_Escape);

  // A handle is on the 95% ellipse, and so 2.448 deviations out.
  driver.click(driver.px_of(2, 2));
  const DragHandle handle = driver.canvas().scene().handles.at(1);
  driver.drag(handle.at_px, driver.px_of(2 + 2 * kMostMassRadius, 2 + kMostMassRadius));
  const Model model = to_file_units(*driver.player().step()->model, driver.workspace().job()->data());
  // (2, 1) (2, 1)ᵀ, and the grid's variance of 2 across that.
  CHECK_THAT(std::vector(model.covariances.begin(), model.covariances.begin() + 4),
             Catch::Matchers::Approx(std::vector{4.4, 1.2, 1.2, 2.6}).margin(0.1));
  const Image without = driver.canvas_image();
  driver.press(Qt::Key_D);
  CHECK((driver.canvas().scene().borders.size() > 100 &&
         largest_difference(driver.canvas_image(), without) > 100));
  driver.type("reg", "0.5");
  CHECK((driver.player().step()->settings->reg == 0.5 && driver.player().step()->stage == Stage::em));
}

// Never finishes an assignment, and takes no notice of being cancelled, until it is let go.
class StalledBackend final : public Backend {
 public:
  StalledBackend(std::unique_ptr<Backend> inner, std::atomic<int>& gate)
      : inner_(std::move(inner)), gate_(gate) {}

  Sums assign(const Model& centres, const Model* previous, Progress& progress) override {
    int closed = 0;
    gate_.compare_exchange_strong(closed, 1);
    gate_.wait(1);
    return inner_->assign(centres, previous, progress);
  }
  Sums moments(const Model& model, bool diagonal, Progress& progress) override {
    return inner_->moments(model, diagonal, progress);
  }
  Labels label(const Model& model) override { return inner_->label(model); }
  std::vector<uint32_t> cross(const Model& a, const Model& b, Progress& progress) override {
    return inner_->cross(a, b, progress);
  }
  std::vector<uint32_t> members(const Model& model, size_t c, size_t most, Progress& progress) override {
    return inner_->members(model, c, most, progress);
  }
  std::unique_ptr<MinDistances> min_distances() override { return inner_->min_distances(); }

 private:
  std::unique_ptr<Backend> inner_;
  std::atomic<int>& gate_;  // 0: closed; 1: a pass waits at it; 2: open
};

TEST_CASE("a stalled back end does not stop frames") {
  std::atomic<int> gate = 0;
  Driver driver("sample:faithful", "", [&](Device& device) {
    device.make_backend = [&gate, make = device.make_backend] {
      return std::make_unique<StalledBackend>(make(), gate);
    };
  });
  const std::shared_ptr<void> opener(nullptr, [&](void*) {  // so that a failure does not hang
    gate = 2;
    gate.notify_all();
  });
  driver.window().execute_text({"step"});
  wait_until([&] { return gate == 1 && driver.canvas().button("Cancel").has_value(); });
  for (int zooms = 0; zooms < 3; ++zooms) {
    const PicturePtr shown = driver.canvas().scene().points.picture;
    driver.window().execute_text({"zoom", "1.2"});
    wait_until([&] { return driver.canvas().scene().points.picture != shown; });
  }
  driver.window().execute_text({"probe", "5"});
  wait_until([&] { return driver.text("point-heading") == "Row 5"; });
  driver.press(Qt::Key_Escape);
  CHECK((gate == 1 && driver.player().steps().size() == 1));
  gate = 2;
  gate.notify_all();
  driver.press(Qt::Key_Right);
  CHECK(driver.player().steps().size() == 2);
}

}  // namespace
}  // namespace kstep::test
