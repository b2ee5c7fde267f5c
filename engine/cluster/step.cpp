// One half-iteration.
#include "engine/cluster/step.h"

#include <algorithm>
#include <cmath>

namespace kstep {

std::string Step::stop_text() const {
  switch (stop_reason) {
    case StopReason::rule: return met_rule.text();
    case StopReason::iteration_limit: return "max-iter";
    case StopReason::none: break;
  }
  return "";
}

bool Step::has(EventKind kind, size_t c) const {
  return std::binary_search(conditions.begin(), conditions.end(), Event{kind, model->id(c)});
}

size_t Step::collapsed_count() const {
  size_t count = 0;
  for (size_t c = 0; c < model->k(); ++c)
    count += has(EventKind::collapsed, c) || has(EventKind::singular, c) ? 1 : 0;
  return count;
}

std::optional<double> Step::move_of(size_t c) const {
  if (!measures.shift) return std::nullopt;
  return std::sqrt(squared_distance(model->mean(c), (is_assignment() ? last_labelling : labelling)->mean(c)));
}

std::optional<uint64_t> changed_rows(const Step& step, FitContext& fit_context) {
  if (step.measures.changed || !step.last_labelling) return step.measures.changed;
  const Model& before = *step.last_labelling;
  const Model& now = *step.labelling;
  const std::vector<uint32_t> counts = fit_context.backend.cross(before, now, fit_context.progress);
  uint64_t changed = fit_context.data.n();
  for (size_t c = 0; c < before.k(); ++c) {
    if (const std::optional<size_t> same = now.index_of(before.id(c))) changed -= counts[c * now.k() + *same];
  }
  return changed;
}

}  // namespace kstep
