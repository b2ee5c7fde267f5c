// The parts of the Dear ImGui overlay. Each draws from the state and answers with commands.
#pragma once

#include "app/canvas/gui/pen.h"
#include "app/render/offscreen.h"
#include "app/workspace/workspace.h"

namespace kstep {

using WordSettings =
    std::function<std::string(std::string_view)>;  // words the settings that a message mentions

// annotations.cpp
// Only the panes at the left and at the bottom have ticks and titles there.
void draw_axes(const Pen& pen, const Scene& scene, const Pane& pane);
void draw_tags(const Pen& pen, const Scene& scene, bool with_handles);
// Each name goes beside its centroid, unless it would hide another centroid or name there.
void draw_cluster_names(const Pen& pen, const Scene& scene, const ClusterNames& names);
// Below the first pane or, in a matrix, in the free corner of `all_panes`.
void draw_remarks(const Pen& pen, const Scene& scene, const Rect& all_panes, const Workspace& workspace);

// loadings.cpp. It draws nothing unless the axes are weighted sums.
void draw_loadings(const Pen& pen, const Scene& scene, const Dataset& data);

// row_selection.cpp. The line takes the place of the caption's detail, and returns whether there was one to
// draw.
bool draw_row_selection_line(const Pen& pen, const Rect& area, const View& view, bool with_controls);

// finding.cpp. The line takes the place of the caption's detail, and returns whether there was one to draw.
bool draw_finding_line(const Pen& pen, const Rect& area, const Workspace& workspace, bool with_controls,
                       const WordSettings& word_settings);
void draw_finding_marks(const Pen& pen, const Scene& scene, const Workspace& workspace);

// legend.cpp: the known classes, or what a ramp of colours means. It fills `room` from the top, and returns
// where it ends. `has_legend` says whether the points' colours need it, and so room is kept beside the plot.
bool has_legend(const View& view);
float draw_legend(const Pen& pen, const Rect& room, const Workspace& workspace);

// figure.cpp: what an export for a report has. The title returns its bottom, which is at most
// `kTallestTitle` of the design's pixels down. The legend takes as little of the width of `room` as it can.
constexpr float kTallestTitle = 90;
float draw_title(const Pen& pen, const Rect& area, const std::string& title);
float cluster_legend_width(const Pen& pen, const Rect& room, const Workspace& workspace);
void draw_cluster_legend(const Pen& pen, const Rect& room, const Workspace& workspace);

// A `dock_` function puts a panel at the top of `room` and takes its height away, unless it does not fit.

// selection.cpp: what can be done with the selected cluster, and its rows. The tools return whether they were
// drawn. `draw_cluster_tools` puts as many as fit in the place of the caption's detail.
bool dock_cluster_tools(const Pen& pen, Rect& room, const Workspace& workspace);
bool draw_cluster_tools(const Pen& pen, const Rect& caption, const Workspace& workspace);
void dock_member_rows(const Pen& pen, Rect& room, const Workspace& workspace);

// point_rings.cpp: rings about the points that are listed, wrongly labelled or being explained. `is_open` is
// false in the pane of a compared run.
void draw_rings(const Pen& pen, const Scene& scene, const Workspace& workspace, bool is_open);

// point_tooltip.cpp: why a point is in its cluster. The pinned point is docked, and any other, which is under
// the pointer, floats in `area`.
void dock_probe(const Pen& pen, Rect& room, const Workspace& workspace);
void float_tooltip(const Pen& pen, std::span<const Scene> scenes, const Rect& area,
                   const Workspace& workspace);

// page_and_formulas.cpp. Returns the room that they leave for other panels.
Rect draw_page_and_formulas(const Pen& pen, const Rect& area, const RenderedStep& rendered, const View& view,
                            bool with_controls);

// gallery.cpp. It fills `thumbnails` the first time.
void draw_gallery(const Pen& pen, const Rect& area, size_t offered, std::deque<Texture>& thumbnails);

// transport.cpp
void draw_transport(const Pen& pen, const Rect& area, const Player& player);

// notices.cpp. The messages are about a problem, a breakpoint, a trace, a watched program and work to
// restore. They run down from the top of `area`, and it returns where they end. A figure has only the first
// kind.
float draw_messages(const Pen& pen, const Rect& area, const Workspace& workspace, bool is_figure,
                    const WordSettings& word_settings);
// These pass by themselves. They lie on the bottom of `area`, over the title of the x axis.
void draw_progress(const Pen& pen, const Rect& area, const Progress::State& state);
void draw_toast(const Pen& pen, const Rect& area, const std::string& text);

// menu.cpp. The button is at the right end of the row, and returns where it begins. The menu lies above the
// row, and lists the actions under the title that is `shown`.
float draw_menu_button(const Pen& pen, const Rect& row);
void draw_menu(const Pen& pen, const Rect& whole, const Rect& row, const Workspace& workspace, size_t& shown);

// keys.cpp
void draw_keys(const Pen& pen, const Rect& area,
               const std::vector<std::pair<std::string, std::string>>& host_keys);

}  // namespace kstep
