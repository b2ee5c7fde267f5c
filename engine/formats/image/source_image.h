// What a table needs besides its columns to be an image, and the pixels that are drawn or written of one.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace kstep {

constexpr uint64_t kMaxPixels = 250'000'000;
constexpr uint32_t kMaxImageSide = 65'500;  // which is libjpeg's own limit

struct ImageSize {
  uint32_t width = 0;
  uint32_t height = 0;

  uint64_t pixels() const { return uint64_t{width} * height; }
  bool operator==(const ImageSize&) const = default;
};

// Row y * width + x of the table is the pixel at (x, y), counted from the top left. The columns are the
// colour channels, then alpha if there is one, and then x and y.
struct SourceImage {
  ImageSize size;
  size_t colour_channels = 3;  // red, green and blue; or 1, for grey
  bool has_alpha = false;
  uint32_t full_level = 255;  // of a channel; 65,535 if it has 16 bits

  size_t channels() const { return colour_channels + (has_alpha ? 1 : 0); }
};

// sRGB, not premultiplied. The default is transparent.
struct Rgba {
  uint8_t r = 0, g = 0, b = 0, a = 0;

  bool operator==(const Rgba&) const = default;
};

struct RgbaImage {
  ImageSize size;
  std::vector<Rgba> pixels;  // by rows, from the top
};

struct PngOptions {
  bool may_have_palette = false;  // if there are at most 256 colours
  uint32_t px_per_metre = 0;      // or 0 for a picture that has no printed size
};

// The bytes of a PNG file. `rgba` has four bytes for each pixel, by rows from the top.
std::string encode_png(ImageSize size, const void* rgba, const PngOptions& options);
inline std::string encode_png(const RgbaImage& image) {
  return encode_png(image.size, image.pixels.data(), {.may_have_palette = true});
}

}  // namespace kstep
