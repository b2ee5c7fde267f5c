// Runs the detectors on a fit, and drops what is only the effect of another finding.
#include <algorithm>

#include "engine/base/text.h"
#include "engine/findings/detectors.h"

namespace kstep {
namespace findings {

std::string named(const std::vector<size_t>& ids, const Step& step) {
  return capitalised(titles_of(step).cluster) + (ids.size() > 1 ? "s " : " ") + listed(ids);
}

std::string quoted(std::vector<std::string> names) {
  for (std::string& name : names) name = quote(name);
  return listed(names);
}

std::vector<RemedyAction> leaving_out(const std::vector<std::string>& columns, const Dataset& data) {
  if (2 * columns.size() > data.d()) return {};
  RemedyAction action{columns.size() == 1 ? "Leave it out" : "Leave them out"};
  for (const Feature& feature : data.features()) {
    if (std::ranges::count(columns, feature.name) > 0)
      action.options.push_back({Setting::exclude, column_list({feature.column_name})});
  }
  return {action};
}

}  // namespace findings

std::vector<Finding> findings_of(const Outcome& outcome, const FindingOptions& options,
                                 FitContext& fit_context) {
  using namespace findings;
  const Step& last = *outcome.last;
  const Dataset& data = fit_context.data;
  std::vector<Finding> found = missing_codes(data, fit_context.progress);
  const auto add = [&](std::optional<Finding> finding) {
    if (finding) found.push_back(std::move(*finding));
    return finding.has_value();
  };
  // Rounding or regularisation that hides the clusters' shapes would also pass for a collapse or a bad
  // optimum.
  const bool is_blurred = !options.in_double && add(blurred_clusters(last, fit_context));
  const bool is_swamped = add(dominant_regularisation(last, data));
  const bool has_tail = add(long_tails(data, last.model.get()));
  if (!is_blurred) add(collapsed_components(last, fit_context));
  if (!has_tail) add(tiny_clusters(last, fit_context));
  add(empty_clusters(last));
  if (options.tries_moves && !is_blurred && !is_swamped)
    add(local_optimum(outcome, options.settings, fit_context));
  add(slow_convergence(outcome, data));
  return found;
}

std::vector<Finding> findings_of(const Dataset& data, Progress& progress) {
  std::vector<Finding> found = findings::missing_codes(data, progress);
  if (std::optional<Finding> tails = findings::long_tails(data, nullptr)) found.push_back(std::move(*tails));
  return found;
}

}  // namespace kstep
