// kstep doctor: tries each part for real, and says what works and what to do about the rest.
#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <thread>

#include "app/canvas/self_test.h"
#include "app/cli/cli.h"
#include "app/cli/terminal.h"
#include "app/render/offscreen.h"
#include "engine/backends/cuda/cuda.h"
#include "engine/base/errors.h"
#include "engine/base/process.h"
#include "engine/base/stopwatch.h"
#include "engine/base/text.h"
#include "engine/results/report.h"

namespace kstep::cli {
namespace {

std::string try_cuda() {
  const cuda::Probe& probe = cuda::probe();
  if (!probe.usable) throw MachineError(probe.details + " Meanwhile the CPU does the work.");
  if (SmallFit(BackendKind::cuda).last->model->means != SmallFit(BackendKind::cpu).last->model->means) {
    throw MachineError(probe.name + " gives other means than the CPU. Use --backend cpu, and report this.");
  }
  return fmt::format("{} ({})", probe.name, probe.details);
}

std::string try_opengl() {
  const Offscreen offscreen(64, 64);
  const Renderer renderer;
  return describe_opengl();
}

// What a window's program found when it tried itself on the display.
struct WindowTrial {
  std::string window_system;
  std::string opengl;
  std::string why_no_interop;
};

std::string start_of(const Descriptor& file) {
  std::string text(1 << 16, '\0');
  text.resize(static_cast<size_t>(std::max<ssize_t>(0, pread(file.number(), text.data(), text.size(), 0))));
  return text;
}

WindowTrial try_window(const std::string& name) {
  constexpr double kLongestTrialMs = 60000;
  const std::string program = sibling_program("kstep-" + name);
  if (access(program.c_str(), X_OK) != 0)
    throw MachineError(fmt::format("kstep-{} is missing. {}", name, kWithoutWindows));
  if (!has_display())
    throw MachineError(
        "there is no display. Set DISPLAY, or use ssh -X. kstep fit and kstep render need none.");
  const Descriptor output(memfd_create("output", MFD_CLOEXEC));
  const Descriptor errors(memfd_create("errors", MFD_CLOEXEC));
  const Process process(
      {.arguments = {program, std::string(kSelfTestFlag)},
       .descriptors = {{output.number(), STDOUT_FILENO}, {errors.number(), STDERR_FILENO}}});
  const Stopwatch watch;
  while (!process.status() && watch.elapsed_ms() < kLongestTrialMs)
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  const std::optional<ExitStatus> status = process.status();
  if (!status)
    throw MachineError(fmt::format("the {} gets no answer from the display. Check DISPLAY.", name));
  const std::vector<std::string> lines = split(start_of(output), '\n');
  if (!status->succeeded() || lines.size() < 4)
    throw MachineError(fmt::format("the {} cannot open: {}", name, failure_in(start_of(errors))));
  const auto last = lines.end() - 1;  // a driver may have printed before these
  return {last[-3], last[-2], last[-1]};
}

std::string try_windows(std::vector<WindowTrial>& trials) {
  for (const char* name : {"workbench", "presenter"}) trials.push_back(try_window(name));
  const auto of_both = [&](std::string WindowTrial::*field) {
    const std::string& workbench = trials[0].*field;
    const std::string& presenter = trials[1].*field;
    return workbench == presenter ? workbench : fmt::format("{} (the presenter: {})", workbench, presenter);
  };
  return fmt::format("both open on {}, with {}", of_both(&WindowTrial::window_system),
                     of_both(&WindowTrial::opengl));
}

// On a laptop with two GPUs, a context without a window may be on CUDA's while the windows are on the other.
std::string try_interop(const std::vector<WindowTrial>& windows) {
  if (!cuda::probe().usable)
    throw MachineError("it needs CUDA. Pictures come through a host copy, and look the same.");
  std::string why_not;
  if (windows.empty()) {
    const Offscreen offscreen(64, 64);
    why_not = why_no_interop();
  }
  for (const WindowTrial& window : windows) {
    if (why_not.empty()) why_not = window.why_no_interop;
  }
  const char* where = windows.empty() ? "without a window" : "in the windows";
  if (why_not.empty())
    return fmt::format("{}, pictures go from CUDA to OpenGL and never leave the GPU", where);
  throw MachineError(
      fmt::format("{}, {}. Pictures come through a host copy. On a laptop with two GPUs, set "
                  "__NV_PRIME_RENDER_OFFLOAD=1 and __GLX_VENDOR_LIBRARY_NAME=nvidia.",
                  where, why_not));
}

DoctorCheck check(const char* name, const std::function<std::string()>& attempt) {
  try {
    return {name, true, attempt()};
  } catch (const std::exception& error) {
    return {name, false, Problem::of(error).message};
  }
}

}  // namespace

int run_doctor(const Arguments& arguments) {
  std::vector<WindowTrial> trials;
  const DoctorCheck windows = check("Windows", [&] { return try_windows(trials); });
  const std::vector<DoctorCheck> findings = {
      check("CPU", [] { return SmallFit(BackendKind::cpu).job.device().name; }), check("CUDA", try_cuda),
      check("OpenGL", try_opengl), check("Interop", [&] { return try_interop(trials); }), windows};
  Terminal().print_result(arguments.json ? as_json(findings) : as_text(findings));
  return 0;
}

}  // namespace kstep::cli
