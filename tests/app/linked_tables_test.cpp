// The linked tables in a workspace: what they follow, what is saved of them, and their charts.
#include "app/scene/chart/cluster_charts.h"
#include "tests/app/headless_workspace.h"
#include "tests/support/catch.h"
#include "tests/support/scratch.h"

namespace kstep::test {
namespace {

using Ids = std::vector<uint32_t>;

// From centroids at 0 and 1, the first assignment gives {0} and {1, 2, 10, 11}, and the second {0, 1, 2} and
// {10, 11}.
std::string open_line(const Scratch& scratch) {
  return "open " + scratch.write("line.csv", "x,kind\n0,a\n1,a\n2,b\n10,b\n11,b\n") + " --init rows:0,1";
}

Ids listed_rows(const HeadlessWorkspace& app) {
  return app.workspace.linked_tables().rows().listing().list.rows(0, 99);
}

ChartStyle monospaced() {
  return {&theme_of(ThemeKind::dark), 1, [](ChartFont, std::string_view text) {
            return Vec2{6.0 * static_cast<double>(characters(text)), 14};
          }};
}

TEST_CASE("a table is worked out only while it is followed, and follows the step and a draft") {
  const Scratch scratch;
  HeadlessWorkspace app;
  const LinkedTables& tables = app.workspace.linked_tables();
  app.play(open_line(scratch) + "; truth kind; step; sort cluster descending; fetch 0 9 0 9");
  CHECK_FALSE(tables.rows().page());
  CHECK_FALSE(tables.profile());
  CHECK_FALSE(tables.class_table());

  app.play("follow rows; follow profile; follow classes");
  CHECK(listed_rows(app) == Ids{1, 2, 3, 4, 0});
  CHECK(tables.profile()->clusters[1].cells[0].mean == 6);
  CHECK(tables.class_table()->on_diagonal == 4);
  app.play("step");  // an update leaves the colours as they are
  CHECK(listed_rows(app) == Ids{1, 2, 3, 4, 0});
  app.play("step");
  CHECK(listed_rows(app) == Ids{3, 4, 0, 1, 2});
  CHECK(tables.rows().page()->page.rows[0].distance == Approx(4));
  CHECK(tables.profile()->clusters[1].cells[0].mean == 10.5);
  app.play("draft move 1 21 0");
  CHECK(listed_rows(app) == Ids{4, 0, 1, 2, 3});

  app.play("follow profile off");
  CHECK_FALSE(tables.profile());
}

TEST_CASE("a selection from elsewhere limits the table, and one made in it does not") {
  const Scratch scratch;
  HeadlessWorkspace app;
  const View& view = app.workspace.view();
  app.play(open_line(scratch) + "; follow rows; sort x descending; select-listed 0 2");
  CHECK(view.selected_rows.ids() == Ids{3, 4});
  CHECK(listed_rows(app).size() == 5);

  app.workspace.execute(cmd::SelectRows{RowSet::of(Ids{0, 2, 3})});
  app.run({});
  CHECK(listed_rows(app) == Ids{3, 2, 0});
  app.play("select-listed subtract 0 1");
  CHECK(view.selected_rows.ids() == Ids{0, 2});
  CHECK(listed_rows(app) == Ids{3, 2, 0});

  app.play("only-selected off; follow rows off; search kind=b; select-listed");
  CHECK(view.selected_rows.ids() == Ids{2, 3, 4});
  app.play("follow rows; search x>many");
  CHECK_THAT(app.workspace.linked_tables().rows().listing().problem, Contains("holds numbers"));
  CHECK_THROWS_WITH(app.play("sort probability"), Contains("k-means gives no"));
  CHECK_THROWS_WITH(app.play("sort y"), Contains("no column 'y'"));
}

TEST_CASE("the sort, the search and the chosen column are saved, and other data starts without them") {
  const Scratch scratch;
  HeadlessWorkspace app;
  app.play(open_line(scratch) + "; sort x descending; search b; distribution kind; save " +
           scratch.path("w.kstep"));
  app.play("open sample:iris; follow rows");
  CHECK(listed_rows(app).size() == 99);
  CHECK(app.workspace.view().row_table.sort == RowSort());
  app.play("open " + scratch.path("w.kstep"));
  CHECK(listed_rows(app) == Ids{4, 3, 2});
  CHECK(app.workspace.view().distribution_column == 1);
}

TEST_CASE("the profile's colours tell 2 standard deviations from 18") {
  auto baseline = std::make_shared<Baseline>(Baseline{{{.name = "x", .fitted = true}}, {{}, {{0, 0}}}});
  const auto profile = std::make_shared<Profile>(Profile{baseline,
                                                         std::make_shared<Model>(Model{1, {0, 0, 0}}),
                                                         {{{}, {{2, 0}}}, {{}, {{18, 0}}}, {{}, {{-2, 0}}}},
                                                         {0}});
  for (const ThemeKind kind : {ThemeKind::dark, ThemeKind::light}) {
    const HeatMap map = profile_heat_map({.profile = profile, .theme = &theme_of(kind)});
    const Colour two = map.cell(0, 0).colour.value();
    CHECK(std::abs(two.g - map.cell(1, 0).colour->g) > 80);
    CHECK(two.r > two.b);
    CHECK(map.cell(2, 0).colour->r < map.cell(2, 0).colour->b);
    CHECK(map.bars[0].ticks[1].label == "+32");
  }
}

TEST_CASE(
    "a heat map of 50 clusters and 768 columns scrolls, with its last lines in view and its texts inside") {
  HeadlessWorkspace app;
  app.play("open blobs:n=300,d=768,k=50 -k 50 --init random; step; follow profile");
  const HeatMap map =
      profile_heat_map({.profile = app.workspace.linked_tables().profile(), .theme = monospaced().theme});
  const Rect area{0, 0, 540, 190};
  const HeatMapLayout layout = lay_out_heat_map(map, area, 999, 999, monospaced());
  CHECK(layout.target_at(layout.rect_of(49, 767).middle()) == HeatTarget{49, 767});
  CHECK(layout.target_at(layout.rect_of(51, 767).middle()) == HeatTarget{51, 767});
  CHECK(layout.rect_of(0, 0).width() == 0);
  CHECK(layout.rect_of(49, 767).width() >= 30);
  for (const ChartLayout::Text& text : layout.shapes.texts) {
    INFO(text.text);
    CHECK(area.grown(1).contains({text.box.left, text.box.top}));
    CHECK(area.grown(1).contains({text.box.right, text.box.bottom}));
  }
}

}  // namespace
}  // namespace kstep::test
