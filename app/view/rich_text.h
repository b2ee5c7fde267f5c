// Text with emphasis and simple mathematics, as lessons and the formulas write it. docs/lessons.md lists the
// markup.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace kstep {

struct TextStyle {
  bool bold = false;
  bool italic = false;
  bool is_script = false;  // a subscript or a superscript, which has smaller type
  float rise = 0;          // above the line: 1 for a superscript, and -1 for a subscript

  bool operator==(const TextStyle&) const = default;
};

// Characters in one style.
struct TextRun {
  std::string text;
  TextStyle style;
  bool is_mathematics = false;  // a line is broken within it only if there is no other way

  bool operator==(const TextRun&) const = default;
};

using RichText = std::vector<TextRun>;

// Reads **bold**, *italic* and $TeX$. Throws if one of them is not closed, or a TeX command is unknown.
RichText parse_rich_text(std::string_view markup);

// The characters alone.
std::string plain_text(std::span<const TextRun> runs);
inline std::string without_markup(std::string_view markup) { return plain_text(parse_rich_text(markup)); }

}  // namespace kstep
