// A lasso or a box, from the press of the button to its release.
#include "app/canvas/input/region_gesture.h"

#include "app/canvas/gui/pen.h"

namespace kstep {

void RegionGesture::extend(Vec2 px) {
  constexpr double kLeastEdgePx = 2;
  if (is_box_) path_px_.resize(1);
  if ((px - path_px_.back()).length() >= kLeastEdgePx) path_px_.push_back(px);
}

std::vector<Vec2> RegionGesture::corners_px() const {
  if (!is_box_) return path_px_;
  const Vec2 a = path_px_.front();
  const Vec2 b = path_px_.back();
  return {a, {b.x, a.y}, b, {a.x, b.y}};
}

void RegionGesture::draw(const Pen& pen, const Rect& plot) const {
  if (path_px_.size() < 2) return;
  const Colour colour = combine_ == cmd::Combine::subtract ? pen.theme.warning : pen.theme.text;
  std::vector<Vec2> corners = corners_px();
  if (is_box_) corners.push_back(corners.front());
  pen.begin_clip(plot);
  pen.polyline(corners, pen.theme.canvas.faded(0.7F), 3.5F);
  pen.polyline(corners, colour, 1.5F);
  if (!is_box_) pen.dashes(corners.back(), corners.front(), colour.faded(0.7F), 1.2F);
  pen.end_clip();
}

std::optional<Command> RegionGesture::command(const Camera& camera, const Plane& plane) const {
  if (path_px_.size() < (is_box_ ? 2U : 3U)) return std::nullopt;
  std::vector<cmd::Place> places;
  places.reserve(path_px_.size());
  for (const Vec2 px : path_px_) places.push_back(place_at(camera, plane, px));
  // A point's height in a rug means nothing, so a box takes all that lie between its sides.
  if (is_box_ && plane.y.column == kStripAxis)
    return cmd::SelectBox{{places.front()[0], -2}, {places.back()[0], 2}, combine_};
  if (is_box_) return cmd::SelectBox{places.front(), places.back(), combine_};
  return cmd::Lasso{std::move(places), combine_};
}

}  // namespace kstep
