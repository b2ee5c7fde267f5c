// The clusters against the known classes, ordered so that their best matches lie on the diagonal.
#pragma once

#include "engine/cluster/step.h"

namespace kstep {

// It counts every fitted row that has a class.
struct ClassTable {
  std::vector<size_t> clusters;               // the id of each line
  std::vector<std::string> classes;           // the name of each column; those with no match come last
  std::vector<std::vector<uint64_t>> counts;  // by line, and then by column
  std::vector<uint64_t> cluster_totals;
  std::vector<uint64_t> class_totals;
  uint64_t total = 0;
  uint64_t on_diagonal = 0;
  double adjusted_rand_index = 0;
};

// `names` and `classes` are as in KnownClasses.
ClassTable class_table_of(const std::vector<std::string>& names, std::span<const uint16_t> classes,
                          const Model& labelling, FitContext& fit_context);

}  // namespace kstep
