// Three whole tasks of an analyst in the real window, on a small screen and a large one, and the matrix.
#include <QtTest/qtest_gui.h>
#include <QtTest/qtest_widgets.h>
#include <fmt/format.h>

#include <QAction>
#include <QComboBox>
#include <QFileDialog>
#include <QHeaderView>
#include <QLineEdit>
#include <QListWidget>
#include <QTableView>
#include <numeric>

#include "app/workbench/explore/heat_map_widget.h"
#include "engine/base/text.h"
#include "engine/formats/builtin/generators.h"
#include "tests/support/catch.h"
#include "tests/support/scratch.h"
#include "tests/windows/driver.h"

namespace kstep::test {
namespace {

const std::vector<QSize> kScreens = {{1366, 768}, {1920, 1080}};

double normal(uint64_t row, uint64_t column) { return normal_pair(Random(column), row)[0]; }

void drop_and_wait(Driver& driver, QSize screen, const std::string& path) {
  driver.window().resize(screen);
  driver.settle();
  driver.drop(path);
  wait_until([&] { return driver.find<QWidget>("import-open").isEnabled(); });
}

void finish_import(Driver& driver) {
  driver.click("import-open");
  driver.press(Qt::Key_F);  // with no window manager, this is what gives the window the keyboard again
}

void answer_file_dialog(Driver& driver, const std::string& path) {
  wait_until([&] { return driver.window().findChild<QFileDialog*>() != nullptr; });
  auto* dialog = driver.window().findChild<QFileDialog*>();
  dialog->findChild<QLineEdit*>("fileNameEdit")->setText(qt(path));
  static_cast<QDialog*>(dialog)->accept();
  wait_until(
      [&] { return std::filesystem::exists(path) && driver.window().findChild<QFileDialog*>() == nullptr; });
  driver.settle();
}

void export_by_menu(Driver& driver, const QString& item, const std::string& path) {
  for (QAction* action : driver.window().findChildren<QAction*>()) {
    if (action->text().remove('&') == item) action->trigger();
  }
  answer_file_dialog(driver, path);
}

// Drags through places that are given in the axes' units.
void drag_through(Driver& driver, const std::vector<Vec2>& places, Qt::KeyboardModifiers modifiers = {},
                  size_t pane = 0) {
  const auto in_window = [&](Vec2 place) {
    const Vec2 px = px_of(driver.canvas().camera(pane), *driver.canvas().scene(pane).plane, place.x, place.y);
    return driver.window().canvas_widget().mapTo(&driver.window(), QPointF(px.x, px.y).toPoint());
  };
  QWindow* window = driver.window().windowHandle();
  QTest::mouseMove(window, in_window(places.front()));
  QTest::mousePress(window, Qt::LeftButton, modifiers, in_window(places.front()));
  for (const Vec2 place : places) QTest::mouseMove(window, in_window(place));
  QTest::mouseRelease(window, Qt::LeftButton, modifiers, in_window(places.back()));
  driver.hover({2, 2});
}

size_t position_of(const std::vector<HeatHeading>& headings, const std::string& text) {
  const auto found = std::ranges::find(headings, text, &HeatHeading::text);
  CAPTURE(text, headings.size());
  REQUIRE(found != headings.end());
  return static_cast<size_t>(found - headings.begin());
}

std::vector<std::string> lines_of(const std::string& text) { return split(trim(text), '\n'); }

// Sales with long tails, in three kinds of game that each sell in one market. The genre follows the kind.
std::string games() {
  std::string text = "title,genre,america,europe,japan\n";
  for (uint64_t row = 0; row < 3000; ++row) {
    text += fmt::format("game {:04},{}", row, std::array{"sports", "racing", "role-playing"}[row % 3]);
    for (uint64_t market = 0; market < 3; ++market) {
      const double hit = row < 9 ? 6 : 0;
      text += fmt::format(",{:.2f}", std::exp(row % 3 == market ? 5 + hit + 0.5 * normal(row, market)
                                                                : 0.5 * normal(row, market)));
    }
    text += '\n';
  }
  return text;
}

TEST_CASE("segments: skewed sales are logged, clustered, profiled, named, sorted and handed over") {
  const QSize screen = GENERATE(from_range(kScreens));
  const Scratch scratch;
  Driver driver("");
  drop_and_wait(driver, screen, scratch.write("games.csv", games()));
  wait_until([&] { return driver.window().findChild<QWidget*>("import-remedy-skewed") != nullptr; });
  driver.click("import-remedy-skewed");
  finish_import(driver);
  CHECK(driver.workspace().view().main_plane().x.title == "america (log scale)");

  driver.show_tab("Choose k");
  driver.type("last-k", "5");
  driver.click("sweep");
  driver.click("suggestion");
  driver.press(Qt::Key_End);
  REQUIRE(driver.player().step()->model->k() == 3);

  driver.show_tab("Profile");
  const HeatMap& profile = driver.find<HeatMapWidget>("profile").map();
  const size_t genre = position_of(profile.columns, "genre");
  size_t line = 0;
  while (line < 2 && profile.cell(line, genre).text != "role-playing") ++line;
  CHECK(profile.cell(line, genre).number == "100%");
  driver.click_heat_map("profile", line, genre);
  driver.press(Qt::Key_F2);
  for (const char letter : std::string("Big in <Japan>"))
    QTest::keyClick(driver.window().windowHandle(), letter);
  driver.press(Qt::Key_Return);

  driver.show_tab("Rows");
  CHECK(driver.text("rows-count") == "1,000 of 3,000 rows");
  const auto& header = driver.find<QHeaderView>("rows-header");
  constexpr int kJapan = 7;
  for (int click = 0; click < 2; ++click) {
    QTest::mouseClick(header.viewport(), Qt::LeftButton, {},
                      {header.sectionViewportPosition(kJapan) + 15, 8});
    driver.settle();
  }
  const QAbstractItemModel& rows = *driver.find<QTableView>("rows-grid").model();
  CHECK(rows.index(2, kJapan).data().toDouble() > 10000);  // the three hits come first
  CHECK(rows.index(3, kJapan).data().toDouble() < 10000);

  export_by_menu(driver, "Export table with clusters…", scratch.path("out.csv"));
  const std::vector<std::string> source = lines_of(games());
  const std::vector<std::string> written = lines_of(scratch.read("out.csv"));
  REQUIRE(written.size() == source.size());
  for (size_t row = 0; row < 3000; ++row) {
    REQUIRE(written[row + 1].starts_with(source[row + 1] + ","));
    REQUIRE(written[row + 1].ends_with("Big in <Japan>") == (row % 3 == 2));
  }

  driver.window().execute(cmd::SelectRows{});
  driver.press("Ctrl+E");
  driver.choose("export-kind",
                driver.find<QComboBox>("export-kind")
                    .itemText(driver.find<QComboBox>("export-kind").findText("SVG", Qt::MatchContains)));
  driver.find<QLineEdit>("export-title").setText("Games & markets");
  driver.click("export-legend", {8, 8});
  driver.click("export");
  answer_file_dialog(driver, scratch.path("figure.svg"));
  CHECK_THAT(scratch.read("figure.svg"),
             Contains("Games &amp; markets") && Contains("Big in &lt;Japan&gt;") && Contains("1,000"));
}

// Six digits in 24 columns with no header, and then the digit. Each has a column of its own, but a fifth of
// the threes are drawn as fives are.
std::string digits() {
  std::string text;
  for (uint64_t row = 0; row < 1200; ++row) {
    const uint64_t digit = row % 6;
    const uint64_t drawn_as = row % 30 == 3 ? 5 : digit;
    for (uint64_t column = 0; column < 24; ++column)
      text += fmt::format("{:.1f},", (column == drawn_as ? 16 : 0) + normal(row, column));
    text += fmt::format("{}\n", digit);
  }
  return text;
}

TEST_CASE("digits: the confused ones are found in the table of classes, and shown in the rows and the plot") {
  const QSize screen = GENERATE(from_range(kScreens));
  const Scratch scratch;
  Driver driver("");
  drop_and_wait(driver, screen, scratch.write("digits.csv", digits()));
  const auto& truths = driver.find<QComboBox>("import-truth");
  driver.choose("import-truth", truths.itemText(truths.count() - 1));
  finish_import(driver);
  REQUIRE(driver.workspace().job()->data().d() == 24);
  driver.type("k", "6");
  driver.type("restarts", "10");
  driver.press(Qt::Key_End);
  driver.choose("plane", "Best separation");
  const Plane& plane = driver.workspace().view().main_plane();
  CHECK(plane.x.title == "Discriminant 1");
  CHECK(std::inner_product(plane.x.weights.begin(), plane.x.weights.begin() + 6, plane.x.weights.begin(),
                           0.0) > 0.9);

  driver.show_tab("Classes");
  const HeatMap& classes = driver.find<HeatMapWidget>("classes").map();
  const size_t threes = position_of(classes.columns, "3");
  const size_t fives = position_of(classes.columns, "5");  // which is also the line of their cluster
  CHECK(classes.cell(fives, threes).number == "40");
  driver.click_heat_map("classes", fives, threes);
  RowIds confused;
  for (uint32_t row = 3; row < 1200; row += 30) confused.push_back(row);
  CHECK(driver.workspace().view().selected_rows.ids() == confused);
  CHECK(driver.canvas().scene().selected_points.picture->counts.visible == 40);
  driver.show_tab("Rows");
  CHECK(driver.text("rows-count") == "40 of 1,200 rows");
}

// Every fourth row is within two degrees of (140, 36), and rows 0, 4 and 8 are east of those. The rest are
// far off.
std::string earthquakes() {
  std::string text = "date,latitude,longitude,magnitude\n";
  for (uint64_t row = 0; row < 2000; ++row) {
    const Vec2 middle = row % 4 != 0 ? Vec2{-120 + 70.0 * static_cast<double>(row % 4), -20}
                                     : Vec2{row < 12 ? 150.0 : 140.0, 36};
    const auto spread = [&](uint64_t column) { return 4 * Random(column).uniform(row) - 2; };
    text += fmt::format("day {},{:.3f},{:.3f},{:.1f}\n", row, middle.y + spread(0), middle.x + spread(1),
                        row % 4 == 1 ? 8.0 : 5.5);
  }
  return text;
}

TEST_CASE("a region: it is lassoed and fitted without its outliers, and the labels line up with the file") {
  const QSize screen = GENERATE(from_range(kScreens));
  const Scratch scratch;
  Driver driver("");
  drop_and_wait(driver, screen, scratch.write("quakes.csv", earthquakes()));
  driver.click_cell("import-columns", 3);
  finish_import(driver);
  driver.choose("x", "longitude");
  driver.choose("colour", "Column: magnitude");
  const Theme& theme = theme_of(ThemeKind::dark);
  const auto colour_at = [&](double x, double y) {
    const Vec2 px = driver.px_of(x, y);
    return driver.canvas_image().at(static_cast<int>(px.x), static_cast<int>(px.y));
  };
  driver.type("k", "1");
  driver.press(Qt::Key_End);
  driver.press(Qt::Key_T);  // so that neither a centroid nor its trail covers a group
  CHECK(distance(colour_at(-50, -20), theme.ramp[2]) < 12);
  CHECK(distance(colour_at(20, -20), theme.ramp[0]) < 12);

  driver.click("lasso");
  drag_through(driver, {{125, 36}, {130, 46}, {157, 46}, {158, 26}, {130, 26}});
  CHECK(driver.workspace().view().selected_rows.size() == 500);
  CHECK(distance(colour_at(-50, -20), theme.ramp[2]) > 100);  // the others are dimmed
  driver.click_overlay("Fit only these");
  CHECK(driver.workspace().job()->data().n() == 500);
  CHECK(driver.workspace().view().main_plane().x.title == "longitude");

  driver.click("box");
  drag_through(driver, {{145, 33.8}, {152.5, 38.2}});
  CHECK(driver.workspace().view().selected_rows.ids() == RowIds{0, 4, 8});
  driver.click_overlay("Exclude these");
  driver.window().execute(cmd::Zoom{0.01});
  driver.settle();
  CHECK(driver.canvas().scene().left_out_points.picture->counts.visible == 1503);

  driver.press(Qt::Key_End);
  export_by_menu(driver, "Export labels…", scratch.path("labels.csv"));
  const std::vector<std::string> labels = lines_of(scratch.read("labels.csv"));
  REQUIRE(labels.size() == 2001);
  for (size_t row = 0; row < 2000; ++row)
    REQUIRE(labels[row + 1] == fmt::format("{},{}", row, row % 4 == 0 && row >= 12 ? "0" : ""));
  driver.press("Ctrl+Z");
  CHECK(driver.workspace().job()->data().n() == 500);
}

TEST_CASE("in a matrix, a lasso and a drag work in any pane, and show in all") {
  Driver driver("sample:iris -k 3 --model gmm");
  driver.press(Qt::Key_End);
  driver.choose("plane", "Matrix");
  REQUIRE(driver.workspace().view().panes.size() == 6);
  // The last pane has the petals' length across and their width up. The short ones are the 50 setosa.
  drag_through(driver, {{0.8, 0}, {0.8, 0.8}, {2.5, 0.8}, {2.5, 0}}, Qt::ShiftModifier, 5);
  CHECK(driver.workspace().view().selected_rows == RowSet::range(0, 50));
  for (size_t pane = 0; pane < 6; ++pane) {
    CHECK(driver.canvas().scene(pane).selected_points.picture->counts.visible == 50);
    CHECK(driver.canvas().scene(pane).ellipses);
  }

  const std::vector<Feature>& features = driver.workspace().job()->data().features();
  const auto mean = [&](size_t j) { return features[j].to_file(driver.player().step()->model->mean(0)[j]); };
  const double sepal_length = mean(0);
  drag_through(driver, {{mean(2), mean(3)}, {3, 2}}, {}, 5);
  CHECK(driver.document().runs().size() == 2);
  CHECK(mean(0) == sepal_length);
  CHECK(mean(2) == Approx(3).margin(0.1));
  CHECK(mean(3) == Approx(2).margin(0.1));

  driver.click("matrix-columns");
  driver.find<QListWidget>("matrix-list").item(4)->setCheckState(Qt::Checked);
  driver.click("matrix-ok");
  CHECK(driver.workspace().view().panes.size() == 10);

  driver.choose("plane", "Two columns");
  CHECK(driver.find<QWidget>("x").geometry().bottom() < driver.find<QWidget>("y").geometry().top());
}

TEST_CASE("a truth that is fitted is pointed out, and one click leaves it out") {
  const Scratch scratch;
  Driver driver(scratch.write("digits.csv", digits()));
  CHECK_FALSE(driver.find<QWidget>("leave-out-truth").isVisible());
  driver.choose("truth", "column 24");
  driver.click("leave-out-truth");
  CHECK(driver.workspace().job()->data().d() == 24);
  CHECK(driver.workspace().view().truth == 24U);
  CHECK_FALSE(driver.find<QWidget>("leave-out-truth").isVisible());
}

}  // namespace
}  // namespace kstep::test
