// What makes an export a figure for a report: its own title, and a legend of the clusters.
#include <fmt/format.h>

#include <algorithm>

#include "app/canvas/overlay/overlay.h"
#include "engine/base/text.h"

namespace kstep {
namespace {

struct Entry {
  size_t id = 0;
  std::string name;
  std::string size;  // empty before the first assignment
  std::string share;
};

// The clusters that are shown.
std::vector<Entry> entries_of(const Workspace& workspace) {
  const Step& step = *workspace.shown_step();
  const ClusterNames& names = workspace.player().run().cluster_names;
  std::vector<Entry> entries;
  for (size_t c = 0; c < step.model->k(); ++c) {
    const size_t id = step.model->id(c);
    if (workspace.view().hides(id)) continue;
    Entry& entry = entries.emplace_back(Entry{id, names.contains(id) ? names.at(id) : ""});
    if (!step.sums) continue;
    const uint64_t size = step.sums->sizes[c];
    const double percent = 100 * static_cast<double>(size) / static_cast<double>(workspace.job()->data().n());
    entry.size = grouped(size);
    entry.share = size > 0 && percent < 0.05 ? "<0.1%" : fmt::format("{:.1f}%", percent);
  }
  return entries;
}

// Columns of entries under a heading. Each entry is a dot, a number, a name, a size and a share. Sizes play
// no part in the layout, which therefore holds still in a clip.
class ClusterLegend {
 public:
  // Of the layouts in which all names are whole, it takes the narrowest that fits. Failing that, names are
  // shortened, and then the list is.
  ClusterLegend(const Pen& pen, const Rect& room, const Workspace& workspace)
      : pen_(pen),
        room_(room),
        entries_(entries_of(workspace)),
        rows_text_(grouped(workspace.job()->data().n())) {
    constexpr size_t kMostColumns = 4;
    for (const float most_width : {pen.px(310), pen.px(460), room.width()}) {
      for (size_t columns = 1; columns <= kMostColumns; ++columns) {
        for (const Font font : {Font::body, Font::small}) {
          if (arrange(font, columns, std::min(most_width, room.width()))) return;
        }
      }
    }
    wraps_ = false;
    size_t columns = 1;
    const auto has_room_for_another = [&] {
      return static_cast<float>(columns + 1) * (fixed_px_ + pen.px(kGutter + (has_names() ? 70 : 0))) <=
             room.width();
    };
    while (!arrange(Font::small, columns, room.width()) && has_room_for_another()) ++columns;
  }

  float width() const { return static_cast<float>(columns_) * pitch_px() - pen_.px(kGutter); }

  void draw() const {
    if (places_.size() < entries_.size()) pen_.note_cramped();
    const Colour quiet = pen_.theme.secondary_text;
    for (size_t column = 0; column < columns_; ++column) {
      const float left = room_.left + static_cast<float>(column) * pitch_px();
      const float right = left + pitch_px() - pen_.px(kGutter);
      const float rule = room_.top + pen_.px(kHeading - 5);
      pen_.text(Font::small, {left, room_.top}, {0, 0}, quiet, "Cluster");
      pen_.text(Font::small, {right - share_px_, room_.top}, {1, 0}, quiet, "Rows");
      pen_.box({left, rule, right, rule + std::max(1.0F, std::floor(pen_.scale))}, pen_.theme.border);
    }
    for (size_t i = 0; i < places_.size(); ++i) {
      if (i + 1 == places_.size() && places_.size() < entries_.size()) {
        pen_.text(font_, places_[i], {0, 0}, quiet, fmt::format("and {} more", grouped(entries_.size() - i)));
      } else {
        draw_entry(entries_[i], places_[i]);
      }
    }
  }

 private:
  // In the design's pixels.
  static constexpr float kGutter = 22;
  static constexpr float kHeading = 25;
  static constexpr float kLeastName = 110;

  float width_of(const std::string& text) const {
    return std::ceil(static_cast<float>(pen_.measure(font_, text).x));
  }
  float pitch_px() const { return fixed_px_ + name_px_ + pen_.px(kGutter); }
  bool has_names() const {
    return std::ranges::any_of(entries_, [](const Entry& entry) { return !entry.name.empty(); });
  }

  // Returns whether all entries found a place.
  bool arrange(Font font, size_t columns, float most_width) {
    font_ = font;
    columns_ = columns;
    places_.clear();
    // A digit's width is taken to be that of 0, which is among the widest.
    const auto digits = [&](const std::string& text) { return width_of(std::string(text.size(), '0')); };
    number_px_ = pen_.px(18) + digits(std::to_string(entries_.empty() ? 0 : entries_.back().id));
    share_px_ = pen_.px(12) + width_of("00.0%");
    fixed_px_ = number_px_ + pen_.px(16) + std::max(digits(rows_text_), width_of("Rows")) + share_px_;
    float longest = 0;
    for (const Entry& entry : entries_) longest = std::max(longest, width_of(entry.name) + 1);
    const float spare = std::floor((most_width + pen_.px(kGutter)) / static_cast<float>(columns)) -
                        pen_.px(kGutter) - fixed_px_;
    name_px_ = std::max(pen_.px(8), std::min(longest, spare));
    if (wraps_ && spare < std::min(longest, pen_.px(kLeastName))) return false;

    const auto height_of = [&](const Entry& entry) {
      return static_cast<float>(pen_.measure(font, entry.name, wraps_ ? name_px_ : 0).y) +
             pen_.px(font == Font::body ? 8 : 4);
    };
    float total = 0;
    for (const Entry& entry : entries_) total += height_of(entry);
    const float top = room_.top + pen_.px(kHeading + 2);
    const float even_bottom = top + total / static_cast<float>(columns) - 1;  // so that the columns end level
    size_t column = 0;
    float y = top;
    for (const Entry& entry : entries_) {
      if (y + height_of(entry) > room_.bottom || (y >= even_bottom && column + 1 < columns)) {
        if (++column == columns) return false;
        y = top;
      }
      places_.push_back({room_.left + static_cast<float>(column) * pitch_px(), y});
      y += height_of(entry);
    }
    return true;
  }

  void draw_entry(const Entry& entry, Vec2 at) const {
    const Theme& theme = pen_.theme;
    const double right = at.x + pitch_px() - pen_.px(kGutter);
    pen_.dot(at + Vec2{pen_.px(6), pen_.measure(font_, "0").y / 2}, font_ == Font::body ? 6 : 5,
             theme.cluster(entry.id));
    pen_.text(font_, at + Vec2{number_px_, 0}, {1, 0}, entry.name.empty() ? theme.text : theme.secondary_text,
              std::to_string(entry.id));
    pen_.text(font_, at + Vec2{number_px_ + pen_.px(8), 0}, {0, 0}, theme.text,
              wraps_ ? entry.name : pen_.shortened(font_, entry.name, name_px_), wraps_ ? name_px_ : 0);
    pen_.text(font_, {right - share_px_, at.y}, {1, 0}, theme.text, entry.size);
    pen_.text(font_, {right, at.y}, {1, 0}, theme.secondary_text,
              entry.share == "100.0%" ? "100%" : entry.share);
  }

  const Pen& pen_;
  Rect room_;
  std::vector<Entry> entries_;
  std::string rows_text_;  // no size is longer

  Font font_ = Font::body;
  size_t columns_ = 1;
  bool wraps_ = true;
  float number_px_ = 0;  // with the dot
  float name_px_ = 0;
  float share_px_ = 0;
  float fixed_px_ = 0;        // all of a column but the name
  std::vector<Vec2> places_;  // the top left of each entry that has one
};

}  // namespace

float draw_title(const Pen& pen, const Rect& area, const std::string& title) {
  if (title.empty()) return area.top + pen.px(18);
  const auto bottom_with = [&](Font font) {
    return area.top + pen.px(30) + static_cast<float>(pen.measure(font, title, area.width()).y);
  };
  const Font font =
      bottom_with(Font::headline) <= area.top + pen.px(kTallestTitle) ? Font::headline : Font::body;
  pen.text(font, {area.left, area.top + pen.px(16)}, {0, 0}, pen.theme.text, title, area.width());
  return bottom_with(font);
}

float cluster_legend_width(const Pen& pen, const Rect& room, const Workspace& workspace) {
  return ClusterLegend(pen, room, workspace).width();
}

void draw_cluster_legend(const Pen& pen, const Rect& room, const Workspace& workspace) {
  ClusterLegend(pen, room, workspace).draw();
}

}  // namespace kstep
