// What the command line shows besides its results.
#include "app/cli/terminal.h"

#include <fmt/format.h>
#include <unistd.h>

#include <condition_variable>
#include <csignal>
#include <cstring>
#include <utility>

#include "engine/base/descriptor.h"
#include "engine/base/errors.h"
#include "engine/base/text.h"

namespace kstep::cli {
namespace {

std::atomic<Progress*> interruptible = nullptr;
constexpr int kInterrupts[] = {SIGINT, SIGTERM, SIGHUP};

// Ignores a failure to write, because a closed standard error must not end the job.
void print_to_stderr(const std::string& text) { std::fputs(text.c_str(), stderr); }

}  // namespace

Terminal::Terminal() {
  interruptible = &progress_;
  struct sigaction action {};
  action.sa_handler = [](int) { interruptible.load()->cancel(); };
  action.sa_flags = SA_RESETHAND;
  for (const int signal : kInterrupts) {
    struct sigaction before {};
    sigaction(signal, nullptr, &before);
    if (before.sa_handler != SIG_IGN) sigaction(signal, &action, nullptr);  // nohup must go on working
  }
  if (isatty(STDERR_FILENO) == 0) return;
  display_ = std::jthread([this](const std::stop_token& stop) {
    std::condition_variable_any never;
    std::unique_lock lock(mutex_);
    while (
        !never.wait_for(lock, stop, std::chrono::milliseconds(250), [&] { return stop.stop_requested(); })) {
      const Progress::State state = progress_.state();
      print_to_stderr(fmt::format("\r\033[K{}{}", state.task,
                                  state.fraction < 0 ? "" : fmt::format(" {:.0f}%", 100 * state.fraction)));
      line_shown_ = true;
    }
    erase_line();
  });
}

Terminal::~Terminal() {
  for (const int signal : kInterrupts) {
    if (std::signal(signal, SIG_DFL) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
}

void Terminal::erase_line() {
  if (std::exchange(line_shown_, false)) print_to_stderr("\r\033[K");
}

void Terminal::print_notes(const std::vector<std::string>& notes) {
  const std::lock_guard lock(mutex_);
  erase_line();
  for (const std::string& note : notes) {
    if (!note.empty()) print_to_stderr(fmt::format("note: {}\n", capitalised(as_flags(note))));
  }
}

void Terminal::print_result(std::string_view text) {
  display_ = {};
  write_out(text);
}

void Terminal::print_line(const std::string& line) {
  const std::lock_guard lock(mutex_);
  erase_line();
  write_out(line + '\n');
}

void Terminal::write_out(std::string_view text) {
  const Descriptor output = Descriptor::duplicate(STDOUT_FILENO);
  if (!output.is_open() || !output.write_all(text, &progress_)) {
    throw MachineError(
        fmt::format("cannot write the result: {}. Check where the output goes.", std::strerror(errno)));
  }
}

}  // namespace kstep::cli
