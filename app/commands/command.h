// Every change to a workspace is one of these values. Keys, menus, forms and the pointer make them directly;
// scripts and lessons get them from text through parser.h. docs/scripting.md describes each.
//
// The commands form groups, listed at the end. app/workspace/handlers/handlers.h names each group's handlers.
#pragma once

#include <variant>

#include "app/commands/options.h"
#include "app/commands/render_request.h"
#include "app/view/view.h"
#include "engine/analysis/breakpoints.h"
#include "engine/analysis/sweep.h"
#include "engine/check/live/watch_target.h"
#include "engine/data/condition.h"
#include "engine/explore/row_page.h"
#include "engine/job/exports.h"

namespace kstep {

// What a command needs before it can be carried out. A command states it as `kNeeds`, and needs `run` if it
// does not.
enum class Needs {
  nothing,
  data,     // some data is open; while other data loads, the command acts on what is shown
  options,  // the command changes the options, so it can take the place of a load of other options
  run,      // the command acts on the run, so it waits until a load that is under way has made that run
};

namespace cmd {

// The arguments that several commands share.
enum class Switch { off, on, toggle };
using Place = std::array<double, 2>;      // along the x and y axes, in the units of their ticks
using ClusterId = std::optional<size_t>;  // empty for the selected cluster
enum class Direction { next, previous };
using RunChoice = std::variant<size_t, Direction>;  // a run's number, or a neighbour of the open run

inline bool is_on(Switch change, bool now) { return change == Switch::toggle ? !now : change == Switch::on; }

// Files.
struct Open {
  static constexpr Needs kNeeds = Needs::nothing;
  std::string location;  // of data, a workspace or a lesson
  OptionValues options;
  std::string data_path;               // for a workspace whose data has moved
  bool as_copy = false;                // for a workspace: it opens without a file to be saved to
  std::shared_ptr<const Table> table;  // the data, if the caller has read it already
};
struct Save {
  static constexpr Needs kNeeds = Needs::data;
  std::string path;        // empty for the workspace's own file
  bool overwrite = false;  // even if another program has changed the file
};
struct Recover {
  static constexpr Needs kNeeds = Needs::nothing;
  enum class Choice { restore, discard, later };
  Choice choice = Choice::restore;
};
struct Export {
  static constexpr Needs kNeeds = Needs::data;
  ExportKind kind = ExportKind::labels;
  std::string path;
  bool selected_only = false;  // for a table
};
struct ExportWorkspace {
  static constexpr Needs kNeeds = Needs::data;
  std::string path;
};
struct ExportRun {
  static constexpr Needs kNeeds = Needs::data;
  std::string folder;
};
struct ExportFixture {
  static constexpr Needs kNeeds = Needs::data;
  std::string folder;
};

// Other programs.
struct OpenTrace {
  std::string path;
};
struct Watch {
  check::WatchTarget target;
};
struct RestartProgram {};
struct EndProgram {
  static constexpr Needs kNeeds = Needs::nothing;
};

// Messages and tasks.
struct Say {
  static constexpr Needs kNeeds = Needs::nothing;
  std::string text;
};
struct Answer {  // to the question whether unsaved work may be replaced
  static constexpr Needs kNeeds = Needs::nothing;
  bool yes = false;
};
struct Cancel {
  static constexpr Needs kNeeds = Needs::nothing;
};
struct Dismiss {
  static constexpr Needs kNeeds = Needs::nothing;
};

// Commands that need a canvas, which the host carries out.
struct Screenshot {
  static constexpr Needs kNeeds = Needs::nothing;
  std::string path;
};
struct Render {
  static constexpr Needs kNeeds = Needs::data;
  RenderRequest request;
};
struct Wait {
  static constexpr Needs kNeeds = Needs::nothing;
  std::optional<double> seconds;  // or else until playing ends
};
struct PrintStats {
  static constexpr Needs kNeeds = Needs::nothing;
};
struct Quit {
  static constexpr Needs kNeeds = Needs::nothing;
};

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

// The plane.
struct ShowColumns {
  std::string x;
  std::string y;
};
struct ShowPrincipalPlane {  // the components count from 0
  size_t x = 0;
  size_t y = 1;
};
struct ShowSeparatingPlane {};
struct ShowMatrix {
  Switch change = Switch::on;
  std::vector<std::string> columns;  // or else the first that are fitted
};
struct ChoosePane {  // of a matrix, for the commands that take places
  static constexpr Needs kNeeds = Needs::data;
  size_t pane = 0;
};

// The camera and the look.
struct Zoom {
  static constexpr Needs kNeeds = Needs::data;
  double factor = 1;
  std::optional<Place> about;  // or else the middle of the view
};
struct Pan {
  static constexpr Needs kNeeds = Needs::data;
  Place by{};
};
struct LookAt {
  static constexpr Needs kNeeds = Needs::data;
  Place place{};
};
struct ZoomToData {
  static constexpr Needs kNeeds = Needs::data;
};
struct SetAspect {
  static constexpr Needs kNeeds = Needs::nothing;
  Aspect aspect = Aspect::automatic;
};
struct SetTheme {
  static constexpr Needs kNeeds = Needs::nothing;
  std::optional<ThemeKind> theme;  // or else the other one
};
struct ShowLayer {
  static constexpr Needs kNeeds = Needs::nothing;
  Layer layer = Layer::cells;
  Switch change = Switch::on;
};
// A chart against k starts a sweep if there is none. Switching a chart off brings back the objective's.
struct ShowChart {
  ChartKind kind = ChartKind::objective;
  Switch change = Switch::on;
};
struct SetTruth {
  std::optional<std::string> column;
};
struct ColourBy {
  Colouring colouring = Colouring::cluster;
  Switch change = Switch::on;
};
struct ColourByColumn {
  std::string column;
};

// Choosing clusters and points.
struct Select {
  ClusterId cluster;
};
struct SelectNeighbour {
  Direction direction = Direction::next;
};
struct Deselect {};
struct Solo {
  ClusterId cluster;
};
struct Hide {
  ClusterId cluster;
};
struct ShowAllClusters {};
struct RingRows {
  Switch change = Switch::on;
};
struct Probe {
  std::optional<uint64_t> row;
};
struct PickArea {
  Place centre{};
  std::optional<Place> radii;  // or else a fiftieth of the view
};
struct Pick {
  PickArea area;
};
struct Hover {
  static constexpr Needs kNeeds = Needs::data;
  std::optional<PickArea> area;  // empty when the pointer moves on
};

// Selecting rows.
enum class Combine { replace, add, subtract };  // what happens to the rows that are selected already
struct SelectRows {
  RowSet rows;
  Combine combine = Combine::replace;
};
struct SelectMatching {  // the rows that are in the cluster at the shown step, and meet all the conditions
  std::optional<size_t> cluster;
  std::vector<Condition> conditions;
  Combine combine = Combine::replace;
};
struct SelectCluster {  // the rows of the selected one
  Combine combine = Combine::replace;
};
struct Lasso {
  std::vector<Place> corners;  // three or more
  Combine combine = Combine::replace;
};
struct SelectBox {
  Place corner{};
  Place opposite{};
  Combine combine = Combine::replace;
};
struct SelectAll {};
struct InvertSelection {};

// Fitting some of the rows.
struct FitSelected {};
struct ExcludeSelected {};
struct FitCluster {
  ClusterId cluster;
};
struct FitAllRows {};

// The linked tables.
struct SortRows {
  static constexpr Needs kNeeds = Needs::data;
  SortKey key = SortKey::none;
  std::string column;  // if that is the key
  bool descending = false;
};
struct SearchRows {
  static constexpr Needs kNeeds = Needs::data;
  std::string text;
};
struct ListOnlySelected {
  static constexpr Needs kNeeds = Needs::data;
  Switch change = Switch::on;
};
struct SelectListed {  // as SelectRows, for the rows at some positions of the table of rows
  static constexpr uint64_t kAll = UINT64_MAX;
  uint64_t first = 0;
  uint64_t count = kAll;
  Combine combine = Combine::replace;
  std::shared_ptr<const RowList> list;  // the one on screen; or else the one that the view asks for
};
struct CopyRows {
  static constexpr Needs kNeeds = Needs::data;
};
struct ShowDistribution {
  static constexpr Needs kNeeds = Needs::data;
  std::optional<std::string> column;  // or else the one that sets the clusters apart most
};
struct FollowTable {
  static constexpr Needs kNeeds = Needs::nothing;
  LinkedTable table = LinkedTable::rows;
  Switch change = Switch::on;
};
struct FetchRows {
  static constexpr Needs kNeeds = Needs::nothing;
  RowWindow window;
};

// Lessons.
struct TurnPage {
  static constexpr Needs kNeeds = Needs::nothing;
  Direction direction = Direction::next;
};
struct GoToPage {
  static constexpr Needs kNeeds = Needs::nothing;
  std::optional<size_t> number;  // counts from 1; empty for the last page
};
struct LeaveLesson {
  static constexpr Needs kNeeds = Needs::nothing;
};

}  // namespace cmd

using FileCommand = std::variant<cmd::Open, cmd::Save, cmd::Recover, cmd::Export, cmd::ExportWorkspace,
                                 cmd::ExportRun, cmd::ExportFixture>;
using TraceCommand = std::variant<cmd::OpenTrace, cmd::Watch, cmd::RestartProgram, cmd::EndProgram>;
using TaskCommand = std::variant<cmd::Say, cmd::Answer, cmd::Cancel, cmd::Dismiss>;
using HostCommand = std::variant<cmd::Screenshot, cmd::Render, cmd::Wait, cmd::PrintStats, cmd::Quit>;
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
using PlaneCommand = std::variant<cmd::ShowColumns, cmd::ShowPrincipalPlane, cmd::ShowSeparatingPlane,
                                  cmd::ShowMatrix, cmd::ChoosePane>;
using ViewCommand =
    std::variant<cmd::Zoom, cmd::Pan, cmd::LookAt, cmd::ZoomToData, cmd::SetAspect, cmd::SetTheme,
                 cmd::ShowLayer, cmd::ShowChart, cmd::SetTruth, cmd::ColourBy, cmd::ColourByColumn>;
using SelectionCommand = std::variant<cmd::Select, cmd::SelectNeighbour, cmd::Deselect, cmd::Solo, cmd::Hide,
                                      cmd::ShowAllClusters, cmd::RingRows, cmd::Probe, cmd::Pick, cmd::Hover>;
using TableCommand = std::variant<cmd::SortRows, cmd::SearchRows, cmd::ListOnlySelected, cmd::SelectListed,
                                  cmd::CopyRows, cmd::ShowDistribution, cmd::FollowTable, cmd::FetchRows>;
using RowCommand = std::variant<cmd::SelectRows, cmd::SelectMatching, cmd::SelectCluster, cmd::Lasso,
                                cmd::SelectBox, cmd::SelectAll, cmd::InvertSelection, cmd::FitSelected,
                                cmd::ExcludeSelected, cmd::FitCluster, cmd::FitAllRows>;
using LessonCommand = std::variant<cmd::TurnPage, cmd::GoToPage, cmd::LeaveLesson>;

// Any of the structs above converts to this.
using Command =
    std::variant<FileCommand, TraceCommand, TaskCommand, HostCommand, PlaybackCommand, BreakpointCommand,
                 RunCommand, EditCommand, FindingCommand, PaintCommand, PlaneCommand, ViewCommand,
                 SelectionCommand, RowCommand, TableCommand, LessonCommand>;

Needs needs_of(const Command& command);

// The command as a T, or null if it is another.
template <typename T, typename Group>
const T* command_as(const Command& command) {
  return std::get_if<T>(std::get_if<Group>(&command));
}

inline bool is_quit(const Command& command) { return command_as<cmd::Quit, HostCommand>(command) != nullptr; }

// Who gave a command. Only the user can be asked a question, and a lesson's commands do not interrupt it.
enum class CommandSource { user, script, lesson };

}  // namespace kstep
