// A file descriptor whose waits can be cancelled.
//
// A named pipe blocks `open` until its other end is opened, and any pipe or terminal blocks `read` and
// `write` for as long as the other side likes. These functions wait in short polls instead, and throw
// Cancelled when `progress` is cancelled meanwhile. With a null `progress` they wait as long as it takes.
#pragma once

#include <string>
#include <string_view>
#include <utility>

namespace kstep {

class Progress;

// Owns a file descriptor. A function that fails returns one that is not open, and leaves the cause in errno.
class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int number) : number_(number) {}
  ~Descriptor() { close(); }
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }

  // Returns at once. The wait for a named pipe's writer happens in the first `read_some`.
  static Descriptor open_to_read(const std::string& path);
  // For a pipe or a device that exists. It waits for a named pipe's reader.
  static Descriptor open_to_write(const std::string& path, const Progress* progress);
  // A second descriptor for one that is inherited, such as standard input.
  static Descriptor duplicate(int number);

  bool is_open() const { return number_ >= 0; }
  int number() const { return number_; }
  // A path that leads to its file, even if that has no name.
  std::string proc_path() const { return "/proc/self/fd/" + std::to_string(number_); }

  // Waits for at least one byte. Returns how many it read, 0 at the end of the file, or -1 with errno set.
  ptrdiff_t read_some(char* out, size_t count, const Progress* progress) const;
  // These return false, with errno set, if they fail.
  bool write_all(std::string_view bytes, const Progress* progress) const;
  bool close();

 private:
  int number_ = -1;
};

}  // namespace kstep
