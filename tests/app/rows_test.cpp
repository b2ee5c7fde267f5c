// Selecting rows, fitting some of them, and the planes that they are seen in, all by commands.
#include <fmt/format.h>

#include "app/scene/ticks.h"
#include "app/view/matrix.h"
#include "tests/app/headless_workspace.h"
#include "tests/support/catch.h"
#include "tests/support/scratch.h"

namespace kstep::test {
namespace {

// Rows 0 to 3 lie near the origin, and rows 5 to 8 near (10, 10). Row 4 misses a fitted value.
constexpr const char* kTable =
    "x,y,z,u,kind\n0,0,1,8,a\n1,0,2,7,b\n0,1,3,6,a\n1,1,4,5,b\n,5,5,4,a\n10,10,6,3,b\n11,10,7,2,a\n10,11,8,1,"
    "b\n11,11,9,,a\n";

struct Fitted : HeadlessWorkspace {
  explicit Fitted(const std::string& columns = "x,y") {
    play(fmt::format("open {} --columns {} -k 2 --init rows:0,5; goto end", scratch.write("t.csv", kTable),
                     columns));
  }
  RowIds selected() const { return workspace.view().selected_rows.ids(); }
  const Dataset& data() const { return workspace.job()->data(); }

  Scratch scratch;
};

TEST_CASE("rows are selected by place, by condition, by cluster and by number, and the ways combine") {
  Fitted app;
  app.play("selection box 0 0 1 0");
  CHECK(app.selected() == RowIds{0, 1});
  app.play("selection add lasso 9 9 12.5 9 9 12.5");
  CHECK(app.selected() == RowIds{0, 1, 5, 6, 7});
  app.play("selection subtract where kind=b");
  CHECK(app.selected() == RowIds{0, 6});
  app.play("selection invert");
  CHECK(app.selected() == RowIds{1, 2, 3, 4, 5, 7, 8});
  app.play("selection cluster 1 where z>6 kind=a");
  CHECK(app.selected() == RowIds{6, 8});
  app.play("selection rows 7 2..4");
  CHECK(app.selected() == RowIds{2, 3, 4, 7});
  app.run({"selection rows 9"});
  CHECK_THAT(app.problem(), Contains("no row 9"));
  app.play("dismiss; dismiss");
  CHECK(app.selected().empty());
}

TEST_CASE("commands on rows that are given at once take effect in their order") {
  Fitted app;
  app.run({"selection cluster 0", "selection subtract rows 1", "selection invert", "refit unselected"});
  CHECK(app.data().skipped_rows().ids() == RowIds{1, 4, 5, 6, 7, 8});
}

TEST_CASE("a refit keeps every row's number, can be undone, and can take back rows that it left out") {
  Fitted app;
  app.play("refit cluster 1");
  CHECK(app.data().n() == 4);
  app.play("selection rows 8; refit unselected; goto end; export labels " + app.scratch.path("l.csv"));
  CHECK_THAT(app.scratch.read("l.csv"),
             Catch::Matchers::Matches("row,cluster\n0,\n1,\n2,\n3,\n4,\n5,[01]\n6,[01]\n7,[01]\n8,\n"));
  CHECK(app.selected().empty());
  app.play("selection box -1 0.5 10.5 10.5");
  CHECK(app.selected() == RowIds{2, 3, 5});
  app.play("refit selected");
  CHECK(app.data().skipped_rows().ids() == RowIds{0, 1, 4, 6, 7, 8});
  app.play("undo");
  CHECK(app.selected() == RowIds{2, 3, 5});
  app.play("undo");
  CHECK(app.data().n() == 4);
  app.play("refit all");
  CHECK(app.data().n() == 8);
}

TEST_CASE("a box that reaches far beyond the data keeps its near edge") {
  Fitted app;
  app.play("selection box 11 -1e9 1e9 1e9");
  CHECK(app.selected() == RowIds{6, 8});
}

TEST_CASE("the selection lasts from run to run, and never passes to other rows") {
  Fitted app;
  app.play("selection rows 8; refit unselected; selection rows 1 2; switch 1");
  CHECK(app.selected() == RowIds{1, 2});
  app.play("dot 3 3");
  CHECK(app.selected() == RowIds{1, 2});
  app.play("sheet; dot 1 1 2 2 3 3 4 4; selection rows 0; undo");
  CHECK(app.selected().empty());
}

TEST_CASE("fitting the selected rows fits them all, and measures the scale over them") {
  Fitted app;
  app.play("set --init first --where kind=a; selection rows 0..3; refit selected");
  CHECK(app.data().n() == 4);
  app.play("refit all; set --scale minmax; dot 5 5; selection rows 0..3; refit selected");
  CHECK(app.data().scale().divisors == std::vector<double>{1, 1});
}

TEST_CASE("a start that is placed by hand has no names") {
  Fitted app;
  app.play("name 0 Near; tool place; place 10 10; place 0 0");
  CHECK(app.player().run().cluster_names.empty());
  CHECK(app.document().runs().front()->cluster_names.size() == 1);
}

TEST_CASE(
    "an exported table reads back with its missing values, and a first column has the name that 0.1.0 gave "
    "it too") {
  const Scratch scratch;
  const std::string rows = "1,2\n-,3\n-1.5D+01,4\n-nan,5\n";
  HeadlessWorkspace app;
  app.play(fmt::format("open {} -k 1 --columns 'of rooms,y'; step; export table {}",
                       scratch.write("t.csv", "# of rooms,y\n" + rows), scratch.path("o.csv")));
  CHECK(scratch.read("o.csv").ends_with("\n1,2,0\n-,3,\n-1.5D+01,4,0\n-nan,5,\n"));
}

TEST_CASE("dates are compared only if they begin with the year") {
  const Scratch scratch;
  HeadlessWorkspace app;
  app.play("open " + scratch.write("d.csv", "iso,us,x\n2009-12-31,12/31/2009,1\n2010-01-02,01/02/2010,2\n") +
           " -k 1; selection where iso>=2010");
  CHECK(app.workspace.view().selected_rows.ids() == RowIds{1});
  app.run({"selection where us>=01/01/2010"});
  CHECK_THAT(app.problem(), Contains("year first"));
}

TEST_CASE("a separating plane stays while a run is stepped, and is found again at its end") {
  HeadlessWorkspace app;
  app.play("open sample:iris -k 2; goto end; axes separating");
  const auto weights = [&] { return app.workspace.view().main_plane().x.weights; };
  const std::vector<double> of_two = weights();
  app.play("set -k 3; step");
  CHECK(weights() == of_two);
  app.play("goto end");
  const std::vector<double> of_three = weights();
  CHECK(of_three != of_two);
  app.play("axes separating");
  CHECK(weights() == of_three);
}

TEST_CASE("a search that finds nothing leaves the selection, and a new selection ends a search") {
  Fitted app;
  app.play("selection rows 1 2; search nothing; select-listed");
  CHECK(app.selected() == RowIds{1, 2});
  app.run({"search mass>4", "select-listed"});
  CHECK_THAT(app.problem(), Contains("no column 'mass'"));
  app.play("selection rows 3");
  CHECK(app.workspace.view().row_table.search.empty());
}

TEST_CASE("a refit of a large table can be undone too") {
  HeadlessWorkspace app;
  app.play("open blobs:n=1.1e6,k=2 --backend cpu; selection rows 0..99; refit unselected; undo");
  CHECK(app.workspace.job()->data().n() == 1100000);
}

TEST_CASE("a refit of too few rows is refused, and the run and the selection stay") {
  Fitted app;
  app.run({"refit selected"});
  CHECK_THAT(app.problem(), Contains("no rows are selected"));
  app.run({"selection rows 3", "refit selected"});
  CHECK_THAT(app.problem(), Contains("1 row"));
  CHECK(app.data().n() == 8);
  CHECK(app.step().is_last());
  CHECK(app.selected() == RowIds{3});
}

TEST_CASE("along a column that is not fitted, rows can be selected and centroids cannot be moved") {
  Fitted app;
  app.play("axes u kind; selection box 0 0.5 6 1.5");
  CHECK(app.selected() == RowIds{3, 5, 7});
  for (const char* edit : {"move 0 1 1", "add 1 1", "tool spray", "tool place"}) {
    app.run({edit});
    CHECK_THAT(app.problem(), Contains("fitted columns"));
  }
  CHECK(app.document().runs().size() == 1);
}

TEST_CASE("the axes and the colours last through a refit and its undoing") {
  Fitted app;
  app.play("axes z u; colour column kind; refit cluster 0");
  CHECK(app.workspace.view().main_plane().x.title == "z");
  CHECK(app.workspace.view().column_colours->codes->size() == 4);
  app.play("undo");
  CHECK(app.workspace.view().main_plane().y.title == "u");
  CHECK(*app.workspace.view().column_colours->codes == std::vector<uint16_t>{1, 2, 1, 2, 2, 1, 2, 1});
}

TEST_CASE("in a matrix, a selection or a move works in any pane, and panes share their axes") {
  Fitted app("x,y,z");
  app.play("matrix x y z u");
  const std::vector<Pane>& panes = app.workspace.view().panes;
  REQUIRE(panes.size() == 6);
  app.play("pane 3; move 0 4 7");  // y across and z up
  CHECK(app.means()[0] == Approx(0.5));
  CHECK(app.means()[1] == Approx(4));
  CHECK(app.means()[2] == Approx(7));
  app.play("pane 6; selection box 0 0 3 99");  // z across and u up
  CHECK(app.selected() == RowIds{0, 1, 2});
  app.play("pan 2 0");
  CHECK(panes[1].camera.offset == std::array{0.0, 2 / panes[1].plane->y.step});
  app.play("refit cluster 1");
  CHECK(matrix_columns(panes) == std::vector<size_t>{0, 1, 2, 3});
  app.run({"matrix x y x"});
  CHECK_THAT(app.problem(), Contains("twice"));
}

TEST_CASE("the selection, the plane and the colours are saved") {
  const std::string view =
      GENERATE("axes u x", "axes pca 3 1", "axes separating", "matrix u x y; pane 3; pan 1 2");
  Fitted app("x,y,z");
  app.play(view + "; colour column u; selection rows 1 8; save " + app.scratch.path("w.kstep"));
  HeadlessWorkspace opened;
  opened.play("open " + app.scratch.path("w.kstep"));
  const View& before = app.workspace.view();
  const View& after = opened.workspace.view();
  CHECK(after.selected_rows.ids() == RowIds{1, 8});
  CHECK(*after.column_colours->codes == *before.column_colours->codes);
  REQUIRE(after.panes.size() == before.panes.size());
  for (size_t i = 0; i < after.panes.size(); ++i) {
    CHECK(after.panes[i].plane->x.title == before.panes[i].plane->x.title);
    CHECK(after.panes[i].plane->y.weights == before.panes[i].plane->y.weights);
    CHECK(after.panes[i].camera.offset == before.panes[i].camera.offset);
  }
}

TEST_CASE("a transformed axis has its ticks in the file's units") {
  const auto labels = [](TransformKind kind, double from, double to, double spacing) {
    std::vector<std::string> texts;
    for (const Tick& tick : ticks_for({.transform = kind}, from, to, spacing)) {
      texts.push_back(tick.label);
      CHECK(tick.coordinate == Approx(transformed(kind, std::stod(tick.label))));
    }
    return join(texts, " ");
  };
  CHECK(labels(TransformKind::log, std::log(0.05), std::log(2000), 2) == "0.1 1 10 100 1000");
  CHECK(labels(TransformKind::log1p, -0.2, std::log(60), 0.5) == "0 1 2 5 10 20 50");
  CHECK(labels(TransformKind::log, std::log(30.5), std::log(39), 0.04) == "32 34 36 38");
  CHECK(labels(TransformKind::sqrt, -5, -1, 1).empty());
}

}  // namespace
}  // namespace kstep::test
