// Text and bytes as they must be written in SVG and HTML.
#include "app/scene/markup.h"

#include <glib.h>

#include <memory>

#include "engine/base/text.h"

namespace kstep {
namespace {

using GlibText = std::unique_ptr<char, decltype(&g_free)>;

std::string_view escaped_character(std::string_view character) {
  if (character == "<") return "&lt;";
  if (character == ">") return "&gt;";
  if (character == "&") return "&amp;";
  return character < " " || character == "\uFFFE" || character == "\uFFFF" ? "\uFFFD" : character;
}

}  // namespace

std::string escaped(std::string_view text) {
  if (text.empty()) return "";
  const GlibText valid(g_utf8_make_valid(text.data(), std::ssize(text)), g_free);
  std::string out;
  for (std::string_view rest = valid.get(); !rest.empty();) out += escaped_character(take_character(rest));
  return out;
}

std::string base64(std::string_view bytes) {
  return GlibText(g_base64_encode(reinterpret_cast<const guchar*>(bytes.data()), bytes.size()), g_free).get();
}

}  // namespace kstep
