// A finding on the canvas: its line under the headline, and the marks on what it concerns.
#include <fmt/format.h>

#include <algorithm>

#include "app/canvas/frame/captions.h"
#include "app/canvas/overlay/overlay.h"
#include "engine/base/text.h"

namespace kstep {
namespace {

// A dashed arrow that begins and ends `clearance` away from its two places.
void draw_arrow(const Pen& pen, Vec2 from, Vec2 to, double clearance) {
  const double length = (to - from).length();
  if (length < 2 * clearance + pen.px(12)) return;
  const Vec2 along = (to - from) * (1 / length);
  const Vec2 across{-along.y, along.x};
  const Vec2 tip = to - along * clearance;
  const Vec2 neck = tip - along * pen.px(12);
  pen.line(from + along * clearance, neck, pen.theme.canvas.faded(0.75F), 5.5F);
  pen.dashes(from + along * clearance, neck, pen.theme.warning, 2.5F);
  const std::vector<Vec2> casing{tip + along * pen.px(3), neck - along * pen.px(1.5F) + across * pen.px(8.5F),
                                 neck - along * pen.px(1.5F) - across * pen.px(8.5F)};
  pen.polygon(casing, pen.theme.canvas.faded(0.75F));
  pen.polygon({tip, neck + across * pen.px(6), neck - across * pen.px(6)}, pen.theme.warning);
}

}  // namespace

bool draw_finding_line(const Pen& pen, const Rect& area, const Workspace& workspace, bool with_controls,
                       const WordSettings& word_settings) {
  const View& view = workspace.view();
  const Findings list = workspace.findings().list();
  const Finding* finding = view.marked_finding.get();
  // A lesson or a figure shows only the finding that has been marked for it.
  if (finding == nullptr && list && !list->empty() && !view.slide && view.shows(Layer::controls))
    finding = &list->front();
  if (finding == nullptr || !workspace.shown_step()->is_last() || view.tool != Tool::pointer) return false;

  std::vector<std::pair<std::string, Command>> links;
  if (with_controls && list && !view.slide) {
    if (!view.marked_finding) {
      links.emplace_back(list->size() == 1 ? "Show" : fmt::format("Show 1 of {}", list->size()),
                         cmd::MarkNextFinding{});
    } else {
      links.emplace_back(finding == &list->back() ? "Hide" : "Next", cmd::MarkNextFinding{});
    }
    // Where there is a choice of remedies, the panel explains it.
    if (finding->actions.size() == 1) links.emplace_back(finding->actions[0].title, cmd::ApplyRemedy{});
  }
  float right = area.right;
  for (const auto& [word, command] : links) right -= pen.link_width(Font::body, word);
  Vec2 at{area.left, area.top + pen.px(kCaptionDetailY)};
  std::string text = capitalised(word_settings(finding->message));
  if (view.marked_finding && finding->points.size() == Finding::kMostPoints)
    text += fmt::format(" The first {} are ringed.", Finding::kMostPoints);
  at.x += draw_detail(pen, at, right - area.left, pen.theme.warning, text);
  for (const auto& [word, command] : links) at.x = pen.link(Font::body, at, pen.theme.accent, word, command);
  return true;
}

void draw_finding_marks(const Pen& pen, const Scene& scene, const Workspace& workspace) {
  const Finding* finding = workspace.view().marked_finding.get();
  if (finding == nullptr || !workspace.shown_step()->is_last()) return;
  const auto mean_px = [&](const Model& model, size_t id) {
    return scene.mean_px(model, model.index_of(id).value());
  };
  const Model& model = *workspace.shown_step()->model;
  const float radius = scene.disc_radius_px / pen.scale + 6;
  pen.begin_clip(scene.camera.plot_px);
  for (const uint32_t point : finding->points) {
    pen.ring(scene.point_px(workspace.job()->data(), point), scene.points.radius_px / pen.scale + 3,
             pen.theme.warning);
  }
  for (const DragHandle& disc : scene.centroids) {
    if (std::ranges::count(finding->clusters, disc.cluster) == 0) continue;
    for (const float further : {0.0F, 1.5F}) pen.ring(disc.at_px, radius + further, pen.theme.warning);
  }
  if (const StepPtr& move = finding->move; move && scene.plane->is_fitted())
    draw_arrow(pen, mean_px(model, move->repair->moved), mean_px(model, move->repair->donors[0]),
               pen.px(radius + 4));
  pen.end_clip();
}

}  // namespace kstep
