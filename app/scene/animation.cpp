// What is moving between two neighbouring steps.
#include "app/scene/animation.h"

#include <algorithm>

namespace kstep {

void Animation::Tween::update(double now_s) {
  const double t = length_s > 0 ? std::clamp((now_s - start_s) / length_s, 0.0, 1.0) : 1;
  eased = static_cast<float>(t * t * (3 - 2 * t));
}

void Animation::follow(const RenderedStep& rendered, double now_s, double most_s) {
  constexpr double kColoursSeconds = 0.15;
  constexpr double kGeometrySeconds = 0.25;
  // The user has already seen their own edit move.
  const auto is_by_hand = [](const Step& step) { return step.phase == Phase::edit && !step.repair; };
  if (rendered.step != step_) {
    const bool related =
        step_ && rendered.dataset.get() == dataset_ && rendered.step->model->has_ids_of(*step_->model);
    const bool forward = related && rendered.position == position_ + 1;
    const bool backward = related && rendered.position + 1 == position_;
    colours_ = {now_s,
                forward && rendered.step->is_assignment() && rendered.step->labelling != step_->labelling
                    ? std::min(kColoursSeconds, most_s)
                    : 0};
    if (!related || rendered.step->model != step_->model) {
      geometry_ = {now_s, (forward || backward) && !is_by_hand(*rendered.step) && !is_by_hand(*step_)
                              ? std::min(kGeometrySeconds, most_s)
                              : 0};
      origin_ = related ? step_->model : nullptr;
      backwards_ = backward;
    }
    step_ = rendered.step;
    position_ = rendered.position;
    dataset_ = rendered.dataset.get();
  }
  colours_.update(now_s);
  geometry_.update(now_s);
}

}  // namespace kstep
