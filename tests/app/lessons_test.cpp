// Every lesson of the gallery does what its pages say, and fits the screen.
#include "tests/app/lesson_reader.h"
#include "tests/app/screen.h"

namespace kstep::test {
namespace {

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

TEST_CASE("lesson: why EM climbs") {
  Reader r("why-em-climbs");
  using Sample = BoundAlongLine::Sample;
  const auto top_of = [&](double Sample::*curve) { return std::ranges::max(r.line().samples, {}, curve).t; };
  r.page("no formula for the best");
  CHECK(r.step().stage == Stage::em);
  r.page("never negative");
  r.page("the bound touches the log-likelihood");
  const double before = r.score();
  CHECK(r.line().at(0).log_likelihood == Approx(before).epsilon(1e-7));
  CHECK(r.gap_at(0) == Approx(0).margin(1e-6));
  CHECK(r.touches_at(0, &Sample::bound));
  r.page("The M-step goes straight there");
  CHECK(top_of(&Sample::bound) == 1);
  CHECK(r.line().at(1).bound == Approx(r.step().objective.value()).epsilon(1e-7));
  CHECK(r.line().at(1).bound > before + 1);
  const double gap = r.gap_at(1);
  CHECK(gap > 1);
  r.page("closes the gap");
  CHECK(r.line().at(1).log_likelihood == Approx(r.score()).epsilon(1e-7));
  CHECK(r.gap_at(1) == Approx(0).margin(1e-6));
  CHECK(r.touches_at(1, &Sample::next_bound));
  CHECK(r.gap_at(1, "old bound") == gap);
  CHECK(top_of(&Sample::next_bound) > 1.25);
  r.page("goes to the top of that bound");
  CHECK(r.step().updates == 2);
  CHECK(top_of(&Sample::bound) == 1);
  r.page("Each M-step opens a gap, and each E-step closes it");
  const std::vector<double> bounds = r.curve("lower bound");
  const std::vector<double> likelihoods = r.curve("log-likelihood");
  REQUIRE(bounds.size() == 13);
  for (size_t i = 0; i < bounds.size(); ++i) CHECK((bounds[i] < likelihoods[i]) == (i % 2 == 1));
  r.page("EM has converged");
  CHECK(r.step().converged());
  CHECK(r.monotonic(1));
  CHECK(r.step().measures.score_change < 1e-3);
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

void read_lecture_on_kmeans(Reader& r) {
  r.page("Each of these 272 points");
  CHECK(r.data().n() == 272);
  CHECK(r.data().scale().kind == ScaleKind::standard);
  CHECK(r.step().labelling == nullptr);
  r.page("cuts through both groups");
  const std::vector<uint16_t> first_labels = r.labels().clusters;
  r.page("No point changes colour yet");
  CHECK(r.step().phase == Phase::update);
  r.page("Each group now has a centroid");
  CHECK(at_fixed_point(r.step()));
  CHECK_THAT(r.app.means(), Catch::Matchers::Approx(std::vector{2.05, 54.6, 4.3, 80.1}).epsilon(0.01));
  CHECK(adjusted_rand_index(first_labels, r.labels().clusters) < 0.3);
  r.page("it never rises");
  CHECK(r.chart().title == "Inertia");
  CHECK(std::ranges::is_sorted(r.curve(""), std::greater()));

  r.page("parts the dark pixels from the light");
  const std::vector<double> colours = r.app.means();
  for (size_t channel = 0; channel < 3; ++channel) CHECK(colours[channel] < colours[3 + channel] - 30);
  const double two_colours = r.score();
  r.page("17% of the bits");
  CHECK(r.step().model->k() == 10);
  CHECK(r.score() < two_colours / 10);
  const auto pixels = static_cast<double>(r.data().n());
  CHECK((24 * 10 + 4 * pixels) / (24 * pixels) == Approx(0.17).margin(0.005));
}

void read_lecture_on_mixtures(Reader& r) {
  r.page("peaks between the two groups");
  CHECK(r.app.means().at(0) == Approx(3.49).margin(0.01));
  CHECK(r.score() == Approx(-421).margin(0.5));
  r.page("from −421 to −276");
  CHECK(r.score() == Approx(-276).margin(0.5));
  r.page("neither has 60%");
  CHECK(r.explanation().scores[0].responsibility < 0.6);

  r.page("one standard deviation from its mean");
  CHECK(r.view().shows(Layer::one_sigma));
  CHECK(r.step().model->weights == std::vector{0.5, 0.5});
  r.page("They mix its colour");
  CHECK(r.view().colouring == Colouring::blend);
  CHECK(r.step().phase == Phase::assign);
  r.page("The responsibilities are held fixed");
  CHECK(r.step().phase == Phase::update);
  r.page("divide the responsibility for most points");
  CHECK(r.step().updates == 2);
  CHECK(r.shared() > 0.5);
  r.page("has risen at every M-step");
  CHECK(r.step().converged());
  CHECK(r.step().updates > 10);
  CHECK(r.shared() < 0.02);
  CHECK(r.monotonic(1));
}

TEST_CASE("lesson: a lecture on EM") {
  Reader r("lecture");
  read_lecture_on_kmeans(r);
  read_lecture_on_mixtures(r);

  r.page("touches it at the old parameters");
  CHECK(r.touches_at(0, &BoundAlongLine::Sample::bound));
  CHECK(r.gap_at(0) == Approx(0).margin(1e-6));
  CHECK(r.step().updates == 3);
  CHECK(r.line().at(0).log_likelihood == Approx(r.score()).epsilon(1e-7));
  r.page("goes to the top of the bound");
  CHECK(std::ranges::max(r.line().samples, {}, &BoundAlongLine::Sample::bound).t == 1);
  CHECK(r.gap_at(1) > 0.1);
  r.page("touches at the new parameters");
  CHECK(r.touches_at(1, &BoundAlongLine::Sample::next_bound));
  CHECK(r.gap_at(1) == Approx(0).margin(1e-6));

  r.page("a third component has found it");
  CHECK(r.app.means().at(2) == Approx(6.2).margin(0.1));
  CHECK(r.step().conditions.empty());
  r.page("shrinks onto the one point");
  CHECK(r.step().has(EventKind::collapsed, 2));
  CHECK_THAT(r.app.player().hit().value().incident.what, Contains("a single row"));

  r.page("lowest at k = 2");
  const std::vector<double> bics = r.charted_against_k("BIC", 1);
  CHECK(std::ranges::min(bics) == bics[1]);
  CHECK(bics[1] == Approx(-2 * r.score() + 11 * std::log(272)));  // 1 weight, and twice 2 + 3 others
  r.page("weights of 0.36 and 0.64");
  CHECK(std::ranges::min(r.step().model->weights) == Approx(0.36).margin(0.005));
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
      const View& view = screen.app.workspace.view();
      if (runs_over_k(view.chart)) CHECK(screen.shows("k = "));
      if (view.chart == ChartKind::bound) CHECK(screen.shows("KL = "));
      CHECK_FALSE(view.slide->heading.empty());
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

}  // namespace
}  // namespace kstep::test
