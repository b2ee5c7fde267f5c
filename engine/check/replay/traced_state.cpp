// Prepares the data and a trace's records for a replay, and checks the invariants of a record.
#include "engine/check/replay/traced_state.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "engine/base/memory.h"
#include "engine/base/text.h"
#include "engine/check/replay/replay.h"
#include "engine/data/survey.h"

namespace kstep::check {
namespace {

std::optional<size_t> first_indefinite(const Model& model) {
  for (size_t c = 0; c < model.weights.size(); ++c) {
    if (!cholesky(model.covariance(c), model.d)) return c;
  }
  return std::nullopt;
}

bool is_near_data(const Model& model) {
  return std::ranges::all_of(model.means, [](double value) { return std::abs(value) <= kMaxStored; });
}

bool has_proper_weights(const Model& model) {
  return std::ranges::all_of(model.weights,
                             [](double weight) { return weight >= 0 && std::isfinite(weight); }) &&
         (!model.is_mixture() || std::ranges::max(model.weights) > 0);
}

// Bounds the error of scaling column `j` in float32. It allows a few roundings, which is what blockwise sums
// make, plus twice the error that a plain float32 loop really makes in standardising the column.
ScalingError scaling_error(const Float64Points& points, size_t j, const Dataset& data) {
  const double offset = data.file_to_scaled().offsets[j];
  const double divisor = data.file_to_scaled().divisors[j];
  const double size = std::abs(offset / divisor);
  // Float32 cannot hold this column, so the program did not use it.
  if (!(kFloat32Roundoff * size < 1e-3)) return {};
  const auto n = static_cast<double>(points.n);
  const double roundoff = kFloat32Roundoff * (4 + std::log2(n));
  double shift = roundoff * (size + 1);
  double stretch = roundoff + kFloat32Roundoff * size;
  if (points.is_standardised) {
    const auto value = [&](uint64_t i) {
      return static_cast<float>(offset + divisor * points.unit * (points.row(i)[j] - points.origin[j]));
    };
    float sum = 0;
    for (uint64_t i = 0; i < points.n; ++i) sum += value(i);
    const auto mean = static_cast<float>(sum / n);
    float squares = 0;
    for (uint64_t i = 0; i < points.n; ++i) squares += (value(i) - mean) * (value(i) - mean);
    shift += 2 * std::abs((mean - offset) / divisor);
    // A constant column is not divided by its standard deviation, so a large error here is not rounding.
    const double error = std::abs(std::sqrt(squares / n) / divisor - 1);
    if (error < 0.5) stretch += 2 * error;
  }
  return {std::fmin(shift, kMostDrift) / points.unit, std::fmin(stretch, kMostDrift)};
}

}  // namespace

Float64Points::Float64Points(const Dataset& data, std::span<const uint64_t> chosen, Progress& job)
    : n(chosen.size()), d(data.d()), unit(data.unit()), centre(d), names(data.names()), progress(job) {
  for (size_t j = 0; j < d; ++j) {
    origin.push_back(data.features()[j].to_stored(data.file_to_scaled().offsets[j]));
    deviation.push_back(data.features()[j].deviation);
    is_constant.push_back(data.features()[j].constant);
  }
  for (const uint64_t point : chosen) {
    const std::vector<double> coordinates = data.exact_point(point);
    values.insert(values.end(), coordinates.begin(), coordinates.end());
  }
}

Float64Points::Float64Points(const Dataset& data, Progress& job) : Float64Points(data, {}, job) {
  n = data.n();
  require_memory(n * (d * sizeof(double) + 32), "checking " + counted(n, "point"));
  progress.begin("Preparing the points", data.table().rows);
  values = data.exact_points(progress);
  for (size_t at = 0; at < values.size(); ++at) centre[at % d] += values[at] / static_cast<double>(n);
  std::vector<double> sample(std::min<uint64_t>(n, 4096));
  for (size_t j = 0; j < d && !repeats; ++j) {
    for (size_t i = 0; i < sample.size(); ++i) sample[i] = row(i * n / sample.size())[j];
    std::ranges::sort(sample);
    repeats =
        10 * static_cast<size_t>(sample.end() - std::unique(sample.begin(), sample.end())) > sample.size();
  }
  is_standardised = data.file_to_scaled().kind == ScaleKind::standard;
  for (size_t j = 0; j < d && data.file_to_scaled().kind != ScaleKind::none; ++j) {
    scaling_errors.push_back(scaling_error(*this, j, data));
  }
}

TracedState::TracedState(const TraceRecord& from, const RecordDigits& shown, const Units& units,
                         const Float64Points& points)
    : record(from),
      digits{.means = shown.means,
             .weights = shown.weights.or_those_of(shown.means),
             .covariances = shown.covariances.or_those_of(shown.means),
             .objective = shown.objective.or_those_of(shown.means)},
      model(units.to_stored(from.model)),
      uncertainty(from.model),
      objective_uncertainty(digits.objective.uncertainty(from.objective.value_or(0))),
      float32_origin(points.origin),
      float32_centre(digits.means.is_float32() ? points.centre : std::vector<double>(points.d)) {
  for (double& value : uncertainty.means) value = digits.means.uncertainty(value);
  for (double& value : uncertainty.weights) value = digits.weights.uncertainty(value);
  for (double& value : uncertainty.covariances) value = digits.covariances.uncertainty(value);
  uncertainty = units.lengths_to_stored(std::move(uncertainty));
  for (size_t j = 0; j < points.d; ++j) {
    const bool is_lost = kFloat32Roundoff * std::abs(points.origin[j]) > 1e-3 * points.deviation[j];
    if (is_lost && !digits.means.is_float32()) float32_origin[j] = 0;
  }
}

void TracedState::make_lenient(const Float64Points& points) {
  is_lenient = true;
  float32_centre = points.centre;
  const std::vector<ScalingError>& errors = points.scaling_errors;
  if (errors.empty()) return;
  const size_t d = points.d;
  for (size_t at = 0; at < model.means.size(); ++at) {
    const ScalingError& error = errors[at % d];
    uncertainty.means[at] += error.shift + error.stretch * std::abs(model.means[at] - points.origin[at % d]);
  }
  for (size_t at = 0; at < model.covariances.size(); ++at) {
    uncertainty.covariances[at] +=
        (errors[at / d % d].stretch + errors[at % d].stretch) * std::abs(model.covariances[at]);
  }
}

std::vector<std::string> broken_invariants(const TracedState& state, const Float64Points& points,
                                           bool is_start) {
  const Model& model = state.model;
  const TraceRecord& record = state.record;
  std::vector<std::string> broken;
  if (std::string clause = first_not_finite(record); !clause.empty()) return {std::move(clause)};
  if (!is_near_data(model)) broken.emplace_back("a mean lies over 1e16 standard deviations from the data");
  if (!has_proper_weights(model)) broken.emplace_back("a weight is negative, or all are zero");
  if (const std::optional<size_t> c = first_indefinite(model)) {
    broken.push_back(fmt::format("covariance {} is not positive definite", *c));
  }
  // A start's weights need only be in proportion, and no assignment comes before it.
  if (is_start) return broken;

  const int64_t rows = std::accumulate(record.sizes.begin(), record.sizes.end(), int64_t{0});
  if (!record.sizes.empty() && rows != static_cast<int64_t>(points.n)) {
    broken.push_back(fmt::format("the sizes add up to {} and not to {}", rows, points.n));
  }
  const auto strays = std::ranges::count_if(
      record.labels, [&](int32_t label) { return label < 0 || static_cast<size_t>(label) >= model.k(); });
  if (strays > 0) {
    broken.push_back(fmt::format("{} outside 0 to {}",
                                 counted(strays, "label") + (strays == 1 ? " lies" : " lie"), model.k() - 1));
  }
  return broken;
}

bool is_usable(const Model& model) {
  return is_near_data(model) && has_proper_weights(model) && !first_indefinite(model) &&
         std::ranges::all_of(model.covariances, [](double value) { return std::isfinite(value); });
}

bool is_singular_as_printed(const TracedState& state) {
  constexpr int kDecimalsOfPrintf = 6;
  if (!state.model.is_mixture() || state.digits.covariances.decimals > kDecimalsOfPrintf ||
      is_usable(state.model))
    return false;
  Model widened = state.model;
  const size_t d = widened.d;
  // Each number's uncertainty is added to the variance of its row, which outweighs any rounding.
  for (size_t at = 0; at < widened.covariances.size(); ++at) {
    widened.covariances[at - at % d + at / d % d] += state.uncertainty.covariances[at];
  }
  return is_usable(widened);
}

std::string first_not_finite(const TraceRecord& record) {
  const Model& model = record.model;
  const auto words = [](double value) { return std::isnan(value) ? "NaN" : "infinite"; };
  for (const auto& [name, values] : {std::pair("mean", &model.means), std::pair("weight", &model.weights),
                                     std::pair("covariance", &model.covariances)}) {
    const auto bad = std::ranges::find_if(*values, [](double value) { return !std::isfinite(value); });
    if (bad == values->end()) continue;
    return fmt::format("{} {} is {}", name, (bad - values->begin()) * model.k() / values->size(),
                       words(*bad));
  }
  if (std::isfinite(record.objective.value_or(0))) return "";
  return fmt::format("the objective is {}", words(*record.objective));
}

}  // namespace kstep::check
