// Text and bytes as they must be written in SVG and HTML.
#include "app/scene/markup.h"

#include <algorithm>
#include <cstdint>

namespace kstep {
namespace {

// The length of the character that `text` begins with, or 0 if XML cannot hold it.
size_t allowed_length(std::string_view text) {
  const auto byte = [&](size_t at) { return static_cast<uint8_t>(text[at]); };
  if (byte(0) < 0x80) return byte(0) < 0x20 ? 0 : 1;
  const size_t length = byte(0) < 0xE0 ? 2 : byte(0) < 0xF0 ? 3 : 4;
  if (byte(0) < 0xC2 || byte(0) > 0xF4 || length > text.size()) return 0;
  uint32_t code = byte(0) & (0x7F >> length);
  for (size_t at = 1; at < length; ++at) {
    if ((byte(at) & 0xC0) != 0x80) return 0;
    code = code << 6 | (byte(at) & 0x3F);
  }
  const bool overlong = (length == 3 && code < 0x800) || (length == 4 && code < 0x10000);
  return overlong || code > 0x10FFFF || (code >= 0xD800 && code < 0xE000) || code == 0xFFFE || code == 0xFFFF
             ? 0
             : length;
}

}  // namespace

std::string escaped(std::string_view text) {
  std::string out;
  while (!text.empty()) {
    const size_t length = allowed_length(text);
    out += length == 0      ? "\uFFFD"
           : text[0] == '<' ? "&lt;"
           : text[0] == '>' ? "&gt;"
           : text[0] == '&' ? "&amp;"
                            : text.substr(0, length);
    text.remove_prefix(std::max<size_t>(length, 1));
  }
  return out;
}

std::string base64(std::string_view bytes) {
  constexpr std::string_view kDigits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string out;
  for (size_t at = 0; at < bytes.size(); at += 3) {
    const size_t count = std::min<size_t>(3, bytes.size() - at);
    uint32_t bits = 0;
    for (size_t i = 0; i < count; ++i)
      bits |= static_cast<uint32_t>(static_cast<uint8_t>(bytes[at + i])) << (16 - 8 * i);
    for (size_t i = 0; i < 4; ++i) out += i <= count ? kDigits[bits >> (18 - 6 * i) & 63] : '=';
  }
  return out;
}

}  // namespace kstep
