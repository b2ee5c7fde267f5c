// The table of rows, the profile and the table of classes, in the real window.
#include <QtTest/qtest_gui.h>
#include <QtTest/qtest_widgets.h>
#include <fmt/format.h>

#include <QApplication>
#include <QCheckBox>
#include <QClipboard>
#include <QHeaderView>
#include <QScrollBar>
#include <QTableView>

#include "app/workbench/explore/heat_map_widget.h"
#include "app/workbench/widgets/chart_widget.h"
#include "tests/support/catch.h"
#include "tests/support/scratch.h"
#include "tests/windows/driver.h"

namespace kstep::test {
namespace {

using Ids = std::vector<uint32_t>;

// Even rows lie near x = 0 and odd ones near x = 100. Each tenth row has the other's kind, and row 3 misses
// x.
std::string shops(const Scratch& scratch) {
  std::string text = "name,x,y,kind\n";
  for (int row = 0; row < 300; ++row) {
    text += fmt::format("<b>shop {}</b>,{},{}.50,{}\n", row, row == 3 ? "" : std::to_string(row % 2 * 100),
                        row % 7, row % 2 == 0 && row % 10 != 0 ? "small" : "large");
  }
  return scratch.write("shops.csv", text) + " --init rows:0,1";
}

std::string row_number(const Driver& driver, int row) {
  return driver.find<QTableView>("rows-grid").model()->headerData(row, Qt::Vertical).toString().toStdString();
}

void click_row(Driver& driver, int row, Qt::KeyboardModifiers modifiers = {}) {
  const auto& grid = driver.find<QTableView>("rows-grid");
  QTest::mouseClick(grid.viewport(), Qt::LeftButton, modifiers, {10, grid.rowViewportPosition(row) + 5});
  driver.settle();
}

void click_heading(Driver& driver, int column) {
  const auto& header = driver.find<QHeaderView>("rows-header");
  QTest::mouseClick(header.viewport(), Qt::LeftButton, {}, {header.sectionViewportPosition(column) + 15, 8});
  driver.settle();
}

TEST_CASE("the table of rows follows the step, and sorts, searches, selects, pins and copies") {
  const Scratch scratch;
  Driver driver(shops(scratch));
  const View& view = driver.workspace().view();
  driver.show_tab("Rows");
  CHECK(driver.text("rows-count") == "300 rows");
  CHECK(driver.cell("rows-grid", 1, 0) == "none yet");
  CHECK(driver.cell("rows-grid", 1, 3) == "<b>shop 1</b>");
  CHECK(driver.cell("rows-grid", 1, 5) == "1.50");
  driver.press(Qt::Key_Right);
  CHECK(driver.cell("rows-grid", 1, 0) == "1");
  CHECK(std::stod(driver.cell("rows-grid", 2, 1)) == 2);
  CHECK(driver.cell("rows-grid", 3, 0) == "misses x");

  click_heading(driver, 5);
  click_heading(driver, 5);
  CHECK(row_number(driver, 0) == "6");
  click_row(driver, 0);
  click_row(driver, 3, Qt::ShiftModifier);
  click_row(driver, 1, Qt::ControlModifier);
  CHECK(view.selected_rows.ids() == Ids{6, 20, 27});
  CHECK(driver.text("rows-count") == "300 rows  ·  3 selected");
  driver.press("Ctrl+C");
  CHECK_THAT(
      QApplication::clipboard()->text().toStdString(),
      Contains("row\tcluster\tdistance\tname\tx\ty\tkind\n6\t0\t6\t<b>shop 6</b>\t0\t6.50\tsmall\n20\t"));
  QTest::mouseDClick(driver.find<QTableView>("rows-grid").viewport(), Qt::LeftButton, {}, {10, 25});
  driver.settle();
  CHECK(view.probe == 13);
  driver.window().execute(cmd::Probe{294});  // which is the last in this order
  driver.settle();
  CHECK(driver.find<QScrollBar>("rows-scroll").value() == driver.find<QScrollBar>("rows-scroll").maximum());

  driver.type("rows-search", "shop 29");
  CHECK(driver.text("rows-count") == "11 of 300 rows  ·  11 selected");
  driver.type("rows-search", "y>6");
  CHECK(view.selected_rows.size() == 42);
  driver.type("rows-search", "y>six");
  CHECK_THAT(driver.text("rows-problem"), Contains("holds numbers"));
}

TEST_CASE("the table of rows reaches the last row and the last column of a large table") {
  Driver driver("blobs:n=2000,d=4096 -k 2");
  driver.show_tab("Rows");
  auto& grid = driver.find<QTableView>("rows-grid");
  click_row(driver, 0);
  driver.press(Qt::Key_End);
  CHECK(driver.workspace().view().selected_rows.ids() == Ids{1999});
  grid.horizontalScrollBar()->triggerAction(QAbstractSlider::SliderToMaximum);
  driver.settle();
  double last = 0;
  const size_t column = 4095;
  driver.workspace().job()->data().table().read({&column, 1}, 1999, 1, &last);
  CHECK(std::stod(driver.cell("rows-grid", grid.model()->rowCount() - 1, 4098)) == Approx(last));
  CHECK(grid.model()->rowCount() < 50);
  CHECK(driver.workspace().linked_tables().rows().page()->page.cells.size() < 40000);
  driver.press("Ctrl+A");
  CHECK(driver.workspace().view().selected_rows.size() == 2000);

  driver.show_tab("Convergence");
  CHECK_FALSE(driver.workspace().linked_tables().rows().page());
}

TEST_CASE("a cell of the profile selects its cluster and shows its distribution") {
  const Scratch scratch;
  Driver driver(shops(scratch));
  const View& view = driver.workspace().view();
  driver.show_tab("Profile");
  CHECK_THAT(driver.text("profile-prompt"), Contains("No row has a cluster"));
  driver.press(Qt::Key_End);
  const HeatMap& map = driver.find<HeatMapWidget>("profile").map();
  REQUIRE(map.columns.size() == 3);
  CHECK(map.columns[1].text == "kind");
  CHECK(map.columns[1].quiet);
  CHECK(map.cell(1, 0).number == "100");
  CHECK(map.cell(0, 1).number == "80%");

  driver.click_heat_map("profile", 1, 1);
  CHECK(view.selected == 1);
  CHECK(view.selected_rows.size() == 149);
  CHECK(map.lines[2].note == "149");
  const Chart& chart = driver.find<ChartWidget>("distribution").chart();
  CHECK(chart.categories == std::vector<std::string>{"large", "small"});
  CHECK(chart.series.at(1).points[0].y == 100);
  driver.click_heat_map("profile", 0, 0, Qt::ShiftModifier);
  CHECK(view.selected_rows.size() == 299);
  driver.click_heat_map("profile", 1, 0, Qt::ControlModifier);
  CHECK(view.selected_rows.size() == 150);
}

TEST_CASE("a cell of the table of classes leads to its rows") {
  const Scratch scratch;
  Driver driver(shops(scratch));
  driver.press(Qt::Key_End);
  driver.show_tab("Classes");
  driver.choose("classes-truth", "kind");
  const HeatMap& map = driver.find<HeatMapWidget>("classes").map();
  CHECK(map.lines.at(0).text == "1");
  CHECK(map.cell(0, 0).number == "149");
  CHECK(map.cell(1, 0).number == "30");
  CHECK(map.cell(2, 2).number == "299");
  CHECK_THAT(driver.text("classes-summary"), Contains("269 of 299 rows"));
  driver.click_heat_map("classes", std::nullopt, 1);
  CHECK(driver.workspace().view().selected_rows.size() == 120);

  driver.click_heat_map("classes", 1, 0);
  driver.show_tab("Rows");
  CHECK(driver.find<QCheckBox>("rows-only-selected").isChecked());
  CHECK(driver.text("rows-count") == "30 of 300 rows");
  CHECK(row_number(driver, 2) == "20");
  driver.click("rows-only-selected", {6, 9});
  CHECK(row_number(driver, 2) == "2");
}

}  // namespace
}  // namespace kstep::test
