// kstep: the command line. It links no window toolkit, and starts the two windows' programs when asked.
#include <csignal>

#include "app/cli/cli.h"
#include "engine/base/errors.h"
#include "engine/base/memory.h"
#include "engine/base/parallel.h"

int main(int argc, char** argv) {
  using namespace kstep::cli;
  // A closed pipe or a limit on a file's size then fails the write, with a message and no partial file. The
  // windows inherit this.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  kstep::keep_freed_memory();
  try {
    const std::optional<Arguments> arguments = parse_arguments(argc, argv);
    if (!arguments) return 0;
    kstep::limit_threads(arguments->launch.options.threads);
    if (arguments->subcommand == "fit") return run_fit(*arguments);
    if (arguments->subcommand == "sweep") return run_sweep(*arguments);
    if (arguments->subcommand == "check") return run_check(*arguments);
    if (arguments->subcommand == "watch") return run_watch(*arguments);
    if (arguments->subcommand == "info") return run_info(*arguments);
    if (arguments->subcommand == "render") return run_render(*arguments);
    if (arguments->subcommand == "bench") return run_bench(*arguments);
    if (arguments->subcommand == "doctor") return run_doctor(*arguments);
    return run_window(*arguments);
  } catch (const std::exception& error) {
    return kstep::report_failure(error);
  }
}
