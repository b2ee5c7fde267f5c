// The text form of the commands for files, other programs, tasks, the host and lessons.
#include "app/commands/syntax.h"

namespace kstep {
namespace {

Command parse_open(Arguments& arguments) {
  cmd::Open open{arguments.word()};
  Words options;
  while (!arguments.empty()) {
    if (arguments.accept("--copy")) {
      open.as_copy = true;
    } else if (arguments.accept(flag_of(Setting::data))) {
      open.data_path = arguments.word();
    } else {
      options.push_back(arguments.word());
    }
  }
  open.options = parse_options(options);
  return open;
}

Command parse_save(Arguments& arguments) {
  cmd::Save save;
  if (!arguments.empty() && arguments.peek() != "--overwrite") save.path = arguments.word();
  save.overwrite = arguments.accept("--overwrite");
  return save;
}

Command parse_recover(Arguments& arguments) {
  using Choice = cmd::Recover::Choice;
  if (arguments.empty()) return cmd::Recover{};
  return cmd::Recover{arguments.choice<size_t>("what to do with it", {"discard", "later"}) == 0
                          ? Choice::discard
                          : Choice::later};
}

// With no arguments it sets a breakpoint on the pinned point.
Command parse_watch(Arguments& arguments) {
  if (arguments.empty()) return cmd::WatchProbe{};
  check::WatchTarget target;
  if (arguments.accept("--pipes")) return cmd::Watch{{.pipes = arguments.word()}};
  if (arguments.peek() != "--") target.file = arguments.word();
  if (arguments.accept("--")) target.program = {arguments.word()};
  while (!target.program.empty() && !arguments.empty()) target.program.push_back(arguments.word());
  if (target.file.empty() && target.program.empty()) arguments.refuse_count();
  return cmd::Watch{std::move(target)};
}

Command parse_program(Arguments& arguments) {
  if (arguments.choice<bool>("what to do with the program", {"restart", "end"})) return cmd::EndProgram{};
  return cmd::RestartProgram{};
}

Command parse_export(Arguments& arguments) {
  if (arguments.accept("workspace")) return cmd::ExportWorkspace{arguments.word()};
  if (arguments.accept("run")) return cmd::ExportRun{arguments.word()};
  if (arguments.accept("fixture")) return cmd::ExportFixture{arguments.word()};
  cmd::Export command{arguments.choice<ExportKind>("an export (or workspace, run, fixture)", kExportNames),
                      arguments.word()};
  command.selected_only = command.kind == ExportKind::table && arguments.accept("--selected");
  return command;
}

enum class RenderOption { size, steps, title, legend, chart, font_size, letters, theme };

Command parse_render(Arguments& arguments) {
  const std::string& path = arguments.word();
  LookOptions look;
  std::string steps;
  FigureOptions figure;
  while (!arguments.empty()) {
    switch (arguments.choice<RenderOption>(
        "an option of render",
        {"--size", "--steps", "--title", "--legend", "--chart", "--font-size", "--letters", "--theme"})) {
      case RenderOption::size: look.size = arguments.word(); break;
      case RenderOption::font_size: look.font_size = arguments.word(); break;
      case RenderOption::letters: look.letters = arguments.word(); break;
      case RenderOption::theme: look.theme = arguments.word(); break;
      case RenderOption::steps: steps = arguments.word(); break;
      case RenderOption::title: figure.title = parse_title(arguments.word()); break;
      case RenderOption::legend: figure.legend = true; break;
      case RenderOption::chart: figure.chart = arguments.choice<ChartKind>("--chart", kChartNames); break;
    }
  }
  cmd::Render render{render_request_for(path, steps)};
  apply_look(render.request, look);
  render.request.figure = std::move(figure);
  return render;
}

Command parse_wait(Arguments& arguments) {
  return arguments.empty() ? cmd::Wait{} : cmd::Wait{arguments.number("the seconds to wait", 0, 86400)};
}

Command parse_page(Arguments& arguments) {
  return arguments.accept("end") ? cmd::GoToPage{}
                                 : cmd::GoToPage{arguments.count("the page (or end)", 1, 1000000)};
}

}  // namespace

std::vector<Syntax> file_syntax() {
  using A = Arguments&;
  return {
      {"open", "DATA|FILE.kstep|LESSON [OPTIONS]", parse_open},
      {"save", "[FILE.kstep] [--overwrite]", parse_save},
      {"trace", "FILE", [](A a) -> Command { return cmd::OpenTrace{a.word()}; }},
      {"watch", "[TRACE] [-- PROGRAM ARGUMENTS]", parse_watch},
      {"program", "restart|end", parse_program},
      {"recover", "[discard|later]", parse_recover},
      {"export", "labels|model|scaled|image|workspace|run|fixture FILE, or export table FILE [--selected]",
       parse_export},
      {"say", "TEXT", [](A a) -> Command { return cmd::Say{a.word()}; }},
      {"answer", "yes|no",
       [](A a) -> Command {
         return cmd::Answer{a.choice<bool>("the answer", {"no", "yes"})};
       }},
      {"cancel", "", [](A) -> Command { return cmd::Cancel{}; }},
      {"dismiss", "", [](A) -> Command { return cmd::Dismiss{}; }},
      {"screenshot", "FILE.png", [](A a) -> Command { return cmd::Screenshot{a.word()}; }},
      {"render",
       "FILE [--size WxH] [--steps LIST] [--title TEXT] [--legend] [--chart NAME] [--font-size PT] "
       "[--letters on|off] [--theme dark|light]",
       parse_render},
      {"copy", "", [](A) -> Command { return cmd::Render{}; }},
      {"wait", "[SECONDS]", parse_wait},
      {"stats", "", [](A) -> Command { return cmd::PrintStats{}; }},
      {"quit", "", [](A) -> Command { return cmd::Quit{}; }},
      {"next", "", [](A) -> Command { return cmd::TurnPage{cmd::Direction::next}; }},
      {"previous", "", [](A) -> Command { return cmd::TurnPage{cmd::Direction::previous}; }},
      {"page", "N|end", parse_page},
      {"leave", "", [](A) -> Command { return cmd::LeaveLesson{}; }},
  };
}

}  // namespace kstep
