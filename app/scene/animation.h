// What is moving between two neighbouring steps: colours on an assignment, geometry on an update.
#pragma once

#include "app/inspect/rendered_step.h"

namespace kstep {

class Animation {
 public:
  // Call for every frame with what it shows. No movement lasts longer than `most_s`.
  void follow(const RenderedStep& rendered, double now_s, double most_s);

  // The progress of the fade of the colours and of the move of the centroids, eased, from 0 to 1.
  float colours() const { return colours_.eased; }
  float geometry() const { return geometry_.eased; }
  bool moving() const { return colours() < 1 || geometry() < 1; }

  // The model that the centroids come from, while geometry() is under 1.
  const ModelPtr& origin() const { return origin_; }
  bool backwards() const { return backwards_; }

 private:
  struct Tween {
    double start_s = 0;
    double length_s = 0;
    float eased = 1;

    void update(double now_s);
  };

  StepPtr step_;
  size_t position_ = 0;
  const DeviceDataset* dataset_ = nullptr;  // compared by address, and never dereferenced
  ModelPtr origin_;
  bool backwards_ = false;
  Tween colours_;
  Tween geometry_;
};

}  // namespace kstep
