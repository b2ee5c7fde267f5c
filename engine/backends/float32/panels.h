// A mixture laid out so that kernels can whiten several rows at once, from aligned and contiguous weights.
//
// The rows of a whitening are cut into panels of `height`, and padded with zeros, which change no bit of a
// score. A component's record is
//   log_norm and three spare floats, mean[padded], bias[padded], weights
// A diagonal form has `padded` weights. A full one has, for each panel, its columns as far as the diagonal.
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

  // Places within a record.
  static constexpr uint32_t kMeanAt = 4;
  KSTEP_HD uint32_t bias_at() const { return kMeanAt + padded(); }
  KSTEP_HD uint32_t weights_at(uint32_t first_row) const {
    return kMeanAt + 2 * padded() + (full() ? height * height * triangle(first_row / height) : first_row);
  }
};

std::vector<float> mixture_panels(const ModelView& model, uint32_t height);

}  // namespace kstep
