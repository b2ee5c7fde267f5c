// Finds the algorithm for a stage, and answers the questions that span algorithms.
#include "engine/algorithms/algorithm.h"

namespace kstep {
namespace {

template <typename Test>
ModelKind first_kind_whose_last_stage(const Test& passes) {
  for (size_t kind = 0; kind < kModelNames.size(); ++kind) {
    if (passes(stages_of(static_cast<ModelKind>(kind)).back())) return static_cast<ModelKind>(kind);
  }
  throw std::logic_error("no kind of fit ends in this stage or model");
}

}  // namespace

const Algorithm& algorithm_of(Stage stage) {
  switch (stage) {
    case Stage::kmeans: return lloyd();
    case Stage::em: return gmm_em();
  }
  std::abort();
}

std::string phase_key(Stage stage, Phase phase) {
  switch (phase) {
    case Phase::start: return "start";
    case Phase::assign: return algorithm_of(stage).keys().assign_phase;
    case Phase::update: return algorithm_of(stage).keys().update_phase;
    case Phase::edit: return "edit";
  }
  std::abort();
}

ModelKind kind_ending_in(Stage stage) {
  return first_kind_whose_last_stage([&](Stage last) { return last == stage; });
}

ModelKind kind_of(const Model& model) {
  return first_kind_whose_last_stage([&](Stage last) { return algorithm_of(last).fits(model); });
}

bool at_fixed_point(const Step& step) {
  // `shift` is set only if an update came before, so the same labels have already given this model.
  return algorithm_of(step.stage).assigns_to_nearest() && step.is_assignment() && step.measures.shift &&
         step.measures.changed == 0U;
}

}  // namespace kstep
