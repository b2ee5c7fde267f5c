// Centroids in groups of neighbours, laid out for measure_group, with how far they have moved.
#pragma once

#include "engine/backends/cpu/vector/rows.h"

namespace kstep::cpu {

class CentroidGroups {
 public:
  // The number of groups depends on k and d alone.
  CentroidGroups(uint32_t k, uint32_t d);

  // Takes new places for the centroids, and measures their drift from the last ones.
  void move_to(const ModelView& centroids, bool regroup);

  size_t size() const { return group_drifts_.size(); }
  size_t group_of(size_t cluster) const { return group_of_[cluster]; }
  // A group's members are in ascending order.
  uint16_t member(size_t group, size_t index) const { return members_[group * width_ + index]; }
  std::span<const float> values(size_t group) const;

  float drift(size_t cluster) const { return drifts_[cluster]; }
  float group_drift(size_t group) const { return group_drifts_[group]; }  // the largest of its members'

 private:
  void form_groups(const ModelView& centroids);
  void pack_group(const ModelView& centroids, size_t group);
  // A group's members and the padding that fills its last vector.
  size_t padded_size(size_t group) const;

  size_t k_;
  size_t d_;
  size_t lanes_ = lane_count();
  size_t width_;  // the members of each group but the last, which is a whole number of vectors
  std::vector<uint16_t> members_;
  std::vector<uint16_t> group_of_;
  std::vector<float> places_;  // k × d
  std::vector<float> drifts_;
  std::vector<float> group_drifts_;
  AlignedFloats values_;
};

}  // namespace kstep::cpu
