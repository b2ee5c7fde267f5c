// The formulas of an iteration, with the numbers of the step that is shown.
#include "app/scene/formulas.h"

#include <fmt/format.h>

#include "app/scene/chart/axis.h"
#include "app/scene/scene.h"
#include "engine/base/text.h"

namespace kstep {
namespace {

std::string number(double value, int digits) { return with_minus_signs(rounded(value, digits)); }

// In the units of the axes.
std::string point_text(std::span<const double> mean, double factor, const View& view, const Dataset& data) {
  std::vector<std::string> parts;
  for (size_t j = 0; j < std::min<size_t>(mean.size(), 2); ++j) {
    const Feature& feature = data.features()[j];
    const bool is_standardised = view.shows(Layer::standard_units) && can_be_standardised(feature);
    parts.push_back(number(factor * (is_standardised ? (mean[j] - feature.mean) / std::sqrt(feature.variance)
                                                     : feature.to_file(mean[j])),
                           3));
  }
  return mean.size() == 1 ? parts[0] : "(" + join(parts, "; ") + (mean.size() > 2 ? "; …)" : ")");
}

std::vector<Formula> kmeans_formulas(const Step& step, size_t c, const View& view, const Dataset& data) {
  Formula assign{"Assign", {R"($z_i = \argmin_j ‖x_i − μ_j‖^2$)"}, step.phase == Phase::assign};
  Formula update{"Update", {"$μ_j = ∑_{z_i = j} x_i / n_j$"}, step.phase == Phase::update};
  const size_t id = step.model->id(c);
  if (assign.lit)
    assign.numbers = {
        fmt::format("$n_{{{}}}$ = {} of {}", id, grouped(step.sums->sizes[c]), counted(data.n(), "point"))};
  if (update.lit) {
    const uint64_t size = step.sums->sizes[c];
    const bool moves = size > 0 && !step.model->frozen(c);
    update.numbers = {
        fmt::format("$μ_{{{}}}$ = {}", id,
                    point_text(step.model->mean(c), moves ? static_cast<double>(size) : 1, view, data))};
    if (moves) {
      update.numbers[0] += " / " + grouped(size);
      update.numbers.push_back("     = " + point_text(step.model->mean(c), 1, view, data));
    }
  }
  if (step.objective)
    (assign.lit ? assign : update)
        .numbers.push_back("inertia $= ∑_i ‖x_i − μ_{z_i}‖^2$ = " + number(*step.objective, 6));
  return {assign, update};
}

// A covariance matrix is C, because a capital sigma cannot be told from the sign of a sum.
std::string covariance_formula(const Settings& settings) {
  const char* const formulas[] = {R"($C_j = ∑_i r_{ij} (x_i − μ_j)(x_i − μ_j)^\top / n_j$)",
                                  "$σ_{jm}^2 = ∑_i r_{ij} (x_{im} − μ_{jm})^2 / n_j$",
                                  "$σ_j^2 = ∑_i r_{ij} ‖x_i − μ_j‖^2 / (d n_j)$",
                                  R"($C = ∑_{ij} r_{ij} (x_i − μ_j)(x_i − μ_j)^\top / n$)"};
  std::string formula = formulas[static_cast<size_t>(settings.covariance)];
  if (settings.reg > 0)
    formula += " + " + chart_number(settings.reg) + (is_diagonal(settings.covariance) ? "" : " $I$");
  return formula;
}

// The covariance of component j, in the symbols of `covariance_formula`.
const char* covariance_symbol(CovarianceKind kind) {
  const char* const symbols[] = {"C_j", R"(\text{diag} σ_j^2)", "σ_j^2 I", "C"};
  return symbols[static_cast<size_t>(kind)];
}

std::vector<Formula> em_formulas(const Step& step, size_t c, const View& view, const Dataset& data) {
  const std::string weighted_density =
      fmt::format("π_j N(x_i | μ_j, {})", covariance_symbol(step.settings->covariance));
  Formula expect{"E-step: the responsibilities",
                 {"$r_{ij} = " + weighted_density + " / p(x_i)$", "$p(x_i) = ∑_j " + weighted_density + "$"},
                 step.phase == Phase::assign};
  Formula maximize{"M-step: the parameters",
                   {"$n_j = ∑_i r_{ij}      π_j = n_j / n$", "$μ_j = ∑_i r_{ij} x_i / n_j$",
                    covariance_formula(*step.settings)},
                   step.phase == Phase::update};
  const size_t id = step.model->id(c);
  if (expect.lit) {
    expect.numbers = {fmt::format("$n_{{{0}}} = ∑_i r_{{i{0}}}$ = {1}", id, number(step.sums->masses[c], 4)),
                      R"($∑_i \log p(x_i)$ = )" + number(step.objective.value(), 6)};
  }
  if (maximize.lit) {
    maximize.numbers = {fmt::format("$π_{{{}}}$ = {} / {} = {}", id, number(step.sums->masses[c], 4),
                                    grouped(data.n()), number(step.model->weights[c], 3)),
                        fmt::format("$μ_{{{}}}$ = {}", id, point_text(step.model->mean(c), 1, view, data))};
  }
  return {expect, maximize};
}

}  // namespace

std::vector<Formula> formulas_of(const Step& step, const View& view, const Dataset& data) {
  if (view.picks > 0) {
    return {{.name = "Pick",
             .lines = {"$P(x) = D(x)^2 / ∑_i D(x_i)^2$", R"($D(x) = \min_j ‖x − μ_j‖$)"},
             .lit = true,
             .numbers = {counted(step.model->k(), "centroid") + " so far"}}};
  }
  const size_t c =
      step.model
          ->index_of(view.selected.value_or(step.conditions.empty() ? SIZE_MAX : step.conditions[0].cluster))
          .value_or(0);
  switch (step.stage) {
    case Stage::kmeans: return kmeans_formulas(step, c, view, data);
    case Stage::em: return em_formulas(step, c, view, data);
  }
  std::abort();
}

}  // namespace kstep
