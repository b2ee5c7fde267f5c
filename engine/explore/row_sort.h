// Puts a list of rows in the order of a column, or of what a model says about them.
#pragma once

#include "engine/cluster/step.h"
#include "engine/explore/row_list.h"

namespace kstep {

enum class SortKey { none, cluster, distance, probability, column };
inline const std::vector<std::string> kSortKeyNames = {"none", "cluster", "distance", "probability",
                                                       "column"};

struct RowSort {
  SortKey key = SortKey::none;
  size_t column = 0;  // of the table, if that is the key
  bool descending = false;

  bool needs_model() const { return key != SortKey::none && key != SortKey::column; }
  bool operator==(const RowSort&) const = default;
};

// Throws a MachineError if there is too little memory to sort so many rows.
void require_sort_memory(uint64_t rows, const RowSort& sort, const Table& table);

// `list` must be in the file's order. In either direction, rows with equal keys stay in that order, and those
// with no key come last. Text is compared without regard to case, after any cells that are numbers.
// `labelling` may be null. Only k-means gives distances, and only a mixture probabilities.
RowList sorted_rows(const RowList& list, const RowSort& sort, const Model* labelling,
                    FitContext& fit_context);

}  // namespace kstep
