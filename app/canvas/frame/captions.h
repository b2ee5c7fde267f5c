// The words above the plot.
#pragma once

#include "app/canvas/gui/pen.h"
#include "app/workspace/workspace.h"

namespace kstep {

// A caption is a headline, and a line of detail this far below the top of its area.
constexpr float kCaptionDetailY = 50;
constexpr float kCaptionHeight = 70;
void draw_headline(const Pen& pen, const Rect& area, const RenderedStep& rendered, const View& view);
void draw_caption_detail(const Pen& pen, const Rect& area, const RenderedStep& rendered, const View& view,
                         bool with_prompt);
// The headline in two lines, which fit a narrow cell of a grid.
void draw_cell_caption(const Pen& pen, const Rect& area, const RenderedStep& rendered, const View& view);
// A long text takes two lines of smaller type. Returns its width.
float draw_detail(const Pen& pen, Vec2 at, float most_px, Colour colour, const std::string& text);
void draw_comparison_caption(const Pen& pen, const Rect& area, const Workspace& workspace, bool with_detail,
                             bool with_controls);
// What one of two compared runs is called: "Run 3" or, in a lesson, what sets it apart, such as "Tied".
std::string compared_run_name(const Workspace& workspace, const Run& run);
void draw_pane_title(const Pen& pen, const Rect& plot, const Workspace& workspace, const Run& run,
                     const Step& step);

}  // namespace kstep
