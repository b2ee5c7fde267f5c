// Pixels read back from OpenGL, and their PNG file.
#pragma once

#include "app/render/renderer.h"

namespace kstep {

struct Image {
  int width = 0;
  int height = 0;
  std::vector<Colour> pixels;  // by rows, from the top

  Colour at(int x, int y) const { return pixels.at(static_cast<size_t>(y) * width + x); }
  bool operator==(const Image&) const = default;
};

// The context must be current.
Image read_pixels(const Surface& surface);
// Reads a part of a surface that was cleared to transparent, and keeps its alpha.
Image read_layer(const Surface& surface, const Rect& part_px);

std::string png_of(const Image& image, uint32_t px_per_metre = 0);  // with 0, it has no printed size
Image image_of_png(std::string_view bytes);                         // only for kstep's own, which are trusted

// Throws unless the name ends in .png and can be written.
void check_png_path(const std::string& path);
void write_png(const std::string& path, const Image& image);

}  // namespace kstep
