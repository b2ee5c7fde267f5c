// Writes a vector picture as a PDF of one page, through Cairo.
#include "app/canvas/export/pdf.h"

#include <cairo-ft.h>
#include <cairo-pdf.h>
#include <fmt/format.h>

#include <cstring>
#include <map>
#include <numbers>

#include "assets/embedded.h"
#include "engine/base/errors.h"
#include "engine/base/owned.h"

namespace kstep {
namespace {

using std::numbers::pi;

// Cairo may use a FreeType face until the program ends, so these are opened once and never closed.
cairo_font_face_t* embedded_face(const Drawing::Type& type) {
  static const std::map<std::string, cairo_font_face_t*> faces = [] {
    std::map<std::string, cairo_font_face_t*> opened;
    static FT_Library library = nullptr;
    for (const Drawing::Type& each :
         {Drawing::Type{}, Drawing::Type{.monospaced = true}, Drawing::Type{.strong = true}}) {
      const std::string_view bytes = embedded(font_file_of(each));
      FT_Face face = nullptr;
      if ((library == nullptr && FT_Init_FreeType(&library) != 0) ||
          FT_New_Memory_Face(library, reinterpret_cast<const FT_Byte*>(bytes.data()),
                             static_cast<FT_Long>(bytes.size()), 0, &face) != 0)
        throw MachineError("FreeType cannot read the fonts of a PDF. Export an SVG instead.");
      opened[font_file_of(each)] = cairo_ft_font_face_create_for_ft_face(face, FT_LOAD_NO_HINTING);
    }
    return opened;
  }();
  return faces.at(font_file_of(type));
}

// The installed font that suits a character best.
Owned<cairo_font_face_t> system_face(FcChar32 character) {
  const Owned<FcPattern> pattern(
      FcNameParse(reinterpret_cast<const FcChar8*>("sans-serif:color=false:scalable=true")),
      FcPatternDestroy);
  const Owned<FcCharSet> wanted(FcCharSetCreate(), FcCharSetDestroy);
  FcCharSetAddChar(wanted.get(), character);
  FcPatternAddCharSet(pattern.get(), FC_CHARSET, wanted.get());
  return {cairo_ft_font_face_create_for_pattern(pattern.get()), cairo_font_face_destroy};
}

// Takes the first character off a text. One that Cairo would refuse becomes U+FFFD.
FcChar32 take_code_point(std::string_view& text) {
  FcChar32 code = 0;
  const int length =
      FcUtf8ToUcs4(reinterpret_cast<const FcChar8*>(text.data()), &code, static_cast<int>(text.size()));
  text.remove_prefix(static_cast<size_t>(std::max(length, 1)));
  const bool is_surrogate = code >= 0xD800 && code < 0xE000;
  const bool is_noncharacter = (code >= 0xFDD0 && code < 0xFDF0) || (code & 0xFFFE) == 0xFFFE;
  return length < 1 || code < ' ' || code > 0x10FFFF || is_surrogate || is_noncharacter ? 0xFFFD : code;
}

// Draws each kind of shape.
class PdfWriter {
 public:
  explicit PdfWriter(cairo_t* cairo) : cairo_(cairo) {}

  void operator()(const Drawing::Box& box) const {
    if (box.area.width() <= 0 || box.area.height() <= 0) return;
    const float radius = std::min({box.rounding, box.area.width() / 2, box.area.height() / 2});
    const Rect inner = box.area.grown(-radius);
    double angle = 0;
    for (const Vec2 corner : {Vec2{inner.right, inner.bottom}, Vec2{inner.left, inner.bottom},
                              Vec2{inner.left, inner.top}, Vec2{inner.right, inner.top}}) {
      cairo_arc(cairo_, corner.x, corner.y, radius, angle, angle + pi / 2);
      angle += pi / 2;
    }
    cairo_close_path(cairo_);
    paint(box.style);
  }

  void operator()(const Drawing::Ellipse& ellipse) const {
    const double area = ellipse.radii.x * ellipse.radii.y;
    if (area <= 0 || !std::isfinite(area + ellipse.centre.length() + ellipse.angle)) return;
    cairo_save(cairo_);
    cairo_translate(cairo_, ellipse.centre.x, ellipse.centre.y);
    cairo_rotate(cairo_, ellipse.angle);
    cairo_scale(cairo_, ellipse.radii.x, ellipse.radii.y);
    cairo_arc(cairo_, 0, 0, 1, 0, 2 * pi);
    cairo_close_path(cairo_);
    cairo_restore(cairo_);
    paint(ellipse.style);
  }

  void operator()(const Drawing::Path& path) const {
    for (const Vec2 point : path.points) cairo_line_to(cairo_, point.x, point.y);
    if (path.closed) cairo_close_path(cairo_);
    paint(path.style);
  }

  void operator()(const Drawing::Text& text) {
    cairo_save(cairo_);
    cairo_translate(cairo_, text.baseline.x, text.baseline.y);
    if (text.upright) cairo_rotate(cairo_, -pi / 2);
    const double size = text.type.size_px;
    const cairo_matrix_t font_matrix{size, 0, text.type.italic ? -Drawing::kSlant * size : 0, size, 0, 0};
    cairo_set_font_matrix(cairo_, &font_matrix);
    use(text.colour);
    const std::vector<Run> runs = runs_of(text);
    double width = 0;
    for (const Run& run : runs) {
      cairo_text_extents_t extents{};
      cairo_set_font_face(cairo_, run.face);
      cairo_text_extents(cairo_, run.words.c_str(), &extents);
      width += extents.x_advance;
    }
    cairo_move_to(cairo_, -text.anchor * width, 0);
    for (const Run& run : runs) {
      cairo_set_font_face(cairo_, run.face);
      cairo_show_text(cairo_, run.words.c_str());
    }
    cairo_new_path(cairo_);
    cairo_restore(cairo_);
  }

  void operator()(const Drawing::Bitmap& bitmap) const {
    if (bitmap.area.width() <= 0 || bitmap.area.height() <= 0) return;
    std::string_view unread = bitmap.png;
    const auto read = [](void* source, unsigned char* out, unsigned int count) {
      auto& bytes = *static_cast<std::string_view*>(source);
      if (count > bytes.size()) return CAIRO_STATUS_READ_ERROR;
      std::memcpy(out, bytes.data(), count);
      bytes.remove_prefix(count);
      return CAIRO_STATUS_SUCCESS;
    };
    const Owned<cairo_surface_t> image(cairo_image_surface_create_from_png_stream(read, &unread),
                                       cairo_surface_destroy);
    cairo_save(cairo_);
    cairo_translate(cairo_, bitmap.area.left, bitmap.area.top);
    cairo_scale(cairo_, 1.0 * bitmap.area.width() / cairo_image_surface_get_width(image.get()),
                1.0 * bitmap.area.height() / cairo_image_surface_get_height(image.get()));
    cairo_set_source_surface(cairo_, image.get(), 0, 0);
    cairo_pattern_set_filter(cairo_get_source(cairo_), CAIRO_FILTER_NEAREST);
    cairo_paint(cairo_);
    cairo_restore(cairo_);
  }

  void operator()(const Drawing::Clip& clip) const {
    cairo_save(cairo_);
    cairo_rectangle(cairo_, clip.area.left, clip.area.top, clip.area.width(), clip.area.height());
    cairo_clip(cairo_);
  }

  void operator()(const Drawing::Shift& shift) const {
    cairo_save(cairo_);
    cairo_translate(cairo_, shift.offset.x, shift.offset.y);
  }

  void operator()(const Drawing::End& /*end*/) const { cairo_restore(cairo_); }

 private:
  // A part of a text that is set in one face.
  struct Run {
    cairo_font_face_t* face;
    std::string words;
  };

  std::vector<Run> runs_of(const Drawing::Text& text) {
    cairo_font_face_t* own = embedded_face(text.type);
    cairo_set_font_face(cairo_, own);
    std::vector<Run> runs;
    for (std::string_view rest = text.words; !rest.empty();) {
      const FcChar32 character = take_code_point(rest);
      cairo_font_face_t* face = present_font_has(character) ? own : borrowed_face(character);
      if (runs.empty() || runs.back().face != face) runs.push_back({face});
      FcChar8 bytes[FC_UTF8_MAX_LEN];
      runs.back().words.append(bytes, bytes + FcUcs4ToUtf8(character, bytes));
    }
    return runs;
  }

  bool present_font_has(FcChar32 character) const {
    cairo_scaled_font_t* font = cairo_get_scaled_font(cairo_);
    FT_Face face = cairo_ft_scaled_font_lock_face(font);
    if (face == nullptr) return false;
    const bool found = FT_Get_Char_Index(face, character) != 0;
    cairo_ft_scaled_font_unlock_face(font);
    return found;
  }

  cairo_font_face_t* borrowed_face(FcChar32 character) {
    if (!borrowed_.contains(character)) borrowed_.emplace(character, system_face(character));
    return borrowed_.at(character).get();
  }

  void use(Colour colour) const {
    cairo_set_source_rgba(cairo_, colour.r / 255.0, colour.g / 255.0, colour.b / 255.0, colour.a / 255.0);
  }

  void paint(const Drawing::Style& style) const {
    if (style.fill) {
      use(*style.fill);
      cairo_fill_preserve(cairo_);
    }
    if (style.stroke) {
      use(*style.stroke);
      cairo_set_line_width(cairo_, style.width);
      cairo_stroke_preserve(cairo_);
    }
    cairo_new_path(cairo_);
  }

  cairo_t* cairo_;
  std::map<FcChar32, Owned<cairo_font_face_t>> borrowed_;
};

}  // namespace

std::string pdf_document(const Drawing& drawing, const Sheet& sheet) {
  std::string bytes;
  const auto append = [](void* sink, const unsigned char* data, unsigned int count) {
    static_cast<std::string*>(sink)->append(data, data + count);
    return CAIRO_STATUS_SUCCESS;
  };
  const double pt_per_px = 1 / sheet.px_per_pt.value();
  const Owned<cairo_surface_t> page(
      cairo_pdf_surface_create_for_stream(append, &bytes, sheet.width_px * pt_per_px,
                                          sheet.height_px * pt_per_px),
      cairo_surface_destroy);
  cairo_pdf_surface_restrict_to_version(page.get(),
                                        CAIRO_PDF_VERSION_1_5);  // the latest that pdfTeX takes by default
  cairo_pdf_surface_set_metadata(page.get(), CAIRO_PDF_METADATA_CREATOR, "kstep");
  const Owned<cairo_t> cairo(cairo_create(page.get()), cairo_destroy);
  cairo_scale(cairo.get(), pt_per_px, pt_per_px);
  cairo_set_line_cap(cairo.get(), CAIRO_LINE_CAP_ROUND);
  cairo_set_line_join(cairo.get(), CAIRO_LINE_JOIN_ROUND);

  PdfWriter writer(cairo.get());
  writer(Drawing::Box{
      {0, 0, static_cast<float>(sheet.width_px), static_cast<float>(sheet.height_px)}, 0, {sheet.ground}});
  for (const Drawing::Shape& shape : drawing.shapes()) std::visit(writer, shape);
  cairo_surface_finish(page.get());
  for (const cairo_status_t status : {cairo_status(cairo.get()), cairo_surface_status(page.get())}) {
    if (status != CAIRO_STATUS_SUCCESS)
      throw MachineError(fmt::format("Cairo cannot write the PDF: {}. Export an SVG instead.",
                                     cairo_status_to_string(status)));
  }
  return bytes;
}

}  // namespace kstep
