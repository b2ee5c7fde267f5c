// Lays centres out for the screen.
#include "engine/float32/screen.h"

namespace kstep {

std::vector<float> screen_panels(const ModelView& centres, uint32_t width) {
  const size_t padded = size_t{(centres.k + width - 1) / width} * width;
  std::vector<float> values(padded * (centres.d + 1));
  const ScreenView view{values.data(), centres.k, centres.d, width};
  for (uint32_t c = 0; c < padded; ++c) {
    float* entry = &values[view.entry(c) - view.values];
    double squares = c < centres.k ? 0 : INFINITY;
    for (size_t j = 0; c < centres.k && j < centres.d; ++j) {
      entry[(j + 1) * width] = centres.mean(c)[j];
      squares += double{centres.mean(c)[j]} * centres.mean(c)[j];
    }
    *entry = static_cast<float>((0.5 - chain_rounding(centres.d)) * squares);
  }
  return values;
}

}  // namespace kstep
