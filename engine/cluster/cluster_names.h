// The names that a user has given to clusters.
#pragma once

#include <map>
#include <string>

namespace kstep {

// By cluster id. A cluster that has no name has no entry.
using ClusterNames = std::map<size_t, std::string>;

// "3" for a cluster with no name, and otherwise as in "3 Hits".
inline std::string cluster_title(const ClusterNames& names, size_t id) {
  const auto named = names.find(id);
  return std::to_string(id) + (named == names.end() ? "" : " " + named->second);
}

}  // namespace kstep
