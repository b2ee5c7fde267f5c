// The commands that step, make and edit runs.
#pragma once

#include "app/commands/options.h"
#include "app/commands/types/arguments.h"
#include "app/view/view.h"
#include "engine/analysis/breakpoints.h"
#include "engine/analysis/sweep.h"

namespace kstep {
namespace cmd {

// Playback and breakpoints.
struct StepBy {
  int64_t half_steps = 1;  // negative goes back
};
struct Seek {
  static constexpr size_t kEnd = SIZE_MAX;
  size_t position = 0;
};
struct GoToIteration {
  int iteration = 0;
  std::optional<Stage> stage;  // or else the run's first
};
struct Play {
  Switch change = Switch::on;
  size_t half_steps = SIZE_MAX;
};
struct SetSpeed {
  static constexpr Needs kNeeds = Needs::nothing;
  double half_steps_per_second = 0;  // infinite for an iteration a frame
};
struct ChangeSpeed {
  static constexpr Needs kNeeds = Needs::nothing;
  bool faster = true;
};
struct RunToBreakpoint {
  bool backwards = false;
};
struct ShowEvent {
  size_t position = 0;
  std::optional<ClusterId> cluster;  // or else that of the step's first event
};
struct SetBreakpoint {
  Breakpoint breakpoint;
  Switch change = Switch::on;
};
struct ClearBreakpoints {};
struct WatchProbe {};

// Runs.
struct Set {
  static constexpr Needs kNeeds = Needs::options;
  OptionValues options;
};
struct Reseed {
  static constexpr Needs kNeeds = Needs::options;
};
struct KeepGoing {
  std::optional<int> iterations;
};
struct SwitchRun {
  RunChoice run;
};
struct Compare {
  Switch change = Switch::toggle;
  RunChoice run = Direction::previous;
};
struct DropRun {
  std::optional<RunChoice> run;  // or else the open one
};
struct Sweep {
  SweepScope scope;
};
struct NameCluster {
  ClusterId cluster;
  std::string name;  // empty takes its name away
};
struct Undo {};
struct Redo {};

// Edits of the model.
struct MoveMean {
  ClusterId cluster;
  Place place{};

  bool operator==(const MoveMean&) const = default;
};
struct SetCovariance {  // of a component's marginal in the plane
  ClusterId cluster;
  double xx = 0;
  double xy = 0;
  double yy = 0;

  bool operator==(const SetCovariance&) const = default;
};
using Drag = std::variant<MoveMean, SetCovariance>;
struct Draft {
  std::optional<Drag> edit;  // shown and not made; empty ends the draft
};
struct NudgeMean {
  Place percent_of_view{};
};
struct ScaleEllipse {
  Place factors{};
};
struct AddCluster {
  std::optional<Place> place;  // or else at the farthest row
};
struct PlaceCentroid {
  Place place{};
};
struct Split {
  ClusterId cluster;
};
struct Delete {
  ClusterId cluster;
};
struct Freeze {
  ClusterId cluster;
};
struct Merge {
  ClusterId cluster;
  std::optional<size_t> other;  // or else the one with the nearest mean
};
struct ShowPicks {};

// Findings and repair.
using FindingChoice = std::variant<size_t, FindingKind>;  // a number counts from 1
struct MarkFinding {
  std::optional<FindingChoice> finding;  // or else none
};
struct MarkNextFinding {};
struct ApplyRemedy {
  std::optional<FindingChoice> finding;  // or else the marked one, or the first
  size_t action = 0;                     // which of its remedies
};
struct Refine {};

// Painting.
struct ChooseTool {
  Tool tool = Tool::pointer;
  Switch change = Switch::on;
};
struct BlankSheet {};
struct AddPoints {
  std::vector<Place> places;
};
struct Spray {
  uint64_t count = 0;
  Place centre{};
  Place standard_deviations{};
};
struct Erase {
  Place radii{};
  std::vector<Place> places;
};

}  // namespace cmd

using PlaybackCommand = std::variant<cmd::StepBy, cmd::Seek, cmd::GoToIteration, cmd::Play, cmd::SetSpeed,
                                     cmd::ChangeSpeed, cmd::RunToBreakpoint, cmd::ShowEvent>;
using BreakpointCommand = std::variant<cmd::SetBreakpoint, cmd::ClearBreakpoints, cmd::WatchProbe>;
using RunCommand =
    std::variant<cmd::Set, cmd::Reseed, cmd::KeepGoing, cmd::SwitchRun, cmd::Compare, cmd::DropRun,
                 cmd::Sweep, cmd::NameCluster, cmd::Undo, cmd::Redo, cmd::ShowPicks>;
using EditCommand =
    std::variant<cmd::MoveMean, cmd::SetCovariance, cmd::Draft, cmd::NudgeMean, cmd::ScaleEllipse,
                 cmd::AddCluster, cmd::PlaceCentroid, cmd::Split, cmd::Delete, cmd::Freeze, cmd::Merge>;
using FindingCommand = std::variant<cmd::MarkFinding, cmd::MarkNextFinding, cmd::ApplyRemedy, cmd::Refine>;
using PaintCommand = std::variant<cmd::ChooseTool, cmd::BlankSheet, cmd::AddPoints, cmd::Spray, cmd::Erase>;

}  // namespace kstep
