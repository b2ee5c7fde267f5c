// The formulas of an iteration, with the numbers of the step that is shown.
#pragma once

#include "app/view/view.h"
#include "engine/cluster/step.h"

namespace kstep {

// Its lines and numbers are markup, as `parse_rich_text` reads it.
struct Formula {
  std::string name;
  std::vector<std::string> lines;
  bool lit = false;                  // it is the half-step that is shown
  std::vector<std::string> numbers;  // only for the one that is lit
};

// The numbers are those of the selected cluster, or else of one that has gone wrong, or of the first. Means
// are in the file's units, or standardised if the axes are.
std::vector<Formula> formulas_of(const Step& step, const View& view, const Dataset& data);

}  // namespace kstep
