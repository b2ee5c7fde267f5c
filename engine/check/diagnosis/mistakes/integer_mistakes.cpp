// Mistakes of a k-means that computes in integers: distances that overflow, and means that lose their
// fractions.
#include <fmt/format.h>

#include <algorithm>

#include "engine/base/text.h"
#include "engine/check/diagnosis/mistakes/families.h"
#include "engine/check/diagnosis/objective_forms.h"

namespace kstep::check {
namespace {

enum class Rounding { nearest, down, toward_zero };

double made_whole(double value, Rounding rounding) {
  return rounding == Rounding::nearest ? std::round(value)
         : rounding == Rounding::down  ? std::floor(value)
                                       : std::trunc(value);
}

bool has_whole_means(const TraceRecord& record) {
  return std::ranges::all_of(record.model.means, [](double mean) { return mean - std::floor(mean) == 0; });
}

// Makes each predicted mean whole. One that float32's rounding could tip either way goes the way of the
// trace, and so does one that near-ties could, if `allows_ties`.
void make_whole(Prediction& prediction, const Transition& step, Rounding rounding, bool allows_ties) {
  const size_t d = step.points.d;
  const Model right = step.units.to_trace(prediction.model);
  for (size_t at = 0; at < right.means.size(); ++at) {
    if (prediction.rounding.means[at] == HUGE_VAL) continue;
    const double unit = step.units.step[at % d];
    const double mean = right.means[at];
    const double wide = (prediction.rounding.means[at] - step.after.uncertainty.means[at]) * unit;
    const double leeway = 1e-9 + (allows_ties ? wide : std::min(wide, 1e-5 * std::abs(mean)));
    const double whole = std::clamp(step.after.record.model.means[at], made_whole(mean - leeway, rounding),
                                    made_whole(mean + leeway, rounding));
    prediction.model.means[at] = (whole - step.units.origin[at % d]) / unit;
    prediction.rounding.means[at] = 0.01 / unit;
  }
}

// The least and the greatest value of the data, as the program sees it. Empty unless all are whole numbers.
std::optional<std::pair<double, double>> whole_range(const Float64Points& points) {
  std::pair<double, double> range{HUGE_VAL, -HUGE_VAL};
  for (size_t at = 0; at < points.values.size(); ++at) {
    const double value = (points.values[at] - points.origin[at % points.d]) * points.unit;
    if (std::abs(value - std::round(value)) > 1e-6) return std::nullopt;
    range = {std::min(range.first, std::round(value)), std::max(range.second, std::round(value))};
  }
  return range;
}

// Whether the next record follows from `means`, but for being rounded to whole numbers.
bool leads_to_next(const StepContext& context, const Model& means) {
  const Transition& step = context.step;
  const TraceRecord record{step.units.to_trace(means)};
  const TracedState from(record, kExactDigits, step.units, step.points);
  RecordDigits digits = context.next->digits;
  digits.means.is_rounded = true;
  const TracedState next(*context.next, digits, step.units, step.points);
  const ReplayedPass pass = replay(step.points, from, next.record.labels);
  const Transition onward{.points = step.points, .units = step.units, .before = from, .after = next};
  return counts_agree(next.record, pass) && update_fits(onward, pass.clusters, context.update) &&
         (!next.record.objective || objective_form(next, pass, step.points));
}

Diagnosis integer_means(const std::string& message, const std::string& remedy) {
  return {{.cause = "integer-means", .message = message, .remedy = remedy, .half = Half::update}};
}

}  // namespace

Candidates overflowing_distances(const StepContext& context) {
  const std::optional<std::pair<double, double>> range = whole_range(context.step.points);
  if (!range) return {};
  const auto [least, most] = *range;
  const double longest = static_cast<double>(context.step.points.d) * (most - least) * (most - least);
  Candidates candidates;
  const auto add = [&](const Overflow& type, const char* what) {
    Mistake mistake{.cause = "integer-overflow",
                    .message = fmt::format("the means match distances whose {} in {}int{}", what,
                                           type.is_signed ? "" : "u", type.bits),
                    .remedy = "Convert the rows and the means to floating point before they are subtracted.",
                    .half = Half::assignment,
                    .assign_rule = {.distance = Distance::overflowing, .overflow = type}};
    candidates.push_back(mistake);
    if (!has_whole_means(context.step.after.record)) return;
    mistake.message += ", and are cut to whole numbers";
    mistake.change_update = [](Prediction& prediction, const StepContext& at) {
      make_whole(prediction, at.step, Rounding::toward_zero, false);
    };
    candidates.push_back(mistake);
  };
  for (const int bits : {8, 16, 32}) {
    for (const bool is_signed : {false, true}) {
      const double limit = std::ldexp(1.0, is_signed ? bits - 1 : bits);
      if (most >= limit || least < (is_signed ? -limit : 0)) continue;
      if ((most - least) * (most - least) >= limit)
        add({bits, is_signed, Overflow::Reach::squares}, "squares overflow");
      if (!is_signed || most - least >= limit)
        add({bits, is_signed, Overflow::Reach::differences}, "differences wrap around");
      if (longest >= limit) add({bits, is_signed, Overflow::Reach::sum}, "sums overflow");
    }
  }
  return candidates;
}

std::optional<Diagnosis> diagnose_integer_means(const StepContext& context) {
  const Transition& step = context.step;
  if (!has_whole_means(step.after.record) || step.after.digits.means.is_rounded ||
      !counts_agree(step.after.record, context.right))
    return std::nullopt;
  UpdateRule update = context.update;
  update.ignores_empty = true;
  const Prediction right = predict(step, context.right.clusters, update);
  const bool is_off = compare_models(step, right, step.after.model).match == Match::off;

  // The means that differ by more than their printed decimals could hide. A step that is within tolerance
  // needs several, since a tie that is broken the other way can make a few means whole.
  const int decimals = step.after.digits.means.decimals;
  const double hidden = decimals > 0 ? std::max(0.5 * std::pow(10, -decimals), 1e-3) : 1e-3;
  size_t changed = 0;
  for (size_t at = 0; at < right.model.means.size(); ++at) {
    const double change =
        std::abs(step.after.model.means[at] - right.model.means[at]) * step.units.step[at % step.points.d];
    const bool has_fraction_bits = std::abs(step.after.record.model.means[at]) < 1e5;
    changed +=
        change > hidden && right.rounding.means[at] != HUGE_VAL && (is_off || has_fraction_bits) ? 1 : 0;
  }
  if (changed < (is_off ? 1 : 6)) return std::nullopt;

  const auto fits = [&](Rounding rounding, bool allows_ties) {
    Prediction whole = right;
    make_whole(whole, step, rounding, allows_ties);
    return compare_models(step, whole, step.after.model).match != Match::off;
  };
  const std::string remedy =
      "Keep the means and their division in floating point, even if the data is in integers.";
  const auto is_cut = [&](bool allows_ties) {
    return !fits(Rounding::nearest, allows_ties) &&
           (fits(Rounding::down, allows_ties) || fits(Rounding::toward_zero, allows_ties));
  };
  if (is_cut(false) || is_cut(true)) return integer_means("the means are cut to whole numbers", remedy);
  if (!fits(Rounding::nearest, true)) return std::nullopt;

  // Printing rounds to the nearest too. Only decimals, or the next record, can show that the program uses
  // these means.
  Diagnosis rounded = integer_means("the means are rounded to whole numbers", remedy);
  if (decimals > 0) return rounded;
  if (!is_off) return std::nullopt;
  if (context.next != nullptr) {
    const bool uses_whole = leads_to_next(context, step.after.model);
    if (uses_whole != leads_to_next(context, right.model))
      return uses_whole ? std::optional(rounded) : std::nullopt;
  }
  return integer_means(rounded.mistake.message + ", or are only printed so, which the trace does not show",
                       remedy + " If they are, print their decimals.");
}

}  // namespace kstep::check
