// Writes a vector picture as a PDF of one page, through Cairo.
#include "app/canvas/export/pdf.h"

#include <cairo-pdf.h>
#include <fmt/format.h>

#include <cstring>
#include <numbers>

#include "app/canvas/text/shaped_line.h"
#include "engine/base/errors.h"
#include "engine/base/owned.h"

namespace kstep {
namespace {

using std::numbers::pi;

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

  void operator()(const Drawing::Text& text) const {
    cairo_save(cairo_);
    cairo_translate(cairo_, text.baseline.x, text.baseline.y);
    if (text.vertical) cairo_rotate(cairo_, -pi / 2);
    const ShapedLine line(text.words, text.type);
    cairo_translate(cairo_, -text.anchor * line.width_px(), 0);
    use(text.colour);
    line.draw(cairo_);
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

  const PdfWriter writer(cairo.get());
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
