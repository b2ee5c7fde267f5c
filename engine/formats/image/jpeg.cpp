// Reads JPEG with libjpeg. Errors leave the library as exceptions, in place of its call to exit.
#include <cstdio>  // jpeglib.h needs it first

#include <jpeglib.h>

#include <jerror.h>

#include "engine/base/errors.h"
#include "engine/base/memory.h"
#include "engine/base/owned.h"
#include "engine/formats/image/decoders.h"

namespace kstep::formats {
namespace {

constexpr int kExifMarker = JPEG_APP0 + 1;
constexpr int kMostScans = 500;  // real files have about ten, and each takes a pass over the image

[[noreturn]] void refuse(j_common_ptr jpeg) {
  std::array<char, JMSG_LENGTH_MAX> cause{};
  if (jpeg->err->msg_code != JWRN_JPEG_EOF) jpeg->err->format_message(jpeg, cause.data());
  refuse_damaged_image("JPEG", cause.data());
}

// After these warnings libjpeg would make up the pixels that it cannot read. Others are about harmless
// oddities, which cameras do write.
void refuse_lost_pixels(j_common_ptr jpeg, int /*level*/) {
  for (const int code : {JWRN_JPEG_EOF, JWRN_HIT_MARKER, JWRN_HUFF_BAD_CODE, JWRN_MUST_RESYNC}) {
    if (jpeg->err->msg_code == code) refuse(jpeg);
  }
}

// A progressive file is read whole before its first row is given, so only this can stop it.
void check_scans(j_common_ptr jpeg) {
  static_cast<const Progress*>(jpeg->client_data)->check();
  if (reinterpret_cast<j_decompress_ptr>(jpeg)->input_scan_number > kMostScans)
    refuse_damaged_image("JPEG", "it has more than " + std::to_string(kMostScans) + " scans");
}

std::string exif_of(const jpeg_decompress_struct& jpeg) {
  for (jpeg_saved_marker_ptr marker = jpeg.marker_list; marker != nullptr; marker = marker->next) {
    const std::string_view data(reinterpret_cast<const char*>(marker->data), marker->data_length);
    if (data.starts_with(kExifMark)) return std::string(data.substr(kExifMark.size()));
  }
  return "";
}

}  // namespace

DecodedImage decode_jpeg(std::string_view bytes, Progress& progress) {
  jpeg_error_mgr errors{};
  jpeg_progress_mgr monitor{.progress_monitor = check_scans};
  jpeg_decompress_struct jpeg{.err = jpeg_std_error(&errors), .client_data = &progress};
  errors.error_exit = refuse;
  errors.emit_message = refuse_lost_pixels;
  const Owned<jpeg_decompress_struct> owner(&jpeg, jpeg_destroy_decompress);
  jpeg_create_decompress(&jpeg);
  jpeg.progress = &monitor;
  jpeg_mem_src(&jpeg, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
  jpeg_save_markers(&jpeg, kExifMarker, 0xFFFF);
  jpeg_read_header(&jpeg, TRUE);
  if (jpeg.out_color_space != JCS_RGB && jpeg.out_color_space != JCS_GRAYSCALE) {
    throw InputError(
        "the JPEG holds CMYK inks or other channels, whose colours depend on a printer's profile. Convert it "
        "to RGB in an image editor.");
  }

  DecodedImage image({{jpeg.image_width, jpeg.image_height}, jpeg.out_color_space == JCS_RGB ? 3U : 1U},
                     progress);
  image.exif = exif_of(jpeg);
  // libjpeg holds all the coefficients of a progressive file, at two bytes each.
  if (jpeg_has_multiple_scans(&jpeg) != 0)
    require_memory(3 * image.layout.size.pixels() * image.pixel_bytes(), "this progressive JPEG");
  jpeg_start_decompress(&jpeg);
  while (jpeg.output_scanline < jpeg.output_height) {
    JSAMPROW row = image.row(jpeg.output_scanline);
    progress.advance(jpeg_read_scanlines(&jpeg, &row, 1));
  }
  return image;
}

}  // namespace kstep::formats
