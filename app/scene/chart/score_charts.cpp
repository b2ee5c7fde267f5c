// The charts that do not run over half-steps.
#include "app/scene/chart/score_charts.h"

#include "app/scene/caption.h"
#include "app/scene/chart/axis.h"
#include "engine/base/text.h"

namespace kstep {
namespace {

using Value = std::optional<double>;

struct SweepScore {
  const char* title;
  const char* label;
  Value (*of)(const SweepRun&);
};

constexpr SweepScore kInertia{"Inertia: look for an elbow", "inertia",
                              [](const SweepRun& run) { return Value(run.inertia); }};
constexpr SweepScore kSilhouette{"Silhouette: higher is better", "silhouette",
                                 [](const SweepRun& run) { return run.silhouette; }};
constexpr SweepScore kBic{"BIC: lower is better", "BIC",
                          [](const SweepRun& run) { return run.criteria ? run.criteria->bic : Value(); }};
constexpr SweepScore kAic{"AIC: lower is better", "AIC",
                          [](const SweepRun& run) { return run.criteria ? run.criteria->aic : Value(); }};

// The kinds do not use the clusters' palette, or a kind would seem to belong to a cluster.
std::vector<Series> series_for_each_covariance(const Theme& theme) {
  const std::array colours{theme.accent, theme.warning, theme.unassigned, theme.text};
  std::vector<Series> series(colours.size());
  for (size_t kind = 0; kind < series.size(); ++kind)
    series[kind] = {
        .colour = colours.at(kind), .style = SeriesStyle::line_and_dots, .name = kCovarianceTitles[kind]};
  return series;
}

Chart sweep_chart(const SweepScore& score, const SweepChartSource& sweep, const Theme& theme) {
  Chart chart{
      .title = score.title,
      .short_title = capitalised(score.label),
      .x = {.label = "k",
            .whole_numbers = true,
            .covers = {static_cast<double>(sweep.range.first), static_cast<double>(sweep.range.last)}},
      .y = {.label = score.label}};
  const bool by_kind = has_several_covariances(sweep.runs);
  chart.series = {{.colour = theme.text, .style = SeriesStyle::line_and_dots}};
  if (by_kind) chart.series = series_for_each_covariance(theme);
  const SweepRun* marked = best_run_with(sweep.marked_k, sweep.runs);
  for (const SweepRun& run : sweep.runs) {
    const Value value = score.of(run);
    if (!value) continue;
    const ChartPoint point{static_cast<double>(run.k), *value, run.collapsed || !run.converged};
    chart.series[by_kind ? static_cast<size_t>(run.covariance.value()) : 0].points.push_back(point);
    if (run.k == sweep.suggested_k) chart.highlighted_x = point.x;
    if (&run != marked) continue;
    chart.cursor_x = point.x;
    chart.marked = {
        {point, by_kind ? chart.series[static_cast<size_t>(run.covariance.value())].colour : theme.accent}};
    chart.readout = "k = " + std::to_string(run.k) + ": " + chart_number(*value, 4);
  }
  return chart;
}

}  // namespace

std::vector<Chart> sweep_charts(const SweepChartSource& sweep, const Theme& theme) {
  if (sweep.runs.empty()) return {};
  std::vector<Chart> charts;
  if (!has_several_covariances(sweep.runs))
    charts = {sweep_chart(kInertia, sweep, theme), sweep_chart(kSilhouette, sweep, theme)};
  if (sweep.runs[0].criteria) {
    charts.push_back(sweep_chart(kBic, sweep, theme));
    charts.push_back(sweep_chart(kAic, sweep, theme));
  }
  return charts;
}

std::vector<Chart> sweep_charts(ChartKind kind, const SweepChartSource& sweep, const Theme& theme) {
  const bool has_bic = !sweep.runs.empty() && sweep.runs[0].criteria;
  switch (kind) {
    case ChartKind::objective:
    case ChartKind::bound:
    case ChartKind::profile: return {};
    case ChartKind::inertia: return {sweep_chart(kInertia, sweep, theme)};
    case ChartKind::silhouette: return {sweep_chart(kSilhouette, sweep, theme)};
    case ChartKind::bic: break;
    case ChartKind::sweep:
      if (!has_bic) return {sweep_chart(kInertia, sweep, theme), sweep_chart(kSilhouette, sweep, theme)};
      if (has_several_covariances(sweep.runs)) break;
      return {sweep_chart(kBic, sweep, theme), sweep_chart(kInertia, sweep, theme),
              sweep_chart(kSilhouette, sweep, theme)};
  }
  Chart bic = sweep_chart(kBic, sweep, theme);
  if (!sweep.runs.empty()) bic.remark = "BIC needs a likelihood, and k-means has none. Fit a mixture";
  return {bic};
}

Chart row_histogram(std::string title, std::string x_label, std::span<const uint64_t> counts,
                    uint64_t bin_width, Colour colour) {
  const auto width = static_cast<double>(bin_width);
  Series bars{.colour = colour, .style = SeriesStyle::bars, .bar_width = width};
  for (size_t i = 0; i < counts.size(); ++i)
    bars.points.push_back({width * static_cast<double>(i) + (width - 1) / 2, static_cast<double>(counts[i])});
  return {.title = std::move(title),
          .x = {.label = std::move(x_label), .whole_numbers = true},
          .y = {.label = "rows", .whole_numbers = true},
          .series = {std::move(bars)}};
}

}  // namespace kstep
