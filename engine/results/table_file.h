// Writes the source table, cell for cell, with each row's cluster after it.
#pragma once

#include "engine/cluster/backend.h"
#include "engine/cluster/cluster_names.h"
#include "engine/data/dataset.h"

namespace kstep {

// The name of a column that is added to the table: `wanted`, or as in "cluster_2" if the table has that.
std::string added_column_name(const Table& table, const std::string& wanted);

// `labels` has the clusters' ids. A row that is not fitted gets empty cells for its cluster. With
// `only_rows`, it writes just those, each with its number first.
void write_table(const std::string& path, const Labels& labels, const ClusterNames& names,
                 const Dataset& data, const std::optional<RowSet>& only_rows, Progress& progress);

}  // namespace kstep
