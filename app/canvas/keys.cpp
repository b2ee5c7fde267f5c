// The list of keys.
#include <algorithm>

#include "app/canvas/overlay.h"
#include "app/workspace/actions.h"
#include "engine/base/text.h"

namespace kstep {

void draw_keys(const Pen& pen, const Rect& area,
               const std::vector<std::pair<std::string, std::string>>& host_keys) {
  using Rows = std::vector<std::pair<std::string, std::string>>;
  std::array<Rows, 3> columns;
  for (const Action& action : actions()) {
    const bool by_arrows =
        !action.command.empty() && (action.command[0] == "nudge" || action.command[0] == "widen");
    Rows& rows = columns[action.menu == "Run" || action.menu == "Model"     ? 0
                         : action.menu == "View" || action.menu == "Points" ? 2
                                                                            : 1];
    if (by_arrows && action.keys[0].ends_with("Left")) {
      rows.emplace_back(action.keys[0].substr(0, action.keys[0].find('+')) + "+arrows",
                        action.command[0] == "nudge" ? "Move it" : "Stretch its ellipse");
    }
    if (!action.keys.empty() && !by_arrows)
      rows.emplace_back(action.keys[0].size() < 6 ? join(action.keys, " ") : action.keys[0], action.label);
  }
  columns[1].insert(columns[1].end(), {{"Click", "Explain a point, or select"},
                                       {"Double-click", "Add a centroid"},
                                       {"Drag", "Pan, move or reshape"},
                                       {"Wheel", "Zoom at the pointer"}});
  columns[1].insert(columns[1].end(), host_keys.begin(), host_keys.end());
  const auto lines = static_cast<float>(std::ranges::max(columns, {}, &Rows::size).size());
  const float line = std::min(pen.px(21), (area.height() - pen.px(68)) / lines);
  const float height = pen.px(60) + line * lines;
  const Rect card = area.centred(std::round(static_cast<float>(area.middle().y) - height / 2),
                                 std::min(pen.px(860), area.width() - pen.px(8)), height);
  if (pen.area("keys", area)) pen.issue({"show", "keys", "off"});
  pen.card(card);
  pen.text(Font::headline, {card.left + pen.px(20), card.top + pen.px(26)}, {}, pen.theme.text, "Keys");
  const float width = (card.width() - pen.px(28)) / 3;
  for (size_t i = 0; i < columns.size(); ++i) {
    const float indent = pen.px(i < 2 ? 88 : 56);
    Vec2 at{card.left + pen.px(20) + width * static_cast<float>(i), card.top + pen.px(56)};
    for (const auto& [keys, label] : columns[i]) {
      pen.text(Font::small, at, {}, pen.theme.accent, keys);
      pen.text(Font::small, at + Vec2{indent, 0}, {}, pen.theme.text,
               pen.shortened(Font::small, label, width - indent - pen.px(4)));
      at.y += line;
    }
  }
}

}  // namespace kstep
