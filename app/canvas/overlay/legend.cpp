// The legend, which says what the colours mean, where they are not those of the clusters.
#include <fmt/format.h>

#include <algorithm>

#include "app/canvas/overlay/overlay.h"
#include "engine/base/text.h"

namespace kstep {
namespace {

// Each kind of legend returns the bottom of its panel. This one leaves `footer` free at its bottom, in the
// design's pixels.
float draw_levels(const Pen& pen, const Rect& room, const std::string& title,
                  std::span<const std::string> levels, float footer) {
  const auto fitting =
      static_cast<size_t>(std::max(2.0F, (room.height() - pen.px(33 + footer)) / pen.px(19)));
  const size_t listed = std::min(levels.size(), fitting);
  // Long names wrap, if there is the height for that.
  const float wrap = room.width() - pen.px(40);
  const auto further_lines_px = [&](const std::string& name) {
    return static_cast<float>(pen.measure(Font::small, name, wrap).y - pen.measure(Font::small, "").y);
  };
  const float plain_height = pen.px(33 + footer + 19 * static_cast<float>(listed));
  float wrapped_height = plain_height;
  for (const std::string& name : levels.first(listed)) wrapped_height += further_lines_px(name);
  const bool wraps = listed == levels.size() && wrapped_height <= room.height();
  const Rect bounds{room.left, room.top, room.right, room.top + (wraps ? wrapped_height : plain_height)};
  pen.panel(bounds, 0.92F);
  const float left = bounds.left + pen.px(12);
  const float width = bounds.width() - pen.px(24);
  pen.text(Font::small, {left, bounds.top + pen.px(17)}, {}, pen.theme.text,
           pen.shortened(Font::small, title, width));
  float top = bounds.top;  // moved down by the wrapped lines so far
  for (size_t i = 0; i < listed; ++i) {
    const double y = top + pen.px(36 + 19 * static_cast<float>(i));
    const bool rest = i + 1 == listed && listed < levels.size();
    if (!rest) pen.dot({left + pen.px(5), y}, 4.5F, pen.theme.class_colour(i));
    const std::string text = rest ? fmt::format("and {} more", levels.size() - i) : levels[i];
    pen.text(Font::small, {left + pen.px(16), y - pen.px(7)}, {0, 0}, pen.theme.secondary_text,
             wraps ? text : pen.shortened(Font::small, text, wrap), wraps ? wrap : 0);
    if (wraps) top += further_lines_px(text);
  }
  return bounds.bottom;
}

float draw_classes(const Pen& pen, const Rect& room, const Workspace& workspace) {
  const View& view = workspace.view();
  const std::optional<double> index = workspace.inspector().agreement();
  const float bottom = draw_levels(
      pen, room, workspace.job()->data().table().columns[view.truth.value()].name,
      std::span(view.class_names).first(view.colouring == Colouring::truth ? view.class_names.size() : 0),
      19);
  const double y = bottom - pen.px(16);
  pen.text(Font::small, {room.left + pen.px(12), y}, {}, pen.theme.secondary_text, "Adjusted Rand index");
  pen.text(Font::number, {room.right - pen.px(12), y}, {1, 0.5F}, pen.theme.text,
           index ? fmt::format("{:.3f}", *index) : "-");
  return bottom;
}

// The title of a ramp, and what its two ends mean.
using RampWords = std::array<std::string, 3>;

RampWords words_for(const RenderedStep& rendered, const std::string& selected) {
  RampWords words{"Uncertainty", "clear", "a tie"};
  if (rendered.colouring == Colouring::distance) {
    const bool mixture = rendered.step->labelling->is_mixture();
    const double reach =
        rendered.picture->request.shading.reach * (mixture ? 1 : rendered.dataset->data.unit());
    words = {mixture ? "Mahalanobis distance" : "Distance from its centroid", "0", "≥ " + rounded(reach, 2)};
  } else if (rendered.colouring == Colouring::pick_probability) {
    words = {"Chance to be picked next", "none", "the highest"};
  } else if (rendered.colouring == Colouring::responsibility) {
    words = {"Responsibility of " + selected, "0", "1"};
  }
  return words;
}

constexpr int kSlices = 49;

Colour slice_colour(const Pen& pen, int slice) {
  return pen.theme.on_ramp(static_cast<float>(slice) / (kSlices - 1));
}

float draw_vertical_ramp(const Pen& pen, const Rect& room, const RampWords& words) {
  const Rect bar{room.left, room.top + pen.px(20), room.left + pen.px(12),
                 std::min(room.top + pen.px(260), room.bottom - pen.px(44))};
  for (int i = 0; i < kSlices; ++i) {
    pen.box({bar.left, bar.top, bar.right,
             std::round(bar.bottom - bar.height() * static_cast<float>(i) / kSlices)},
            slice_colour(pen, i));
  }
  const auto label = [&](float y, const std::string& text) {
    pen.text(Font::small, {bar.left, y}, {}, pen.theme.secondary_text,
             pen.shortened(Font::small, text, room.width() + pen.px(14)));
  };
  label(bar.top - pen.px(12), words[2]);
  label(bar.bottom + pen.px(12), words[1]);
  pen.vertical_text(Font::small, {bar.right + pen.px(13), bar.middle().y}, pen.theme.text,
                    pen.shortened(Font::small, words[0], bar.height()));
  return bar.bottom + pen.px(22);
}

float draw_ramp(const Pen& pen, const Rect& room, const RampWords& words) {
  if (room.width() < pen.px(100)) return draw_vertical_ramp(pen, room, words);
  const Rect bounds{room.left, room.top, room.right, room.top + pen.px(64)};
  pen.panel(bounds, 0.92F);
  const Rect bar{bounds.left + pen.px(12), bounds.top + pen.px(30), bounds.right - pen.px(12),
                 bounds.top + pen.px(38)};
  pen.text(Font::small, {bar.left, bounds.top + pen.px(16)}, {}, pen.theme.text,
           pen.shortened(Font::small, words[0], bar.width()));
  for (int i = 0; i < kSlices; ++i) {
    pen.box({std::round(bar.left + bar.width() * static_cast<float>(i) / kSlices), bar.top, bar.right,
             bar.bottom},
            slice_colour(pen, i));
  }
  pen.text(Font::small, {bar.left, bar.bottom + pen.px(13)}, {}, pen.theme.secondary_text, words[1]);
  pen.text(Font::small, {bar.right, bar.bottom + pen.px(13)}, {1, 0.5F}, pen.theme.secondary_text, words[2]);
  return bounds.bottom;
}

float draw_column_legend(const Pen& pen, const Rect& room, const ColumnColours& colours, const Table& table) {
  const std::string& name = table.columns[colours.column].name;
  const auto end = [&](const char* sign, double value) {
    const std::string text = colours.high > colours.low
                                 ? to_resolution(value, (colours.high - colours.low) / 20)
                                 : rounded(value, 4);
    return sign + without_comma_if_year(text, value);
  };
  float bottom = colours.is_ramp()
                     ? draw_ramp(pen, room,
                                 {name, end(colours.has_lower ? "≤ " : "", colours.low),
                                  end(colours.has_higher ? "≥ " : "", colours.high)})
                     : draw_levels(pen, {room.left, room.top, room.right, room.bottom - pen.px(22)}, name,
                                   colours.levels, 0);
  if (colours.has_missing) {
    const float left = room.left + pen.px(room.width() < pen.px(100) ? 5 : 17);
    pen.dot({left, bottom + pen.px(13)}, 4.5F, pen.theme.unassigned);
    pen.text(Font::small, {left + pen.px(11), bottom + pen.px(13)}, {}, pen.theme.secondary_text, "No value");
    bottom += pen.px(22);
  }
  return bottom;
}

}  // namespace

bool has_legend(const View& view) {
  return view.picks > 0 || is_ramp(view.colouring) || is_from_table(view.colouring);
}

float draw_legend(const Pen& pen, const Rect& room, const Workspace& workspace) {
  Rect rest = room;
  const View& view = workspace.view();
  if (view.truth && room.width() >= pen.px(100)) rest.top = draw_classes(pen, room, workspace) + pen.px(8);
  const RenderedStep& rendered = workspace.rasterizer().rendered();
  if (rendered.step && rendered.picture->request.now.model && is_ramp(rendered.colouring)) {
    const std::string selected =
        cluster_title(workspace.player().run().cluster_names, view.selected.value_or(0));
    rest.top = draw_ramp(pen, rest, words_for(rendered, selected)) + pen.px(8);
  }
  if (view.colouring == Colouring::column && view.column_colours)
    rest.top =
        draw_column_legend(pen, rest, *view.column_colours, workspace.job()->data().table()) + pen.px(8);
  return rest.top;
}

}  // namespace kstep
