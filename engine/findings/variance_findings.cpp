// The findings about clusters that are too narrow: for float32, for the regularisation, or for a Gaussian.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "engine/analysis/incidents.h"
#include "engine/base/text.h"
#include "engine/data/linalg.h"
#include "engine/findings/detectors.h"

namespace kstep::findings {
namespace {

// A cluster is blurred if float32 has fewer steps than this to its standard deviation.
constexpr double kFewestSteps = 100;

double float_step_at(double stored) { return 0x1p-24 * std::abs(stored); }

// How many steps of float32 make up a cluster's spread, in the column where they are fewest. A mixture needs
// each column's own spread, and k-means only the clusters' radius.
std::pair<double, size_t> coarsest_column(const Step& last, size_t c, const Dataset& data) {
  const Model& model = *last.model;
  std::pair<double, size_t> coarsest{INFINITY, 0};
  for (size_t j = 0; j < model.d; ++j) {
    const double variance =
        model.is_mixture() ? model.covariance(c, j, j) : last.sums->objective / static_cast<double>(data.n());
    if (model.mean(c)[j] != 0)
      coarsest = std::min(coarsest, {std::sqrt(variance) / float_step_at(model.mean(c)[j]), j});
  }
  return coarsest;
}

// Identical rows lose nothing to rounding.
bool differ_in_column(const std::vector<uint32_t>& points, size_t j, const Dataset& data) {
  const Feature& feature = data.features()[j];
  ColumnSpread spread;
  for (const uint32_t point : points) {
    const double value = feature.to_file(data.exact_point(point)[j]);
    spread.merge({.count = 1, .mean = value, .least = value, .most = value});
  }
  return points.size() > 1 && !is_constant(spread);
}

// A column that is a linear function of the others within component c, which must have ample rows to tell.
// It is the last one that has a large part in the direction of least variance.
std::optional<size_t> dependent_column(size_t c, const Step& last) {
  const size_t d = last.model->d;
  if (last.model->diagonal || last.sums->sizes[c] < 3 * d) return std::nullopt;
  const MatrixView scatter(&last.sums->scatters[c * d * d], d * d);
  Matrix correlations(d * d);
  for (size_t e = 0; e < d * d; ++e)
    correlations[e] = scatter[e] / std::sqrt(scatter[e / d * (d + 1)] * scatter[e % d * (d + 1)]);
  const Matrix vectors = spectrum_of(correlations, d).vectors;
  for (size_t j = d; j-- > 0;) {
    if (std::abs(vectors[(d - 1) * d + j]) > 0.1 / std::sqrt(d)) return j;
  }
  return std::nullopt;
}

// More regularisation would bound the likelihood, but leave the component on the same rows.
void add_collapse_remedy(Finding& finding, size_t c, const Step& last, const Dataset& data) {
  if (const std::optional<double> code = shared_code(c, last, data)) {
    finding.remedy = fmt::format("If {} stands for a missing value, declare it with {}.", shortest(*code),
                                 mention(Setting::missing, shortest(*code)));
    finding.actions = {{"Declare it missing", {{Setting::missing, shortest(*code)}}}};
    return;
  }
  const uint64_t rows = last.sums->sizes[c];
  finding.remedy = "Its likelihood depends on the regularisation more than on the rows. ";
  if (rows > data.d() && !leaving_out(finding.columns, data).empty() && !finding.columns.empty()) {
    finding.remedy +=
        fmt::format("A column with repeated values does not suit a Gaussian: leave {} out with {}.",
                    quoted(finding.columns), mention(Setting::exclude));
    finding.actions = leaving_out(finding.columns, data);
  } else {
    finding.remedy += rows == 1 ? "Check that row, or " : "Check those rows, or ";
    finding.remedy += last.model->k() > 1 ? "try more restarts or fewer components." : "fit fewer columns.";
  }
}

}  // namespace

std::optional<Finding> blurred_clusters(const Step& last, FitContext& fit_context) {
  constexpr size_t kMostPasses = 4;
  const Dataset& data = fit_context.data;
  Finding finding{.kind = FindingKind::precision,
                  .remedy = fmt::format("Fit with {}.", mention(Setting::precision, "double")),
                  .actions = {{"Use double precision", {{Setting::precision, "double"}}}}};
  size_t passes = 0;
  for (size_t c = 0; c < last.model->k(); ++c) {
    const auto [steps, j] = coarsest_column(last, c, data);
    if (steps >= kFewestSteps || last.sums->sizes[c] < 2) continue;
    if (finding.clusters.empty()) {
      if (++passes > kMostPasses) break;
      if (!differ_in_column(fit_context.backend.members(*last.model, c, kMostPoints, fit_context.progress), j,
                            data))
        continue;
      const Feature& feature = data.features()[j];
      finding.columns = {feature.name};
      finding.message =
          fmt::format("so far from most rows that single precision rounds {} by up to {} there.",
                      quote(feature.name), rounded(float_step_at(last.model->mean(c)[j]) * feature.step, 2));
    }
    finding.clusters.push_back(last.model->id(c));
  }
  if (finding.clusters.empty()) return std::nullopt;
  finding.message = named(finding.clusters, last) +
                    (finding.clusters.size() == 1 ? " is blurred: it lies " : " are blurred: they lie ") +
                    finding.message;
  return finding;
}

std::optional<Finding> dominant_regularisation(const Step& last, const Dataset& data) {
  constexpr double kLargePart = 0.25;
  const Model& model = *last.model;
  if (!model.is_mixture()) return std::nullopt;
  const double unit_squared = data.unit() * data.unit();
  Finding finding{FindingKind::reg_dominates};
  double largest_part = 0;
  double least_variance = INFINITY;  // of the rows themselves, in scaled units
  for (size_t c = 0; c < model.k(); ++c) {
    if (last.has(EventKind::empty, c) || last.has(EventKind::collapsed, c)) continue;
    for (size_t j = 0; j < model.d; ++j) {
      const double variance = model.covariance(c, j, j) * unit_squared;
      const double part = last.settings->reg / variance;
      const double own =
          last.sums->scatters[c * model.covariance_size() + (model.diagonal ? j : j * model.d + j)];
      // A start that was given need not have any regularisation in it.
      if (part < kLargePart || part > 1 + 1e-9 || own <= 0) continue;
      if (finding.clusters.empty() || finding.clusters.back() != model.id(c))
        finding.clusters.push_back(model.id(c));
      const std::string& name = data.features()[j].name;
      if (std::ranges::count(finding.columns, name) == 0) finding.columns.push_back(name);
      largest_part = std::max(largest_part, part);
      least_variance = std::min(least_variance, own * unit_squared);
    }
  }
  if (finding.clusters.empty()) return std::nullopt;
  finding.message = fmt::format(
      "{} {} up to {:.0f}% of {} variance in {} to the regularisation of {}, and not to the rows.",
      named(finding.clusters, last), finding.clusters.size() == 1 ? "owes" : "owe", 100 * largest_part,
      finding.clusters.size() == 1 ? "its" : "their", quoted(finding.columns), shortest(last.settings->reg));
  // The variance that was fitted may be that of several groups together, far above their own. So the advice
  // is four powers of ten below it.
  const std::string reg = fmt::format("1e{}", static_cast<int>(std::floor(std::log10(least_variance))) - 4);
  finding.remedy = "Lower it, as with " + mention(Setting::reg, reg);
  if (data.scale().kind == ScaleKind::none)
    finding.remedy += ", or use " + mention(Setting::scale, "standard");
  finding.remedy += '.';
  finding.actions = {{"Lower it to " + reg, {{Setting::reg, reg}}}};
  return finding;
}

std::optional<Finding> collapsed_components(const Step& last, FitContext& fit_context) {
  const Dataset& data = fit_context.data;
  Finding finding{FindingKind::collapsed};
  const Event* first = nullptr;
  for (const Event& condition : last.conditions) {
    if (condition.kind != EventKind::collapsed && condition.kind != EventKind::singular) continue;
    if (first == nullptr) first = &condition;
    if (std::ranges::count(finding.clusters, condition.cluster) == 0)
      finding.clusters.push_back(condition.cluster);
  }
  if (first == nullptr) return std::nullopt;

  for (const Feature& feature : data.features()) {
    if (feature.constant) finding.columns.push_back(feature.name);
  }
  const bool is_all = finding.clusters.size() == last.model->k();
  if (!finding.columns.empty() && finding.columns.size() < data.d() &&
      (is_all || finding.clusters.size() > 1)) {
    const bool is_one = finding.columns.size() == 1;
    finding.message = fmt::format(
        "{} {} the same in every row, so the components are flat there, and their likelihood "
        "mostly reflects the regularisation.",
        quoted(finding.columns), is_one ? "is" : "are");
    finding.remedy = fmt::format("Leave {} out with {}.", is_one ? "it" : "them", mention(Setting::exclude));
    finding.actions = leaving_out(finding.columns, data);
    return finding;
  }

  const size_t c = last.model->index_of(first->cluster).value();
  const Incident incident = incident_of(*first, last, data);
  finding.columns.clear();
  for (const size_t j : flat_columns(c, last, data)) finding.columns.push_back(data.features()[j].name);
  if (is_all && finding.columns.empty()) {
    if (const std::optional<size_t> j = dependent_column(c, last)) {
      finding.columns = {data.features()[*j].name};
      finding.message = fmt::format(
          "{} follows from the other columns, so the components are flat, and their likelihood mostly "
          "reflects the regularisation.",
          quoted(finding.columns));
      finding.remedy = fmt::format("Leave it out with {}.", mention(Setting::exclude));
      finding.actions = leaving_out(finding.columns, data);
      return finding;
    }
  }
  finding.points = fit_context.backend.members(*last.model, c, kMostPoints, fit_context.progress);
  finding.message = capitalised(incident.what) + '.';
  if (finding.clusters.size() > 1) {
    finding.message += fmt::format(" {} {} collapsed too.",
                                   named({finding.clusters.begin() + 1, finding.clusters.end()}, last),
                                   finding.clusters.size() == 2 ? "has" : "have");
  }
  add_collapse_remedy(finding, c, last, data);
  return finding;
}

}  // namespace kstep::findings
