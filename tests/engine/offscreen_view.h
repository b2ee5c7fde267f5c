// Draws the points of a rig's steps offscreen, with no grid, cells or ellipses in the way.
#pragma once

#include "app/render/offscreen.h"
#include "engine/job/planes.h"
#include "tests/support/pixels.h"
#include "tests/support/rig.h"

namespace kstep::test {

class OffscreenView {
 public:
  explicit OffscreenView(const Rig& rig)
      : pane{std::make_shared<Plane>(column_plane(rig.data(), 0, 1))},
        rig_(rig),
        rasterizer_(rig.job.device().make_rasterizer()) {
    view.layers = {Layer::labels};
  }

  Image draw(const StepPtr& step) {
    RenderedStep rendered{rig_.job.dataset, step, 0, nullptr,
                          view.classes ? Colouring::truth : view.colouring};
    picture = rasterizer_->rasterize(
        request_for(rendered, {&step, 1}, nullptr, view, viewport_for(camera(), pane.plane)));
    rendered.picture = picture;
    if (!pane.plane->is_fitted()) {
      rendered.places = std::make_shared<std::vector<PlanePoint>>(mean_places(
          *pane.plane, rig_.data(), rig_.backend->label(*step->model).clusters, step->model->k()));
    }
    Scene scene = build_scene(view, pane.plane, camera(), 1, rendered, {}, {});
    scene.grid.clear();
    Renderer::clear(offscreen_.surface(), *scene.theme);
    renderer.draw(offscreen_.surface(), scene);
    return read_pixels(offscreen_.surface());
  }

  // At a place in the file's units.
  Colour pixel_at(const Image& image, double x, double y) const {
    const Vec2 px = px_of(camera(), *pane.plane, x, y);
    return image.at(static_cast<int>(px.x), static_cast<int>(px.y));
  }

 private:
  Offscreen offscreen_{400, 300};  // first, so that the context outlives all that uses it

 public:
  View view;
  Pane pane;
  Renderer renderer;
  PicturePtr picture;

 private:
  Camera camera() const { return camera_for(pane, {0, 0, 400, 300}, 1); }

  const Rig& rig_;
  std::unique_ptr<PointRasterizer> rasterizer_;
};

}  // namespace kstep::test
