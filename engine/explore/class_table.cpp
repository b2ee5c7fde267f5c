// The clusters against the known classes.
#include "engine/explore/class_table.h"

#include <numeric>

#include "engine/analysis/classes.h"
#include "engine/analysis/matching.h"

namespace kstep {

ClassTable class_table_of(const std::vector<std::string>& names, std::span<const uint16_t> classes,
                          const Model& labelling, FitContext& fit_context) {
  fit_context.progress.begin("Comparing with the classes");
  const size_t k = labelling.k();
  const std::vector<uint16_t> labels = fit_context.backend.label(labelling).clusters;
  const Contingency contingency = contingency_of(names, classes, labels, k);
  std::vector<uint32_t> cells;
  for (const std::vector<uint64_t>& line : contingency.counts)
    cells.insert(cells.end(), line.begin(), line.end());
  const Matching matching = best_matching(cells, k, fit_context.progress);

  // The classes keep their order, and each brings its partner.
  std::vector<size_t> columns(contingency.classes.size());
  std::iota(columns.begin(), columns.end(), 0);
  std::ranges::stable_partition(columns,
                                [&](size_t column) { return matching.partners[column].has_value(); });
  std::vector<size_t> lines;
  for (const std::optional<size_t>& partner : matching.partners) {
    if (partner) lines.push_back(*partner);
  }
  for (size_t c = 0; c < k; ++c) {
    if (std::ranges::find(lines, c) == lines.end()) lines.push_back(c);
  }

  ClassTable table{.class_totals = std::vector<uint64_t>(columns.size()),
                   .on_diagonal = matching.agreeing,
                   .adjusted_rand_index = adjusted_rand_index(classes, labels)};
  for (const size_t column : columns) table.classes.push_back(contingency.classes[column]);
  for (const size_t c : lines) {
    table.clusters.push_back(labelling.id(c));
    std::vector<uint64_t>& counts = table.counts.emplace_back(columns.size());
    for (size_t i = 0; i < columns.size(); ++i) {
      counts[i] = contingency.counts[c][columns[i]];
      table.class_totals[i] += counts[i];
    }
    table.cluster_totals.push_back(std::accumulate(counts.begin(), counts.end(), uint64_t{0}));
    table.total += table.cluster_totals.back();
  }
  return table;
}

}  // namespace kstep
