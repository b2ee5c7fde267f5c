// What is wrong with a fit or with its data: the evidence, and what to do about it.
#pragma once

#include "engine/algorithms/fit.h"
#include "engine/base/setting.h"

namespace kstep {

// Causes come before their effects, and findings are listed in this order.
enum class FindingKind {
  missing_code,
  precision,
  reg_dominates,
  skewed,
  collapsed,
  tiny_cluster,
  empty,
  local_optimum,
  slow
};
inline const std::vector<std::string> kFindingNames = {"missing-code", "precision",     "reg-dominates",
                                                       "skewed",       "collapsed",     "tiny-cluster",
                                                       "empty",        "local-optimum", "slow"};
inline const std::vector<std::string> kFindingTitles = {"A code for missing values",
                                                        "Too little precision",
                                                        "Too much regularisation",
                                                        "A long tail",
                                                        "Collapse",
                                                        "A cluster of outliers",
                                                        "An empty cluster",
                                                        "A local optimum",
                                                        "Slow convergence"};

// A remedy that kstep can carry out by itself. Just one of the three ways is set.
struct RemedyAction {
  std::string title;     // for a button: "Refine"
  OptionValues options;  // fit again with these; a setting that may be repeated keeps its other values
  bool refines = false;
  int more_iterations = 0;
};

struct Finding {
  static constexpr size_t kMostPoints = 200;

  FindingKind kind;
  std::string message;  // whole sentences, which like the remedy may mention settings
  std::string remedy;
  std::vector<size_t> clusters;  // their ids
  std::vector<std::string> columns;
  std::vector<uint32_t> points;       // those concerned, or the first `kMostPoints` of them
  std::vector<RemedyAction> actions;  // the first is the usual one
  StepPtr move;                       // for a local optimum: the step that would repair it
};

struct FindingOptions {
  const Settings& settings;  // those of the job
  bool in_double = false;
  bool tries_moves = false;  // which is how a local optimum is found, and takes some iterations
};

// `outcome` must have ended. A healthy fit has no findings.
std::vector<Finding> findings_of(const Outcome& outcome, const FindingOptions& options,
                                 FitContext& fit_context);

// Those that need no fit: codes for missing values, and long tails.
std::vector<Finding> findings_of(const Dataset& data, Progress& progress);

}  // namespace kstep
