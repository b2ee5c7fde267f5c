// The CPU's inner loops, each over one block of points, compiled for every instruction set and chosen at run
// time.
//
// `candidates` lists, in ascending order, the clusters that can matter in the block.
#pragma once

#include <array>
#include <numeric>
#include <span>
#include <vector>

#include "engine/float32/formulas.h"

namespace kstep::cpu {

using Candidates = std::span<const uint16_t>;
using BlockFloats = std::array<float, kBlockPoints>;
using BlockLabels = std::array<int32_t, kBlockPoints>;

inline std::vector<uint16_t> all_clusters(size_t k) {
  std::vector<uint16_t> clusters(k);
  std::iota(clusters.begin(), clusters.end(), 0);
  return clusters;
}

// Each point's nearest centre, and its squared distance.
void find_nearest(const float* block, const ModelView& centres, Candidates candidates, BlockLabels& labels,
                  BlockFloats& distances);

// Writes to `lowered` the lesser of each gap and the squared distance from `centre`, and returns their sum.
float lower_gaps(const float* block, uint32_t d, const float* centre, const float* gaps, float* lowered);

// What a mixture makes of a block. One for each thread.
struct Posteriors {
  explicit Posteriors(const ModelView& model)
      : shares(size_t{model.k} * kBlockPoints), offsets((size_t{model.d} + 1) * kBlockPoints) {}

  BlockLabels labels;
  BlockFloats top;
  BlockFloats runner_up;
  BlockFloats total;           // Σ exp(score - top), so the winner's responsibility is 1 / total
  std::vector<float> shares;   // for each candidate: its scores, then exp(score - top)
  std::vector<float> offsets;  // scratch
};

// Fills `labels`, `top` and `runner_up`.
void score_block(const float* block, const ModelView& model, Candidates candidates, Posteriors& posteriors);

// After score_block, fills `total`.
void share_block(const ModelView& model, Candidates candidates, Posteriors& posteriors);

// After share_block, adds the block's first `count` points to the totals that ModelView describes.
void add_moments(const float* block, uint32_t count, const ModelView& model, Candidates candidates,
                 bool in_double, Posteriors& posteriors, double* totals);

}  // namespace kstep::cpu
