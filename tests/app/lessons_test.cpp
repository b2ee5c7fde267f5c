// Every lesson of the gallery does what its captions say and fits the screen; and lessons that lecturers
// write.
#include "app/canvas/frame/charts.h"
#include "engine/analysis/classes.h"
#include "tests/app/screen.h"
#include "tests/support/cases.h"
#include "tests/support/catch.h"
#include "tests/support/pixels.h"
#include "tests/support/scratch.h"

namespace kstep::test {
namespace {

// Goes through a lesson as a clicker does.
class Reader {
 public:
  explicit Reader(const std::string& name) : name_(name) {}
  ~Reader() { CHECK(view().slide->page + 1 == view().slide->pages); }

  // Turns to the next page, whose text must hold `score`, so that the checks after it stay tied to the words.
  void page(const std::string& score) {
    app.workspace.execute_text(view().slide ? Words{"next"} : Words{"open", "lesson:" + name_});
    for (app.run({}); !app.workspace.settled(); app.run({})) app.now_s += 1;
    REQUIRE(app.problem().empty());
    REQUIRE_THAT(view().slide->text, Contains(score));
  }

  const View& view() const { return app.workspace.view(); }
  const Step& step() const { return app.step(); }
  const Dataset& data() const { return app.workspace.job()->data(); }
  double score() const { return step().measures.score.value(); }
  const PointExplanation& explanation() const {
    return app.workspace.inspector().explained_point()->explanation;
  }
  uint64_t disputed() const { return app.workspace.inspector().comparison()->disagreeing; }
  Labels labels() const { return app.workspace.job()->device().make_backend()->label(*step().model); }
  std::vector<uint16_t> classes(const char* column = "truth") const {
    Progress progress;
    return read_classes(data(), find_column(data().table(), column), progress).of_points;
  }
  double agreement(const char* column = "truth") const {
    return adjusted_rand_index(classes(column), labels().clusters);
  }

  // The one chart that is beside the plot.
  Chart chart() const {
    REQUIRE(view().shows(Layer::plot));
    const ChartedRun open{&app.player().run(), app.player().cursor()};
    const std::vector<Chart> charts =
        charts_of(app.workspace.shown_chart(), app.workspace, {&open, 1}, theme_of(view().theme));
    REQUIRE(charts.size() == 1);
    return charts[0];
  }
  std::vector<double> curve(const std::string& name) const {
    std::vector<double> values;
    for (const Series& series : chart().series) {
      if (series.name != name) continue;
      for (const ChartPoint& point : series.points) values.push_back(point.y);
    }
    REQUIRE_FALSE(values.empty());
    return values;
  }
  std::vector<double> charted_against_k(const std::string& score, double first_k) const {
    CHECK(chart().x.label == "k");
    CHECK(chart().y.label == score);
    CHECK(chart().series.at(0).points.at(0).x == first_k);
    return curve("");
  }

  // The generator's groups that the centres lie in.
  std::set<size_t> groups_held() const {
    const Model& truth = *app.workspace.job()->dataset->generator;
    const Model& model = *app.workspace.shown_step()->model;
    std::set<size_t> held;
    for (size_t cell = 0; cell < model.k() * truth.k(); ++cell) {
      const size_t group = cell % truth.k();
      if (squared_distance(model.mean(cell / truth.k()), truth.mean(group)) < 9 * truth.covariance(group)[0])
        held.insert(group);
    }
    return held;
  }

  // The share of the points whose scores pass the test.
  double share_with(const std::function<bool(const std::vector<ClusterScore>&)>& test) const {
    double count = 0;
    for (uint64_t point = 0; point < data().n(); ++point)
      count += test(explain_point(point, *step().model, data(), 2).scores) ? 1 : 0;
    return count / static_cast<double>(data().n());
  }
  double shared() const {
    return share_with([](const std::vector<ClusterScore>& scores) { return scores[0].responsibility < 0.9; });
  }
  double nearly_tied() const {
    return share_with([](const std::vector<ClusterScore>& scores) {
      return scores[0].distance > 0.8 * scores[1].distance;
    });
  }

  // Whether the objective has only ever gone one way in the present stage.
  bool monotonic(double direction) const {
    std::vector<double> values;
    for (const StepPtr& past : app.player().steps()) {
      if (past->stage == step().stage && past->objective) values.push_back(direction * *past->objective);
    }
    return std::ranges::adjacent_find(values, [](double a, double b) { return b < a - 1e-4; }) ==
           values.end();
  }

  HeadlessWorkspace app;

 private:
  std::string name_;
};

TEST_CASE("lesson: k-means, step by step") {
  Reader r("kmeans");
  r.page("240 points, and three centroids");
  CHECK((r.data().n() == 240 && r.step().model->k() == 3 && !r.step().labelling));
  r.page("to assign");
  CHECK(r.step().phase == Phase::assign);
  r.page("centroid 2 is the nearest");
  CHECK((r.explanation().scores.size() == 3 && r.explanation().scores[0].c == 2 &&
         std::ranges::is_sorted(r.explanation().scores, {}, &ClusterScore::distance)));
  const ModelPtr colours = r.step().labelling;
  r.page("No point changes colour yet");
  CHECK((r.step().phase == Phase::update && r.step().labelling == colours && r.step().measures.shift > 1.0));
  r.page("they change cluster");
  CHECK(r.step().measures.changed > 10U);
  r.page("Neither can raise the inertia");
  CHECK(r.monotonic(-1));
  r.page("a centroid in each group");
  CHECK((at_fixed_point(r.step()) && r.groups_held().size() == 3));
}

TEST_CASE("lesson: repairing a fit") {
  Reader r("repair");
  r.page("Eight groups, and eight centroids");
  CHECK(at_fixed_point(r.step()));
  CHECK(r.groups_held().size() < 8);
  const double stuck = r.score();
  r.page("It is not");
  CHECK(r.view().marked_finding->kind == FindingKind::local_optimum);
  r.page("No iteration of k-means could make this move");
  CHECK(r.step().repair != nullptr);
  r.page("every group has one centroid");
  CHECK(r.groups_held().size() == 8);
  CHECK(r.score() < stuck);
  r.page("only by luck");
}

TEST_CASE("lesson: a bad start") {
  Reader r("bad-start");
  r.page("two of the centroids start in the same one");
  CHECK((r.step().updates == 0 && r.groups_held().size() == 2));
  r.page("about 4,500");
  CHECK((at_fixed_point(r.step()) && r.groups_held().size() == 1 && r.score() == Approx(4500).margin(50)));
  r.page("something to do again");
  CHECK(r.step().measures.changed > 50U);
  r.page("about 700");
  CHECK((r.groups_held().size() == 3 && r.score() == Approx(700).margin(50)));
  r.page("they disagree on");
  CHECK(r.disputed() > 100);
  r.page("best of these ten random starts");
  CHECK((r.app.workspace.job()->plan.starts.size() == 10 && r.agreement() == 1));
}

TEST_CASE("lesson: k-means++") {
  Reader r("kmeans-plus-plus");
  r.page("into just two, and k-means never recovers");
  CHECK((at_fixed_point(r.step()) && r.agreement() < 0.8));
  r.app.play("goto start");
  CHECK(r.groups_held().size() == 2);
  size_t picks = 0;
  for (const char* score : {"only for the first centroid", "lands in a far group", "yet another",
                            "One group is left", "Five centroids, in five groups"}) {
    r.page(score);
    ++picks;
    CHECK((r.app.workspace.shown_step()->model->k() == picks && r.groups_held().size() == picks));
    if (picks != 4) continue;
    std::array<double, 6> chances{};  // by class, and in all
    const std::vector<uint16_t> classes = r.classes();
    for (uint64_t point = 0; point < r.data().n(); ++point) {
      const double gap = std::pow(
          explain_point(point, *r.app.workspace.shown_step()->model, r.data(), 1).scores[0].distance, 2);
      chances[0] += gap;
      chances[classes[point]] += r.groups_held().contains(classes[point] - 1U) ? 0 : gap;
    }
    CHECK(*std::max_element(chances.begin() + 1, chances.end()) > 0.5 * chances[0]);
  }
  r.page("One iteration finishes the job");
  CHECK((r.step().updates == 1 && at_fixed_point(r.step()) && r.agreement() == 1));
}

TEST_CASE("lesson: choosing k") {
  Reader r("choosing-k");
  r.page("about 6,700");
  CHECK(r.step().model->k() == 2);
  CHECK(r.score() == Approx(6700).margin(50));
  CHECK_FALSE(r.view().shows(Layer::plot));  // a chart by half-step has a bend that is no elbow
  r.page("about 3,400");
  const std::vector<double> inertias = r.charted_against_k("inertia", 1);
  REQUIRE(inertias.size() == 8);
  CHECK(inertias[2] == r.score());
  CHECK(r.score() == Approx(3400).margin(50));
  r.page("This is the elbow");
  CHECK(r.chart().cursor_x == 4);
  CHECK(r.score() < 900);
  for (size_t k = 2; k <= 8; ++k) CHECK((inertias[k - 1] < 0.6 * inertias[k - 2]) == (k <= 4));
  r.page("only by a tenth");
  CHECK(r.score() / inertias[3] == Approx(0.9).margin(0.02));
  CHECK(r.groups_held().size() == 4);
  CHECK(std::ranges::is_sorted(inertias, std::greater()));
  r.page("right through a group");
  const std::vector<double> silhouettes = r.charted_against_k("silhouette", 2);
  CHECK(r.nearly_tied() > 0.03);
  CHECK(silhouettes[5 - 2] < silhouettes[4 - 2] - 0.1);
  r.page("at its highest");
  CHECK(r.nearly_tied() < 0.01);
  CHECK(r.chart().cursor_x == 4);
  CHECK(std::ranges::max(silhouettes) == silhouettes[4 - 2]);
  r.page("lowest at k = 4");
  const std::vector<double> bics = r.charted_against_k("BIC", 1);
  CHECK(std::ranges::min(bics) == bics[3]);
  CHECK(bics[3] == Approx(-2 * r.score() + 23 * std::log(400)));  // 3 weights, and 4 times 2 + 3 others
  CHECK(std::ranges::is_sorted(r.app.workspace.sweep().runs(), {}, &SweepRun::log_likelihood));

  r.app.play("page 3");
  CHECK(r.charted_against_k("inertia", 1) == inertias);
  r.app.play("page end");
}

TEST_CASE("lesson: where k-means fails") {
  Reader r("where-kmeans-fails");
  for (const auto& [score, most] : {std::pair{"cuts across them", 0.3},
                                    {"Splitting it", 0.2},
                                    {"gives its edges away", 0.9},
                                    {"two rings", 0.05},
                                    {"best of ten starts", 0.3}}) {
    r.page(score);
    CHECK((at_fixed_point(r.step()) && r.agreement() < most && r.app.document().runs().size() == 10));
  }
  r.page("it reports five");
  CHECK((r.step().model->k() == 5 && std::ranges::min(r.step().sums->sizes) > 40));
}

TEST_CASE("lesson: why scale matters") {
  Reader r("scale");
  r.page("three species");
  CHECK((r.view().colouring == Colouring::truth && std::ranges::max(r.classes("species")) == 3));
  r.page("only about 0.3");
  CHECK(r.agreement("species") == Approx(0.3).margin(0.05));
  r.page("nearly all of each distance");
  CHECK((r.explanation().fields[0].name == "body_mass_g" && r.explanation().fields[0].share > 0.99));
  r.page("a gram drawn as long as a millimetre");
  CHECK(r.view().main_pane().camera.aspect == Aspect::equal);
  r.page("about 0.75");
  CHECK(r.agreement("species") == Approx(0.75).margin(0.02));
}

TEST_CASE("lesson: from k-means to EM") {
  Reader r("em");
  r.page("cannot know their shape");
  CHECK((at_fixed_point(r.step()) && r.agreement() < 0.4));
  const std::vector<double> centres = r.app.means();
  r.page("starts from what k-means found");
  CHECK_THAT(r.app.means(), Catch::Matchers::Approx(centres).margin(1e-5));
  r.page("the posterior probability");
  CHECK((r.step().stage == Stage::em && r.step().phase == Phase::assign && r.shared() > 0.1));
  const double touching = r.score();
  r.page("as much as 70%");
  CHECK(r.explanation().scores[0].responsibility < 0.7);
  r.page("The M-step holds the responsibilities fixed");
  CHECK(r.step().phase == Phase::update);
  r.page("rose at least as far as the bound did");
  CHECK(r.curve("lower bound").front() == touching);
  CHECK(r.curve("log-likelihood").front() == touching);
  const double bound = r.curve("lower bound").back();
  const double likelihood = r.curve("log-likelihood").back();
  CHECK(bound > touching + 1);
  CHECK(likelihood > bound + 1);
  r.page("the bound rises until it touches");
  CHECK(r.curve("log-likelihood") == std::vector{touching, likelihood, likelihood});
  CHECK(r.curve("lower bound") == std::vector{touching, bound, likelihood});
  r.page("the likelihood climbs");
  CHECK((r.step().converged() && r.monotonic(1)));
  r.page("over 95% of the points");
  CHECK(r.agreement() > 0.95);  // which takes more than that
}

TEST_CASE("lesson: kinds of covariance") {
  Reader r("covariances");
  r.page("cannot follow these streaks");
  CHECK((r.step().settings->covariance == CovarianceKind::spherical && r.agreement() < 0.4));
  r.page("still cut across");
  const double diagonal = r.score();
  CHECK((r.step().settings->covariance == CovarianceKind::diag && r.agreement() < 0.4));
  r.page("higher by over 100");
  const Step full = r.step();
  CHECK((r.score() > diagonal + 100 && r.agreement() > 0.95));
  r.page("little is lost");
  CHECK((r.step().settings->covariance == CovarianceKind::tied && r.agreement() > 0.95));
  r.page("2,651 against 2,677");
  CHECK(r.app.player().compared()->step()->objective == full.objective);
  CHECK(r.score() < full.objective);
  // Both have 2 weights and 6 coordinates of means.
  const double tied_bic = -2 * r.score() + (8 + 3) * std::log(300);
  CHECK(tied_bic == Approx(2651).margin(0.5));
  CHECK(-2 * full.objective.value() + (8 + 9) * std::log(300) == Approx(2677).margin(0.5));
  r.page("lowest for three that are tied");
  CHECK(r.curve("Tied").at(2) == Approx(tied_bic));
  for (const char* kind : {"Full", "Diagonal", "Spherical", "Tied"}) {
    CHECK(r.curve(kind).size() == 5);
    CHECK(std::ranges::min(r.curve(kind)) >= r.curve("Tied")[2]);
  }
}

TEST_CASE("lesson: k-means as the limit of EM") {
  Reader r("limit");
  r.page("wholly to one cluster");
  const std::vector<double> centres = r.app.means();
  r.page("For many points the responsibility is divided");
  CHECK(r.shared() > 0.3);
  r.page("only for the points near a boundary");
  CHECK((r.shared() > 0 && r.shared() < 0.05));
  r.page("takes all responsibility for each point");
  CHECK(r.shared() == 0);
  r.page("agree on every point");
  CHECK((r.disputed() == 0 && at_fixed_point(*r.app.player().compared()->step())));
  r.page("the means stay put");
  CHECK(r.step().stage == Stage::em);
  CHECK(r.step().phase == Phase::update);
  CHECK_THAT(r.app.means(), Catch::Matchers::Approx(centres).margin(1e-5));
}

TEST_CASE("lesson: a collapsing component") {
  Reader r("collapse");
  const auto width = [&] {
    return std::ranges::max(eigenvalues_of(r.step().model->covariance(2), r.data()));
  };
  r.page("one stray point");
  CHECK((r.data().n() == 81 && r.step().converged() && r.step().conditions.empty()));
  r.page("keeps it wide");
  const double regularised = r.score();
  CHECK((r.step().converged() && r.step().conditions.empty() && width() >= 0.5));
  r.page("halve the regularisation");
  CHECK((r.step().settings->reg == 0.25 && r.step().conditions.empty() && width() < 0.5));
  r.page("shrinks onto that one point, and the run pauses");
  CHECK_THAT(r.app.player().hit().value().incident.what, Contains("a single row"));
  r.page("The likelihood has leapt");
  CHECK((r.app.workspace.inspector().member_rows()->points == std::vector<uint32_t>{80} &&
         r.score() > regularised + 20));
  r.page("finds the two groups again");
  CHECK((r.step().converged() && r.step().conditions.empty() && r.groups_held().size() == 2));
}

void check_layout(const OverlayOutput& overlay, int width, int height) {
  CHECK_FALSE(overlay.cramped);
  for (size_t i = 0; i < overlay.lines.size(); ++i) {
    const auto& [text, box] = overlay.lines[i];
    if (text.size() < 3) continue;  // a centroid's number
    INFO(text);
    CHECK((box.left >= 0 && box.top >= 0 && box.right <= static_cast<float>(width) &&
           box.bottom <= static_cast<float>(height)));
    for (const auto& [other, its_box] : std::span(overlay.lines).first(i)) {
      if (other.size() >= 3 && box.grown(-1).meets(its_box)) FAIL_CHECK("it overlaps " << other);
    }
  }
}

TEST_CASE("on every page of every lesson, and in the gallery, no text overlaps or is cut off") {
  const auto [width, height] = GENERATE(std::pair(1920, 1080), std::pair(1024, 768));
  Screen screen(width, height);
  for (const GalleryEntry& entry : gallery()) {
    screen.give("open lesson:" + entry.name);
    for (size_t page = 1; page <= screen.app.workspace.view().slide->pages; ++page) {
      INFO(entry.name << ", page " << page);
      screen.give("page " + std::to_string(page));
      check_layout(screen.canvas.overlay(), width, height);
      if (screen.app.workspace.view().pins_chart) CHECK(screen.shows("k = "));
    }
  }
  screen.give("next");
  REQUIRE(screen.canvas.button("kmeans").has_value());
  check_layout(screen.canvas.overlay(), width, height);
  screen.canvas.move_pointer(screen.canvas.button("em").value().middle());
  for (const bool down : {true, false}) screen.canvas.set_button(down);
  screen.give("");
  CHECK(screen.app.workspace.view().slide->title == "From k-means to EM");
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
