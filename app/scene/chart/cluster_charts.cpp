// The charts that say what is in the clusters.
#include "app/scene/chart/cluster_charts.h"

#include <fmt/format.h>

#include <cmath>

#include "app/scene/ticks.h"
#include "engine/base/text.h"

namespace kstep {
namespace {

double share_of(uint64_t part, uint64_t whole) {
  return whole == 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole);
}

HeatHeading cluster_heading(size_t id, const ClusterNames& names, const Theme& theme) {
  return {.text = printable(cluster_title(names, id)), .swatch = theme.cluster(id)};
}

// Turns scores into colours. It is logarithmic, and reaches the largest score, so that 2 differs from both
// 0.5 and 18.
struct ScoreScale {
  const Theme* theme = nullptr;
  double most = 2;  // a power of two

  void cover(const ProfileLine& line) {
    for (const ProfileCell& cell : line.cells) {
      while (std::abs(cell.score) > most && most < 1e6) most *= 2;
    }
  }
  double fraction_of(double score) const {
    return std::copysign(std::log1p(std::abs(score)) / std::log1p(most), score);
  }
  Colour signed_colour(double fraction) const {
    return heat_colour(fraction < 0 ? HeatHue::blue : HeatHue::orange, std::abs(fraction), *theme);
  }
  Colour level_colour(double fraction) const { return heat_colour(HeatHue::purple, fraction, *theme); }

  // The values of the ticks above zero, the most needed first.
  std::vector<double> tick_values() const {
    std::vector<double> values = {most};
    for (double value = 1; value<most; value *= most> 16 ? 4 : 2) values.push_back(value);
    return values;
  }
  ColourBar signed_bar() const {
    ColourBar bar{"Standard deviations",
                  [*this](double fraction) { return signed_colour(2 * fraction - 1); },
                  {{0.5, "0"}}};
    for (const double value : tick_values()) {
      bar.ticks.push_back({(1 + fraction_of(value)) / 2, "+" + chart_number(value)});
      bar.ticks.push_back({(1 - fraction_of(value)) / 2, chart_number(-value)});
    }
    return bar;
  }
  ColourBar level_bar() const {
    ColourBar bar{"Levels", [*this](double fraction) { return level_colour(fraction); }, {{0, "0"}}};
    for (const double value : tick_values()) bar.ticks.push_back({fraction_of(value), chart_number(value)});
    return bar;
  }
};

std::string mean_text(const ProfileColumn& column, double mean) {
  const double deviation = column.standard_deviation;
  return without_comma_if_year(deviation > 0 ? to_resolution(mean, deviation / 30) : rounded(mean, 4), mean);
}

// Null for the line of the selected rows if there are none.
const ProfileLine* line_at(const ProfileSource& source, size_t line) {
  const std::vector<ProfileLine>& clusters = source.profile->clusters;
  if (line < clusters.size()) return &clusters[line];
  return line == clusters.size() ? source.selection.get() : &source.profile->baseline->all;
}

HeatCell profile_cell(const ProfileSource& source, const ScoreScale& scale, size_t line, size_t place) {
  const ProfileLine* group = line_at(source, line);
  const size_t position = source.profile->order[place];
  if (group == nullptr || std::isnan(group->cells[position].score)) return {};
  const ProfileColumn& column = source.profile->baseline->columns[position];
  const ProfileCell& cell = group->cells[position];
  const double fraction = scale.fraction_of(cell.score);
  HeatCell shown =
      column.levels.empty()
          ? HeatCell{"", mean_text(column, cell.mean), scale.signed_colour(fraction)}
          : HeatCell{column.levels[cell.level] + ":", percent(cell.mean), scale.level_colour(fraction)};
  if (group == &source.profile->baseline->all) shown.colour.reset();
  return shown;
}

std::string describe_profile(const ProfileSource& source, const HeatTarget& target) {
  const Profile& profile = *source.profile;
  const ProfileLine* line = target.line ? line_at(source, *target.line) : nullptr;
  if (target.line && line == nullptr) return "Rows that you select are profiled here";
  std::vector<std::string> parts;
  if (line != nullptr) {
    const std::string title =
        *target.line < profile.clusters.size()
            ? "Cluster " + printable(cluster_title(source.names, profile.labelling->id(*target.line)))
        : line == source.selection.get() ? "Selected"
                                         : "All fitted rows";
    parts.push_back(
        title + ": " + counted(line->group.size, "row") +
        (line->group.is_sampled() ? ", by a sample of " + grouped(line->group.sample.size()) : ""));
  }
  if (!target.column) return parts.front();
  const size_t position = profile.order[*target.column];
  const ProfileColumn& column = profile.baseline->columns[position];
  parts.push_back(column.name + (column.fitted ? "" : " (not fitted)"));
  if (line == nullptr || std::isnan(line->cells[position].score)) return join(parts, "\n");
  const ProfileCell& cell = line->cells[position];
  if (column.levels.empty()) {
    parts.push_back(fmt::format("Mean {}, against {} in all rows", mean_text(column, cell.mean),
                                mean_text(column, column.mean)));
    parts.push_back(fmt::format("{} standard deviations {}", to_resolution(std::abs(cell.score), 0.01),
                                cell.score < 0 ? "below" : "above"));
  } else {
    parts.push_back(fmt::format("{} in {}, against {} of all rows", column.levels[cell.level],
                                percent(cell.mean), percent(column.level_shares[cell.level])));
    parts.push_back(
        fmt::format("Its mix of levels lies {} standard deviations away", to_resolution(cell.score, 0.01)));
  }
  return join(parts, "\n");
}

std::string sample_caption(const ProfileSource& source) {
  const RowGroup& all = source.profile->baseline->all.group;
  const RowGroup& sampled = all.is_sampled() || !source.selection ? all : source.selection->group;
  return sampled.is_sampled() ? "From an even sample of " + counted(sampled.sample.size(), "row") : "";
}

Series bars_of(const std::vector<double>& shares, const Distribution& distribution, double part_of_bin) {
  // Levels, and bins on a logarithmic axis, are placed by their number.
  const bool is_linear = distribution.levels.empty() && !distribution.logarithmic;
  const double width = is_linear ? distribution.edges[1] - distribution.edges[0] : 1;
  Series series{.style = SeriesStyle::bars, .bar_width = width * part_of_bin};
  for (size_t i = 0; i < shares.size(); ++i) {
    const double left = is_linear ? distribution.edges[i] : static_cast<double>(i);
    series.points.push_back({left + width / 2, 100 * shares[i]});
  }
  return series;
}

// At the powers of ten, or at every edge if there are few.
std::vector<AxisTick> logarithmic_ticks(const std::vector<double>& edges) {
  std::vector<AxisTick> ticks;
  for (size_t i = 0; i < edges.size(); ++i) {
    const double power = std::log10(edges[i]);
    if (edges[i] == 0) {
      ticks.push_back({0.5, "0"});
    } else if (edges.size() < 10 || std::abs(power - std::round(power)) < 1e-9) {
      ticks.push_back({static_cast<double>(i), chart_number(edges[i])});
    }
  }
  return ticks;
}

std::string describe_classes(const ClassTable& table, const ClusterNames& names, const HeatTarget& target) {
  const size_t line = target.line.value_or(SIZE_MAX);
  const size_t column = target.column.value_or(SIZE_MAX);
  const bool has_cluster = line < table.clusters.size();
  const bool has_class = column < table.classes.size();
  const std::string cluster = has_cluster ? printable(cluster_title(names, table.clusters[line])) : "";
  const std::string name = has_class ? printable(table.classes[column]) : "";
  if (!has_cluster && !has_class) return counted(table.total, "fitted row") + " with a class";
  if (!has_class) return fmt::format("Cluster {}: {}", cluster, counted(table.cluster_totals[line], "row"));
  if (!has_cluster) return fmt::format("Class {}: {}", name, counted(table.class_totals[column], "row"));
  const uint64_t count = table.counts[line][column];
  return fmt::format("{} of class {} in cluster {}\n{} of the class, and {} of the cluster",
                     counted(count, "row"), name, cluster,
                     percent(share_of(count, table.class_totals[column])),
                     percent(share_of(count, table.cluster_totals[line])));
}

}  // namespace

HeatMap profile_heat_map(const ProfileSource& source) {
  const Profile& profile = *source.profile;
  const size_t k = profile.clusters.size();
  ScoreScale scale{source.theme};
  HeatMap map{.corner = "Cluster",
              .fixed_lines = 2,
              .has_tall_lines = source.is_figure,
              .caption = sample_caption(source)};
  for (size_t c = 0; c < k; ++c) {
    map.lines.push_back(cluster_heading(profile.labelling->id(c), source.names, *source.theme));
    map.lines.back().note = grouped(profile.clusters[c].group.size);
    scale.cover(profile.clusters[c]);
  }
  if (source.selection) scale.cover(*source.selection);
  map.lines.push_back({.text = "Selected",
                       .note = source.selection ? grouped(source.selection->group.size) : "none",
                       .quiet = !source.selection});
  map.lines.push_back({.text = "All rows", .note = grouped(profile.baseline->all.group.size)});

  bool has_levels = false;
  for (const size_t position : profile.order) {
    const ProfileColumn& column = profile.baseline->columns[position];
    if (source.distribution && source.distribution->column == column.column)
      map.marked.column = map.columns.size();
    map.columns.push_back({.text = column.name, .quiet = !column.fitted});
    has_levels = has_levels || !column.levels.empty();
  }
  if (source.distribution && !source.distribution->distribution.part.empty()) {
    const std::optional<size_t>& cluster = source.distribution->cluster;
    map.marked.line = cluster ? profile.labelling->index_of(*cluster) : k;
  }
  const bool skips_selection = source.is_figure && !source.selection;
  if (skips_selection) {
    map.lines.erase(map.lines.end() - 2);
    map.fixed_lines = 1;
  }
  map.cell = [source, scale, k, skips_selection](size_t line, size_t column) {
    return profile_cell(source, scale, line + (skips_selection && line == k ? 1 : 0), column);
  };
  map.describe = [source](const HeatTarget& target) { return describe_profile(source, target); };
  map.bars = {scale.signed_bar()};
  if (has_levels) map.bars.push_back(scale.level_bar());
  return map;
}

Chart distribution_chart(const ShownDistribution& shown, const ClusterNames& names, const Theme& theme) {
  const Distribution& distribution = shown.distribution;
  Chart chart{.title = "Distribution of " + distribution.column,
              .short_title = "Distribution",
              .x = {.label = distribution.column + (distribution.logarithmic ? " (log scale)" : "")},
              .y = {.label = "% of rows"}};
  chart.categories = distribution.levels;
  if (distribution.logarithmic) chart.x.ticks = logarithmic_ticks(distribution.edges);
  Series& all = chart.series.emplace_back(bars_of(distribution.all, distribution, 1));
  all.colour = theme.panel.towards(theme.unassigned, 0.55F);
  all.name = "All rows";
  if (distribution.part.empty()) return chart;
  Series& part = chart.series.emplace_back(bars_of(distribution.part, distribution, 0.6));
  part.colour = shown.cluster ? theme.cluster(*shown.cluster) : theme.text;
  part.name = shown.cluster ? "Cluster " + printable(cluster_title(names, *shown.cluster)) : "Selected rows";
  return chart;
}

HeatMap class_heat_map(const std::shared_ptr<const ClassTable>& table, const ClusterNames& names,
                       const Theme& theme) {
  HeatMap map{.corner = "Cluster \\ class", .fixed_lines = 1, .fixed_columns = 1};
  for (const size_t id : table->clusters) map.lines.push_back(cluster_heading(id, names, theme));
  for (const std::string& name : table->classes) map.columns.push_back({printable(name)});
  map.lines.push_back({.text = "Total", .quiet = true});
  map.columns.push_back({.text = "Total", .quiet = true});
  // Shades go by the square root of the share, so that a few stray rows show beside the matches.
  const auto shade = [&theme](double root) { return heat_colour(HeatHue::blue, 0.85 * root, theme); };
  map.cell = [table, shade](size_t line, size_t column) -> HeatCell {
    const bool is_total = line == table->clusters.size();
    if (column == table->classes.size())
      return {"", grouped(is_total ? table->total : table->cluster_totals[line])};
    if (is_total) return {"", grouped(table->class_totals[column])};
    const uint64_t count = table->counts[line][column];
    return {"", count == 0 ? "" : grouped(count),
            shade(std::sqrt(share_of(count, table->class_totals[column])))};
  };
  map.describe = [table, names](const HeatTarget& target) { return describe_classes(*table, names, target); };
  map.bars = {{"Share of the class", shade}};
  for (const double share : {0.0, 1.0, 0.25, 0.5, 0.05, 0.75})
    map.bars.front().ticks.push_back({std::sqrt(share), percent(share)});
  return map;
}

}  // namespace kstep
