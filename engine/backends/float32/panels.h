// A mixture laid out so that kernels can whiten several rows at once, from aligned and contiguous weights.
//
// The rows of the whitening matrix W are cut into *panels* of `height` rows. d is padded to whole panels with
// zeros, which change no bit of a score. A component's record is
//
//   | log_norm, 3 unused | mean[padded] | bias[padded] | weights |
//
// In the diagonal form the weights are W's diagonal. In the full form each panel is stored column by column,
// as far as the diagonal. For a height of 2 and d = 4:
//
//       | a . . . |  panel 0
//   W = | b c . . |                weights = | a b  0 c | d g  e h  f i  0 j |
//       | d e f . |  panel 1                   panel 0    panel 1
//       | g h i j |
#pragma once

#include <vector>

#include "engine/backends/float32/formulas.h"

namespace kstep {

struct PanelsView {
  ModelView model;  // whose values are the records described above
  uint32_t height = 0;

  KSTEP_HD bool full() const { return model.form == ModelView::Form::full; }
  KSTEP_HD uint32_t padded() const { return (model.d + height - 1) / height * height; }
  KSTEP_HD const float* record(uint32_t c) const { return model.values + size_t{c} * record_size(); }
  KSTEP_HD uint32_t record_size() const { return weights_at(padded()); }

  // Indices within a record.
  static constexpr uint32_t kLogNormAt = 0;
  static constexpr uint32_t kMeanAt = 4;
  KSTEP_HD uint32_t bias_at() const { return kMeanAt + padded(); }
  // Of the panel that begins with `first_row`.
  KSTEP_HD uint32_t weights_at(uint32_t first_row) const {
    return kMeanAt + 2 * padded() + (full() ? height * height * triangle(first_row / height) : first_row);
  }
};

// The records of all components.
std::vector<float> mixture_panels(const ModelView& model, uint32_t height);

}  // namespace kstep
