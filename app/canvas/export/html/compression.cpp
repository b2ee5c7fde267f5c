// Makes the text, the images and the fonts of a web page small.
#include "app/canvas/export/html/compression.h"

#include <hb-subset.h>
#include <webp/encode.h>
#include <zlib.h>

#include <bit>

#include "assets/embedded.h"
#include "engine/base/owned.h"

namespace kstep {
namespace {

// Takes one pixel in `stride` each way, which brings in no new colours.
Image sampled(const Image& image, int stride) {
  Image small{std::max(1, image.width / stride), std::max(1, image.height / stride)};
  for (int y = 0; y < small.height; ++y) {
    for (int x = 0; x < small.width; ++x)
      small.pixels.push_back(image.at(x * image.width / small.width, y * image.height / small.height));
  }
  return small;
}

bool has_few_colours(const Image& image) {
  std::set<uint32_t> colours;
  for (const Colour pixel : image.pixels) {
    colours.insert(std::bit_cast<uint32_t>(pixel));
    if (colours.size() > 256) return false;
  }
  return true;
}

}  // namespace

std::string deflated(std::string_view bytes) {
  uLongf size = compressBound(bytes.size());
  std::string packed(size, '\0');
  if (compress(reinterpret_cast<Bytef*>(packed.data()), &size, reinterpret_cast<const Bytef*>(bytes.data()),
               bytes.size()) != Z_OK)
    throw std::bad_alloc();
  packed.resize(size);
  return packed;
}

std::string webp_of(const Image& image, double shown_px) {
  constexpr double kLeastPhotographPx = 480;  // whose edges would look jagged with fewer
  if (std::ranges::all_of(image.pixels, [](Colour pixel) { return pixel.a == 255; }))
    shown_px = std::max(shown_px, kLeastPhotographPx);
  const Image small =
      sampled(image, std::max(1, static_cast<int>(std::lround(image.width / std::max(1.0, shown_px)))));
  WebPConfig config;
  WebPPicture picture;
  WebPMemoryWriter writer;
  WebPMemoryWriterInit(&writer);
  if (WebPConfigInit(&config) == 0 || WebPPictureInit(&picture) == 0)
    throw std::logic_error("libwebp has another version");
  const Owned<WebPPicture> picture_owner(&picture, WebPPictureFree);
  const Owned<WebPMemoryWriter> writer_owner(&writer, WebPMemoryWriterClear);
  config.lossless = has_few_colours(small) ? 1 : 0;
  config.alpha_quality = 30;
  config.use_sharp_yuv = 1;  // so that a lone point keeps its colour
  picture.use_argb = 1;
  picture.width = small.width;
  picture.height = small.height;
  picture.writer = WebPMemoryWrite;
  picture.custom_ptr = &writer;
  if (WebPPictureImportRGBA(&picture, &small.pixels[0].r, 4 * small.width) == 0 ||
      WebPEncode(&config, &picture) == 0)
    throw std::bad_alloc();
  return {writer.mem, writer.mem + writer.size};
}

std::string font_subset(const std::string& font_file, std::string_view text) {
  const std::string_view bytes = embedded(font_file);
  const Owned<hb_blob_t> whole(hb_blob_create(bytes.data(), static_cast<unsigned>(bytes.size()),
                                              HB_MEMORY_MODE_READONLY, nullptr, nullptr),
                               hb_blob_destroy);
  const Owned<hb_face_t> face(hb_face_create(whole.get(), 0), hb_face_destroy);
  const Owned<hb_buffer_t> decoded(hb_buffer_create(), hb_buffer_destroy);
  hb_buffer_add_utf8(decoded.get(), text.data(), static_cast<int>(text.size()), 0, -1);
  unsigned count = 0;
  const hb_glyph_info_t* characters = hb_buffer_get_glyph_infos(decoded.get(), &count);

  const Owned<hb_subset_input_t> wanted(hb_subset_input_create_or_fail(), hb_subset_input_destroy);
  if (!wanted) throw std::bad_alloc();
  hb_set_add_range(hb_subset_input_unicode_set(wanted.get()), ' ', '~');
  for (unsigned i = 0; i < count; ++i)
    hb_set_add(hb_subset_input_unicode_set(wanted.get()), characters[i].codepoint);
  hb_set_clear(hb_subset_input_set(wanted.get(), HB_SUBSET_SETS_LAYOUT_FEATURE_TAG));
  hb_set_add_range(hb_subset_input_set(wanted.get(), HB_SUBSET_SETS_NAME_ID), 13, 14);  // the font's licence
  hb_subset_input_set_flags(wanted.get(), HB_SUBSET_FLAGS_NO_HINTING);
  const Owned<hb_face_t> subset(hb_subset_or_fail(face.get(), wanted.get()), hb_face_destroy);
  if (!subset) return std::string(bytes);
  const Owned<hb_blob_t> blob(hb_face_reference_blob(subset.get()), hb_blob_destroy);
  unsigned size = 0;
  const char* data = hb_blob_get_data(blob.get(), &size);
  return {data, size};
}

}  // namespace kstep
