// What the commands `render` and `copy` ask for.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "app/view/view.h"

namespace kstep {

struct Size {
  int width = 0;
  int height = 0;
};

constexpr double kPointsPerCm = 72 / 2.54;

// From "1920x1080".
Size parse_size(const std::string& text);

// The size of a printed figure, in points of 1/72 inch.
struct PrintSize {
  double width_pt = 0;
  double height_pt = 0;
};

// What makes a picture a figure for a report.
struct FigureOptions {
  std::optional<std::string> title;  // in place of the step's caption. An empty one leaves no caption at all
  bool legend = false;               // of the clusters' colours, names and sizes
  std::optional<ChartKind> chart;    // it is drawn alone, in place of the plot

  bool any() const { return title || legend || chart; }
};

constexpr size_t kLongestTitle = 200;  // in characters

// The text without the blanks around it. Throws if it is too long for a figure's title.
std::string parse_title(std::string_view text);

// A request made with no arguments copies the shown step to the clipboard.
struct RenderRequest {
  enum class Format { png, svg, pdf, html, clip, clipboard };
  // Positions that are known only when the request is carried out.
  static constexpr size_t kEnd = SIZE_MAX;
  static constexpr size_t kHere = SIZE_MAX - 1;

  Format format = Format::clipboard;
  std::string path;
  std::optional<Size> size;             // or else that of the screen
  std::optional<PrintSize> print_size;  // in place of `size`
  std::optional<double> font_size_pt;   // of the numbers on the axes
  std::optional<ThemeKind> theme;       // or else light in print, and otherwise that of the screen
  std::optional<bool> panel_letters;    // in a grid; or else as suits the format
  // Ranges of half-steps, each with its first and its last. Several half-steps make a grid, or the extent of
  // a clip.
  std::vector<std::array<size_t, 2>> steps{{kHere, kHere}};
  FigureOptions figure;

  // Whether it has a size on paper.
  bool is_print() const { return format == Format::pdf || print_size || font_size_pt; }
};

// The options of `render` that say how it looks, as they were typed. An empty one was not given.
struct LookOptions {
  std::string size;  // "1920x1080", or with a unit as in "15x10cm"
  std::string font_size;
  std::string letters;
  std::string theme;
};

// Throws if an option is wrong, or does not suit the request's format.
void apply_look(RenderRequest& request, const LookOptions& look);

bool is_clip_path(const std::string& path);

// The path's ending gives the format. `steps` is a list such as "0,2..4,end"; an empty one means the shown
// step, or the whole run for a clip or a web page. Throws if either makes no sense.
RenderRequest render_request_for(const std::string& path, const std::string& steps);

}  // namespace kstep
