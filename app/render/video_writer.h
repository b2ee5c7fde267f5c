// Turns frames into a GIF or an MP4, through the ffmpeg program.
#pragma once

#include <cstdio>

#include "app/render/image.h"
#include "engine/base/process.h"
#include "engine/base/progress.h"

namespace kstep {

// For one thread at a time, which it may block. ffmpeg is started without a shell and never learns a user's
// path: it writes to nameless files, and the result appears under its name whole, on `finish`, or not at all.
class VideoWriter {
 public:
  static constexpr int kFramesPerSecond = 25;  // a GIF counts time in hundredths of a second

  // The path ends in .gif or .mp4, and the sides are even.
  VideoWriter(std::string path, int width, int height);
  ~VideoWriter();
  VideoWriter(const VideoWriter&) = delete;
  VideoWriter& operator=(const VideoWriter&) = delete;

  // These throw a MachineError if ffmpeg cannot be started, or fails.
  void add(const Image& frame, Progress& progress);
  void finish(Progress& progress);

 private:
  using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

  static File nameless_file();
  std::string input_from(const char* source) const;
  std::string mp4_encoding(Progress& progress);
  void start(const std::string& arguments);
  bool succeeds(Progress& progress);
  [[noreturn]] void fail() const;

  std::string path_;
  int width_;
  int height_;
  bool is_gif_;
  File error_log_ = nameless_file();  // of the latest start
  // The result and, for a GIF, its frames and its palette.
  std::array<File, 3> files_{nameless_file(), nameless_file(), nameless_file()};
  std::optional<Process> ffmpeg_;
  Descriptor frames_;  // our end of its input
};

}  // namespace kstep
