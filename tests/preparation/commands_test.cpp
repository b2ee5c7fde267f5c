// Prepared data in the workspace and on the command line: undoing, saving, painting and handing over.
#include <cmath>

#include "app/workspace/launch.h"
#include "tests/app/headless_workspace.h"
#include "tests/support/catch.h"
#include "tests/support/rig.h"

namespace kstep::test {
namespace {

using Names = std::vector<std::string>;

// Two groups: rows 0, 2 and 4, and rows 1, 3 and 5.
const std::string kSales =
    "name,x,y,grade\n"
    "a,1,1,10\n"
    "\"b, c\",100,81,2\n"
    "=d,4,1,10\n"
    "e,121,100,2\n"
    "f,1,4,10\n"
    "g,144,81,2\n";

struct Sales {
  Sales() { app.play("open " + scratch.write("sales.csv", kSales) + " -k 2 --init first --truth grade"); }

  const Dataset& data() const { return app.workspace.job()->data(); }
  void leave_out(const RowIds& rows) {
    FitOptions options = app.workspace.loader().options();
    options.left_out = RowSet::of(rows);
    app.workspace.loader().change_options(options, false);
    app.run({});
  }
  std::string version_saved() {
    app.play("save " + file);
    return run_shell(scratch, "zcat w.kstep | head -1").out;
  }

  const Scratch scratch;
  const std::string file = scratch.path("w.kstep");
  HeadlessWorkspace app;
};

TEST_CASE_METHOD(Sales, "the truth that data is opened with is the view's, and is not fitted") {
  CHECK(data().names() == Names{"x", "y"});
  CHECK(app.workspace.view().class_names == Names{"2", "10"});
  app.play("set --truth name");
  CHECK(data().d() == 3);
  CHECK(app.workspace.view().truth == 0U);
  app.play("set --truth=");
  CHECK_FALSE(app.workspace.view().truth.has_value());
}

TEST_CASE_METHOD(Sales,
                 "a condition starts a run that can be undone, and one that is refused changes nothing") {
  app.play("goto end; set --where x<130");
  CHECK(data().n() == 5);
  const std::string before = contents_of(app.document());
  app.run({"set --where x>130"});
  CHECK_THAT(app.problem(), Contains("'x>130'") && Contains("1 row") && Contains("k is 2"));
  app.run({"set --transform grade=log --transform nothing=log"});
  CHECK_THAT(app.problem(), Contains("'nothing'"));
  CHECK(contents_of(app.document()) == before);
  app.play("undo");
  CHECK(data().n() == 6);
  CHECK(app.step().is_last());
}

TEST_CASE_METHOD(Sales,
                 "rows that are left out by selection stay out through other options, but not other data") {
  leave_out({4});
  app.play("set --where x<130 --scale standard; set --missing 99");
  CHECK(data().skipped_rows().ids() == RowIds{4, 5});
  app.play("open " + scratch.path("sales.csv"));
  CHECK(data().n() == 6);
}

TEST_CASE_METHOD(Sales, "a workspace keeps how each run's data was prepared") {
  leave_out({4});
  app.play(
      "goto end; set --where x<130 --transform *=log --scale robust; goto end; set --unit-rows; goto end");
  const std::string before = contents_of(app.document());
  const FitOptions options = app.workspace.job()->options;
  CHECK_THAT(version_saved(), Contains("\"version\":2"));
  app.play("open sample:iris; open " + file);
  CHECK(contents_of(app.document()) == before);
  CHECK((app.workspace.job()->options == options));
  CHECK(app.document().runs().front()->job->data().skipped_rows().ids() == RowIds{4});
}

TEST_CASE_METHOD(Sales, "a truth of text needs no newer workspace") {
  app.play("open " + scratch.write("other.csv", kSales) + " --truth name");
  CHECK_THAT(version_saved(), Contains("\"version\":1"));
  CHECK_THAT(run_shell(scratch, "zcat w.kstep").out, !Contains("--truth"));
}

TEST_CASE_METHOD(Sales, "a painted point is turned back into a row, or refused where it cannot be") {
  app.play("set --transform *=sqrt --where name!=g; dot 3 5");
  CHECK(column_values(*data().point_set(), 1).back() == 9);
  CHECK(column_values(*data().point_set(), 2).back() == 25);
  CHECK(data().skipped_rows().ids() == RowIds{5});
  app.run({"dot -1 5"});
  CHECK_THAT(app.problem(), Contains("sqrt(x)"));
  app.play("erase 0.1 0.1 10 9; set --unit-rows");
  CHECK(data().skipped_rows().ids() == RowIds{1, 5});
  app.run({"dot 0.6 0.8"});
  CHECK_THAT(app.problem(), Contains("--unit-rows"));
}

TEST_CASE_METHOD(Sales, "the exported table has every row in its place, the erased and the left out too") {
  app.play("set --where name!=g; erase 1 1 1 4; goto end");
  app.workspace.player().selection().run->cluster_names = {{1, "+big, old"}};
  app.play("export table " + scratch.path("all.csv") + "; export labels " + scratch.path("labels.csv"));
  CHECK(scratch.read("all.csv") ==
        "name,x,y,grade,cluster,cluster_name\n"
        "a,1,1,10,0,\n"
        "\"b, c\",100,81,2,1,\"'+big, old\"\n"
        "\"'=d\",4,1,10,0,\n"
        "e,121,100,2,1,\"'+big, old\"\n"
        "f,1,4,10,,\n"
        "g,144,81,2,,\n");
  CHECK(scratch.read("labels.csv") == "row,cluster\n0,0\n1,1\n2,0\n3,1\n4,\n5,\n");
}

TEST_CASE_METHOD(Sales, "the selected rows are exported with their numbers") {
  const std::string command = "export table " + scratch.path("some.csv") + " --selected";
  app.run({"goto end"});
  app.run({command});
  CHECK_THAT(app.problem(), Contains("no row is selected"));
  app.workspace.execute(cmd::SelectRows{RowSet::of(RowIds{3, 4})});
  app.play(command);
  CHECK(scratch.read("some.csv") == "row,name,x,y,grade,cluster\n3,e,121,100,2,1\n4,f,1,4,10,0\n");
}

TEST_CASE_METHOD(Sales, "a saved model brings its transforms, its scale and its clusters' names") {
  app.play("set --transform x=sqrt --scale robust; goto end");
  app.workspace.player().selection().run->cluster_names = {{0, "small"}};
  app.play("export model " + scratch.path("m.json"));
  CHECK_THAT(scratch.read("m.json"), Contains("\"version\": 2") && Contains("sqrt(x)"));
  // Untransformed, an x of 16 would be nearer to the large group, whose mean is 11.
  scratch.write("new.csv", "y,x,cluster\n30,16,p\n90,100,q\n");
  const std::string fit = "kstep fit new.csv --init m.json --max-iter 0 ";
  CHECK_THAT(run_shell(scratch, fit + "--table-out t.csv").err, Contains("'cluster_2'"));
  CHECK(scratch.read("t.csv") == "y,x,cluster,cluster_2,cluster_name\n30,16,p,0,small\n90,100,q,1,\n");
  CHECK_THAT(run_shell(scratch, fit + "--transform x=log").err, Contains("other units"));
}

TEST_CASE_METHOD(Sales, "a table of means is in the units that its header names") {
  scratch.write("cells.csv", "y,x\n2,4\n3,100\n");
  scratch.write("roots.csv", "y,sqrt(x)\n2,2\n3,10\n");
  app.play("set --transform x=sqrt --init " + scratch.path(GENERATE("cells.csv", "roots.csv")));
  CHECK_THAT(app.means(), Catch::Matchers::Approx(std::vector<double>{2, 2, 10, 3}));
}

TEST_CASE_METHOD(Sales, "the scaled data is what is fitted, and a trace of it checks") {
  const std::string data = " sales.csv --columns x,y --where 'x<130' --transform '*=sqrt' --unit-rows ";
  REQUIRE(run_shell(scratch, "kstep fit" + data + "-k 2 --scaled-out s.csv --trace t.jsonl").status == 0);
  const Names lines = split(scratch.read("s.csv"), '\n');
  CHECK(lines[0] == "sqrt(x),sqrt(y)");
  CHECK(to_number(split(lines[3], ',')[0]) == Approx(2 / std::sqrt(5)));
  CHECK(run_shell(scratch, "kstep check" + data + "t.jsonl").status == 0);
  CHECK(run_shell(scratch, "kstep check sales.csv --columns x,y --where 'x<130' t.jsonl").status == 1);
}

TEST_CASE_METHOD(Sales, "the report counts each class in each cluster") {
  const std::string fit = "kstep fit sales.csv -k 2 --init first --truth grade";
  CHECK_THAT(run_shell(scratch, fit + " --json").out,
             Contains(R"("contingency": {"classes":["2","10"],"counts":[[0,3],[3,0]]})") &&
                 Contains("\"version\": 1"));
  CHECK_THAT(run_shell(scratch, fit).out, Contains("cluster  2  10\n      0  0   3\n      1  3   0\n"));
}

TEST_CASE("the table keeps its header, its spelling, its semicolons and its decimal commas") {
  const Scratch scratch;
  scratch.write("a.csv", ";x;x;id\n0;-1,50;NA;007\n1;-1,25;2;008\n2;90,00;3;009\n3;91,00;4;010\n");
  run_shell(scratch, "kstep fit a.csv --columns 1 -k 2 --init rows:0,2 --model gmm --table-out t.csv");
  CHECK(scratch.read("t.csv") ==
        ";x;x;id;cluster;probability\n0;-1,50;NA;007;0;1\n1;-1,25;2;008;0;1\n2;90,00;3;009;1;1\n3;91,00;4;"
        "010;1;1\n");
}

TEST_CASE("a long table is written in order") {
  const Scratch scratch;
  std::string text = "x\n";
  std::string expected = "x,cluster\n";
  for (int row = 0; row < 700000; ++row) {
    text += fmt::format("{}\n", row);
    expected += fmt::format("{},{}\n", row, row < 5 ? "" : "0");
  }
  scratch.write("a.csv", text);
  run_shell(scratch, "kstep fit a.csv -k 1 --where 'x>=5' --threads 2 --table-out t.csv");
  CHECK((scratch.read("t.csv") == expected));
}

TEST_CASE("one remedy takes the logarithm of each column with a long tail, by log1p if any has zeros") {
  const Scratch scratch;
  std::string text = "a,b,c\n";
  for (int i = 0; i < 2000; ++i)
    text += fmt::format("{},{},{}\n", 2000.0 / (i + 1), 2000 / (i * 7 % 2000 + 1) - 1, i % 10);
  HeadlessWorkspace app;
  app.play("open " + scratch.write("tails.csv", text) + " -k 4; goto end; remedy skewed");
  CHECK(app.workspace.job()->data().names() == Names{"log1p(a)", "log1p(b)", "c"});
  CHECK(std::ranges::count(*app.workspace.findings().list(), FindingKind::skewed, &Finding::kind) == 0);
}

TEST_CASE("unit rows are suggested for embeddings of unequal lengths, and for no others") {
  const bool lengths_vary = GENERATE(true, false);
  const Random random(3);
  Rows rows(100, std::vector<double>(64));
  for (size_t e = 0; e < 6400; ++e)
    rows[e / 64][e % 64] =
        (random.uniform(e) - 0.5) * (lengths_vary ? static_cast<double>(1 + e / 64 % 5) : 1);
  CHECK((as_flags(join(Rig("-k 2", table_of(rows)).job.notes(), " ")).find("--unit-rows") !=
         std::string::npos) == lengths_vary);
}

TEST_CASE("a window gets the options that the command line had, switches too") {
  Launch launch{.options = {{"data.csv"}}};
  apply_options(launch.options, parse_options(split_words("--unit-rows --where a=b --transform *=log -k 4")));
  CHECK((Launch::from_arguments(launch.to_arguments()).options == launch.options));
}

TEST_CASE("a theme that was asked for is set again only after a file that can bring its own") {
  const auto times_set = [](const std::string& location) {
    return std::ranges::count_if(Launch{.options = {{location}}, .theme = "light"}.script(ThemeKind::dark),
                                 [](const ScriptLine& line) {
                                   return command_as<cmd::SetTheme, ViewCommand>(line.command) != nullptr;
                                 });
  };
  CHECK(times_set("data.csv") == 1);
  CHECK(times_set("saved.kstep") == 2);
}

}  // namespace
}  // namespace kstep::test
