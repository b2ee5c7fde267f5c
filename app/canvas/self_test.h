// The trials of kstep doctor that each window's program also makes, since a window may get another GPU than a
// program without one does.
#pragma once

#include "engine/job/job.h"

namespace kstep {

// With this as its only argument, a window's program calls `print_self_test` in a hidden window, and ends.
constexpr std::string_view kSelfTestFlag = "--self-test";

// A small fit on one back end. It throws if another had to take over.
struct SmallFit {
  explicit SmallFit(BackendKind kind);

  Progress progress;
  Job job;
  StepPtr last;
};

// Draws a picture from CUDA in the current OpenGL context. Empty if that needed no copy on the host.
std::string why_no_interop();

// Prints three lines: the window system, the current context's OpenGL, and `why_no_interop`.
void print_self_test(const std::string& window_system);

// The message of a program of ours that has failed, from all that it wrote to its standard error.
std::string failure_in(std::string_view errors);

}  // namespace kstep
