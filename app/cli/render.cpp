// kstep render: the canvas, drawn through EGL into a file.
#include <semaphore>

#include "app/canvas/canvas.h"
#include "app/cli/cli.h"
#include "app/cli/terminal.h"
#include "engine/base/memory.h"
#include "engine/base/text.h"

namespace kstep::cli {

namespace {

// `woken` is released by the workspace's workers.
void run_script(Canvas& canvas, const Workspace& workspace, const Offscreen& offscreen,
                std::counting_semaphore<>& woken, Terminal& terminal) {
  while (!canvas.script_runner().finished()) {
    canvas.update();
    // An export draws its own frames, and nobody sees those of the canvas meanwhile.
    if (!workspace.tasks().host_busy()) canvas.draw(offscreen.surface());
    const std::optional<Progress::State> state = workspace.progress();
    terminal.progress().begin(state ? state->task : "Drawing", state && state->fraction >= 0 ? 1000 : 0);
    if (state && state->fraction >= 0)
      terminal.progress().advance(static_cast<uint64_t>(1000 * state->fraction));
    // Steps on the way to a target need no frames of their own.
    const bool travelling = !workspace.player().arrived() && !workspace.player().playing();
    if (travelling) std::this_thread::sleep_for(std::chrono::milliseconds(20));
    const std::chrono::duration<double> delay(canvas.next_frame_in().value_or(0));
    if (delay.count() > 0) static_cast<void>(woken.try_acquire_for(delay));
  }
}

}  // namespace

std::string png_after(Script script, Size size, Terminal& terminal) {
  const Offscreen offscreen(size.width, size.height);
  std::counting_semaphore<> woken(0);
  Workspace workspace([&] { woken.release(); });
  script.push_back({cmd::Wait{0}});  // which is given once the last command's effect is shown
  Canvas canvas(workspace, std::move(script), {620, 0});
  run_script(canvas, workspace, offscreen, woken, terminal);
  return canvas.script_runner().failure() ? "" : png_of(read_pixels(offscreen.surface()));
}

int run_render(const Arguments& arguments) {
  const Launch& launch = arguments.launch;
  const bool is_clip = is_clip_path(arguments.output);
  const std::string& location = launch.options.source.location;
  cmd::Render render{
      render_request_for(arguments.output, arguments.steps.empty() && is_clip ? "0..here" : arguments.steps)};
  render.request.figure = arguments.figure;
  apply_look(render.request, {launch.size, arguments.font_size, arguments.letters, launch.theme});
  // Outside print, the theme is that of the canvas, where a script may change it after --theme.
  if (!render.request.is_print()) render.request.theme.reset();
  const bool is_page = render.request.format == RenderRequest::Format::html;
  require_safe_output(arguments.output, input_files_of(launch.options));  // before the data is read
  const Size size = render.request.size.value_or(
      lower_case(arguments.output).ends_with(".gif") ? Size{960, 540} : Size{1600, 900});
  // A picture is held five times: by the canvas and the export in OpenGL, as read back, whole, and as a file.
  require_memory(5 * sizeof(Colour) * static_cast<uint64_t>(size.width) * static_cast<uint64_t>(size.height),
                 "a picture of that size", "Choose a smaller size.");
  Script script = launch.script(is_page ? ThemeKind::light : ThemeKind::dark,
                                {{cmd::ShowLayer{Layer::controls, cmd::Switch::off}}});
  // The picture is taken where a script quits.
  script.erase(std::ranges::find_if(script, is_quit, &ScriptLine::command), script.end());
  if (!arguments.at.empty() ||
      (!is_page && launch.script_path.empty() && arguments.steps.empty() && launch.trace_path.empty() &&
       !is_workspace_path(location) && !is_lesson(location))) {
    // At the end of a run, an M-step has nothing left to show.
    const char* usual = arguments.figure.chart == ChartKind::bound ? "em:1" : "end";
    script.push_back(flag_as_command("--at", {"goto", arguments.at.empty() ? usual : arguments.at}));
  }
  script.insert(script.end(), {{cmd::Play{cmd::Switch::off}}, {render}});

  const Offscreen offscreen(size.width, size.height);
  std::counting_semaphore<> woken(0);
  Workspace workspace([&] { woken.release(); });
  launch.configure(workspace, true);
  // Moving pictures and lessons are seen from afar, and so have larger type.
  Canvas canvas(workspace, std::move(script), {is_clip || is_lesson(location) ? 620.0F : 720.0F, 0});
  Terminal terminal;
  run_script(canvas, workspace, offscreen, woken, terminal);
  terminal.print_notes(workspace.notifications().warnings());
  if (const std::optional<Problem>& failure = canvas.script_runner().failure()) return failure->exit_status;
  terminal.print_notes(workspace.job()->notes());
  terminal.print_notes({workspace.job()->device().takeover()});
  return 0;
}

}  // namespace kstep::cli
