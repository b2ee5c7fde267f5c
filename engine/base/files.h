// Reading small files whole, and writing files atomically.
#pragma once

#include <cstdint>
#include <cstdio>
#include <string>
#include <string_view>

namespace kstep {

// Throws an InputError if the file cannot be read or is longer than `most_bytes`.
std::string read_file(const std::string& path, uint64_t most_bytes);
// The same, less a UTF-8 byte-order mark, and with line feeds if its lines end in carriage returns alone.
std::string read_text_file(const std::string& path, uint64_t most_bytes);

// A file that appears under its name whole, on `commit`, or not at all. A pipe, a device, and the file that
// standard output or error goes to are written directly.
class OutputFile {
 public:
  explicit OutputFile(std::string path);
  ~OutputFile();
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  void write(std::string_view bytes);
  void commit();

 private:
  [[noreturn]] void fail() const;

  std::string path_;
  std::string target_;     // path_ with links resolved
  std::string temporary_;  // empty where it is written directly, and after `commit`
  std::FILE* file_ = nullptr;
};

void write_file(const std::string& path, std::string_view bytes);

// Throws what writing would, so that a wrong path is reported before a long job and not after it.
void require_writable(const std::string& path);

// Whether two paths lead to one file, or would once it has been written.
bool is_same_file(const std::string& a, const std::string& b);

}  // namespace kstep
