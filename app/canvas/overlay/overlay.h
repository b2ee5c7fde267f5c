// The parts of the Dear ImGui overlay. Each draws from the state and answers with commands.
#pragma once

#include "app/canvas/gui/pen.h"
#include "app/render/offscreen.h"
#include "app/workspace/workspace.h"

namespace kstep {

using WordSettings =
    std::function<std::string(std::string_view)>;  // words the settings that a message mentions

// annotations.cpp. A caption is a headline, and a line of detail this far below the top of its area.
constexpr float kCaptionDetailY = 50;
void draw_headline(const Pen& pen, const Rect& area, const RenderedStep& rendered, const View& view);
void draw_caption_detail(const Pen& pen, const Rect& area, const RenderedStep& rendered, const View& view,
                         bool with_prompt);
// A long text takes two lines of smaller type. Returns its width.
float draw_detail(const Pen& pen, Vec2 at, float most_px, Colour colour, const std::string& text);
void draw_comparison_caption(const Pen& pen, const Rect& area, const Workspace& workspace,
                             bool with_controls);
void draw_pane_title(const Pen& pen, const Rect& plot, const Run& run, const Step& step, bool is_open);
void draw_axes(const Pen& pen, const Scene& scene, const Plane& plane, bool with_vertical);
void draw_tags(const Pen& pen, const Scene& scene, bool with_handles);
void draw_remarks(const Pen& pen, const Scene& scene, const Workspace& workspace);

// finding.cpp. The line takes the place of the caption's detail, and returns whether there was one to draw.
bool draw_finding_line(const Pen& pen, const Rect& area, const Workspace& workspace, bool with_controls,
                       const WordSettings& word_settings);
void draw_finding_marks(const Pen& pen, const Scene& scene, const Workspace& workspace);

// legend.cpp: the known classes, or what a ramp of colours means. It fills `room` from the top, and returns
// where it ends.
float draw_legend(const Pen& pen, const Rect& room, const Workspace& workspace);

// selection.cpp: what can be done with the selected cluster, and its rows. Returns the bottom of its panels.
float draw_selection(const Pen& pen, const Rect& plot, const Workspace& workspace, bool with_controls);

// point_rings.cpp: rings about the points that are listed, wrongly labelled or being explained. `is_open` is
// false in the pane of a compared run.
void draw_rings(const Pen& pen, const Scene& scene, const Workspace& workspace, bool is_open);

// point_tooltip.cpp: the tooltip that says why a point is in its cluster. `dock_probe` puts it at the top of
// `spare` and takes that room away, or returns false if it does not fit. `float_probe` finds it a place in
// `area`.
bool dock_probe(const Pen& pen, Rect& spare, const Workspace& workspace);
void float_probe(const Pen& pen, std::span<const Scene> scenes, const Rect& area, const Workspace& workspace);

// objective_plot.cpp
// The corner of the plot in which the inset hides the fewest points. Empty if the plot is too small for it.
Rect place_objective_plot(const Camera& fitted, const Plane& plane, const Dataset& data, float scale,
                          bool avoids_top);
void draw_objective_plot(const Pen& pen, const Rect& bounds, const Timeline& timeline, size_t position);

// side_panel.cpp: a lesson's page, and the formulas. Returns the room that they leave for other panels.
Rect draw_side(const Pen& pen, const Rect& area, const RenderedStep& rendered, const View& view,
               bool with_controls);

// gallery.cpp. It fills `thumbnails` the first time.
void draw_gallery(const Pen& pen, const Rect& area, size_t offered, std::deque<Texture>& thumbnails);

// transport.cpp
void draw_transport(const Pen& pen, const Rect& area, const Player& player);

// notices.cpp: a problem, a breakpoint, work to restore, progress, or what to do when nothing is open.
void draw_notices(const Pen& pen, const Rect& area, const Workspace& workspace,
                  const WordSettings& word_settings);
void draw_toast(const Pen& pen, const Rect& area, const std::string& text);

// menu.cpp. The button is at the right end of the row, and returns where it begins. The menu lies above the
// row, and lists the actions under the title that is `shown`.
float draw_menu_button(const Pen& pen, const Rect& row);
void draw_menu(const Pen& pen, const Rect& whole, const Rect& row, const Workspace& workspace, size_t& shown);

// keys.cpp
void draw_keys(const Pen& pen, const Rect& area,
               const std::vector<std::pair<std::string, std::string>>& host_keys);

}  // namespace kstep
