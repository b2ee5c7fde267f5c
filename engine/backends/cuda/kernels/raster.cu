// Bins the points of a viewport, and gives bins or sprites their marks.
#include "engine/backends/cuda/kernels/warp.cuh"

namespace kstep::cuda {
namespace {

constexpr uint32_t kLevelWarps = 2048;

// Has the warp call visit(position, bin) for each point of a block; the bin is kOutside for one not in view.
template <typename Visit>
__device__ void visit_block(const PointsView& points, size_t block, const BinTransform& lens,
                            const ShadeParams& hidden_filter, const Visit& visit) {
  const size_t first = block * kBlockPoints + lane();
  const float* point = points.block(block) + lane();
  // With two plain columns, all the loads can be under way at once.
  const bool plain = lens.columns[0] >= 0 && lens.columns[1] >= 0;
  Spot spots[kLanePoints];
#pragma unroll
  for (uint32_t p = 0; plain && p < kLanePoints; ++p) {
    spots[p] = {lens.along(0, point[lens.columns[0] * kBlockPoints + p * kLanes]),
                lens.along(1, point[lens.columns[1] * kBlockPoints + p * kLanes])};
  }
#pragma unroll
  for (uint32_t p = 0; !plain && p < kLanePoints; ++p) spots[p] = lens.spot(points, first + p * kLanes);
  uint32_t bins[kLanePoints];
#pragma unroll
  for (uint32_t p = 0; p < kLanePoints; ++p) {
    bins[p] = first + p * kLanes < points.n ? lens.bin(spots[p]) : BinTransform::kOutside;
    if (bins[p] != BinTransform::kOutside && hidden_filter.hides(point + p * kLanes, kBlockPoints))
      bins[p] = BinTransform::kOutside;
  }
#pragma unroll
  for (uint32_t p = 0; p < kLanePoints; ++p) visit(first + p * kLanes, bins[p]);
}

// A warp takes a group of tiles, a lane to each leaf, or else a single block.
size_t threads_for_view(const PointsView& points, const TilesView& tiles) {
  return (tiles.leaves != nullptr ? groups_for(points.n) : points.blocks()) * kLanes;
}

// Calls visit_block for this warp's blocks in view. First every lane calls takes_whole(in view, leaf, box),
// which returns whether it has dealt with that leaf.
template <typename TakesWhole, typename Visit>
__device__ void visit_view(const PointsView& points, const TilesView& tiles, const BinTransform& lens,
                           const ShadeParams& hidden_filter, const TakesWhole& takes_whole,
                           const Visit& visit) {
  const size_t first = warp_index() * (tiles.leaves != nullptr ? kGroupLeaves : 1);
  if (first >= points.blocks()) return;
  uint32_t open = 1;
  if (tiles.leaves != nullptr) {
    if (lens.misses(tiles.groups[warp_index()].box)) return;
    const size_t leaf = min(first + lane(), points.blocks() - 1);
    const Box box = tiles.leaves[leaf].box;
    const bool wanted = leaf == first + lane() && !lens.misses(box);
    open = __ballot_sync(kAllLanes, !takes_whole(wanted, leaf, box) && wanted);
  }
  for (; open != 0; open &= open - 1)
    visit_block(points, first + __ffs(open) - 1, lens, hidden_filter, visit);
}

struct OpensAll {
  __device__ bool operator()(bool, size_t, const Box&) const { return false; }
};

__global__ void count_kernel(PointsView points, TilesView tiles, BinTransform lens, ShadeParams hidden_filter,
                             uint32_t* counts, uint32_t* stand_ins) {
  const auto takes_whole = [&](bool wanted, size_t leaf, const Box& box) {
    const uint32_t bin = wanted && stand_ins == nullptr ? lens.sole_bin(box) : BinTransform::kOutside;
    const bool whole = bin != BinTransform::kOutside && points.count_in(leaf) == kBlockPoints;
    add_merged(counts, whole ? bin : BinTransform::kOutside, whole, kBlockPoints);
    return whole;
  };
  visit_view(points, tiles, lens, hidden_filter, takes_whole, [&](size_t i, uint32_t bin) {
    add_merged(counts, bin, bin != BinTransform::kOutside);
    if (stand_ins == nullptr || bin == BinTransform::kOutside) return;
    const uint32_t shuffled = shuffle(points.id(i));
    if (shuffled < stand_ins[bin]) atomicMin(stand_ins + bin, shuffled);
  });
}

__global__ void levels_kernel(const uint32_t* counts, size_t bins, unsigned long long* histogram) {
  if (warp_index() >= kLevelWarps) return;
  unsigned long long points = 0;
  for (size_t first = warp_index() * kLanes; first < bins; first += kLevelWarps * kLanes) {
    const uint32_t count = first + lane() < bins ? counts[first + lane()] : 0;
    points += count;
    add_merged(histogram, level_of(count), count > 0);
  }
  points = warp_sum(points);
  if (lane() == 0) atomicAdd(histogram, points);
}

__global__ void list_kernel(PointsView points, TilesView tiles, BinTransform lens, ShadeParams hidden_filter,
                            uint32_t* next, uint32_t* shuffled, uint32_t* positions) {
  visit_view(points, tiles, lens, hidden_filter, OpensAll(), [&](size_t i, uint32_t bin) {
    if (bin == BinTransform::kOutside) return;
    const uint32_t place = atomicAdd(next, 1);
    shuffled[place] = shuffle(points.id(i));
    positions[place] = static_cast<uint32_t>(i);
  });
}

__global__ void pick_kernel(PointsView points, TilesView tiles, BinTransform lens, ShadeParams hidden_filter,
                            Places best) {
  visit_view(points, tiles, lens, hidden_filter, OpensAll(), [&](size_t i, uint32_t bin) {
    if (bin != BinTransform::kOutside) offer(best, lens.pick_rank(points, i));
  });
}

__device__ Bin mark_point(const float* point, size_t stride, uint32_t id, const Colouring& colouring) {
  if (colouring.classes != nullptr)
    return {mark_of_class(colouring.classes[id]), mark_of_class(colouring.classes[id])};
  return {colouring.now.mark(point, stride), colouring.before.mark(point, stride)};
}

__global__ void sprites_kernel(PointsView points, BinTransform lens, const uint32_t* positions,
                               uint32_t count, Colouring colouring, Sprite* sprites) {
  const size_t i = thread_index();
  if (i >= count) return;
  const Spot spot = lens.spot(points, positions[i]);
  const Bin marks = mark_point(points.point(positions[i]), kBlockPoints, points.id(positions[i]), colouring);
  sprites[i] = {spot.x, spot.y, marks.now, marks.before};
}

// The stand-ins lie scattered, and each is read once for each cluster, so they are fetched into shared
// memory.
constexpr uint32_t kBinThreads = 64;
__host__ __device__ size_t fetched_bytes(uint32_t d) {
  constexpr uint32_t kMostColumns = kMostSharedBytes / (kBinThreads * sizeof(float));
  return d <= kMostColumns ? d * kBinThreads * sizeof(float) : 0;
}

__global__ void __launch_bounds__(kBinThreads)
    bins_kernel(PointsView points, BinTransform lens, const uint32_t* counts, const uint32_t* stand_ins,
                Colouring colouring, Bin* bins) {
  const size_t i = thread_index();
  if (i >= size_t{lens.width} * lens.height) return;
  Bin bin{};
  if (counts[i] > 0 && stand_ins != nullptr) {
    const uint32_t id = unshuffle(stand_ins[i]);  // also its position, wherever a model needs the coordinates
    extern __shared__ float fetched[];
    if (colouring.classes != nullptr || fetched_bytes(points.d) == 0) {
      bin = mark_point(points.point(id), kBlockPoints, id, colouring);
    } else {
      for (uint32_t j = 0; j < points.d; ++j)
        fetched[j * kBinThreads + threadIdx.x] = points.point(id)[j * kBlockPoints];
      bin = mark_point(fetched + threadIdx.x, kBinThreads, id, colouring);
    }
  } else if (counts[i] > 0) {
    float point[2];
    lens.middle(static_cast<uint32_t>(i), point, 1);
    colouring.now.model.d = colouring.before.model.d = 2;  // known here, so the loops over it unroll
    bin = mark_point(point, 1, 0, colouring);
  }
  bins[i] = {bin.now | level_of(counts[i]) << kLevelShift, bin.before};
}

}  // namespace

void count_bins(const Stream& stream, PointsView points, TilesView tiles, const BinTransform& lens,
                const ShadeParams& hidden_filter, uint32_t* counts, uint32_t* stand_ins) {
  launch<count_kernel>(stream, "binning points", threads_for_view(points, tiles), points, tiles, lens,
                       hidden_filter, counts, stand_ins);
}

void count_levels(const Stream& stream, const uint32_t* counts, size_t bins, unsigned long long* histogram) {
  launch<levels_kernel>(stream, "measuring density", kLevelWarps * kLanes, counts, bins, histogram);
}

void list_visible(const Stream& stream, PointsView points, TilesView tiles, const BinTransform& lens,
                  const ShadeParams& hidden_filter, uint32_t* next, uint32_t* shuffled, uint32_t* positions) {
  launch<list_kernel>(stream, "listing points in view", threads_for_view(points, tiles), points, tiles, lens,
                      hidden_filter, next, shuffled, positions);
}

void pick_point(const Stream& stream, PointsView points, TilesView tiles, const BinTransform& lens,
                const ShadeParams& hidden_filter, const Places& best) {
  launch<pick_kernel>(stream, "picking a point", threads_for_view(points, tiles), points, tiles, lens,
                      hidden_filter, best);
}

void mark_sprites(const Stream& stream, PointsView points, const BinTransform& lens,
                  const uint32_t* positions, uint32_t count, const Colouring& colouring, Sprite* sprites) {
  launch<sprites_kernel>(stream, "colouring points", count, points, lens, positions, count, colouring,
                         sprites);
}

void mark_bins(const Stream& stream, PointsView points, const BinTransform& lens, const uint32_t* counts,
               const uint32_t* stand_ins, const Colouring& colouring, Bin* bins) {
  launch_sharing<bins_kernel>(stream, "colouring bins", size_t{lens.width} * lens.height,
                              stand_ins != nullptr ? fetched_bytes(points.d) : 0, points, lens, counts,
                              stand_ins, colouring, bins);
}

}  // namespace kstep::cuda
