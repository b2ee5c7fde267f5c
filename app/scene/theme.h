// The colours of everything: one source for Qt, Dear ImGui and the shaders.
#pragma once

#include <cstdint>
#include <vector>

#include "app/view/view.h"

namespace kstep {

// sRGB, not premultiplied.
struct Colour {
  uint8_t r = 0, g = 0, b = 0, a = 255;

  static constexpr Colour hex(uint32_t rgb) {
    return {static_cast<uint8_t>(rgb >> 16), static_cast<uint8_t>(rgb >> 8), static_cast<uint8_t>(rgb)};
  }
  Colour faded(float opacity) const {
    return {r, g, b, static_cast<uint8_t>(static_cast<float>(a) * opacity)};
  }
  Colour towards(Colour other, float fraction) const;
  bool operator==(const Colour&) const = default;
};

// The usual colours repeat after this many clusters.
constexpr size_t kPaletteSize = 64;

struct Theme {
  Colour canvas, panel, border, text, secondary_text;
  Colour accent, warning;
  Colour unassigned;
  std::array<Colour, 3> ramp;         // for a quantity: low, middle and high, ever farther from the canvas
  std::vector<Colour> palette;        // its size is a power of two, and at least kPaletteSize
  std::vector<Colour> class_palette;  // for the levels of a column, so that they are not taken for clusters

  Colour cluster(size_t c) const { return palette[c % palette.size()]; }
  Colour class_colour(size_t level) const { return class_palette[level % kPaletteSize]; }
  Colour on_ramp(float fraction) const {
    return fraction < 0.5F ? ramp[0].towards(ramp[1], 2 * fraction)
                           : ramp[1].towards(ramp[2], 2 * fraction - 1);
  }
  bool operator==(const Theme&) const = default;
};

const Theme& theme_of(ThemeKind kind);

// Black or white, whichever reads better.
Colour text_colour_on(Colour background);

}  // namespace kstep
