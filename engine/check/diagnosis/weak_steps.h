// The steps that passed but prove little, and the notes that say so.
#pragma once

#include "engine/check/diagnosis/step_comparison.h"

namespace kstep::check {

// Whether the record is printed with so few digits that they set the tolerance, and some number shows their
// rounding.
bool is_coarse(const StepComparison& comparison);

class WeakSteps {
 public:
  void add_passed(size_t iteration, const StepComparison& comparison);
  // A step that cannot be replayed, because the record before it is singular as printed.
  void add_unchecked(size_t iteration) { unchecked_.push_back(iteration); }

  std::vector<std::string> notes() const;

 private:
  std::vector<size_t> tied_;  // near-ties made their tolerances wide
  std::vector<size_t> unchecked_;
  std::optional<int> fewest_decimals_;  // set if a step was coarse
  double widest_tolerance_ = 0;         // of a mean in those steps, in the trace's units
};

}  // namespace kstep::check
