// A lesson's page and the formulas, in the side column.
#include <fmt/format.h>

#include "app/canvas/gui/rich_text_drawing.h"
#include "app/canvas/overlay/overlay.h"
#include "app/scene/formulas.h"

namespace kstep {
namespace {

constexpr float kSidePanelLine = 23;

float height_of(const Pen& pen, const Formula& formula) {
  return pen.px(32 + kSidePanelLine * static_cast<float>(formula.lines.size() + formula.numbers.size()));
}

void draw_formula(const Pen& pen, const Rect& bounds, const Formula& formula) {
  pen.box(bounds, formula.lit ? pen.theme.canvas.towards(pen.theme.accent, 0.1F) : pen.theme.panel, 8);
  if (formula.lit) pen.frame(bounds, pen.theme.accent, 8, pen.scale);
  Vec2 at{bounds.left + pen.px(12), bounds.top + pen.px(16)};
  pen.text(Font::tag, at, {}, formula.lit ? pen.theme.accent : pen.theme.secondary_text, formula.name);
  const auto add = [&](const std::string& line, Colour colour) {
    at.y += pen.px(kSidePanelLine);
    const RichText text = parse_rich_text(line);
    const auto fits = [&](Font font) {
      return at.x + measure_rich_text(pen, font, text).x <= bounds.right - pen.px(6);
    };
    if (!fits(Font::small)) pen.note_cramped();
    const Font font = fits(Font::body) ? Font::body : Font::small;
    draw_rich_text(pen, font, {at.x, at.y - measure_rich_text(pen, font, text).y / 2}, colour, text);
  };
  pen.begin_clip(bounds);
  for (const std::string& line : formula.lines)
    add(line, formula.lit ? pen.theme.text : pen.theme.secondary_text);
  for (const std::string& line : formula.numbers) add(line, pen.theme.accent);
  pen.end_clip();
}

// The line above a page: its number, and then the links or, if a heading has taken its place, the lesson's
// title.
void draw_page_number(const Pen& pen, const Rect& area, const Slide& slide, bool with_controls) {
  const double y = area.top + pen.px(14);
  std::string line = fmt::format("Page {} of {}", slide.page + 1, slide.pages);
  const std::string with_title = line + " · " + slide.title;
  if (!with_controls && !slide.heading.empty() && pen.measure(Font::small, with_title).x <= area.width())
    line = with_title;
  const float width = pen.text(Font::small, {area.left, y}, {}, pen.theme.secondary_text, line);
  if (!with_controls) return;
  float left = pen.link(Font::small, {area.left + width + pen.px(6), y}, pen.theme.accent, "Back",
                        cmd::TurnPage{cmd::Direction::previous});
  left = pen.link(Font::small, {left, y}, pen.theme.accent, "Next", cmd::TurnPage{cmd::Direction::next});
  pen.link(Font::small, {left, y}, pen.theme.accent, "Leave", cmd::LeaveLesson{});
}

// Draws a lesson's page in the largest font in which it fits. Returns the bottom of its text.
float draw_page(const Pen& pen, const Rect& area, const Slide& slide, bool with_controls) {
  draw_page_number(pen, area, slide, with_controls);
  const RichText heading = slide.heading.empty() ? RichText{{slide.title}} : parse_rich_text(slide.heading);
  const Font heading_font = slide.heading.empty() ? Font::headline : Font::title;
  const RichText text = slide.has_markup ? parse_rich_text(slide.text) : RichText{{slide.text}};
  Vec2 at{area.left, area.top + pen.px(28)};
  draw_rich_text(pen, heading_font, at, pen.theme.text, heading, area.width());
  at.y += measure_rich_text(pen, heading_font, heading, area.width()).y + pen.px(9);
  const auto bottom_in = [&](Font font) { return at.y + measure_rich_text(pen, font, text, area.width()).y; };
  const auto fits = [&](Font font) { return bottom_in(font) <= area.bottom; };
  if (!fits(Font::body)) pen.note_cramped();
  const Font font = fits(Font::prose) ? Font::prose : fits(Font::body) ? Font::body : Font::small;
  draw_rich_text(pen, font, at, pen.theme.text, text, area.width());
  return static_cast<float>(bottom_in(font));
}

}  // namespace

Rect draw_page_and_formulas(const Pen& pen, const Rect& area, const RenderedStep& rendered, const View& view,
                            bool with_controls) {
  std::vector<Formula> formulas;
  if (view.shows(Layer::formula) && rendered.step)
    formulas = formulas_of(*rendered.step, *rendered.view, rendered.dataset->data);
  float height = 0;
  for (const Formula& formula : formulas) height += height_of(pen, formula) + pen.px(8);
  // Under a lesson's page, the formulas end level with the bottom of the plot. Otherwise they begin at its
  // top.
  float top = view.slide ? area.bottom - pen.px(34) - height : area.top + pen.px(57);
  Rect spare{area.left, top + height, area.right, area.bottom - pen.px(42)};
  if (view.slide) {
    spare.bottom = top - pen.px(8);
    spare.top =
        draw_page(pen, {area.left, area.top, area.right, formulas.empty() ? area.bottom : spare.bottom},
                  *view.slide, with_controls) +
        pen.px(14);
  }
  for (const Formula& formula : formulas) {
    draw_formula(pen, {area.left, top, area.right, top + height_of(pen, formula)}, formula);
    top += height_of(pen, formula) + pen.px(8);
  }
  return spare;
}

}  // namespace kstep
