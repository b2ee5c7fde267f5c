// Writes the result of a check as text.
#include <fmt/format.h>

#include "engine/algorithms/algorithm.h"
#include "engine/base/setting.h"
#include "engine/base/text.h"
#include "engine/check/check.h"

namespace kstep::check {
namespace {

using Field = Difference::Field;

constexpr size_t kShownItems = 8;
constexpr size_t kShownSteps = 10;

const Algorithm& algorithm_of(const Result& result) {
  return kstep::algorithm_of(result.settings.final_stage());
}

double best_restart(const Result& result, const Ending& ending) {
  return algorithm_of(result).maximizes() ? std::ranges::max(ending.restarts)
                                          : std::ranges::min(ending.restarts);
}

template <typename Item, typename Print>
std::string some_of(const std::vector<Item>& items, uint64_t count, const Print& print) {
  std::vector<std::string> shown;
  for (size_t i = 0; i < std::min(items.size(), kShownItems); ++i) shown.push_back(print(items[i]));
  return join(shown, ", ") + (count > shown.size() ? ", …" : "");
}

// A bar chart in one line, with a block character for each count.
std::string bars(std::span<const uint64_t> counts) {
  constexpr const char* kBars[] = {"·", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  const uint64_t most = std::ranges::max(counts);
  std::string text;
  for (const uint64_t count : counts) text += kBars[(8 * count + most - 1) / most];
  return text;
}

// Returns a remark such as "  only 211 to 255" if the wrong rows fill most of one part of the range, and are
// too many for that to be chance.
std::string span_words(std::span<const uint64_t> counts, uint64_t total) {
  size_t first = 0;
  size_t last = counts.size() - 1;
  while (counts[first] == 0) ++first;
  while (counts[last] == 0) --last;
  const auto gaps =
      static_cast<size_t>(std::ranges::count(counts.subspan(first, last - first + 1), uint64_t{0}));
  if (2 * gaps > last - first) return "";
  const double share = static_cast<double>(last - first + 1) / static_cast<double>(counts.size());
  if (std::pow(share, static_cast<double>(total) - 2) > 1e-4) return "";
  return first == last ? fmt::format("  only {}", first) : fmt::format("  only {} to {}", first, last);
}

std::string rows_text(const WrongRows& rows, const Dataset& data) {
  if (rows.count == 0) return "";
  std::string text = fmt::format("\n{} {}, from row {} to row {}\n", counted(rows.count, "row"),
                                 rows.inferred ? "affected" : "with a wrong label",
                                 data.row_of(rows.points.front()), data.row_of(rows.points.back()));
  std::vector<uint64_t> by_fours(64);
  for (size_t i = 0; i < rows.modulo_256.size(); ++i) by_fours[i / 4] += rows.modulo_256[i];
  text += fmt::format("  by row number  {}\n", bars(rows.by_bucket));
  text +=
      fmt::format("  modulo 32      {}{}\n", bars(rows.modulo_32), span_words(rows.modulo_32, rows.count));
  return text +
         fmt::format("  modulo 256     {}{}\n", bars(by_fours), span_words(rows.modulo_256, rows.count));
}

std::string fault_text(const Result& result, const Fault& fault, const Dataset& data) {
  const CheckedRecord& record = result.records[fault.iteration];
  std::string text = fmt::format(
      "Cause: {}{}{}. {}\n", record.cause, fault.half ? ", in " + half_words(result, *fault.half) : "",
      record.line == 0 ? "" : fmt::format(", at line {} of the trace", record.line), fault.remedy);
  for (const std::string& clause : fault.broken) {
    if (record.message.find(clause) == std::string::npos) text += fmt::format("Also, {}.\n", clause);
  }
  if (!fault.clusters.empty()) {
    text += fmt::format(
        "\nOff in {} of {}: {}", fault.clusters.size(), counted(record.traced->k(), "cluster"),
        some_of(fault.clusters, fault.clusters.size(), [](size_t c) { return std::to_string(c); }));
    const auto name = [&](size_t j) { return quote(data.features()[j].name); };
    if (!fault.columns.empty()) {
      text += fmt::format("; and in {} of {}: {}", fault.columns.size(), counted(data.d(), "column"),
                          some_of(fault.columns, fault.columns.size(), name));
    }
  }
  if (!fault.differences.empty())
    text += fmt::format("\n  {:>16}  {:>16}  {:>9}\n", "trace", "right", "tolerance");
  for (size_t i = 0; i < std::min(fault.differences.size(), kShownItems); ++i) {
    const Difference& difference = fault.differences[i];
    text += fmt::format("  {:>16.10g}  {:>16.10g}  {:>9.2g}  {}\n", difference.traced, difference.right,
                        difference.tolerance, title_of(difference, data));
  }
  return text + rows_text(fault.rows, data);
}

std::string ending_text(const Result& result, const Ending& ending) {
  const char* state =
      result.is_mixture()
          ? (ending.converged ? "It had converged: the last update gained under 1e-6 a row."
                              : "It had not converged: the last update gained over 1e-6 a row.")
          : (ending.converged ? "It had converged: one more step would move no mean."
                              : "It had not converged: one more step would move a mean.");
  std::string text = fmt::format("{}\nIts {} is {}", state, algorithm_of(result).titles().objective,
                                 rounded(ending.score, 7));
  if (ending.restarts.empty()) return text + ".\n";
  return text + fmt::format(". Of {} by kstep, {} did better{}; the best reached {}.\n",
                            counted(ending.restarts.size(), "restart"),
                            ending.better_restarts == 0 ? "none" : grouped(ending.better_restarts),
                            ending.better_restarts == 0 ? " by more than rounding" : "",
                            rounded(best_restart(result, ending), 7));
}

// The table of steps. Of a long trace it shows the first and last steps, and those at which the outcome
// changes.
std::string steps_text(const Result& result) {
  const std::vector<CheckedRecord>& records = result.records;
  std::string text =
      fmt::format("\n{:>9}  {:<10}  {:>10}  {:>9}\n", "iteration", "outcome", "difference", "tolerance");
  bool skipping = false;
  for (size_t t = 1; t < records.size(); ++t) {
    const CheckedRecord& record = records[t];
    const bool repeats =
        t > 1 && record.grade == records[t - 1].grade && record.cause == records[t - 1].cause;
    if (records.size() > kShownSteps && repeats && t > 3 && t + 1 < records.size()) {
      if (!std::exchange(skipping, true)) text += fmt::format("{:>9}\n", "…");
      continue;
    }
    skipping = false;
    const std::optional<Difference>& worst = record.worst;
    text += fmt::format("{:>9}  {:<10}  {:>10}  {:>9}  {}\n", t, name_of(record.grade, kGradeNames),
                        worst ? fmt::format("{:.2g}", std::abs(worst->traced - worst->right)) : "",
                        worst ? fmt::format("{:.2g}", worst->tolerance) : "",
                        record.grade == Grade::wrong && record.right ? record.cause : record.message);
  }
  return text;
}

}  // namespace

std::string title_of(const Difference& difference, const Dataset& data) {
  const std::string column = quote(data.features()[difference.column].name);
  switch (difference.field) {
    case Field::means: return fmt::format("mean {}, {}", difference.cluster, column);
    case Field::weights: return fmt::format("weight {}", difference.cluster);
    case Field::covariances:
      return fmt::format("covariance {}, {} × {}", difference.cluster, column,
                         quote(data.features()[difference.other_column].name));
    case Field::sizes: return fmt::format("size {}", difference.cluster);
    case Field::objective: break;
  }
  return "objective";
}

std::string headline(const Result& result) {
  if (result.fault) {
    return fmt::format("iteration {}: {}", result.fault->iteration,
                       result.records[result.fault->iteration].message);
  }
  if (result.program_end && result.program_end->failed) {
    return fmt::format("every step is right, but after iteration {} the program {}",
                       result.records.size() - 1, result.program_end->words);
  }
  const auto unchecked = std::ranges::count(result.records, nullptr, &CheckedRecord::right) - 1;
  if (unchecked > 0) return fmt::format("no step is wrong, but {} could not be checked", grouped(unchecked));
  const Ending ending = result.ending.value_or(Ending());
  if (ending.restarts.empty()) return "every step is right";
  if (ending.better_restarts == 0) return "every step is right, and no restart does better";
  return ending.converged ? "every step is right; this is a different local optimum"
                          : "every step is right; the run stopped before it converged";
}

std::string as_text(const Result& result, const Dataset& data) {
  std::string text = headline(result) + "\n\n";
  text += fmt::format("Checked {} of {} with k = {}, on {} of {}.\n",
                      counted(result.records.size() - 1, "iteration"), algorithm_of(result).titles().name,
                      result.records[0].traced->k(), counted(data.n(), "row"), counted(data.d(), "column"));
  if (result.program_end) text += fmt::format("The program {}.\n", result.program_end->words);
  for (const std::string& words : result.conventions)
    text += fmt::format("A different convention: {}.\n", words);
  if (result.fault) text += fault_text(result, *result.fault, data);
  if (result.ending) text += ending_text(result, *result.ending);
  return as_flags(text + steps_text(result));
}

std::string half_words(const Result& result, Half half) {
  if (half == Half::assignment) return result.is_mixture() ? "the E-step" : "the assignment";
  return result.is_mixture() ? "the M-step" : "the update";
}

}  // namespace kstep::check
