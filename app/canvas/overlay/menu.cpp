// The presenter's menu, which offers every action to the mouse.
#include "app/canvas/overlay/overlay.h"
#include "app/workspace/actions.h"

namespace kstep {

float draw_menu_button(const Pen& pen, const Rect& row) {
  const float left = row.right - pen.link_width(Font::body, "Menu");
  pen.link(Font::body, {left, row.middle().y}, pen.theme.text, "Menu", cmd::ShowLayer{Layer::menu});
  return left - pen.px(8);
}

void draw_menu(const Pen& pen, const Rect& whole, const Rect& row, const Workspace& workspace,
               size_t& shown) {
  const cmd::ShowLayer close{Layer::menu, cmd::Switch::off};
  std::vector<std::string> titles{"File", "Data"};
  titles.insert(titles.end(), kMenus.begin(), kMenus.end());
  const float line = pen.px(24);
  const Rect bar{row.right - pen.px(104), row.top - line * static_cast<float>(titles.size()) - pen.px(12),
                 row.right, row.top};
  pen.panel(bar);
  for (size_t i = 0; i < titles.size(); ++i) {
    const float top = bar.top + pen.px(6) + line * static_cast<float>(i);
    const Rect rect{bar.left + pen.px(6), top, bar.right - pen.px(6), top + line};
    pen.lit_area(titles[i].c_str(), rect);
    if (ImGui::IsItemHovered()) shown = i;
    pen.text(Font::body, {rect.left + pen.px(8), rect.middle().y}, {},
             i == shown ? pen.theme.accent : pen.theme.text, titles[i]);
  }

  std::vector<Action> items = shown == 0 ? file_actions(workspace) : shown == 1 ? data_actions() : actions();
  std::erase_if(items, [&](const Action& action) { return action.menu != titles[shown]; });
  const auto height_of = [&](const Action& action) { return action.label.empty() ? pen.px(8) : line; };
  float height = pen.px(12);
  for (const Action& item : items) height += height_of(item);
  // The list is level with its title, so that the pointer crosses no other title on its way there.
  const float bottom = std::min(row.top, bar.top + line * static_cast<float>(shown) + height);
  const Rect bounds{bar.left - pen.px(334), bottom - height, bar.left - pen.px(4), bottom};
  pen.panel(bounds);
  float top = bounds.top + pen.px(6);
  for (const Action& item : items) {
    const Rect rect{bounds.left + pen.px(6), top, bounds.right - pen.px(6), top + height_of(item)};
    top = rect.bottom;
    if (item.label.empty()) continue;
    pen.button(item.label.c_str(), rect, item.command);
    if (ImGui::IsItemDeactivated() && ImGui::IsItemHovered()) pen.issue(close);
    if (item.checked && item.checked(workspace))
      pen.dot({rect.left + pen.px(10), rect.middle().y}, 3, pen.theme.accent);
    pen.text(Font::body, {rect.left + pen.px(22), rect.middle().y}, {}, pen.theme.text, item.label);
    if (!item.keys.empty())
      pen.text(Font::small, {rect.right - pen.px(8), rect.middle().y}, {1, 0.5F}, pen.theme.secondary_text,
               item.keys[0]);
  }
  if (pen.area("beyond", whole)) pen.issue(close);
}

}  // namespace kstep
