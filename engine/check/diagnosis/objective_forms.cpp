// The forms in which programs report their objective.
#include "engine/check/diagnosis/objective_forms.h"

#include <fmt/format.h>

namespace kstep::check {

std::array<std::pair<double, const char*>, 5> objective_factors(uint64_t n) {
  const double per_row = 1 / static_cast<double>(n);
  return {{{1, ""},
           {per_row, " per row"},
           {-1, " negated"},
           {-per_row, " negated and per row"},
           {0.5, " halved"}}};
}

std::optional<std::string> objective_form(const TracedState& after, const ReplayedPass& pass,
                                          const Float64Points& points, double offset) {
  std::optional<std::string> found;
  const auto attempt = [&](double total, double tolerance, const std::string& words) {
    for (const auto& [factor, form] : objective_factors(points.n)) {
      const double error = std::abs(after.record.objective.value() - factor * total);
      if (found || !(error <= after.objective_uncertainty + std::abs(factor) * tolerance)) continue;
      found = words + (words.empty() || *form == '\0' ? "" : ",") + form;
    }
  };
  const auto n = static_cast<double>(points.n);
  const double tolerance = pass.objective_tolerance;
  attempt(pass.objective + n * offset, tolerance, "");
  if (offset != 0) return found;
  if (after.model.is_mixture()) {
    attempt(pass.objective + n * static_cast<double>(points.d) * kLogTwoPi / 2, tolerance, " without the 2π");
    return found;
  }
  double scatter = 0;
  double misplacement = 0;  // what is added by measuring from the record's means, and not from the right ones
  for (size_t c = 0; c < pass.clusters.size(); ++c) {
    const Moments& rows = pass.clusters[c].rows;
    for (size_t j = 0; j < points.d; ++j) scatter += rows.squares(j);
    if (rows.mass > 0) misplacement += rows.mass * squared_distance(rows.mean, after.model.mean(c));
  }
  for (const double total : {scatter, scatter + misplacement}) {
    attempt(total * points.unit * points.unit, tolerance, " measured from the new means");
  }
  attempt(pass.distances, tolerance * pass.distances / pass.objective, " a sum of plain distances");
  return found;
}

std::optional<std::string> guarded_objective_form(const TracedState& after, const ReplayedPass& pass) {
  if (pass.log_densities.empty()) return std::nullopt;
  std::vector<double> epsilons(std::begin(kDensityEpsilons), std::end(kDensityEpsilons));
  epsilons.insert(epsilons.end(), {1e-20, 1e-30, 1e-100, 1e-300});
  for (const double epsilon : epsilons) {
    const double least = std::log(epsilon);
    double clipped = 0;
    double added = 0;
    for (const double own : pass.log_densities) {
      clipped += std::max(own, least);
      added += std::max(own, least) + std::log1p(std::exp(-std::abs(own - least)));
    }
    for (const auto& [total, words] : {std::pair(clipped, "clipped at"), {added, "increased by"}}) {
      for (const auto& [factor, form] : objective_factors(pass.log_densities.size())) {
        if (std::abs(after.record.objective.value() - factor * total) <=
            after.objective_uncertainty + std::abs(factor) * pass.objective_tolerance)
          return fmt::format(" of densities {} {:.2g}{}{}", words, epsilon, *form == '\0' ? "" : ",", form);
      }
    }
  }
  return std::nullopt;
}

}  // namespace kstep::check
