// The information criteria, which compare mixtures of different sizes.
#include "engine/algorithms/information_criteria.h"

#include <cmath>

namespace kstep {
namespace {

size_t free_parameters(size_t k, size_t d, CovarianceKind kind) {
  const size_t triangle = d * (d + 1) / 2;
  const size_t covariances[] = {k * triangle, k * d, k, triangle};
  return k - 1 + k * d + covariances[static_cast<size_t>(kind)];
}

}  // namespace

InformationCriteria information_criteria(const Step& step, const Dataset& data) {
  const auto parameters =
      static_cast<double>(free_parameters(step.model->k(), data.d(), step.settings->covariance));
  const double deviance = -2 * step.measures.score.value();
  return {deviance + parameters * std::log(static_cast<double>(data.n())), deviance + 2 * parameters};
}

}  // namespace kstep
