// How fast frames came.
#include "app/canvas/frame/frame_log.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <utility>

namespace kstep {

void FrameLog::record(double now_s, double work_ms, const AsyncRasterizer& rasterizer) {
  const RenderedStep& rendered = rasterizer.rendered();
  constexpr size_t kMostFrames = 100000;
  work_ms_ = last_s_ < 0     ? 0
             : work_ms_ == 0 ? work_ms
                             : 0.7 * work_ms_ + 0.3 * work_ms;  // the first builds the fonts
  if (last_s_ >= 0 && intervals_ms_.size() < kMostFrames) {
    intervals_ms_.push_back(static_cast<float>(1000 * (now_s - last_s_)));
    works_ms_.push_back(static_cast<float>(work_ms));
    late_ += rasterizer.up_to_date() ? 0 : 1;
    new_pictures_ += picture_.lock() != rendered.picture ? 1 : 0;
    half_steps_ += rendered.position > position_ ? rendered.position - position_ : 0;
  }
  last_s_ = now_s;
  picture_ = rendered.picture;
  position_ = rendered.position;
  selected_rows_ = rendered.view ? rendered.view->selected_rows.size() : 0;
}

std::string FrameLog::take_summary(const Route& route, const Surface& surface) {
  std::vector<float> intervals = std::exchange(intervals_ms_, {});
  std::sort(intervals.begin(), intervals.end());
  std::vector<float> works = std::exchange(works_ms_, {});
  std::sort(works.begin(), works.end());
  const auto percentile = [](const std::vector<float>& sorted, size_t percent) {
    return sorted.empty() ? 0 : sorted[(sorted.size() - 1) * percent / 100];
  };
  return fmt::format(
      R"({{"frames": {}, "seconds": {:.3f}, "new_pictures": {}, "late": {}, )"
      R"("half_steps": {}, "position": {}, "selected_rows": {}, "median_ms": {:.2f}, )"
      R"("p95_ms": {:.2f}, "worst_ms": {:.2f}, "canvas_p95_ms": {:.2f}, "route": "{}", "canvas": [{}, {}]}})",
      intervals.size(), std::accumulate(intervals.begin(), intervals.end(), 0.0) / 1000,
      std::exchange(new_pictures_, 0), std::exchange(late_, 0), std::exchange(half_steps_, 0), position_,
      selected_rows_, percentile(intervals, 50), percentile(intervals, 95), percentile(intervals, 100),
      percentile(works, 95), route.name(), surface.width_px, surface.height_px);
}

}  // namespace kstep
