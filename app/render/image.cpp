// Pixels read back from OpenGL, and their PNG file.
#include "app/render/image.h"

#include <epoxy/gl.h>
#include <fmt/core.h>
#include <stb_image.h>
#include <stb_image_write.h>

#include <algorithm>

#include "engine/base/errors.h"
#include "engine/base/files.h"
#include "engine/base/text.h"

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
  Image image;
  const std::unique_ptr<stbi_uc, void (*)(void*)> read(
      stbi_load_from_memory(reinterpret_cast<const stbi_uc*>(bytes.data()), static_cast<int>(bytes.size()),
                            &image.width, &image.height, nullptr, 4),
      stbi_image_free);
  if (!read) throw std::logic_error("an embedded picture cannot be read");
  const auto* pixels = reinterpret_cast<const Colour*>(read.get());
  image.pixels.assign(pixels, pixels + static_cast<size_t>(image.width) * image.height);
  return image;
}

void check_png_path(const std::string& path) {
  if (!lower_case(path).ends_with(".png")) {
    throw InputError(fmt::format("{} is not the name of a PNG file. End it in .png.", quote(path)));
  }
  require_writable(path);
}

void write_png(const std::string& path, const Image& image) { write_file(path, png_of(image)); }

std::string png_of(const Image& image) {
  std::string bytes;
  const auto append = [](void* text, void* data, int size) {
    static_cast<std::string*>(text)->append(static_cast<const char*>(data), static_cast<size_t>(size));
  };
  if (stbi_write_png_to_func(append, &bytes, image.width, image.height, 4, image.pixels.data(), 0) == 0) {
    throw MachineError("there is not enough memory to encode the picture. Choose a smaller size.");
  }
  return bytes;
}

}  // namespace kstep
