// The CPU's inner loops, each over one block of points. Highway compiles them for every instruction set, and
// chooses one at run time.
//
// A lane of a vector holds one point. A *strip* is two vectors of points, which the wide kernels work on
// together. `candidates` lists, in ascending order, the clusters that have not been pruned for the block.
#pragma once

#include <array>
#include <numeric>
#include <span>
#include <vector>

#include "engine/backends/float32/panels.h"
#include "engine/backends/float32/screen.h"
#include "engine/raster/bin_transform.h"

namespace kstep::cpu {

using Candidates = std::span<const uint16_t>;
using BlockFloats = std::array<float, kBlockPoints>;
using BlockLabels = std::array<int32_t, kBlockPoints>;

constexpr size_t kMaxStrip = 32;      // the points in a strip, with AVX-512
constexpr uint32_t kScreenWidth = 6;  // so that the scores of a strip take 12 of AVX2's 16 registers
constexpr uint32_t kPanelRows = 4;    // the height of the panels of panels.h
constexpr int32_t kAmbiguous = -1;    // in place of a label; see screen.h

inline std::vector<uint16_t> all_clusters(size_t k) {
  std::vector<uint16_t> clusters(k);
  std::iota(clusters.begin(), clusters.end(), 0);
  return clusters;
}

// Sets `kept` to those of `from` that can be nearest to a point of the box or, in a mixture, can take
// responsibility for one.
void narrow_candidates(const Box& box, const ModelView& model, Candidates from, std::vector<uint16_t>& kept);

// Each point's index on the Hilbert curve.
using BlockKeys = std::array<uint32_t, kBlockPoints>;
BlockKeys curve_keys(const float* block, const float* knots);

// The box around a block of two-dimensional points.
Box box_of(const float* block);

// Consecutive rows of a view's bins.
struct RowBand {
  uint32_t begin, end;
};

// Adds each of the block's first `count` points that lies in the band to its bin, as BinTransform finds it.
void count_block(const float* block, uint32_t count, const BinTransform& transform, const RowBand& band,
                 uint32_t* counts);

// Sets `listed` to the indices from `begin` to `end` at which `counts` is not zero.
void list_nonzero(std::span<const uint32_t> counts, size_t begin, size_t end, std::vector<uint32_t>& listed);

// BinTransform::project for each point of a block, where the axes are weighted sums of columns.
using BlockPlaces = std::array<GridPoint, kBlockPoints>;
void project_block(const float* block, const BinTransform& transform, BlockPlaces& places);

// Each point's nearest centroid, and its squared distance.
void find_nearest(const float* block, const ModelView& centroids, Candidates candidates, BlockLabels& labels,
                  BlockFloats& distances);

// The centroids, laid out for screening kScreenWidth of them at a time. Each group of six is stored as
//
//   | screen_constant of c0 .. c5 | coordinate 0 of c0 .. c5 | ... | coordinate d - 1 of c0 .. c5 |
struct Screen {
  explicit Screen(const ModelView& centroids);

  // The index of a centroid's constant; its coordinates follow at intervals of kScreenWidth.
  size_t index_of(uint32_t c) const { return size_t{c - c % kScreenWidth} * (d + 1) + c % kScreenWidth; }

  uint32_t k;
  uint32_t d;
  float rounding;  // the γ of screen.h, for a chain of d fused multiply-adds
  std::vector<float> values;
};

// Each point's nearest centroid, or kAmbiguous. `scratch` has room for d × kMaxStrip floats.
void screen_block(const float* block, const Screen& centroids, float* scratch, BlockLabels& labels);

// Writes to `lowered`, for each point, the lesser of its entry in `min_distances` and its squared distance
// from `centroid`. Returns their sum.
float lower_distances(const float* block, uint32_t d, const float* centroid, const float* min_distances,
                      float* lowered);

// The scores and responsibilities of one block under a mixture. Each thread needs its own.
class Posteriors {
 public:
  explicit Posteriors(const ModelView& model);

  PanelsView panels() const;
  // The row of `weights` for the candidate with this index in the list.
  float* weights_of(size_t index) { return &weights[index * kBlockPoints]; }

  BlockLabels labels;
  BlockFloats top;        // the highest score
  BlockFloats runner_up;  // the second highest
  BlockFloats total;      // Σ exp(score - top), so the best cluster's responsibility is 1 / total
  // A row of kBlockPoints for each candidate. score_block writes scores, softmax_block turns them into
  // exp(score - top), and add_moments into responsibilities.
  std::vector<float> weights;
  std::vector<float> centred;  // scratch: x - mean for one strip

 private:
  ModelView model_;
  std::vector<float> panel_values_;
};

// An E-step calls score_block, softmax_block and add_moments in that order, on each block.

// Fills `labels`, `top` and `runner_up`.
void score_block(const float* block, const ModelView& model, Candidates candidates, Posteriors& posteriors);

// Fills `total`.
void softmax_block(const ModelView& model, Candidates candidates, Posteriors& posteriors);

constexpr size_t kOffsetsStride = kBlockPoints + 16;  // so that rows fall into different sets of the cache

struct MomentScratch {
  MomentScratch(const ModelView& model, bool sums_in_double)
      : in_double(sums_in_double),
        gathered(size_t{model.d} * kBlockPoints),
        offsets((size_t{model.d} + kPanelRows) * kOffsetsStride) {}

  bool in_double;
  std::vector<float> gathered;  // a block of the points that one component takes responsibility for
  std::vector<float> offsets;   // their whitened offsets, a row of kOffsetsStride for each coordinate
};

// Adds the block's first `count` points to `totals`, which are laid out as TotalsLayout says.
void add_moments(const float* block, uint32_t count, const ModelView& model, Candidates candidates,
                 Posteriors& posteriors, MomentScratch& scratch, double* totals);

}  // namespace kstep::cpu
