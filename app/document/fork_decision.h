// Where a change forks a run, and whether the old run stays. It is a pure function of a few facts, and
// tests/app/fork_decision_test.cpp lists it as a table.
//
//   old run   0 ── 1 ── 2 ── 3 ── 4      The new run shares the steps before the fork's position, and has a
//                        \               new step at that position. No step is ever altered.
//   new run               3' ─ 4'
#pragma once

namespace kstep {

enum class Change {
  edit,        // of the model's parameters
  keep_going,  // a higher limit on iterations, after a stop
  settings,    // settings under which the model at the cursor stays valid, such as a stop rule
  model_kind,  // the same, where stages are added or removed: EM is to follow k-means, or is not
  mixture,     // settings that change the mixture at the cursor: its covariances, or back to k-means
};

enum class CursorOn {
  edit_or_start,  // an edit, or the run's start; a further edit is merged into that step
  after_edit,     // the assignment that shows an edit; a further edit is merged into the step before
  stage_start,    // the start of EM, which was made from the k-means step before it
  other_step,
};

struct ForkFacts {
  CursorOn cursor_on = CursorOn::other_step;
  // The cursor is in the run's own steps, and the run has none but its first and the one that shows its
  // effect.
  bool run_is_fresh = false;
  bool at_tip = false;  // no later step has been computed
  bool at_end = false;  // no later step can be: the run has stopped here
};

struct ForkDecision {
  int position_from_cursor = 0;  // of the new step: -1, 0 or 1
  // The new step is an edit. Otherwise it is a copy of the old step at that position, under other settings.
  bool is_edit = false;
  // The old run has nothing that the new one lacks, so the new one takes its place and its number.
  bool replaces_run = false;

  bool operator==(const ForkDecision&) const = default;
};

constexpr ForkDecision decide_fork(Change change, const ForkFacts& facts) {
  const int edit_position = facts.cursor_on == CursorOn::edit_or_start ? 0
                            : facts.cursor_on == CursorOn::after_edit  ? -1
                                                                       : 1;
  const ForkDecision as_edit{edit_position, true, facts.run_is_fresh};
  switch (change) {
    case Change::edit: return as_edit;
    case Change::keep_going: return {0, false, facts.at_tip};
    case Change::settings: return {0, false, facts.run_is_fresh || facts.at_tip};
    // A finished k-means run is a result in itself, so it stays when EM goes on from it.
    case Change::model_kind: return {0, false, facts.run_is_fresh || (facts.at_tip && !facts.at_end)};
    // A mixture that has just been made from k-means is made again from there, and not converted.
    case Change::mixture:
      return facts.cursor_on == CursorOn::stage_start ? ForkDecision{-1, false, facts.run_is_fresh} : as_edit;
  }
  return as_edit;
}

}  // namespace kstep
