// The part of a fit's report that needs another pass over the points.
#include "engine/results/report.h"

namespace kstep {

void compare_with_classes(FitReport& report, const KnownClasses& classes, FitContext& fit_context) {
  const Model& model = *report.outcome.last->model;
  const std::vector<uint16_t> clusters = fit_context.backend.label(model).clusters;
  report.adjusted_rand_index = adjusted_rand_index(classes.of_points, clusters);
  report.contingency = contingency_of(classes.names, classes.of_points, clusters, model.k());
}

}  // namespace kstep
