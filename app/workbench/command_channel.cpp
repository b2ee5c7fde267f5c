// Takes script commands from another program over inherited pipes.
#include "app/workbench/command_channel.h"

#include <fmt/format.h>

#include <climits>

#include "app/commands/parser.h"
#include "app/workbench/canvas_widget.h"
#include "app/workspace/run_export.h"
#include "engine/base/process.h"
#include "engine/base/text.h"

namespace kstep {
namespace {

constexpr int kCanvasPollMs = 20;

Command command_in(const std::string& line) {
  const Words words = split_words(line);
  if (words.empty()) throw InputError("the line holds no command. Write one.");
  return parse_command(words);
}

}  // namespace

CommandChannel::CommandChannel(MainWindow& window, const std::string& pipes) : window_(window) {
  Pipe ends = Pipe::inherited(pipes, "--commands");
  commands_ = std::move(ends.reading);
  answers_ = std::move(ends.writing);
  next_.setSingleShot(true);
  QObject::connect(&next_, &QTimer::timeout, &next_, [this] { give_next(); });
  QObject::connect(&readable_, &QSocketNotifier::activated, &readable_, [this] {
    read_lines();
    give_next();
  });
  readable_.setSocket(commands_.number());
  readable_.setEnabled(true);
  answers_.write_all("ready\n", nullptr);
}

void CommandChannel::read_lines() {
  std::array<char, PIPE_BUF> bytes{};
  const ptrdiff_t length = commands_.read_some(bytes.data(), bytes.size(), nullptr);
  has_ended_ = length <= 0;
  for (ptrdiff_t i = 0; i < length && !has_ended_; ++i) {
    if (bytes[i] != '\n') {
      unfinished_line_ += bytes[i];
    } else if (unfinished_line_.empty()) {
      has_ended_ = true;
    } else {
      lines_.push_back(std::exchange(unfinished_line_, {}));
    }
  }
  if (has_ended_) readable_.setEnabled(false);
}

void CommandChannel::give_next() {
  if (under_way_ || lines_.empty()) return;
  Canvas* canvas = window_.canvas_widget().canvas();
  if (canvas == nullptr) return next_.start(kCanvasPollMs);  // it is made when the window is first drawn
  const auto done = [this](const std::optional<Problem>& problem) {
    answer(problem);
    next_.start(0);
  };
  try {
    canvas->script_runner().add_request(command_in(lines_.front()), done);
    under_way_ = true;
    window_.canvas_widget().wake();
  } catch (const InputError& error) {
    done(Problem::of(error));
  }
}

void CommandChannel::answer(const std::optional<Problem>& problem) {
  lines_.pop_front();
  under_way_ = false;
  std::string line =
      problem ? fmt::format("error {} {}", problem->exit_status, as_flags(problem->message)) : "ok";
  std::ranges::replace(line, '\n', ' ');
  answers_.write_all(line + '\n', nullptr);  // it fails only if nobody is left to read it
}

std::optional<Problem> CommandChannel::carry_out_after_closing(const std::string& line) {
  try {
    const Command command = command_in(line);
    if (is_quit(command)) return std::nullopt;
    const auto* run_export = command_as<cmd::ExportRun, FileCommand>(command);
    const auto* workspace_export = command_as<cmd::ExportWorkspace, FileCommand>(command);
    if (run_export == nullptr && workspace_export == nullptr)
      throw InputError("the window has been closed. Open another.");
    const Workspace& workspace = window_.workspace();
    if (workspace.job() == nullptr && workspace.notifications().problem())
      return workspace.notifications().problem();
    Progress progress;
    if (run_export != nullptr) {
      prepare_run_export(workspace, run_export->folder)(progress);
    } else if (workspace.job() != nullptr) {
      check_workspace_path(workspace_export->path, workspace.input_files());
      Checksums checksums;
      write_workspace(workspace_export->path, workspace.snapshot(), checksums, progress);
    } else {
      throw InputError("no data was open, so there is no workspace to export.");
    }
    return std::nullopt;
  } catch (const std::exception& error) {
    return Problem::of(error);
  }
}

void CommandChannel::finish() {
  readable_.setEnabled(false);
  next_.stop();
  window_.hide();
  window_.workspace().stop_computing();
  window_.workspace().tasks().cancel(TaskKind::export_file);
  if (!answers_.write_all("closed\n", nullptr)) return;
  for (;; read_lines()) {
    while (!lines_.empty()) answer(carry_out_after_closing(lines_.front()));
    if (has_ended_) return;
  }
}

}  // namespace kstep
