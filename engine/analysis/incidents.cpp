// What went wrong at a step and why a stage ended, in plain words.
#include "engine/analysis/incidents.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "engine/algorithms/mixture.h"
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

// Whether nothing but the limit can end the step's stage. `never` has no effect beside another rule.
bool stops_by_count(const Step& step) {
  return std::ranges::all_of(step.settings->limits(step.stage).rules,
                             [](const StopRule& rule) { return rule.kind == StopRule::Kind::never; });
}

}  // namespace

std::string reason_for(const StopRule& rule) {
  const std::string threshold = shortest(rule.threshold);
  switch (rule.kind) {
    case StopRule::Kind::labels:
      return rule.threshold == 0 ? "the labels have settled"
                                 : fmt::format("at most {:g}% of the labels changed", 100 * rule.threshold);
    case StopRule::Kind::shift: return "no mean moved farther than " + threshold;
    case StopRule::Kind::inertia:
      return fmt::format("the inertia changed by at most {:g}%", 100 * rule.threshold);
    case StopRule::Kind::distance: return "the sum of distances changed by under " + threshold;
    case StopRule::Kind::likelihood: return "the change for each point is under " + threshold;
    default: return "the log-likelihood changed by under " + threshold;
  }
}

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

std::string name_of_cluster(size_t id, const Step& step) {
  return fmt::format("{} {}", titles_of(step).cluster, id);
}

std::string step_title(const Step& step) {
  const AlgorithmTitles& titles = titles_of(step);
  if (step.phase == Phase::start) return fmt::format("{} start", titles.name);
  if (step.phase == Phase::edit) return fmt::format("{} after iteration {}", titles.name, step.updates);
  if (step.ends_stage()) return fmt::format("{}, final {}", titles.name, titles.assignment);
  return fmt::format("{} iteration {}, {}", titles.name, step.iteration(),
                     step.is_assignment() ? titles.assign_phase : titles.update_phase);
}

std::string stop_summary(const Step& step) {
  const std::string& method = titles_of(step).name;
  const std::string iterations = counted(static_cast<uint64_t>(step.updates), "iteration");
  if (stops_by_count(step)) return fmt::format("{} ends here, after {}.", method, iterations);
  if (!step.converged()) return fmt::format("{} stopped at its limit of {}.", method, iterations);
  return fmt::format("{} converged in {}: {}.", method, iterations, reason_for(step.met_rule));
}

std::string advice_on_going_on(const Step& step) {
  if (at_fixed_point(step)) {
    return "Further steps would change nothing. Other starts may end in a better optimum, and the findings "
           "say "
           "whether a repair would reach one.";
  }
  if (stops_by_count(step)) return "No stop rule applied. The plots show whether it has settled.";
  if (!step.converged()) return "Its stop rule was not met, so it may be far from settled.";
  return "Small changes can add up, or lead off a plateau: keep going to see whether they do.";
}

}  // namespace kstep
