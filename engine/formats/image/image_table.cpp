// Makes a table of a PNG or JPEG image, with a row for each pixel. It keeps the samples as they were decoded.
#include <fmt/format.h>
#include <libexif/exif-data.h>

#include <cmath>

#include "engine/base/errors.h"
#include "engine/base/memory.h"
#include "engine/base/owned.h"
#include "engine/base/text.h"
#include "engine/formats/image/decoders.h"
#include "engine/formats/readers.h"

namespace kstep::formats {
namespace {

// The EXIF orientation, from 1 (upright) to 8.
int orientation_of(const std::string& exif) {
  const std::string block = std::string(kExifMark) + exif;
  const Owned<ExifData> data(exif_data_new_from_data(reinterpret_cast<const unsigned char*>(block.data()),
                                                     static_cast<unsigned>(block.size())),
                             exif_data_unref);
  const ExifEntry* entry =
      data ? exif_content_get_entry(data->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION) : nullptr;
  if (entry == nullptr || entry->format != EXIF_FORMAT_SHORT || entry->size < 2) return 1;
  const int orientation = exif_get_short(entry->data, exif_data_get_byte_order(data.get()));
  return orientation >= 1 && orientation <= 8 ? orientation : 1;
}

// Turns and mirrors the image, so that it stands as viewers show it.
DecodedImage upright(DecodedImage stored, Progress& progress) {
  const int orientation = orientation_of(stored.exif);
  if (orientation == 1) return stored;
  const bool swaps_axes = orientation >= 5;
  const bool from_right = orientation == 2 || orientation == 3 || orientation >= 7;
  const bool from_bottom = orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
  const auto [width, height] = stored.layout.size;
  SourceImage layout = stored.layout;
  if (swaps_axes) layout.size = {height, width};

  DecodedImage turned(layout, progress);
  const size_t bytes = stored.pixel_bytes();
  for (size_t y = 0; y < layout.size.height; ++y) {
    for (size_t x = 0; x < layout.size.width; ++x) {
      const size_t across = swaps_axes ? y : x;
      const size_t down = swaps_axes ? x : y;
      const uint8_t* row = stored.row(from_bottom ? height - 1 - down : down);
      std::copy_n(row + (from_right ? width - 1 - across : across) * bytes, bytes, turned.row(y) + x * bytes);
    }
    progress.advance();
  }
  return turned;
}

uint32_t level_of(const DecodedImage& image, uint64_t pixel, size_t channel) {
  const uint8_t* sample = &image.samples[pixel * image.pixel_bytes() + channel * image.sample_bytes()];
  return image.sample_bytes() == 1 ? sample[0] : sample[0] * 256U + sample[1];
}

// Editors leave any colour at all in such a pixel, so it is read as having none.
bool is_transparent(const DecodedImage& image, uint64_t pixel) {
  return image.layout.has_alpha && level_of(image, pixel, image.layout.colour_channels) == 0;
}

double cell_of(const DecodedImage& image, uint64_t pixel, size_t column) {
  const SourceImage& layout = image.layout;
  if (column < layout.colour_channels && is_transparent(image, pixel)) return NAN;
  if (column < layout.channels()) return level_of(image, pixel, column);
  const uint64_t place = column == layout.channels() ? pixel % layout.size.width : pixel / layout.size.width;
  return static_cast<double>(place);
}

std::vector<Column> columns_of(const SourceImage& layout, uint64_t transparent) {
  std::vector<Column> columns;
  for (const char* name :
       layout.colour_channels == 1 ? std::vector{"grey"} : std::vector{"red", "green", "blue"})
    columns.push_back({.name = name, .missing = transparent});
  if (layout.has_alpha) columns.push_back({.name = "alpha", .fitted_by_default = false});
  for (const char* name : {"x", "y"}) columns.push_back({.name = name, .fitted_by_default = false});
  return columns;
}

}  // namespace

DecodedImage::DecodedImage(const SourceImage& its_layout, Progress& progress) : layout(its_layout) {
  const auto [width, height] = layout.size;
  if (layout.size.pixels() > kMaxPixels || std::max(width, height) > kMaxImageSide) {
    throw InputError(fmt::format(
        "the image has {} × {} pixels, and kstep reads up to {} in all and {} a side. Scale it down first.",
        grouped(width), grouped(height), grouped(kMaxPixels), grouped(kMaxImageSide)));
  }
  const size_t bytes = layout.size.pixels() * pixel_bytes();
  require_memory(bytes, "reading the image", "Scale it down first.");
  samples = std::make_unique_for_overwrite<uint8_t[]>(bytes);
  progress.begin("Reading the image", height);
}

void refuse_damaged_image(std::string_view format, std::string_view cause) {
  if (cause.empty()) throw InputError(fmt::format("the {} image is cut short. Copy it again.", format));
  throw InputError(fmt::format(
      "the {} image cannot be read ({}). Copy it again, or save it anew in an image editor.", format, cause));
}

bool is_image(std::string_view start) {
  return start.starts_with("\x89PNG") || start.starts_with("\xFF\xD8\xFF");
}

Table read_image(std::string_view bytes, const ReadRequest& request) {
  const bool is_png = bytes.starts_with('\x89');
  const auto image = std::make_shared<const DecodedImage>(
      upright((is_png ? decode_png : decode_jpeg)(bytes, request.progress), request.progress));
  const SourceImage& layout = image->layout;
  Table table{.format = fmt::format("{} image of {} × {} pixels, {} bits a channel", is_png ? "PNG" : "JPEG",
                                    layout.size.width, layout.size.height, 8 * image->sample_bytes()),
              .rows = std::min(layout.size.pixels(), request.most_rows)};
  uint64_t transparent = 0;
  for (uint64_t pixel = 0; layout.has_alpha && pixel < table.rows; ++pixel)
    transparent += is_transparent(*image, pixel) ? 1 : 0;
  if (transparent > 0)
    table.notes.emplace_back("A fully transparent pixel has no colour, and is read as missing.");
  table.columns = columns_of(layout, transparent);
  table.read = [image](std::span<const size_t> columns, uint64_t first, size_t count, double* out) {
    for (const size_t column : columns) {
      for (uint64_t pixel = first; pixel < first + count; ++pixel) *out++ = cell_of(*image, pixel, column);
    }
  };
  table.image = std::make_shared<SourceImage>(layout);
  return table;
}

}  // namespace kstep::formats
