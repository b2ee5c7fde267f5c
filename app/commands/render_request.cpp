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
  throw InputError(
      fmt::format("{} says no format for a picture. End the name in .png, .svg, .gif or .mp4.", quote(path)));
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

bool is_clip_path(const std::string& path) {
  return lower_case(path).ends_with(".gif") || lower_case(path).ends_with(".mp4");
}

RenderRequest render_request_for(const std::string& path, const std::string& steps) {
  RenderRequest request{format_of(path), path};
  if (request.format == Format::clip) request.steps = {{0, RenderRequest::kEnd}};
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
