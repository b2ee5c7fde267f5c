// Reading small files whole, and writing files atomically.
//
// A path may name a pipe, which can keep its reader or writer waiting for ever. Pass a `progress` to make
// such a wait throw Cancelled when the job is cancelled. Without one, the call waits as long as it takes.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "engine/base/descriptor.h"

namespace kstep {

// Throws an InputError if the file cannot be read or is longer than `most_bytes`.
std::string read_file(const std::string& path, uint64_t most_bytes, const Progress* progress = nullptr);
// As `read_file`, but it drops a UTF-8 byte-order mark. If the lines end in carriage returns alone, it turns
// those into line feeds.
std::string read_text_file(const std::string& path, uint64_t most_bytes, const Progress* progress = nullptr);

// Throws an InputError if the path leads to a pipe, a socket or a device. It is for callers that must not
// wait, or that open the file more than once. `role` names the file in the message, as in "a lesson". A path
// that leads nowhere passes.
void require_regular_file(const std::string& path, std::string_view role);

// Throws the InputError that says why `path` cannot be read, taking the cause from errno.
[[noreturn]] void throw_read_error(const std::string& path);

// A file that appears under its name whole, on `commit`, or not at all. A pipe, a device, and the file that
// standard output or error goes to are written directly.
//
// Until `commit` the bytes go to a file with no name, so even a process that is killed leaves nothing behind.
// A file system that has no such files gets one called NAME.PID-SERIAL.part. If its writer dies, the next
// `commit` to NAME removes it.
class OutputFile {
 public:
  // `progress` must outlive the object.
  explicit OutputFile(std::string path, const Progress* progress = nullptr);
  ~OutputFile();
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  void write(std::string_view bytes);
  void commit();

 private:
  void open_temporary();
  void flush();
  [[noreturn]] void fail() const;

  std::string path_;
  const Progress* progress_;
  std::string target_;     // path_ with links resolved; empty if the file is written directly
  std::string part_path_;  // the temporary file's name, while it has one
  Descriptor file_;
  std::string buffer_;
};

void write_file(const std::string& path, std::string_view bytes, const Progress* progress = nullptr);

// Whether an OutputFile would write straight into what is at `path`, and so replace nothing.
bool is_written_directly(const std::string& path);

// Throws what writing would, so that a wrong path is reported before a long job and not after it.
void require_writable(const std::string& path);

// Whether two paths lead to one file, or would once it has been written.
bool is_same_file(const std::string& a, const std::string& b);

}  // namespace kstep
