// Bins the points of a viewport, and gives bins or sprites their marks.
#include "engine/cuda/warp.cuh"

namespace kstep::cuda {
namespace {

constexpr uint32_t kLevelWarps = 2048;

// Has the warp call visit(position, bin) for each point of a block; the bin is kOutside for one not in view.
template <typename Visit>
__device__ void visit_block(const PointsView& points, size_t block, const Lens& lens, const Dye& sieve,
                            const Visit& visit) {
  uint32_t bins[kLanePoints];
#pragma unroll
  for (uint32_t p = 0; p < kLanePoints; ++p) {
    const size_t i = block * kBlockPoints + p * kLanes + lane();
    bins[p] = i < points.n ? lens.bin(lens.spot(points, i)) : Lens::kOutside;
    if (bins[p] != Lens::kOutside && sieve.hides(points.point(i), kBlockPoints)) bins[p] = Lens::kOutside;
  }
#pragma unroll
  for (uint32_t p = 0; p < kLanePoints; ++p) visit(block * kBlockPoints + p * kLanes + lane(), bins[p]);
}

__global__ void count_kernel(PointsView points, TilesView tiles, Lens lens, Dye sieve, uint32_t* counts,
                             uint32_t* stand_ins) {
  const size_t block = warp_index();
  if (block >= points.blocks()) return;
  if (tiles.leaves != nullptr) {
    const Box box = tiles.leaves[block].box;
    if (lens.misses(box)) return;
    if (const uint32_t bin = lens.sole_bin(box); bin != Lens::kOutside && stand_ins == nullptr) {
      if (lane() == 0) atomicAdd(counts + bin, points.count_in(block));
      return;
    }
  }
  visit_block(points, block, lens, sieve, [&](size_t i, uint32_t bin) {
    add_merged(counts, bin, bin != Lens::kOutside);
    if (stand_ins == nullptr || bin == Lens::kOutside) return;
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

__global__ void list_kernel(PointsView points, TilesView tiles, Lens lens, Dye sieve, uint32_t* next,
                            uint32_t* shuffled, uint32_t* positions) {
  const size_t block = warp_index();
  if (block >= points.blocks() || (tiles.leaves != nullptr && lens.misses(tiles.leaves[block].box))) return;
  visit_block(points, block, lens, sieve, [&](size_t i, uint32_t bin) {
    if (bin == Lens::kOutside) return;
    const uint32_t place = atomicAdd(next, 1);
    shuffled[place] = shuffle(points.id(i));
    positions[place] = static_cast<uint32_t>(i);
  });
}

__global__ void pick_kernel(PointsView points, TilesView tiles, Lens lens, Dye sieve, Places best) {
  const size_t block = warp_index();
  if (block >= points.blocks() || (tiles.leaves != nullptr && lens.misses(tiles.leaves[block].box))) return;
  visit_block(points, block, lens, sieve, [&](size_t i, uint32_t bin) {
    if (bin != Lens::kOutside) offer(best, lens.pick_rank(points, i));
  });
}

__device__ Bin mark_point(const float* point, size_t stride, uint32_t id, const Colouring& colouring) {
  if (colouring.classes != nullptr)
    return {mark_of_class(colouring.classes[id]), mark_of_class(colouring.classes[id])};
  return {colouring.now.mark(point, stride), colouring.before.mark(point, stride)};
}

__global__ void sprites_kernel(PointsView points, Lens lens, const uint32_t* positions, uint32_t count,
                               Colouring colouring, Sprite* sprites) {
  const size_t i = thread_index();
  if (i >= count) return;
  const Spot spot = lens.spot(points, positions[i]);
  const Bin marks = mark_point(points.point(positions[i]), kBlockPoints, points.id(positions[i]), colouring);
  sprites[i] = {spot.x, spot.y, marks.now, marks.before};
}

__global__ void bins_kernel(PointsView points, Lens lens, const uint32_t* counts, const uint32_t* stand_ins,
                            Colouring colouring, Bin* bins) {
  const size_t i = thread_index();
  if (i >= size_t{lens.width} * lens.height) return;
  Bin bin{};
  if (counts[i] > 0 && stand_ins != nullptr) {
    const uint32_t id = unshuffle(stand_ins[i]);  // also its position, wherever a model needs the coordinates
    bin = mark_point(points.point(id), kBlockPoints, id, colouring);
  } else if (counts[i] > 0) {
    float point[2];
    lens.middle(static_cast<uint32_t>(i), point, 1);
    colouring.now.model.d = colouring.before.model.d = 2;  // known here, so the loops over it unroll
    bin = mark_point(point, 1, 0, colouring);
  }
  bins[i] = {bin.now | level_of(counts[i]) << kLevelShift, bin.before};
}

}  // namespace

void count_bins(const Stream& stream, PointsView points, TilesView tiles, const Lens& lens, const Dye& sieve,
                uint32_t* counts, uint32_t* stand_ins) {
  launch<count_kernel>(stream, "binning points", points.blocks() * kLanes, points, tiles, lens, sieve, counts,
                       stand_ins);
}

void count_levels(const Stream& stream, const uint32_t* counts, size_t bins, unsigned long long* histogram) {
  launch<levels_kernel>(stream, "measuring density", kLevelWarps * kLanes, counts, bins, histogram);
}

void list_visible(const Stream& stream, PointsView points, TilesView tiles, const Lens& lens,
                  const Dye& sieve, uint32_t* next, uint32_t* shuffled, uint32_t* positions) {
  launch<list_kernel>(stream, "listing points in view", points.blocks() * kLanes, points, tiles, lens, sieve,
                      next, shuffled, positions);
}

void pick_point(const Stream& stream, PointsView points, TilesView tiles, const Lens& lens, const Dye& sieve,
                const Places& best) {
  launch<pick_kernel>(stream, "picking a point", points.blocks() * kLanes, points, tiles, lens, sieve, best);
}

void mark_sprites(const Stream& stream, PointsView points, const Lens& lens, const uint32_t* positions,
                  uint32_t count, const Colouring& colouring, Sprite* sprites) {
  launch<sprites_kernel>(stream, "colouring points", count, points, lens, positions, count, colouring,
                         sprites);
}

void mark_bins(const Stream& stream, PointsView points, const Lens& lens, const uint32_t* counts,
               const uint32_t* stand_ins, const Colouring& colouring, Bin* bins) {
  launch<bins_kernel>(stream, "colouring bins", size_t{lens.width} * lens.height, points, lens, counts,
                      stand_ins, colouring, bins);
}

}  // namespace kstep::cuda
