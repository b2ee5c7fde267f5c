// Collects the numbers, clusters, columns and rows of a wrong step for the report.
#include "engine/check/diagnosis/fault_details.h"

#include <algorithm>
#include <set>

namespace kstep::check {
namespace {

using Field = Difference::Field;

WrongRows wrong_rows(const std::vector<uint32_t>& points, uint64_t n, bool inferred) {
  WrongRows rows{.count = points.size(), .inferred = inferred};
  rows.bucket_length = (n + WrongRows::kMostBuckets - 1) / WrongRows::kMostBuckets;
  rows.by_bucket.resize((n + rows.bucket_length - 1) / rows.bucket_length);
  for (const uint32_t point : points) {
    ++rows.by_bucket[point / rows.bucket_length];
    ++rows.modulo_32[point % 32];
    ++rows.modulo_256[point % 256];
  }
  const size_t listed = std::min(points.size(), WrongRows::kMostListed);
  for (size_t i = 0; i < listed; ++i)
    rows.points.push_back(points[i * (points.size() - 1) / std::max<size_t>(listed - 1, 1)]);
  return rows;
}

}  // namespace

Fault fault_details(const StepComparison& comparison) {
  const TraceRecord& record = comparison.step.after.record;
  Fault fault{.broken = comparison.broken, .differences = comparison.parameters.off};
  std::ranges::stable_sort(fault.differences, std::greater(), tolerances_used);
  const std::vector<Difference> sizes = sizes_off(record, comparison.pass.clusters);
  fault.differences.insert(fault.differences.end(), sizes.begin(), sizes.end());
  std::set<size_t> clusters;
  std::set<size_t> columns;
  for (const Difference& difference : fault.differences) {
    clusters.insert(difference.cluster);
    if (difference.field == Field::means || difference.field == Field::covariances)
      columns.insert(difference.column);
  }
  for (const uint32_t point : comparison.pass.wrong) clusters.insert(comparison.pass.labels[point]);
  fault.clusters.assign(clusters.begin(), clusters.end());
  fault.columns.assign(columns.begin(), columns.end());
  if (comparison.objective_off) fault.differences.push_back(*comparison.objective_off);
  fault.differences.resize(std::min(fault.differences.size(), Fault::kMostDifferences));
  const bool inferred = comparison.pass.wrong.empty();
  fault.rows = wrong_rows(inferred ? comparison.fault.value().rows : comparison.pass.wrong,
                          comparison.step.points.n, inferred);
  return fault;
}

}  // namespace kstep::check
