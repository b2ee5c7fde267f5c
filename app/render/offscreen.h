// Framebuffers and textures that belong to no window, and an OpenGL context with no display.
#pragma once

#include "app/render/image.h"

namespace kstep {

// A RenderTarget or a Texture must be made and destroyed with its context current.
class RenderTarget {
 public:
  RenderTarget(int width_px, int height_px);
  ~RenderTarget() { release(); }
  RenderTarget(const RenderTarget&) = delete;
  RenderTarget& operator=(const RenderTarget&) = delete;

  const Surface& surface() const { return surface_; }

 private:
  void release() const;

  uint32_t colour_ = 0;
  Surface surface_;
};

class Texture {
 public:
  explicit Texture(const Image& image);
  // For an image that is drawn at its own size or larger, with its pixels blended if `smooth`.
  Texture(const RgbaImage& image, bool smooth);
  ~Texture();
  Texture(const Texture&) = delete;
  Texture& operator=(const Texture&) = delete;

  uint32_t name() const { return name_; }

 private:
  uint32_t name_ = 0;
};

// An OpenGL context made through EGL, with a target to draw in. It is current on the constructing thread for
// as long as it lives.
class Offscreen {
 public:
  Offscreen(int width_px, int height_px);
  ~Offscreen();
  Offscreen(const Offscreen&) = delete;
  Offscreen& operator=(const Offscreen&) = delete;

  const Surface& surface() const { return target_->surface(); }

 private:
  bool open_context(void* display);

  void* display_ = nullptr;
  void* context_ = nullptr;
  std::optional<RenderTarget> target_;
};

}  // namespace kstep
