// Lays a mixture out in panels.
#include "engine/backends/float32/panels.h"

#include <algorithm>

namespace kstep {

std::vector<float> mixture_panels(const ModelView& model, uint32_t height) {
  const PanelsView shape{model, height};
  std::vector<float> values(size_t{model.k} * shape.record_size());
  for (uint32_t c = 0; c < model.k; ++c) {
    float* record = &values[size_t{c} * shape.record_size()];
    record[PanelsView::kLogNormAt] = model.log_norm(c);
    std::copy_n(model.mean(c), model.d, record + PanelsView::kMeanAt);
    std::copy_n(model.bias(c), model.d, record + shape.bias_at());
    const float* weight = model.whitening(c);
    for (uint32_t i = 0; i < model.d; ++i) {
      float* row = record + shape.weights_at(i - i % height) + i % height;
      for (size_t j = 0; j <= (shape.full() ? i : 0); ++j) row[j * height] = *weight++;
    }
  }
  return values;
}

}  // namespace kstep
