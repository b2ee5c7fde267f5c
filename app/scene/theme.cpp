// The two themes, and the extension of their ten cluster colours.
#include "app/scene/theme.h"

#include <algorithm>
#include <cmath>

namespace kstep {
namespace {

using Lab = std::array<double, 3>;

// Björn Ottosson's OKLab, in which equal distances look equally different.
Lab oklab(Colour colour) {
  const auto linear = [](uint8_t channel) {
    const double v = channel / 255.0;
    return v <= 0.04045 ? v / 12.92 : std::pow((v + 0.055) / 1.055, 2.4);
  };
  const double r = linear(colour.r);
  const double g = linear(colour.g);
  const double b = linear(colour.b);
  const double l = std::cbrt(0.4122214708 * r + 0.5363325363 * g + 0.0514459929 * b);
  const double m = std::cbrt(0.2119034982 * r + 0.6806995451 * g + 0.1073969566 * b);
  const double s = std::cbrt(0.0883024619 * r + 0.2817188376 * g + 0.6299787005 * b);
  return {0.2104542553 * l + 0.7936177850 * m - 0.0040720468 * s,
          1.9779984951 * l - 2.4285922050 * m + 0.4505937099 * s,
          0.0259040371 * l + 0.7827717662 * m - 0.8086757660 * s};
}

// Adds the colour that is farthest from all so far, again and again. The choice is among colours of the given
// lightness that are neither grey, which means "unsure", nor garish.
std::vector<Colour> extended(const std::vector<uint32_t>& first, double least_lightness,
                             double most_lightness) {
  struct Candidate {
    Colour colour;
    Lab lab;
    double gap = INFINITY;
  };
  std::vector<Candidate> candidates;
  for (uint32_t i = 0; i < 16 * 16 * 16; ++i) {
    const Colour colour = Colour::hex((i / 256 << 16 | i / 16 % 16 << 8 | i % 16) * 17);
    const Lab lab = oklab(colour);
    const double chroma = std::hypot(lab[1], lab[2]);
    if (lab[0] >= least_lightness && lab[0] <= most_lightness && chroma > 0.07 && chroma < 0.19) {
      candidates.push_back({colour, lab});
    }
  }
  std::vector<Colour> palette;
  while (palette.size() < kPaletteSize) {
    palette.push_back(palette.size() < first.size()
                          ? Colour::hex(first[palette.size()])
                          : std::ranges::max_element(candidates, {}, &Candidate::gap)->colour);
    const Lab added = oklab(palette.back());
    for (Candidate& c : candidates) c.gap = std::min(c.gap, squared_distance(c.lab, added));
  }
  return palette;
}

}  // namespace

Colour Colour::towards(Colour other, float fraction) const {
  const auto mix = [&](float from, float to) {
    return static_cast<uint8_t>(std::lround(std::lerp(from, to, fraction)));
  };
  return {mix(r, other.r), mix(g, other.g), mix(b, other.b), mix(a, other.a)};
}

const Theme& theme_of(ThemeKind kind) {
  const auto hex = Colour::hex;
  static const Theme dark{.canvas = hex(0x101318),
                          .panel = hex(0x181C23),
                          .border = hex(0x2A303A),
                          .text = hex(0xE8EAEE),
                          .secondary_text = hex(0x9AA3B0),
                          .accent = hex(0x6CA8F4),
                          .warning = hex(0xF4B860),
                          .unassigned = hex(0x788190),
                          .ramp = {hex(0x5058A8), hex(0x28A8A0), hex(0xFCE868)},
                          .palette = extended({0x006CD8, 0xFCCC9C, 0x00B484, 0xF090CC, 0xB49000, 0x9C84FC,
                                               0xC03C3C, 0x84F0FC, 0xA8CC30, 0x846090},
                                              0.55, 0.9),
                          .class_palette = extended({0xF4884C, 0x58C0EC, 0xECDC50, 0xC474DC, 0x5CCC8C,
                                                     0xF06488, 0x7484F8, 0xC8AC94, 0x249494, 0xDCF4C0},
                                                    0.55, 0.9)};
  static const Theme light{.canvas = hex(0xFFFFFF),
                           .panel = hex(0xF3F4F6),
                           .border = hex(0xB8BEC8),
                           .text = hex(0x14171C),
                           .secondary_text = hex(0x4A5260),
                           .accent = hex(0x1C5CC8),
                           .warning = hex(0xA04C00),
                           .unassigned = hex(0x9CA3AF),
                           .ramp = {hex(0xD8D090), hex(0x249C94), hex(0x30145C)},
                           .palette = extended({0x00309C, 0xF06C18, 0x006C54, 0xC03078, 0x6C5400, 0x8454CC,
                                                0x78000C, 0x189CC0, 0x849C60, 0x543060},
                                               0.38, 0.72),
                           .class_palette = extended({0xE05818, 0x2088CC, 0xB09C00, 0x9C38B4, 0x28A05C,
                                                      0xE04C80, 0x4448C0, 0x805838, 0x006068, 0x4C6800},
                                                     0.38, 0.72)};
  return kind == ThemeKind::dark ? dark : light;
}

Colour text_colour_on(Colour background) {
  return Colour::hex(oklab(background)[0] > 0.63 ? 0x101318 : 0xFFFFFF);
}

}  // namespace kstep
