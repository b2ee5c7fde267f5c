// Works out, in the background, all that explains the present step: of a point, of a cluster, and against the
// compared run.
#pragma once

#include "app/inspect/rendered_step.h"
#include "app/playback/player.h"
#include "app/tasks/async_query.h"
#include "engine/analysis/explanations.h"

namespace kstep {

struct BoundAlongLine;

struct ExplainedPoint {
  uint32_t point = 0;
  ModelPtr model;  // the model that the explanation refers to
  PointExplanation explanation;
  std::optional<size_t> compared_cluster;  // its id in the run beside this one
};

// A point's cluster over the steps of a run.
struct LabelHistory {
  struct Stay {
    size_t from;  // a position
    size_t cluster;
  };

  uint32_t point = 0;
  std::vector<Stay> stays;
  size_t covered = 0;  // the number of steps examined; the last of them is `tip`
  StepPtr tip;
};

struct ClusterShape {
  size_t cluster = 0;
  size_t position = 0;
  ModelPtr model;     // the model that the shape was measured under
  Matrix covariance;  // see covariance_of; empty in the list of shapes over a run
  std::vector<double> eigenvalues;
};

// The first rows of a cluster or, if it has just emptied, those that it had.
struct MemberRows {
  size_t cluster = 0;
  bool former = false;
  std::vector<uint32_t> points;
};

struct Comparison {
  ColourMap colour_map;  // gives the compared clusters the colours of their matches
  uint64_t disagreeing = 0;
};

class Inspector {
 public:
  static constexpr size_t kMostRinged = 200;

  explicit Inspector(Mailbox& mailbox) : queries_(mailbox) {}

  // Call before each frame. `step` is the one shown, which during a drag is not the player's.
  void follow(const Player& player, const StepPtr& step, const View& view,
              const std::optional<PickRequest>& pick);
  void cancel() { queries_.give_up(); }
  bool pending() const { return queries_.pending(); }
  std::optional<Progress::State> progress() const { return queries_.progress(); }

  // Each of these is null, or empty, until it is known. While the step keeps changing they may be of an
  // earlier one, apart from `picked` and `agreement`.
  const ExplainedPoint* explained_point() const { return explained_point_.latest().get(); }
  const LabelHistory* label_history() const { return label_history_.latest().get(); }
  const ClusterShape* shape() const { return shape_.latest().get(); }
  const std::shared_ptr<const std::vector<ClusterShape>>& shapes() const { return shapes_.latest(); }
  const MemberRows* member_rows() const { return member_rows_.latest().get(); }
  const Comparison* comparison() const { return comparison_.latest().get(); }
  const std::optional<uint32_t>* picked() const { return picked_.current(); }
  std::optional<double> agreement() const;  // the adjusted Rand index against the known classes
  // The log-likelihood of the parameters that this M-step found, which the run learns only at the next
  // E-step.
  std::optional<double> likelihood_after(const StepPtr& m_step) const;
  // For the chart of that name: the curves of the EM iteration that the shown step belongs to.
  const BoundAlongLine* bound_along_line() const { return bound_.latest().get(); }

 private:
  void follow_point(const Player& player, const StepPtr& step, const View& view,
                    const std::optional<PickRequest>& pick);
  void follow_cluster(const Player& player, const StepPtr& step, const View& view);
  void follow_comparisons(const Player& player, const StepPtr& step, const View& view);
  void follow_likelihood(const Player& player);
  void follow_bound(const Player& player, const View& view);

  AsyncQueryGroup queries_;
  AsyncQuery<std::pair<PickRequest, ClusterColours>, std::optional<uint32_t>> picked_{queries_};
  AsyncQuery<std::pair<uint32_t, std::array<ModelPtr, 2>>, ExplainedPoint> explained_point_{queries_};
  AsyncQuery<std::pair<uint32_t, StepPtr>, LabelHistory> label_history_{queries_};
  AsyncQuery<std::pair<size_t, ModelPtr>, ClusterShape> shape_{queries_};
  AsyncQuery<std::pair<size_t, StepPtr>, std::vector<ClusterShape>> shapes_{queries_};
  AsyncQuery<std::pair<size_t, ModelPtr>, MemberRows> member_rows_{queries_};
  AsyncQuery<std::pair<ModelPtr, ModelPtr>, Comparison> comparison_{queries_};
  AsyncQuery<std::pair<ModelPtr, Classes>, std::optional<double>> agreement_{queries_};
  AsyncQuery<StepPtr, std::pair<StepPtr, double>> likelihood_{queries_};
  AsyncQuery<StepPtr, BoundAlongLine> bound_{queries_};
};

}  // namespace kstep
