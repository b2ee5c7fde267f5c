// The frames of a web page, as the JSON that assets/player/player.js reads. That file describes the format.
#pragma once

#include "app/canvas/frame/compositor.h"

namespace kstep {

class Recording {
 public:
  Recording();
  ~Recording();

  // `drawing` is the compositor's latest frame, and the workspace must not have changed since.
  void add(const Drawing& drawing, const Compositor& compositor, const Workspace& workspace);

  size_t frames() const;
  double bytes() const;  // an estimate of its compressed size
  std::string json(size_t opening_frame) const;

 private:
  class Content;
  std::unique_ptr<Content> content_;
};

}  // namespace kstep
