// The list of keys.
#include <algorithm>

#include "app/canvas/overlay/overlay.h"
#include "app/workspace/actions.h"
#include "engine/base/text.h"

namespace kstep {

namespace {

// A row with no keys is a heading.
using Rows = std::vector<std::pair<std::string, std::string>>;

void add_keys_of(const std::string& menu, Rows& rows) {
  for (const Action& action : actions()) {
    if (action.menu != menu || action.keys.empty()) continue;
    const std::string& key = action.keys[0];
    const bool moves = command_as<cmd::NudgeMean, EditCommand>(action.command) != nullptr;
    if (!moves && command_as<cmd::ScaleEllipse, EditCommand>(action.command) == nullptr) {
      rows.emplace_back(key.size() < 6 ? join(action.keys, " ") : key, action.label);
    } else if (key.ends_with("Left")) {
      rows.emplace_back(key.substr(0, key.find('+')) + "+arrows", moves ? "Move it" : "Stretch its ellipse");
    }
  }
}

std::array<Rows, 3> columns_of_keys(const Rows& host_keys) {
  std::array<Rows, 3> columns;
  for (const auto& [column, menu] : {std::pair{0, "Run"},
                                     {0, "Model"},
                                     {1, "Edit"},
                                     {1, "Paint"},
                                     {1, "Rows"},
                                     {2, "View"},
                                     {2, "Points"},
                                     {2, "Chart"}}) {
    columns[column].emplace_back("", menu);
    add_keys_of(menu, columns[column]);
  }
  Rows& rest = columns[1];
  rest.insert(rest.end(), {{"", "Mouse and window"},
                           {"Click", "Explain a point, or select"},
                           {"Double-click", "Add a centroid"},
                           {"Drag", "Pan, move or reshape"},
                           {"Wheel", "Zoom at the pointer"}});
  for (const char* menu : {"Lessons", "Help"}) add_keys_of(menu, rest);
  rest.insert(rest.end(), host_keys.begin(), host_keys.end());
  return columns;
}

}  // namespace

void draw_keys(const Pen& pen, const Rect& area, const Rows& host_keys) {
  const std::array<Rows, 3> columns = columns_of_keys(host_keys);
  const auto lines = static_cast<float>(std::ranges::max(columns, {}, &Rows::size).size());
  const float line = std::min(pen.px(21), (area.height() - pen.px(68)) / lines);
  const float height = pen.px(60) + line * lines;
  const Rect bounds = area.centred(std::round(static_cast<float>(area.middle().y) - height / 2),
                                   std::min(pen.px(860), area.width() - pen.px(8)), height);
  if (pen.area("keys", area)) pen.issue(cmd::ShowLayer{Layer::keys, cmd::Switch::off});
  pen.panel(bounds);
  pen.text(Font::headline, {bounds.left + pen.px(20), bounds.top + pen.px(26)}, {}, pen.theme.text, "Keys");
  const float width = (bounds.width() - pen.px(28)) / 3;
  for (size_t i = 0; i < columns.size(); ++i) {
    const float indent = pen.px(i == 1 ? 88 : 56);
    Vec2 at{bounds.left + pen.px(20) + width * static_cast<float>(i), bounds.top + pen.px(56)};
    for (const auto& [keys, label] : columns[i]) {
      if (keys.empty()) {
        pen.text(Font::tag, at, {}, pen.theme.text, label);
      } else {
        pen.text(Font::small, at, {}, pen.theme.accent, keys);
        pen.text(Font::small, at + Vec2{indent, 0}, {}, pen.theme.text,
                 pen.shortened(Font::small, label, width - indent - pen.px(4)));
      }
      at.y += line;
    }
  }
}

}  // namespace kstep
