// Starts the workbench or the presenter, as git starts its subcommands.
#include <fmt/format.h>
#include <unistd.h>

#include <cstring>
#include <filesystem>

#include "app/cli/cli.h"
#include "engine/base/errors.h"
#include "engine/base/text.h"

namespace kstep::cli {

bool has_display() {
  for (const char* name : {"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"}) {
    const char* value = std::getenv(name);
    if (value != nullptr && *value != '\0') return true;
  }
  return false;
}

std::string sibling_program(const std::string& name) {
  std::error_code ignored;
  return (std::filesystem::read_symlink("/proc/self/exe", ignored).parent_path() / name).string();
}

Words watch_words(const Arguments& arguments) {
  if (!arguments.pipes.empty()) return {"--pipes", arguments.pipes};
  Words words = arguments.traces;
  if (!arguments.program.empty()) words.emplace_back("--");
  words.insert(words.end(), arguments.program.begin(), arguments.program.end());
  return words;
}

int run_watch(Arguments arguments) {
  const Words words = watch_words(arguments);
  if (words.empty())
    throw InputError(
        "there is nothing to watch. Write: kstep watch DATA -- PROGRAM, or kstep watch DATA TRACE");
  if (!has_display()) {
    throw MachineError(
        "there is no display for the workbench. To check a program without one: kstep check DATA -- PROGRAM");
  }
  arguments.launch.watch = join_words(words);
  return run_window(arguments);
}

int run_window(const Arguments& arguments) {
  if (!has_display() && !arguments.launch.command_pipes.empty())
    throw MachineError("there is no display to open the workbench on. Set DISPLAY, or fit without a window.");
  if (!has_display()) {
    Arguments instead = arguments;
    instead.output = std::filesystem::absolute("kstep.png").string();
    const int status = run_render(instead);
    if (status == 0) fmt::print("There is no display, so the run was drawn to {}\n", instead.output);
    return status;
  }
  std::vector<std::string> words = arguments.launch.to_arguments();
  words.insert(words.begin(),
               sibling_program(arguments.subcommand == "present" ? "kstep-presenter" : "kstep-workbench"));
  std::vector<char*> argv(words.size() + 1);
  for (size_t i = 0; i < words.size(); ++i) argv[i] = words[i].data();
  execv(argv[0], argv.data());
  throw MachineError(
      fmt::format("cannot start {}: {}. {}", quote(words[0]), std::strerror(errno), kWithoutWindows));
}

}  // namespace kstep::cli
