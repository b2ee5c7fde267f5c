// Text of any length, encoding and line ends, handed out in pieces that threads can parse independently.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "engine/base/progress.h"
#include "engine/formats/encoding.h"
#include "engine/formats/input.h"
#include "engine/formats/text/records.h"

namespace kstep::formats {

// Whole records, each ending in '\n'. The text is UTF-8 or, where it is not valid as that, Windows-1252.
struct Piece {
  std::string text;
  uint64_t first_line = 1;
  size_t lines = 0;
  bool last = false;  // the last piece holds at least the last 64 kB, so a footer is never cut
};

class TextStream {
 public:
  // Throws an InputError if the bytes are not text.
  TextStream(Bytes& bytes, Progress& progress);

  // The whole lines of the first megabyte or so that is still to be consumed.
  std::string_view head() const;
  bool head_is_all() const { return ended_; }
  // Consumes the first `length` bytes of the head.
  void drop(size_t length);
  // Such as "UTF-16LE", or empty for UTF-8.
  const std::string& encoding() const { return encoding_; }

  // Calls `parse` on many pieces at once, and what it returns one at a time in the text's order, until that
  // returns false. A piece outlives its commit. Of several errors, the one that comes first in the text is
  // thrown.
  using Commit = std::function<bool()>;
  void parse(Syntax syntax, bool only_a_little, const std::function<Commit(const Piece&)>& parse);

  // Throws a MachineError as soon as it is plain that the rest will not fit, if the text committed so far
  // took `bytes_held`. Throws an InputError after a long stretch that adds nothing, which a few packed bytes
  // can make endless.
  void check_growth(uint64_t bytes_held);

 private:
  void fill(size_t length);
  void append(size_t count);
  std::optional<Piece> next(Syntax syntax);

  Bytes& bytes_;
  Progress& progress_;
  std::string encoding_;
  std::unique_ptr<Decoder> decoder_;
  std::string undecoded_;
  std::string buffer_;
  uint64_t line_ = 1;  // of the buffer's start
  uint64_t length_read_ = 0;
  uint64_t length_committed_ = 0;
  std::pair<uint64_t, uint64_t> last_growth_;  // the bytes held, and the length committed by then
  bool after_return_ = false;
  bool ended_ = false;
};

}  // namespace kstep::formats
