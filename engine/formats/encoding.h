// Turning text of other encodings into UTF-8, through iconv.
#pragma once

#include <iconv.h>

#include <string>
#include <string_view>

namespace kstep::formats {

class Decoder {
 public:
  explicit Decoder(const std::string& encoding);
  ~Decoder();
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;

  // Decodes the whole characters at the front of `bytes`, removes them, and appends them to `out`. Returns
  // false if it stopped at an invalid character.
  bool decode(std::string_view& bytes, std::string& out);

 private:
  iconv_t handle_;
};

bool is_utf8(std::string_view text);

// The text itself if it is valid UTF-8, or else the text read as Windows-1252.
std::string as_utf8(std::string_view text);

}  // namespace kstep::formats
