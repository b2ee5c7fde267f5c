// Some rows of a list, with their cells and their clusters: to show them, or to copy them.
#pragma once

#include "engine/cluster/cluster_names.h"
#include "engine/cluster/model.h"
#include "engine/data/dataset.h"
#include "engine/explore/row_list.h"

namespace kstep {

// Some positions of a list, and some columns of its table.
struct RowWindow {
  uint64_t first = 0;
  uint64_t count = 0;
  size_t first_column = 0;
  size_t columns = 0;

  bool operator==(const RowWindow&) const = default;
};

struct PageRow {
  uint32_t row = 0;
  std::string why_not_fitted;            // "left out" or "misses Year"; empty for a row that is fitted
  std::optional<size_t> cluster;         // its index in the page's labelling
  double distance = 0;                   // under k-means
  std::vector<double> responsibilities;  // under a mixture
};

struct RowPage {
  RowWindow window;    // as much of the one that was asked for as there is
  ModelPtr labelling;  // null before the first assignment
  std::vector<PageRow> rows;
  std::vector<std::string> cells;  // column by column, as the source spells them

  // Each is null outside the window.
  const PageRow* row_at(uint64_t position) const;
  const std::string* cell_at(uint64_t position, size_t column) const;
};

// Its cost depends on the size of the window, and not on that of the list.
RowPage fetch_rows(const RowList& list, RowWindow window, ModelPtr labelling, const Dataset& data);

// The listed rows that are among `chosen`, in the list's order, as tab-separated text with a header. Text
// that a spreadsheet would run stays text. Throws if there are no such rows, or too many for a clipboard.
std::string rows_as_text(const RowList& list, const RowSet& chosen, const ModelPtr& labelling,
                         const ClusterNames& names, const Dataset& data, Progress& progress);

}  // namespace kstep
