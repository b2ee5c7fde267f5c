// Draws the curves, the vertical axes and the legend of a ColumnFigure.
#include "app/canvas/gui/column_drawing.h"

#include "app/canvas/gui/rich_text_drawing.h"
#include "app/scene/layers/column_figure.h"

namespace kstep {
namespace {

// In the design's pixels.
constexpr float kCurveWidth = 2.4F;
constexpr float kSumWidth = 1.8F;

constexpr size_t kWordings = 3;

void draw_band_curves(const Pen& pen, const Scene& scene, const ColumnFigure::Band& band,
                      const std::optional<ColumnFigure::Curve>& sum) {
  const float thinning = scene.scale / pen.scale * (band.curves.size() > 10 ? 0.6F : 1);
  pen.begin_clip({band.area.left, band.area.top, band.area.right, band.area.bottom + pen.px(1)});
  for (const ColumnFigure::Curve& curve : band.curves)
    pen.polyline(curve.points, curve.colour, kCurveWidth * thinning);
  if (sum) pen.polyline(sum->points, sum->colour, kSumWidth * scene.scale / pen.scale);
  pen.end_clip();
}

void draw_band_axis(const Pen& pen, const ColumnFigure::Band& band, const std::string& short_title) {
  for (const Tick& tick : band.ticks) {
    pen.text(Font::small, {band.area.left - pen.px(8), band.px_of(tick.coordinate)}, {1, 0.5F},
             pen.theme.secondary_text, tick.label);
  }
  const auto fits = [&](Font font) {
    return pen.measure(font, band.title).x <= band.area.height() + pen.px(24);
  };
  const Font font = fits(Font::body) ? Font::body : Font::small;
  pen.vertical_text(font, {pen.px(20), band.area.middle().y}, pen.theme.text,
                    fits(font) ? band.title : short_title);
}

// One entry of the legend: a swatch that is divided among some colours, and what it stands for.
struct LegendEntry {
  std::vector<Colour> colours;
  float height;                              // of the swatch, in the design's pixels
  std::array<const char*, kWordings> texts;  // ever shorter
};

std::vector<LegendEntry> legend_entries(const Pen& pen, const ColumnFigure& figure) {
  constexpr size_t kMostColours = 4;
  std::vector<Colour> colours;
  for (const ColumnFigure::Curve& curve : figure.density.curves) {
    if (colours.size() < kMostColours) colours.push_back(curve.colour);
  }
  std::vector<Colour> bars;
  for (const ColumnFigure::Bar& bar : figure.bars) {
    if (bar.colour && bars.size() < kMostColours &&
        (bars.empty() || bars.back() != bar.colour->faded(ColumnFigure::kClusterBarOpacity)))
      bars.push_back(bar.colour->faded(ColumnFigure::kClusterBarOpacity));
  }
  std::vector<LegendEntry> entries;
  if (bars.empty()) {
    entries.push_back(
        {{pen.theme.unassigned.faded(ColumnFigure::kPlainBarOpacity)}, 11, {"Histogram", "Data", "Data"}});
  } else {
    entries.push_back({bars, 11, {"Histogram, coloured by cluster", "Histogram", "Data"}});
  }
  if (!colours.empty() && figure.sum)
    entries.push_back({colours,
                       3,
                       {"Components $\\pi_j N(x | \\mu_j, \\sigma_j^2)$",
                        "$\\pi_j N(x | \\mu_j, \\sigma_j^2)$", "$\\pi_j N_j$"}});
  if (!colours.empty() && !figure.sum)
    entries.push_back({colours, 3, {"$N(x | \\mu, \\sigma^2)$", "Gaussian", "Gaussian"}});
  if (figure.sum) entries.push_back({{figure.sum->colour}, 2, {"Their sum $p(x)$", "Sum", "Sum"}});
  return entries;
}

// It takes the longest wording that fits, and is left out if none does.
void draw_column_legend(const Pen& pen, const ColumnFigure& figure) {
  const Rect& row = figure.legend;
  if (row.height() == 0) return;
  const std::vector<LegendEntry> entries = legend_entries(pen, figure);
  for (size_t wording = 0; wording < kWordings; ++wording) {
    const bool is_tight = wording + 1 == kWordings;
    const float swatch = pen.px(is_tight ? 12 : 22);
    const float gap = pen.px(is_tight ? 7 : 14);  // after an entry
    const auto text_of = [&](const LegendEntry& entry) { return parse_rich_text(entry.texts.at(wording)); };
    const auto size_of = [&](const LegendEntry& entry) {
      return measure_rich_text(pen, Font::small, text_of(entry));
    };
    const auto width_of = [&](const LegendEntry& entry) {
      return swatch + pen.px(5) + gap + static_cast<float>(size_of(entry).x);
    };
    float left = row.right;
    for (const LegendEntry& entry : entries) left -= width_of(entry);
    if (left < row.left + pen.px(4)) continue;
    const auto y = static_cast<float>(std::round(row.middle().y)) + pen.px(1);
    // Borders between clusters would otherwise run through the words.
    pen.box({left - gap / 2, row.top + pen.px(3), row.right - gap / 2, row.bottom}, pen.theme.canvas, 4);
    for (const LegendEntry& entry : entries) {
      const float part = swatch / static_cast<float>(entry.colours.size());
      const float top = y - pen.px(entry.height / 2);
      for (size_t i = 0; i < entry.colours.size(); ++i) {
        const float from = left + part * static_cast<float>(i);
        pen.box({from, top, from + part, top + pen.px(entry.height)}, entry.colours[i]);
      }
      draw_rich_text(pen, Font::small, {left + swatch + pen.px(5), y - size_of(entry).y / 2},
                     pen.theme.secondary_text, text_of(entry));
      left += width_of(entry);
    }
    return;
  }
}

}  // namespace

void draw_column_curves(const Pen& pen, const Scene& scene) {
  if (!scene.column_figure) return;
  const ColumnFigure& figure = *scene.column_figure;
  const Rect& area = figure.density.area;
  pen.box({area.left, area.bottom, area.right, area.bottom + pen.px(1)}, pen.theme.secondary_text);
  draw_band_curves(pen, scene, figure.density, figure.sum);
  if (figure.responsibilities) draw_band_curves(pen, scene, *figure.responsibilities, std::nullopt);
}

void draw_column_axes(const Pen& pen, const Scene& scene, bool with_ticks) {
  const ColumnFigure& figure = *scene.column_figure;
  const Rect& plot = scene.camera.plot_px;
  if (const std::optional<ColumnFigure::Band>& band = figure.responsibilities) {
    // The gap between the bands covers the grid and the cells, which run through the whole plot.
    pen.box({plot.left, band->area.bottom, plot.right, figure.legend.top}, pen.theme.canvas);
    pen.frame(band->area.grown(1), pen.theme.border);
    if (with_ticks) draw_band_axis(pen, *band, "resp.");
  }
  pen.frame(Rect{plot.left, figure.legend.top, plot.right, plot.bottom}.grown(1), pen.theme.border);
  if (with_ticks) draw_band_axis(pen, figure.density, figure.density.title);
  if (with_ticks) draw_column_legend(pen, figure);
}

}  // namespace kstep
