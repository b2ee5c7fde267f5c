// Is this fit right, and why does it go wrong? Both are answered in the real window.
#include <QCheckBox>
#include <QPushButton>
#include <QSpinBox>

#include "app/commands/parser.h"
#include "app/document/run_list.h"
#include "engine/results/model_file.h"
#include "tests/findings/groups.h"
#include "tests/support/catch.h"
#include "tests/windows/driver.h"

namespace kstep::test {
namespace {

size_t pixels_of(const Colour& colour, const Image& image) {
  size_t count = 0;
  for (int y = 0; y < image.height; ++y) {
    for (int x = 0; x < image.width; ++x) count += distance(image.at(x, y), colour) < 12 ? 1 : 0;
  }
  return count;
}

TEST_CASE("a stuck fit is told, marked and repaired, and restarts show how many reached the best") {
  const Scratch scratch;
  const Rows rows = groups_about(grid_of_centres(5), 40);
  Driver driver(scratch.write("grid.csv", csv_of("x,y", rows)) + " -k 25 --init random");
  driver.show_tab("Findings");
  CHECK_THAT(driver.text("findings-state"), Contains("once it has ended"));
  driver.click("finish");
  CHECK_THAT(driver.text("message-local-optimum"),
             Contains("share one group") && Contains("lowers the inertia"));

  const Colour warning = theme_of(driver.workspace().view().theme).warning;
  const size_t unmarked = pixels_of(warning, driver.canvas_image());
  driver.click_overlay("Show");
  CHECK(pixels_of(warning, driver.canvas_image()) > unmarked + 300);

  driver.window().execute_text({"speed", "max"});
  driver.click("remedy-local-optimum");
  wait_until([&] { return driver.player().step()->is_last() && driver.document().runs().size() == 2; });
  driver.settle();
  const double best = TrueScores(rows, 25).inertia;
  CHECK(driver.player().step()->objective.value() == Approx(best));
  CHECK_THAT(driver.text("findings-state"), Contains("Nothing was found"));

  driver.window().execute_text({"set", "--init", "kmeans++", "--restarts", "100"});
  driver.settle();
  driver.show_tab("Runs");
  const auto reached =
      std::ranges::count_if(restarts_beside(driver.player().selection()),
                            [&](const RunPtr& run) { return run->steps().back()->objective < 1.001 * best; });
  CHECK_THAT(driver.text("optima-summary"),
             Contains(fmt::format("{} of 100 restarts reached the best", reached)));
  driver.click_cell("optima", 1);
  CHECK(driver.player().step()->objective > 1.001 * best);
}

TEST_CASE("a code for missing values is told on import, and slow components at the end") {
  const Scratch scratch;
  Rows rows = groups_about({{20, 50}, {22.5, 50}, {40, 70}}, 400);
  for (size_t i = 0; i < 30; ++i) rows[7 * i] = {-200, -200};
  Driver driver("");
  driver.drop(scratch.write("air.csv", csv_of("T,RH", rows)));
  wait_until([&] { return driver.window().findChild<QWidget*>("import-missing-code") != nullptr; });
  CHECK_THAT(driver.text("import-missing-code"), Contains("-200") && Contains("30 of 1,200 rows"));
  driver.click("import-remedy-missing-code");
  wait_until([&] { return driver.find<QWidget>("import-open").isEnabled(); });
  driver.click("import-open");
  CHECK(driver.workspace().job()->data().n() == 1170);

  driver.window().execute_text(
      {"set", "-k", "3", "--model", "gmm", "--max-iter", "10", "--init", "rows:1,2,3"});
  driver.press(Qt::Key_End);
  driver.press(Qt::Key_Q);
  CHECK_THAT(driver.text("message-slow"), Contains("0") && Contains("2") && Contains("still drift") &&
                                              Contains("overlaps") && Contains("needs about"));
  driver.press("Shift+Q");
  CHECK(driver.player().step()->converged());
}

TEST_CASE("two clusters are merged by a key and a click") {
  Driver driver("blobs:n=300,k=4");
  driver.press(Qt::Key_End);
  const Model means = to_file_units(*driver.player().step()->model, driver.workspace().job()->data());
  driver.click(driver.px_of(means.mean(1)[0], means.mean(1)[1]));
  driver.press("Shift+M");
  driver.click(driver.px_of(means.mean(3)[0], means.mean(3)[1]));
  CHECK_THAT(driver.player().run().description, Contains("merged cluster 3 into 1"));
}

TEST_CASE("a sweep of all covariances opens the k and the kind with the lowest BIC") {
  Driver driver("stretched --restarts 10 --init random");
  driver.show_tab("Choose k");
  driver.type("last-k", "4");
  driver.click("all-covariances", {8, 8});
  driver.click("sweep");
  CHECK(driver.workspace().sweep().runs().size() == 16);
  driver.click("suggestion");
  CHECK(driver.player().step()->model->k() == 3);
  CHECK(driver.player().step()->settings->covariance == CovarianceKind::tied);
}

TEST_CASE("the fields of Choose k follow a sweep that a script began") {
  Driver driver("sample:faithful");
  driver.show_tab("Choose k");
  driver.window().execute(parse_command({"sweep", "1..3", "all"}));
  wait_until([&] { return driver.window().findChild<QSpinBox*>("last-k")->value() == 3; });
  CHECK(driver.window().findChild<QSpinBox*>("first-k")->value() == 1);
  CHECK(driver.window().findChild<QCheckBox*>("all-covariances")->isChecked());
}

}  // namespace
}  // namespace kstep::test
