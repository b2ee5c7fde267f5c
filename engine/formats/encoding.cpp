// Turning text of other encodings into UTF-8, through iconv.
#include "engine/formats/encoding.h"

#include <algorithm>
#include <cerrno>
#include <cstdint>

#include "engine/base/errors.h"

namespace kstep::formats {

Decoder::Decoder(const std::string& encoding) : handle_(iconv_open("UTF-8", encoding.c_str())) {
  if (reinterpret_cast<intptr_t>(handle_) == -1) {
    throw MachineError("this system cannot decode " + encoding + ". Save the file as UTF-8.");
  }
}

Decoder::~Decoder() { iconv_close(handle_); }

bool Decoder::decode(std::string_view& bytes, std::string& out) {
  if (bytes.empty()) return true;
  char* from = const_cast<char*>(bytes.data());
  size_t left = bytes.size();
  size_t room = 3 * left;  // the most that one byte can become
  out.resize(out.size() + room);
  char* to = out.data() + out.size() - room;
  const bool valid = iconv(handle_, &from, &left, &to, &room) != static_cast<size_t>(-1) || errno == EINVAL;
  out.resize(out.size() - room);
  bytes.remove_prefix(bytes.size() - left);
  return valid;
}

bool is_utf8(std::string_view text) {
  // iconv accepts code points past U+10FFFF, which start at 0xF4 0x90. The valid ones that start with 0xF4
  // are for private use, so every byte from 0xF4 on is taken as invalid.
  if (std::any_of(text.begin(), text.end(), [](unsigned char byte) { return byte >= 0xF4; })) return false;
  if (std::all_of(text.begin(), text.end(), [](unsigned char byte) { return byte < 0x80; })) return true;
  thread_local Decoder decoder("UTF-8");
  std::string ignored;
  return decoder.decode(text, ignored) && text.empty();
}

std::string as_utf8(std::string_view text) {
  if (is_utf8(text)) return std::string(text);
  thread_local Decoder decoder("WINDOWS-1252");
  std::string out;
  for (; !decoder.decode(text, out); text.remove_prefix(1)) out += "\uFFFD";
  return out;
}

}  // namespace kstep::formats
