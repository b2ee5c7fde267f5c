// Lessons that lecturers write: their markup and their mistakes, turning their pages, and painting in them.
#include "app/view/rich_text.h"
#include "tests/app/screen.h"
#include "tests/support/cases.h"
#include "tests/support/catch.h"
#include "tests/support/pixels.h"
#include "tests/support/scratch.h"

namespace kstep::test {
namespace {

TEST_CASE("markup gives emphasis, and mathematics with italic letters and scripts") {
  const TextStyle italic{.italic = true};
  CHECK(parse_rich_text("a **b *c*** 2 * 3") ==
        RichText{{"a "}, {"b ", {.bold = true}}, {"c", {.bold = true, .italic = true}}, {" 2 * 3"}});
  CHECK(parse_rich_text(R"($\mu_{z_i}^2-\log x$)") ==
        RichText{{"μ", italic, true},
                 {"z", {.italic = true, .is_script = true, .rise = -1}, true},
                 {"i", {.italic = true, .is_script = true, .rise = -1.5F}, true},
                 {"2", {.is_script = true, .rise = 1}, true},
                 {"−log ", {}, true},
                 {"x", italic, true}});
  CHECK(parse_rich_text(R"($$\text{a-b}$$)") == RichText{{"a-b", {}, true}});
  CHECK(parse_rich_text(R"(\$5 \*a\* \\ 5\% snake_case {x})") == RichText{{R"($5 *a* \ 5% snake_case {x})"}});
}

TEST_CASE("a mistake in markup stops a lesson from opening, and names its place and its remedy") {
  const Scratch scratch;
  const auto [page, words] = GENERATE(table<std::string, std::string>(
      {{"It costs $5.",
        R"(line 3, where this page begins: a formula has no end. Add the closing $, or write \$)"},
       {"**Never\nended", "** begins emphasis that never ends"},
       {R"($\frac{a}{b}$)", R"(cannot show \frac)"},
       {R"(\emph{so})", R"('\emph' is TeX, which is read only between dollars)"},
       {"$x_$", "a formula is incomplete"},
       {"$" + std::string(100000, '{'), "a formula is incomplete"},
       {"Text\n## Late", "line 5: a page has one heading"},
       {"## " + std::string(61, 'x'), "line 4: this heading has over 60"},
       {std::string(421, 'x'), "over 420 characters"}}));
  HeadlessWorkspace app;
  app.run({"open " + scratch.write("mine.lesson", "# Mine\nmarkup: on\n---\n" + page + "\n> open blobs\n")});
  CHECK_THAT(app.problem(), Contains(words));
  CHECK(app.workspace.job() == nullptr);
}

TEST_CASE("markup is read only in a lesson that switches it on, and does not count towards a page's length") {
  const Scratch scratch;
  Screen screen(1024, 768);
  const std::string page = "---\n## Prices\n\n*All* cost $x_1$\n> open blobs\n";
  screen.give("open " + scratch.write("old.lesson", "# Mine\n" + page));
  CHECK(screen.shows("## Prices"));
  CHECK(screen.shows("*All* cost $x_1$"));
  screen.give("open " +
              scratch.write("new.lesson", "# Mine\nMarkup: On\n" + page + repeated(R"($\sigma$ )", 100)));
  CHECK(screen.app.problem().empty());
  CHECK(screen.app.workspace.view().slide->heading == "Prices");
  CHECK(screen.shows("All cost x1 σ σ"));
}

TEST_CASE("a word that is wider than a page is broken, and not cut off") {
  const Scratch scratch;
  Screen screen(1024, 768);
  screen.give("open " +
              scratch.write("long.lesson", "# Mine\n---\n" + std::string(200, 'w') + "\n> open blobs\n"));
  size_t letters = 0;
  for (const auto& [text, box] : screen.canvas.overlay().lines) {
    if (text.starts_with("ww")) letters += text.size();
    CHECK(box.right <= 1024);
  }
  CHECK(letters == 200);
}

TEST_CASE("going back a page is exact, whatever was tried in between and however fast the pages turn") {
  Screen screen(800, 500);
  screen.give("open lesson:" + std::string(GENERATE("collapse", "kmeans-plus-plus")));
  std::vector<Image> pages{screen.image()};
  for (int page = 2; page <= 5; ++page) {
    screen.give("next");
    pages.push_back(screen.image());
  }
  screen.give("move 0 1 1; zoom 3; step 3; colour distance; reseed");
  for (int page = 4; page >= 1; --page) {
    screen.give("previous; say ''");  // less the notice about undo
    CHECK(largest_difference(screen.image(), pages[page - 1]) == 0);
  }
  screen.give("open " + screen.app.workspace.lesson()->lesson().location);
  for (const char* hasty : {"next", "next", "next", "back"}) screen.app.workspace.execute_text({hasty});
  screen.give("next");
  CHECK(largest_difference(screen.image(), pages[4]) == 0);
}

TEST_CASE("text that brings new characters does not make the overlay vanish") {
  Screen screen(800, 500);
  screen.give("open blobs; step 9; goto start; show formula");
  const Vec2 corner{screen.canvas.camera().plot_px.left - 1, screen.canvas.camera().plot_px.top + 20};
  CHECK(screen.image().at(static_cast<int>(corner.x), static_cast<int>(corner.y)) ==
        theme_of(ThemeKind::dark).border);
}

TEST_CASE("a lecturer's lesson finds its data beside it, and a mistake in it names its line") {
  const Scratch scratch;
  scratch.write("pairs.csv", kPairs);
  const auto [lines, words] = GENERATE(
      table<std::string, std::string>({{"> step\n", ""},
                                       {"> stpe\n", "line 7: "},
                                       {"\n> set --reg much\n", "line 8: --reg"},
                                       {"> save x.kstep\n", "line 7: a lesson cannot use save"},
                                       {std::string(500, 'x') + "\n", "line 7: this page has over"},
                                       {"> step\n> move 9 0 0\n", "line 8: there is no cluster 9"}}));
  HeadlessWorkspace app;
  app.run({"open " +
           scratch.write(
               "mine.txt",
               "# Mine\r\n---\n// a remark\nOne %s line,\nand {more}.\n> open pairs.csv -k 2\n" + lines)});
  CHECK_THAT(app.problem(), Contains(words));
  if (words.empty())
    CHECK((app.problem().empty() && app.player().cursor() == 1 &&
           app.workspace.view().slide->text == "One %s line, and {more}."));
}

TEST_CASE("a lesson finds a trace beside it, whose start is not shown as picks") {
  const Scratch scratch;
  scratch.write("rows.csv", "x\n0\n2\n3\n10\n11\n");
  scratch.write("trace.jsonl", "{\"means\": [[0], [2]]}\n{\"means\": [[0], [6.5]]}\n");
  HeadlessWorkspace app;
  app.play("open " +
           scratch.write("a.lesson", "# A\n---\nText.\n> open rows.csv -k 2\n> trace trace.jsonl\n"));
  CHECK(app.player().run().origin == RunOrigin::trace);
  app.play("leave; picks");
  CHECK(app.player().run().origin == RunOrigin::start);
}

TEST_CASE("a second blank sheet keeps the first painting as a run") {
  HeadlessWorkspace app;
  app.play("open blobs:n=100,k=2; sheet; spray 50 0 0 1 1; spray 50 5 5 1 1; sheet; spray 7 0 0 1 1");
  const std::vector<RunPtr>& runs = app.document().runs();
  CHECK(runs.back()->description == "painted: 7 points");
  CHECK(runs.at(runs.size() - 2)->description == "painted: 100 points");
}

TEST_CASE("the word selected means the selected cluster, or is refused") {
  HeadlessWorkspace app;
  app.play("open blobs:n=200,k=3; goto end; select 1; selection cluster selected");
  CHECK(app.workspace.view().selected_rows.size() == app.step().sums->sizes[1]);
  app.run({"merge 0 selected"});
  CHECK_THAT(app.problem(), Contains("the other cluster"));
}

TEST_CASE("a mistake on one page leaves the next working, and undo leaves a page as it is") {
  const Scratch scratch;
  HeadlessWorkspace app;
  app.run({"open " + scratch.write("mine.lesson",
                                   "# Mine\n---\n- a\n- b\n> open blobs\n> move 0 1 1\n"
                                   "---\nTwo\n> move 9 0 0\n> step\n---\nThree\n> step 2\n")});
  CHECK((app.workspace.view().slide->text == "- a\n- b" && !app.workspace.document().can_undo()));
  const size_t before = app.player().cursor();
  app.run({"next"});
  CHECK_THAT(app.problem(), Contains("line 9: there is no cluster 9"));
  app.run({"next"});
  CHECK((app.problem().empty() && app.player().cursor() == before + 2));
}

TEST_CASE("a lesson with a wrong word on one page opens, says so at once, and works on its other pages") {
  HeadlessWorkspace app;
  app.play("open " KSTEP_FIXTURES "/0.1.0/slip.lesson");
  CHECK_THAT(app.notice(), Contains("Page 2 has a mistake") && Contains("ellipses"));
  app.run({"next"});
  CHECK_THAT(app.problem(), Contains("line 9") && Contains("elipses"));
  CHECK(app.player().cursor() == 2);
  app.play("next");
  CHECK(app.player().cursor() == 3);
}

TEST_CASE("a page turns while an export goes on, and one turn too many can be taken back") {
  HeadlessWorkspace app;
  app.play("open lesson:scale; page end; next");
  CHECK(app.workspace.view().shows(Layer::lessons));
  app.run({"previous"});
  CHECK_FALSE(app.workspace.view().shows(Layer::lessons));
  app.workspace.tasks().set_host_progress(Progress::State{"Exporting"});
  app.workspace.execute_text({"previous"});
  app.workspace.update(0);
  CHECK(app.workspace.tasks().host_busy());
  CHECK(app.workspace.view().slide->page == 3);
}

TEST_CASE("painting makes a new run from the present model, keeps the view, and can be undone and saved") {
  const Scratch scratch;
  Screen screen(800, 500);
  HeadlessWorkspace& app = screen.app;
  screen.give("open " + scratch.write("pairs.csv", kPairs) + " --scale standard" + kStuckStart +
              "; goto end; zoom 0.7 3 3");
  const auto px = [&] {
    return px_of(screen.canvas.camera(), *app.workspace.view().main_pane().plane, 4, 7);
  };
  const Vec2 before = px();
  const std::vector<double> means = app.means();
  screen.give("dot 0 -3 0 -6; erase 0.5 0.5 10 10 99 99");
  CHECK((app.workspace.job()->data().n() == 7 && app.document().runs().size() == 2 &&
         (px() - before).length() < 1e-6));
  CHECK_THAT(app.means(), Catch::Matchers::Approx(means).margin(1e-12));
  screen.give("step; save " + scratch.path("w.kstep"));
  CHECK(app.means()[1] == Approx(-3));
  screen.give("undo; undo");
  CHECK((app.workspace.job()->data().n() == 6 && (px() - before).length() < 1e-6));
  screen.give("open " + scratch.path("w.kstep"));
  CHECK((app.workspace.job()->data().n() == 7 && (px() - before).length() < 1e-6));
  screen.give("sheet; spray 400 50 60 2 1; set -k 1; goto end");
  CHECK(app.workspace.job()->data().n() == 400);
  CHECK_THAT(app.means(), Catch::Matchers::Approx(std::vector<double>{50, 60}).margin(0.3));
  screen.give("open sample:iris; dot 1 1");
  CHECK_THAT(app.problem(), Contains("4 columns are fitted"));
}

TEST_CASE("a generator's true components are those that its points are drawn from") {
  HeadlessWorkspace app;
  app.play("open " + std::string(GENERATE("stretched", "unequal-spreads")) +
           ":n=60000,d=3,k=1 --columns x2,x0,x1 --model gmm; goto end");
  const Model& truth = *app.workspace.job()->dataset->generator;
  CHECK_THAT(truth.means, Catch::Matchers::Approx(app.step().model->means).margin(0.05));
  CHECK_THAT(truth.covariances,
             Catch::Matchers::Approx(app.step().model->covariances).epsilon(0.03).margin(0.05));
}

}  // namespace
}  // namespace kstep::test
