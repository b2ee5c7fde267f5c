// What sets the clusters apart: how far each lies from all fitted rows, in every column of the table.
#pragma once

#include <cmath>

#include "engine/cluster/step.h"

namespace kstep {

// Some rows, by way of an even sample.
struct RowGroup {
  uint64_t size = 0;
  RowIds sample;

  bool is_sampled() const { return sample.size() < size; }
};

// A column over all fitted rows, in the file's units. It is *categorical* if it holds text with few distinct
// values, or if it is not fitted and holds few distinct whole numbers. Those values are its levels.
struct ProfileColumn {
  size_t column = 0;  // of the table
  std::string name;
  bool fitted = false;
  double mean = 0;
  double standard_deviation = 0;

  std::vector<std::string> levels;   // empty unless it is categorical
  std::vector<double> level_values;  // how the table reads each level; ascending
  std::vector<double> level_shares;

  // The share of each level among the values that are not missing. Empty if all are.
  std::vector<double> shares_in(std::span<const double> values) const;
};

struct ProfileCell {
  // How many standard deviations the group's mean lies above that of all rows. NaN if it has no value.
  // For a categorical column it is the chi-square distance between their shares of the levels, less what
  // chance would give. That is the Mahalanobis distance of the levels' indicators, so the unit is the same.
  double score = NAN;
  double mean = 0;   // or the share of the commonest level
  size_t level = 0;  // the commonest
};

struct ProfileLine {
  RowGroup group;
  std::vector<ProfileCell> cells;  // for each of the baseline's columns
};

// What the clusters are compared with. It leaves out row labels, and text that is mostly distinct.
struct Baseline {
  std::vector<ProfileColumn> columns;
  ProfileLine all;
};

struct Profile {
  std::shared_ptr<const Baseline> baseline;
  ModelPtr labelling;
  std::vector<ProfileLine> clusters;  // by index
  // Positions in the baseline's columns, by the falling share of their variance that the clusters explain.
  std::vector<size_t> order;
};

Baseline baseline_of(const Dataset& data, Progress& progress);
// The step must have a labelling.
Profile profile_of(std::shared_ptr<const Baseline> baseline, const Step& step, FitContext& fit_context);
// The line of any rows, fitted or not.
ProfileLine profile_line(const Baseline& baseline, const RowSet& rows, const Table& table);

}  // namespace kstep
