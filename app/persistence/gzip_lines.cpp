// Lines of text in a gzip file.
#include "app/persistence/gzip_lines.h"

#include <zlib.h>

#include <algorithm>
#include <array>

#include "engine/base/memory.h"

namespace kstep {

GzipWriter::GzipWriter(const std::string& path, const Progress* progress)
    : file_(path, progress), stream_(new z_stream{}, [](z_stream* stream) {
        deflateEnd(stream);
        delete stream;
      }) {
  constexpr int kGzipWindow = 15 + 16;
  if (deflateInit2(stream_.get(), 3, Z_DEFLATED, kGzipWindow, 8, Z_DEFAULT_STRATEGY) != Z_OK)
    throw std::bad_alloc();
}

void GzipWriter::write_line(std::string line) { compress(line += '\n', false); }

void GzipWriter::commit() {
  compress({}, true);
  file_.commit();
}

void GzipWriter::compress(std::string_view bytes, bool last) {
  std::array<char, 1 << 14> packed;
  stream_->next_in = reinterpret_cast<const Bytef*>(bytes.data());
  stream_->avail_in = static_cast<uInt>(bytes.size());
  do {
    stream_->next_out = reinterpret_cast<Bytef*>(packed.data());
    stream_->avail_out = packed.size();
    deflate(stream_.get(), last ? Z_FINISH : Z_NO_FLUSH);
    file_.write({packed.data(), packed.size() - stream_->avail_out});
  } while (stream_->avail_out == 0);
}

std::optional<std::string> GzipReader::read_line(size_t most_bytes) {
  constexpr size_t kPieceBytes = size_t{1} << 14;
  std::string line;
  while (line.size() <= most_bytes) {
    if (unread_.empty()) {
      unread_.resize(kPieceBytes);
      unread_.resize(stream_.read_some(unread_.data(), unread_.size()));
      if (unread_.empty()) break;
    }
    const size_t length = std::min(unread_.find('\n'), unread_.size() - 1) + 1;
    if (line.size() + length > line.capacity()) require_memory(2 * line.capacity(), "reading the workspace");
    line.append(unread_, 0, length);
    unread_.erase(0, length);
    if (line.ends_with('\n')) return line;
  }
  damaged_ = stream_.is_damaged() || !line.empty();
  return std::nullopt;
}

}  // namespace kstep
