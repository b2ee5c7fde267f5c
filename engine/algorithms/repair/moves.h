// Proposes moves out of a local optimum, from a sample of the points.
//
// A move merges one cluster into a neighbour, and uses the centroid that this frees to cut another cluster in
// two, so k stays the same. For k-means that relocates a centroid. For a mixture it is the split-and-merge of
// Ueda, Nakano, Ghahramani and Hinton (2000).
#pragma once

#include "engine/algorithms/repair/cuts.h"
#include "engine/cluster/step.h"

namespace kstep {

// Clusters are given by index.
struct Move {
  size_t moved = 0;
  size_t partner = 0;  // which takes over the rows of `moved`
  size_t split = 0;    // if it is `partner`, the merged pair is cut afresh
  Cut cut;
  // Estimates of what the merge loses and the cut gains, before any iteration makes up for either.
  double loss = 0;
  double gain = 0;
  double pair_separation = 0;  // of `moved` and `partner`; see separation_of
};

// Holds the sample, so the moves that it proposes must not outlive it.
class MoveProposer {
 public:
  MoveProposer(const Dataset& data, size_t k) : data_(data), k_(k) {}

  // The most promising first. None moves a frozen mean.
  std::vector<Move> propose(const Step& assignment, Progress& progress);
  // A small group that lies far out can hold much of the inertia, and yet be missing from the sample. This
  // looks for one among all the points, which takes two passes, and proposes to give it a centroid.
  std::optional<Move> propose_for_far_group(const Step& assignment, FitContext& fit_context);

  // The sample's points in each cluster.
  std::vector<PointList> members_under(const Model& model, Progress& progress);

 private:
  const Dataset& data_;
  size_t k_;
  std::vector<double> sample_;  // by rows; it is read when it is first needed
  std::vector<std::vector<double>> far_points_;
};

Model model_after(const Move& move, const Step& assignment);

}  // namespace kstep
