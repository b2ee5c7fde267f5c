// Text of any length, encoding and line ends, handed out in chunks.
#include "engine/formats/text/text_stream.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <exception>
#include <utility>
#include <vector>

#include "engine/base/errors.h"
#include "engine/base/memory.h"
#include "engine/base/parallel.h"
#include "engine/base/text.h"

namespace kstep::formats {

namespace {

using namespace std::string_view_literals;

constexpr size_t kChunkBytes = size_t{1} << 20;
constexpr size_t kFooterBytes = size_t{1} << 16;
constexpr size_t kMostRecordBytes = size_t{1} << 24;

// Removes a byte-order mark. Returns the name of the encoding if that is UTF-16 or UTF-32, and otherwise "".
std::string wide_encoding(std::string& start) {
  constexpr std::pair<std::string_view, const char*> kMarks[] = {{"\xEF\xBB\xBF"sv, ""},
                                                                 {"\xFF\xFE\0\0"sv, "UTF-32LE"},
                                                                 {"\0\0\xFE\xFF"sv, "UTF-32BE"},
                                                                 {"\xFF\xFE"sv, "UTF-16LE"},
                                                                 {"\xFE\xFF"sv, "UTF-16BE"}};
  for (const auto& [mark, encoding] : kMarks) {
    if (!start.starts_with(mark)) continue;
    start.erase(0, mark.size());
    return encoding;
  }
  if (start.size() < 4) return "";
  if (start[0] != 0 && start[1] == 0 && start[2] != 0 && start[3] == 0) return "UTF-16LE";
  if (start[0] == 0 && start[1] != 0 && start[2] == 0 && start[3] != 0) return "UTF-16BE";
  return "";
}

// A stretch of fixed length, whose count fits a byte, becomes vector code.
size_t count_lines(std::string_view text) {
  constexpr size_t kStretch = 240;
  size_t lines = 0;
  for (; text.size() >= kStretch; text.remove_prefix(kStretch)) {
    uint8_t in_stretch = 0;
    for (size_t i = 0; i < kStretch; ++i) in_stretch += text[i] == '\n' ? 1 : 0;
    lines += in_stretch;
  }
  return lines + std::ranges::count(text, '\n');
}

std::string_view whole_lines(std::string_view text) { return text.substr(0, text.rfind('\n') + 1); }

// Turns "\r\n" and "\r" into "\n" from position `from` on.
void unify_line_ends(std::string& text, size_t from) {
  from = text.find('\r', from);
  if (from == std::string::npos) return;
  size_t to = from;
  while (from < text.size()) {
    text[to++] = '\n';
    from += text[from + 1] == '\n' ? 2 : 1;
    const size_t length = std::min(text.find('\r', from), text.size()) - from;
    std::memmove(&text[to], &text[from], length);
    to += length;
    from += length;
  }
  text.resize(to);
}

[[noreturn]] void refuse_binary() {
  throw InputError(
      "the file is not text or any other format that kstep reads, or it is damaged. Export the data as CSV, "
      ".npy, .npz or NetCDF.");
}

[[noreturn]] void refuse_endless(uint64_t line) {
  throw InputError(
      fmt::format("line {} runs on for more than {}. Check that it has a line end and no open quote.", line,
                  in_bytes(kMostRecordBytes)));
}

}  // namespace

TextStream::TextStream(ByteReader& bytes, Progress& progress) : bytes_(bytes), progress_(progress) {
  undecoded_ = bytes.take(4);
  encoding_ = wide_encoding(undecoded_);
  if (!encoding_.empty()) decoder_ = std::make_unique<Decoder>(encoding_);
  fill(kChunkBytes + kFooterBytes);
  const std::string_view start = std::string_view(buffer_).substr(0, 4096);
  const auto is_control = [](unsigned char byte) { return byte < '\t'; };
  if (start.find('\0') != std::string_view::npos ||
      static_cast<size_t>(std::count_if(start.begin(), start.end(), is_control)) > start.size() / 2) {
    refuse_binary();
  }
  // Telling a header from data takes a few lines, however long they are.
  while (!ended_ && count_lines(buffer_) < 4 && buffer_.size() < kMostRecordBytes) fill(2 * buffer_.size());
  if (head().empty() && !ended_) refuse_endless(1);
  if (encoding_.empty() && !is_utf8(head())) encoding_ = "Windows-1252";
}

void TextStream::append(size_t count) {
  const size_t old_size = buffer_.size();
  std::string& target = decoder_ ? undecoded_ : buffer_.append(std::exchange(undecoded_, {}));
  const size_t at = target.size();
  target.resize(at + count);
  const size_t length = bytes_.read(&target[at], count);
  target.resize(at + length);
  ended_ = length < count;
  if (decoder_) {
    std::string_view rest = undecoded_;
    if (!decoder_->decode(rest, buffer_) || (ended_ && !rest.empty())) refuse_binary();
    undecoded_ = std::string(rest);
  }
  if (after_return_ && buffer_[old_size] == '\n') buffer_.erase(old_size, 1);
  after_return_ = buffer_.ends_with('\r');
  unify_line_ends(buffer_, old_size);
  length_read_ += buffer_.size() - old_size;
  if (ended_ && buffer_.ends_with('\x1A')) buffer_.pop_back();  // the end-of-file mark of DOS
  if (ended_ && !buffer_.empty() && !buffer_.ends_with('\n')) buffer_ += '\n';
}

void TextStream::fill(size_t length) {
  while (!ended_ && buffer_.size() < length) append(std::max<size_t>(length - buffer_.size(), 4096));
}

std::string_view TextStream::head() const { return whole_lines(buffer_); }

void TextStream::drop(size_t length) {
  line_ += count_lines(head().substr(0, length));
  buffer_.erase(0, length);
}

std::optional<TextChunk> TextStream::next(Syntax syntax) {
  size_t length = 0;
  for (size_t wanted = kChunkBytes; length == 0; wanted *= 2) {
    if (wanted > kMostRecordBytes) refuse_endless(line_);
    fill(wanted + kFooterBytes);
    if (buffer_.empty()) return std::nullopt;
    length = ended_ ? buffer_.size()
                    : whole_records(whole_lines(std::string_view(buffer_).substr(0, wanted)), syntax);
  }
  TextChunk chunk{.text = std::move(buffer_), .first_line = line_, .last = ended_};
  buffer_ = chunk.text.substr(length);
  chunk.text.resize(length);
  chunk.lines = count_lines(chunk.text);
  line_ += chunk.lines;
  return chunk;
}

void TextStream::parse(Syntax syntax, bool is_preview, const std::function<Commit(const TextChunk&)>& parse) {
  const size_t batch_size = is_preview ? 1 : 4 * thread_count();
  std::vector<TextChunk> batch;
  do {
    // One task reads the next batch while the others parse this one. Each stores its error separately.
    std::vector<TextChunk> coming;
    std::vector<Commit> commits(batch.size());
    std::vector<std::exception_ptr> errors(batch.size() + 1);
    parallel_for(batch.size() + 1, [&](size_t task) {
      try {
        progress_.check();
        if (task > 0) commits[task - 1] = parse(batch[task - 1]);
        for (std::optional<TextChunk> chunk;
             task == 0 && coming.size() < batch_size && (chunk = next(syntax));) {
          coming.push_back(std::move(*chunk));
        }
      } catch (...) {
        errors[task] = std::current_exception();
      }
    });
    for (size_t i = 0; i < batch.size(); ++i) {
      if (errors[i + 1]) std::rethrow_exception(errors[i + 1]);
      length_committed_ += batch[i].text.size();
      if (!commits[i]()) return;
    }
    if (errors[0]) std::rethrow_exception(errors[0]);
    batch = std::move(coming);
  } while (!batch.empty());
}

void TextStream::check_growth(uint64_t bytes_held) {
  if (bytes_held != bytes_held_) length_at_last_growth_ = length_committed_;
  bytes_held_ = bytes_held;
  if (length_committed_ - length_at_last_growth_ > 4 * kMostRecordBytes) {
    throw InputError(
        fmt::format("over {} of blank lines or comments hold no data. Check that it is the right file.",
                    in_bytes(4 * kMostRecordBytes)));
  }
  constexpr uint64_t kReserve = uint64_t{256} << 20;  // enough for the next batch
  if (bytes_held < bytes_held_at_last_check_ + kReserve / 4) return;
  bytes_held_at_last_check_ = bytes_held;
  const double share =
      bytes_.share_read() * static_cast<double>(length_committed_) / static_cast<double>(length_read_);
  const double to_come = share > 0 ? static_cast<double>(bytes_held) * std::max(0.0, 1 / share - 1) : 0;
  require_memory(std::max(kReserve, static_cast<uint64_t>(std::min(to_come, 1e18))),
                 "reading the rest of the data");
}

}  // namespace kstep::formats
