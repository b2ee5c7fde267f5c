// Pixels read back from OpenGL, and their PNG file.
#include "app/render/image.h"

#include <epoxy/gl.h>
#include <fmt/format.h>
#include <png.h>

#include <algorithm>

#include "engine/base/errors.h"
#include "engine/base/files.h"
#include "engine/base/text.h"
#include "engine/formats/image/source_image.h"

namespace kstep {
namespace {

Image read_part(const Surface& surface, int left, int top, int width, int height) {
  Image image{width, height, std::vector<Colour>(static_cast<size_t>(width) * height)};
  glBindFramebuffer(GL_READ_FRAMEBUFFER, surface.framebuffer);
  glReadPixels(left, surface.height_px - top - height, width, height, GL_RGBA, GL_UNSIGNED_BYTE,
               image.pixels.data());
  const auto row = [&](int y) { return image.pixels.begin() + static_cast<ptrdiff_t>(y) * width; };
  for (int y = 0; y < height / 2; ++y) std::swap_ranges(row(y), row(y + 1), row(height - 1 - y));
  return image;
}

}  // namespace

Image read_pixels(const Surface& surface) {
  Image image = read_part(surface, 0, 0, surface.width_px, surface.height_px);
  for (Colour& pixel : image.pixels) pixel.a = 255;
  return image;
}

Image read_layer(const Surface& surface, const Rect& part_px) {
  Image image = read_part(surface, static_cast<int>(part_px.left), static_cast<int>(part_px.top),
                          static_cast<int>(part_px.width()), static_cast<int>(part_px.height()));
  for (Colour& pixel : image.pixels) {  // OpenGL's colours are premultiplied
    for (uint8_t* channel : {&pixel.r, &pixel.g, &pixel.b})
      *channel = static_cast<uint8_t>(std::min(255, *channel * 255 / std::max<int>(1, pixel.a)));
  }
  return image;
}

Image image_of_png(std::string_view bytes) {
  png_image png{.version = PNG_IMAGE_VERSION};
  const bool begun = png_image_begin_read_from_memory(&png, bytes.data(), bytes.size()) != 0;
  png.format = PNG_FORMAT_RGBA;
  Image image{static_cast<int>(png.width), static_cast<int>(png.height),
              std::vector<Colour>(size_t{png.width} * png.height)};
  if (!begun || png_image_finish_read(&png, nullptr, image.pixels.data(), 0, nullptr) == 0)
    throw std::logic_error("an embedded picture cannot be read");
  return image;
}

void check_png_path(const std::string& path) {
  if (!lower_case(path).ends_with(".png")) {
    throw InputError(fmt::format("{} is not the name of a PNG file. End it in .png.", quote(path)));
  }
  require_writable(path);
}

void write_png(const std::string& path, const Image& image) { write_file(path, png_of(image)); }

std::string png_of(const Image& image, uint32_t px_per_metre) {
  return encode_png({static_cast<uint32_t>(image.width), static_cast<uint32_t>(image.height)},
                    image.pixels.data(), {.px_per_metre = px_per_metre});
}

}  // namespace kstep
