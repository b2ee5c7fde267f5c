// Each kind of finding where it holds, and none where the fit is healthy.
#include "engine/findings/findings.h"

#include "engine/base/text.h"
#include "tests/findings/groups.h"
#include "tests/support/catch.h"

namespace kstep::test {
namespace {

using Ids = std::vector<size_t>;
using Names = std::vector<std::string>;

struct Examined {
  explicit Examined(const std::string& words, const Rows& rows = {})
      : rig(words + tuned(), rows.empty() ? nullptr : table_of(rows)),
        outcome(rig.fit()),
        findings(findings_of(outcome, {*rig.job.plan.settings, rig.job.device().in_double, true},
                             rig.fit_context)) {}

  Names kinds() const {
    Names names;
    for (const Finding& finding : findings) names.push_back(name_of(finding.kind, kFindingNames));
    return names;
  }
  const Finding& of(FindingKind kind) const {
    const auto found = std::ranges::find(findings, kind, &Finding::kind);
    CAPTURE(kinds());
    REQUIRE(found != findings.end());
    return *found;
  }

  Rig rig;
  Outcome outcome;
  std::vector<Finding> findings;
};

TEST_CASE("a healthy fit has no findings") {
  const std::string words = GENERATE("sample:faithful -k 2 --scale standard", "sample:iris -k 3 --restarts 5",
                                     "blobs:n=2000,k=6 --restarts 5", "blobs:n=900,k=3,d=20 --restarts 5") +
                            std::string(GENERATE("", " --model gmm", " --model gmm --covariance diag"));
  CAPTURE(words);
  CHECK(Examined(words).kinds().empty());
}

TEST_CASE("a local optimum is told with its clusters and the gain of a move that was tried") {
  const Rows rows = groups_in_line();
  const Examined run(kStuckInLine, rows);
  REQUIRE(run.kinds() == Names{"local-optimum"});
  const double gain = 100 * (1 - TrueScores(rows, 4).inertia / run.outcome.score());
  CHECK_THAT(run.findings[0].message, Contains("share one group, while 3 covers two"));
  CHECK_THAT(run.findings[0].message,
             Contains(fmt::format("lowers the inertia by {:.0f}", std::floor(gain))));
  CHECK_THAT(run.findings[0].clusters, Catch::Matchers::UnorderedEquals(Ids{0, 1, 3}));
  CHECK(Examined("--model gmm" + kStuckInLine, rows).of(FindingKind::local_optimum).clusters.back() == 3);
  CHECK(Examined("--refine" + kStuckInLine, rows).kinds().empty());
}

TEST_CASE("a slow run is told which components drift, and about how long they need") {
  const Rows rows = groups_about({{0, 0}, {2, 0}, {30, 0}}, 1000);
  const std::string words = "-k 3 --init first --model gmm --stop shift:1e-4";
  const int needed = Examined(words + " --max-iter 5000", rows).outcome.last->updates;
  const int limit = needed / 2;
  const Examined run(fmt::format("{} --max-iter {}", words, limit), rows);
  const Finding& slow = run.of(FindingKind::slow);
  CHECK_THAT(slow.clusters, Catch::Matchers::UnorderedEquals(Ids{0, 1}));
  CHECK_THAT(slow.message, Contains("overlaps"));
  const double estimate = std::stod(slow.message.substr(slow.message.find("about ") + 6));
  CHECK(estimate == Approx(needed - limit).epsilon(0.3));
  CHECK(Examined("-k 3 --init first --model gmm --stop never --max-iter 9", rows).kinds().empty());
}

TEST_CASE("a code for missing values is told with what declaring it costs") {
  Rows rows = groups_about({{20, 50}, {30, 70}}, 100);
  for (size_t i = 0; i < 12; ++i) rows[7 * i][i % 2] = -200;
  const Examined run("-k 3", rows);
  const Finding& code = run.of(FindingKind::missing_code);
  CHECK(code.columns == Names{"c0", "c1"});
  CHECK(code.points.size() == 12);
  CHECK_THAT(as_flags(code.remedy), Contains("--missing -200") && Contains("12 of 200 rows"));
}

TEST_CASE("a component that collapses on a code is told to declare it") {
  Rows rows = groups_about({{20, 50}, {30, 70}}, 100);
  for (size_t i = 0; i < 12; ++i) rows[7 * i + 2][0] = -200;
  const Examined run("-k 3 --init first --model gmm", rows);
  const Finding& collapse = run.of(FindingKind::collapsed);
  CHECK_THAT(collapse.message, Contains("12 rows") && Contains("is -200"));
  CHECK_THAT(as_flags(collapse.remedy), Contains("--missing -200") && !Contains("regularisation"));
}

TEST_CASE("a value that repeats is no code if it is near the rest, or one of a few categories") {
  Rows rows = groups_about({{0, 0}, {10, 0}}, 100);
  for (size_t i = 0; i < rows.size(); ++i) {
    rows[i][0] = std::max(rows[i][0], 0.0);
    rows[i][1] = i % 9 == 0 ? 100 : static_cast<double>(i % 3);
  }
  Rig rig("-k 2", table_of(rows));
  CHECK(findings_of(rig.data(), rig.progress).empty());
}

TEST_CASE("nines among ratings are a code, and a true zero or full marks are not") {
  const auto codes_in = [](const std::function<double(size_t)>& value_of) {
    Rows rows = groups_about({{0}}, 300);
    for (size_t i = 0; i < rows.size(); ++i) rows[i].push_back(value_of(i));
    Rig rig("-k 2", table_of(rows));
    return findings_of(rig.data(), rig.progress).size();
  };
  CHECK(codes_in([](size_t i) { return i % 31 == 0 ? -99 : static_cast<double>(1 + i % 5); }) == 1);
  CHECK(codes_in([](size_t i) { return i % 15 == 0 ? -998 - static_cast<double>(i % 2) : normal(7, i); }) ==
        1);
  CHECK(codes_in([](size_t i) { return i % 3 == 0 ? 0 : 230 + normal(7, i); }) == 0);
  CHECK(codes_in([](size_t i) { return i % 10 == 0 ? 100 : 50 + 5 * normal(7, i); }) == 0);
}

TEST_CASE("a collapse that one column causes names that column, and leaving it out ends it") {
  const auto third = GENERATE(
      as<std::function<double(const std::vector<double>&, size_t)>>(),
      [](const std::vector<double>& row, size_t) { return row[0] + 2 * row[1]; },
      [](const std::vector<double>&, size_t) { return 7.0; },
      [](const std::vector<double>&, size_t i) { return static_cast<double>(i % 2); });
  Rows rows = groups_about({{0, 0}, {12, 0}}, 100);
  for (size_t i = 0; i < rows.size(); ++i) rows[i].push_back(third(rows[i], i));
  const Examined run("-k 2 --init first --model gmm", rows);
  const Finding& collapse = run.of(FindingKind::collapsed);
  CHECK(collapse.columns == Names{"c2"});
  CHECK(Examined("-k 2 --init first --model gmm --exclude " + collapse.actions.at(0).options.at(0).text, rows)
            .kinds()
            .empty());
}

TEST_CASE("a long tail is told, and its logarithm has none") {
  Rows rows = groups_about({{0, 0}}, 2000, 2);
  CHECK_THAT(Examined("-k 4 --scale standard", rows).kinds(),
             !Catch::Matchers::VectorContains<std::string>("skewed"));
  for (std::vector<double>& row : rows) row[1] = std::exp(row[1]);
  CHECK(Examined("-k 4 --scale standard", rows).of(FindingKind::skewed).columns == Names{"c1"});
}

TEST_CASE("regularisation that swamps small units is told, and the remedy ends it") {
  const Rows rows = groups_about({{0, 0}, {1e-3, 1e-3}}, 100, 1e-4);
  const Examined run("-k 2 --model gmm", rows);
  REQUIRE(run.kinds() == Names{"reg-dominates"});
  CHECK(Examined("-k 2 --model gmm --reg " + run.findings[0].actions.at(0).options.at(0).text, rows)
            .kinds()
            .empty());
}

TEST_CASE("single precision that blurs a cluster is told, and not taken for a collapse") {
  const Rows rows = groups_about({{0, 0}, {1e8, 0}, {0, 1e8}}, 50);
  const std::string words = "-k 3 --init first --model " + std::string(GENERATE("kmeans", "gmm"));
  CHECK(Examined(words + " --precision single", rows).kinds() == Names{"precision"});
  CHECK(Examined(words, rows).kinds().empty());
}

TEST_CASE("a cluster of outliers is told with its rows") {
  Rows rows = groups_about({{0, 0}, {10, 0}}, 100);
  rows.push_back({300.5, 7.5});
  const Examined run("--init rows:0,1,200", rows);
  const Finding& tiny = run.of(FindingKind::tiny_cluster);
  CHECK(tiny.clusters == Ids{2});
  CHECK_THAT(tiny.message, Contains("row 200"));
}

TEST_CASE("a cluster that is still empty at the end is told") {
  const Examined run("-k 3 --init first", {{0, 0}, {0, 0}, {5, 5}, {5, 5}});
  CHECK(run.of(FindingKind::empty).clusters == Ids{1});
}

TEST_CASE("restarts are grouped by their optimum, and collapsed ones come last") {
  const Rig rig("blobs:n=1000");
  const std::vector<Optimum> optima =
      optima_of({{103.1}, {100.05}, {100}, {120}, {103.12}}, lloyd(), rig.data());
  REQUIRE(optima.size() == 3);
  CHECK(optima[0].restarts == Ids{2, 1});
  CHECK(optima[1].restarts == Ids{0, 4});
  CHECK(optima_summary(optima, lloyd()) == "2 of 5 restarts reached the best; the next is 3.1% worse.");

  const std::vector<Optimum> mixtures = optima_of({{-50, true}, {-900}, {-800}}, gmm_em(), rig.data());
  CHECK(mixtures.front().restarts == Ids{2});
  CHECK(mixtures.back().restarts == Ids{0});
}

TEST_CASE("a collapsed mixture wins among restarts only if all have collapsed") {
  Rig rig("sample:iris -k 8 --model gmm --restarts 10" + tuned());
  const Fit result = fit(rig.job.plan, rig.fit_context);
  CHECK(std::ranges::max(result.ends, {}, &RestartEnd::score).collapsed);
  CHECK(result.best.last->collapsed_count() == 0);
  CHECK(is_better({-10, true}, {-20, true}, gmm_em()));
}

}  // namespace
}  // namespace kstep::test
