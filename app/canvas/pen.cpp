// The overlay's drawing and its buttons.
#include "app/canvas/pen.h"

#include <algorithm>
#include <cfloat>

namespace kstep {

Vec2 Pen::measure(Font font, std::string_view text, float wrap_px) const {
  const ImFont* face = &fonts_.face(font, text);
  if (text.empty()) return {0, face->FontSize};
  const ImVec2 size =
      face->CalcTextSizeA(face->FontSize, FLT_MAX, wrap_px, text.data(), text.data() + text.size());
  return {size.x, size.y};
}

std::string Pen::shortened(Font font, std::string text, double most_px) const {
  std::replace_if(
      text.begin(), text.end(), [](char c) { return c >= 0 && c < ' '; }, ' ');
  if (measure(font, text).x <= most_px) return text;
  const ImFont* face = &fonts_.face(font, text);
  const char* rest = text.data();
  face->CalcTextSizeA(face->FontSize, static_cast<float>(most_px) - face->FontSize, 0, text.data(),
                      text.data() + text.size(), &rest);
  return text.substr(0, static_cast<size_t>(rest - text.data())) + "…";
}

float Pen::text(Font font, Vec2 at, Anchor anchor, Colour colour, std::string_view text,
                float wrap_px) const {
  if (text.empty()) return 0;
  const Vec2 size = measure(font, text, wrap_px);
  const Vec2 corner{std::round(at.x - anchor.x * size.x), std::round(at.y - anchor.y * size.y)};
  const ImFont* face = &fonts_.face(font, text);
  list.AddText(face, face->FontSize, im(corner), im(colour), text.data(), text.data() + text.size(), wrap_px);
  return static_cast<float>(size.x);
}

void Pen::upright_text(Font font, Vec2 middle, Colour colour, std::string_view words) const {
  // Written about the origin, where nothing clips it, and then turned into place.
  const int first = list.VtxBuffer.Size;
  list.PushClipRect({-1e5F, -1e5F}, {1e5F, 1e5F});
  text(font, {}, {0.5F, 0.5F}, colour, words);
  list.CmdBuffer.back().ClipRect = {0, 0, ImGui::GetIO().DisplaySize.x, ImGui::GetIO().DisplaySize.y};
  list.PopClipRect();
  for (int i = first; i < list.VtxBuffer.Size; ++i) {
    ImVec2& p = list.VtxBuffer[i].pos;
    p = im(Vec2{std::round(middle.x) + p.y, std::round(middle.y) - p.x});
  }
}

void Pen::box(const Rect& rect, Colour colour, float rounding) const {
  list.AddRectFilled({rect.left, rect.top}, {rect.right, rect.bottom}, im(colour), rounding * scale);
}

void Pen::card(const Rect& rect, float opacity) const {
  output_.cards.push_back(rect);
  box(rect, theme.panel.faded(opacity), 8);
  list.AddRect({rect.left, rect.top}, {rect.right, rect.bottom}, im(theme.border), 8 * scale);
}

bool Pen::is_free(const Rect& rect) const {
  return std::ranges::none_of(output_.cards, [&](const Rect& other) { return rect.meets(other); });
}

void Pen::line(Vec2 a, Vec2 b, Colour colour, float width) const {
  const ImVec2 ends[] = {im(a), im(b)};
  list.AddPolyline(ends, 2, im(colour), 0, width * scale);
}

void Pen::dot(Vec2 centre, float radius, Colour colour) const {
  list.AddCircleFilled(im(centre), radius * scale, im(colour));
}

void Pen::ring(Vec2 centre, float radius, Colour colour) const {
  list.AddCircle(im(centre), radius * scale, im(theme.canvas.faded(0.8F)), 0, 3.6F * scale);
  list.AddCircle(im(centre), radius * scale, im(colour), 0, 1.6F * scale);
}

bool Pen::area(const char* id, const Rect& rect) {
  ImGui::SetCursorScreenPos({rect.left, rect.top});
  return ImGui::InvisibleButton(id, {std::max(1.0F, rect.width()), std::max(1.0F, rect.height())});
}

void Pen::button(const char* id, const Rect& rect, const Command& command, std::string_view tip) const {
  output_.buttons[id] = rect;
  if (area(id, rect)) issue(command);
  if (!ImGui::IsItemHovered()) return;
  box(rect, theme.text.faded(ImGui::IsItemActive() ? 0.16F : 0.09F), 6);
  if (tip.empty()) return;
  const auto width = static_cast<float>(measure(Font::small, tip).x) + px(16);
  const float left = std::max(px(4), std::min(static_cast<float>(rect.middle().x) - width / 2,
                                              ImGui::GetIO().DisplaySize.x - width - px(4)));
  const Rect label{left, rect.top - px(32), left + width, rect.top - px(8)};
  card(label);
  output_.cards.pop_back();  // nothing makes way for a tip
  text(Font::small, label.middle(), {0.5F, 0.5F}, theme.text, tip);
}

float Pen::link(Font font, Vec2 at, Colour colour, const std::string& word, const Command& command,
                std::string_view tip) const {
  const auto left = static_cast<float>(at.x);
  const auto y = static_cast<float>(at.y);
  const Rect rect{left, y - px(12), left + link_width(font, word), y + px(12)};
  button(word.c_str(), rect, command, tip);
  text(font, rect.middle(), {0.5F, 0.5F}, colour, word);
  return rect.right;
}

}  // namespace kstep
