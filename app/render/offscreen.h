// An OpenGL context and a framebuffer through EGL, with no display.
#pragma once

#include "app/render/renderer.h"

namespace kstep {

// Current on the constructing thread for as long as it lives.
class Offscreen {
 public:
  Offscreen(int width_px, int height_px);
  ~Offscreen();
  Offscreen(const Offscreen&) = delete;
  Offscreen& operator=(const Offscreen&) = delete;

  const Surface& surface() const { return surface_; }

 private:
  bool open_context(void* display);

  void* display_ = nullptr;
  void* context_ = nullptr;
  Surface surface_;
};

}  // namespace kstep
