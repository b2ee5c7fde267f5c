// Where the parts of a frame lie.
#pragma once

#include <functional>

#include "app/render/image.h"
#include "app/workspace/workspace.h"

namespace kstep {

// One step of an exported grid.
struct GridCell {
  size_t index = 0;
  size_t count = 0;
  size_t columns = 1;
  bool has_letter = false;
  // The panels of a printed figure share their axes, so each is drawn at its place on a surface that is as
  // large as the whole figure. Any other cell has a surface to itself.
  bool is_panel = false;

  size_t rows() const { return (count + columns - 1) / columns; }
};

struct CanvasStyle {
  // Type and strokes grow with the canvas, from their usual size at this height. 0 keeps them as they are.
  float design_height_px = 0;
  double longest_animation_s = 1;
  std::vector<std::pair<std::string, std::string>> host_keys;  // for the list of keys: each with what it does
  // For a host with nothing around the canvas: it has a menu and notices, and hides its controls while the
  // pointer rests.
  bool stands_alone = false;
  std::function<void(const Image&)> copy_image;  // to the clipboard, if the host has one
  float fixed_scale = 0;                         // overrides the design height
  // How a message names settings: as the flags of scripts, unless the host has fields for them.
  std::function<std::string(std::string_view)> word_settings = as_flags;
  // The host shows the objective, the selected cluster and the pinned point in panels of its own.
  bool has_panels = false;
  FigureOptions figure;          // for an export
  std::optional<GridCell> cell;  // its caption is short, so that its type can be large

  bool is_panel() const { return cell && cell->is_panel; }
};

struct Layout {
  float scale = 1;
  Rect whole;
  Rect caption;
  Rect plot;
  Rect transport;
  Rect side;  // the column beside the plot; empty if nothing needs it
};

// The room that is kept beside and above the panes, so that nothing lasting covers them. It depends on the
// lengths of texts, and so the overlay measures it.
struct Margins {
  float side_px = 0;
  float header_px = 0;
};

// In the design's pixels. The caption begins level with the plot, or with the chart that takes its place.
float caption_indent(const View& view);

// Physical pixels to one of the design's.
float scale_of(const Surface& surface, const CanvasStyle& style);

Layout lay_out(const Surface& surface, float scale, const Margins& margins, const Workspace& workspace);

// Divides the plot among the view's panes, which stand side by side or in a matrix.
std::vector<Rect> pane_rects(const Layout& layout, const View& view);

// The height of the row of controls, in pixels. An export leaves that row out.
int height_of_controls(float scale);

}  // namespace kstep
