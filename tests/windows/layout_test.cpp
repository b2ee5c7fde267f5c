// The workbench's layout, its tables and the names of clusters, in the real window.
#include <QtTest/qtest_widgets.h>

#include <QAction>
#include <QApplication>
#include <QHeaderView>
#include <QLineEdit>
#include <QMenu>
#include <QScrollArea>
#include <QScrollBar>
#include <QTableView>

#include "app/workbench/widgets/chart_widget.h"
#include "tests/support/cases.h"
#include "tests/support/catch.h"
#include "tests/support/scratch.h"
#include "tests/windows/driver.h"

namespace kstep::test {
namespace {

void click_heading(Driver& driver, const char* table, int column) {
  QHeaderView* header = driver.find<QTableView>(table).horizontalHeader();
  QTest::mouseClick(header->viewport(), Qt::LeftButton, {},
                    {header->sectionViewportPosition(column) + header->sectionSize(column) / 2, 8});
  driver.settle();
}

std::vector<std::string> column_of(const Driver& driver, const char* table, int column) {
  std::vector<std::string> cells(static_cast<size_t>(driver.find<QTableView>(table).model()->rowCount()));
  for (size_t row = 0; row < cells.size(); ++row)
    cells[row] = driver.cell(table, static_cast<int>(row), column);
  return cells;
}

TEST_CASE("the dock folds away by a key and a click, and a chart that is not shown is not kept up") {
  Driver driver("sample:faithful");
  const QWidget& canvas = driver.window().canvas_widget();
  const auto charted_step = [&] { return driver.find<ChartWidget>("objective-chart").chart().cursor_x; };
  const int with_dock = canvas.height();
  driver.press(Qt::Key_Right);
  CHECK(charted_step() == 1);
  driver.press(Qt::Key_F8);
  CHECK(canvas.height() > with_dock + 150);
  driver.press(Qt::Key_Right);
  CHECK(charted_step() == 1);
  driver.show_tab("Convergence");
  CHECK(charted_step() == 2);
  CHECK(canvas.height() == with_dock);
  driver.click("fold-dock");
  CHECK(driver.window().dock().folded());
  driver.press(Qt::Key_O);
  CHECK(driver.find<QWidget>("objective-chart").isVisible());
  driver.press(Qt::Key_O);
  CHECK(driver.window().dock().folded());
}

TEST_CASE("on a small screen the usual fields need no scrolling, and nothing lies over the plot") {
  Driver driver("sample:penguins --model gmm");
  driver.window().resize(1358, 724);  // what is left of 1366 × 768 inside a window's frame
  for (const char* command : {"goto end", "truth species", "select 1", "probe 100"}) {
    driver.window().execute_text(split_words(command));
    driver.settle();
  }
  CHECK(driver.window().size() == QSize(1358, 724));
  CHECK(driver.find<QScrollArea>("forms").verticalScrollBar()->maximum() == 0);
  CHECK_FALSE(driver.find<QWidget>("seed").isVisible());
  for (const Rect& panel : driver.canvas().overlay().panels)
    CHECK_FALSE(panel.meets(driver.camera().plot_px));
  CHECK(driver.text("point-heading") == "Row 100");
  CHECK(driver.cell("point-fields", 0, 0) == "class: species");
  CHECK(driver.cell("point-fields", 0, 1) == "Adelie");
  driver.click("unpin");
  CHECK(driver.find<QWidget>("cluster-heading").isVisible());
  driver.click("model-advanced");
  CHECK(driver.find<QWidget>("seed").isVisible());
}

TEST_CASE("after a finished run, another k or more restarts show the new end, and Runs shows the winner") {
  Driver driver("blobs:n=600,k=12 --init random");
  driver.type("k", "5");
  CHECK(driver.player().cursor() == 0);
  driver.press(Qt::Key_End);
  driver.show_tab("Runs");
  driver.type("k", "12");
  CHECK(driver.player().step()->model->k() == 12);
  CHECK(driver.player().step()->is_last());
  driver.type("restarts", "60");
  CHECK(driver.player().step()->is_last());

  const auto& runs = driver.find<QTableView>("runs");
  const auto winner = static_cast<int>(driver.player().run().number) - 1;
  QCoreApplication::processEvents();  // the panel scrolls once it has been laid out
  CHECK(runs.viewport()->rect().contains(runs.visualRect(runs.model()->index(winner, 0))));
  driver.window().execute_text({"set", "-k", "4"});  // as a script would
  driver.settle();
  CHECK(driver.player().cursor() == 0);
}

TEST_CASE("a table sorts numbers by value, and a click still means the row that it hits") {
  const Scratch scratch;
  // As text, 1,000 would come before 200, and that before 30.
  Driver driver(scratch.write("heaps.csv", "x,y\n" + repeated("0,0\n", 200) + repeated("5,1\n", 1000) +
                                               repeated("-9,3\n", 30)) +
                " --init rows:0,200,1200");
  driver.press(Qt::Key_End);
  using Cells = std::vector<std::string>;
  click_heading(driver, "clusters", 1);
  CHECK(column_of(driver, "clusters", 1) == Cells{"30", "200", "1,000"});
  driver.click_cell("clusters", 0);
  CHECK(driver.workspace().view().selected == 2U);
  click_heading(driver, "clusters", 1);
  CHECK(column_of(driver, "clusters", 0) == Cells{"1", "0", "2"});
  click_heading(driver, "clusters", 1);
  CHECK(column_of(driver, "clusters", 0) == Cells{"0", "1", "2"});
}

TEST_CASE("a cluster is named in its table, after a double-click or F2, and the keys then step again") {
  const Scratch scratch;
  Driver driver(scratch.write("pairs.csv", kPairs) + kStuckStart);
  QWindow* window = driver.window().windowHandle();
  const auto type_name = [&](const std::string& name, Qt::Key last) {
    for (const char c : name) QTest::keyClick(window, c);
    driver.press(last);
  };
  driver.press(Qt::Key_Right);
  const auto& table = driver.find<QTableView>("clusters");
  QTest::mouseDClick(
      window, Qt::LeftButton, {},
      table.viewport()->mapTo(&driver.window(), table.visualRect(table.model()->index(2, 0)).center()));
  driver.settle();
  type_name("far <b>side", Qt::Key_Return);
  CHECK(driver.cell("clusters", 2, 0) == "2 far <b>side");
  CHECK(driver.text("cluster-heading") == "Cluster 2: far <b>side");
  CHECK(driver.player().cursor() == 1);

  driver.press(Qt::Key_N);
  driver.press(Qt::Key_F2);
  type_name("dropped", Qt::Key_Escape);
  driver.press(Qt::Key_F2);
  type_name("low", Qt::Key_Return);
  CHECK(driver.player().run().cluster_names == ClusterNames{{0, "low"}, {2, "far <b>side"}});
  driver.press(Qt::Key_Right);
  CHECK(driver.player().cursor() == 2);
  driver.press("Ctrl+Z");
  CHECK(driver.cell("clusters", 0, 0) == "0");

  driver.window().execute_text({"select", "none"});
  driver.press(Qt::Key_F2);
  CHECK(driver.workspace().view().shows(Layer::lessons));
}

TEST_CASE("the Model menu ticks Standardise when the Scale field says so") {
  Driver driver("sample:iris");
  const auto is_ticked = [&] {
    for (QMenu* menu : driver.window().findChildren<QMenu*>()) {
      for (const QAction* action : menu->actions()) {
        if (action->text() != "Standardise the columns") continue;
        Q_EMIT menu->aboutToShow();
        return action->isChecked();
      }
    }
    throw std::runtime_error("no menu has that item");
  };
  CHECK_FALSE(is_ticked());
  driver.choose("scale", "Standardise");
  CHECK(is_ticked());
}

}  // namespace
}  // namespace kstep::test
