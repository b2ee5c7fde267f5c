// Turns the pages of a built-in lesson, and measures what they claim.
#pragma once

#include "app/canvas/frame/charts.h"
#include "app/view/rich_text.h"
#include "engine/analysis/bound_along_line.h"
#include "engine/analysis/classes.h"
#include "engine/formats/column_choice.h"
#include "tests/app/headless_workspace.h"
#include "tests/support/catch.h"

namespace kstep::test {

// Goes through a lesson as a clicker does.
class Reader {
 public:
  explicit Reader(const std::string& name) : name_(name) {}
  ~Reader() { CHECK(view().slide->page + 1 == view().slide->pages); }

  // Turns to the next page, whose text must hold `words`, so that the checks after it stay tied to them.
  void page(const std::string& words) {
    app.workspace.execute_text(view().slide ? Words{"next"} : Words{"open", "lesson:" + name_});
    for (app.run({}); !app.workspace.settled(); app.run({})) app.now_s += 1;
    REQUIRE(app.problem().empty());
    REQUIRE_THAT(plain_text(parse_rich_text(view().slide->text)), Contains(words));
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

  // The one chart that is beside the plot, or in its place.
  Chart chart() const {
    REQUIRE((view().shows(Layer::plot) || view().shows(Layer::large_chart)));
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
  // How far a curve of the bound's chart lies below the log-likelihood, at the old parameters (0) or the new
  // (1).
  double gap_at(double t, const std::string& name = "lower bound") const {
    const Chart shown = chart();
    const auto value_of = [&](const std::string& curve_name) {
      const auto series = std::ranges::find(shown.series, curve_name, &Series::name);
      REQUIRE(series != shown.series.end());
      const auto point = std::ranges::find(series->points, t, &ChartPoint::x);
      REQUIRE(point != series->points.end());
      return point->y;
    };
    return value_of("log-likelihood") - value_of(name);
  }
  const BoundAlongLine& line() const { return *app.workspace.inspector().bound_along_line(); }
  // Whether a bound lies below the log-likelihood everywhere but at t, and has its slope there.
  bool touches_at(double t, double BoundAlongLine::Sample::*bound) const {
    const auto gap = [&](double at) { return line().at(at).log_likelihood - line().at(at).*bound; };
    const bool is_below = std::ranges::all_of(line().samples, [&](const BoundAlongLine::Sample& sample) {
      return sample.t == t || gap(sample.t) > 0;
    });
    // With equal slopes, the gap grows as the square of the distance.
    return is_below && gap(t + 0.25) / gap(t + 0.125) == Approx(4).margin(0.5);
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

}  // namespace kstep::test
