// Runs a function in a copy of this process, which sends its bytes and its exceptions through a pipe.
#include "engine/base/forked_writer.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmath>
#include <csignal>
#include <cstring>

#include "engine/base/errors.h"
#include "engine/base/process.h"

namespace kstep {
namespace {

// Precedes each message in the pipe.
struct MessageHeader {
  enum Kind : size_t { bytes, input_error, machine_error };
  Kind kind = bytes;
  size_t size = 0;
};

void send_message(const Descriptor& pipe, MessageHeader::Kind kind, std::string_view message) {
  const MessageHeader header{kind, message.size()};
  if (!pipe.write_all({reinterpret_cast<const char*>(&header), sizeof(header)}, nullptr) ||
      !pipe.write_all(message, nullptr))
    _exit(1);  // the reader has gone
}

// SIGPROF ends the process once it has computed for so long from now.
void limit_processor_time(double seconds) {
  const itimerval timer{
      .it_value = {static_cast<time_t>(seconds), std::lround(std::fmod(seconds, 1) * 999999)}};
  setitimer(ITIMER_PROF, &timer, nullptr);
}

// It ends without destructors or handlers, which would act on the original's files and windows.
[[noreturn]] void work_in_copy(const std::function<void(const TextSink&)>& work, double most_seconds,
                               const Descriptor& pipe, int parent) {
  // It holds copies of the original's descriptors, which would keep windows open and files locked.
  if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent) _exit(1);
  for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGABRT, SIGPROF}) std::signal(signal, SIG_DFL);
  const rlimit no_core_file{};
  setrlimit(RLIMIT_CORE, &no_core_file);
  limit_processor_time(most_seconds);
  try {
    work([&](std::string_view bytes) {
      send_message(pipe, MessageHeader::bytes, bytes);
      limit_processor_time(most_seconds);
    });
  } catch (const InputError& error) {
    send_message(pipe, MessageHeader::input_error, error.message());
  } catch (const std::exception& error) {
    send_message(pipe, MessageHeader::machine_error, Problem::of(error).message);
  }
  _exit(0);
}

}  // namespace

ForkedWriter::ForkedWriter(const std::function<void(const TextSink&)>& work, double most_seconds) {
  Pipe pipe = Pipe::open();
  fcntl(pipe.writing.number(), F_SETPIPE_SZ, 1 << 20);  // so that the two processes take turns less often
  const int parent = getpid();
  id_ = fork();
  if (id_ < 0) {
    throw MachineError(
        fmt::format("no process could be started: {}. Close some programs.", std::strerror(errno)));
  }
  if (id_ == 0) {
    pipe.reading.close();
    work_in_copy(work, most_seconds, pipe.writing, parent);
  }
  pipe_ = std::move(pipe.reading);
}

ForkedWriter::~ForkedWriter() {
  kill(id_, SIGKILL);
  TEMP_FAILURE_RETRY(waitpid(id_, nullptr, 0));
}

bool ForkedWriter::read(char* out, size_t count, const Progress& progress) {
  while (count > 0) {
    if (left_in_message_ == 0) {
      MessageHeader header;
      if (!read_pipe(reinterpret_cast<char*>(&header), sizeof(header), progress)) return false;
      if (header.kind != MessageHeader::bytes) {
        std::string message(header.size, '\0');
        if (!read_pipe(message.data(), message.size(), progress)) return false;
        if (header.kind == MessageHeader::input_error) throw InputError(message);
        throw MachineError(message);
      }
      left_in_message_ = header.size;
    }
    const size_t part = std::min(count, left_in_message_);
    if (!read_pipe(out, part, progress)) return false;
    out += part;
    count -= part;
    left_in_message_ -= part;
  }
  return true;
}

bool ForkedWriter::read_pipe(char* out, size_t count, const Progress& progress) const {
  for (size_t done = 0; done < count;) {
    const ptrdiff_t got = pipe_.read_some(out + done, count - done, &progress);
    if (got <= 0) {
      siginfo_t end{};
      TEMP_FAILURE_RETRY(waitid(P_PID, static_cast<id_t>(id_), &end, WEXITED | WNOWAIT));
      if (end.si_code != CLD_KILLED || end.si_status != SIGKILL) return false;
      throw MachineError(
          "the process that read the file was killed, probably for lack of memory. Close some programs.");
    }
    done += static_cast<size_t>(got);
  }
  return true;
}

}  // namespace kstep
