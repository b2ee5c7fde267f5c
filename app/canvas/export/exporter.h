// Draws a picture, a grid of steps or a clip from a copy of a workspace, a little in each of the host's
// frames.
#pragma once

#include <semaphore>

#include "app/canvas/frame/compositor.h"
#include "app/commands/render_request.h"

namespace kstep {

class VideoWriter;

// The host's OpenGL context must be current for every member. Destroying it cancels the export, which then
// leaves no file.
class Exporter {
 public:
  // `shown`, `scale` and `pixel_ratio` are those of the host's latest frame, whose proportions the export
  // keeps.
  Exporter(RenderRequest request, const Workspace& source, CanvasStyle style, Size shown, float scale,
           float pixel_ratio);

  // Works for a few hundredths of a second. Returns its progress, or nothing once the file is written.
  std::optional<Progress::State> advance();
  std::string outcome() const;

 private:
  // One frame of a clip, or one cell of a grid.
  struct Frame {
    size_t position;
    double time_s;
    size_t picks = 0;  // of k-means++, if it shows the start being made
  };

  bool reach(size_t position);
  void show_picks(size_t picks);
  bool plan();
  void plan_clip(size_t first, size_t last);
  void plan_grid();
  bool draw_next_frame();
  bool shrink_for_legend();
  void keep_frame();
  void finish();

  RenderRequest request_;
  CanvasStyle style_;
  Size size_;
  float pixel_ratio_;
  std::counting_semaphore<> woken_{0};
  Workspace copy_{[this] { woken_.release(); }};
  size_t here_;
  size_t picks_;

  std::optional<size_t> sought_;
  std::vector<Frame> frames_;
  size_t drawn_ = 0;
  size_t columns_ = 1;
  int shrinks_ = 0;
  std::optional<RenderTarget> target_;
  std::optional<Compositor> compositor_;
  std::shared_ptr<const Image> image_;  // the latest
  Image picture_;
  Svg svg_;

  std::shared_ptr<VideoWriter> video_;
  size_t encoded_ = 0;
  bool finishing_ = false;
  std::exception_ptr failure_;
  Mailbox mailbox_{[this] { woken_.release(); },
                   [this](const std::exception_ptr& failure) { failure_ = failure_ ? failure_ : failure; }};
  Worker writer_{mailbox_};
};

}  // namespace kstep
