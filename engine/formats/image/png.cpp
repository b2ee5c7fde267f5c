// Reads and writes PNG with libpng. Errors leave the library as exceptions, in place of its longjmp.
#include <fmt/format.h>
#include <png.h>

#include <bit>
#include <unordered_map>

#include "engine/base/errors.h"
#include "engine/formats/image/decoders.h"

namespace kstep {
namespace {

class PngReader {
 public:
  explicit PngReader(std::string_view bytes) : rest_(bytes) {
    if (info == nullptr) throw std::bad_alloc();
    png_set_read_fn(png, &rest_, [](png_structp self, png_bytep out, size_t count) {
      auto& rest = *static_cast<std::string_view*>(png_get_io_ptr(self));
      if (rest.copy(reinterpret_cast<char*>(out), count) < count) formats::refuse_damaged_image("PNG", "");
      rest.remove_prefix(count);
    });
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);  // DecodedImage states the limits
  }
  ~PngReader() { png_destroy_read_struct(&png, &info, nullptr); }
  PngReader(const PngReader&) = delete;
  PngReader& operator=(const PngReader&) = delete;

  png_structp png = png_create_read_struct(
      PNG_LIBPNG_VER_STRING, nullptr,
      [](png_structp, const char* cause) { formats::refuse_damaged_image("PNG", cause); },
      [](png_structp, const char* /*warning*/) {});
  png_infop info = png_create_info_struct(png);

 private:
  std::string_view rest_;
};

struct IndexedPixels {
  std::vector<Rgba> palette;
  std::vector<uint8_t> indices;
};

std::optional<IndexedPixels> with_palette(const std::vector<Rgba>& pixels) {
  IndexedPixels indexed;
  indexed.indices.reserve(pixels.size());
  std::unordered_map<uint32_t, size_t> index_of;
  for (const Rgba pixel : pixels) {
    const auto [entry, is_new] = index_of.try_emplace(std::bit_cast<uint32_t>(pixel), index_of.size());
    if (is_new) indexed.palette.push_back(pixel);
    if (index_of.size() > PNG_MAX_PALETTE_LENGTH) return std::nullopt;
    indexed.indices.push_back(static_cast<uint8_t>(entry->second));
  }
  return indexed;
}

}  // namespace

formats::DecodedImage formats::decode_png(std::string_view bytes, Progress& progress) {
  const PngReader reader(bytes);
  png_structp png = reader.png;
  png_infop info = reader.info;
  png_read_info(png, info);
  const int type = png_get_color_type(png, info);
  DecodedImage image(
      {.size = {png_get_image_width(png, info), png_get_image_height(png, info)},
       .colour_channels = (type & PNG_COLOR_MASK_COLOR) != 0 ? 3U : 1U,
       .has_alpha = (type & PNG_COLOR_MASK_ALPHA) != 0 || png_get_valid(png, info, PNG_INFO_tRNS) != 0,
       .full_level = png_get_bit_depth(png, info) == 16 ? 65535U : 255U},
      progress);

  png_set_expand(png);  // a palette to colours, fewer than 8 bits to 8, and a transparent colour to alpha
  const int passes = png_set_interlace_handling(png);
  png_read_update_info(png, info);
  if (png_get_rowbytes(png, info) != image.layout.size.width * image.pixel_bytes())
    refuse_damaged_image("PNG", "its channels are not those that its header gives");
  for (int pass = 1; pass <= passes; ++pass) {
    for (size_t y = 0; y < image.layout.size.height; ++y) {
      png_read_row(png, image.row(y), nullptr);
      progress.advance(pass == passes ? 1 : 0);
    }
  }
  png_read_end(png, info);

  png_uint_32 length = 0;
  if (png_bytep exif = nullptr; png_get_eXIf_1(png, info, &length, &exif) != 0)
    image.exif.assign(reinterpret_cast<const char*>(exif), length);
  return image;
}

std::string encode_png(const RgbaImage& image) {
  const std::optional<IndexedPixels> indexed = with_palette(image.pixels);
  png_image png{.version = PNG_IMAGE_VERSION,
                .width = image.size.width,
                .height = image.size.height,
                .format = indexed ? PNG_FORMAT_RGBA_COLORMAP : PNG_FORMAT_RGBA,
                .colormap_entries = indexed ? static_cast<png_uint_32>(indexed->palette.size()) : 0};
  const void* pixels = indexed ? static_cast<const void*>(indexed->indices.data()) : image.pixels.data();
  png_alloc_size_t length = PNG_IMAGE_PNG_SIZE_MAX(png);
  std::string file(length, '\0');
  if (png_image_write_to_memory(&png, file.data(), &length, 0, pixels, 0,
                                indexed ? indexed->palette.data() : nullptr) == 0)
    throw MachineError(fmt::format("the image cannot be encoded: {}. Use a smaller one.", png.message));
  file.resize(length);
  return file;
}

}  // namespace kstep
