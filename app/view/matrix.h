// The panes of a scatter-plot matrix. It has one for each pair of columns, in the triangle below the
// diagonal.
#pragma once

#include "app/view/pane.h"

namespace kstep {

constexpr size_t kLeastMatrixColumns = 3;
constexpr size_t kMostMatrixColumns = 6;

// Row by row from the top. The columns are positions in the table, and need not be fitted.
std::vector<Pane> matrix_panes(const Dataset& data, const std::vector<size_t>& columns);

// The columns that `matrix_panes` was given. Empty for any other panes.
std::vector<size_t> matrix_columns(const std::vector<Pane>& panes);

// Gives all the panes the zoom of `moved`, and its offset along each axis that they share with it.
void link_cameras(std::vector<Pane>& panes, const Pane& moved);

}  // namespace kstep
