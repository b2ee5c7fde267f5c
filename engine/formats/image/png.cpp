// Reads and writes PNG with libpng. Errors leave the library as exceptions, in place of its longjmp.
#include <fmt/format.h>
#include <png.h>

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
    // Text and colour profiles are not needed, and can inflate to gigabytes.
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, nullptr, -1);
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_AS_DEFAULT, reinterpret_cast<png_const_bytep>("eXIf"),
                                1);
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

class PngWriter {
 public:
  explicit PngWriter(std::string& file) {
    if (info == nullptr) throw std::bad_alloc();
    const auto append = [](png_structp self, png_bytep bytes, size_t count) {
      static_cast<std::string*>(png_get_io_ptr(self))->append(reinterpret_cast<const char*>(bytes), count);
    };
    png_set_write_fn(png, &file, append, [](png_structp /*to flush*/) {});
  }
  ~PngWriter() { png_destroy_write_struct(&png, &info); }
  PngWriter(const PngWriter&) = delete;
  PngWriter& operator=(const PngWriter&) = delete;

  png_structp png = png_create_write_struct(
      PNG_LIBPNG_VER_STRING, nullptr,
      [](png_structp, const char* cause) {
        throw MachineError(fmt::format("the picture cannot be encoded: {}. Choose a smaller one.", cause));
      },
      nullptr);
  png_infop info = png_create_info_struct(png);
};

struct IndexedPixels {
  std::vector<png_color> colours;
  std::vector<uint8_t> alphas;
  std::vector<uint8_t> indices;
};

std::optional<IndexedPixels> with_palette(const uint8_t* rgba, size_t pixels) {
  IndexedPixels indexed;
  indexed.indices.reserve(pixels);
  std::unordered_map<uint32_t, size_t> index_of;
  for (const uint8_t* pixel = rgba; pixel < rgba + 4 * pixels; pixel += 4) {
    const auto [entry, is_new] = index_of.try_emplace(png_get_uint_32(pixel), index_of.size());
    if (index_of.size() > PNG_MAX_PALETTE_LENGTH) return std::nullopt;
    if (is_new) {
      indexed.colours.push_back({pixel[0], pixel[1], pixel[2]});
      indexed.alphas.push_back(pixel[3]);
    }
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

std::string encode_png(ImageSize size, const void* rgba, const PngOptions& options) {
  const auto* pixels = static_cast<const uint8_t*>(rgba);
  const std::optional<IndexedPixels> indexed =
      options.may_have_palette ? with_palette(pixels, size.pixels()) : std::nullopt;
  std::string file;
  const PngWriter writer(file);
  png_structp png = writer.png;
  png_infop info = writer.info;
  png_set_IHDR(png, info, size.width, size.height, 8, indexed ? PNG_COLOR_TYPE_PALETTE : PNG_COLOR_TYPE_RGBA,
               PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
  png_set_sRGB(png, info, PNG_sRGB_INTENT_PERCEPTUAL);
  if (options.px_per_metre > 0)
    png_set_pHYs(png, info, options.px_per_metre, options.px_per_metre, PNG_RESOLUTION_METER);
  if (indexed) {
    const auto count = static_cast<int>(indexed->colours.size());
    png_set_PLTE(png, info, indexed->colours.data(), count);
    png_set_tRNS(png, info, indexed->alphas.data(), count, nullptr);
  }
  png_write_info(png, info);
  for (size_t y = 0; y < size.height; ++y)
    png_write_row(png, indexed ? &indexed->indices[y * size.width] : pixels + 4 * y * size.width);
  png_write_end(png, nullptr);
  return file;
}

}  // namespace kstep
