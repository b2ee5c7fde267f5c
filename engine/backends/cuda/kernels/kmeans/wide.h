// The k-means assignment for many columns and many centroids. Tensor cores multiply the points by the
// centroids in half precision (fp16), which rules out nearly all centroids. The rest are a point's
// *candidates*, and direct differences choose among them, so the labels are exactly those of dense.cu.
//
// As in screen.h, the nearest centroid has the lowest score s = |c|²/2 - x·c. Write x' and c' for x and c in
// fp16. Then x'·c' differs from x·c by at most |x - x'| |c'| + |x| |c - c'|. Both residuals are measured, and
// not bounded, so overflow and underflow need no case of their own. With the rounding of the sums and of the
// direct formula, the whole error is at most
//
//   point.factor · centroid.factor + centroid.slack + point.slack
//
// which gives each score a lower and an upper bound. A centroid is a candidate unless its lower bound is
// above another's upper bound.
//
// This header declares the launchers of the wide_*.cu files, and what passes between them.
#pragma once

#include "engine/backends/cuda/kernels.h"

namespace kstep::cuda {

// One mma instruction multiplies 16 points by a *tile* of 8 centroids, over a *step* of 16 columns. A warp
// takes 32 points, as two *halves* of 16, and a *chunk* of 8 or 16 tiles. The instruction dictates which lane
// holds what. Lane 4g + t has:
//
//   points     g, g + 8 (half 0) and g + 16, g + 24 (half 1),  at columns 2t, 2t + 1, 2t + 8, 2t + 9
//   centroid   g of each tile,                                 at the same columns
//   scores     of those four points,                           for centroids 2t and 2t + 1 of each tile
//
// Centroids are dealt to the tiles so that a lane's scores are for neighbours: the t-th quarter of the chunk.
// Both operands are stored as *fragments*, which are the eight values that one lane loads at once.
constexpr uint32_t kStepColumns = 16;
KSTEP_HD uint32_t steps_for(uint32_t d) { return (d + kStepColumns - 1) / kStepColumns; }

// What a point adds to the error of a score.
struct alignas(8) PointError {
  float factor;
  float slack;
};

// The points in fp16, with their padding, and with zeros up to a whole step.
//
//   fragments  | points 0 to 31 | points 32 to 63 | ...
//   32 points  | step 0: half 0, half 1 | step 1: ... | ...
//   half       | fragment of lane 0 | ... | fragment of lane 31 |
struct Fp16PointsView {
  uint4* fragments;
  PointError* errors;

  KSTEP_HD static size_t fragments_for(size_t points, uint32_t d) { return points * steps_for(d) * 2; }
  // Those from a position on, which is a multiple of 32.
  Fp16PointsView from(size_t position, uint32_t d) const {
    return {fragments + fragments_for(position, d), errors + position};
  }
};

// What a centroid adds to a score, and to its error.
struct alignas(16) CentroidTerms {
  float constant;  // |c|²/2 less the slack; infinite for padding
  float factor;
  float slack;
  float unused = 0;  // so that the table has no undefined bytes when it is copied
};

// The centroids on the GPU, padded to whole chunks and their columns to whole steps.
//
//   table     | chunk 0 | chunk 1 | ...
//   chunk     | terms | step 0: tiles 0 and 1, tiles 2 and 3, ... | step 1: ... | ...
//   terms     | of the first centroid of each quarter | of the second of each | ...
//   tiles     | fragment of lane 0 | ... | fragment of lane 31 |
//   fragment  | four columns of the first tile's centroid, negated | four of the second's |
struct WideCentroids {
  uint32_t k = 0;
  uint32_t d = 0;
  uint32_t centroids_per_chunk = 0;  // see chunk_for
  uint4* table = nullptr;
  float* rows = nullptr;  // in float32, one after another

  KSTEP_HD uint32_t chunks() const { return (k + centroids_per_chunk - 1) / centroids_per_chunk; }
  KSTEP_HD uint32_t padded_k() const { return chunks() * centroids_per_chunk; }
  KSTEP_HD uint32_t padded_d() const { return steps_for(d) * kStepColumns; }
  // Of the table, in fragments. A centroid's terms take as much room as one.
  KSTEP_HD uint32_t chunk_size() const { return centroids_per_chunk * (1 + 2 * steps_for(d)); }
  KSTEP_HD uint32_t mask_words() const { return centroids_per_chunk / 32; }  // for a point and a chunk
};

// The least lower bound and the least upper bound among the scores of a chunk.
struct alignas(8) ScoreBounds {
  float lower = INFINITY;
  float upper = INFINITY;
};

// Scratch memory for a batch of points. A chunk's mask is made with that chunk's own upper bound, so it
// counts only if the chunk's lower bound is within the upper bounds of all chunks.
struct Candidates {
  ScoreBounds* bounds;  // chunks × points
  uint32_t* masks;      // chunks × points × mask_words, with a bit for each centroid
  size_t points;        // with their padding
};

struct alignas(8) LabelChange {
  uint32_t position;
  uint16_t from;
  uint16_t to;
};

// Those of a batch, in no fixed order.
struct LabelChanges {
  LabelChange* list;  // with room for every point
  uint32_t* count;
};

// ---- wide_rounding.cu

void round_points(const Stream& stream, PointsView points, Fp16PointsView copy);
// Fills the arrays of `centroids` from `means`, which is k × d.
void round_centroids(const Stream& stream, const float* means, const WideCentroids& centroids);

// ---- wide_candidates.cu

// The number of centroids in a chunk that suits this GPU.
uint32_t chunk_for(uint32_t k, uint32_t d);
void find_candidates(const Stream& stream, Fp16PointsView points, const WideCentroids& centroids,
                     const Candidates& candidates);

// ---- wide_choice.cu

// Updates the label cache, and appends to `changes`. It does not read `pass.centroids`.
void choose_candidates(const Stream& stream, const DensePass& pass, const WideCentroids& centroids,
                       const Candidates& candidates, const LabelChanges& changes);

// ---- wide_sums.cu

void move_changed_points(const Stream& stream, const DensePass& pass, const LabelChanges& changes);

}  // namespace kstep::cuda
