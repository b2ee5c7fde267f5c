// What can be done with the selected cluster, for the presenter's toolbar and for the workbench's panel.
#pragma once

#include "app/commands/command.h"
#include "app/inspect/inspector.h"

namespace kstep {

struct ClusterTool {
  std::string word;
  Command command;
  const char* tip = "";
  bool lit = false;  // it is switched on
};

// They are always the same tools, in the same order, and act on whichever cluster is selected.
std::vector<ClusterTool> cluster_tools(const View& view, bool is_frozen);

// "Cluster 3", or as in "Component 3: Hits".
std::string cluster_heading(size_t id, const Step& step, const ClusterNames& names);

// The words before the list of a cluster's ringed rows, such as "It holds 3 rows:". `c` is its index.
std::string member_rows_lead(const MemberRows& rows, const Step& step, size_t c);

}  // namespace kstep
