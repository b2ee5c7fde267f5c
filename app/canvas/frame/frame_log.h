// How fast frames came, for the status bar and the `stats` command.
#pragma once

#include <string>
#include <vector>

#include "app/inspect/async_rasterizer.h"
#include "app/render/renderer.h"

namespace kstep {

class FrameLog {
 public:
  void record(double now_s, double work_ms, const AsyncRasterizer& rasterizer);

  // The time that drawing a frame takes, smoothed.
  double work_ms() const { return work_ms_; }

  // One line of JSON about the frames since the last call.
  std::string take_summary(const Route& route, const Surface& surface);

 private:
  double work_ms_ = 0;
  double last_s_ = -1;
  std::vector<float> intervals_ms_;
  std::vector<float> works_ms_;
  std::weak_ptr<const Picture> picture_;
  size_t position_ = 0;
  uint64_t selected_rows_ = 0;
  size_t new_pictures_ = 0;
  size_t late_ = 0;  // frames drawn before the picture that they asked for was ready
  size_t half_steps_ = 0;
};

}  // namespace kstep
