// From a dropped file to exported labels, in the real window.
#include <fmt/format.h>

#include <QAction>
#include <QApplication>
#include <QClipboard>
#include <QPushButton>

#include "app/workbench/explore/heat_map_widget.h"
#include "engine/base/random.h"
#include "tests/support/catch.h"
#include "tests/support/rig.h"
#include "tests/windows/driver.h"

namespace kstep::test {
namespace {

// Three groups that differ in a small column each, beside noise in far larger units.
std::string customers() {
  std::string text = "id;income;<b>visits</b>;basket;returns;age;height;group\n";
  for (uint64_t row = 0; row < 3000; ++row) {
    const auto noise = [&](uint64_t column) { return Random(column).uniform(row); };
    const auto lift = [&](uint64_t group) { return row % 3 == group ? 40 : 0; };
    text += fmt::format("{};{};{:.2f};{:.2f};{:.2f};{:.2f};{:.2f};g{}\n", row,
                        row == 5 ? "NA" : fmt::format("{:.0f}", 9e4 * noise(1)), lift(0) + noise(2),
                        lift(1) + noise(3), lift(2) + noise(4), lift(0) - lift(1) + noise(5),
                        lift(1) - lift(2) + noise(6), row % 3);
  }
  return text;
}

TEST_CASE("an analyst imports a file, chooses k, reads the profile and repeats it by command") {
  const Scratch scratch;
  Driver driver("");
  driver.drop(scratch.write("my customers.csv", customers()));
  wait_until([&] { return driver.text("import-summary").starts_with("3,000 rows"); });
  CHECK(driver.cell("import-columns", 1, 2) == "1");
  CHECK(driver.cell("import-columns", 2, 0) == "<b>visits</b>");
  CHECK(driver.cell("import-columns", 7, 1) == "text, 3 values");
  CHECK(driver.cell("import-rows", 5, 2) == "NA");
  CHECK_THAT(driver.text("import-warning"), Contains("'id'") && Contains("counts the rows"));
  driver.click("import-columns", {10, 12});  // leaves the id out
  CHECK_THAT(driver.text("import-warning"), !Contains("'id'"));
  driver.click("import-columns", {10, 12});
  CHECK_THAT(driver.text("import-warning"), Contains("'id'"));
  driver.click("import-untick");
  CHECK_THAT(driver.text("import-warning"), !Contains("'id'"));
  CHECK_THAT(driver.text("import-warning"), Contains("'income'") && Contains("dominates"));
  driver.click("import-standardise");
  CHECK(driver.text("import-warning").empty());
  driver.click("import-open");

  const Dataset& data = driver.workspace().job()->data();
  CHECK((data.n() == 2999 && data.d() == 6 && data.scale().kind == ScaleKind::standard));
  CHECK_THAT(driver.workspace().view().main_pane().plane->x.title, Contains("PC 1") && Contains("variance"));

  driver.show_tab("Choose k");
  driver.type("last-k", "6");
  driver.click("sweep");
  CHECK(driver.find<QPushButton>("suggestion").text().toStdString() == "Open k = 3, the highest silhouette");
  driver.click("inertia-chart", {driver.find<QWidget>("inertia-chart").width() - 14, 60});
  CHECK(driver.player().step()->model->k() == 6);
  CHECK(driver.player().step()->objective == driver.workspace().sweep().runs().back().inertia);
  driver.click("suggestion");

  driver.choose("truth", "group");
  CHECK(driver.workspace().inspector().agreement() == 1.0);
  driver.show_tab("Profile");
  const HeatMap& profile = driver.find<HeatMapWidget>("profile").map();
  const auto basket = static_cast<size_t>(std::ranges::find(profile.columns, "basket", &HeatHeading::text) -
                                          profile.columns.begin());
  REQUIRE(basket < 6);  // ahead of the noise
  std::multiset<int> means;
  for (size_t line = 0; line < 3; ++line) means.insert(std::stoi(profile.cell(line, basket).number) / 10);
  CHECK(means == std::multiset{0, 0, 4});
  CHECK(std::stod(profile.cell(4, basket).number) == Approx(13.8).margin(0.1));

  driver.window().execute_text({"export", "labels", scratch.path("window.csv")});
  driver.settle();
  for (QAction* action : driver.window().findChildren<QAction*>()) {
    if (action->text() == "Copy as comma&nd") action->trigger();
  }
  CHECK(
      run_shell(scratch, QApplication::clipboard()->text().toStdString() + " --labels command.csv").status ==
      0);
  CHECK((scratch.read("command.csv") == scratch.read("window.csv")));
  CHECK_THAT(scratch.read("window.csv").substr(0, 60), Contains("\n5,\n6,"));
}

TEST_CASE("the import dialog explains an ambiguous file, and its options settle it") {
  const Scratch scratch;
  Driver driver("");
  driver.drop(scratch.write("odd.csv", "a;b\n1,234;2,500\n3,100;4,750\n5,125;6,000\n"));
  wait_until([&] { return !driver.text("import-warning").empty(); });
  CHECK_THAT(driver.text("import-warning"), Contains("decimal"));
  CHECK_FALSE(driver.find<QWidget>("import-open").isEnabled());
  CHECK(driver.workspace().job()->data().n() == 272);
  driver.choose("import-decimal", "Comma");
  wait_until([&] { return driver.find<QWidget>("import-open").isEnabled(); });
  CHECK(driver.cell("import-columns", 0, 3) == "1.234");
  driver.click("import-open");
  CHECK(driver.workspace().job()->data().n() == 3);

  driver.window().import({});  // other columns of the same table
  wait_until([&] { return driver.find<QWidget>("import-open").isEnabled(); });
  driver.click("import-columns", {10, 12});
  driver.click("import-open");
  CHECK(driver.workspace().job()->data().d() == 1);
}

}  // namespace
}  // namespace kstep::test
