// What sets the clusters apart.
#include "engine/explore/profile.h"

#include <numeric>
#include <set>

#include "engine/base/parallel.h"
#include "engine/base/text.h"
#include "engine/data/even_sample.h"
#include "engine/explore/labeller.h"
#include "engine/explore/scattered_rows.h"

namespace kstep {
namespace {

constexpr size_t kMostNumberLevels = 32;
// Up to here every point is labelled, so that the sample misses no cluster, however small.
constexpr uint64_t kMostLabelled = 20000000;
constexpr uint64_t kLeastClusterSample = 200;

// How many rows are read for one profile.
uint64_t sample_budget(const Table& table) {
  return std::clamp<uint64_t>(8000000 / table.columns.size(), 2000, 100000);
}

// Visits the columns in batches, so that few values are held at once. visit(i, values) gets columns[i].
void for_each_column(const Table& table, std::span<const size_t> columns, const RowIds& rows,
                     const std::function<void(size_t, std::span<const double>)>& visit) {
  Slices(columns.size(), 64, SIZE_MAX / 2).run([&](size_t, size_t begin, size_t end) {
    const std::vector<double> values = values_at(table, columns.subspan(begin, end - begin), rows);
    for (size_t i = begin; i < end; ++i)
      visit(i, std::span(values).subspan((i - begin) * rows.size(), rows.size()));
  });
}

// NaN if all are missing. The wider type keeps the largest values from overflowing.
double mean_of(std::span<const double> values) {
  long double sum = 0;
  size_t count = 0;
  for (const double value : values) {
    if (std::isnan(value)) continue;
    sum += value;
    ++count;
  }
  return count == 0 ? NAN : static_cast<double>(sum / count);
}

double standard_deviation_of(std::span<const double> values, long double mean) {
  long double squares = 0;
  size_t count = 0;
  for (const double value : values) {
    if (std::isnan(value)) continue;
    squares += (value - mean) * (value - mean);
    ++count;
  }
  return static_cast<double>(std::sqrt(squares / count));
}

// The distinct values, if they are a few whole numbers that each occur more than once on average.
std::vector<double> number_levels(std::span<const double> values) {
  std::set<double> distinct;
  for (const double value : values) {
    if (std::isnan(value)) continue;
    distinct.insert(value);
    if (value != std::floor(value) || distinct.size() > std::min(kMostNumberLevels, values.size() / 2))
      return {};
  }
  return {distinct.begin(), distinct.end()};
}

std::optional<ProfileColumn> describe(size_t index, std::span<const double> values, const Dataset& data) {
  const Column& source = data.table().columns[index];
  ProfileColumn column{.column = index,
                       .name = printable(source.name),
                       .fitted = std::ranges::count(data.columns(), index) > 0,
                       .mean = mean_of(values)};
  if (std::isnan(column.mean)) return std::nullopt;
  column.standard_deviation = standard_deviation_of(values, column.mean);
  for (const std::string& level : source.levels) {
    column.level_values.push_back(static_cast<double>(column.levels.size()));
    column.levels.push_back(printable(level));
  }
  if (source.levels.empty() && !column.fitted) {
    column.level_values = number_levels(values);
    for (const double value : column.level_values) column.levels.push_back(shortest(value));
  }
  column.level_shares = column.shares_in(values);
  return column;
}

ProfileCell level_cell(const ProfileColumn& column, std::span<const double> values, const RowGroup& all) {
  const std::vector<double> shares = column.shares_in(values);
  if (shares.empty()) return {};
  const auto all_sampled = static_cast<double>(all.sample.size());
  double chi_square = 0;
  for (size_t level = 0; level < shares.size(); ++level) {
    const double expected = column.level_shares[level];  // which is zero if the sample missed the level
    chi_square += std::pow(shares[level] - expected, 2) / std::max(expected, 1 / all_sampled);
  }
  const double by_chance = static_cast<double>(shares.size() - 1) *
                           (1 / static_cast<double>(values.size()) - 1 / static_cast<double>(all.size));
  const auto commonest = std::ranges::max_element(shares);
  return {std::sqrt(std::max(0.0, chi_square - std::max(0.0, by_chance))), *commonest,
          static_cast<size_t>(commonest - shares.begin())};
}

ProfileCell cell_of(const ProfileColumn& column, std::span<const double> values, const RowGroup& all) {
  if (!column.levels.empty()) return level_cell(column, values, all);
  const double mean = mean_of(values);
  if (std::isnan(mean)) return {};
  const double deviation = column.standard_deviation;
  return {deviation > 0 ? static_cast<double>((static_cast<long double>(mean) - column.mean) / deviation) : 0,
          mean};
}

ProfileLine line_of(RowGroup group, const Baseline& baseline, const Table& table) {
  std::vector<size_t> columns(baseline.columns.size());
  std::ranges::transform(baseline.columns, columns.begin(), &ProfileColumn::column);
  ProfileLine line{std::move(group), std::vector<ProfileCell>(columns.size())};
  for_each_column(table, columns, line.group.sample, [&](size_t i, std::span<const double> values) {
    line.cells[i] = cell_of(baseline.columns[i], values, baseline.all.group);
  });
  return line;
}

// Labels a pool of points, which is all of them unless they are very many, and samples each cluster by
// itself.
std::vector<RowGroup> cluster_groups(const Step& step, FitContext& fit_context) {
  const Dataset& data = fit_context.data;
  const size_t k = step.labelling->k();
  const uint64_t budget = sample_budget(data.table());
  const bool labels_all = data.n() <= kMostLabelled;
  const std::vector<uint32_t> pool = even_sample(data.n(), labels_all ? 0 : budget);
  std::vector<uint16_t> labels(pool.size());
  if (labels_all) {
    labels = fit_context.backend.label(*step.labelling).clusters;
  } else {
    const Labeller labeller(*step.labelling, data);
    parallel_for(pool.size(), [&](size_t i) {
      fit_context.progress.check();
      labels[i] = static_cast<uint16_t>(labeller.cluster(pool[i]));
    });
  }
  std::vector<uint64_t> pooled(k);
  for (const uint16_t label : labels) ++pooled[label];

  std::vector<RowGroup> groups(k);
  std::vector<std::vector<uint32_t>> wanted(k);  // which of each cluster's points in the pool are taken
  for (size_t c = 0; c < k; ++c) {
    const uint64_t estimate = pooled[c] * data.n() / labels.size();
    groups[c].size = step.sums && !labels_all ? step.sums->sizes[c] : estimate;
    wanted[c] =
        even_sample(pooled[c], labels.size() <= budget ? budget : std::max(kLeastClusterSample, budget / k));
  }
  std::vector<uint32_t> seen(k);
  for (size_t i = 0; i < labels.size(); ++i) {
    const uint16_t c = labels[i];
    RowIds& sample = groups[c].sample;
    if (sample.size() < wanted[c].size() && wanted[c][sample.size()] == seen[c])
      sample.push_back(static_cast<uint32_t>(data.row_of(labels_all ? i : pool[i])));
    ++seen[c];
  }
  return groups;
}

// The correlation ratio η² of a column of numbers, and Cramér's V² of a categorical one, both times n.
double explained(const Profile& profile, size_t position) {
  double total = 0;
  for (const ProfileLine& line : profile.clusters) {
    const double score = line.cells[position].score;
    if (!std::isnan(score)) total += static_cast<double>(line.group.size) * score * score;
  }
  const size_t smaller = std::min(profile.baseline->columns[position].levels.size(), profile.clusters.size());
  return smaller > 2 ? total / static_cast<double>(smaller - 1) : total;
}

}  // namespace

std::vector<double> ProfileColumn::shares_in(std::span<const double> values) const {
  if (levels.empty()) return {};
  std::vector<double> shares(levels.size());
  double known = 0;
  for (const double value : values) {
    if (std::isnan(value)) continue;
    ++known;
    const auto level = std::ranges::lower_bound(level_values, value);
    if (level != level_values.end() && *level == value) ++shares[level - level_values.begin()];
  }
  if (known == 0) return {};
  for (double& share : shares) share /= known;
  return shares;
}

Baseline baseline_of(const Dataset& data, Progress& progress) {
  const Table& table = data.table();
  RowGroup all{data.n(), even_sample(data.n(), sample_budget(table))};
  for (uint32_t& point : all.sample) point = static_cast<uint32_t>(data.row_of(point));
  std::vector<size_t> columns;
  for (size_t c = 0; c < table.columns.size(); ++c) {
    const Column& column = table.columns[c];
    const bool has_few_levels = !column.levels.empty() && column.levels.size() <= table.rows / 2;
    if (column.kind == ColumnKind::number || (column.kind == ColumnKind::text && has_few_levels) ||
        std::ranges::count(data.columns(), c) > 0)
      columns.push_back(c);
  }
  progress.begin("Measuring the columns", columns.size());
  std::vector<std::optional<ProfileColumn>> described(columns.size());
  std::vector<ProfileCell> cells(columns.size());
  for_each_column(table, columns, all.sample, [&](size_t i, std::span<const double> values) {
    described[i] = describe(columns[i], values, data);
    if (described[i]) cells[i] = cell_of(*described[i], values, all);
    progress.advance();
  });
  Baseline baseline{.all = {std::move(all)}};
  for (size_t i = 0; i < columns.size(); ++i) {
    if (!described[i]) continue;
    baseline.columns.push_back(std::move(*described[i]));
    baseline.all.cells.push_back(cells[i]);
  }
  return baseline;
}

Profile profile_of(std::shared_ptr<const Baseline> baseline, const Step& step, FitContext& fit_context) {
  fit_context.progress.begin("Profiling the clusters", step.labelling->k());
  std::vector<RowGroup> groups = cluster_groups(step, fit_context);
  Profile profile{std::move(baseline), step.labelling, std::vector<ProfileLine>(groups.size())};
  parallel_for(groups.size(), [&](size_t c) {
    profile.clusters[c] = line_of(std::move(groups[c]), *profile.baseline, fit_context.data.table());
    fit_context.progress.advance();
  });
  std::vector<double> shares(profile.baseline->columns.size());
  for (size_t position = 0; position < shares.size(); ++position)
    shares[position] = explained(profile, position);
  profile.order.resize(shares.size());
  std::iota(profile.order.begin(), profile.order.end(), 0);
  std::ranges::stable_sort(profile.order, std::greater(), [&](size_t position) { return shares[position]; });
  return profile;
}

ProfileLine profile_line(const Baseline& baseline, const RowSet& rows, const Table& table) {
  RowGroup group{rows.size(), even_sample(rows.size(), sample_budget(table))};
  for (uint32_t& member : group.sample) member = static_cast<uint32_t>(rows.nth(member));
  return line_of(std::move(group), baseline, table);
}

}  // namespace kstep
