// What went wrong at a step, in plain words.
#include "engine/analysis/incidents.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "engine/algorithms/mixture.h"
#include "engine/analysis/step_words.h"
#include "engine/base/setting.h"
#include "engine/base/text.h"

namespace kstep {
namespace {

// The code for missing values on which component c lies in column j, if any. A file uses one code throughout,
// so it may be another column that gives it away.
std::optional<double> code_under(size_t c, size_t j, const Step& step, const Dataset& data) {
  const Feature& feature = data.features()[j];
  for (const Feature& any : data.features()) {
    if (!any.shape.suspected_code) continue;
    const double code = feature.to_stored(*any.shape.suspected_code);
    if (std::abs(step.sums->means[c * data.d() + j] - code) <= 1e-5 * (std::abs(code) + feature.deviation))
      return any.shape.suspected_code;
  }
  return std::nullopt;
}

// A component's mean in a column, in the file's units and without the rounding errors of float32.
std::string mean_text(size_t c, size_t j, const Step& step, const Dataset& data) {
  const Feature& feature = data.features()[j];
  const double stored = step.sums->means[c * data.d() + j];
  const double grain = std::pow(
      10, std::ceil(std::log10(1e-6 * feature.step * std::max(std::abs(stored), feature.deviation))));
  return fmt::format("{:.12g}", std::round(feature.to_file(stored) / grain) * grain + 0.0);
}

std::string collapse_words(size_t c, const Step& step, const Dataset& data) {
  constexpr size_t kMostValues = 4;
  if (!step.sums || step.sums->scatters.empty()) return "has collapsed";
  const Sums& sums = *step.sums;
  const size_t d = data.d();
  const std::vector<size_t> flat = flat_columns(c, step, data);
  const uint64_t rows =
      std::max<uint64_t>({1, sums.sizes[c], static_cast<uint64_t>(std::llround(sums.masses[c]))});
  if (flat.size() == d) {
    std::vector<std::string> values(std::min(d, kMostValues));
    for (size_t j = 0; j < values.size(); ++j) values[j] = mean_text(c, j, step, data);
    return fmt::format("has shrunk onto {} at ({}{})",
                       rows == 1 ? "a single row" : grouped(rows) + " identical rows", join(values, ", "),
                       d > kMostValues ? ", …" : "");
  }
  if (!flat.empty()) {
    const auto suspect =
        std::ranges::find_if(flat, [&](size_t j) { return code_under(c, j, step, data).has_value(); });
    const size_t j = suspect == flat.end() ? flat[0] : *suspect;
    return fmt::format("has gone flat on {} in which {} is {}", counted(rows, "row"),
                       quote(data.features()[j].name), mean_text(c, j, step, data));
  }
  return fmt::format("has gone flat on {} that {}", counted(rows, "row"),
                     d == 2 ? "lie on a line" : "do not span all the columns");
}

std::string remedy_for_collapse(size_t c, const Step& step, const Dataset& data) {
  if (const std::optional<double> code = shared_code(c, step, data)) {
    return fmt::format("if {} stands for a missing value, declare it with {}", shortest(*code),
                       mention(Setting::missing, shortest(*code)));
  }
  return "as a variance nears zero the likelihood runs away, so raise regularisation or lower k";
}

const char* remedy_for_empty(const Step& step) {
  if (step.model->is_mixture()) return "move it onto the data or lower k";
  return step.settings->empty == EmptyPolicy::farthest
             ? "it will take the farthest row"
             : "move it, lower k, or let empty clusters take the farthest row";
}

}  // namespace

Incident incident_of(const Event& event, const Step& step, const Dataset& data) {
  const std::string name = name_of_cluster(event.cluster, step);
  switch (event.kind) {
    case EventKind::empty:
      return {name + " " + titles_of(step).empty_meaning, remedy_for_empty(step), event.cluster};
    case EventKind::collapsed: {
      const size_t c = step.model->index_of(event.cluster).value();
      return {name + " " + collapse_words(c, step, data), remedy_for_collapse(c, step, data), event.cluster};
    }
    case EventKind::singular:
      return {name + " had a singular covariance, which was widened just enough to go on",
              "raise regularisation", event.cluster};
    case EventKind::duplicate_start: break;
  }
  return {name + " starts on top of an earlier one", "move it or choose another start", event.cluster};
}

Incident wrong_way_incident(const Step& step) {
  const std::string by = rounded(std::abs(step.measures.score_change.value()), 3);
  const Algorithm& algorithm = algorithm_of(step.stage);
  const std::string moved = fmt::format("the {} {} by {}", algorithm.titles().objective,
                                        algorithm.maximizes() ? "fell" : "rose", by);
  if (step.model->is_mixture() && step.settings->reg > 0) {
    return {fmt::format(
                "{}, which regularisation can cause: adding {} to the variances undoes part of each M-step",
                moved, shortest(step.settings->reg)),
            "it is no fault, and less regularisation lessens it"};
  }
  if (std::ranges::count(step.conditions, EventKind::singular, &Event::kind) > 0) {
    return {moved + ", which the widening of a singular covariance can cause", "raise regularisation"};
  }
  return {moved + ", which only rounding can cause", "compare with the reference back end"};
}

std::vector<Incident> incidents_of(const Step& step, const Dataset& data) {
  std::vector<Incident> incidents;
  incidents.reserve(step.events.size());
  for (const Event& event : step.events) incidents.push_back(incident_of(event, step, data));
  if (step.began_wrong_way()) incidents.push_back(wrong_way_incident(step));
  return incidents;
}

std::vector<size_t> flat_columns(size_t c, const Step& step, const Dataset& data) {
  if (!step.sums || step.sums->scatters.empty()) return {};
  const size_t d = data.d();
  const size_t size = step.sums->scatters.size() / step.sums->sizes.size();
  std::vector<size_t> flat;
  for (size_t j = 0; j < d; ++j) {
    if (is_noise(step.sums->scatters[c * size + (size == d ? j : j * d + j)], data, j)) flat.push_back(j);
  }
  return flat;
}

std::optional<double> shared_code(size_t c, const Step& step, const Dataset& data) {
  for (const size_t j : flat_columns(c, step, data)) {
    const std::optional<double> code = code_under(c, j, step, data);
    if (code && step.sums->sizes[c] > 1) return code;
  }
  return std::nullopt;
}

}  // namespace kstep
