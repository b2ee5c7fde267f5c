// Starts another program, waits for it and ends it.
#include "engine/base/process.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <system_error>
#include <thread>

#include "engine/base/errors.h"
#include "engine/base/progress.h"
#include "engine/base/stopwatch.h"
#include "engine/base/text.h"

namespace kstep {
namespace {

constexpr std::chrono::milliseconds kPollInterval(5);
constexpr double kTerminationMs = 2000;

// The list that posix_spawn takes, which ends with a null pointer.
std::vector<char*> pointers_to(std::vector<std::string>& strings) {
  std::vector<char*> pointers(strings.size() + 1);
  std::ranges::transform(strings, pointers.begin(), [](std::string& text) { return text.data(); });
  return pointers;
}

std::vector<std::string> environment_with(const std::vector<std::string>& added) {
  std::vector<std::string> all = added;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    const std::string_view prefix = text.substr(0, text.find('=') + 1);
    if (std::ranges::none_of(added, [&](const std::string& each) { return each.starts_with(prefix); }))
      all.emplace_back(text);
  }
  return all;
}

}  // namespace

Pipe Pipe::open() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0)
    throw MachineError(fmt::format("no pipe could be made: {}. Close some programs.", std::strerror(errno)));
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

Pipe Pipe::inherited(const std::string& numbers, const std::string& option) {
  const std::vector<std::string> texts = split(numbers, ',');
  if (texts.size() != 2 || texts[0] == texts[1])
    throw InputError(option + " takes two descriptors, to read from and to write to. Write them as in 3,4.");
  const auto end_named = [&](const std::string& text) {
    const auto number = static_cast<int>(parse_count("a descriptor of " + option, text, 0, INT_MAX));
    // One that is closed on exec was opened by kstep, or has been taken before.
    if (fcntl(number, F_GETFD) != 0) {
      throw InputError(
          fmt::format("{} names descriptor {}, which is not open. Let kstep inherit it.", option, number));
    }
    fcntl(number, F_SETFD, FD_CLOEXEC);
    return Descriptor(number);
  };
  return {end_named(texts[0]), end_named(texts[1])};
}

std::string ExitStatus::words() const {
  if (signal == 0) return fmt::format("exited with status {}", code);
  const char* name = sigabbrev_np(signal);
  if (name == nullptr) return fmt::format("was ended by signal {}", signal);
  return fmt::format("was ended by SIG{} ({})", name, sigdescr_np(signal));
}

bool is_stopped_by_debugger(int process_id, std::optional<int> group_id) {
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator("/proc", ignored)) {
    std::string stat;  // "ID (NAME) STATE PARENT GROUP …", where the name may hold any character
    std::getline(std::ifstream(entry.path() / "stat"), stat, '\0');
    const size_t name_end = stat.rfind(") ");
    if (name_end == std::string::npos || stat[name_end + 2] != 't') continue;  // t is "tracing stop"
    const int group = std::stoi(split(stat.substr(name_end + 2), ' ').at(2));
    if (std::stoi(stat) == process_id || group == group_id) return true;
  }
  return false;
}

Process::Process(const ProcessOptions& options) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  // Each descriptor is first copied above all the final numbers, so that giving one its number closes no
  // other.
  int above = STDERR_FILENO + 1;
  for (const auto& [ours, theirs] : options.descriptors) above = std::max(above, theirs + 1);
  Pipe death = Pipe::open();
  std::vector<ProcessOptions::Inherited> descriptors = options.descriptors;
  descriptors.push_back({death.reading.number(), above++});
  std::vector<Descriptor> copies;
  for (const auto& [ours, theirs] : descriptors) {
    copies.emplace_back(fcntl(ours, F_DUPFD_CLOEXEC, above));
    posix_spawn_file_actions_adddup2(&actions, copies.back().number(), theirs);
  }

  // kstep ignores these two signals, which the program would otherwise inherit.
  sigset_t restored;
  sigemptyset(&restored);
  sigaddset(&restored, SIGPIPE);
  sigaddset(&restored, SIGXFSZ);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigdefault(&attributes, &restored);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF);

  std::vector<std::string> arguments = options.arguments;
  std::vector<std::string> environment = environment_with(options.environment);
  const int failure = posix_spawnp(&id_, arguments[0].c_str(), &actions, &attributes,
                                   pointers_to(arguments).data(), pointers_to(environment).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (failure != 0) throw std::system_error(failure, std::generic_category());

  // Nothing is written to this pipe. The kernel signals the owner of its reading end, which the program has
  // inherited, when its writing end closes with our process.
  fcntl(death.reading.number(), F_SETOWN, -id_);
  fcntl(death.reading.number(), F_SETSIG, SIGTERM);
  fcntl(death.reading.number(), F_SETFL, O_ASYNC);
  open_while_we_live_ = std::move(death.writing);
}

// WNOWAIT leaves the process to `end`, so that its id is not given to another before then.
std::optional<ExitStatus> Process::status() const {
  siginfo_t info{};
  if (waitid(P_PID, static_cast<id_t>(id_), &info, WEXITED | WNOHANG | WNOWAIT) != 0) return ExitStatus();
  if (info.si_pid == 0) return std::nullopt;
  return info.si_code == CLD_EXITED ? ExitStatus{.code = info.si_status}
                                    : ExitStatus{.signal = info.si_status};
}

ExitStatus Process::wait(const Progress& progress) const {
  for (;; std::this_thread::sleep_for(kPollInterval)) {
    if (const std::optional<ExitStatus> ended = status()) return *ended;
    progress.check();
  }
}

void Process::end() const {
  kill(-id_, SIGTERM);
  kill(-id_, SIGCONT);  // a stopped process does not act on SIGTERM
  const Stopwatch watch;
  bool is_reaped = false;
  const auto wait_until = [&](double limit_ms, bool for_group) {
    for (; watch.elapsed_ms() < limit_ms; std::this_thread::sleep_for(kPollInterval)) {
      is_reaped = is_reaped || waitpid(id_, nullptr, WNOHANG) != 0;
      if (is_reaped && (!for_group || kill(-id_, 0) != 0)) return true;
    }
    return false;
  };
  if (wait_until(kTerminationMs, true)) return;
  kill(-id_, SIGKILL);
  wait_until(2 * kTerminationMs, false);  // a debugger that is attached can delay the end without limit
}

}  // namespace kstep
