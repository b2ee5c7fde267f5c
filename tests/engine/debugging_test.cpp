// What the debugger asks of every back end: contingency tables, members, picks, shades, frozen means and
// breakpoints.
#include <fmt/format.h>

#include <numbers>

#include "engine/analysis/breakpoints.h"
#include "engine/analysis/explanations.h"
#include "engine/analysis/step_words.h"
#include "engine/cluster/edits.h"
#include "tests/engine/offscreen_view.h"
#include "tests/support/cases.h"
#include "tests/support/catch.h"

namespace kstep::test {
namespace {

std::string each_backend() { return " --backend " + GENERATE(from_range(backends())); }

// Fits until the breakpoint is hit, and returns where and why. Empty if it never is.
std::string first_hit_of(Rig& rig, const std::string& rule) {
  std::string found;
  StepPtr previous;
  fit(rig.job.plan, rig.fit_context, [&](size_t, const StepPtr& step) {
    const std::optional<Hit> hit =
        first_hit({parse_breakpoint(rule)}, *step, previous.get(), rig.data(), &rig.fit_context);
    if (hit && found.empty()) found = step_title(*step) + ": " + hit->incident.text();
    previous = step;
    return hit.has_value();
  });
  return found;
}

TEST_CASE("a contingency table and a cluster's first members agree with the labels") {
  const std::string shape = GENERATE("d=2", "d=5");
  Rig rig("blobs:n=70001,k=12," + shape + " -k 7 --model gmm --kmeans-iter 2 --max-iter 2" + each_backend());
  const Outcome outcome = rig.fit();
  const Model centroids = without_cluster(*outcome.first->model, 3);
  const Model& mixture = *outcome.last->model;
  const std::vector<uint16_t> a = rig.backend->label(centroids).clusters;
  const std::vector<uint16_t> b = rig.backend->label(mixture).clusters;
  std::vector<uint32_t> counts(6 * 7);
  std::vector<uint32_t> members;
  for (uint32_t i = 0; i < a.size(); ++i) {
    ++counts[a[i] * 7 + b[i]];
    if (b[i] == 4 && members.size() < 200) members.push_back(i);
  }
  CHECK(rig.backend->cross(centroids, mixture, rig.progress) == counts);
  CHECK(rig.backend->members(mixture, 4, 200, rig.progress) == members);
}

TEST_CASE("a pick finds the nearest point that is shown, among many") {
  const size_t d = GENERATE(2, 3);
  Rig rig(fmt::format("blobs:n=300000,k=4,d={} --max-iter 1", d) + tuned());
  const ModelPtr model = rig.fit().last->model;
  const std::vector<uint16_t> labels = rig.backend->label(*model).clusters;
  const auto plane = std::make_shared<Plane>(column_plane(rig.data(), 1, 0));
  const std::unique_ptr<PointRasterizer> rasterizer = rig.job.device().make_rasterizer();
  const auto coordinate = [&](uint32_t point, size_t j) { return rig.data().stored_point(point)[j]; };
  for (const uint32_t near : {0U, 123456U, 299999U}) {
    const std::array<float, 2> corner{static_cast<float>(coordinate(near, 1) - 3.99),
                                      static_cast<float>(coordinate(near, 0) - 4)};
    const Viewport window{
        .plane = plane, .origin = corner, .bins_per_unit = {4, 4}, .width = 32, .height = 32};
    ClusterColours colours = ClusterColours::of(model);
    for (const bool hiding : {false, true}) {
      if (hiding) colours.codes[labels[near]] = kHiddenCode;
      const auto distance_to = [&](uint32_t i) {
        return hiding && labels[i] == labels[near]
                   ? INFINITY
                   : std::hypot(coordinate(i, 1) - corner[0] - 4, coordinate(i, 0) - corner[1] - 4);
      };
      double least = INFINITY;
      for (uint32_t i = 0; i < labels.size(); ++i) least = std::min(least, distance_to(i));
      CHECK(distance_to(rasterizer->pick(window, colours).value()) == Approx(least).margin(1e-5));
    }
  }
  const Viewport empty{
      .plane = plane, .origin = {1000, 1000}, .bins_per_unit = {4, 4}, .width = 32, .height = 32};
  CHECK_FALSE(rasterizer->pick(empty, {}).has_value());
}

TEST_CASE("a hidden cluster uncovers those behind it in a projection") {
  Rows rows;  // two sheets of 60,000 points, one behind the other
  for (int i = 0; i < 120000; ++i)
    rows.push_back({std::floor(i % 600 / 2.0), std::floor(i / 600.0), (i % 2) * 1000.0});
  Rig rig("--init first -k 2" + tuned(), table_of(rows));
  const StepPtr last = rig.fit().last;
  OffscreenView screen(rig);
  for (const size_t shown : {0, 1}) {
    screen.view.solo = shown;
    const Image image = screen.draw(last);
    CHECK(screen.picture->counts.visible == 60000);
    const Colour colour = theme_of(ThemeKind::dark).cluster(shown);
    for (int x = 20; x < 100; x += 7) CHECK(distance(screen.pixel_at(image, x, 40), colour) < 70);
  }
}

TEST_CASE("ramps show a point's uncertainty, its distance and one component's responsibility for it") {
  const Scratch scratch;
  const std::array<Colour, 3>& ramp = theme_of(ThemeKind::dark).ramp;
  const std::string start = GENERATE("2 2\n0.5 0.5\n-3 0 3 0\n1 0 0 1 1 0 0 1\n", "-3,0\n3,0\n");
  Rig rig("--max-iter 0 --init " + scratch.write("start.txt", start) + tuned(),
          table_of({{0, 5}, {-3, 0.8}, {5, -3}, {-5, 3}}));
  const StepPtr step = rig.fit().last;
  OffscreenView screen(rig);
  const auto seen = [&](Colouring colouring, double x, double y) {
    screen.view.colouring = colouring;
    return screen.pixel_at(screen.draw(step), x, y);
  };
  const auto on_ramp = [&](float fraction) {
    return fraction < 0.5 ? ramp[0].towards(ramp[1], 2 * fraction)
                          : ramp[1].towards(ramp[2], 2 * fraction - 1);
  };
  const bool mixture = step->stage == Stage::em;
  CHECK(distance(seen(Colouring::uncertainty, 0, 5), ramp[2]) < 25);
  // The two distances are √13 and √73, and the two densities differ by e³⁰.
  CHECK(distance(seen(Colouring::uncertainty, 5, -3), on_ramp(mixture ? 0 : std::sqrt(13.0F / 73))) < 25);
  // The ramp ends at 2 + √2 standard deviations, or at 2.5 times the root of the mean squared distance.
  const float reach =
      mixture ? 2 + std::numbers::sqrt2_v<float> : 2.5F * std::sqrt((34 + 0.64F + 13 + 13) / 4);
  CHECK(distance(seen(Colouring::distance, -3, 0.8), on_ramp(0.8F / reach)) < 25);
  screen.view.selected = 1;
  CHECK(distance(seen(Colouring::responsibility, 5, -3), ramp[2]) < 25);
  CHECK(distance(seen(Colouring::responsibility, -5, 3), ramp[0]) < 25);
  CHECK(distance(seen(Colouring::responsibility, 0, 5), mixture ? ramp[1] : ramp[0]) < 25);
}

TEST_CASE("a frozen mean stays, and its cluster is measured from it") {
  Rig rig("--model gmm --reg 0 --init rows:0,4" + each_backend(),
          table_of({{0}, {2}, {4}, {100}, {102}, {104}}));
  StepPtr step = first_step(rig.data(), rig.job.plan.settings,
                            with_frozen(choose_start(rig.job.plan.starts[0], rig.fit_context), 0, true));
  step = next_step(*next_step(*step, rig.fit_context), rig.fit_context);
  CHECK(step->objective.value() == Approx(0 + 4 + 16 + 8));
  while (!step->is_last()) step = next_step(*step, rig.fit_context);
  const Model model = rig.in_file_units(*step->model);
  CHECK(model.means[0] == 0);
  CHECK(model.means[1] == Approx(102));
  CHECK(model.covariances[0] == Approx(20.0 / 3));
  CHECK(model.covariances[1] == Approx(8.0 / 3));
}

TEST_CASE("each breakpoint is hit where arithmetic says") {
  const auto [options, rule, expected] = GENERATE(table<std::string, std::string, std::string>({
      // The means go (0, 2), (0, 6.5), (1.67, 10.5), and rows 1 and 2 change sides in the second assignment.
      {"", "row:2", "k-means iteration 2, assign: row 2 went from cluster 1 to 0"},
      {"", "row:3", ""},
      {"", "changed:3", "k-means iteration 2, assign: 2 rows changed cluster, fewer than 3"},
      {"", "changed:2", "k-means, final assignment: 0 rows"},
      {"", "close:2", "k-means start: the means of cluster 0 and 1 are 2.00 apart"},
      {"", "close:1.9", ""},
      {"", "iteration:2", "k-means iteration 2, update"},
      {"", "empty", ""},
      {"--init rows:0,0,3", "empty", "k-means iteration 1, assign: cluster 1 is empty"},
      {"--model gmm", "em:iteration:1", "EM iteration 1, M-step"},
      {"--model gmm", "em:changed:1", "EM iteration 1, E-step: 0 rows"},
      {"--model gmm", "wrong-way", ""},
      {"--model gmm --init rows:0,1,3", "collapse",
       "EM start: component 0 has shrunk onto a single row at (0); as a variance nears zero the likelihood "
       "runs "
       "away, so raise regularisation"},
  }));
  Rig rig("--init rows:0,1 " + options + each_backend(), table_of({{0}, {2}, {3}, {10}, {11}}));
  const std::string found = first_hit_of(rig, rule);
  CHECK(found.substr(0, expected.empty() ? found.size() : expected.size()) == expected);
}

TEST_CASE("a collapse says what its rows have in common") {
  const auto [heap, words] =
      GENERATE(table<std::string, std::string>({{"", "shrunk onto 4 identical rows at (12, 9)"},
                                                {"13,9\n", "flat on 5 rows in which 'y' is 9"},
                                                {"13,10\n", "flat on 5 rows that lie on a line"}}));
  const Scratch scratch;
  Rig rig(scratch.write("data.csv", grid_and_heap() + heap) + " --model gmm --init rows:0,25" +
          each_backend());
  CHECK_THAT(first_hit_of(rig, "collapse"), Contains("component 1 has") && Contains(words));
}

TEST_CASE("a likelihood that falls is attributed to regularisation") {
  const Scratch scratch;  // the start is the best fit, so that anything added to its variance is a loss
  Rig rig("--reg 3 --init " + scratch.write("best.txt", "1 1\n1\n0\n1\n") + each_backend(),
          table_of({{-1}, {1}}));
  // From 2 (-½) to 2 (-½ log 4 - ⅛).
  CHECK_THAT(first_hit_of(rig, "wrong-way"), Contains("fell by 0.636, which regularisation can cause"));
}

TEST_CASE("a point's explanation gives weight times density, and each column's part of the distance") {
  const Scratch scratch;
  Rig rig(scratch.write("data.csv", "x,y,note\n2.50,1,first\n40,-7,second\n0,9,third\n") +
          " --max-iter 0 --init " +
          scratch.write("model.txt", "2 2\n0.25 0.75\n0.5 0 2.5 3\n4 1 1 1 1 0 0 1\n") + tuned());
  const PointExplanation explanation = explain_point(0, *rig.fit().last->model, rig.data(), 4);
  // From component 0 the offset is (2, 1), and Σ⁻¹ δ = (1, 2) / 3. From component 1 it is (0, -2).
  const double densities[] = {std::exp(-2.0 / 3) / std::sqrt(3) / (2 * std::numbers::pi),
                              std::exp(-2.0) / (2 * std::numbers::pi)};
  REQUIRE(explanation.scores.size() == 2);
  CHECK(explanation.scores[0].c == 1);
  CHECK(explanation.scores[1].distance == Approx(std::sqrt(4.0 / 3)));
  CHECK(std::exp(explanation.scores[1].log_density) == Approx(densities[0]));
  CHECK(explanation.scores[0].responsibility == Approx(3 * densities[1] / (densities[0] + 3 * densities[1])));
  CHECK(explanation.fields[0].name == "y");
  CHECK(explanation.fields[0].share.value() == Approx(1));
  CHECK(explanation.fields[1].value == "2.50");
  CHECK(explanation.fields[2].value == "first");
  CHECK_FALSE(explanation.fields[2].share.has_value());
}

}  // namespace
}  // namespace kstep::test
