// How a figure with a size on paper, and type of a size in points, is drawn in pixels.
#include "app/canvas/export/print_format.h"

#include <fmt/format.h>

#include "engine/base/errors.h"
#include "engine/base/text.h"

namespace kstep {
namespace {

constexpr double kPointsPerScreenPixel = 0.75;  // as in CSS
constexpr PrintSize kUsualFigure{15 * kPointsPerCm, 10 * kPointsPerCm};
constexpr PrintSize kUsualSlide{32 * kPointsPerCm, 18 * kPointsPerCm};
constexpr double kUsualFontPt = 8;
constexpr double kSmallestChosenFontPt = 5;
constexpr double kPxPerPt = 300.0 / 72;
constexpr double kMostPrintedPixels = 24e6;  // a poster is drawn at less than 300 dpi

// The overlay's fonts have a whole number of pixels from ascent to descent, which is this many ems.
constexpr double kEmsPerLine = 1.21;

// In the design's pixels.
constexpr double kTickFontOfPlot = 14;
constexpr double kTickFontOfChart = 13;
constexpr Vec2 kAxes{92, 52};          // the room around all the panels
constexpr Vec2 kLeastPanel{70, 70};    // with its caption
constexpr Vec2 kRoomyPanel{130, 120};  // the same, with room for a few ticks
constexpr Vec2 kLargestFigure{820, 540};
constexpr Vec2 kSlide{820, 615};

PrintSize paper_for(const RenderRequest& request, const PrintContent& content) {
  if (request.print_size) return *request.print_size;
  if (request.size)
    return {request.size->width * kPointsPerScreenPixel, request.size->height * kPointsPerScreenPixel};
  return content.is_slide ? kUsualSlide : kUsualFigure;
}

// The largest size of one of the design's pixels, in points, at which `design` fits on the paper.
double fitting(Vec2 design, const PrintSize& paper) {
  return std::min(paper.width_pt / design.x, paper.height_pt / design.y);
}

Vec2 grid_of(Vec2 panel, size_t panels, size_t columns) {
  const size_t rows = (panels + columns - 1) / columns;
  return kAxes + Vec2{panel.x * static_cast<double>(columns), panel.y * static_cast<double>(rows)};
}

size_t best_columns(size_t panels, const PrintSize& paper) {
  const auto room_with = [&](size_t columns) {
    return fitting(grid_of(kRoomyPanel, panels, columns), paper);
  };
  size_t best = 1;
  for (size_t columns = 2; columns <= panels; ++columns)
    best = room_with(columns) > room_with(best) ? columns : best;
  return best;
}

}  // namespace

PrintFormat print_format_for(const RenderRequest& request, const PrintContent& content) {
  const PrintSize paper = paper_for(request, content);
  const size_t columns = best_columns(content.panels, paper);
  const double tick_font = request.figure.chart ? kTickFontOfChart : kTickFontOfPlot;
  const auto font_pt_to_fit = [&](Vec2 design) { return fitting(design, paper) * tick_font / kEmsPerLine; };

  // Unless it is given, the type grows on a poster and shrinks in a crowded grid.
  const double usual_pt = std::min(
      std::max(kUsualFontPt, font_pt_to_fit(kLargestFigure)),
      std::max(kSmallestChosenFontPt, font_pt_to_fit(grid_of(kRoomyPanel, content.panels, columns))));
  const double font_pt = request.font_size_pt.value_or(content.is_slide ? font_pt_to_fit(kSlide) : usual_pt);
  if (font_pt > font_pt_to_fit(grid_of(kLeastPanel, content.panels, columns))) {
    throw InputError(
        fmt::format("type of {:.3g} pt leaves no room for {} in {:.3g} × {:.3g} cm. Choose a larger --size "
                    "or a smaller --font-size.",
                    font_pt, counted(content.panels, "panel"), paper.width_pt / kPointsPerCm,
                    paper.height_pt / kPointsPerCm));
  }

  // A PNG keeps its resolution. That of a vector file gives way a little, so that its type is exact.
  double px_per_pt = std::min(kPxPerPt, std::sqrt(kMostPrintedPixels / (paper.width_pt * paper.height_pt)));
  const double font_px = std::round(font_pt * px_per_pt * kEmsPerLine);
  if (request.format != RenderRequest::Format::png) px_per_pt = font_px / kEmsPerLine / font_pt;
  const auto pixels = [&](double points) { return static_cast<int>(std::lround(points * px_per_pt)); };
  return {.paper = paper,
          .px_per_pt = px_per_pt,
          .pixels = {pixels(paper.width_pt), pixels(paper.height_pt)},
          .scale = static_cast<float>(font_px / tick_font),
          .columns = columns};
}

}  // namespace kstep
