// The line under the headline that says which rows are selected and what can be done with them, or how to
// select.
#include "app/canvas/frame/captions.h"
#include "app/canvas/overlay/overlay.h"
#include "engine/base/text.h"

namespace kstep {

bool draw_row_selection_line(const Pen& pen, const Rect& area, const View& view, bool with_controls) {
  const uint64_t count = view.selected_rows.size();
  if (!with_controls || view.slide || (count == 0 && !selects_rows(view.tool))) return false;
  Vec2 at{area.left, area.top + pen.px(kCaptionDetailY)};
  if (count == 0) {
    const std::string how = view.tool == Tool::lasso ? "Draw round the points to select."
                                                     : "Drag a box over the points to select.";
    draw_detail(pen, at, area.width(), pen.theme.accent, how + " Shift adds, Ctrl subtracts, and Esc ends.");
    return true;
  }
  struct Link {
    std::string word;
    Command command;
    const char* tip;
  };
  const Link links[] = {{"Fit only these", cmd::FitSelected{}, "Start a run on the selected rows (K)"},
                        {"Exclude these", cmd::ExcludeSelected{}, "Start a run without them (Shift+Del)"},
                        {"Invert", cmd::InvertSelection{}, "Select the other rows (Shift+I)"},
                        {"Clear", cmd::SelectRows{}, "Select nothing (Esc)"}};
  at.x += pen.text(Font::body, at, {}, pen.theme.text, counted(count, "row") + " selected") + pen.px(4);
  for (const Link& link : links) {
    if (at.x + pen.link_width(Font::body, link.word) > area.right) break;
    at.x = pen.link(Font::body, at, pen.theme.accent, link.word, link.command, link.tip);
  }
  return true;
}

}  // namespace kstep
