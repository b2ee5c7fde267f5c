// PNG and JPEG files are read as they were written, or are refused with a reason.
#include <cstdio>  // jpeglib.h needs it first

#include <jpeglib.h>
#include <png.h>

#include "engine/formats/image/source_image.h"
#include "tests/formats/reading.h"
#include "tests/support/catch.h"

namespace kstep::test {
namespace {

using namespace std::string_literals;
using Bytes = std::vector<uint8_t>;

// A big-endian TIFF header, and one entry.
std::string exif_with(int orientation) {
  return "MM\0*\0\0\0\10\0\1\1\22\0\3\0\0\0\1\0"s + static_cast<char>(orientation) + std::string(6, '\0');
}

struct PngFile {
  ImageSize size;
  int type = PNG_COLOR_TYPE_RGB;
  int bits = 8;
  Bytes
      samples;  // a byte for each, or two if it has 16 bits. With none, the file ends where they would begin
  int interlace = PNG_INTERLACE_NONE;
  std::vector<png_color> palette;
  Bytes palette_alpha;
  int orientation = 0;
};

std::string bytes_of(PngFile file) {
  std::string bytes;
  png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, nullptr, nullptr);
  png_infop info = png_create_info_struct(png);
  const auto append = [](png_structp self, png_bytep data, size_t length) {
    static_cast<std::string*>(png_get_io_ptr(self))->append(data, data + length);
  };
  png_set_write_fn(png, &bytes, append, [](png_structp) {});
  png_set_IHDR(png, info, file.size.width, file.size.height, file.bits, file.type, file.interlace, 0, 0);
  if (!file.palette.empty()) {
    png_set_PLTE(png, info, file.palette.data(), static_cast<int>(file.palette.size()));
    png_set_tRNS(png, info, file.palette_alpha.data(), static_cast<int>(file.palette_alpha.size()), nullptr);
  }
  if (std::string exif = exif_with(file.orientation); file.orientation != 0)
    png_set_eXIf_1(png, info, static_cast<png_uint_32>(exif.size()),
                   reinterpret_cast<png_bytep>(exif.data()));
  png_write_info(png, info);
  png_set_packing(png);
  if (file.samples.empty()) {
    bytes += "\0\0\0\1IDAT"s;
  } else {
    std::vector<png_bytep> rows(file.size.height);
    for (size_t y = 0; y < rows.size(); ++y) rows[y] = &file.samples[y * file.samples.size() / rows.size()];
    png_write_image(png, rows.data());
    png_write_end(png, nullptr);
  }
  png_destroy_write_struct(&png, &info);
  return bytes;
}

// 32 × 16 pixels, whose left half has one colour and whose right half has another.
std::string jpeg_of(const Bytes& left, const Bytes& right, bool progressive = false, int orientation = 0) {
  jpeg_error_mgr errors{};
  jpeg_compress_struct jpeg{.err = jpeg_std_error(&errors)};
  jpeg_create_compress(&jpeg);
  Bytes bytes(4096);
  unsigned char* first = bytes.data();
  unsigned long length = bytes.size();
  jpeg_mem_dest(&jpeg, &first, &length);
  jpeg.image_width = 32;
  jpeg.image_height = 16;
  jpeg.input_components = static_cast<int>(left.size());
  jpeg.in_color_space = left.size() == 1 ? JCS_GRAYSCALE : left.size() == 3 ? JCS_RGB : JCS_CMYK;
  jpeg_set_defaults(&jpeg);
  jpeg_set_quality(&jpeg, 100, TRUE);
  if (progressive) jpeg_simple_progression(&jpeg);
  jpeg_start_compress(&jpeg, TRUE);
  if (const std::string exif = "Exif\0\0"s + exif_with(orientation); orientation != 0) {
    jpeg_write_marker(&jpeg, JPEG_APP0 + 1, reinterpret_cast<const JOCTET*>(exif.data()),
                      static_cast<unsigned>(exif.size()));
  }
  Bytes row;
  for (int x = 0; x < 32; ++x) std::ranges::copy(x < 16 ? left : right, std::back_inserter(row));
  for (JSAMPROW samples = row.data(); jpeg.next_scanline < 16;) jpeg_write_scanlines(&jpeg, &samples, 1);
  jpeg_finish_compress(&jpeg);
  jpeg_destroy_compress(&jpeg);
  return {first, first + length};
}

TEST_CASE("a PNG has a row for each pixel, whose colour is fitted and whose place is not") {
  for (const int interlace : {PNG_INTERLACE_NONE, PNG_INTERLACE_ADAM7}) {
    const Table table = from(bytes_of(
        {.size = {2, 2}, .samples = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 255}, .interlace = interlace}));
    CHECK(chosen(table) == "red: 1 4 7 10; green: 2 5 8 11; blue: 3 6 9 255");
    CHECK(values(table, find_column(table, "x")) == std::vector<double>{0, 1, 0, 1});
    CHECK(values(table, find_column(table, "y")) == std::vector<double>{0, 0, 1, 1});
    CHECK(table.image->size == ImageSize{2, 2});
  }
}

TEST_CASE("grey is one column, few bits are stretched to 255, and 16 bits are kept") {
  CHECK(chosen(from(bytes_of({{2, 1}, PNG_COLOR_TYPE_GRAY, 8, {7, 200}}))) == "grey: 7 200");
  CHECK(chosen(from(bytes_of({{3, 1}, PNG_COLOR_TYPE_GRAY, 2, {0, 1, 3}}))) == "grey: 0 85 255");
  CHECK(chosen(from(bytes_of({{2, 1}, PNG_COLOR_TYPE_GRAY, 16, {1, 2, 255, 255}}))) == "grey: 258 65535");
  CHECK(chosen(from(bytes_of({{1, 1}, PNG_COLOR_TYPE_RGB, 16, {0, 1, 1, 0, 2, 3}}))) ==
        "red: 1; green: 256; blue: 515");
}

TEST_CASE("a fully transparent pixel has no colour, in a palette too") {
  const Table rgba = from(bytes_of({{2, 1}, PNG_COLOR_TYPE_RGBA, 8, {1, 2, 3, 0, 4, 5, 6, 128}}));
  CHECK(chosen(rgba) == "red: _ 4; green: _ 5; blue: _ 6");
  CHECK(values(rgba, find_column(rgba, "alpha")) == std::vector<double>{0, 128});
  CHECK_THAT(notes(rgba), Contains("transparent"));
  CHECK(chosen(from(bytes_of({{2, 1}, PNG_COLOR_TYPE_GA, 8, {9, 255, 8, 0}}))) == "grey: 9 _");
  CHECK(chosen(from(bytes_of({.size = {3, 1},
                              .type = PNG_COLOR_TYPE_PALETTE,
                              .bits = 4,
                              .samples = {2, 0, 1},
                              .palette = {{1, 2, 3}, {4, 5, 6}, {7, 8, 9}},
                              .palette_alpha = {0}}))) == "red: 7 _ 4; green: 8 _ 5; blue: 9 _ 6");
}

TEST_CASE("each EXIF orientation is undone") {
  // The file has the rows 1 2 3 and 4 5 6.
  const std::vector<std::string> upright = {"1 2 3 4 5 6", "3 2 1 6 5 4", "6 5 4 3 2 1", "4 5 6 1 2 3",
                                            "1 4 2 5 3 6", "4 1 5 2 6 3", "6 3 5 2 4 1", "3 6 2 5 1 4"};
  for (int orientation = 1; orientation <= 8; ++orientation) {
    const Table table = from(bytes_of({.size = {3, 2},
                                       .type = PNG_COLOR_TYPE_GRAY,
                                       .samples = {1, 2, 3, 4, 5, 6},
                                       .orientation = orientation}));
    CHECK(chosen(table) == "grey: " + upright[static_cast<size_t>(orientation) - 1]);
    CHECK(table.image->size.width == (orientation <= 4 ? 3 : 2));
  }
  // A quarter turn anticlockwise brings the right half to the top.
  const Table photograph = from(jpeg_of({10}, {200}, false, 8));
  CHECK(photograph.image->size == ImageSize{16, 32});
  CHECK(values(photograph, 0)[15] == 200);
  CHECK(values(photograph, 0).back() == 10);
}

TEST_CASE("a JPEG is read to within its rounding, also if it is progressive or has harmless oddities") {
  const Bytes left = {200, 40, 10};
  const Bytes right = {20, 90, 220};
  std::string padded = jpeg_of(left, right);
  padded.insert(padded.find("\xFF\xDB"), "junk");
  for (const std::string& file : {jpeg_of(left, right), jpeg_of(left, right, true), padded + "more"}) {
    const Table table = from(file);
    REQUIRE(table.rows == 32 * 16);
    for (size_t channel = 0; channel < 3; ++channel) {
      CHECK(values(table, channel).front() == Approx(left[channel]).margin(2));
      CHECK(values(table, channel).back() == Approx(right[channel]).margin(2));
    }
  }
  CHECK_THROWS_WITH(from(jpeg_of({1, 2, 3, 4}, {5, 6, 7, 8})), Contains("CMYK") && Contains("to RGB"));
}

TEST_CASE("an image that is cut short or damaged is refused") {
  const std::string png = bytes_of({.size = {2, 1}, .samples = {1, 2, 3, 4, 5, 6}});
  for (const std::string& file : {png, jpeg_of({9, 99, 199}, {200, 0, 0}), jpeg_of({9}, {200}, true)}) {
    for (size_t length = 8; length + 2 < file.size(); length += 3)
      CHECK_THROWS_WITH(from(file.substr(0, length)), Contains("image is cut short"));
  }
  std::string damaged = png;
  damaged[damaged.find("IDAT") + 7] ^= 1;
  CHECK_THROWS_WITH(from(damaged), Contains("the PNG image cannot be read"));
}

TEST_CASE("an absurd size is refused from the header") {
  CHECK_THROWS_WITH(from(bytes_of({{60000, 60000}})), Contains("60,000 × 60,000") && Contains("250,000,000"));
  CHECK_THROWS_WITH(from(bytes_of({{900000, 1}})), Contains("65,500 a side"));
  std::string jpeg = jpeg_of({9}, {200}, true);
  jpeg.replace(jpeg.find("\xFF\xC2") + 5, 4, "\xEA\x60\xEA\x60");
  CHECK_THROWS_WITH(from(jpeg), Contains("60,000 × 60,000"));
}

}  // namespace
}  // namespace kstep::test
