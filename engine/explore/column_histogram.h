// The histogram of a dataset's only column, in bins that suit the data and the part of it that is in view.
#pragma once

#include "engine/data/dataset.h"

namespace kstep {

// Bins of equal width, side by side, in stored units. Each holds its left edge and not its right.
struct ColumnHistogram {
  double low = 0;  // the left edge of the first bin
  double width = 1;
  std::vector<uint64_t> counts;
  uint64_t total = 0;  // all points, also those beyond the bins

  double edge(size_t bin) const { return low + width * static_cast<double>(bin); }
  // The bars of all points together have an area of 1.
  double density(size_t bin) const {
    return static_cast<double>(counts[bin]) / static_cast<double>(total) / width;
  }
};

// Used by one thread at a time. The dataset must have one column, and outlive it.
class HistogramCounter {
 public:
  explicit HistogramCounter(const Dataset& data);

  // A histogram that covers the view, which is given by its middle and its length in stored units. It reaches
  // at least a quarter of that length beyond each end, and at first farther, so that a small move of the
  // camera takes no new pass over the points.
  std::shared_ptr<const ColumnHistogram> covering(double middle, double length, Progress& progress);

 private:
  double bin_width(double view_length) const;

  const Dataset& data_;
  // In the file's units.
  double resolution_ = 0;  // the interval that all values are rounded to, or 0 if there is none
  double an_edge_ = 0;     // which lies half-way between two possible values, if they are rounded
  double widest_ = 0;  // the bin width by the rule of Freedman and Diaconis, or infinity if that gives none
  std::shared_ptr<const ColumnHistogram> latest_;
};

}  // namespace kstep
