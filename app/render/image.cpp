// Pixels read back from OpenGL, and their PNG file.
#include "app/render/image.h"

#include <epoxy/gl.h>
#include <fmt/core.h>
#include <stb_image_write.h>

#include <algorithm>

#include "engine/base/errors.h"
#include "engine/base/files.h"
#include "engine/base/text.h"

namespace kstep {

Image read_pixels(const Surface& surface) {
  const auto width = static_cast<ptrdiff_t>(surface.width_px);
  Image image{surface.width_px, surface.height_px,
              std::vector<Colour>(static_cast<size_t>(width * surface.height_px))};
  glBindFramebuffer(GL_READ_FRAMEBUFFER, surface.framebuffer);
  glReadPixels(0, 0, image.width, image.height, GL_RGBA, GL_UNSIGNED_BYTE, image.pixels.data());
  const auto row = [&](int y) { return image.pixels.begin() + y * width; };
  for (int y = 0; y < image.height / 2; ++y) std::swap_ranges(row(y), row(y + 1), row(image.height - 1 - y));
  for (Colour& pixel : image.pixels) pixel.a = 255;
  return image;
}

void check_png_path(const std::string& path) {
  if (!lower_case(path).ends_with(".png")) {
    throw InputError(fmt::format("{} is not the name of a PNG file. End it in .png.", quote(path)));
  }
  require_writable(path);
}

void write_png(const std::string& path, const Image& image) {
  std::string bytes;
  const auto append = [](void* text, void* data, int size) {
    static_cast<std::string*>(text)->append(static_cast<const char*>(data), static_cast<size_t>(size));
  };
  if (stbi_write_png_to_func(append, &bytes, image.width, image.height, 4, image.pixels.data(), 0) == 0) {
    throw MachineError("there is not enough memory to encode the picture. Choose a smaller size.");
  }
  write_file(path, bytes);
}

}  // namespace kstep
