// One step, held against the right replay and against the conventions in which right programs differ.
#pragma once

#include "engine/check/causes.h"

namespace kstep::check {

struct Hearing {
  // Whether the parameters, labels and sizes do.
  bool numbers_agree() const {
    return comparison.match != Match::off && counts_agree(step.after.record, pass);
  }

  void expect(Prediction expected);
  // Takes another convention's prediction, if it fits better.
  bool prefer(Prediction other);
  // A convention is no fault, unless it contradicts one that the user declared.
  void adopt(const std::string& words, const std::string& option, bool contradicts);

  const Transition& step;
  Update update;  // with the conventions that were found
  bool ties_go_high = false;
  Pass pass;
  Prediction prediction;
  Comparison comparison;
  std::optional<Difference> objective_off;
  bool objective_is_exact = true;
  std::vector<std::string> broken;
  std::vector<std::string> conventions;
  std::optional<Diagnosis> fault;
};

Hearing hear(const Transition& step, const Declared& declared, const Update& update);

// "cluster 5 is empty", or nothing if none is.
std::string empty_clusters(const Pass& pass);

}  // namespace kstep::check
