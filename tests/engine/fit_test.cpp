// Fits whose right answers come from arithmetic or from R, on every back end.
#include <cmath>

#include "engine/algorithms/information_criteria.h"
#include "tests/support/catch.h"
#include "tests/support/rig.h"

namespace kstep::test {
namespace {

// Runs the test once for each back end.
#define BACKEND (" --backend " + GENERATE(from_range(backends())))

std::shared_ptr<const Table> line_of(const std::vector<double>& values) {
  Rows rows;
  for (const double value : values) rows.push_back({value});
  return table_of(rows);
}

// The same values as the first of two columns, so that they go through the tiles.
std::shared_ptr<const Table> line_in_plane(const std::vector<double>& values) {
  Rows rows;
  for (const double value : values) rows.push_back({value, 3});
  return table_of(rows);
}

auto near(const std::vector<double>& values, double relative = 1e-6) {
  return Catch::Matchers::Approx(values).epsilon(relative).margin(1e-12);
}

std::vector<double> objectives(const Outcome& outcome) {
  std::vector<double> values;
  for (const StepSummary& record : outcome.history) {
    if (record.objective) values.push_back(*record.objective);
  }
  return values;
}

TEST_CASE("each half-step of k-means has its own objective") {
  // From 1 and 3: {1} {3 4 12 15}, means 1 and 8.5; then {1 3 4} {12 15}, means 8/3 and 13.5.
  Rig rig("--init rows:0,1" + BACKEND, GENERATE(&line_of, &line_in_plane)({1, 3, 4, 12, 15}));
  const Outcome outcome = rig.fit();
  CHECK_THAT(objectives(outcome), near({226, 105, 67.5, 55.0 / 6, 55.0 / 6}));
  CHECK(outcome.last->updates == 2);
  CHECK(outcome.last->stop_text() == "labels:0");
  CHECK(outcome.last->sums->sizes == std::vector<uint64_t>{3, 2});
}

TEST_CASE("after an update the centroids have moved and the colours have not") {
  Rig rig("--init rows:0,1" + BACKEND, line_of({1, 3, 4, 12, 15}));
  const StepPtr start =
      first_step(rig.data(), rig.job.plan.settings, choose_start(rig.job.plan.starts[0], rig.fit_context));
  const StepPtr assigned = next_step(*start, rig.fit_context);
  const StepPtr updated = next_step(*assigned, rig.fit_context);
  CHECK(start->labelling == nullptr);
  CHECK(updated->labelling == start->model);
  CHECK_THAT(rig.in_file_units(*updated->model).means, near({1, 8.5}));
  CHECK(next_step(*updated, rig.fit_context)->measures.changed == 2U);
  // Going back and taking the same step again gives the same, whatever the back end has cached since.
  CHECK(next_step(*updated, rig.fit_context)->measures.changed == 2U);
}

TEST_CASE("each stop rule ends the run where its measure first falls below the threshold") {
  // The assignments change 2 rows and then none; the means move by 5.5 and 5; the inertia goes
  // 226, 67.5, 9.17 and the plain distances 22, 15, 6.33.
  const auto [options, updates, reason] = GENERATE(table<std::string, int, std::string>({
      {"--stop labels:0.4", 1, "labels:0.4"},
      {"--stop labels:0.39", 2, "labels:0.39"},
      {"--stop shift:5.6", 1, "shift:5.6"},
      {"--stop shift:5.2", 2, "shift:5.2"},
      {"--stop inertia:0.71", 1, "inertia:0.71"},
      {"--stop inertia:0.69", 3, "inertia:0.69"},
      {"--stop distance:7.1", 1, "distance:7.1"},
      {"--stop distance:6.9", 3, "distance:6.9"},
      {"--stop shift:0.1 --stop labels:0.5", 1, "labels:0.5"},
      {"--stop never --max-iter 7", 7, "max-iter"},
      {"--max-iter 0", 0, "max-iter"},
  }));
  CAPTURE(options);
  const Outcome outcome = Rig("--init rows:0,1 " + options + BACKEND, line_of({1, 3, 4, 12, 15})).fit();
  CHECK(outcome.last->updates == updates);
  CHECK(outcome.last->stop_text() == reason);
  CHECK(outcome.last->is_assignment());
}

TEST_CASE("a point halfway between two centroids goes to the lower one") {
  Rig rig("--init rows:2,0 --max-iter 0" + BACKEND, GENERATE(&line_of, &line_in_plane)({-1, 0, 1}));
  CHECK(rig.backend->label(*rig.fit().last->model).clusters == std::vector<uint16_t>{1, 0, 0});
}

TEST_CASE("Iris gives the inertia of R's kmeans and the likelihood of mclust") {
  const std::string backend = BACKEND;
  CHECK(Rig("sample:iris -k 3 --restarts 10" + backend).fit().score() == Approx(78.85144));
  Rig rig("sample:iris -k 3 --init spaced --model gmm" + backend);
  const Outcome outcome = rig.fit();
  CHECK(outcome.score() == Approx(-180.1858));
  // 2 weights, 12 means and 30 covariances are free.
  CHECK(information_criteria(*outcome.last, rig.data()).bic == Approx(360.3716 + 44 * std::log(150)));
}

TEST_CASE("each kind of covariance is the matching average of the clusters' scatter") {
  // Two clusters far apart: scatter [[1 1] [1 2]] with weight 1/3, and [[4 0] [0 9]] with weight 2/3.
  const Rows rows = {{1, 2},  {1, 0},   {-1, 0},  {-1, -2},  {102, 3}, {102, -3},
                     {98, 3}, {98, -3}, {102, 3}, {102, -3}, {98, 3},  {98, -3}};
  const auto [kind, expected] = GENERATE(table<std::string, std::vector<double>>({
      {"full", {1, 1, 1, 2, 4, 0, 0, 9}},
      {"diag", {1, 2, 4, 9}},
      {"spherical", {1.5, 1.5, 6.5, 6.5}},
      {"tied", {3, 1.0 / 3, 1.0 / 3, 20.0 / 3, 3, 1.0 / 3, 1.0 / 3, 20.0 / 3}},
  }));
  Rig rig("--init rows:0,4 --model gmm --reg 0 --covariance " + kind + BACKEND, table_of(rows));
  const Model model = rig.in_file_units(*rig.fit().last->model);
  CHECK_THAT(model.weights, near({1.0 / 3, 2.0 / 3}));
  CHECK_THAT(model.covariances, Catch::Matchers::Approx(expected).margin(1e-5));
}

TEST_CASE("the lower bound of an M-step lies between the likelihoods on either side") {
  const std::string kind = GENERATE("full", "diag", "spherical", "tied");
  const Outcome outcome =
      Rig("stretched:n=900,d=3 --model gmm --reg 0 --kmeans-iter 1 --stop never --max-iter 8 --covariance " +
          kind + BACKEND)
          .fit();
  const std::vector<double> values = objectives(outcome);
  for (size_t i = values.size() - 16; i < values.size(); ++i) CHECK(values[i] >= values[i - 1] - 1e-3);
  CHECK(values.back() > values[values.size() - 17]);
}

TEST_CASE("the starts take the rows that they name, and skipped rows keep their numbers") {
  const auto table = line_of({5, NAN, 7, 9, 11, 40});
  const auto [init, expected] = GENERATE(Catch::Generators::table<std::string, std::vector<double>>(
      {{"first -k 2", {5, 7}}, {"spaced -k 3", {5, 7, 11}}, {"rows:5,2", {40, 7}}}));
  Rig rig("--init " + init + BACKEND, table);
  CHECK_THAT(rig.in_file_units(*rig.fit().first->model).means, near(expected));
  CHECK_THROWS_WITH(Rig("--init rows:0,1", table).fit(), Contains("row 1") && Contains("skipped"));
  CHECK_THROWS_WITH(Rig("--init rows:6", table).fit(), Contains("0 to 5"));
}

TEST_CASE("k-means++ draws a point with a probability proportional to its squared distance") {
  Rig rig("-k 1" + BACKEND, line_of({0, 1, 2, -3}));
  const std::unique_ptr<MinDistances> min_distances = rig.backend->min_distances();
  min_distances->lower(rig.data().exact_point(0));
  std::vector<double> picks(4);
  for (uint64_t draw = 0; draw < 1400; ++draw)
    ++picks[min_distances->sample_points({true, Random(draw)}, 1).at(0)];
  CHECK_THAT(picks, Catch::Matchers::Approx(std::vector<double>{0, 100, 400, 900})
                        .margin(55));  // three standard deviations
  CHECK(min_distances->sample_points({}, 4) == std::vector<uint32_t>{3, 2, 1});
}

TEST_CASE("an empty cluster stays put, or takes the farthest row if asked to") {
  const Scratch scratch;
  const std::string start = " --init " + scratch.write("means.csv", "c0\n2\n500\n900\n") + BACKEND;
  Rig kept(start, line_of({0, 1, 2, 9}));
  const Outcome outcome = kept.fit();
  CHECK_THAT(kept.in_file_units(*outcome.last->model).means, near({3, 500, 900}));
  CHECK(has_event(outcome, EventKind::empty, 1));
  // The mean is 3: row 3 is farthest from it, and row 0 next.
  Rig moved("--empty farthest --max-iter 1" + start, line_of({0, 1, 2, 9}));
  CHECK_THAT(moved.in_file_units(*moved.fit().last->model).means, near({3, 9, 0}));
}

TEST_CASE("more clusters than distinct rows ends at once, and is pointed out") {
  const Outcome outcome = Rig("-k 3 --empty farthest" + BACKEND, line_of({2, 2, 2, 8, 8})).fit();
  CHECK(outcome.score() == 0);
  CHECK(outcome.last->updates == 1);
  CHECK(has_event(outcome, EventKind::duplicate_start, 2));
}

TEST_CASE("the size and the origin of the values cost no accuracy") {
  const auto [origin, unit] =
      GENERATE(table<double, double>({{1.9e9, 1}, {0, 1e22}, {0, 1e-30}, {-5e14, 8}}));
  Rig rig("--init rows:0,3" + BACKEND,
          line_of({origin, origin + 2 * unit, origin + 30 * unit, origin + 36 * unit}));
  const Outcome outcome = rig.fit();
  CHECK(outcome.score() / (unit * unit) == Approx(20));
  CHECK((rig.in_file_units(*outcome.last->model).means[1] - origin) / unit == Approx(33));
}

TEST_CASE("a far outlier costs the other rows no accuracy, and one beyond float32 is refused") {
  const auto make = GENERATE(&line_of, &line_in_plane);
  Rig rig("--init rows:0,3,4 --model gmm" + BACKEND, make({0.25, 0.75, 5.25, 5.5, -3e15}));
  const Model model = rig.in_file_units(*rig.fit().last->model);
  CHECK(model.mean(0)[0] == Approx(0.5));
  CHECK(model.mean(1)[0] == Approx(5.375));
  CHECK(model.covariance(0, 0, 0) == Approx(0.0625 + 1e-6));
  CHECK_THROWS_WITH(Rig("-k 2", make({1, 2, 9e36, 3})), Contains("row 2") && Contains("--missing"));
}

TEST_CASE("a narrow column keeps its digits beside a wide one") {
  Rig rig("-k 1" + BACKEND, table_of({{1e12, 1e-6}, {3e12, 2e-6}, {8e12, 6e-6}}));
  CHECK(rig.in_file_units(*rig.fit().last->model).means[1] / 3e-6 == Approx(1));
}

TEST_CASE("scaling sets the scores' units and leaves the means in the file's") {
  const auto table = table_of({{0, 4}, {2, 4}, {18, 4}, {20, 4}});
  Rig standard("--init rows:0,3 --scale standard" + BACKEND, table);
  CHECK(standard.fit().score() == Approx(4.0 / 82));
  CHECK_THAT(standard.in_file_units(*standard.fit().last->model).means, near({1, 4, 19, 4}));
  CHECK(Rig("--init rows:0,3 --scale minmax", table).fit().score() == Approx(4.0 / 400));
}

TEST_CASE("a component on identical rows collapses, and without regularisation is repaired") {
  const auto table = line_of({0, 2, 70, 70});
  const std::string backend = BACKEND;
  const Outcome regular = Rig("--init rows:0,2 --model gmm" + backend, table).fit();
  CHECK(has_event(regular, EventKind::collapsed, 1));
  CHECK_FALSE(has_event(regular, EventKind::collapsed, 0));
  CHECK_FALSE(has_event(regular, EventKind::singular, 1));
  CHECK(regular.score() == Approx(4 * std::log(0.5) - 2 * kLogTwoPi - 1 - std::log(1e-6)));

  const Outcome bare = Rig("--init rows:0,2 --model gmm --reg 0" + backend, table).fit();
  CHECK(has_event(bare, EventKind::singular, 1));
  CHECK(std::isfinite(bare.score()));
}

TEST_CASE("rows on a line keep just the regularisation across it") {
  const Outcome outcome =
      Rig("-k 1 --model gmm --max-iter 0" + BACKEND, table_of({{0, 0}, {3, 4}, {6, 8}, {21, 28}})).fit();
  // Along the line they lie at 0, 5, 10 and 35, with a variance of 181.25.
  CHECK(outcome.score() == Approx(-4 * (kLogTwoPi + std::log(181.25e-6) / 2 + 0.5)));
  CHECK_FALSE(has_event(outcome, EventKind::singular, 0));
}

TEST_CASE("far rows do not underflow, and a component with no rows stays where it is") {
  const Scratch scratch;
  Rig rig("--init " + scratch.write("model.txt", "2 1\n0.25 0.75\n-7000 3\n1 4\n") + BACKEND,
          line_of({2001, 2005}));
  const Outcome outcome = rig.fit();
  const double squares = (1998.0 * 1998 + 2002.0 * 2002) / 4;
  CHECK(objectives(outcome)[0] == Approx(2 * std::log(0.75 / 2) - kLogTwoPi - squares / 2));
  CHECK(has_event(outcome, EventKind::empty, 0));
  CHECK_THAT(rig.in_file_units(*outcome.last->model).means, near({-7000, 2003}));
  CHECK_THAT(rig.in_file_units(*outcome.last->model).covariances, near({1, 4 + 1e-6}, 1e-4));
}

TEST_CASE("the best restart is reported, and the earliest on a tie") {
  Rig rig("blobs:n=500,k=12 -k 12 --init random --restarts 9" + BACKEND);
  const Fit result = fit(rig.job.plan, rig.fit_context);
  CHECK(result.best.score() == std::ranges::min(scores_of(result.ends)));
  CHECK(result.best.score() < std::ranges::max(scores_of(result.ends)));
  Rig easy("-k 1 --restarts 5", line_of({1, 2, 4}));
  CHECK(fit(easy.job.plan, easy.fit_context).best_index == 0);
}

TEST_CASE("sizes past the limits are refused, with the limit") {
  CHECK_THROWS_WITH(Rig("-k 4", line_of({1, 2, 3})), Contains("k is 4") && Contains("3 usable rows"));
  CHECK_THROWS_WITH(Rig("blobs -k 4097"), Contains("4096"));
  CHECK_THROWS_WITH(Rig("blobs:d=1024,n=20 -k 5 --model gmm"), Contains("4,194,304") && Contains("diag"));
  CHECK_THROWS_WITH(Rig("-k 1", table_of({std::vector<double>(4097)})), Contains("4096"));
  CHECK_THROWS_WITH(Rig("blobs --stop likelihood:1"), Contains("--model gmm"));
}

}  // namespace
}  // namespace kstep::test
