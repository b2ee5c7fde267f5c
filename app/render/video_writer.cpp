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

std::string contents_of(std::FILE* file) {
  std::rewind(file);
  std::string bytes;
  std::array<char, 1 << 16> piece;
  while (const size_t length = std::fread(piece.data(), 1, piece.size(), file))
    bytes.append(piece.data(), length);
  return bytes;
}

}  // namespace

VideoWriter::File VideoWriter::nameless_file() {
  File file(std::tmpfile(), std::fclose);
  if (!file)
    throw MachineError(
        fmt::format("no temporary file could be made: {}. Free some space in /tmp.", std::strerror(errno)));
  return file;
}

// A GIF takes two passes, since its palette must be known before its first frame, and the frames do not fit
// in memory.
VideoWriter::VideoWriter(std::string path, int width, int height)
    : path_(std::move(path)), is_gif_(lower_case(path_).ends_with(".gif")) {
  const std::string outputs = is_gif_ ? "-c:v qtrle -g 100000 -f mov /dev/fd/4 -vf "
                                        "palettegen=stats_mode=diff -c:v png -f image2pipe /dev/fd/5"
                                      : "-vf scale=out_color_matrix=bt709 "
                                        "-pix_fmt yuv420p -colorspace bt709 -color_primaries bt709 "
                                        "-color_trc iec61966-2-1 -c:v libx264 -preset veryfast -crf 16 "
                                        "-movflags +faststart -f mp4 /dev/fd/3";
  start(split(fmt::format("-f rawvideo -pix_fmt rgb0 -s {}x{} -r {} -i pipe:0 {}", width, height,
                          kFramesPerSecond, outputs),
              ' '));
}

// Asked to end, ffmpeg would first finish a file that nobody wants.
VideoWriter::~VideoWriter() {
  if (ffmpeg_) kill(ffmpeg_->id(), SIGKILL);
}

void VideoWriter::start(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), {"ffmpeg", "-nostdin", "-y", "-xerror", "-loglevel", "error"});
  // A socket and not a pipe, since only that can be written to without a signal when its reader has gone.
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    throw MachineError(fmt::format("ffmpeg cannot be fed: {}.", std::strerror(errno)));
  frames_ = Descriptor(ends[0]);
  const Descriptor input(ends[1]);
  ProcessOptions options{.arguments = std::move(arguments)};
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
  std::string_view bytes(reinterpret_cast<const char*>(frame.pixels.data()),
                         frame.pixels.size() * sizeof(Colour));
  while (!bytes.empty()) {
    progress.check();
    pollfd room{frames_.number(), POLLOUT, 0};
    poll(&room, 1, kPollMs);
    const ssize_t sent = send(frames_.number(), bytes.data(), bytes.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
    if (sent < 0 && errno != EAGAIN && errno != EINTR) {
      wait(progress);
      throw MachineError("ffmpeg ended before it had all the frames. Check that it works.");
    }
    bytes.remove_prefix(static_cast<size_t>(std::max<ssize_t>(sent, 0)));
  }
}

void VideoWriter::wait(Progress& progress) {
  frames_.close();
  const ExitStatus status = ffmpeg_.value().wait(progress);
  // ffmpeg can fail to write the end of a file and still exit with 0.
  const std::string complaints = contents_of(error_log_.get());
  if (status.succeeded() && complaints.empty()) return;
  throw MachineError(
      fmt::format("ffmpeg failed: {}. Check that there is space in /tmp, and that it has the encoder.",
                  complaints.empty() ? "it gave no reason" : printable(split(complaints, '\n')[0])));
}

void VideoWriter::finish(Progress& progress) {
  wait(progress);
  if (is_gif_) {
    start(
        split("-f mov -i /dev/fd/4 -f image2pipe -c:v png -i /dev/fd/5 -lavfi "
              "paletteuse=dither=none:diff_mode=rectangle -f gif /dev/fd/3",
              ' '));
    wait(progress);
  }
  const std::string bytes = contents_of(files_[0].get());
  if (bytes.empty()) throw MachineError("ffmpeg wrote nothing. Check that it works.");
  progress.check();
  write_file(path_, bytes, &progress);
}

}  // namespace kstep
