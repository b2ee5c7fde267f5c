// The commands that concern files, other programs, messages, the host and lessons.
#pragma once

#include "app/commands/options.h"
#include "app/commands/render_request.h"
#include "app/commands/types/arguments.h"
#include "engine/check/live/watch_target.h"
#include "engine/job/exports.h"

namespace kstep {
namespace cmd {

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
using LessonCommand = std::variant<cmd::TurnPage, cmd::GoToPage, cmd::LeaveLesson>;

}  // namespace kstep
