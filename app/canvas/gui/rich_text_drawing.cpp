// Breaks text with emphasis and mathematics into lines, and draws it on the canvas.
#include "app/canvas/gui/rich_text_drawing.h"

#include <algorithm>

#include "engine/base/text.h"

namespace kstep {
namespace {

constexpr double kRise = 0.32;  // of a superscript, as a fraction of the ascent

Font font_for(const TextStyle& style, Font base) {
  const bool is_large = base == Font::prose || base == Font::title;
  if (style.is_script) return base == Font::title ? Font::body_strong : is_large ? Font::small : Font::script;
  if (!style.bold || base == Font::title) return base;
  return is_large ? Font::prose_strong : Font::body_strong;
}

// A run, and where it begins within its line.
struct PlacedRun {
  TextRun run;
  double left_px = 0;
};

struct Line {
  std::vector<PlacedRun> runs;
  double width_px = 0;
};

class LineBreaker {
 public:
  LineBreaker(const Pen& pen, Font font, float wrap_px) : pen_(pen), font_(font), wrap_px_(wrap_px) {}

  std::vector<Line> lines_of(const RichText& text) {
    for (const RichText& word : words_of(text, false)) {
      if (fits(Line(), word)) {
        add_word(word);
      } else {
        for (const RichText& part : words_of(word, true)) add_long_word(part);
      }
    }
    return std::move(lines_);
  }

 private:
  // Each word ends with the blank or the newline that follows it.
  static std::vector<RichText> words_of(const RichText& text, bool within_mathematics) {
    std::vector<RichText> words(1);
    for (const TextRun& run : text) {
      const bool may_break = !run.is_mathematics || (within_mathematics && !run.style.is_script);
      for (std::string_view rest = run.text; !rest.empty();) {
        const size_t end = may_break ? rest.find_first_of(" \n") : std::string_view::npos;
        const std::string_view piece = rest.substr(0, end == std::string_view::npos ? end : end + 1);
        words.back().push_back({std::string(piece), run.style, run.is_mathematics});
        if (end != std::string_view::npos) words.emplace_back();
        rest.remove_prefix(piece.size());
      }
    }
    return words;
  }

  double width_of(const TextRun& run) const { return pen_.measure(font_for(run.style, font_), run.text).x; }

  // A superscript that follows a subscript stands above it.
  static double left_of(const TextRun& run, const Line& line) {
    const bool stacks = !line.runs.empty() && line.runs.back().run.style.rise == -1 && run.style.rise == 1;
    return stacks ? line.runs.back().left_px : line.width_px;
  }

  void append(Line& line, const RichText& word) const {
    for (const TextRun& run : word) {
      if (!line.runs.empty() && line.runs.back().run.style == run.style) {
        line.runs.back().run.text += run.text;
      } else {
        line.runs.push_back({run, left_of(run, line)});
      }
      line.width_px = std::max(line.width_px, line.runs.back().left_px + width_of(line.runs.back().run));
    }
  }

  bool fits(Line line, RichText word) const {
    if (wrap_px_ == 0 || word.empty()) return true;
    std::string& last = word.back().text;
    last.erase(last.find_last_not_of(" \n") + 1);
    append(line, word);
    return line.width_px <= wrap_px_;
  }

  void add_word(RichText word) {
    if (word.empty()) return;
    if (!lines_.back().runs.empty() && !fits(lines_.back(), word)) lines_.emplace_back();
    const bool ends_line = word.back().text.ends_with('\n');
    if (ends_line) word.back().text.pop_back();
    if (word.back().text.empty()) word.pop_back();
    append(lines_.back(), word);
    if (ends_line) lines_.emplace_back();
  }

  // A word that is wider than a line, as a sentence of Chinese or a web address is, breaks at any character.
  void add_long_word(const RichText& word) {
    if (fits(Line(), word)) return add_word(word);
    for (const TextRun& run : word) {
      for (std::string_view rest = run.text; !rest.empty();)
        add_word({{std::string(take_character(rest)), run.style}});
    }
  }

  const Pen& pen_;
  Font font_;
  float wrap_px_;
  std::vector<Line> lines_{1};
};

double height_of(const Pen& pen, Font font, const Line& line) {
  return pen.measure(font, "x").y / (line.runs.empty() ? 2 : 1);
}

}  // namespace

Vec2 measure_rich_text(const Pen& pen, Font font, const RichText& text, float wrap_px) {
  Vec2 size;
  for (const Line& line : LineBreaker(pen, font, wrap_px).lines_of(text))
    size = {std::max(size.x, line.width_px), size.y + height_of(pen, font, line)};
  return size;
}

void draw_rich_text(const Pen& pen, Font font, Vec2 top_left, Colour colour, const RichText& text,
                    float wrap_px) {
  double top = top_left.y;
  for (const Line& line : LineBreaker(pen, font, wrap_px).lines_of(text)) {
    const double height = height_of(pen, font, line);
    std::string words;
    for (const auto& [run, left_px] : line.runs) {
      const double baseline = top + pen.ascent(font) - run.style.rise * kRise * pen.ascent(font);
      pen.text_on_baseline(font_for(run.style, font), {top_left.x + left_px, baseline}, colour, run.text,
                           run.style.italic);
      words += run.text;
    }
    if (!words.empty()) {
      pen.note_line(words,
                    {static_cast<float>(top_left.x), static_cast<float>(top),
                     static_cast<float>(top_left.x + line.width_px), static_cast<float>(top + height)});
    }
    top += height;
  }
}

}  // namespace kstep
