// The charts that say what is in the clusters: their profile, a column's distribution, and the known classes.
#pragma once

#include "app/inspect/linked_tables.h"
#include "app/scene/chart/heat_map.h"

namespace kstep {

struct ProfileSource {
  std::shared_ptr<const Profile> profile;
  std::shared_ptr<const ProfileLine> selection;           // may be null
  std::shared_ptr<const ShownDistribution> distribution;  // may be null; its cell is marked
  ClusterNames names;
  const Theme* theme = nullptr;
  bool is_figure = false;  // it then has a line for the selected rows only if there are any

  bool operator==(const ProfileSource&) const = default;
};

// It has a line for each cluster by index, then one for the selected rows and one for all rows. Its columns
// are in the profile's order.
HeatMap profile_heat_map(const ProfileSource& source);

Chart distribution_chart(const ShownDistribution& shown, const ClusterNames& names, const Theme& theme);

// It has the table's lines and columns, and then their totals.
HeatMap class_heat_map(const std::shared_ptr<const ClassTable>& table, const ClusterNames& names,
                       const Theme& theme);

}  // namespace kstep
