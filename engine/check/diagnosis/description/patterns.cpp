// Finds the smallest region of a field that holds all its wrong numbers, and a simple rule that gives them.
#include "engine/check/diagnosis/description/patterns.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "engine/base/text.h"

namespace kstep::check {
namespace {

using Field = Difference::Field;

// A rule must bring the numbers this many times nearer to the trace's than the right ones are.
constexpr double kRuleCloser = 10;
// A rule with a fitted number must also be so close that the odds against chance are this high.
constexpr double kRuleOdds = 1000;

// One number of the field, in the trace's units.
struct Entry {
  bool is_off() const { return !(std::abs(traced - right) <= tolerance); }
  bool is_unchanged() const { return traced == before; }

  size_t index = 0;  // in the flattened field
  size_t cluster = 0;
  size_t row = 0;  // of a covariance; otherwise the same as `column`
  size_t column = 0;
  double traced = 0;
  double right = 0;
  double before = 0;
  double tolerance = 0;
  double mass = 0;  // of its cluster
};

using Entries = std::vector<Entry>;
using Formula = std::function<double(const Entry&)>;

// Some of a field's numbers, and how a sentence names them.
struct Region {
  std::string says(const std::string& singular, const std::string& plural,
                   const std::string& rest = "") const {
    return fmt::format("{} {}{}", subject, is_plural ? plural : singular, rest);
  }
  std::string is(const std::string& rest) const { return says("is ", "are ", rest); }

  std::string subject;
  bool is_plural = true;
  Entries entries;
};

// Leaves out the numbers of empty clusters, which may have any value.
Entries entries_of(Field field, const StepComparison& comparison) {
  const Transition& step = comparison.step;
  const size_t d = step.points.d;
  const auto member = field == Field::means     ? &Model::means
                      : field == Field::weights ? &Model::weights
                                                : &Model::covariances;
  const std::vector<double> right = step.units.to_trace(comparison.prediction.model).*member;
  const size_t each = right.size() / step.after.model.k();
  Entries entries;
  for (size_t at = 0; at < right.size(); ++at) {
    Entry entry{.index = at,
                .cluster = at / each,
                .row = field == Field::covariances ? at / d % d : at % each,
                .column = at % each % d,
                .traced = (step.after.record.model.*member)[at],
                .right = right[at],
                .before = (step.before.record.model.*member)[at],
                .tolerance = (comparison.prediction.rounding.*member)[at],
                .mass = comparison.pass.clusters[at / each].rows.mass};
    if (field == Field::covariances && entry.row == entry.column) {
      // A wrong step does not show whether the program adds the usual number to its variances.
      entry.tolerance += comparison.update.reg_leeway == HUGE_VAL
                             ? comparison.update.reg / step.points.unit / step.points.unit
                             : 0;
    }
    if (field != Field::weights) entry.tolerance *= step.units.step[entry.column];
    if (field == Field::covariances) entry.tolerance *= step.units.step[entry.row];
    if (entry.tolerance != HUGE_VAL && entry.mass >= kEmptyMass) entries.push_back(entry);
  }
  return entries;
}

Entries those(Entries entries, const std::function<bool(const Entry&)>& is_kept) {
  std::erase_if(entries, [&](const Entry& entry) { return !is_kept(entry); });
  return entries;
}

std::string singular_of(Field field) {
  const std::string& plural = name_of(field, kFieldNames);
  return plural.substr(0, plural.size() - 1);
}

// The regions that hold all of `off`: the whole field, and then smaller ones.
std::vector<Region> regions_of(Field field, const Entries& all, const Entries& off,
                               const Float64Points& points) {
  const std::string& plural = name_of(field, kFieldNames);
  std::vector<Region> regions = {{"every " + singular_of(field), false, all}};
  const auto add = [&](const std::string& subject, bool is_plural,
                       const std::function<bool(const Entry&)>& holds) {
    Entries inside = those(all, holds);
    if (inside.size() < regions.back().entries.size() && std::ranges::all_of(off, holds))
      regions.push_back({subject, is_plural, std::move(inside)});
  };
  std::set<size_t> clusters;
  std::set<size_t> columns;
  for (const Entry& entry : off) {
    clusters.insert(entry.cluster);
    columns.insert(entry.column);
  }
  if (field == Field::covariances) {
    add("the covariances off the diagonal", true,
        [](const Entry& entry) { return entry.row != entry.column; });
    add("the variances", true, [](const Entry& entry) { return entry.row == entry.column; });
    add("the covariances above the diagonal", true,
        [](const Entry& entry) { return entry.row < entry.column; });
    add("the covariances below the diagonal", true,
        [](const Entry& entry) { return entry.row > entry.column; });
  }
  std::vector<std::string> names;
  names.reserve(columns.size());
  for (const size_t j : columns) names.push_back(quote(points.names[j]));
  const std::string in_columns =
      field == Field::means && columns.size() < points.d ? " in " + listed(names) : "";
  if (!in_columns.empty())
    add("the means" + in_columns, true, [&](const Entry& entry) { return columns.contains(entry.column); });
  const std::string some = fmt::format("{} {}", clusters.size() == 1 ? singular_of(field) : plural,
                                       listed(std::vector(clusters.begin(), clusters.end())));
  add(some + in_columns, clusters.size() > 1, [&](const Entry& entry) {
    return clusters.contains(entry.cluster) && (in_columns.empty() || columns.contains(entry.column));
  });
  return regions;
}

// Whether `formula` gives the traced numbers. `stretch` is the factor by which it magnifies their tolerances.
bool gives(const Entries& entries, const Formula& formula, double stretch, double closer = kRuleCloser) {
  double gap = 0;
  double right_gap = 0;
  for (const Entry& entry : entries) {
    gap = std::max(gap, tolerances_used(
                            {.traced = entry.traced, .right = formula(entry), .tolerance = entry.tolerance}));
    right_gap = std::max(
        right_gap,
        tolerances_used({.traced = entry.traced, .right = entry.right, .tolerance = entry.tolerance}));
  }
  return gap <= 2 * std::max(1.0, std::abs(stretch)) && gap * closer <= right_gap;
}

// The number p for which base + p × direction gives the traced numbers, by least squares. One wrong number
// would fit any rule, so it takes two.
std::optional<double> fitted(const Entries& entries, const Formula& base, const Formula& direction) {
  const auto confirmations = static_cast<double>(std::ranges::count_if(entries, &Entry::is_off) - 1);
  if (confirmations < 1) return std::nullopt;
  const double closer = std::max(kRuleCloser, std::pow(kRuleOdds, 1 / confirmations));
  double along = 0;
  double length = 0;
  double stretch = 1;
  for (const Entry& entry : entries) {
    if (entry.tolerance == 0) continue;
    along += direction(entry) / entry.tolerance * (entry.traced - base(entry)) / entry.tolerance;
    length += std::pow(direction(entry) / entry.tolerance, 2);
  }
  const double p = along / length;
  const Entry& largest =
      *std::ranges::max_element(entries, {}, [](const Entry& entry) { return std::abs(entry.right); });
  if (largest.right != 0) stretch = largest.traced / largest.right;
  // The roundest number that will do is the likeliest.
  for (const int digits : {1, 2, 3, 17}) {
    const double round = to_number(fmt::format("{:.{}g}", p, digits)).value_or(p);
    const auto formula = [&](const Entry& entry) { return base(entry) + round * direction(entry); };
    if (gives(entries, formula, stretch, closer)) return round;
  }
  return std::nullopt;
}

double zero(const Entry& /*entry*/) { return 0; }

// "2.0 times too large", with as many digits as show how the factor differs from 1.
std::string times(double factor) {
  if (factor < 0) return fmt::format("{:.3g} times the right value", factor);
  const double ratio = std::max(factor, 1 / factor);
  const int decimals = std::clamp(2 - static_cast<int>(std::floor(std::log10(ratio - 1))), 1, 9);
  std::string text = fmt::format("{:.{}f}", ratio, decimals);
  while (text.ends_with('0') && !text.ends_with(".0")) text.pop_back();
  return fmt::format("{} times too {}", text, factor > 1 ? "large" : "small");
}

std::string by(double offset) {
  return fmt::format("{:.4g} too {}", std::abs(offset), offset > 0 ? "large" : "small");
}

std::optional<Pattern> unchanged_rule(Field field, const Region& region, bool is_whole) {
  if (!std::ranges::all_of(region.entries, &Entry::is_unchanged)) return std::nullopt;
  if (field != Field::means)
    return Pattern{region.says("stays", "stay", " as in the record before"), true,
                   "Check that the update stores its result."};
  if (!is_whole)
    return Pattern{region.says("never moves", "never move"), true, "Check the bounds of the update's loops."};
  return Pattern{"no mean has moved", true,
                 "Record the means after the update, not before it, and copy them to the host first. Check "
                 "too that the update runs."};
}

// The rules for means that are sums divided by the wrong count.
std::optional<std::string> count_rule(const Region& region) {
  const auto sum = [](const Entry& entry) { return entry.right * entry.mass; };
  if (const std::optional<double> p = fitted(region.entries, zero, sum)) {
    return region.is(std::abs(*p - 1) < 1e-3
                         ? "a sum that was never divided"
                         : fmt::format("a sum divided by {:.4g}, and not by its count", 1 / *p));
  }
  // traced × (mass + p) = right × mass
  const auto per_row = [](const Entry& entry) { return -entry.traced / entry.mass; };
  if (const std::optional<double> p = fitted(region.entries, &Entry::right, per_row)) {
    return region.is(
        fmt::format("a sum divided by its count {} {:.3g}", *p > 0 ? "plus" : "minus", std::abs(*p)));
  }
  return std::nullopt;
}

std::optional<std::string> formula_rule(Field field, const Region& region) {
  const Entries& entries = region.entries;
  if (std::ranges::all_of(entries, [](const Entry& entry) { return entry.traced == 0; }))
    return region.is("zero");
  if (const std::optional<double> p = fitted(entries, zero, &Entry::right)) return region.is(times(*p));
  if (const std::optional<double> p = fitted(entries, &Entry::right, [](const Entry&) { return 1; }))
    return region.is(by(*p));
  const auto move = [](const Entry& entry) { return entry.right - entry.before; };
  if (const std::optional<double> p = fitted(entries, &Entry::before, move); p && std::abs(*p) > 0.1) {
    return region.says("moves", "move", fmt::format(" {:.3g} times as far as the update should", *p));
  }
  if (field == Field::means) return count_rule(region);
  if (field != Field::covariances) return std::nullopt;
  // The program may add more to its variances than kstep does, before or after the mistake.
  Entries loose = entries;
  for (Entry& entry : loose) entry.tolerance += entry.row == entry.column ? 0.01 * std::abs(entry.right) : 0;
  if (const std::optional<double> p = fitted(loose, zero, &Entry::right))
    return region.is("about " + times(*p));
  const double least = std::ranges::min(those(entries, &Entry::is_off), {}, &Entry::right).right;
  const auto root = [](const Entry& entry) {
    return std::copysign(std::sqrt(std::abs(entry.right)), entry.right);
  };
  if (gives(entries, root, 1 / std::sqrt(std::abs(least))))
    return "the covariances hold standard deviations in place of variances";
  return std::nullopt;
}

// The entries from some index on that keep their old values, as when a kernel has fewer threads than the
// field has numbers. The entries before them may be wrong too, for the same reason.
std::optional<Pattern> unchanged_tail(Field field, const Entries& all, size_t each) {
  const Entries tail(std::ranges::find_if_not(all.rbegin(), all.rend(), &Entry::is_unchanged).base(),
                     all.end());
  const Entries off = those(tail, &Entry::is_off);
  if (off.size() < 2 || tail.size() == all.size()) return std::nullopt;
  // The entries just before the first wrong one may have had no reason to move.
  const size_t warp_start = off[0].index / 32 * 32;
  const size_t first = warp_start >= tail[0].index ? warp_start : off[0].index;
  if (first % 32 != 0 && all.back().index + 1 - tail[0].index == each)
    return std::nullopt;  // just the last cluster
  return Pattern{
      fmt::format("the {} from entry {} on never {}", name_of(field, kFieldNames), first,
                  field == Field::means ? "move" : "change"),
      true,
      fmt::format(
          "Only {} of the {} numbers are written. Look for a loop that ends early, or for a guard such as "
          "tid < k * d in a block of {} threads, which needs a loop that strides by the block's size.",
          first, all.back().index + 1, first)};
}

// Whether each cluster's numbers are right but for a factor of its own.
bool has_own_factors(const Entries& all, const Entries& off) {
  size_t confirmations = 0;
  for (size_t c = off.front().cluster; c <= off.back().cluster; ++c) {
    const Entries own = those(all, [&](const Entry& entry) { return entry.cluster == c; });
    std::set<double> values;
    for (const Entry& entry : those(own, &Entry::is_off)) values.insert(entry.right);
    if (values.empty()) continue;
    if (!fitted(own, zero, &Entry::right)) return false;
    confirmations += values.size() - 1;
  }
  return confirmations >= 2;
}

}  // namespace

std::optional<Pattern> pattern_in(Field field, const StepComparison& comparison) {
  const Entries all = entries_of(field, comparison);
  const Entries off = those(all, &Entry::is_off);
  if (off.empty()) return std::nullopt;
  const size_t d = comparison.step.points.d;
  const size_t each = field == Field::means ? d : field == Field::weights ? 1 : d * d;
  if (std::optional<Pattern> tail = unchanged_tail(field, all, each)) return tail;
  const std::vector<Region> regions = regions_of(field, all, off, comparison.step.points);
  for (const Region& region : regions) {
    if (std::optional<Pattern> unchanged = unchanged_rule(field, region, &region == regions.data()))
      return unchanged;
    if (std::optional<std::string> clause = formula_rule(field, region)) return Pattern{*clause, true};
  }
  if (has_own_factors(all, off)) {
    return Pattern{fmt::format("each {} is right but for a factor of its own", singular_of(field)), true,
                   "Check what each cluster's sums are divided by."};
  }
  if (regions.size() == 1) return std::nullopt;
  return Pattern{"only " + regions.back().is(off.size() == 1 ? by(off[0].traced - off[0].right) : "off")};
}

std::string objective_pattern(const StepComparison& comparison) {
  const Difference& objective = comparison.objective_off.value();
  const double previous = comparison.step.before.record.objective.value_or(0);
  const auto is_near = [&](double value, double stretch) {
    return std::abs(objective.traced - value) <= stretch * objective.tolerance;
  };
  if (previous != 0 && is_near(previous + objective.right, 2))
    return "the objective is off: it is added to that of the iteration before";
  const double ratio = objective.traced / objective.right;
  const double round = std::abs(ratio) >= 1 ? std::round(ratio) : 1 / std::round(1 / ratio);
  if (round != 0 && is_near(round * objective.right, std::abs(round)))
    return "the objective is off: it is " + times(round);
  return fmt::format("the objective is off by {:.4g}", objective.traced - objective.right);
}

}  // namespace kstep::check
