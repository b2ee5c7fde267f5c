// The charts of quantities over the half-steps of a run.
#include "app/scene/chart/run_charts.h"

#include <algorithm>
#include <cmath>
#include <functional>

#include "app/inspect/inspector.h"
#include "app/scene/chart/axis.h"
#include "engine/algorithms/algorithm.h"
#include "engine/base/text.h"

namespace kstep {
namespace {

using Rule = StopRule::Kind;
using Value = std::optional<double>;
using ValueOfStep = std::function<Value(const Step&)>;

// Objectives are sums over float32 points, in which later digits than these are rounding errors.
constexpr double kObjectiveNoise = 1e-7;

// The positions from `first` up to, but not including, `end`.
struct Positions {
  size_t first;
  size_t end;
};

const Step& step_at_cursor(const RunChartSource& run) { return *run.timeline.steps()[run.cursor]; }
Positions whole_run(const Timeline& timeline) { return {0, timeline.steps().size()}; }

Positions stage_at_cursor(const RunChartSource& run) {
  const auto [first, end] = run.timeline.stage_around(run.cursor);
  return {first, end};
}

// A point for each step that has a value. A long run is thinned evenly, but keeps its last steps.
Series series_along(const Timeline& timeline, Positions positions, Colour colour,
                    const ValueOfStep& value_of) {
  constexpr size_t kMostPoints = 300;
  constexpr size_t kKeptAtEnd = 2;
  const auto [first, end] = positions;
  Series series{{}, colour};
  for (size_t at = first; at < end; ++at) {
    const Value value = value_of(*timeline.steps()[at]);
    if (!value) continue;
    series.points.push_back({static_cast<double>(at), *value});
    if (at + kKeptAtEnd + 1 < end) at = std::min(at + (end - first) / kMostPoints, end - kKeptAtEnd - 1);
  }
  return series;
}

ChartAxis half_step_axis(size_t first, size_t last) {
  return {.label = "half-step",
          .whole_numbers = true,
          .covers = {static_cast<double>(first), static_cast<double>(last)}};
}

// Adds the cursor, and marks and spells out the value that the frontmost series has there.
Chart with_cursor(Chart chart, const RunChartSource& run) {
  const auto cursor = static_cast<double>(run.cursor);
  chart.cursor_x = cursor;
  if (chart.series.empty()) return chart;
  const std::vector<ChartPoint>& points = chart.series.back().points;
  const auto after = std::ranges::upper_bound(points, cursor, {}, &ChartPoint::x);
  if (after == points.begin()) return chart;
  const ChartPoint& latest = *(after - 1);
  chart.marked.push_back({latest, run.theme.accent});
  chart.readout = chart_number(latest.y, chart.y.logarithmic ? 3 : 6);
  return chart;
}

// Gives `chart` its x axis, one series and the cursor.
Chart over_steps(Chart chart, const RunChartSource& run, Positions positions, Colour colour,
                 const ValueOfStep& value_of) {
  chart.x = half_step_axis(positions.first, positions.end - 1);
  chart.series = {series_along(run.timeline, positions, colour, value_of)};
  return with_cursor(std::move(chart), run);
}

Chart over_assignments(Chart chart, const RunChartSource& run,
                       const std::function<Value(const Measures&)>& value_of) {
  return over_steps(std::move(chart), run, stage_at_cursor(run), run.theme.text, [&](const Step& step) {
    return step.is_assignment() ? value_of(step.measures) : Value();
  });
}

Value threshold_of(Rule kind, std::span<const StopRule> rules) {
  const auto rule = std::ranges::find(rules, kind, &StopRule::kind);
  return rule == rules.end() ? Value() : rule->threshold;
}

// A logarithmic chart of something that a stop rule may look at, as yet without data.
Chart measure_chart(std::string title, std::string y_label, Value threshold) {
  Chart chart{.title = std::move(title), .y = {.label = std::move(y_label), .logarithmic = true}};
  if (threshold) chart.thresholds = {{*threshold, "stops at " + chart_number(*threshold)}};
  return chart;
}

// The rule in whose terms a change of the objective is shown: the one in use, or else the stage's usual one.
Rule change_rule(Stage stage, std::span<const StopRule> rules) {
  switch (stage) {
    case Stage::kmeans: return threshold_of(Rule::distance, rules) ? Rule::distance : Rule::inertia;
    case Stage::em:
      return threshold_of(Rule::total_likelihood, rules) ? Rule::total_likelihood : Rule::likelihood;
  }
  std::abort();
}

// At an M-step, `Step::objective` is the lower bound. The likelihood is that which the next E-step measures.
Value likelihood_at(const RunChartSource& run, size_t position) {
  const std::vector<StepPtr>& steps = run.timeline.steps();
  if (steps[position]->phase != Phase::update) return steps[position]->objective;
  if (position + 1 < steps.size())
    return steps[position + 1]->is_assignment() ? steps[position + 1]->objective : Value();
  return position == run.cursor ? run.likelihood_at_cursor : Value();
}

// Turns the one series of `Step::objective` into the gaps, the lower bound and the log-likelihood.
void separate_bound_and_likelihood(Chart& chart, const RunChartSource& run) {
  Series bound = std::move(chart.series.back());
  bound.colour = run.theme.accent;
  bound.name = "lower bound";
  Series likelihood{.colour = run.theme.text, .name = "log-likelihood"};
  Series gaps{.colour = run.theme.warning, .name = "KL gap"};
  for (const ChartPoint& point : bound.points) {
    const Value value = likelihood_at(run, static_cast<size_t>(point.x));
    if (!value) continue;
    likelihood.points.push_back({point.x, *value, point.hollow});
    if (*value != point.y)
      gaps.points.insert(gaps.points.end(), {{point.x, point.y}, {point.x, *value}, {point.x, NAN}});
  }
  chart.series = {std::move(gaps), std::move(bound), std::move(likelihood)};
}

// A jump at an edit is the user's doing, and not the algorithm's, so no line leads across it.
void break_at_edits(Chart& chart, const Timeline& timeline, Positions positions) {
  for (const size_t at : timeline.marks()) {
    if (at <= positions.first || at >= positions.end || timeline.steps()[at]->phase != Phase::edit) continue;
    const auto x = static_cast<double>(at);
    chart.event_xs.push_back(x);
    for (Series& series : chart.series)
      series.points.insert(std::ranges::lower_bound(series.points, x, {}, &ChartPoint::x), {x, NAN});
  }
}

// The objective at each half-step, with its value at the cursor marked and spelled out.
Chart objective_over(const RunChartSource& run, Positions positions) {
  const std::vector<StepPtr>& steps = run.timeline.steps();
  const Step& step = step_at_cursor(run);
  const std::string& name = titles_of(step).objective;
  Series series =
      series_along(run.timeline, positions, run.theme.text, [](const Step& each) { return each.objective; });
  // As on the timeline, an assignment has a hollow dot.
  for (ChartPoint& point : series.points) point.hollow = steps[static_cast<size_t>(point.x)]->is_assignment();

  Chart chart{.title = capitalised(name),
              .x = half_step_axis(positions.first, positions.end - 1),
              .y = {.relative_noise = kObjectiveNoise},
              .series = {std::move(series)},
              .remark = "Known after the first " + titles_of(step).assignment};
  Value value = step.objective;
  switch (step.stage) {
    case Stage::kmeans: break;
    case Stage::em:
      separate_bound_and_likelihood(chart, run);
      value = likelihood_at(run, run.cursor);
      break;
  }
  if (value) {
    chart.readout = chart_number(*value, 6);
    chart.marked = {{{static_cast<double>(run.cursor), *value, step.is_assignment()},
                     chart.series.size() > 1 ? run.theme.text : run.theme.accent}};
  }
  break_at_edits(chart, run.timeline, positions);
  return chart;
}

}  // namespace

Chart objective_so_far_chart(const RunChartSource& run) {
  constexpr size_t kLeastSpan = 8;  // so that the first few steps do not rescale the axis
  const size_t first = stage_at_cursor(run).first;
  Chart chart = objective_over(run, {first, run.cursor + 1});
  chart.x = half_step_axis(first, std::max(run.cursor, first + kLeastSpan));
  chart.y.relative_noise = 1e-5;  // finer ticks would be too long beside the plot
  return chart;
}

Chart objective_chart(const RunChartSource& run) {
  Chart chart = objective_over(run, stage_at_cursor(run));
  chart.y.label = titles_of(step_at_cursor(run)).objective;
  chart.cursor_x = static_cast<double>(run.cursor);
  return chart;
}

Chart objective_change_chart(const RunChartSource& run, std::span<const StopRule> rules, uint64_t rows) {
  const Step& step = step_at_cursor(run);
  const Rule rule = change_rule(step.stage, rules);
  const Value threshold = threshold_of(rule, rules);
  if (rule == Rule::distance) {
    return over_assignments(measure_chart("Change in the sum of distances", "change", threshold), run,
                            [](const Measures& measures) {
                              return measures.distance_change ? std::abs(*measures.distance_change) : Value();
                            });
  }
  const std::string& objective = titles_of(step).objective;
  const std::string title = rule == Rule::inertia      ? "Relative change in " + objective
                            : rule == Rule::likelihood ? "Change in mean " + objective
                                                       : "Change in " + objective;
  Chart chart = measure_chart(title, "change", threshold);
  chart.short_title = rule == Rule::inertia ? "Relative change" : "Its change";
  return over_assignments(std::move(chart), run, [&](const Measures& measures) {
    if (!measures.score_change) return Value();
    const double divisor = rule == Rule::inertia      ? *measures.score - *measures.score_change
                           : rule == Rule::likelihood ? static_cast<double>(rows)
                                                      : 1;
    return divisor > 0 ? std::abs(*measures.score_change) / divisor : Value();
  });
}

Chart changed_rows_chart(const RunChartSource& run, std::span<const StopRule> rules, uint64_t rows) {
  const Value fraction = threshold_of(Rule::labels, rules);
  Chart chart = measure_chart("Rows that changed cluster", "rows",
                              fraction ? std::floor(*fraction * static_cast<double>(rows)) : Value());
  chart.short_title = "Rows that changed";
  // An algorithm that cannot stop on the labels has no need to count them.
  const Step& step = step_at_cursor(run);
  if (!algorithm_of(step.stage).can_stop_on(Rule::labels) && step.updates > 0)
    chart.remark = "On large data, " + titles_of(step).name + " counts them only while that breakpoint is on";
  return over_assignments(std::move(chart), run, [](const Measures& measures) {
    return measures.changed ? static_cast<double>(*measures.changed) : Value();
  });
}

Chart shift_chart(const RunChartSource& run, std::span<const StopRule> rules) {
  Chart chart = measure_chart("Largest shift of a " + titles_of(step_at_cursor(run)).centre, "distance",
                              threshold_of(Rule::shift, rules));
  chart.short_title = "Largest shift";
  return over_steps(std::move(chart), run, stage_at_cursor(run), run.theme.text,
                    [](const Step& step) { return step.is_assignment() ? Value() : step.measures.shift; });
}

Chart cluster_size_chart(const RunChartSource& run, size_t id) {
  return over_steps({.title = "Size", .y = {.label = "rows", .whole_numbers = true}}, run,
                    whole_run(run.timeline), run.theme.cluster(id), [&](const Step& step) {
                      const std::optional<size_t> c = step.model->index_of(id);
                      return c && step.is_assignment() ? static_cast<double>(step.sums->sizes[*c]) : Value();
                    });
}

Chart cluster_move_chart(const RunChartSource& run, size_t id, const Dataset& data) {
  return over_steps(measure_chart("Move of its " + titles_of(step_at_cursor(run)).centre, "distance", {}),
                    run, whole_run(run.timeline), run.theme.cluster(id), [&](const Step& step) {
                      const std::optional<size_t> c = step.model->index_of(id);
                      const Value move = c && !step.is_assignment() ? step.move_of(*c) : Value();
                      return move ? *move * data.unit() : Value();
                    });
}

Chart eigenvalue_chart(const RunChartSource& run, size_t id, std::span<const ClusterShape> history) {
  Chart chart = measure_chart("Eigenvalues", "variance", {});
  chart.x = half_step_axis(0, run.timeline.steps().size() - 1);
  const size_t count = history.empty() || history[0].cluster != id ? 0 : history[0].eigenvalues.size();
  for (size_t i = 0; i < count; ++i) {
    if (!is_shown_eigenvalue(i, count)) continue;
    // The smallest stands out, since it is the one that tells of a collapse.
    Series series{.colour = run.theme.cluster(id), .faint = i + 1 < count};
    for (const ClusterShape& shape : history)
      series.points.push_back({static_cast<double>(shape.position), shape.eigenvalues[i]});
    chart.series.push_back(std::move(series));
  }
  return with_cursor(std::move(chart), run);
}

Chart runs_chart(const RunChartSource& run, std::span<const OtherRun> others) {
  const Step& shown = step_at_cursor(run);
  const std::string& objective = titles_of(shown).objective;
  Chart chart{.title = capitalised(objective) + " of each run",
              .x = half_step_axis(run.cursor, run.cursor),
              .y = {.label = objective, .relative_noise = kObjectiveNoise}};
  const auto add = [&](const OtherRun& other) {
    Series series =
        series_along(*other.timeline, whole_run(*other.timeline), other.colour, [&](const Step& step) {
          return step.stage == shown.stage && step.is_assignment() ? step.objective : Value();
        });
    series.faint = other.faint;
    // Runs that share their first steps hide each other, and so each has a ring at its end.
    if (!others.empty() && !series.points.empty())
      chart.marked.push_back({{series.points.back().x, series.points.back().y, true}, other.colour});
    chart.series.push_back(std::move(series));
  };
  for (const OtherRun& other : others) add(other);
  add({&run.timeline, run.theme.accent});
  return with_cursor(std::move(chart), run);
}

}  // namespace kstep
