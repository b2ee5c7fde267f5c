// A file descriptor whose waits can be cancelled.
#include "engine/base/descriptor.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <climits>
#include <thread>

#include "engine/base/progress.h"

namespace kstep {
namespace {

constexpr int kPollMs = 50;  // the longest that a cancellation goes unnoticed

void check(const Progress* progress) {
  if (progress != nullptr) progress->check();
}

bool is_pipe(const std::string& path) {
  struct stat status {};
  return stat(path.c_str(), &status) == 0 && S_ISFIFO(status.st_mode);
}

bool should_retry() { return errno == EINTR || errno == EAGAIN; }

// Returns when `event` would not block, or when the descriptor has an error for the next call to report.
void wait_for(int number, short event, const Progress* progress) {
  pollfd request{.fd = number, .events = event};
  for (int ready = 0; (ready = poll(&request, 1, kPollMs)) <= 0;) {
    if (ready < 0 && !should_retry()) return;
    check(progress);
  }
}

// An inherited pipe shares its blocking mode with other programs, so that mode is left alone. Once such a
// pipe has polled as writable, only PIPE_BUF bytes are sure to go in without blocking.
size_t longest_safe_write(int number) {
  struct stat status {};
  const bool may_fill = fstat(number, &status) == 0 && (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode));
  return may_fill && (fcntl(number, F_GETFL) & O_NONBLOCK) == 0 ? PIPE_BUF : SSIZE_MAX;
}

// Opens the writing end of a pipe again, with a mode of its own that never blocks. Linux refuses that for a
// socket, and for another user's pipe.
Descriptor without_blocking(const Descriptor& pipe) {
  if ((fcntl(pipe.number(), F_GETFL) & O_ACCMODE) == O_RDONLY) return {};
  return Descriptor(open(pipe.proc_path().c_str(), O_WRONLY | O_CLOEXEC | O_NONBLOCK));
}

}  // namespace

// Until its first writer comes, a named pipe that was opened with O_NONBLOCK reads as empty but does not poll
// as ready. Since `read_some` polls first, it waits for that writer just as a blocking `open` would.
Descriptor Descriptor::open_to_read(const std::string& path) {
  return Descriptor(open(path.c_str(), O_RDONLY | O_CLOEXEC | (is_pipe(path) ? O_NONBLOCK : 0)));
}

Descriptor Descriptor::open_to_write(const std::string& path, const Progress* progress) {
  const bool pipe = is_pipe(path);
  for (;;) {
    const int number = open(path.c_str(), O_WRONLY | O_CLOEXEC | (pipe ? O_NONBLOCK : 0));
    const bool has_no_reader = number < 0 && pipe && errno == ENXIO;
    if (!has_no_reader) return Descriptor(number);
    check(progress);
    std::this_thread::sleep_for(std::chrono::milliseconds(kPollMs));
  }
}

Descriptor Descriptor::duplicate(int number) { return Descriptor(fcntl(number, F_DUPFD_CLOEXEC, 0)); }

ptrdiff_t Descriptor::read_some(char* out, size_t count, const Progress* progress) const {
  for (;;) {
    check(progress);
    wait_for(number_, POLLIN, progress);
    const ssize_t length = read(number_, out, count);
    if (length >= 0 || !should_retry()) return length;
  }
}

// It looks at `progress` only while it waits, so a cancelled job can still print what it has finished.
bool Descriptor::write_all(std::string_view bytes, const Progress* progress) const {
  const bool is_too_long = bytes.size() > longest_safe_write(number_);
  const Descriptor reopened = is_too_long ? without_blocking(*this) : Descriptor();
  const int number = reopened.is_open() ? reopened.number() : number_;
  const size_t longest = longest_safe_write(number);
  while (!bytes.empty()) {
    wait_for(number, POLLOUT, progress);
    const ssize_t length = write(number, bytes.data(), std::min(bytes.size(), longest));
    if (length < 0 && !should_retry()) return false;
    if (length > 0) bytes.remove_prefix(length);
  }
  return true;
}

bool Descriptor::close() { return !is_open() || ::close(std::exchange(number_, -1)) == 0; }

}  // namespace kstep
