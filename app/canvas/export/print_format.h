// How a figure with a size on paper, and type of a size in points, is drawn in pixels.
#pragma once

#include "app/commands/render_request.h"
#include "app/scene/drawing/drawing.h"

namespace kstep {

struct PrintFormat {
  PrintSize paper;
  double px_per_pt = 1;
  Size pixels;
  float scale = 1;     // physical pixels to one of the design's
  size_t columns = 1;  // of a grid

  Sheet sheet(Colour ground) const {
    return {paper.width_pt * px_per_pt, paper.height_pt * px_per_pt, ground, px_per_pt};
  }
};

struct PrintContent {
  size_t panels = 1;
  bool is_slide = false;  // a lesson's page is beside the plot
};

// Chooses whatever the request leaves open. Throws if the type would leave no room for the panels.
PrintFormat print_format_for(const RenderRequest& request, const PrintContent& content);

}  // namespace kstep
