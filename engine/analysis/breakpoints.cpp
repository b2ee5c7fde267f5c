// Conditions at which a run pauses.
#include "engine/analysis/breakpoints.h"

#include <fmt/format.h>

#include <cmath>

#include "engine/analysis/explanations.h"
#include "engine/analysis/step_words.h"
#include "engine/base/errors.h"
#include "engine/base/text.h"

namespace kstep {
namespace {

using Kind = Breakpoint::Kind;

std::optional<Incident> first_event(const Step& step, const Dataset& data,
                                    std::initializer_list<EventKind> kinds) {
  const auto found = std::ranges::find_first_of(step.events, kinds, {}, &Event::kind);
  return found == step.events.end() ? std::nullopt : std::optional(incident_of(*found, step, data));
}

std::optional<Incident> few_changed(double limit, const Step& step, const Step* previous,
                                    FitContext& fit_context) {
  if (!step.is_assignment()) return std::nullopt;
  const std::optional<uint64_t> changed = changed_rows(step, fit_context);
  if (!changed || static_cast<double>(*changed) >= limit) return std::nullopt;
  // An update carries the labels of the assignment before it.
  const std::optional<uint64_t> earlier =
      previous->measures.shift ? changed_rows(*previous, fit_context) : std::nullopt;
  if (earlier && static_cast<double>(*earlier) < limit) return std::nullopt;
  return Incident{fmt::format("{} changed cluster, fewer than {}", counted(*changed, "row"),
                              grouped(static_cast<uint64_t>(limit)))};
}

std::optional<Incident> close_means(double limit, const Step& step, const Step* previous,
                                    FitContext& fit_context) {
  if (previous != nullptr && previous->model == step.model) return std::nullopt;
  const auto distance = [&](const Model& model, size_t a, size_t b) {
    return std::sqrt(squared_distance(model.mean(a), model.mean(b))) * fit_context.data.unit();
  };
  const Model& model = *step.model;
  for (size_t b = 1; b < model.k(); ++b) {
    fit_context.progress.check();
    for (size_t a = 0; a < b; ++a) {
      if (distance(model, a, b) > limit) continue;
      if (previous != nullptr) {
        const std::optional<size_t> was_a = previous->model->index_of(model.id(a));
        const std::optional<size_t> was_b = previous->model->index_of(model.id(b));
        if (was_a && was_b && distance(*previous->model, *was_a, *was_b) <= limit) continue;
      }
      return Incident{
          fmt::format("the means of {} and {} are {} apart, within {}", name_of_cluster(model.id(a), step),
                      model.id(b), rounded(distance(model, a, b), 3), shortest(limit)),
          "if they share one group of rows, delete one or lower k", model.id(b)};
    }
  }
  return std::nullopt;
}

std::optional<Incident> row_moved(uint64_t row, const Step& step, const Dataset& data) {
  const std::optional<uint64_t> point = row < data.table().rows ? data.point_of(row) : std::nullopt;
  if (!point || !step.is_assignment() || !step.last_labelling) return std::nullopt;
  const size_t from = cluster_of(*point, *step.last_labelling, data);
  const size_t to = cluster_of(*point, *step.labelling, data);
  if (from == to) return std::nullopt;
  return Incident{fmt::format("row {} went from {} to {}", row, name_of_cluster(from, step), to)};
}

}  // namespace

std::string Breakpoint::text() const {
  const std::string number =
      kind == Kind::close ? shortest(value) : std::to_string(static_cast<uint64_t>(value));
  return (only_stage ? name_of(*only_stage, kStageNames) + ":" : "") + name_of(kind, kBreakpointNames) +
         (has_value() ? ":" + number : "");
}

Breakpoint parse_breakpoint(std::string_view text) {
  std::vector<std::string> parts = split(text, ':');
  Breakpoint breakpoint;
  breakpoint.only_stage = take_stage_prefix(parts);
  breakpoint.kind = static_cast<Kind>(parse_choice("a breakpoint", parts[0], kBreakpointNames));
  if (parts.size() != (breakpoint.has_value() ? 2 : 1)) {
    throw InputError(fmt::format("the breakpoint {} takes {}. Write: {}{}", quote(text),
                                 breakpoint.has_value() ? "one number" : "no number", parts[0],
                                 breakpoint.has_value() ? ":5" : ""));
  }
  if (!breakpoint.has_value()) return breakpoint;
  const std::string what = "the number in the breakpoint " + parts[0];
  breakpoint.value =
      breakpoint.kind == Kind::close
          ? parse_number(what, parts[1], 0, INFINITY)
          : static_cast<double>(parse_count(what, parts[1], breakpoint.kind == Kind::row ? 0 : 1, kMaxRows));
  return breakpoint;
}

std::optional<Hit> first_hit(const std::vector<Breakpoint>& breakpoints, const Step& step,
                             const Step* previous, const Dataset& data, FitContext* fit_context) {
  const auto test = [&](const Breakpoint& breakpoint) -> std::optional<Incident> {
    switch (breakpoint.kind) {
      case Kind::empty: return first_event(step, data, {EventKind::empty});
      case Kind::collapse: return first_event(step, data, {EventKind::collapsed, EventKind::singular});
      case Kind::wrong_way:
        return step.began_wrong_way() ? std::optional(wrong_way_incident(step)) : std::nullopt;
      case Kind::changed: return few_changed(breakpoint.value, step, previous, *fit_context);
      case Kind::close: return close_means(breakpoint.value, step, previous, *fit_context);
      case Kind::row: return row_moved(static_cast<uint64_t>(breakpoint.value), step, data);
      case Kind::iteration: break;
    }
    if (step.phase != Phase::update || step.updates != breakpoint.value) return std::nullopt;
    return Incident{fmt::format("iteration {} is done", step.updates)};
  };
  for (const Breakpoint& breakpoint : breakpoints) {
    if (breakpoint.only_stage.value_or(step.stage) != step.stage) continue;
    if (std::optional<Incident> incident = test(breakpoint)) return Hit{breakpoint, std::move(*incident)};
  }
  return std::nullopt;
}

}  // namespace kstep
