// The rules by which a change forks a run, as a table.
#include "app/document/fork_decision.h"

#include "tests/support/catch.h"

namespace kstep::test {
namespace {

struct Case {
  const char* situation;
  Change change;
  ForkFacts facts;
  ForkDecision decision;
};

constexpr bool kEdit = true;
constexpr bool kCopy = false;
constexpr bool kReplaces = true;
constexpr bool kBranches = false;

// Where the cursor may be.
constexpr ForkFacts kUnusedStart{.cursor_on = CursorOn::edit_or_start, .run_is_fresh = true, .at_tip = true};
constexpr ForkFacts kStartOfLongRun{.cursor_on = CursorOn::edit_or_start};
constexpr ForkFacts kMiddle{};
constexpr ForkFacts kTip{.at_tip = true};
constexpr ForkFacts kEnd{.at_tip = true, .at_end = true};
constexpr ForkFacts kAfterNewEdit{.cursor_on = CursorOn::after_edit, .run_is_fresh = true, .at_tip = true};
constexpr ForkFacts kAfterOldEdit{.cursor_on = CursorOn::after_edit};
constexpr ForkFacts kEmStart{.cursor_on = CursorOn::stage_start, .at_tip = true};
constexpr ForkFacts kNewEmStart{.cursor_on = CursorOn::stage_start, .run_is_fresh = true, .at_tip = true};

constexpr Case kCases[] = {
    {"an edit of an unused start changes that start", Change::edit, kUnusedStart, {0, kEdit, kReplaces}},
    {"an edit of a used start keeps its run", Change::edit, kStartOfLongRun, {0, kEdit, kBranches}},
    {"an edit in mid-run follows the cursor", Change::edit, kMiddle, {1, kEdit, kBranches}},
    {"an edit at the end keeps the finished run", Change::edit, kEnd, {1, kEdit, kBranches}},
    {"a second edit joins the first", Change::edit, kAfterNewEdit, {-1, kEdit, kReplaces}},
    {"it joins an old edit in a run of its own", Change::edit, kAfterOldEdit, {-1, kEdit, kBranches}},
    {"an edit at EM's start follows it", Change::edit, kEmStart, {1, kEdit, kBranches}},
    {"going on from the end extends the run", Change::keep_going, kEnd, {0, kCopy, kReplaces}},
    {"more k-means keeps the EM that followed", Change::keep_going, kMiddle, {0, kCopy, kBranches}},
    {"a rule in mid-run keeps the old future", Change::settings, kMiddle, {0, kCopy, kBranches}},
    {"a rule at the tip loses nothing", Change::settings, kTip, {0, kCopy, kReplaces}},
    {"a rule at the end loses nothing", Change::settings, kEnd, {0, kCopy, kReplaces}},
    {"EM added at an unused start", Change::model_kind, kUnusedStart, {0, kCopy, kReplaces}},
    {"EM added before k-means ends", Change::model_kind, kTip, {0, kCopy, kReplaces}},
    {"EM added to finished k-means keeps that", Change::model_kind, kEnd, {0, kCopy, kBranches}},
    {"EM added in mid-run keeps the old future", Change::model_kind, kMiddle, {0, kCopy, kBranches}},
    {"a covariance during EM converts the mixture", Change::mixture, kTip, {1, kEdit, kBranches}},
    {"a second covariance joins the first", Change::mixture, kAfterNewEdit, {-1, kEdit, kReplaces}},
    {"a covariance at EM's start makes it anew", Change::mixture, kEmStart, {-1, kCopy, kBranches}},
    {"a second one there replaces the first", Change::mixture, kNewEmStart, {-1, kCopy, kReplaces}},
};

TEST_CASE("each change forks a run where the table says") {
  for (const Case& each : kCases) {
    INFO(each.situation);
    const ForkDecision decision = decide_fork(each.change, each.facts);
    CHECK(decision.position_from_cursor == each.decision.position_from_cursor);
    CHECK(decision.is_edit == each.decision.is_edit);
    CHECK(decision.replaces_run == each.decision.replaces_run);
  }
}

TEST_CASE("no change replaces a run that has steps of its own beyond the cursor") {
  const Change change =
      GENERATE(Change::edit, Change::keep_going, Change::settings, Change::model_kind, Change::mixture);
  const CursorOn cursor_on =
      GENERATE(CursorOn::edit_or_start, CursorOn::after_edit, CursorOn::stage_start, CursorOn::other_step);
  CHECK_FALSE(decide_fork(change, {.cursor_on = cursor_on}).replaces_run);
}

}  // namespace
}  // namespace kstep::test
