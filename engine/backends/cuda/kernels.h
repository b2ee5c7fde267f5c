// The launchers of the kernels, by the file in kernels/ that defines them. Those of wide k-means have a
// header of their own. Each queues its work on a stream and returns at once. Every pointer is to memory that
// the GPU can reach.
//
// In this back end, a "block" is a block of 256 points (see blocks.h). CUDA's own is a "thread block".
#pragma once

#include "engine/backends/cuda/atomic_sums.h"
#include "engine/backends/cuda/runtime.h"
#include "engine/backends/float32/panels.h"
#include "engine/backends/float32/screen.h"
#include "engine/cluster/weighted_sampler.h"
#include "engine/data/wide_integer.h"
#include "engine/raster/bin_transform.h"
#include "engine/raster/marks.h"
#include "engine/raster/outline.h"

namespace kstep::cuda {

// Floating-point sums in a fixed order. The blocks of points are cut into slices, and each slice has a row of
// doubles, each of which only one warp adds to. reduce_partial_sums then adds the rows in a fixed order. The
// cuts depend on the data and the model alone, which is why the sums repeat bit for bit.
//
//   points  |  slice 0: blocks_per_slice blocks  |  slice 1  | ...
//   values  |  row 0: `size` doubles             |  row 1    | ...     `count` rows, which start as zeros
struct PartialSums {
  double* values = nullptr;
  size_t size = 0;
  size_t count = 0;
  size_t blocks_per_slice = 0;
};

// The lowest keys that a kernel has been offered, in ascending order: TopK on the GPU. Each starts as kNoKey.
struct DeviceTopK {
  unsigned long long* keys;
  uint32_t count;
};

// Up to this many columns, the dense passes have kernels that keep whole points in registers.
constexpr uint32_t kMaxNarrowColumns = 4;

// ---- reduce.cu

// Fails if this build has no code that the GPU can run.
cudaError_t load_a_kernel(cudaFuncAttributes& attributes);
// Writes the sum of all rows to `totals`. It overwrites some of the rows.
void reduce_partial_sums(const Stream& stream, const PartialSums& partials, double* totals);
// Writes the sum of all replicas to `totals`, and zeroes them for the next pass.
void reduce_replicas(const Stream& stream, AtomicSums sums, ExactTotals totals);

// ---- sort.cu

struct SortBuffers {
  DeviceArray<uint32_t> keys, values;
  DeviceArray<uint32_t> alternate_keys, alternate_values;  // the other half of a double buffer
  DeviceArray<char> scratch;
};
// A stable sort into ascending order. It may swap `keys` and `values` with their alternates.
void sort_by_key(const Stream& stream, SortBuffers& pairs, size_t count);

// ---- squares.cu

// Writes `parts` × d sums, whose total for each column is that of Dataset::squares.
void sum_squares(const Stream& stream, PointsView points, const float* quanta_per_unit, size_t parts,
                 WideInteger* sums);

// ---- tiles.cu

// Writes each point's index on the Hilbert curve, and its id.
void write_curve_keys(const Stream& stream, PointsView points, const float* knots, uint32_t* keys,
                      uint32_t* ids);
// Copies the points to `sorted` in the order of `ids`, pads both, and builds the tiles.
void write_tiles(const Stream& stream, PointsView unsorted, uint32_t* ids, const float* quanta_per_unit,
                 float* sorted, Tile* leaves, Tile* groups);

// ---- kmeans/tiles.cu

// `boundary_leaves` is scratch, with room for every leaf.
void kmeans_on_tiles(const Stream& stream, PointsView points, TilesView tiles, const float* quanta_per_unit,
                     ModelView centroids, ModelView previous, uint32_t* boundary_leaves, AtomicSums sums);

// ---- kmeans/dense.cu

// The dense kernels and nearest_by_warp read the centroids transposed, so that one load fetches a coordinate
// of several. k is padded with copies of the last centroid, which are never chosen, because a tie goes to the
// lowest index.
//
//   | coordinate 0 of c0 c1 ... padding | coordinate 1 of c0 c1 ... padding | ...
constexpr uint32_t kCentroidsPadding = 16;
KSTEP_HD uint32_t padded_centroids(uint32_t k) {
  return (k + kCentroidsPadding - 1) / kCentroidsPadding * kCentroidsPadding;
}
std::vector<float> centroids_by_columns(const ModelView& centroids);

// The arguments of FloatBackend::dense_pass, on the GPU.
struct DensePass {
  PointsView points;
  const float* quanta_per_unit;
  const float* centroids;  // from centroids_by_columns
  uint16_t* labels;        // the label cache, with room for the padding
  AtomicSums sums;
};
void kmeans_dense(const Stream& stream, const DensePass& pass);

// ---- kmeans/narrow.cu

// The centroids, laid out for screening.
std::vector<float> narrow_table(const ModelView& centroids);
void kmeans_narrow(const Stream& stream, const DensePass& pass, const float* table);

// ---- kmeans/screened.cu

// Always false where the GPU runs code for an architecture before sm_80, which has no TF32.
bool is_worth_screening(const ModelView& centroids);
// The centroids, laid out for the tensor cores.
std::vector<float> screen_table(const ModelView& centroids);
void kmeans_screened(const Stream& stream, const DensePass& pass, const float* table);

// ---- mixture/tiles.cu

void moments_on_tiles(const Stream& stream, PointsView points, const Tile* leaves, ModelView model,
                      bool in_double, const PartialSums& partials);

// ---- mixture/narrow.cu

// The model must not be hard, and the sums are in float.
void moments_narrow(const Stream& stream, PointsView points, ModelView model, const PartialSums& partials);

// ---- mixture/scores.cu, the first half of any other dense E-step

constexpr uint32_t kScoredPoints = 128;  // the points that one warp scores
// Panels have the lower height only if a single one covers all d rows, and the sums are in float.
constexpr uint32_t kMinPanelHeight = 8;
constexpr uint32_t kMaxPanelHeight = 16;

// What is needed to turn any score of one point into a responsibility, exp(score - top) / total.
struct alignas(16) PointSoftmax {
  float top = -INFINITY;  // the highest score
  float total = 0;        // Σ exp(score - top)
  uint32_t cluster = 0;   // the component with the highest score
};

// What the first half leaves for the second. Each array has room for the padding. In place of an n × k matrix
// of responsibilities there is a bit mask, in which a clear bit means that the responsibility is negligible:
//
//   masks  | component 0: `mask_words` words | component 1 | ...     bit b of word w is for point 32 w + b
struct ScoreBuffers {
  PointSoftmax* softmaxes;  // for each point
  double2* likelihoods;     // for each kScoredPoints points: the sums of `top` and of log `total`
  uint32_t* masks;
  size_t mask_words;
  // For each component: a bit may be clear only if its score is below the top by more than this, in bits.
  const float* cutoffs;
};
void score_dense(const Stream& stream, PointsView points, PanelsView panels, const ScoreBuffers& scores);

// ---- mixture/moments.cu, the second half

// With more than one panel, or sums in double, a warp keeps the whitened offsets of 32 points in a tile of
// offsets_size floats. The tile is in shared memory if it has at most kMaxSharedOffsets, and otherwise in
// `spilled`.
constexpr uint32_t kOffsetsStride = 36;  // 32 and some padding, against bank conflicts
constexpr size_t kMaxSharedOffsets = 4900;
KSTEP_HD size_t offsets_size(const PanelsView& panels) {
  return size_t{panels.padded() + 1} * kOffsetsStride;
}
void moments_dense(const Stream& stream, PointsView points, PanelsView panels, bool in_double,
                   const ScoreBuffers& scores, float* spilled, const PartialSums& partials);

// ---- mixture/moments_by_thread_blocks.cu, the second half for most full covariances of more than one panel

// Whether it can take this model on this GPU. Its sums are always in float.
bool suits_thread_blocks(const PanelsView& panels);
void moments_by_thread_blocks(const Stream& stream, PointsView points, PanelsView panels,
                              const ScoreBuffers& scores, const PartialSums& partials);

// ---- labels.cu; see Backend::label, cross and members

// Such a model is labelled faster if it has ModelView::by_columns. See best_cluster.cuh.
inline bool suits_labelling_by_warp(const ModelView& model) {
  return model.form == ModelView::Form::centroids && model.k >= 64 && model.d >= 32;
}
// `probabilities` may be null.
void label_points(const Stream& stream, PointsView points, ModelView model, uint16_t* clusters,
                  float* probabilities);
void cross_labels(const Stream& stream, PointsView points, ModelView a, ModelView b, uint32_t* counts);
// Offers the ids of cluster c's points, among the `count` positions from `first` on.
void first_members(const Stream& stream, PointsView points, size_t first, size_t count, ModelView model,
                   uint32_t c, const DeviceTopK& top_k);

// ---- min_distances.cu; see MinDistances

void reset_distances(const Stream& stream, PointsView points, float* min_distances);
void lower_distances(const Stream& stream, PointsView points, const float* centroid, float* min_distances);
void measure_distances(const Stream& stream, PointsView points, ModelView labelling, ModelView targets,
                       float* min_distances);
void sum_distances_with(const Stream& stream, PointsView points, const float* min_distances,
                        ModelView candidates, const PartialSums& partials);
void sum_distance_roots(const Stream& stream, PointsView points, const float* min_distances,
                        const PartialSums& partials);
void sample_points(const Stream& stream, PointsView points, const float* min_distances,
                   WeightedSampler sampler, const DeviceTopK& top_k);

// ---- raster_counts.cu

// Which points a pass visits.
struct PointFilter {
  ShadeParams hiding;  // it skips those that this hides
  PointMask only;
};
// `representatives` gets each bin's lowest shuffled position. It is null where a bin's middle decides its
// colour.
void count_bins(const Stream& stream, PointsView points, TilesView tiles, const BinTransform& transform,
                const PointFilter& filter, uint32_t* counts, uint32_t* representatives);
// Counts the bins at each density level. In place of level 0, histogram[0] gets the number of points.
void count_levels(const Stream& stream, const uint32_t* counts, size_t bins, unsigned long long* histogram);
// Appends each bin that has a point, in no fixed order. `next` must start at 0.
void list_occupied(const Stream& stream, const uint32_t* counts, size_t bins, uint32_t* next, uint32_t* list);
// Appends the shuffled id and the position of each point in view, in no fixed order. `next` must start at 0.
void list_visible(const Stream& stream, PointsView points, TilesView tiles, const BinTransform& transform,
                  const PointFilter& filter, uint32_t* next, uint32_t* shuffled, uint32_t* positions);
// Offers the BinTransform::pick_key of each point in view.
void pick_point(const Stream& stream, PointsView points, TilesView tiles, const BinTransform& transform,
                const PointFilter& filter, const DeviceTopK& best);
// Sets the bit of each point in view that is inside the outline, by its id. `bits` must start as zeros.
void flag_within(const Stream& stream, PointsView points, TilesView tiles, const BinTransform& transform,
                 const PointFilter& filter, OutlineView outline, uint32_t* bits);

// ---- raster_marks.cu

struct MarkParams {
  const uint16_t* classes;  // each point's known class; if this is null, the two models give the marks
  ShadeParams now;
  ShadeParams before;
};
void mark_sprites(const Stream& stream, PointsView points, const BinTransform& transform,
                  const uint32_t* positions, uint32_t count, const MarkParams& marking, Sprite* sprites);
// For bins whose middle decides their colour.
void mark_middles(const Stream& stream, const BinTransform& transform, const uint32_t* counts,
                  const MarkParams& marking, Bin* bins);

// What count_bins and list_occupied have found.
struct OccupiedBins {
  const uint32_t* list;
  size_t size;
  const uint32_t* counts;           // for every bin
  const uint32_t* representatives;  // likewise
};
// It leaves the empty bins as they are.
void mark_representatives(const Stream& stream, PointsView points, const OccupiedBins& occupied,
                          const MarkParams& marking, Bin* bins);

}  // namespace kstep::cuda
