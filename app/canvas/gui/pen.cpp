// The overlay's drawing and its buttons.
#include "app/canvas/gui/pen.h"

#include <algorithm>
#include <cfloat>

#include "app/canvas/gui/imgui_versions.h"
#include "app/canvas/text/shaped_line.h"
#include "app/view/rich_text.h"
#include "engine/base/text.h"

namespace kstep {
namespace {

ImVec2 im(Vec2 p) { return {static_cast<float>(p.x), static_cast<float>(p.y)}; }
ImU32 im(Colour c) { return IM_COL32(c.r, c.g, c.b, c.a); }

std::vector<ImVec2> im(const std::vector<Vec2>& points) {
  std::vector<ImVec2> converted(points.size());
  std::ranges::transform(points, converted.begin(), [](Vec2 p) { return im(p); });
  return converted;
}

float line_height(ImFont& face, Font font) {
  return std::round(imgui::size_of(face) * (font == Font::prose ? 1.14F : 1));
}

// Dear ImGui would also break a line after the comma or the point in 1,234.5. This moves such a break back to
// the space before the number.
size_t outside_number(std::string_view text, size_t at) {
  const auto is_digit = [&](size_t i) { return i < text.size() && text[i] >= '0' && text[i] <= '9'; };
  if (at < 2 || !is_digit(at - 2) || !is_digit(at) || (text[at - 1] != ',' && text[at - 1] != '.')) return at;
  const size_t space = text.rfind(' ', at);
  return space == std::string_view::npos || space == 0 ? at : space;
}

}  // namespace

// The text has no newline.
size_t Pen::length_of_first_line(Font font, std::string_view text, float wrap_px) const {
  if (const ShapedLine* shaped = fonts_.shaped(font, text)) {
    const size_t fitting = shaped->bytes_within(wrap_px);
    if (fitting == 0) return take_character(text).size();
    const size_t space = text.rfind(' ', fitting);
    return fitting == text.size() || space == std::string_view::npos || space == 0 ? fitting : space;
  }
  const char* end = imgui::wrap(fonts_.face(font, text), text.data(), text.data() + text.size(), wrap_px);
  return end > text.data() ? outside_number(text, static_cast<size_t>(end - text.data())) : text.size();
}

std::vector<std::string_view> Pen::lines_of(Font font, std::string_view text, float wrap_px) const {
  std::vector<std::string_view> lines;
  do {
    size_t length = std::min(text.find('\n'), text.size());
    if (wrap_px > 0 && length > 0) length = length_of_first_line(font, text.substr(0, length), wrap_px);
    lines.push_back(text.substr(0, length));
    text.remove_prefix(length);
    text.remove_prefix(text.starts_with('\n') ? 1 : std::min(text.find_first_not_of(' '), text.size()));
  } while (!text.empty());
  return lines;
}

// An empty line, between paragraphs, has half the height.
Vec2 Pen::measure(Font font, std::string_view text, float wrap_px) const {
  ImFont& face = fonts_.face(font, text);
  if (text.empty()) return {0, imgui::size_of(face)};
  Vec2 size;
  for (const std::string_view line : lines_of(font, text, wrap_px)) {
    const ShapedLine* shaped = fonts_.shaped(font, line);
    size.x = std::max<double>(
        size.x,
        shaped != nullptr
            ? shaped->width_px()
            : face.CalcTextSizeA(imgui::size_of(face), FLT_MAX, 0, line.data(), line.data() + line.size()).x);
    size.y += line_height(face, font) / (line.empty() ? 2 : 1);
  }
  return size;
}

std::string Pen::shortened(Font font, std::string text, double most_px) const {
  std::ranges::replace_if(
      text, [](char c) { return c >= 0 && c < ' '; }, ' ');
  if (measure(font, text).x <= most_px) return text;
  note_cramped();
  ImFont* face = &fonts_.face(font, text);
  if (const ShapedLine* shaped = fonts_.shaped(font, text))
    return text.substr(0, shaped->bytes_within(most_px - imgui::size_of(*face))) + "…";
  const char* rest = text.data();
  face->CalcTextSizeA(imgui::size_of(*face), static_cast<float>(most_px) - imgui::size_of(*face), 0,
                      text.data(), text.data() + text.size(), &rest);
  return text.substr(0, static_cast<size_t>(rest - text.data())) + "…";
}

void Pen::add_text(Font font, ImVec2 corner, Colour colour, std::string_view line) const {
  if (fonts_.shaped(font, line) == nullptr) {
    ImFont& face = fonts_.face(font, line);
    return list_.AddText(&face, imgui::size_of(face), corner, im(colour), line.data(),
                         line.data() + line.size());
  }
  const auto [texture, area] = fonts_.texture_of_shaped(font, line, colour);
  list_.AddImage(imgui::texture_id(texture), {corner.x + area.left, corner.y + area.top},
                 {corner.x + area.right, corner.y + area.bottom}, {0, 0}, {1, 1},
                 IM_COL32(255, 255, 255, colour.a));
}

void Pen::write_line(Font font, Vec2 corner, float anchor, Colour colour, std::string_view line) const {
  ImFont& face = fonts_.face(font, line);
  const ImVec2 at = im(Vec2{std::round(corner.x), std::round(corner.y)});
  add_text(font, at, colour, line);
  // SVG gets the anchor too, so that the text stays aligned in a viewer that has another font.
  if (drawing_ != nullptr)
    drawing_->text({at.x + anchor * measure(font, line).x, at.y + imgui::ascent_of(face)}, anchor, false,
                   fonts_.type_of(font), colour, line);
}

float Pen::text(Font font, Vec2 at, Anchor anchor, Colour colour, std::string_view text,
                float wrap_px) const {
  if (text.empty()) return 0;
  const Vec2 size = measure(font, text, wrap_px);
  double top = at.y - anchor.y * size.y;
  for (const std::string_view line : lines_of(font, text, wrap_px)) {
    const Vec2 extent = measure(font, line);
    const ImVec2 corner = im(Vec2{at.x - anchor.x * extent.x, top});
    top += line.empty() ? line_height(fonts_.face(font, line), font) / 2 : extent.y;
    if (line.empty()) continue;
    write_line(font, {corner.x, corner.y}, anchor.x, colour, line);
    note_line(line,
              Rect{corner.x, corner.y, corner.x + static_cast<float>(extent.x), static_cast<float>(top)});
  }
  return static_cast<float>(size.x);
}

void Pen::vertical_text(Font font, Vec2 middle, Colour colour, std::string_view words) const {
  // Written about the origin, where nothing clips it, and then turned into place.
  ImFont& face = fonts_.face(font, words);
  const Vec2 size = measure(font, words);
  const int first = list_.VtxBuffer.Size;
  const int first_command = list_.CmdBuffer.Size - 1;
  constexpr float kFar = 1e5F;
  list_.PushClipRect({-kFar, -kFar}, {kFar, kFar});
  add_text(font, im(Vec2{std::round(-size.x / 2), std::round(-size.y / 2)}), colour, words);
  for (int i = first_command; i < list_.CmdBuffer.Size; ++i) {
    ImVec4& clip = list_.CmdBuffer[i].ClipRect;
    if (clip.x == -kFar) clip = {0, 0, ImGui::GetIO().DisplaySize.x, ImGui::GetIO().DisplaySize.y};
  }
  list_.PopClipRect();
  for (int i = first; i < list_.VtxBuffer.Size; ++i) {
    ImVec2& p = list_.VtxBuffer[i].pos;
    p = im(Vec2{std::round(middle.x) + p.y, std::round(middle.y) - p.x});
  }
  if (drawing_ != nullptr)
    drawing_->text({middle.x - size.y / 2 + imgui::ascent_of(face), middle.y}, 0.5F, true,
                   fonts_.type_of(font), colour, words);
}

float Pen::ascent(Font font) const { return imgui::ascent_of(fonts_.face(font, "")); }

void Pen::text_on_baseline(Font font, Vec2 start, Colour colour, std::string_view run, bool italic) const {
  // SVG would drop the blanks at the start.
  const size_t blanks = std::min(run.find_first_not_of(' '), run.size());
  start.x += measure(font, run.substr(0, blanks)).x;
  run = trim(run);
  if (run.empty()) return;
  const ImVec2 corner = im(Vec2{std::round(start.x), std::round(start.y - ascent(font))});
  const float baseline = corner.y + ascent(font);
  const int first = list_.VtxBuffer.Size;
  add_text(font, corner, colour, run);
  for (int i = first; italic && i < list_.VtxBuffer.Size; ++i) {
    ImVec2& vertex = list_.VtxBuffer[i].pos;
    vertex.x += Drawing::kSlant * (baseline - ascent(font) / 4 - vertex.y);
  }
  if (drawing_ == nullptr) return;
  Drawing::Type type = fonts_.type_of(font);
  type.italic = italic;
  drawing_->text({corner.x, baseline}, 0, false, type, colour, run);
}

void Pen::box(const Rect& rect, Colour colour, float rounding) const {
  list_.AddRectFilled({rect.left, rect.top}, {rect.right, rect.bottom}, im(colour), rounding * scale);
  if (drawing_ != nullptr) drawing_->rect(rect, rounding * scale, {colour});
}

void Pen::frame(const Rect& rect, Colour colour, float rounding, float width_px) const {
  list_.AddRect({rect.left, rect.top}, {rect.right, rect.bottom}, im(colour), rounding * scale, 0, width_px);
  if (drawing_ != nullptr) drawing_->rect(rect.grown(-0.5F), rounding * scale, {{}, colour, width_px});
}

void Pen::picture(const Rect& rect, uint32_t texture) const {
  list_.AddImageRounded(imgui::texture_id(texture), {rect.left, rect.top}, {rect.right, rect.bottom}, {0, 0},
                        {1, 1}, IM_COL32_WHITE, 6 * scale);
}

void Pen::image(const Rect& rect, const RgbaImage& pixels, uint32_t their_texture) const {
  list_.AddImage(imgui::texture_id(their_texture), {rect.left, rect.top}, {rect.right, rect.bottom});
  if (drawing_ != nullptr) drawing_->image(rect, encode_png(pixels));
}

void Pen::panel(const Rect& rect, float opacity) const {
  output_.panels.push_back(rect);
  box(rect, theme.panel.faded(opacity), 8);
  frame(rect, theme.border, 8);
}

void Pen::cover(const Rect& whole) const {
  box(whole, theme.canvas);
  output_ = {std::move(output_.commands)};
}

size_t Pen::panels_under(const Rect& rect) const {
  return static_cast<size_t>(
      std::ranges::count_if(output_.panels, [&](const Rect& other) { return rect.meets(other); }));
}

void Pen::line(Vec2 a, Vec2 b, Colour colour, float width) const { polyline({a, b}, colour, width); }

void Pen::dashes(Vec2 from, Vec2 to, Colour colour, float width) const {
  const auto count = static_cast<int>(std::clamp((to - from).length() / px(10), 1.0, 300.0));
  const Vec2 stride = (to - from) * (1 / (count - 0.4));
  for (int dash = 0; dash < count; ++dash)
    line(from + stride * dash, from + stride * (dash + 0.6), colour, width);
}

void Pen::polyline(const std::vector<Vec2>& points, Colour colour, float width) const {
  list_.AddPolyline(im(points).data(), static_cast<int>(points.size()), im(colour), 0, width * scale);
  if (drawing_ != nullptr) drawing_->path(points, false, {{}, colour, width * scale});
}

void Pen::polygon(const std::vector<Vec2>& corners, Colour colour) const {
  list_.AddConvexPolyFilled(im(corners).data(), static_cast<int>(corners.size()), im(colour));
  if (drawing_ != nullptr) drawing_->path(corners, true, {colour});
}

void Pen::dot(Vec2 centre, float radius, Colour colour) const {
  list_.AddCircleFilled(im(centre), radius * scale, im(colour));
  if (drawing_ != nullptr) drawing_->ellipse(centre, Vec2{radius, radius} * scale, 0, {colour});
}

void Pen::ring(Vec2 centre, float radius, Colour colour) const {
  if (std::isnan(centre.x + centre.y)) return;  // a row that has no value along an axis
  for (const auto& [stroke, width] : {std::pair{theme.canvas.faded(0.8F), 3.6F}, std::pair{colour, 1.6F}}) {
    list_.AddCircle(im(centre), radius * scale, im(stroke), 0, width * scale);
    if (drawing_ != nullptr)
      drawing_->ellipse(centre, Vec2{1, 1} * (radius * scale - 0.5), 0, {{}, stroke, width * scale});
  }
}

void Pen::begin_clip(const Rect& rect) const {
  list_.PushClipRect({rect.left, rect.top}, {rect.right, rect.bottom});
  if (drawing_ != nullptr) drawing_->begin_clip(rect);
}

void Pen::end_clip() const {
  list_.PopClipRect();
  if (drawing_ != nullptr) drawing_->end_clip();
}

bool Pen::area(const char* id, const Rect& rect) const {
  // A disabled item would still keep the pointer from those that come after it.
  ImGui::SetCursorScreenPos({output_.inert ? -1e6F : rect.left, rect.top});
  return ImGui::InvisibleButton(id, {std::max(1.0F, rect.width()), std::max(1.0F, rect.height())});
}

void Pen::button(const char* id, const Rect& rect, const Command& command, std::string_view tip) const {
  if (lit_area(id, rect, tip)) issue(command);
}

bool Pen::lit_area(const char* id, const Rect& rect, std::string_view tip) const {
  output_.buttons[id] = rect;
  const bool clicked = area(id, rect);
  if (!ImGui::IsItemHovered()) return clicked;
  box(rect, theme.text.faded(ImGui::IsItemActive() ? 0.16F : 0.09F), 6);
  if (tip.empty()) return clicked;
  const auto width = static_cast<float>(measure(Font::small, tip).x) + px(16);
  const float left = std::max(px(4), std::min(static_cast<float>(rect.middle().x) - width / 2,
                                              ImGui::GetIO().DisplaySize.x - width - px(4)));
  const Rect label{left, rect.top - px(32), left + width, rect.top - px(8)};
  panel(label);
  output_.panels.pop_back();  // other panels need not avoid a tooltip
  text(Font::small, label.middle(), {0.5F, 0.5F}, theme.text, tip);
  return clicked;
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
