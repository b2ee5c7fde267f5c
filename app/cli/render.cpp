// kstep render: the canvas, drawn through EGL into a file.
#include <semaphore>

#include "app/canvas/canvas.h"
#include "app/cli/cli.h"
#include "app/cli/terminal.h"
#include "app/render/image.h"
#include "app/render/offscreen.h"

namespace kstep::cli {

int run_render(const Arguments& arguments) {
  constexpr float kDesignHeight = 720;
  const Launch& launch = arguments.launch;
  check_png_path(arguments.output);
  const Size size = launch.parsed_size().value_or(Size{1600, 900});
  Script script = launch.script("dark", {{{"show", "controls", "off"}}});
  // The picture is taken where a script quits.
  script.erase(std::ranges::find(script, Command{"quit"}, &ScriptLine::command), script.end());
  if (!arguments.at.empty() ||
      (launch.script_path.empty() && !is_archive_path(launch.recipe.source.location))) {
    script.push_back({{"goto", arguments.at.empty() ? "end" : arguments.at}, "--at"});
  }
  script.insert(script.end(), {{{"pause"}}, {{"screenshot", arguments.output}}});

  const Offscreen offscreen(size.width, size.height);
  std::counting_semaphore<> woken(0);
  Workspace workspace([&] { woken.release(); });
  Canvas canvas(workspace, std::move(script), {kDesignHeight, false});
  Terminal terminal;
  while (!canvas.director().finished()) {
    canvas.draw(offscreen.surface());
    const std::optional<Progress::State> state = workspace.progress();
    terminal.progress().begin(state ? state->task : "Drawing");
    // Steps on the way to a goal need no frames of their own.
    const bool travelling = !workspace.player().arrived() && !workspace.player().playing();
    if (travelling) std::this_thread::sleep_for(std::chrono::milliseconds(20));
    const std::chrono::duration<double> delay(canvas.next_frame_in().value_or(0));
    if (delay.count() > 0) static_cast<void>(woken.try_acquire_for(delay));
  }
  if (const std::optional<Problem>& failure = canvas.director().failure()) return failure->exit_status;
  terminal.print_notes(workspace.job()->notes());
  return 0;
}

}  // namespace kstep::cli
