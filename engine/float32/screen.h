// A way to the nearest centre that takes half the arithmetic of direct differences, and knows when it is in
// doubt.
//
// A centre c scores (½ - γ)|c|² - x·c, in one chain of fused steps, where γ bounds the relative rounding of
// such a chain. With the γ|c|² taken off beforehand, no centre is nearer than its score says by more than
// γ|x|²/2, however far out it lies. A point that `is_clear` does not pass is settled by the formula of
// formulas.h, so the screen changes no label.
#pragma once

#include <vector>

#include "engine/float32/formulas.h"

namespace kstep {

// Under this many columns, direct differences cost no more.
constexpr uint32_t kLeastScreenedColumns = 5;

KSTEP_HD float chain_rounding(uint32_t d) { return static_cast<float>(d + 4) * 0x1p-24F; }

// Centres in panels of `width`. A panel is a row of constants, then a row for each column. The last panel is
// filled up with centres whose constant is infinite.
struct ScreenView {
  const float* values = nullptr;
  uint32_t k = 0;
  uint32_t d = 0;
  uint32_t width = 0;

  KSTEP_HD const float* panel(uint32_t first_centre) const { return values + size_t{first_centre} * (d + 1); }
  // A centre's constant; its coordinates follow at intervals of `width`.
  KSTEP_HD const float* entry(uint32_t c) const { return panel(c - c % width) + c % width; }

  // Whether direct differences must also find `winner` nearest, given the two lowest scores and |x|².
  KSTEP_HD bool is_clear(uint32_t winner, float best, float second, float squares) const {
    return second - best > 2.02F * chain_rounding(d) * (2 * *entry(winner) + squares + best) + 1e-35F;
  }
};

std::vector<float> screen_panels(const ModelView& centres, uint32_t width);

}  // namespace kstep
