// The toolbar of the selected cluster: what can be done with it, and which rows it holds.
#include "app/canvas/frame/captions.h"
#include "app/canvas/overlay/overlay.h"
#include "app/workspace/cluster_tools.h"

namespace kstep {
namespace {

constexpr float kSelectionLine = 25;

std::optional<size_t> selected_index(const Workspace& workspace) {
  if (!workspace.view().selected || workspace.view_state().draft()) return std::nullopt;
  return workspace.shown_step()->model->index_of(*workspace.view().selected);
}

// Returns where it ends.
float draw_heading(const Pen& pen, Vec2 at, float most_px, const Workspace& workspace) {
  const size_t id = workspace.view().selected.value();
  const std::string heading =
      cluster_heading(id, *workspace.shown_step(), workspace.player().run().cluster_names);
  pen.dot(at + Vec2{pen.px(5), 0}, 5, pen.theme.cluster(id));
  at.x += pen.px(16);
  return static_cast<float>(at.x) + pen.text(Font::body, at, {}, pen.theme.text,
                                             pen.shortened(Font::body, heading, most_px - pen.px(16)));
}

// Returns where it ends.
float draw_link(const Pen& pen, Vec2 at, const ClusterTool& tool) {
  const auto left = static_cast<float>(at.x);
  const auto y = static_cast<float>(at.y);
  if (tool.lit) {
    pen.box({left + 1, y - pen.px(11), left + pen.link_width(Font::small, tool.word) - 1, y + pen.px(11)},
            pen.theme.accent.faded(0.22F), 6);
  }
  return pen.link(Font::small, at, pen.theme.accent, tool.word, tool.command, tool.tip);
}

// A panel with a first line that is left to the caller, and then the links, on as many lines as they need.
// Returns where the first line begins, or nothing if it does not fit.
std::optional<Vec2> dock_links(const Pen& pen, Rect& room, const std::vector<ClusterTool>& links) {
  const Vec2 first{room.left + pen.px(12), room.top + pen.px(17)};
  std::vector<Vec2> places;
  Vec2 at{room.right, first.y};
  for (const ClusterTool& link : links) {
    const float width = pen.link_width(Font::small, link.word);
    if (at.x + width > room.right - pen.px(5)) at = {room.left + pen.px(5), at.y + pen.px(kSelectionLine)};
    places.push_back(at);
    at.x += width;
  }
  const float bottom = static_cast<float>(at.y) + pen.px(17);
  if (bottom > room.bottom) return std::nullopt;
  pen.panel({room.left, room.top, room.right, bottom});
  for (size_t i = 0; i < links.size(); ++i) draw_link(pen, places[i], links[i]);
  room.top = bottom + pen.px(8);
  return first;
}

}  // namespace

bool dock_cluster_tools(const Pen& pen, Rect& room, const Workspace& workspace) {
  const std::optional<size_t> c = selected_index(workspace);
  if (!c) return false;
  const std::optional<Vec2> at =
      dock_links(pen, room, cluster_tools(workspace.view(), workspace.shown_step()->model->frozen(*c)));
  if (at) draw_heading(pen, *at, room.width() - pen.px(24), workspace);
  return at.has_value();
}

bool draw_cluster_tools(const Pen& pen, const Rect& caption, const Workspace& workspace) {
  const std::optional<size_t> c = selected_index(workspace);
  if (!c || workspace.view().tool != Tool::pointer) return false;  // a tool has its own prompt there
  Vec2 at{caption.left, caption.top + pen.px(kCaptionDetailY)};
  at.x = draw_heading(pen, at, caption.width() / 3, workspace) + pen.px(8);
  for (const ClusterTool& tool : cluster_tools(workspace.view(), workspace.shown_step()->model->frozen(*c))) {
    if (at.x + pen.link_width(Font::small, tool.word) > caption.right) break;
    at.x = draw_link(pen, at, tool);
  }
  return true;
}

void dock_member_rows(const Pen& pen, Rect& room, const Workspace& workspace) {
  constexpr size_t kMostListed = 8;
  const std::optional<size_t> c = selected_index(workspace);
  const MemberRows* rows = workspace.inspector().member_rows();
  if (!c || rows == nullptr || rows->cluster != workspace.view().selected) return;
  std::vector<ClusterTool> links;
  for (const uint32_t point : std::span(rows->points).first(std::min(kMostListed, rows->points.size()))) {
    const uint64_t row = workspace.job()->data().row_of(point);
    links.push_back({std::to_string(row), cmd::Probe{row}});
  }
  if (links.size() < rows->points.size()) links.back().word += " …";
  if (const std::optional<Vec2> at = dock_links(pen, room, links)) {
    pen.text(Font::small, *at, {}, pen.theme.text,
             pen.shortened(Font::small, member_rows_lead(*rows, *workspace.shown_step(), *c),
                           room.width() - pen.px(24)));
  }
}

}  // namespace kstep
