// What is moving between two neighbouring steps.
#include "app/scene/motion.h"

#include <algorithm>

namespace kstep {

void Motion::Tween::update(double now_s) {
  const double t = length_s > 0 ? std::clamp((now_s - start_s) / length_s, 0.0, 1.0) : 1;
  eased = static_cast<float>(t * t * (3 - 2 * t));
}

void Motion::follow(const Still& still, double now_s, double most_s) {
  constexpr double kColoursSeconds = 0.15;
  constexpr double kGeometrySeconds = 0.25;
  if (still.step != step_) {
    const bool related =
        step_ && still.loaded.get() == loaded_ && still.step->model->has_ids_of(*step_->model);
    const bool forward = related && still.position == position_ + 1;
    const bool backward = related && still.position + 1 == position_;
    colours_ = {now_s, forward && still.step->is_assignment() && still.step->labelling != step_->labelling
                           ? std::min(kColoursSeconds, most_s)
                           : 0};
    if (!related || still.step->model != step_->model) {
      geometry_ = {now_s,
                   (forward || backward) && still.step->phase != Phase::edit && step_->phase != Phase::edit
                       ? std::min(kGeometrySeconds, most_s)
                       : 0};
      origin_ = related ? step_->model : nullptr;
      backwards_ = backward;
    }
    step_ = still.step;
    position_ = still.position;
    loaded_ = still.loaded.get();
  }
  colours_.update(now_s);
  geometry_.update(now_s);
}

}  // namespace kstep
