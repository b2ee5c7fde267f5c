// Reads a file that another program is still writing.
#include "engine/check/live/growing_file.h"

#include <fmt/format.h>
#include <unistd.h>

#include "engine/base/errors.h"
#include "engine/base/files.h"
#include "engine/base/text.h"

namespace kstep::check {
namespace {

constexpr size_t kFileReadBytes = size_t{1} << 16;
constexpr size_t kTailBytes = 256;

}  // namespace

GrowingFile::GrowingFile(std::string path, bool is_stale)
    : path_(std::move(path)), stale_version_(is_stale ? FileVersion::of(path_) : std::nullopt) {
  require_regular_file(path_, "a trace that is followed");
  if (lower_case(path_).ends_with(".npy") || lower_case(path_).ends_with(".gz")) {
    throw InputError(
        fmt::format("{} cannot be read while it grows, since it is not plain JSON Lines. Check it once it is "
                    "complete, with kstep check or --open-trace.",
                    quote(path_)));
  }
}

bool GrowingFile::read_more(std::string& buffer) {
  if (!file_.is_open()) {
    const std::optional<FileVersion> version = FileVersion::of(path_);
    if (!version || version == stale_version_) return false;
    file_ = Descriptor::open_to_read(path_);
    if (!file_.is_open()) throw_read_error(path_);
    inode_ = version->inode;
  }
  std::string piece(kFileReadBytes, '\0');
  const ssize_t length = pread(file_.number(), piece.data(), piece.size(), offset_);
  if (length < 0) throw_read_error(path_);
  if (length == 0 || was_rewritten()) return false;
  piece.resize(length);
  buffer += piece;
  offset_ += length;
  tail_ += piece;
  tail_.erase(0, tail_.size() - std::min(tail_.size(), kTailBytes));
  return true;
}

bool GrowingFile::was_rewritten() const {
  if (!file_.is_open()) return false;
  if (const std::optional<FileVersion> now = FileVersion::of(path_); now && now->inode != inode_) return true;
  std::string present(tail_.size(), '\0');
  const ssize_t length = pread(file_.number(), present.data(), present.size(), offset_ - std::ssize(tail_));
  return length != std::ssize(tail_) || present != tail_;
}

}  // namespace kstep::check
