// The card that plots the objective over the half-steps of the present stage.
#include <algorithm>

#include "app/canvas/overlay/overlay.h"
#include "engine/base/text.h"

namespace kstep {
namespace {

constexpr int kCorners = 3;  // the top right is the legend's

Rect card_rect(const Rect& plot, int corner, float scale) {
  const float width = std::round(232 * scale);
  const float height = std::round(112 * scale);
  const Rect inside = plot.grown(-std::round(10 * scale));
  const float left = corner == 0 ? inside.right - width : inside.left;
  const float top = corner == 2 ? inside.top : inside.bottom - height;
  return {left, top, left + width, top + height};
}

}  // namespace

Rect objective_card(const Camera& fitted, const Plane& plane, const Dataset& data, float scale,
                    bool avoids_top) {
  const Rect size = card_rect(fitted.plot_px, 0, scale);
  if (fitted.plot_px.width() < 2 * size.width() || fitted.plot_px.height() < 2 * size.height()) return {};
  std::array<int, kCorners> hidden{};
  for (const std::vector<double>& point : data.some_points(2000)) {
    const Vec2 px = fitted.px_from_plane(project(plane, point));
    for (int corner = 0; corner < kCorners; ++corner) {
      hidden[corner] += card_rect(fitted.plot_px, corner, scale).grown(8 * scale).contains(px) ? 1 : 0;
    }
  }
  const auto best = std::min_element(hidden.begin(), hidden.end() - (avoids_top ? 1 : 0));
  return card_rect(fitted.plot_px, static_cast<int>(best - hidden.begin()), scale);
}

void draw_objective_plot(const Pen& pen, const Rect& card, const Timeline& timeline, size_t position) {
  const std::vector<StepPtr>& steps = timeline.steps();
  const Step& step = *steps[position];
  if (!step.objective || card.height() < pen.px(70)) return;
  size_t first = timeline.stage_around(position).first;
  while (!steps[first]->objective) ++first;

  // Only the past is drawn, so that a step looks the same however far the run has been taken since.
  std::vector<size_t> drawn;
  for (size_t at = first; at < position; at += 1 + (position - first) / 200) {
    if (steps[at]->objective) drawn.push_back(at);
  }
  drawn.push_back(position);
  double least = INFINITY;
  double most = -INFINITY;
  for (const size_t at : drawn) {
    least = std::min(least, steps[at]->objective.value());
    most = std::max(most, steps[at]->objective.value());
  }

  // Rounding must not fill the plot.
  const double least_range = 1e-5 * std::max(std::abs(least), std::abs(most)) + 1e-300;
  if (step.stage == Stage::kmeans) most = std::max(most, least + least_range);
  least = std::min(least, most - least_range);

  pen.card(card, 0.92F);
  const Rect inner{card.left + pen.px(14), card.top + pen.px(36), card.right - pen.px(14),
                   card.bottom - pen.px(14)};
  const char* title = step.stage == Stage::kmeans ? "Inertia"
                      : step.is_assignment()      ? "Log-likelihood"
                                                  : "Lower bound";
  pen.text(Font::small, {card.left + pen.px(12), card.top + pen.px(17)}, {}, pen.theme.secondary_text, title);
  pen.text(Font::number, {card.right - pen.px(12), card.top + pen.px(17)}, {1, 0.5F}, pen.theme.text,
           rounded(*step.objective, 6));

  const auto span = static_cast<double>(std::max<size_t>(position - first, 8));
  std::vector<Vec2> curve;
  for (const size_t at : drawn) {
    const double height = (steps[at]->objective.value() - least) / (most - least);
    curve.push_back({inner.left + inner.width() * static_cast<double>(at - first) / span,
                     inner.bottom - inner.height() * height});
  }
  pen.polyline(curve, pen.theme.secondary_text, 1.4F);
  for (size_t i = 0; i + 1 < curve.size() && span <= 32; ++i) {
    pen.dot(curve[i], 2.8F, pen.theme.secondary_text);
    if (steps[drawn[i]]->is_assignment()) pen.dot(curve[i], 1.6F, pen.theme.panel);
  }
  for (const size_t at : timeline.marks()) {  // a jump there is the user's doing, and not the algorithm's
    if (at <= first || at > position || steps[at]->phase != Phase::edit) continue;
    const double x = inner.left + inner.width() * static_cast<double>(at - first) / span;
    pen.line({x, inner.top}, {x, inner.bottom}, pen.theme.accent.faded(0.5F));
  }
  pen.dot(curve.back(), 4, pen.theme.accent);
}

}  // namespace kstep
