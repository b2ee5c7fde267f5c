// Rings about the points that are listed, wrongly labelled or being explained.
#include <algorithm>

#include "app/canvas/overlay/overlay.h"

namespace kstep {
namespace {

// In the design's pixels.
float ring_radius(const Pen& pen, const Scene& scene) { return scene.points.radius_px / pen.scale + 3; }

void ring_member_rows(const Pen& pen, const Scene& scene, const Workspace& workspace,
                      const MemberRows& rows) {
  for (const uint32_t point : rows.points) {
    const Vec2 px = scene.point_px(workspace.job()->data(), point);
    // If the centroid's disc covers the point, the ring goes round the disc.
    const bool covered = scene.selected_px && (px - *scene.selected_px).length() < scene.disc_radius_px;
    pen.ring(covered ? *scene.selected_px : px,
             covered ? scene.disc_radius_px / pen.scale + 11 : ring_radius(pen, scene), pen.theme.warning);
  }
}

// The points that a traced program got wrong, or an even choice of them if they are many.
void ring_wrong_rows(const Pen& pen, const Scene& scene, const Workspace& workspace,
                     const std::vector<uint32_t>& points) {
  constexpr size_t kMostRings = 600;
  const float radius = ring_radius(pen, scene);
  for (size_t i = 0; i < points.size(); i += 1 + points.size() / kMostRings) {
    const Vec2 px = scene.point_px(workspace.job()->data(), points[i]);
    const auto touches = [&](const DragHandle& disc) {
      return (disc.at_px - px).length() < scene.disc_radius_px + pen.px(radius);
    };
    if (std::ranges::none_of(scene.centroids, touches)) pen.ring(px, radius, pen.theme.text);
  }
}

// A line from the point at `px` to each cluster in its tooltip, bolder for its own, which comes first.
void draw_lines_to_means(const Pen& pen, const Scene& scene, const ExplainedPoint& explained, Vec2 px) {
  const float radius = ring_radius(pen, scene);
  const std::vector<ClusterScore>& scores = explained.explanation.scores;
  for (size_t i = 0; i < scores.size(); ++i) {
    const Vec2 mean = scene.mean_px(*explained.model, scores[i].c);
    const double length = (mean - px).length();
    if (length < scene.disc_radius_px + pen.px(radius + 6)) continue;
    const Vec2 from = px + (mean - px) * (pen.px(radius + 2) / length);
    const Vec2 to = mean - (mean - px) * ((scene.disc_radius_px + pen.px(3)) / length);
    const Colour colour = pen.theme.cluster(explained.model->id(scores[i].c));
    pen.line(from, to, pen.theme.canvas.faded(0.7F), i == 0 ? 4.5F : 3);
    pen.dashes(from, to, colour.towards(pen.theme.text, 0.3F), i == 0 ? 2.4F : 1.3F);
  }
}

}  // namespace

void draw_rings(const Pen& pen, const Scene& scene, const Workspace& workspace, bool is_open) {
  pen.begin_clip(scene.camera.plot_px);
  if (const MemberRows* rows = workspace.inspector().member_rows(); rows != nullptr && is_open)
    ring_member_rows(pen, scene, workspace, *rows);
  if (const Run& run = workspace.player().run(); is_open && run.is_at_fault(workspace.player().cursor()))
    ring_wrong_rows(pen, scene, workspace, run.diagnosis->rows.points);
  if (const ExplainedPoint* explained = workspace.inspector().explained_point()) {
    const Vec2 px = scene.point_px(workspace.job()->data(), explained->point);
    if (is_open && scene.plane->is_fitted()) draw_lines_to_means(pen, scene, *explained, px);
    pen.ring(px, ring_radius(pen, scene) + 2, pen.theme.text);
  }
  pen.end_clip();
}

}  // namespace kstep
