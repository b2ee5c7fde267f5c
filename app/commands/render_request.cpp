// What the commands `render` and `copy` ask for.
#include "app/commands/render_request.h"

#include <fmt/format.h>

#include <algorithm>

#include "engine/base/errors.h"
#include "engine/base/text.h"
#include "engine/formats/encoding.h"

namespace kstep {
namespace {

using Format = RenderRequest::Format;

size_t position_of(std::string_view text) {
  text = trim(text);
  if (text == "end") return RenderRequest::kEnd;
  if (text == "here") return RenderRequest::kHere;
  return text == "start" ? 0 : parse_count("a half-step (or start, here, end)", text, 0, 2000000000);
}

Format format_of(const std::string& path) {
  if (is_clip_path(path)) return Format::clip;
  if (lower_case(path).ends_with(".svg")) return Format::svg;
  if (lower_case(path).ends_with(".png")) return Format::png;
  if (lower_case(path).ends_with(".pdf")) return Format::pdf;
  if (lower_case(path).ends_with(".html")) return Format::html;
  throw InputError(
      fmt::format("{} says no format for a picture. End the name in .png, .svg, .pdf, .html, .gif or .mp4.",
                  quote(path)));
}

// Empty if the text does not end in a unit of length.
std::optional<PrintSize> parse_print_size(const std::string& text) {
  constexpr std::pair<std::string_view, double> kPointsPerUnit[] = {
      {"cm", kPointsPerCm}, {"mm", kPointsPerCm / 10}, {"in", 72}, {"pt", 1}};
  constexpr double kLeastPt = 2 * kPointsPerCm;
  constexpr double kMostPt = 120 * kPointsPerCm;
  const std::vector<std::string> sides = split(lower_case(text), 'x');
  for (const auto& entry : kPointsPerUnit) {
    if (sides.size() != 2 || !sides[1].ends_with(entry.first)) continue;
    const auto length_of = [&](std::string_view side) {
      if (side.ends_with(entry.first)) side.remove_suffix(entry.first.size());
      const double points = to_number(trim(side)).value_or(0) * entry.second;
      if (points < kLeastPt - 1e-6 || points > kMostPt + 1e-6) {
        throw InputError(fmt::format(
            "--size must have two lengths from 2 cm to 120 cm in one unit, as in 15x10cm, not {}.",
            quote(text)));
      }
      return points;
    };
    return PrintSize{length_of(sides[0]), length_of(sides[1])};
  }
  return std::nullopt;
}

}  // namespace

Size parse_size(const std::string& text) {
  const std::vector<std::string> sides = split(lower_case(text), 'x');
  if (sides.size() != 2)
    throw InputError(
        fmt::format("--size must be a width and a height, as in 1920x1080, not {}.", quote(text)));
  return Size{static_cast<int>(parse_count("the width", sides[0], 160, 16384)),
              static_cast<int>(parse_count("the height", sides[1], 120, 16384))};
}

std::string parse_title(std::string_view text) {
  std::string title = formats::as_utf8(trim(text));
  if (characters(title) > kLongestTitle) {
    throw InputError(fmt::format("the title has {}, and may have up to {}. Shorten it.",
                                 counted(characters(title), "character"), kLongestTitle));
  }
  std::ranges::replace_if(
      title, [](unsigned char c) { return c < ' ' && c != '\n'; }, ' ');
  return title;
}

void apply_look(RenderRequest& request, const LookOptions& look) {
  request.print_size = parse_print_size(look.size);
  if (!look.size.empty() && !request.print_size) request.size = parse_size(look.size);
  if (!look.font_size.empty()) request.font_size_pt = parse_number("--font-size", look.font_size, 4, 72);
  if (!look.letters.empty())
    request.panel_letters = parse_choice("--letters", look.letters, {"off", "on"}) == 1;
  if (!look.theme.empty())
    request.theme = static_cast<ThemeKind>(parse_choice("--theme", look.theme, kThemeNames));
  if (request.is_print() && (request.format == Format::clip || request.format == Format::html))
    throw InputError(
        "a clip or a web page has no printed size. Give --size in pixels, and leave out --font-size.");
  if (request.font_size_pt && request.size)
    throw InputError("--font-size needs a printed size. Give --size with a unit, as in 15x10cm.");
}

bool is_clip_path(const std::string& path) {
  return lower_case(path).ends_with(".gif") || lower_case(path).ends_with(".mp4");
}

RenderRequest render_request_for(const std::string& path, const std::string& steps) {
  RenderRequest request{format_of(path), path};
  if (request.format == Format::clip || request.format == Format::html)
    request.steps = {{0, RenderRequest::kEnd}};
  if (steps.empty()) return request;
  request.steps.clear();
  for (const std::string& item : split(steps, ',')) {
    const size_t dots = item.find("..");
    request.steps.push_back({position_of(item.substr(0, dots)),
                             position_of(dots == std::string::npos ? item : item.substr(dots + 2))});
  }
  if (request.format == Format::clip &&
      (request.steps.size() > 1 || request.steps[0][0] == request.steps[0][1]))
    throw InputError("a clip runs from one half-step to another. Give them as in 0..12.");
  return request;
}

}  // namespace kstep
