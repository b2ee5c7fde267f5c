// The images beside the plot, when the data is one: each shown run's in its centroids' colours, and the
// original if it is asked for.
#pragma once

#include "app/canvas/frame/layout.h"
#include "app/render/offscreen.h"

namespace kstep {

class Pen;

// The OpenGL context must be current for `draw` and the destructor.
class ImagePanes {
 public:
  // Takes the images' room from the plot, and returns the layout that is left for the panes of points.
  // If they are to be `alone`, they take all the room, and have no titles.
  Layout lay_out(const Layout& layout, const Workspace& workspace, bool alone);
  // The size of the image that goes with a pane of points, which is at most the source's. Empty if the data
  // is no image.
  ImageSize size_for(size_t pane) const;
  // Call after the panes have asked for their pictures, so that both show the same step.
  void draw(const Pen& pen, const Workspace& workspace);

 private:
  struct ImagePane {
    size_t pane = 0;  // of points, whose step it shows
    bool is_original = false;
    Rect area;
  };

  struct Upload {
    std::shared_ptr<const RgbaImage> image;
    std::unique_ptr<Texture> texture;
  };

  std::vector<ImagePane> panes_;
  ImageSize size_;
  bool has_titles_ = true;
  std::vector<Upload> uploads_;  // one for each of `panes_`
};

}  // namespace kstep
