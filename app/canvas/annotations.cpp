// The words around and on the picture: caption, axes, centroid numbers, remarks and legend.
#include <fmt/core.h>

#include <algorithm>

#include "app/canvas/overlay.h"
#include "app/scene/caption.h"
#include "engine/base/text.h"

namespace kstep {

void draw_caption(const Pen& pen, const Rect& area, const Still& still, bool by_truth, bool with_prompt) {
  const Caption caption = caption_of(*still.step, still.loaded->data);
  pen.text(Font::headline, {area.left, area.top + pen.px(26)}, {}, pen.theme.text,
           pen.shortened(Font::headline, caption.headline, area.width()));
  Vec2 at{area.left, area.top + pen.px(50)};
  const auto add = [&](const std::string& text, Colour colour) {
    if (text.empty() || area.right - at.x < pen.px(60)) return;
    at.x +=
        pen.text(Font::body, at, {}, colour, pen.shortened(Font::body, text, area.right - at.x)) + pen.px(6);
  };
  add(caption.warning, pen.theme.warning);
  add(by_truth ? "The colours are the known classes, not the clusters." : caption.detail,
      pen.theme.secondary_text);
  if (with_prompt) add(caption.prompt, pen.theme.accent);
}

void draw_axes(const Pen& pen, const Scene& scene, const Plane& plane) {
  const Rect& plot = scene.camera.plot_px;
  const Colour colour = pen.theme.secondary_text;
  pen.list.AddRect({plot.left - 1, plot.top - 1}, {plot.right + 1, plot.bottom + 1}, im(pen.theme.border));
  for (const Tick& tick : scene.x_ticks) {
    const double x = scene.camera.px_from_plane({tick.coordinate, 0}).x;
    if (x + pen.measure(Font::small, tick.label).x / 2 > plot.right + pen.px(16)) continue;
    pen.text(Font::small, {x, plot.bottom + pen.px(14)}, {0.5F, 0.5F}, colour, tick.label);
  }
  for (const Tick& tick : scene.y_ticks) {
    const double y = scene.camera.px_from_plane({0, tick.coordinate}).y;
    pen.text(Font::small, {plot.left - pen.px(8), y}, {1, 0.5F}, colour, tick.label);
  }
  pen.text(Font::body, {plot.middle().x, plot.bottom + pen.px(35)}, {0.5F, 0.5F}, pen.theme.text,
           pen.shortened(Font::body, plane.x.title, plot.width()));
  pen.upright_text(Font::body, {pen.px(20), plot.middle().y}, pen.theme.text,
                   pen.shortened(Font::body, plane.y.title, plot.height()));
}

void draw_tags(const Pen& pen, const Scene& scene) {
  const Rect& plot = scene.camera.plot_px;
  pen.list.PushClipRect({plot.left, plot.top}, {plot.right, plot.bottom});
  for (const Tag& tag : scene.tags) {
    pen.text(Font::tag, tag.centre_px, {0.5F, 0.5F}, tag.ink, tag.text);
    if (!tag.badged) continue;
    const Vec2 badge = tag.centre_px + Vec2{1, -1} * scene.disc_radius_px;
    pen.dot(badge, 8.5F, pen.theme.canvas);
    pen.dot(badge, 7, pen.theme.warning);
    pen.text(Font::tag, badge, {0.5F, 0.5F}, ink_on(pen.theme.warning), "!");
  }
  pen.list.PopClipRect();
}

void draw_remarks(const Pen& pen, const Scene& scene, const Workspace& workspace) {
  const View& view = workspace.view();
  const Dataset& data = workspace.job()->data();
  const Rect& plot = scene.camera.plot_px;
  const double y = plot.bottom + pen.px(35);
  const double room = (plot.width() - pen.measure(Font::body, view.plane->x.title).x) / 2 - pen.px(16);
  const Colour colour = pen.theme.secondary_text;

  const uint64_t visible = scene.points.picture ? scene.points.picture->census.visible : data.n();
  const bool fitted = view.zoom == 1 && view.offset == std::array<double, 2>{};
  if (fitted && scene.points.current && visible < data.n()) {
    const std::string text = fmt::format("{} out of view", counted(data.n() - visible, "far point"));
    pen.text(Font::small, {plot.right, y}, {1, 0.5F}, pen.theme.warning,
             pen.shortened(Font::small, text, room));
  } else if (scene.points.current && visible == 0) {
    pen.text(Font::small, {plot.right, y}, {1, 0.5F}, pen.theme.warning,
             pen.shortened(Font::small, "No points in view: press F", room));
  } else if (scene.ellipses) {
    pen.text(Font::small, {plot.right, y}, {1, 0.5F}, colour,
             pen.shortened(Font::small, "Ellipses hold 50% and 95%", room));
  }

  if (!scene.camera.stretched) return;
  const std::string_view offer = "Standardise";
  const double offer_px = pen.measure(Font::small, offer).x + pen.px(12);
  const float width = pen.text(Font::small, {plot.left, y}, {}, colour,
                               pen.shortened(Font::small, "Stretched to fit.", room));
  if (data.scale().kind != ScaleKind::none || !view.shows(Layer::controls) || width + offer_px > room) return;
  const Rect link{plot.left + width + pen.px(2), static_cast<float>(y) - pen.px(11),
                  static_cast<float>(plot.left + width + pen.px(2) + offer_px),
                  static_cast<float>(y) + pen.px(11)};
  pen.button("standardise", link, {"set", "--scale", "standard"},
             "Distances are not as they look: give the columns equal weight");
  pen.text(Font::small, link.middle(), {0.5F, 0.5F}, pen.theme.accent, offer);
}

void draw_legend(const Pen& pen, const Rect& plot, const Workspace& workspace) {
  const View& view = workspace.view();
  if (!view.truth) return;
  const Column& column = workspace.job()->data().table().columns[*view.truth];
  const std::optional<double> index = workspace.agreement();
  const size_t fitting = static_cast<size_t>(std::max(2.0F, plot.height() / 2 / pen.px(19) - 2));
  const size_t listed = view.colour_by_truth ? std::min(column.levels.size(), fitting) : 0;
  const Rect card{plot.right - pen.px(220), plot.top + pen.px(10), plot.right - pen.px(10),
                  plot.top + pen.px(10 + 52 + 19 * static_cast<float>(listed))};
  pen.card(card, 0.92F);
  const float left = card.left + pen.px(12);
  const float room = card.width() - pen.px(24);
  pen.text(Font::small, {left, card.top + pen.px(17)}, {}, pen.theme.text,
           pen.shortened(Font::small, column.name, room));
  for (size_t i = 0; i < listed; ++i) {
    const double y = card.top + pen.px(36 + 19 * static_cast<float>(i));
    const bool rest = i + 1 == listed && listed < column.levels.size();
    if (!rest) pen.dot({left + pen.px(5), y}, 4.5F, pen.theme.cluster(i));
    const std::string text = rest ? fmt::format("and {} more", column.levels.size() - i) : column.levels[i];
    pen.text(Font::small, {left + pen.px(16), y}, {}, pen.theme.secondary_text,
             pen.shortened(Font::small, text, room - pen.px(16)));
  }
  const double y = card.bottom - pen.px(16);
  pen.text(Font::small, {left, y}, {}, pen.theme.secondary_text, "Adjusted Rand index");
  pen.text(Font::number, {left + room, y}, {1, 0.5F}, pen.theme.text,
           index ? fmt::format("{:.3f}", *index) : "-");
}

}  // namespace kstep
