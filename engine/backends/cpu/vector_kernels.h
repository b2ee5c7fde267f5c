// The CPU's inner loops, each over one block of points, compiled for every instruction set and chosen at run
// time.
//
// `candidates` lists, in ascending order, the clusters that can matter in the block.
#pragma once

#include <array>
#include <numeric>
#include <span>
#include <vector>

#include "engine/backends/float32/panels.h"
#include "engine/backends/float32/screen.h"
#include "engine/raster/marks.h"

namespace kstep::cpu {

using Candidates = std::span<const uint16_t>;
using BlockFloats = std::array<float, kBlockPoints>;
using BlockLabels = std::array<int32_t, kBlockPoints>;

constexpr size_t kWidestStrip = 32;   // a strip is two vectors of points
constexpr uint32_t kScreenWidth = 6;  // so that the scores of a strip take 12 of AVX2's 16 registers
constexpr uint32_t kPanelRows = 4;
constexpr int32_t kInDoubt = -1;

inline std::vector<uint16_t> all_clusters(size_t k) {
  std::vector<uint16_t> clusters(k);
  std::iota(clusters.begin(), clusters.end(), 0);
  return clusters;
}

// Those of `from` that can win a point of the box or, in a mixture, get a share of one.
void narrow_candidates(const Box& box, const ModelView& model, Candidates from, std::vector<uint16_t>& kept);

using BlockKeys = std::array<uint32_t, kBlockPoints>;
BlockKeys curve_keys(const float* block, const float* knots);

// A rectangle of a view's bins, numbered by rows.
struct Window {
  int32_t left = 0, bottom = 0, width = 0, size = 0;
};

// Each point's bin, as Lens finds it, by its number in the window; `size` for a point out of view.
void place_in_window(const float* block, const BinTransform& lens, const Window& window, BlockLabels& places);

// Each point's nearest centre, and its squared distance.
void find_nearest(const float* block, const ModelView& centres, Candidates candidates, BlockLabels& labels,
                  BlockFloats& distances);

// Centres in panels of kScreenWidth. A panel is a row of constants, then a row for each column.
struct Screen {
  explicit Screen(const ModelView& centres);

  // Where a centre's constant is; its coordinates follow at intervals of kScreenWidth.
  size_t place_of(uint32_t c) const { return size_t{c - c % kScreenWidth} * (d + 1) + c % kScreenWidth; }

  uint32_t k;
  uint32_t d;
  float rounding;  // of a chain of fused steps
  std::vector<float> values;
};

// Each point's nearest centre, or kInDoubt. `scratch` has room for a strip.
void screen_block(const float* block, const Screen& centres, float* scratch, BlockLabels& labels);

// Writes to `lowered` the lesser of each gap and the squared distance from `centre`, and returns their sum.
float lower_gaps(const float* block, uint32_t d, const float* centre, const float* min_distances,
                 float* lowered);

// What a mixture makes of a block. One for each thread.
class Posteriors {
 public:
  explicit Posteriors(const ModelView& model);

  PanelsView panels() const;

  BlockLabels labels;
  BlockFloats top;
  BlockFloats runner_up;
  BlockFloats total;           // Σ exp(score - top), so the winner's responsibility is 1 / total
  std::vector<float> shares;   // for each candidate: its scores, then exp(score - top)
  std::vector<float> centred;  // scratch for a strip

 private:
  ModelView model_;
  std::vector<float> panel_values_;
};

// Fills `labels`, `top` and `runner_up`.
void score_block(const float* block, const ModelView& model, Candidates candidates, Posteriors& posteriors);

// After score_block, fills `total`.
void share_block(const ModelView& model, Candidates candidates, Posteriors& posteriors);

constexpr size_t kOffsetsStride = kBlockPoints + 16;  // so that rows fall into different sets of the cache

struct MomentScratch {
  MomentScratch(const ModelView& model, bool sums_in_double)
      : in_double(sums_in_double),
        gathered(size_t{model.d} * kBlockPoints),
        offsets((size_t{model.d} + kPanelRows) * kOffsetsStride) {}

  bool in_double;
  std::vector<float> gathered;
  std::vector<float> offsets;
};

// After share_block, adds the block's first `count` points to the totals that ModelView describes.
void add_moments(const float* block, uint32_t count, const ModelView& model, Candidates candidates,
                 Posteriors& posteriors, MomentScratch& scratch, double* totals);

}  // namespace kstep::cpu
