// The cards that lie over the picture: a problem, progress, and the list of keys.
#include <fmt/core.h>

#include <algorithm>

#include "app/canvas/overlay.h"
#include "app/workspace/actions.h"
#include "engine/base/text.h"

namespace kstep {
namespace {

Rect centred(const Rect& area, float top, float width, float height) {
  const float left = std::round(static_cast<float>(area.middle().x) - width / 2);
  return {left, top, left + width, top + height};
}

void draw_card_button(const Pen& pen, const Rect& card, const char* label, const Command& command) {
  const auto y = static_cast<float>(card.middle().y);
  const Rect rect{card.right - pen.px(88), y - pen.px(14), card.right - pen.px(12), y + pen.px(14)};
  pen.button(label, rect, command);
  pen.text(Font::body, rect.middle(), {0.5F, 0.5F}, pen.theme.accent, label);
}

// Returns the card's bottom.
float draw_problem(const Pen& pen, const Rect& area, const std::string& message) {
  const float width = std::min(pen.px(680), area.width() - pen.px(24));
  const float wrap = std::max(pen.px(40), width - pen.px(124));
  const auto height = static_cast<float>(pen.measure(Font::body, message, wrap).y) + pen.px(32);
  const Rect card = centred(area, area.top + pen.px(12), width, height);
  pen.card(card);
  pen.box({card.left + pen.px(10), card.top + pen.px(12), card.left + pen.px(13), card.bottom - pen.px(12)},
          pen.theme.warning, 1.5F);
  pen.text(Font::body, {card.left + pen.px(24), card.middle().y}, {}, pen.theme.text, message, wrap);
  draw_card_button(pen, card, "Dismiss", {"dismiss"});
  return card.bottom;
}

void draw_progress(const Pen& pen, const Rect& area, float top, const Progress::State& state) {
  const Rect card =
      centred(area, top + pen.px(12), std::min(pen.px(460), area.width() - pen.px(24)), pen.px(56));
  pen.card(card);
  Rect bar{card.left + pen.px(16), card.bottom - pen.px(18), card.right - pen.px(100),
           card.bottom - pen.px(14)};
  pen.text(Font::body, {bar.left, card.top + pen.px(21)}, {}, pen.theme.text,
           pen.shortened(Font::body, state.task.empty() ? "Working" : state.task, bar.width()));
  pen.box(bar, pen.theme.border, 2);
  const float width = bar.width();
  if (state.fraction < 0) bar.left += width * 0.375F * static_cast<float>(1 + std::sin(2 * ImGui::GetTime()));
  bar.right = bar.left + width * static_cast<float>(state.fraction < 0 ? 0.25 : state.fraction);
  pen.box(bar, pen.theme.accent, 2);
  draw_card_button(pen, card, "Cancel", {"cancel"});
}

}  // namespace

void draw_notices(const Pen& pen, const Rect& area, const Workspace& workspace) {
  if (workspace.job() == nullptr && workspace.settled()) {
    pen.text(Font::body, area.middle(), {0.5F, 0.5F}, pen.theme.secondary_text,
             "No data is open. Drop a file here.");
  }
  const float top =
      workspace.problem() ? draw_problem(pen, area, capitalised(workspace.problem()->message)) : area.top;
  if (const std::optional<Progress::State> state = workspace.progress())
    draw_progress(pen, area, top, *state);
}

void draw_keys(const Pen& pen, const Rect& area,
               const std::vector<std::pair<std::string, std::string>>& host_keys) {
  std::vector<std::pair<std::string, std::string>> rows;
  for (const Action& action : actions()) {
    if (!action.keys.empty()) rows.emplace_back(join(action.keys, " "), action.label);
  }
  rows.insert(rows.end(), {{"Wheel", "Zoom at the pointer"}, {"Drag", "Pan"}});
  rows.insert(rows.end(), host_keys.begin(), host_keys.end());
  const size_t per_column = (rows.size() + 1) / 2;
  const float height = pen.px(60 + 22 * static_cast<float>(per_column));
  const Rect card = centred(area, std::round(static_cast<float>(area.middle().y) - height / 2),
                            std::min(pen.px(620), area.width() - pen.px(8)), height);
  if (Pen::area("keys", card)) pen.issue({"show", "keys", "off"});
  pen.card(card);
  pen.text(Font::headline, {card.left + pen.px(20), card.top + pen.px(26)}, {}, pen.theme.text, "Keys");
  for (size_t i = 0; i < rows.size(); ++i) {
    const Vec2 at{card.left + pen.px(20) + (i < per_column ? 0 : card.width() / 2),
                  card.top + pen.px(56 + 22 * static_cast<float>(i % per_column))};
    const float indent = pen.px(i < per_column ? 96 : 60);
    pen.text(Font::number, at, {}, pen.theme.accent, rows[i].first);
    pen.text(Font::body, at + Vec2{indent, 0}, {}, pen.theme.text,
             pen.shortened(Font::body, rows[i].second, card.width() / 2 - indent - pen.px(20)));
  }
}

}  // namespace kstep
