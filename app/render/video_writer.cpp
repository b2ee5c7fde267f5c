// Turns frames into a GIF or an MP4, through the ffmpeg program.
#include "app/render/video_writer.h"

#include <fmt/format.h>
#include <poll.h>
#include <sys/socket.h>

#include <csignal>
#include <cstring>
#include <system_error>

#include "engine/base/errors.h"
#include "engine/base/files.h"
#include "engine/base/text.h"

namespace kstep {
namespace {

constexpr int kPollMs = 20;

// The encoders of an MP4, from the best. Some distributions leave out the first, or list the second and have
// only a stub for it. The last is part of every ffmpeg.
constexpr const char* kEncoders[] = {"libx264 -preset veryfast -crf 16", "libopenh264 -b:v 16M",
                                     "mpeg4 -q:v 2"};

// From version 7 on, ffmpeg takes the tags of the colours from the frames, which `setparams` marks.
constexpr const char* kColours =
    "-vf scale=out_color_matrix=bt709,format=yuv420p,"
    "setparams=range=tv:colorspace=bt709:color_primaries=bt709:color_trc=iec61966-2-1 "
    "-colorspace bt709 -color_primaries bt709 -color_trc iec61966-2-1";

std::string contents_of(std::FILE* file) {
  std::rewind(file);
  std::string bytes;
  std::array<char, 1 << 16> piece;
  while (const size_t length = std::fread(piece.data(), 1, piece.size(), file))
    bytes.append(piece.data(), length);
  return bytes;
}

// A GIF ends with an empty block and a semicolon.
bool is_whole_gif(std::string_view bytes) { return bytes.ends_with(std::string_view("\0;", 2)); }

// An MP4 is a row of boxes, each of which begins with its length and its name. The index, "moov", is written
// last.
bool is_whole_mp4(std::string_view bytes) {
  const auto number_at = [&](size_t first, size_t count) {
    uint64_t number = 0;
    for (const char byte : bytes.substr(first, count)) number = number << 8 | static_cast<uint8_t>(byte);
    return number;
  };
  bool has_index = false;
  while (bytes.size() >= 8) {
    const uint64_t length = number_at(0, 4) == 1 ? number_at(8, 8) : number_at(0, 4);
    if (length < 8 || length > bytes.size()) return false;
    has_index = has_index || bytes.substr(4, 4) == "moov";
    bytes.remove_prefix(length);
  }
  return has_index && bytes.empty();
}

}  // namespace

VideoWriter::File VideoWriter::nameless_file() {
  File file(std::tmpfile(), std::fclose);
  if (!file)
    throw MachineError(
        fmt::format("no temporary file could be made: {}. Free some space in /tmp.", std::strerror(errno)));
  return file;
}

VideoWriter::VideoWriter(std::string path, int width, int height)
    : path_(std::move(path)), width_(width), height_(height), is_gif_(lower_case(path_).ends_with(".gif")) {}

// Asked to end, ffmpeg would first finish a file that nobody wants.
VideoWriter::~VideoWriter() {
  if (ffmpeg_) kill(ffmpeg_->id(), SIGKILL);
}

std::string VideoWriter::input_from(const char* source) const {
  return fmt::format("-f rawvideo -pix_fmt rgb0 -s {}x{} -r {} -i {}", width_, height_, kFramesPerSecond,
                     source);
}

// The options for the first encoder that succeeds with a black frame of this size.
std::string VideoWriter::mp4_encoding(Progress& progress) {
  for (const char* encoder : kEncoders) {
    std::string options = fmt::format("{} -c:v {}", kColours, encoder);
    start(fmt::format("{} -frames:v 1 {} -f null -", input_from("/dev/zero"), options));
    if (succeeds(progress)) return options;
  }
  fail();
}

void VideoWriter::start(const std::string& arguments) {
  error_log_ = nameless_file();
  // A socket and not a pipe, since only that can be written to without a signal when its reader has gone.
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    throw MachineError(fmt::format("ffmpeg cannot be fed: {}.", std::strerror(errno)));
  frames_ = Descriptor(ends[0]);
  const Descriptor input(ends[1]);
  ProcessOptions options{.arguments = split("ffmpeg -nostdin -y -xerror -loglevel error " + arguments, ' ')};
  for (const int ours : {input.number(), fileno(error_log_.get()), fileno(error_log_.get()),
                         fileno(files_[0].get()), fileno(files_[1].get()), fileno(files_[2].get())})
    options.descriptors.push_back({ours, static_cast<int>(options.descriptors.size())});
  try {
    ffmpeg_.emplace(options);
  } catch (const std::system_error& error) {
    throw MachineError(fmt::format(
        "GIF and MP4 need the ffmpeg program, which cannot be started: {}. Install it (on Debian: "
        "apt install ffmpeg), or export a grid of steps as PNG or SVG.",
        error.code().message()));
  }
}

void VideoWriter::add(const Image& frame, Progress& progress) {
  // A GIF takes two passes, since its palette must be known before its first frame, and the frames do not fit
  // in memory.
  if (!ffmpeg_) {
    const std::string outputs = is_gif_ ? "-c:v qtrle -g 100000 -f mov /dev/fd/4 -vf "
                                          "palettegen=stats_mode=diff -c:v png -f image2pipe /dev/fd/5"
                                        : mp4_encoding(progress) + " -movflags +faststart -f mp4 /dev/fd/3";
    start(input_from("pipe:0") + ' ' + outputs);
  }
  std::string_view bytes(reinterpret_cast<const char*>(frame.pixels.data()),
                         frame.pixels.size() * sizeof(Colour));
  while (!bytes.empty()) {
    progress.check();
    pollfd room{frames_.number(), POLLOUT, 0};
    poll(&room, 1, kPollMs);
    const ssize_t sent = send(frames_.number(), bytes.data(), bytes.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
    if (sent < 0 && errno != EAGAIN && errno != EINTR) {
      succeeds(progress);
      fail();
    }
    bytes.remove_prefix(static_cast<size_t>(std::max<ssize_t>(sent, 0)));
  }
}

bool VideoWriter::succeeds(Progress& progress) {
  frames_.close();
  return ffmpeg_.value().wait(progress).succeeded();
}

// The first lines may be a library's chatter, and the last is often no more than a summary.
void VideoWriter::fail() const {
  constexpr size_t kMostLines = 3;
  std::vector<std::string> lines = split(trim(contents_of(error_log_.get())), '\n');
  if (lines.size() > kMostLines) lines.erase(lines.begin(), lines.end() - kMostLines);
  for (std::string& line : lines) line = printable(line);
  const std::string complaints = join(lines, "; ");
  throw MachineError(fmt::format("ffmpeg failed: {}. Check that it works, and that there is space in /tmp.",
                                 complaints.empty() ? "it gave no reason" : complaints));
}

void VideoWriter::finish(Progress& progress) {
  if (!succeeds(progress)) fail();
  if (is_gif_) {
    start(
        "-f mov -i /dev/fd/4 -f image2pipe -c:v png -i /dev/fd/5 -lavfi "
        "paletteuse=dither=none:diff_mode=rectangle -f gif /dev/fd/3");
    if (!succeeds(progress)) fail();
  }
  // ffmpeg can fail to write the end of a file and still exit with 0, and it can complain about a good one.
  const std::string bytes = contents_of(files_[0].get());
  if (!(is_gif_ ? is_whole_gif(bytes) : is_whole_mp4(bytes))) fail();
  progress.check();
  write_file(path_, bytes, &progress);
}

}  // namespace kstep
