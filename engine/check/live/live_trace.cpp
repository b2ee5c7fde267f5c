// Starts a program, takes its records from a pipe or a file, and holds it at each.
#include "engine/check/live/live_trace.h"

#include <fmt/format.h>
#include <poll.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <system_error>

#include "engine/base/errors.h"
#include "engine/base/memory.h"
#include "engine/base/progress.h"
#include "engine/base/text.h"

namespace kstep::check {
namespace {

// The pipes' numbers in the program. They are high, so that a process that inherits the variables without the
// pipes is unlikely to have files of its own there.
constexpr int kRecordsNumber = 240;
constexpr int kResumeNumber = 241;
constexpr int kClaimNumber = 242;

constexpr std::string_view kGoAhead = "+";
constexpr std::string_view kOpen = "open ";
constexpr std::string_view kClose = "close";

constexpr double kLeastPatienceSeconds = 10;  // before a program is overdue
constexpr int kPollMs = 10;
constexpr int kDebuggerPollMs = 500;
constexpr size_t kPipeReadBytes = size_t{1} << 16;

// Appends what the pipe has now, and returns whether it had anything. Closes it at its end.
bool read_available(Descriptor& pipe, std::string& buffer) {
  pollfd request{.fd = pipe.number(), .events = POLLIN};
  if (!pipe.is_open() || poll(&request, 1, 0) <= 0) return false;
  std::string piece(kPipeReadBytes, '\0');
  const ptrdiff_t length = pipe.read_some(piece.data(), piece.size(), nullptr);
  if (length <= 0) {
    pipe.close();
    return false;
  }
  buffer.append(piece, 0, length);
  return true;
}

std::string name_of(const WatchTarget& target) {
  if (!target.file.empty()) return target.file;
  if (target.program.empty()) return "your program";
  std::vector<std::string> words = target.program;
  for (std::string& word : words) {
    if (word.starts_with('/')) word = std::filesystem::path(word).filename();
  }
  return abridged(join(words, " "), 60);
}

}  // namespace

LiveTrace::LiveTrace(const WatchTarget& target, LiveHooks hooks, const Progress& progress)
    : hooks_(std::move(hooks)), progress_(progress), name_(name_of(target)) {
  std::signal(SIGPIPE, SIG_IGN);  // or answering a program that has gone would end kstep
  if (!target.file.empty()) {
    file_.emplace(target.file, !target.program.empty());
    folder_ = std::filesystem::absolute(target.file).parent_path();
  }
  if (!target.program.empty()) start_program(target);
  if (target.pipes.empty()) return;
  Pipe ends = Pipe::inherited(target.pipes, "--pipes");
  records_ = std::move(ends.reading);
  resume_ = std::move(ends.writing);
}

void LiveTrace::start_program(const WatchTarget& target) {
  // Python would otherwise keep its output back, since that goes to a pipe.
  ProcessOptions options{.arguments = target.program, .environment = {"PYTHONUNBUFFERED=1"}};
  // The program is not in the terminal's foreground, so reading from the terminal would stop it.
  if (isatty(STDIN_FILENO) == 0 && !hooks_.on_output)
    options.descriptors.push_back({STDIN_FILENO, STDIN_FILENO});
  Pipe output = hooks_.on_output ? Pipe::open() : Pipe{.writing = Descriptor::duplicate(STDERR_FILENO)};
  output_ = std::move(output.reading);
  for (const int stream : {STDOUT_FILENO, STDERR_FILENO})
    options.descriptors.push_back({output.writing.number(), stream});
  Pipe records = Pipe::open();
  Pipe resume = Pipe::open();
  Pipe claim = Pipe::open();
  const auto pass = [&](const char* variable, const Descriptor& end, int number) {
    options.descriptors.push_back({end.number(), number});
    options.environment.push_back(fmt::format("{}=/dev/fd/{}", variable, number));
  };
  if (target.is_held()) {
    records_ = std::move(records.reading);
    resume_ = std::move(resume.writing);
    // Of all the traces that the program's threads and processes open, only one can read this byte.
    claim.writing.write_all(kGoAhead, &progress_);
    pass("KSTEP_WATCH_CLAIM", claim.reading, kClaimNumber);
    pass("KSTEP_WATCH_RECORDS", records.writing, kRecordsNumber);
    pass("KSTEP_WATCH_RESUME", resume.reading, kResumeNumber);
  }
  try {
    process_id_ = process_.emplace(options).id();
  } catch (const std::system_error& error) {
    throw InputError(
        fmt::format("{} cannot be started: {}. Write ./NAME for a program in this folder, and name the "
                    "interpreter before a script, as in: python3 kmeans.py",
                    quote(target.program[0]), error.code().message()));
  }
}

void LiveTrace::wait_for_start() {
  start_ = next_line();
  if (start_ || (!process_ && was_rewritten())) return;
  const std::string record = file_ ? "wrote a record to " + quote(name_) : "sent a record";
  const ProgramEnd end = wait_for_end();
  const char* remedy =
      timed_out_   ? "Raise --timeout if it needs longer."
      : end.failed ? "Its output may say why."
      : file_      ? "Check that this is the file that it writes."
      : is_opened_
          ? "Record the start, and then every update."
          : "It may have the writer of kstep 0.1.0, or a launcher that closes inherited descriptors, as "
            "Python's subprocess does. To follow its file, name that too: DATA TRACE -- PROGRAM";
  const std::string before = timed_out_ ? "" : " before it " + record;
  throw InputError(fmt::format("the program {}{}. {}", end.words, before, remedy));
}

std::optional<std::string> LiveTrace::next_line() {
  if (start_) return std::exchange(start_, std::nullopt);
  hold();
  std::optional<std::string> line;
  while (!is_closed_ && (line = wait_for_line()) && take_message(*line)) line.reset();
  is_held_ = line && resume_.is_open();
  set_activity(Activity::checking);
  return line;
}

ProgramEnd LiveTrace::wait_for_end() {
  const bool was_left_open = is_opened_ && !is_closed_;
  is_closed_ = true;
  if (process_ && was_rewritten()) {
    notes_.emplace_back("the program began its trace anew, and only the first was checked.");
    file_.reset();
  }
  while (process_ && wait_for_line()) continue;  // which forwards its output until it exits
  set_activity(Activity::checking);
  if (timed_out_)
    return {fmt::format("was ended after {} s without a record", shortest(hooks_.timeout_s.value_or(0))),
            true};
  if (!process_) {
    if (!failure_.empty()) return {"raised " + printable(failure_), true};
    return {file_ ? "" : was_left_open ? "ended without closing its trace" : "closed its trace"};
  }
  const ExitStatus status = process_->wait(progress_);
  if (status.succeeded() && was_left_open && process_id_ != process_->id()) {
    notes_.emplace_back(
        "the process that wrote the trace did not close it, and may have crashed. The exit status is that of "
        "its launcher.");
  }
  return {status.words() + (status.succeeded() && was_left_open ? " without closing its trace" : ""),
          !status.succeeded()};
}

void LiveTrace::hold() {
  if (!std::exchange(is_held_, false)) return;
  while (hooks_.may_go_on && !hooks_.may_go_on() && !has_ended()) {
    set_activity(Activity::held);
    receive();
  }
  go_ahead();
}

// Empty when no more will come. A last line may lack its end.
std::optional<std::string> LiveTrace::wait_for_line() {
  Stopwatch clock;
  waited_s_ = 0;
  size_t end = 0;
  while ((end = buffer_.find('\n', scanned_)) == std::string::npos) {
    scanned_ = buffer_.size();
    const bool had_ended = has_ended();  // asked first, so that what it wrote before its end is still read
    if (receive() || (!had_ended && keep_waiting(clock.lap_ms() / 1000))) continue;
    if (buffer_.empty() || timed_out_) return std::nullopt;
    buffer_ += '\n';
  }
  forward_output();  // what was printed before the line
  longest_wait_s_ = std::max(longest_wait_s_, waited_s_ + clock.lap_ms() / 1000);
  std::string line = buffer_.substr(0, end);
  buffer_.erase(0, end + 1);
  scanned_ = 0;
  return line;
}

// Returns whether the line was a message of the writer's, and not a record.
bool LiveTrace::take_message(std::string_view line) {
  if (file_) return false;
  if (line.starts_with(kClose)) {
    is_closed_ = true;
    failure_ = trim(line.substr(kClose.size()));
  } else if (line.starts_with(kOpen)) {
    is_opened_ = true;
    line.remove_prefix(kOpen.size());
    const size_t blank = line.find(' ');
    const double id = to_number(line.substr(0, blank)).value_or(0);
    if (id > 0 && id < INT32_MAX) process_id_ = static_cast<int>(id);
    if (blank < line.size() - 1) folder_ = line.substr(blank + 1);
  } else {
    return false;
  }
  go_ahead();
  return true;
}

// Waits a moment at most. Returns whether more of the trace has come.
bool LiveTrace::receive() {
  progress_.check();
  if (buffer_.size() + kPipeReadBytes > buffer_.capacity())
    require_memory(8 * buffer_.size(), "a trace's line");
  forward_output();
  if (file_ ? file_->read_more(buffer_) : read_available(records_, buffer_)) return true;
  std::array<pollfd, 2> pipes{{{.fd = records_.number(), .events = POLLIN},  //
                               {.fd = output_.number(), .events = POLLIN}}};
  poll(pipes.data(), pipes.size(), kPollMs);
  return false;
}

// One read takes all that a pipe can hold.
void LiveTrace::forward_output() {
  std::string output;
  if (read_available(output_, output)) hooks_.on_output(output);
}

bool LiveTrace::has_ended() const {
  if (timed_out_ || was_rewritten()) return true;
  return process_ ? process_->status().has_value() : !file_ && !records_.is_open();
}

// A launcher's children count too, since the one that writes the trace may not be known.
bool LiveTrace::is_debugged() {
  if (process_id_ != 0 && since_debugger_poll_.elapsed_ms() > kDebuggerPollMs) {
    was_debugged_ =
        is_stopped_by_debugger(process_id_, process_ ? std::optional(process_->id()) : std::nullopt);
    since_debugger_poll_ = {};
  }
  return was_debugged_;
}

// Adds to the wait, reports it, and returns false if it has run out. Time in a debugger does not count.
bool LiveTrace::keep_waiting(double further_s) {
  if (is_debugged()) {
    set_activity(Activity::debugged);
    return true;
  }
  waited_s_ += further_s;
  const bool is_overdue =
      process_id_ != 0 && !is_closed_ && waited_s_ > std::max(kLeastPatienceSeconds, 3 * longest_wait_s_);
  set_activity(is_overdue ? Activity::overdue : Activity::running);
  if (!hooks_.timeout_s || is_closed_ || waited_s_ < *hooks_.timeout_s) return true;
  timed_out_ = true;
  process_.reset();
  return false;
}

// A failure means that the program has gone, which is noticed and reported elsewhere.
void LiveTrace::go_ahead() const { static_cast<void>(resume_.write_all(kGoAhead, &progress_)); }

void LiveTrace::set_activity(Activity activity) {
  if (std::exchange(activity_, activity) != activity && hooks_.on_activity)
    hooks_.on_activity(activity, process_id_);
}

}  // namespace kstep::check
