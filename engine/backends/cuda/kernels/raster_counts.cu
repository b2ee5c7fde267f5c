// The rasterizer's passes over the points in view: counting them into bins, listing them, picking one, and
// lassoing.
#include "engine/backends/cuda/kernels/common/top_k.cuh"
#include "engine/backends/cuda/kernels/common/warp.cuh"

namespace kstep::cuda {
namespace {

constexpr uint32_t kLevelWarps = 2048;

// Has the warp call visit(position, bin, place) for each position of a block, 8 for each lane. The bin is
// kOutside for padding, and for a point that is filtered out or out of view. All lanes make each call
// together.
template <typename Visit>
__device__ void visit_block(const PointsView& points, size_t block, const BinTransform& transform,
                            const PointFilter& filter, const Visit& visit) {
  const size_t first = block * kBlockPoints + lane();
  const float* point = points.block(block) + lane();
  // Where both axes are plain columns, a loop without branches lets all 16 loads be in flight at once.
  const bool plain = transform.shows_columns();
  GridPoint projected[kLanePoints];
#pragma unroll
  for (uint32_t p = 0; plain && p < kLanePoints; ++p) {
    projected[p] = {transform.to_bins(0, point[transform.columns[0] * kBlockPoints + p * kLanes]),
                    transform.to_bins(1, point[transform.columns[1] * kBlockPoints + p * kLanes])};
  }
#pragma unroll
  for (uint32_t p = 0; !plain && p < kLanePoints; ++p)
    projected[p] = transform.project(points, first + p * kLanes);
  uint32_t bins[kLanePoints];
#pragma unroll
  for (uint32_t p = 0; p < kLanePoints; ++p) {
    bins[p] = first + p * kLanes < points.n ? transform.bin(projected[p]) : BinTransform::kOutside;
    if (bins[p] == BinTransform::kOutside) continue;
    const bool masked = !filter.only.holds_all && !filter.only.holds(points.id(first + p * kLanes));
    if (masked || filter.hiding.hides(point + p * kLanes, kBlockPoints)) bins[p] = BinTransform::kOutside;
  }
#pragma unroll
  for (uint32_t p = 0; p < kLanePoints; ++p) visit(first + p * kLanes, bins[p], projected[p]);
}

// visit_view needs a warp for each group of tiles or, without tiles, for each block.
LongWork work_for_view(const PointsView& points, const TilesView& tiles, const PointFilter& filter) {
  const size_t blocks_per_warp = tiles.leaves != nullptr ? kGroupLeaves : 1;
  return {.threads = (points.blocks() + blocks_per_warp - 1) / blocks_per_warp * kLanes,
          .multiply_adds = blocks_per_warp * kLanePoints * multiply_adds_of(filter.hiding.model)};
}

// Calls visit_block for each of this warp's blocks that may be in view. With tiles, the warp first culls its
// group, and then each lane culls one leaf. Every lane also calls handle_whole(in_view, leaf, box), which
// returns true if it has dealt with that leaf without its points.
template <typename HandleWhole, typename Visit>
__device__ void visit_view(size_t first_thread, const PointsView& points, const TilesView& tiles,
                           const BinTransform& transform, const PointFilter& filter,
                           const HandleWhole& handle_whole, const Visit& visit) {
  const size_t warp = first_thread / kLanes + warp_index();
  const size_t first = warp * (tiles.leaves != nullptr ? kGroupLeaves : 1);
  if (first >= points.blocks()) return;
  uint32_t to_visit = 1;  // a bit for each block from `first` on
  if (tiles.leaves != nullptr) {
    if (transform.culls(tiles.groups[warp].box)) return;
    const size_t leaf = min(first + lane(), points.blocks() - 1);
    const Box box = tiles.leaves[leaf].box;
    const bool in_view = leaf == first + lane() && !transform.culls(box);
    to_visit = __ballot_sync(kAllLanes, !handle_whole(in_view, leaf, box) && in_view);
  }
  for (; to_visit != 0; to_visit &= to_visit - 1)
    visit_block(points, first + lowest_bit(to_visit), transform, filter, visit);
}

struct NeverWhole {
  __device__ bool operator()(bool, size_t, const Box&) const { return false; }
};

// Counts the points into bins. A full leaf that falls into a single bin is counted without reading its
// points, which makes a zoomed-out view of tiles cheap. Sorted neighbours often share a bin, so the atomics
// are aggregated.
__global__ void count_kernel(size_t first_thread, PointsView points, TilesView tiles, BinTransform transform,
                             PointFilter filter, uint32_t* counts, uint32_t* representatives) {
  const auto handle_whole = [&](bool in_view, size_t leaf, const Box& box) {
    const uint32_t bin = in_view && representatives == nullptr && filter.only.holds_all
                             ? transform.bin_containing(box)
                             : BinTransform::kOutside;
    const bool whole = bin != BinTransform::kOutside && points.count_in(leaf) == kBlockPoints;
    add_aggregated(counts, whole ? bin : BinTransform::kOutside, whole, kBlockPoints);
    return whole;
  };
  visit_view(first_thread, points, tiles, transform, filter, handle_whole,
             [&](size_t i, uint32_t bin, GridPoint) {
               add_aggregated(counts, bin, bin != BinTransform::kOutside);
               if (representatives == nullptr || bin == BinTransform::kOutside) return;
               const uint32_t shuffled = shuffle(static_cast<uint32_t>(i));
               if (shuffled < representatives[bin]) atomicMin(representatives + bin, shuffled);
             });
}

// A histogram of the bins' density levels, in a grid-stride loop with a lane for each bin.
__global__ void levels_kernel(const uint32_t* counts, size_t bins, unsigned long long* histogram) {
  if (warp_index() >= kLevelWarps) return;
  unsigned long long points = 0;
  for (size_t first = warp_index() * kLanes; first < bins; first += kLevelWarps * kLanes) {
    const uint32_t count = first + lane() < bins ? counts[first + lane()] : 0;
    points += count;
    add_aggregated(histogram, density_level_of(count), count > 0);
  }
  points = warp_sum(points);
  if (lane() == 0) atomicAdd(histogram, points);
}

// A thread for each bin.
__global__ void occupied_kernel(const uint32_t* counts, size_t bins, uint32_t* next, uint32_t* list) {
  const size_t bin = thread_index();
  append_aggregated(list, next, static_cast<uint32_t>(bin), bin < bins && counts[bin] > 0);
}

// Appends each point in view to a list. There are at most kMaxSprites, so one atomic counter is fast enough.
__global__ void list_kernel(size_t first_thread, PointsView points, TilesView tiles, BinTransform transform,
                            PointFilter filter, uint32_t* next, uint32_t* shuffled, uint32_t* positions) {
  visit_view(first_thread, points, tiles, transform, filter, NeverWhole(),
             [&](size_t i, uint32_t bin, GridPoint) {
               if (bin == BinTransform::kOutside) return;
               const uint32_t slot = atomicAdd(next, 1);
               shuffled[slot] = shuffle(points.id(i));
               positions[slot] = static_cast<uint32_t>(i);
             });
}

// Finds the point in view that is nearest to the middle.
__global__ void pick_kernel(size_t first_thread, PointsView points, TilesView tiles, BinTransform transform,
                            PointFilter filter, DeviceTopK best) {
  visit_view(first_thread, points, tiles, transform, filter, NeverWhole(),
             [&](size_t i, uint32_t bin, GridPoint) {
               if (bin != BinTransform::kOutside) offer(best, transform.pick_key(points, i));
             });
}

// Where the points are in the dataset's order, a warp's 32 points share a word, which one lane writes.
__global__ void within_kernel(size_t first_thread, PointsView points, TilesView tiles, BinTransform transform,
                              PointFilter filter, OutlineView outline, uint32_t* bits) {
  visit_view(first_thread, points, tiles, transform, filter, NeverWhole(),
             [&](size_t i, uint32_t bin, GridPoint at) {
               const bool inside = bin != BinTransform::kOutside && outline.contains(at);
               if (points.ids == nullptr) {
                 const uint32_t word = __ballot_sync(kAllLanes, inside);
                 if (lane() == 0 && word != 0) bits[i / kLanes] = word;
               } else if (inside) {
                 atomicOr(bits + points.ids[i] / 32, 1U << (points.ids[i] % 32));
               }
             });
}

}  // namespace

void count_bins(const Stream& stream, PointsView points, TilesView tiles, const BinTransform& transform,
                const PointFilter& filter, uint32_t* counts, uint32_t* representatives) {
  launch_in_parts<count_kernel>(stream, "binning points", work_for_view(points, tiles, filter), points, tiles,
                                transform, filter, counts, representatives);
}

void count_levels(const Stream& stream, const uint32_t* counts, size_t bins, unsigned long long* histogram) {
  launch<levels_kernel>(stream, "measuring density", kLevelWarps * kLanes, counts, bins, histogram);
}

void list_occupied(const Stream& stream, const uint32_t* counts, size_t bins, uint32_t* next,
                   uint32_t* list) {
  launch<occupied_kernel>(stream, "listing bins", bins, counts, bins, next, list);
}

void list_visible(const Stream& stream, PointsView points, TilesView tiles, const BinTransform& transform,
                  const PointFilter& filter, uint32_t* next, uint32_t* shuffled, uint32_t* positions) {
  launch_in_parts<list_kernel>(stream, "listing points in view", work_for_view(points, tiles, filter), points,
                               tiles, transform, filter, next, shuffled, positions);
}

void pick_point(const Stream& stream, PointsView points, TilesView tiles, const BinTransform& transform,
                const PointFilter& filter, const DeviceTopK& best) {
  launch_in_parts<pick_kernel>(stream, "picking a point", work_for_view(points, tiles, filter), points, tiles,
                               transform, filter, best);
}

void flag_within(const Stream& stream, PointsView points, TilesView tiles, const BinTransform& transform,
                 const PointFilter& filter, OutlineView outline, uint32_t* bits) {
  launch_in_parts<within_kernel>(stream, "selecting points", work_for_view(points, tiles, filter), points,
                                 tiles, transform, filter, outline, bits);
}

}  // namespace kstep::cuda
