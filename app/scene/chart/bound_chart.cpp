// The chart of EM's lower bound and log-likelihood along the line from the old parameters to the new.
#include "app/scene/chart/bound_chart.h"

#include <algorithm>
#include <cmath>

#include "app/scene/chart/axis.h"
#include "engine/analysis/bound_along_line.h"

namespace kstep {
namespace {

using Sample = BoundAlongLine::Sample;

// Far from the two parameters a curve can plunge, which would flatten the part that matters. It is cut off at
// this value.
double lowest_shown(const BoundAlongLine& line) {
  const auto [low, high] = std::minmax({line.at(0).bound, line.at(1).bound, line.at(1).log_likelihood});
  return low - 0.8 * (high - low);
}

std::vector<ChartPoint> curve_of(const BoundAlongLine& line, double Sample::*value) {
  const double floor = lowest_shown(line);
  std::vector<ChartPoint> points;
  const Sample* previous = nullptr;
  for (const Sample& sample : line.samples) {
    if (previous != nullptr && (previous->*value < floor) != (sample.*value < floor)) {
      const double fraction = (floor - previous->*value) / (sample.*value - previous->*value);
      points.push_back({std::lerp(previous->t, sample.t, fraction), floor});
    }
    points.push_back({sample.t, sample.*value < floor ? NAN : sample.*value});
    previous = &sample;
  }
  return points;
}

std::string why_empty(const BoundAlongLine* line, const Step& shown) {
  if (shown.stage != Stage::em) return "Only EM has a lower bound";
  if (shown.phase == Phase::start || shown.phase == Phase::edit) return "The next E-step makes the bound";
  return line == nullptr ? "Measuring…" : "The parameters have all but stopped moving";
}

}  // namespace

Chart bound_chart(const BoundAlongLine* line, const Step& shown, const Theme& theme) {
  Chart chart{
      .title = "The bound along the M-step", .short_title = "Bound", .remark = why_empty(line, shown)};
  if (line == nullptr || line->samples.empty()) return chart;
  const Sample& old = line->at(0);
  const Sample& updated = line->at(1);
  chart.x = {.label = "parameters", .ticks = {{0, "old"}, {1, "new"}}};
  // The axes are the same at all three half-steps, so that only the curves change.
  const double lowest = std::min(line->samples.front().bound, line->samples.front().next_bound);
  const double highest = std::ranges::max(line->samples, {}, &Sample::log_likelihood).log_likelihood;
  chart.y = {.label = "log-likelihood", .covers = {std::max(lowest, lowest_shown(*line)), highest}};

  const auto add = [&](const char* name, Colour colour, std::vector<ChartPoint> points) {
    chart.series.push_back(
        {.points = std::move(points), .colour = colour, .style = SeriesStyle::curve, .name = name});
  };
  const bool has_moved = shown.model == line->updated;
  const bool has_next_bound = has_moved && shown.is_assignment();
  add(has_next_bound ? "old bound" : "lower bound", has_next_bound ? theme.unassigned : theme.accent,
      curve_of(*line, &Sample::bound));
  if (has_next_bound) add("lower bound", theme.accent, curve_of(*line, &Sample::next_bound));
  add("log-likelihood", theme.text, curve_of(*line, &Sample::log_likelihood));

  const Sample& here = has_moved ? updated : old;
  chart.cursor_x = here.t;
  if (has_moved && !has_next_bound) {
    add("KL gap", theme.warning, {{1, here.bound}, {1, here.log_likelihood}});
    chart.marked = {{{1, here.log_likelihood}, theme.text}, {{1, here.bound}, theme.accent}};
    chart.readout = "KL = " + chart_number(here.log_likelihood - here.bound, 3);
  } else {
    chart.marked = {{{here.t, here.log_likelihood}, theme.accent}};
    chart.readout = "KL = 0";
  }
  return chart;
}

}  // namespace kstep
