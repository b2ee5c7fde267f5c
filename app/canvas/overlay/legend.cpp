// The legend, which says what the colours mean, where they are not those of the clusters.
#include <fmt/format.h>

#include <algorithm>

#include "app/canvas/overlay/overlay.h"
#include "engine/base/text.h"

namespace kstep {
namespace {

// Both kinds of legend return the bottom of their panel.
float draw_classes(const Pen& pen, const Rect& room, const Workspace& workspace) {
  const View& view = workspace.view();
  const Column& column = workspace.job()->data().table().columns[*view.truth];
  const std::optional<double> index = workspace.inspector().agreement();
  const size_t fitting = static_cast<size_t>(std::max(2.0F, room.height() / pen.px(19) - 3));
  const size_t listed = view.colouring == Colouring::truth ? std::min(view.class_names.size(), fitting) : 0;
  const Rect bounds{room.left, room.top, room.right, room.top + pen.px(52 + 19 * static_cast<float>(listed))};
  pen.panel(bounds, 0.92F);
  const float left = bounds.left + pen.px(12);
  const float width = bounds.width() - pen.px(24);
  pen.text(Font::small, {left, bounds.top + pen.px(17)}, {}, pen.theme.text,
           pen.shortened(Font::small, column.name, width));
  for (size_t i = 0; i < listed; ++i) {
    const double y = bounds.top + pen.px(36 + 19 * static_cast<float>(i));
    const bool rest = i + 1 == listed && listed < view.class_names.size();
    if (!rest) pen.dot({left + pen.px(5), y}, 4.5F, pen.theme.cluster(i));
    const std::string text =
        rest ? fmt::format("and {} more", view.class_names.size() - i) : view.class_names[i];
    pen.text(Font::small, {left + pen.px(16), y}, {}, pen.theme.secondary_text,
             pen.shortened(Font::small, text, width - pen.px(16)));
  }
  const double y = bounds.bottom - pen.px(16);
  pen.text(Font::small, {left, y}, {}, pen.theme.secondary_text, "Adjusted Rand index");
  pen.text(Font::number, {left + width, y}, {1, 0.5F}, pen.theme.text,
           index ? fmt::format("{:.3f}", *index) : "-");
  return bounds.bottom;
}

float draw_ramp(const Pen& pen, const Rect& room, const RenderedStep& rendered, const std::string& selected) {
  std::array<std::string, 3> words{"Uncertainty", "clear", "a tie"};
  if (rendered.colouring == Colouring::distance) {
    const bool mixture = rendered.step->labelling->is_mixture();
    const double reach =
        rendered.picture->request.shading.reach * (mixture ? 1 : rendered.dataset->data.unit());
    words = {mixture ? "Mahalanobis distance" : "Distance from its centroid", "0",
             rounded(reach, 2) + " or more"};
  } else if (rendered.colouring == Colouring::pick_probability) {
    words = {"Chance to be picked next", "none", "the highest"};
  } else if (rendered.colouring == Colouring::responsibility) {
    words = {"Responsibility of " + selected, "0", "1"};
  }
  const Rect bounds{room.left, room.top, room.right, room.top + pen.px(64)};
  pen.panel(bounds, 0.92F);
  const Rect bar{bounds.left + pen.px(12), bounds.top + pen.px(30), bounds.right - pen.px(12),
                 bounds.top + pen.px(38)};
  pen.text(Font::small, {bar.left, bounds.top + pen.px(16)}, {}, pen.theme.text,
           pen.shortened(Font::small, words[0], bar.width()));
  constexpr int kSlices = 49;
  for (int i = 0; i < kSlices; ++i) {
    const float twice = 2.0F * static_cast<float>(i) / (kSlices - 1);
    const std::array<Colour, 3>& ramp = pen.theme.ramp;
    pen.box({std::round(bar.left + bar.width() * static_cast<float>(i) / kSlices), bar.top, bar.right,
             bar.bottom},
            twice < 1 ? ramp[0].towards(ramp[1], twice) : ramp[1].towards(ramp[2], twice - 1));
  }
  pen.text(Font::small, {bar.left, bar.bottom + pen.px(13)}, {}, pen.theme.secondary_text, words[1]);
  pen.text(Font::small, {bar.right, bar.bottom + pen.px(13)}, {1, 0.5F}, pen.theme.secondary_text, words[2]);
  return bounds.bottom;
}

}  // namespace

bool has_legend(const View& view) {
  return view.picks > 0 || (view.colouring != Colouring::cluster && view.colouring != Colouring::changed);
}

float draw_legend(const Pen& pen, const Rect& room, const Workspace& workspace) {
  Rect rest = room;
  if (workspace.view().truth) rest.top = draw_classes(pen, room, workspace) + pen.px(8);
  const RenderedStep& rendered = workspace.rasterizer().rendered();
  if (rendered.step && rendered.picture->request.now.model && is_ramp(rendered.colouring))
    rest.top = draw_ramp(pen, rest, rendered,
                         cluster_title(workspace.player().run().cluster_names,
                                       workspace.view().selected.value_or(0))) +
               pen.px(8);
  return rest.top;
}

}  // namespace kstep
