// Updates the label cache and the sums in the very kernel that finds the labels.
#pragma once

#include "engine/backends/cuda/kernels/kmeans/shared_sums.cuh"

namespace kstep::cuda {

// Every thread of a thread block must construct one, and call `finish`.
class LabelUpdater {
 public:
  static constexpr uint32_t kMaxWarps = 8;

  // Of its SharedSums: all columns and the count if they fit, and otherwise none.
  static __host__ __device__ uint32_t width_for(const AtomicSums& sums) {
    return sums.k * (sums.d + 1) <= SharedSums::kMaxCells ? sums.d + 1 : 0;
  }

  __device__ explicit LabelUpdater(const DensePass& pass)
      : pass_(pass), sums_(pass.sums, 0, width_for(pass.sums)) {}

  // Called by the whole warp, with one point for each lane. A point keeps its label if `from` equals `to`.
  __device__ void relabel(uint32_t position, uint32_t from, uint32_t to) {
    const uint32_t changed_lanes = __ballot_sync(kAllLanes, from != to);
    if (changed_lanes == 0) return;
    changed_ += __popc(changed_lanes);
    const uint32_t d = pass_.sums.d;
    if (from != to) {
      pass_.labels[position] = static_cast<uint16_t>(to);
      sums_.move_value(from, to, d, 1);  // the count
    }
    // If many points changed, each lane goes through the d columns of its own. If few did, that would leave
    // most lanes idle. In global memory it would also scatter the atomic adds, where those of neighbouring
    // columns coalesce.
    const bool coalesces = width_for(pass_.sums) == 0 && d >= kLanes;
    if (coalesces || __popc(changed_lanes) * ((d + kLanes - 1) / kLanes) < d / 2) {
      move_points_by_columns(changed_lanes, position, from << 16 | to);
    } else if (from != to) {
      sums_.move_values(pass_, position, from, to, 0, d);
    }
  }

  __device__ void finish() const {
    if (lane() == 0) sums_.global.add_changed(changed_);
    sums_.finish();
  }

 private:
  // The warp takes the points of `lanes` one after another, with a lane for each column. `from_to` holds a
  // point's old label in its high half, and its new one in the low half.
  __device__ void move_points_by_columns(uint32_t lanes, uint32_t position, uint32_t from_to) const {
    const uint32_t d = pass_.sums.d;
    for (uint32_t first = 0; first < d; first += kLanes) {
      const uint32_t j = min(first + lane(), d - 1);
      const float quanta_per_unit = pass_.quanta_per_unit[j];
      const auto value_of_first = [&](uint32_t some) {
        return pass_.points.point(__shfl_sync(kAllLanes, position, lowest_bit(some)))[j * kBlockPoints];
      };
      // It loads the next point's value before it adds this one's, to hide the latency.
      float next = value_of_first(lanes);
      for (uint32_t left = lanes; left != 0;) {
        const uint32_t labels = __shfl_sync(kAllLanes, from_to, lowest_bit(left));
        const float value = next;
        left &= left - 1;
        if (left != 0) next = value_of_first(left);
        if (first + lane() < d) sums_.move_value(labels >> 16, labels & 0xFFFF, j, value * quanta_per_unit);
      }
    }
  }

  const DensePass& pass_;
  SharedSums sums_;
  uint32_t changed_ = 0;  // of the whole warp
};

// Launches a kernel that uses a LabelUpdater in a grid-stride loop. Every thread block pays once for clearing
// and flushing its sums, so the grid is as few whole waves as keep each of them within kMaxPoints.
template <auto kernel, typename... Arguments>
void launch_relabelling(const Stream& stream, uint32_t points_per_thread, const DensePass& pass,
                        Arguments... arguments) {
  const size_t shared = SharedSums::bytes_for(pass.sums.k, LabelUpdater::width_for(pass.sums));
  const size_t wave = resident_threads<kernel>(stream, shared);
  const size_t wave_points = wave * (SharedSums::kMaxPoints / (LabelUpdater::kMaxWarps * kLanes));
  const size_t waves = (pass.points.n + wave_points - 1) / wave_points;
  const size_t threads = std::min((pass.points.n + points_per_thread - 1) / points_per_thread, waves * wave);
  launch_with_shared<kernel>(stream, "assigning points", threads, shared, pass, arguments...);
}

}  // namespace kstep::cuda
