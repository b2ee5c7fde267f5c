// The gallery of the lessons that come with kstep.
#include "app/canvas/overlay/overlay.h"
#include "assets/embedded.h"

namespace kstep {

void draw_gallery(const Pen& pen, const Rect& area, size_t offered, std::deque<Texture>& thumbnails) {
  constexpr float kAspect = 0.75F;  // of a thumbnail
  const std::vector<GalleryEntry>& entries = gallery();
  while (thumbnails.size() < entries.size()) {
    thumbnails.emplace_back(image_of_png(embedded("lessons/" + entries[thumbnails.size()].name + ".png")));
  }
  pen.cover(area);
  const Rect room{area.left + pen.px(24), area.top + pen.px(80), area.right - pen.px(24),
                  area.bottom - pen.px(16)};
  const float label = pen.px(50);
  const auto rows_for = [&](size_t columns) {
    return std::ceil(static_cast<float>(entries.size()) / static_cast<float>(columns));
  };
  const auto width_for = [&](size_t columns) {
    return std::floor(std::min(room.width() / static_cast<float>(columns),
                               (room.height() / rows_for(columns) - label) / kAspect));
  };
  size_t columns = 1;
  for (size_t candidate = 2; candidate <= entries.size(); ++candidate)
    columns = width_for(candidate) > width_for(columns) ? candidate : columns;
  const float width = width_for(columns);
  const float height = std::round(width * kAspect) + label;
  const float left =
      std::round(static_cast<float>(room.middle().x) - width * static_cast<float>(columns) / 2);
  const float top = std::round(static_cast<float>(room.middle().y) - height * rows_for(columns) / 2);

  const Vec2 title{left + pen.px(8), top - pen.px(46)};
  pen.text(Font::headline, title, {}, pen.theme.text, "Lessons");
  const Vec2 hint = title + Vec2{0, pen.px(24)};
  const float hint_px = pen.text(Font::body, hint, {}, pen.theme.secondary_text,
                                 "Click one. Or Page Down begins, and Page Up goes back.");
  pen.link(Font::body, hint + Vec2{hint_px, 0}, pen.theme.accent, "Close",
           cmd::ShowLayer{Layer::lessons, cmd::Switch::off});
  for (size_t i = 0; i < entries.size(); ++i) {
    const size_t row = i / columns;
    const float x = left + width * static_cast<float>(i % columns);
    const float y = top + height * static_cast<float>(row);
    pen.button(entries[i].name.c_str(), {x, y, x + width, y + height}, cmd::Open{entries[i].location()});
    const Rect picture{x + pen.px(8), y + pen.px(8), x + width - pen.px(8),
                       y + pen.px(8) + std::round((width - pen.px(16)) * kAspect)};
    pen.picture(picture, thumbnails[i].name());
    pen.frame(picture, i == offered ? pen.theme.accent : pen.theme.border, 6, i == offered ? pen.px(3) : 1);
    pen.text(Font::body, {picture.left, picture.bottom + pen.px(7)}, {0, 0},
             i == offered ? pen.theme.accent : pen.theme.text, entries[i].title, picture.width());
  }
}

}  // namespace kstep
