// Every change to a workspace is one of these values. Keys, menus, forms and the pointer make them directly;
// scripts and lessons get them from text through parser.h. docs/scripting.md describes each.
//
// The commands form groups, which the headers in types/ declare. app/workspace/handlers/handlers.h names each
// group's handlers.
#pragma once

#include "app/commands/types/file_commands.h"
#include "app/commands/types/row_commands.h"
#include "app/commands/types/run_commands.h"
#include "app/commands/types/view_commands.h"

namespace kstep {

// Any struct of the namespace `cmd` converts to this.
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
