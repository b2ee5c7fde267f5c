// What the commands `render` and `copy` ask for.
#include "app/canvas/export/render_request.h"

#include <fmt/format.h>

#include "app/workspace/commands.h"
#include "engine/base/files.h"
#include "engine/base/text.h"

namespace kstep {
namespace {

size_t position_of(std::string_view text) {
  text = trim(text);
  if (text == "end" || text == "here") return text == "end" ? RenderRequest::kEnd : RenderRequest::kHere;
  return text == "start" ? 0 : parse_count("a half-step (or start, here, end)", text, 0, 2000000000);
}

}  // namespace

bool is_clip_path(const std::string& path) {
  return lower_case(path).ends_with(".gif") || lower_case(path).ends_with(".mp4");
}

RenderRequest render_request_of(const Command& command, const FitOptions& options) {
  using Format = RenderRequest::Format;
  if (command[0] == "copy") return {};
  const std::string& path = command[1];
  RenderRequest order{is_clip_path(path)                   ? Format::clip
                      : lower_case(path).ends_with(".svg") ? Format::svg
                                                           : Format::png,
                      path};
  if (order.format == Format::png && !lower_case(path).ends_with(".png")) {
    throw InputError(fmt::format("{} says no format for a picture. End the name in .png, .svg, .gif or .mp4.",
                                 quote(path)));
  }
  if (is_same_file(path, options.source.location))
    throw InputError(fmt::format("{} is the data itself. Choose another name.", quote(path)));
  if (order.format == Format::clip) order.steps = {{0, RenderRequest::kEnd}};
  require_usage(command.size() % 2 == 0, command);
  for (size_t at = 2; at < command.size(); at += 2) {
    const std::string& value = command[at + 1];
    if (parse_choice("an option of render", command[at], {"--size", "--steps"}) == 0) {
      order.size = parse_size(value);
    } else if (!value.empty()) {
      order.steps.clear();
      for (const std::string& item : split(value, ',')) {
        const size_t dots = item.find("..");
        order.steps.push_back({position_of(item.substr(0, dots)),
                               position_of(dots == std::string::npos ? item : item.substr(dots + 2))});
      }
    }
  }
  if (order.format == Format::clip && (order.steps.size() > 1 || order.steps[0][0] == order.steps[0][1])) {
    throw InputError("a clip runs from one half-step to another. Give them as in 0..12.");
  }
  require_writable(path);
  return order;
}

}  // namespace kstep
