// The launchers of all kernels. Each queues its work on a stream and returns; every pointer is to memory
// that the card can reach.
#pragma once

#include "engine/backends/cuda/runtime.h"
#include "engine/backends/cuda/tally.h"
#include "engine/backends/float32/panels.h"
#include "engine/backends/float32/screen.h"
#include "engine/cluster/weighted_sampler.h"
#include "engine/raster/marks.h"

namespace kstep::cuda {

// The blocks of points, cut into runs that one warp each adds up into its own row of doubles. The cuts depend
// on the data and the model alone, and that is where floating-point sums earn their repeatability.
struct Rows {
  double* values = nullptr;  // count × size, zeroed
  size_t size = 0;
  size_t count = 0;
  size_t blocks_each = 0;
};

// For the lowest ranks that a kernel comes across. Each starts out as kNoRank.
struct Places {
  unsigned long long* ranks;
  uint32_t count;
};

// reduce.cu
cudaError_t load_a_kernel();
void add_rows(const Stream& stream, const Rows& rows, double* totals);
// Adds the copies into `folded`, and leaves them zeroed for the next pass.
void fold_tally(const Stream& stream, Tally tally, unsigned long long* folded);

// sort.cu: ascending by key, and stable. Overwrites the spares, and swaps in whichever holds the result.
struct KeyedValues {
  Array<uint32_t> keys, values, spare_keys, spare_values;
  Array<char> scratch;
};
void sort_by_key(const Stream& stream, KeyedValues& pairs, size_t count);

// tiles.cu
void write_curve_keys(const Stream& stream, PointsView points, const float* knots, uint32_t* keys,
                      uint32_t* ids);
void write_tiles(const Stream& stream, PointsView unsorted, uint32_t* ids, const float* quanta_per_unit,
                 float* sorted, Tile* leaves, Tile* groups);

// kmeans_tiles.cu. `open_leaves` has room for every leaf.
void kmeans_on_tiles(const Stream& stream, PointsView points, TilesView tiles, const float* quanta_per_unit,
                     ModelView centres, ModelView previous, uint32_t* open_leaves, Tally tally);

// Centres are read by columns. Each is padded with the last centre, and a repeat never wins.
constexpr uint32_t kCentresPadding = 16;
KSTEP_HD uint32_t padded_centres(uint32_t k) {
  return (k + kCentresPadding - 1) / kCentresPadding * kCentresPadding;
}

struct DensePass {
  PointsView points;
  const float* quanta_per_unit;
  const float* centres;
  uint16_t* labels;  // the cache, with room for the padding
  Tally tally;
};

// kmeans_dense.cu
std::vector<float> centres_by_columns(const ModelView& centres);
void kmeans_dense(const Stream& stream, const DensePass& pass);

// kmeans_screened.cu. Nothing is worth screening where the card runs code for less than sm_80, which has no
// TF32.
bool is_worth_screening(const ModelView& centres);
std::vector<float> screen_table(const ModelView& centres);
void kmeans_screened(const Stream& stream, const DensePass& pass, const float* table);

// mixture_tiles.cu
void moments_on_tiles(const Stream& stream, PointsView points, const Tile* leaves, ModelView model,
                      bool in_double, const Rows& rows);

// mixture_scores.cu, and after it mixture_moments.cu.
constexpr uint32_t kScoredPoints = 128;  // by a warp
constexpr uint32_t kTallestPanel = 16;   // any other height is for a single panel, with sums in float
struct alignas(16) Lead {
  float top = -INFINITY;  // a point's highest score
  float total = 0;        // Σ exp(score - top)
  uint32_t cluster = 0;
};
// What the first kernel leaves for the second. Each array has room for the padding.
struct Sharing {
  Lead* leads;
  double2* objectives;  // for each kScoredPoints: the sums of `top` and of log `total`
  uint32_t* marks;      // for each component, a bit for each point of which it may get a share
  size_t words_each;
};
void score_dense(const Stream& stream, PointsView points, PanelsView panels, const Sharing& sharing);

// The whitened offsets of a warp's 32 points go to shared memory or, if too many, to `spilled`.
constexpr uint32_t kOffsetsStride = 36;  // which spreads the lanes' columns over the banks
constexpr size_t kMostHeldOffsets = 4900;
KSTEP_HD size_t offsets_size(const PanelsView& panels) {
  return size_t{panels.padded() + 1} * kOffsetsStride;
}
void moments_dense(const Stream& stream, PointsView points, PanelsView panels, bool in_double,
                   const Sharing& sharing, float* spilled, const Rows& rows);

// labels.cu. `probabilities` may be null.
void label_points(const Stream& stream, PointsView points, ModelView model, uint16_t* clusters,
                  float* probabilities);
void cross_labels(const Stream& stream, PointsView points, ModelView a, ModelView b, uint32_t* counts);
// Looks among `count` positions from `first` on.
void first_members(const Stream& stream, PointsView points, size_t first, size_t count, ModelView model,
                   uint32_t c, const Places& places);

// gaps.cu
void reset_gaps(const Stream& stream, PointsView points, float* min_distances);
void lower_gaps(const Stream& stream, PointsView points, const float* centre, float* min_distances);
void measure_gaps(const Stream& stream, PointsView points, ModelView labelling, ModelView targets,
                  float* min_distances);
void total_gaps_with(const Stream& stream, PointsView points, const float* min_distances,
                     ModelView candidates, const Rows& rows);
void total_gap_roots(const Stream& stream, PointsView points, const float* min_distances, const Rows& rows);
void run_race(const Stream& stream, PointsView points, const float* min_distances, WeightedSampler sampler,
              const Places& places);

// What colours the points: known classes if there are any, or else two dyes.
struct Colouring {
  const uint16_t* classes;
  ShadeParams now;
  ShadeParams before;
};

// paint.cu. `stand_ins` takes each bin's lowest shuffled point. It is null where position decides colour.
// Points that `hidden_filter` hides are passed over.
void count_bins(const Stream& stream, PointsView points, TilesView tiles, const BinTransform& lens,
                const ShadeParams& hidden_filter, uint32_t* counts, uint32_t* stand_ins);
// Cell 0 of the histogram takes the number of points.
void count_levels(const Stream& stream, const uint32_t* counts, size_t bins, unsigned long long* histogram);
void list_visible(const Stream& stream, PointsView points, TilesView tiles, const BinTransform& lens,
                  const ShadeParams& hidden_filter, uint32_t* next, uint32_t* shuffled, uint32_t* positions);
void pick_point(const Stream& stream, PointsView points, TilesView tiles, const BinTransform& lens,
                const ShadeParams& hidden_filter, const Places& best);
void mark_sprites(const Stream& stream, PointsView points, const BinTransform& lens,
                  const uint32_t* positions, uint32_t count, const Colouring& colouring, Sprite* sprites);
void mark_bins(const Stream& stream, PointsView points, const BinTransform& lens, const uint32_t* counts,
               const uint32_t* stand_ins, const Colouring& colouring, Bin* bins);

}  // namespace kstep::cuda
