// The choices that steer a run: the model, the stop rules and the limits.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace kstep {

enum class ModelKind { kmeans, gmm };
enum class CovarianceKind { full, diag, spherical, tied };
enum class EmptyPolicy { keep, farthest };
// The algorithm that a step belongs to. A run goes through one or more stages; see `stages_of`.
enum class Stage { kmeans, em };

// The names of the values above, in the same order.
inline const std::vector<std::string> kModelNames = {"kmeans", "gmm"};
inline const std::vector<std::string> kCovarianceNames = {"full", "diag", "spherical", "tied"};
inline const std::vector<std::string> kEmptyNames = {"keep", "farthest"};
inline const std::vector<std::string> kStageNames = {"kmeans", "em"};

template <typename Enum>
const std::string& name_of(Enum value, const std::vector<std::string>& names) {
  return names.at(static_cast<size_t>(value));
}

// The stages that fit a kind of model, in order. A mixture starts from the clusters of k-means.
const std::vector<Stage>& stages_of(ModelKind model);

inline bool is_diagonal(CovarianceKind kind) {
  return kind == CovarianceKind::diag || kind == CovarianceKind::spherical;
}

struct StopRule {
  enum class Kind { labels, shift, inertia, distance, likelihood, total_likelihood, never };

  Kind kind = Kind::never;
  double threshold = 0;
  std::optional<Stage> only_stage;  // set by a prefix, as in "em:shift:0.01"

  std::string text() const;  // without the prefix
  std::string full_text() const;

  bool operator==(const StopRule&) const = default;
};

inline const std::vector<std::string> kStopNames = {
    "labels", "shift", "inertia", "distance", "likelihood", "total-likelihood", "never"};

StopRule parse_stop_rule(std::string_view text);

// Removes a leading stage's name from the parts of a rule, and returns the stage that it names.
std::optional<Stage> take_stage_prefix(std::vector<std::string>& parts);

constexpr int kMostUpdates = 1000000000;  // so that the sum of two is still an int

struct StageLimits {
  int max_updates = 300;
  std::vector<StopRule> rules;

  bool operator==(const StageLimits&) const = default;
};

struct Settings {
  ModelKind model = ModelKind::kmeans;
  CovarianceKind covariance = CovarianceKind::full;
  EmptyPolicy empty = EmptyPolicy::keep;
  double reg = 1e-6;  // in scaled units
  StageLimits kmeans{300, {{StopRule::Kind::labels, 0}}};
  StageLimits em{300, {{StopRule::Kind::likelihood, 1e-6}}};

  const StageLimits& limits(Stage stage) const;
  StageLimits& limits(Stage stage) { return const_cast<StageLimits&>(std::as_const(*this).limits(stage)); }
  Stage final_stage() const { return stages_of(model).back(); }

  bool operator==(const Settings&) const = default;
};

// Throws unless a model of this size is within the limits.
void require_size(size_t k, size_t d, const Settings& settings);

}  // namespace kstep
