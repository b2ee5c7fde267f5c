// Text of any length, encoding and line ends, handed out in chunks that threads can parse independently.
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
struct TextChunk {
  std::string text;
  uint64_t first_line = 1;
  size_t lines = 0;
  bool last = false;  // the last chunk holds at least the last 64 kB, so a footer is never cut
};

class TextStream {
 public:
  // Throws an InputError if the bytes are not text.
  TextStream(ByteReader& bytes, Progress& progress);

  // The whole lines of the first megabyte or so that is still to be consumed.
  std::string_view head() const;
  bool head_is_all() const { return ended_; }
  // Consumes the first `length` bytes of the head.
  void drop(size_t length);
  // Such as "UTF-16LE", or empty for UTF-8.
  const std::string& encoding() const { return encoding_; }

  // Calls `parse` on many chunks in parallel. Each call returns a Commit, and the commits then run one at a
  // time in the text's order until one returns false. A chunk outlives its commit. Of several errors, the one
  // that comes first in the text is thrown. A preview parses one chunk at a time.
  using Commit = std::function<bool()>;
  void parse(Syntax syntax, bool is_preview, const std::function<Commit(const TextChunk&)>& parse);

  // Call it from each commit with the memory that the rows so far take. It throws a MachineError as soon as
  // the rest of the file plainly will not fit. It throws an InputError after a long stretch of text that adds
  // no rows, since a small gzip file can expand into blank lines without end.
  void check_growth(uint64_t bytes_held);

 private:
  void fill(size_t length);
  void append(size_t count);
  std::optional<TextChunk> next(Syntax syntax);

  ByteReader& bytes_;
  Progress& progress_;
  std::string encoding_;
  std::unique_ptr<Decoder> decoder_;
  std::string undecoded_;
  std::string buffer_;
  uint64_t line_ = 1;  // of the buffer's start
  uint64_t length_read_ = 0;
  uint64_t length_committed_ = 0;
  uint64_t bytes_held_ = 0;
  uint64_t bytes_held_at_last_check_ = 0;  // of the free memory
  uint64_t length_at_last_growth_ = 0;     // `length_committed_` when `bytes_held_` last changed
  bool after_return_ = false;              // the last read ended in '\r', which may be half of a CR LF
  bool ended_ = false;
};

}  // namespace kstep::formats
