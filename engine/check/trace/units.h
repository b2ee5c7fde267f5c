// The units in which a trace is written.
#pragma once

#include "engine/cluster/model.h"
#include "engine/data/dataset.h"

namespace kstep::check {

// Converts between a trace's units and the dataset's stored units. For each column, trace = origin + step *
// stored.
struct Units {
  bool scaled = false;  // whether the trace is in scaled units, and not the file's
  std::vector<double> origin;
  std::vector<double> step;

  static Units of(const Dataset& data, bool scaled);
  Model to_stored(Model model) const;
  Model to_trace(Model model) const;
  Model lengths_to_stored(Model model) const;  // for a model of differences, which have no origin
};

}  // namespace kstep::check
