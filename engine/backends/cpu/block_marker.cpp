// Marks a block of points at a time, with the CPU's vector kernels.
#include "engine/backends/cpu/block_marker.h"

namespace kstep::cpu {

BlockMarks BlockMarker::mark(const float* block) {
  const ModelView& model = params_.model;
  BlockMarks marks{};
  if (model.k == 0) return marks;
  if (!model.hard) {
    score_block(block, model, all_, posteriors_);
  } else if (params_.shade != Shade::uncertainty) {
    if (model.d == 2) narrow_candidates(box_of(block), model, all_, near_);
    if (near_.size() == 1 && params_.shade == Shade::confidence) {
      marks.fill(solid_mark(params_.codes[near_[0]]));
      return marks;
    }
    find_nearest(block, model, model.d == 2 ? near_ : all_, posteriors_.labels, posteriors_.top);
  } else {  // this shade needs the second nearest centroid, which find_nearest does not keep
    for (uint32_t i = 0; i < kBlockPoints; ++i) marks[i] = params_.mark(block + i, kBlockPoints);
    return marks;
  }
  if (model.hard && params_.shade == Shade::confidence) {  // the usual case: the shade is always full
    for (uint32_t i = 0; i < kBlockPoints; ++i) marks[i] = solid_mark(params_.codes[posteriors_.labels[i]]);
    return marks;
  }
  for (uint32_t i = 0; i < kBlockPoints; ++i) {
    const auto cluster = static_cast<uint32_t>(posteriors_.labels[i]);
    const float top = posteriors_.top[i];
    marks[i] =
        params_.mark(block + i, kBlockPoints,
                     model.hard ? TopTwo{cluster, -top} : TopTwo{cluster, top, posteriors_.runner_up[i]});
  }
  return marks;
}

}  // namespace kstep::cpu
