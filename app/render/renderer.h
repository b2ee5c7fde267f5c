// Draws a scene with OpenGL 3.3. Text is left to the overlay.
#pragma once

#include <memory>

#include "app/render/route.h"
#include "app/scene/drawing/drawing.h"

namespace kstep {

// Where a frame goes.
struct Surface {
  uint32_t framebuffer = 0;
  int width_px = 0;
  int height_px = 0;
  float pixel_ratio = 1;
};

// The context must be current for every member, the constructor and the destructor too.
class Renderer {
 public:
  Renderer();  // throws a MachineError if the context is too old
  ~Renderer();

  static void clear(const Surface& surface, const Theme& theme);
  void draw(const Surface& surface, const Scene& scene, size_t pane = 0);

  // Gives the scene's points in a form that a Drawing can hold: a layer of over `most_points` is an image. It
  // may overwrite the surface.
  std::array<PointsDrawn, Scene::kPointLayers> draw_points_alone(const Surface& surface, const Scene& scene,
                                                                 size_t pane, uint64_t most_points);

  const Route& route() const;

 private:
  class Passes;
  std::unique_ptr<Passes> passes_;
};

// "NVIDIA H100, OpenGL 4.6", for the current context.
std::string describe_opengl();

}  // namespace kstep
