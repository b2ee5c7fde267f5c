// GPU memory for the two models that one pass can need.
#pragma once

#include "engine/backends/cuda/kernels.h"
#include "engine/backends/float32/packed_model.h"

namespace kstep::cuda {

class ModelSlots {
 public:
  // It replaces what was in the slot.
  ModelView upload(int slot, const PackedModel& model, const Stream& stream) {
    ModelView view = model.view_at(values_[slot].upload(model.values(), stream));
    if (suits_labelling_by_warp(view))
      view.by_columns = by_columns_[slot].upload(centroids_by_columns(model.view()), stream);
    return view;
  }

 private:
  DeviceArray<float> values_[2];
  DeviceArray<float> by_columns_[2];
};

}  // namespace kstep::cuda
