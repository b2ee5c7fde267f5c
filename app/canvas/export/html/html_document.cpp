// Puts the player and a recording into one HTML file.
#include "app/canvas/export/html/html_document.h"

#include <fmt/format.h>

#include "app/canvas/export/html/compression.h"
#include "app/scene/drawing/svg_writer.h"
#include "app/scene/markup.h"
#include "assets/embedded.h"

namespace kstep {

// The fields of player.html are written as for fmt.
std::string html_document(const std::string& title, const Theme& theme, const std::string& recording_json) {
  const std::string colours = fmt::format(
      "--canvas: {}; --panel: {}; --border: {}; --text: {}; --quiet: {}; --accent: {}; color-scheme: {}",
      css_colour(theme.canvas), css_colour(theme.panel), css_colour(theme.border), css_colour(theme.text),
      css_colour(theme.secondary_text), css_colour(theme.accent), theme.canvas.g > 127 ? "light" : "dark");
  return fmt::format(fmt::runtime(embedded("player/player.html")), fmt::arg("title", escaped(title)),
                     fmt::arg("colours", colours), fmt::arg("style", embedded("player/player.css")),
                     fmt::arg("script", embedded("player/player.js")),
                     fmt::arg("recording", base64(deflated(recording_json))));
}

}  // namespace kstep
