// Gets a fit out of a local optimum, by moves that are tried on all the points.
#include "engine/algorithms/repair/repairer.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "engine/algorithms/stepping.h"

namespace kstep {
namespace {

// Gains are fractions of Algorithm::gain_unit: of the inertia, or nats for each row.
constexpr double kLeastGain = 1e-4;
constexpr size_t kMostTrials = 8;
constexpr size_t kFewestTrials = 2;
// A trial is given up once it would need more iterations than this, at its present pace, to gain enough.
constexpr double kPatience = 20;
// Two clusters with a lower separation than this are one group.
constexpr double kSeparateGroups = 0.79;

double gain_unit(const Step& last, const Dataset& data) {
  return algorithm_of(last.stage).gain_unit(*last.objective, data);
}

// One misplaced cluster matters less the more there are. On few rows, a mixture gains some nats by chance.
double clear_gain(const Step& last, const Dataset& data) {
  const double fraction = std::clamp(0.2 / static_cast<double>(last.model->k()), kLeastGain, 0.005);
  return std::max(fraction * gain_unit(last, data), last.model->is_mixture() ? 10.0 : 0.0);
}

// A run that stopped at its limit would gain without any move too, and a move must do better than that.
double least_gain(const Step& last, const Dataset& data) {
  const double by_iterating = last.converged() ? 0
                                               : std::abs(last.measures.score_change.value()) *
                                                     last.settings->limits(last.stage).max_updates;
  return std::max({kLeastGain * gain_unit(last, data),
                   algorithm_of(last.stage).rounding_error(*last.objective, data), by_iterating});
}

// Iterations make up for part of a merge's loss, but in practice never for eight times what the cut gains. A
// mixture's cut can gain a little even where the estimate is none.
bool is_hopeless(const Move& move, const Step& last) {
  const double slack = last.model->is_mixture() ? 0.02 * last.sums->masses[move.split] : 0;
  return move.loss > 8 * (std::max(move.gain, 0.0) + slack);
}

// The clusters that lost many rows to the moved one, with the split cluster first.
std::vector<size_t> donors_of(const Move& move, const Step& last, const Step& end) {
  std::vector<size_t> donors{last.model->id(move.split)};
  for (size_t c = 0; c < last.model->k() && donors.size() < Repair::kMostDonors; ++c) {
    const bool lost_many = last.sums->sizes[c] > end.sums->sizes[c] + end.sums->sizes[move.moved] / 4;
    if (lost_many && c != move.split && c != move.moved && c != move.partner)
      donors.push_back(last.model->id(c));
  }
  return donors;
}

std::string words_for(const Move& move, const Model& model) {
  const size_t moved = model.id(move.moved);
  if (!model.is_mixture())
    return fmt::format("moved centroid {} into cluster {}", moved, model.id(move.split));
  if (move.split == move.partner)
    return fmt::format("merged components {} and {}, and split them afresh", moved, model.id(move.partner));
  return fmt::format("merged component {} into {}, and split {} with it", moved, model.id(move.partner),
                     model.id(move.split));
}

}  // namespace

bool has_settled(const Step& step, const Dataset& data) {
  if (!step.is_last()) return false;
  return step.converged() ||
         std::abs(step.measures.score_change.value_or(INFINITY)) <= kLeastGain * gain_unit(step, data);
}

StepPtr Repairer::try_move(const Move& move, const Step& last, double least_gain, bool to_the_end) {
  const Algorithm& algorithm = algorithm_of(last.stage);
  const auto settings = std::make_shared<Settings>(settings_);
  int& limit = settings->limits(last.stage).max_updates;
  limit = std::min(limit + last.updates, kMostUpdates);
  auto first = std::make_shared<Step>(
      *edited_step(last, model_after(move, last), settings, words_for(move, *last.model), fit_context_.data));
  // As after an update, the points keep their colours until the assignment.
  first->labelling = last.labelling;

  StepPtr step = next_step(*first, fit_context_);
  const auto gain = [&] { return algorithm.gain(*last.objective, *step->objective); };
  for (; !step->is_last(); step = next_step(*step, fit_context_)) {
    passes_ += step->is_assignment() ? 1 : 0;
    if (!step->is_assignment() || !step->measures.score_change) continue;
    const double pace = std::abs(*step->measures.score_change);
    if (gain() + kPatience * pace < least_gain) return nullptr;
    if (!to_the_end && gain() > least_gain && kPatience * pace < 0.02 * gain()) break;
  }
  if (gain() <= least_gain || step->collapsed_count() > last.collapsed_count()) return nullptr;

  const std::vector<PointList> members = proposer_.members_under(*step->model, fit_context_.progress);
  // Only a small and far group has none of the sample's points.
  const bool found_a_group = members[move.moved].empty() ||
                             separation_of(members[move.moved], members[move.split]) >= kSeparateGroups;
  first->repair = std::make_shared<Repair>(Repair{.moved = last.model->id(move.moved),
                                                  .partner = last.model->id(move.partner),
                                                  .donors = donors_of(move, last, *step),
                                                  .was_empty = last.has(EventKind::empty, move.moved),
                                                  .shared_a_group = move.pair_separation < kSeparateGroups,
                                                  .covered_groups = found_a_group,
                                                  .before = *last.objective,
                                                  .after = *step->objective});
  return first;
}

StepPtr Repairer::try_far_group(const Step& last, double least_gain, bool to_the_end) {
  const std::optional<Move> move = proposer_.propose_for_far_group(last, fit_context_);
  return move && !is_hopeless(*move, last) ? try_move(*move, last, least_gain, to_the_end) : nullptr;
}

StepPtr Repairer::find(const Step& last) {
  const Dataset& data = fit_context_.data;
  if (!has_settled(last, data)) return nullptr;
  StepPtr slight;
  size_t trials = 0;
  for (const Move& move : proposer_.propose(last, fit_context_.progress)) {
    if (is_hopeless(move, last)) continue;
    if (const StepPtr step = try_move(move, last, least_gain(last, data), true)) {
      if (std::abs(step->repair->after - step->repair->before) > clear_gain(last, data)) return step;
      if (!slight) slight = step;
    }
    if (++trials >= (slight ? kFewestTrials : kMostTrials)) break;
  }
  return slight ? slight : try_far_group(last, least_gain(last, data), true);
}

StepPtr Repairer::find_clear(const Step& last, size_t most_passes) {
  const Dataset& data = fit_context_.data;
  if (!has_settled(last, data)) return nullptr;
  const double needed = std::max(clear_gain(last, data), least_gain(last, data));
  size_t trials = 0;
  for (const Move& move : proposer_.propose(last, fit_context_.progress)) {
    if (is_hopeless(move, last)) continue;
    if (StepPtr step = try_move(move, last, needed, false)) return step;
    ++trials;
    if (trials == kMostTrials || (trials >= kFewestTrials && passes_ >= most_passes)) break;
  }
  return try_far_group(last, needed, false);
}

}  // namespace kstep
