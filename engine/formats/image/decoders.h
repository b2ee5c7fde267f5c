// The decoders of PNG and JPEG, and the samples that they give.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "engine/base/progress.h"
#include "engine/formats/image/source_image.h"

namespace kstep::formats {

struct DecodedImage {
  // Refuses a size beyond the limits before it allocates the samples.
  DecodedImage(const SourceImage& its_layout, Progress& progress);

  SourceImage layout;                  // as the file stores it, before any rotation
  std::unique_ptr<uint8_t[]> samples;  // by rows, pixels and channels; a 16-bit sample is big-endian
  std::string exif;                    // the file's EXIF data from its TIFF header on, or empty

  size_t sample_bytes() const { return layout.full_level > 255 ? 2 : 1; }
  size_t pixel_bytes() const { return layout.channels() * sample_bytes(); }
  uint8_t* row(size_t y) const { return &samples[y * layout.size.width * pixel_bytes()]; }
};

constexpr std::string_view kExifMark{"Exif\0\0", 6};

DecodedImage decode_png(std::string_view bytes, Progress& progress);
DecodedImage decode_jpeg(std::string_view bytes, Progress& progress);

// `cause` is the decoder's own message, or empty if the file ends too soon.
[[noreturn]] void refuse_damaged_image(std::string_view format, std::string_view cause);

}  // namespace kstep::formats
