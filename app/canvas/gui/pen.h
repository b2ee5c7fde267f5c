// The overlay's drawing and its buttons, in the theme's colours. Valid within one frame of a Gui.
//
// Text goes straight to the draw list, so a user's text is never read as a format or an identifier.
#pragma once

#include <imgui.h>

#include <string>

#include "app/canvas/gui/gui.h"

namespace kstep {

// Which point of a text lies at the given position: 0 is its left or top, 1 its right or bottom.
struct Anchor {
  float x = 0;
  float y = 0.5F;
};

class Pen {
 public:
  // With `drawing`, all that it draws is also written there.
  Pen(Fonts& fonts, const Theme& colours, float ui_scale, OverlayOutput& output, Drawing* drawing)
      : theme(colours),
        scale(ui_scale),
        list_(*ImGui::GetWindowDrawList()),
        fonts_(fonts),
        output_(output),
        drawing_(drawing) {}

  // A length of the design, in physical pixels.
  float px(float length) const { return std::round(length * scale); }

  Vec2 measure(Font font, std::string_view text, float wrap_px = 0) const;
  std::string shortened(Font font, std::string text, double most_px) const;
  // Returns the text's width.
  float text(Font font, Vec2 at, Anchor anchor, Colour colour, std::string_view text,
             float wrap_px = 0) const;
  void vertical_text(Font font, Vec2 middle, Colour colour, std::string_view words) const;
  // The parts of rich text, for rich_text_drawing.h: one run, and then the whole line that it was part of.
  float ascent(Font font) const;
  void text_on_baseline(Font font, Vec2 start, Colour colour, std::string_view run, bool italic) const;
  void note_line(std::string_view line, const Rect& box) const { output_.lines.emplace_back(line, box); }
  // Records that some text found no room, for exports and for the tests of the layout.
  void note_cramped() const { output_.cramped = true; }

  void box(const Rect& rect, Colour colour, float rounding = 0) const;
  void frame(const Rect& rect, Colour colour, float rounding = 0, float width_px = 1) const;
  void picture(const Rect& rect, uint32_t texture) const;  // never part of an export
  void image(const Rect& rect, const RgbaImage& pixels, uint32_t their_texture) const;
  // A rounded box with a border, which panels that are placed later can avoid.
  void panel(const Rect& rect, float opacity = 1) const;
  void cover(const Rect& whole) const;  // hides all that has been drawn
  // How many of the panels drawn so far overlap `rect`.
  size_t panels_under(const Rect& rect) const;
  void line(Vec2 a, Vec2 b, Colour colour, float width = 1) const;
  // A dashed line, which cannot be mistaken for a trail. A very long one has longer dashes.
  void dashes(Vec2 from, Vec2 to, Colour colour, float width) const;
  void polyline(const std::vector<Vec2>& points, Colour colour, float width) const;
  void polygon(const std::vector<Vec2>& corners, Colour colour) const;  // convex, and clockwise
  void dot(Vec2 centre, float radius, Colour colour) const;
  // With a casing in the canvas's colour, so that it shows on anything.
  void ring(Vec2 centre, float radius, Colour colour) const;

  void begin_clip(const Rect& rect) const;
  void end_clip() const;

  // An area that takes the pointer. Of two that overlap, the one made first wins. Returns whether it was
  // clicked.
  bool area(const char* id, const Rect& rect) const;
  // Areas that are made while this is set ignore the pointer, as they must under a menu or the list of keys.
  void set_inert(bool inert) const { output_.inert = inert; }
  // An area that lights up under the pointer, and shows `tip` there. Returns whether it was clicked.
  bool lit_area(const char* id, const Rect& rect, std::string_view tip = {}) const;
  // The same, which gives a command when it is clicked.
  void button(const char* id, const Rect& rect, const Command& command, std::string_view tip = {}) const;
  // A button that is a word, with its left end at `at`. Returns its right end.
  float link(Font font, Vec2 at, Colour colour, const std::string& word, const Command& command,
             std::string_view tip = {}) const;
  float link_width(Font font, std::string_view word) const {
    return static_cast<float>(measure(font, word).x) + px(14);
  }
  void issue(Command command) const { output_.commands.push_back(std::move(command)); }

  const Theme& theme;
  const float scale;

 private:
  std::vector<std::string_view> lines_of(Font font, std::string_view text, float wrap_px) const;
  size_t length_of_first_line(Font font, std::string_view text, float wrap_px) const;
  void add_text(Font font, ImVec2 corner, Colour colour, std::string_view line) const;
  void write_line(Font font, Vec2 corner, float anchor, Colour colour, std::string_view line) const;

  ImDrawList& list_;
  Fonts& fonts_;
  OverlayOutput& output_;
  Drawing* drawing_;
};

}  // namespace kstep
