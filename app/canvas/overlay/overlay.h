// The parts of the Dear ImGui overlay. Each draws from the state and answers with commands.
#pragma once

#include "app/canvas/gui/pen.h"
#include "app/render/offscreen.h"
#include "app/workspace/workspace.h"

namespace kstep {

// annotations.cpp
void draw_caption(const Pen& pen, const Rect& area, const RenderedStep& rendered, const View& view,
                  bool with_prompt);
void draw_comparison_caption(const Pen& pen, const Rect& area, const Workspace& workspace,
                             bool with_controls);
void draw_pane_title(const Pen& pen, const Rect& plot, const Run& run, const Step& step, bool is_open);
void draw_axes(const Pen& pen, const Scene& scene, const Plane& plane, bool with_vertical);
void draw_tags(const Pen& pen, const Scene& scene, bool with_handles);
void draw_remarks(const Pen& pen, const Scene& scene, const Workspace& workspace);

// legend.cpp: the known classes, or what a ramp of colours means. It fills `room` from the top, and returns
// where it ends.
float draw_legend(const Pen& pen, const Rect& room, const Workspace& workspace);

// selection.cpp: what can be done with the selected cluster, and its rows. Returns where its cards end.
float draw_selection(const Pen& pen, const Rect& plot, const Workspace& workspace, bool with_controls);

// probe.cpp: rings about points, and the card that says why one of them is in its cluster.
void draw_rings(const Pen& pen, const Scene& scene, const Workspace& workspace, bool is_open);
// The card takes the top of `spare` if it fits there, and says whether it did. Otherwise it floats in `area`.
bool dock_probe(const Pen& pen, Rect& spare, const Workspace& workspace);
void float_probe(const Pen& pen, std::span<const Scene> scenes, const Rect& area, const Workspace& workspace);

// objective_plot.cpp
// In whichever corner it hides the fewest points. Empty if the plot is too small for it.
Rect objective_card(const Camera& fitted, const Plane& plane, const Dataset& data, float scale,
                    bool avoids_top);
void draw_objective_plot(const Pen& pen, const Rect& card, const Timeline& timeline, size_t position);

// side.cpp: a lesson's page, and the formulas. Returns the room that they leave for cards.
Rect draw_side(const Pen& pen, const Rect& area, const RenderedStep& rendered, const View& view,
               bool with_controls);

// gallery.cpp. It fills `thumbnails` the first time.
void draw_gallery(const Pen& pen, const Rect& area, size_t offered, std::deque<Texture>& thumbnails);

// transport.cpp
void draw_transport(const Pen& pen, const Rect& area, const Player& player);

// notices.cpp: a problem, a breakpoint, work to restore, progress, or what to do when nothing is open.
void draw_notices(const Pen& pen, const Rect& area, const Workspace& workspace);
void draw_toast(const Pen& pen, const Rect& area, const std::string& text);

// menu.cpp. The button is at the right end of the row, and returns where it begins. The menu lies above the
// row, and lists the actions under the title that is `shown`.
float draw_menu_button(const Pen& pen, const Rect& row);
void draw_menu(const Pen& pen, const Rect& whole, const Rect& row, const Workspace& workspace, size_t& shown);

// keys.cpp
void draw_keys(const Pen& pen, const Rect& area,
               const std::vector<std::pair<std::string, std::string>>& host_keys);

}  // namespace kstep
