// Lines of text in a gzip file.
#include "app/persistence/gzip_lines.h"

#include <fmt/format.h>
#define ZLIB_CONST
#include <zlib.h>

#include <array>
#include <cstring>

#include "engine/base/errors.h"
#include "engine/base/memory.h"
#include "engine/base/text.h"

namespace kstep {

GzipWriter::GzipWriter(const std::string& path)
    : file_(path), stream_(new z_stream{}, [](z_stream* stream) {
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

GzipReader::GzipReader(const std::string& path) {
  gzFile file = gzopen(path.c_str(), "rb");
  if (file == nullptr)
    throw InputError(fmt::format("cannot read {}: {}. Check the path.", quote(path), std::strerror(errno)));
  file_.reset(file, gzclose);
}

std::optional<std::string> GzipReader::read_line(size_t most_bytes) {
  std::string line;
  std::array<char, 1 << 14> piece;
  while (line.size() <= most_bytes && gzgets(file_.get(), piece.data(), piece.size()) != nullptr &&
         piece[0] != '\0') {
    if (line.size() + piece.size() > line.capacity())
      require_memory(2 * line.capacity(), "reading the workspace");
    line += piece.data();
    if (line.ends_with('\n')) return line;
  }
  int status = Z_OK;
  gzerror(file_.get(), &status);
  damaged_ = status != Z_OK || !line.empty() || gzeof(file_.get()) == 0;
  return std::nullopt;
}

}  // namespace kstep
