// Why a repair move helps, in plain words.
#include "engine/analysis/repair_words.h"

#include <fmt/format.h>

#include "engine/algorithms/algorithm.h"
#include "engine/base/text.h"

namespace kstep {
namespace {

// Whether two clusters were merged and then cut in two again.
bool is_recut(const Repair& repair) { return repair.partner == repair.donors[0] && !repair.was_empty; }

// What was wrong: the centroid that could be spared, and where it was needed.
std::string diagnosis(const Step& move, bool is_past) {
  const Repair& repair = *move.repair;
  const auto verb = [&](const char* present, const char* past) { return is_past ? past : present; };
  const std::string noun = move.model->is_mixture() ? "Component" : "Centroid";
  const std::string pair = fmt::format("{}s {} and {}", noun, repair.moved, repair.partner);
  if (is_recut(repair)) {
    return repair.shared_a_group && repair.covered_groups
               ? fmt::format("{} {} one group, and {} another", pair, verb("share", "shared"),
                             verb("miss", "missed"))
               : fmt::format("{} {} their rows along the wrong line", pair, verb("divide", "divided"));
  }

  const std::string spare =
      repair.was_empty        ? fmt::format("{} {} {} no rows", noun, repair.moved, verb("has", "had"))
      : repair.shared_a_group ? fmt::format("{} {} one group", pair, verb("share", "shared"))
                              : fmt::format("{} {} close together", pair, verb("lie", "lay"));
  const bool is_one = repair.donors.size() == 1;
  const char* const counts[] = {"two", "three", "four"};
  std::string need = fmt::format("{} spread too wide", is_one ? verb("is", "was") : verb("are", "were"));
  if (repair.covered_groups) {
    const bool says_group = !repair.was_empty && repair.shared_a_group;
    need = fmt::format("{} {}{}", verb(is_one ? "covers" : "cover", "covered"),
                       counts[repair.donors.size() - 1], says_group ? "" : " groups");
  }
  return fmt::format("{}, while {} {}", spare, listed(repair.donors), need);
}

std::string benefit(const Step& move) {
  const Algorithm& algorithm = algorithm_of(move.stage);
  return fmt::format("{} the {} by {}", algorithm.maximizes() ? "raises" : "lowers",
                     algorithm.titles().objective,
                     algorithm.difference_text(move.repair->before, move.repair->after));
}

}  // namespace

std::string repair_proposal(const Step& move) {
  const Repair& repair = *move.repair;

  return fmt::format(
      "{}. {} {}.", diagnosis(move, false),
      is_recut(repair) ? "Dividing their rows afresh" : fmt::format("Moving {} there", repair.moved),
      benefit(move));
}

std::string repair_reason(const Step& move) {
  return fmt::format("{}. This {}.", diagnosis(move, true), benefit(move));
}

}  // namespace kstep
