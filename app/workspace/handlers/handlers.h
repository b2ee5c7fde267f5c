// What each group of commands does to a workspace. The list below names each group's file, in which every
// command of the group must have an overload of `apply`, or the file does not compile.
//
// A handler throws an InputError if its command cannot be carried out, and must then have changed nothing.
#pragma once

#include "app/workspace/workspace.h"

namespace kstep {

void handle(Workspace& workspace, const FileCommand& command);        // file_handlers.cpp
void handle(Workspace& workspace, const TraceCommand& command);       // trace_handlers.cpp
void handle(Workspace& workspace, const TaskCommand& command);        // task_handlers.cpp
void handle(Workspace& workspace, const HostCommand& command);        // task_handlers.cpp
void handle(Workspace& workspace, const PlaybackCommand& command);    // playback_handlers.cpp
void handle(Workspace& workspace, const BreakpointCommand& command);  // playback_handlers.cpp
void handle(Workspace& workspace, const RunCommand& command);         // run_handlers.cpp
void handle(Workspace& workspace, const EditCommand& command);        // edit_handlers.cpp
void handle(Workspace& workspace, const FindingCommand& command);     // finding_handlers.cpp
void handle(Workspace& workspace, const PaintCommand& command);       // paint_handlers.cpp
void handle(Workspace& workspace, const PlaneCommand& command);       // plane_handlers.cpp
void handle(Workspace& workspace, const ViewCommand& command);        // view_handlers.cpp
void handle(Workspace& workspace, const SelectionCommand& command);   // selection_handlers.cpp
void handle(Workspace& workspace, const RowCommand& command);         // row_handlers.cpp
void handle(Workspace& workspace, const TableCommand& command);       // table_handlers.cpp
void handle(Workspace& workspace, const LessonCommand& command);      // lesson_handlers.cpp

// lesson_handlers.cpp
void start_lesson(Workspace& workspace, Lesson lesson);
// Gives the lesson's next commands, for as long as the workspace is done with those before.
void advance_lesson(Workspace& workspace);

// selection_handlers.cpp: a cluster's index in the step at the cursor. Throws if it is not there.
size_t cluster_index(const Workspace& workspace, cmd::ClusterId cluster);

// row_handlers.cpp
void combine_with_selection(Workspace& workspace, const RowSet& found, cmd::Combine combine);
// Acts at once or, if rows are still being selected, when they have been.
void when_selected(Workspace& workspace, std::function<void()> act);

// plane_handlers.cpp: a separating plane is found again when the cursor reaches the end of a run.
void renew_separating_plane(Workspace& workspace);

// edit_handlers.cpp: the main pane's plane. Throws if a model has no place in it.
const Plane& editable_plane(const Workspace& workspace);

inline InputError no_data_error() { return InputError("no data is open. Open a file or a sample first."); }

}  // namespace kstep
