// The command line: what was asked for, and the subcommands that do it. Each returns the exit status.
#pragma once

#include "app/workspace/launch.h"

namespace kstep::cli {

class Terminal;

struct Arguments {
  std::string subcommand;  // empty for the workbench
  Launch launch;
  bool json = false;
  bool diagnose = false;  // of fit and sweep

  // fit
  bool timing = false;
  bool compact_covariances = false;
  std::string labels;
  std::string model_out;
  std::string scaled_out;
  std::string table_out;
  std::string image_out;
  std::string run_out;
  std::string save;
  std::vector<std::string> breakpoints;
  std::string trace;

  // check and watch
  std::vector<std::string> traces;
  std::vector<std::string> program;  // what follows --
  std::string pipes;
  std::string report;
  std::string timeout = "60";
  std::string fixture;
  std::string check_restarts = "10";

  // sweep
  std::optional<std::string> k_range;
  bool all_covariances = false;

  // render
  std::string output;
  std::string at;
  std::string steps;
  std::string font_size;
  std::string letters;
  FigureOptions figure;
};

// Empty if it has printed the help or the version, and there is nothing more to do.
std::optional<Arguments> parse_arguments(int argc, char** argv);

int run_fit(const Arguments& arguments);
int run_sweep(const Arguments& arguments);
int run_check(const Arguments& arguments);
int run_info(const Arguments& arguments);
int run_render(const Arguments& arguments);
int run_bench(const Arguments& arguments);
int run_doctor(const Arguments& arguments);

// What the canvas shows once a script has run, as a PNG. Empty if the script fails, which it reports itself.
std::string png_after(Script script, Size size, Terminal& terminal);

// What names the trace and the program, as the arguments of the command `watch`.
Words watch_words(const Arguments& arguments);
int run_watch(Arguments arguments);
// Replaces this process with the workbench or the presenter. With no display, it renders the run to a file.
int run_window(const Arguments& arguments);

constexpr const char* kWithoutWindows =
    "The windows need a build with Qt and GLFW; kstep render draws without them.";
bool has_display();
// The path of the program `name` in the folder that this program is in.
std::string sibling_program(const std::string& name);

}  // namespace kstep::cli
