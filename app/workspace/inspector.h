// Works out, in the background, all that explains the present step: of a point, of a cluster, and against a
// rival.
#pragma once

#include "app/workspace/easel.h"
#include "app/workspace/inquiry.h"
#include "app/workspace/player.h"
#include "engine/analysis/explanations.h"

namespace kstep {

// A small window of the plane, in which to find the point nearest to the middle.
struct Aim {
  Viewport window;
  bool pins = false;  // a click, and not a pointer at rest

  bool operator==(const Aim&) const = default;
};

struct PointStory {
  uint32_t point = 0;
  ModelPtr model;  // that the account is under
  PointAccount account;
  std::optional<size_t> rival_cluster;  // its id in the run beside this one
};

// A point's cluster over the steps of a run.
struct Itinerary {
  struct Stay {
    size_t from;  // a position
    size_t cluster;
  };

  uint32_t point = 0;
  std::vector<Stay> stays;
  size_t covered = 0;  // so many steps, the last of which is `tip`
  StepPtr tip;
};

struct Shape {
  size_t cluster = 0;
  size_t position = 0;
  ModelPtr model;     // that decides it
  Matrix covariance;  // see covariance_of; left out of a history
  std::vector<double> eigenvalues;
};

// The first rows of a cluster or, if it has just emptied, those that it had.
struct Roll {
  size_t cluster = 0;
  bool former = false;
  std::vector<uint32_t> points;
};

struct Comparison {
  Recolouring recolouring;  // of the rival
  uint64_t disagreeing = 0;
};

class Inspector {
 public:
  static constexpr size_t kMostRinged = 200;

  explicit Inspector(Mailbox& mailbox);

  // Call before each frame. `step` is the one shown, which during a drag is not the player's.
  void follow(const Player& player, const StepPtr& step, const View& view, const std::optional<Aim>& aim);
  void cancel();
  bool pending() const;
  std::optional<Progress::State> progress() const;

  // Each of these is null, or empty, until it is known. All but the last two may lag a step that keeps
  // changing.
  const PointStory* story() const { return story_.latest().get(); }
  const Itinerary* itinerary() const { return itinerary_.latest().get(); }
  const Shape* shape() const { return shape_.latest().get(); }
  const std::shared_ptr<const std::vector<Shape>>& shapes() const { return shapes_.latest(); }
  const Roll* roll() const { return roll_.latest().get(); }
  const Comparison* comparison() const { return comparison_.latest().get(); }
  const std::optional<uint32_t>* aimed() const { return aimed_.current(); }
  std::optional<double> agreement() const;  // the adjusted Rand index against the known classes

 private:
  void follow_point(const Player& player, const StepPtr& step, const View& view,
                    const std::optional<Aim>& aim);
  void follow_cluster(const Player& player, const StepPtr& step, const View& view);
  void follow_comparisons(const Player& player, const StepPtr& step, const View& view);
  std::array<const AnyInquiry*, 8> all() const;

  Inquiry<std::pair<Aim, Inking>, std::optional<uint32_t>> aimed_;
  Inquiry<std::pair<uint32_t, std::array<ModelPtr, 2>>, PointStory> story_;
  Inquiry<std::pair<uint32_t, StepPtr>, Itinerary> itinerary_;
  Inquiry<std::pair<size_t, ModelPtr>, Shape> shape_;
  Inquiry<std::pair<size_t, StepPtr>, std::vector<Shape>> shapes_;
  Inquiry<std::pair<size_t, ModelPtr>, Roll> roll_;
  Inquiry<std::pair<ModelPtr, ModelPtr>, Comparison> comparison_;
  Inquiry<std::pair<ModelPtr, Classes>, std::optional<double>> agreement_;
};

}  // namespace kstep
