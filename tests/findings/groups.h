// Tables of Gaussian groups, and what can be worked out about them without kstep.
#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <numbers>

#include "engine/base/random.h"
#include "tests/support/rig.h"

namespace kstep::test {

// A standard normal variate, by the method of Box and Muller.
inline double normal(uint64_t stream, uint64_t position) {
  const Random random(stream);
  return std::sqrt(-2 * std::log(random.uniform(2 * position))) *
         std::cos(2 * std::numbers::pi * random.uniform(2 * position + 1));
}

// Row i belongs to group i mod k, so `--init first` starts with a centroid in each.
inline Rows groups_about(const Rows& centres, size_t rows_in_each, double deviation = 1) {
  Rows rows;
  for (size_t i = 0; i < centres.size() * rows_in_each; ++i) {
    rows.push_back(centres[i % centres.size()]);
    for (size_t j = 0; j < rows[i].size(); ++j) rows[i][j] += deviation * normal(j, i);
  }
  return rows;
}

// Centres that are 12 apart, on a square grid in the first two of d columns.
inline Rows grid_of_centres(size_t side, size_t d = 2) {
  Rows centres;
  for (size_t row = 0; row < side; ++row) {
    for (size_t column = 0; column < side; ++column) {
      centres.push_back({12.0 * static_cast<double>(row), 12.0 * static_cast<double>(column)});
      centres.back().resize(d);
    }
  }
  return centres;
}

// The scores of the fit in which each of k groups, in two columns, has one cluster to itself.
struct TrueScores {
  TrueScores(const Rows& rows, size_t k) {
    const double size = static_cast<double>(rows.size()) / static_cast<double>(k);
    for (size_t group = 0; group < k; ++group) {
      std::vector<double> mean(rows[0].size());
      for (size_t i = group; i < rows.size(); i += k) {
        for (size_t j = 0; j < mean.size(); ++j) mean[j] += (rows[i][j] - rows[group][j]) / size;
      }
      double xx = 0;
      double xy = 0;
      double yy = 0;
      for (size_t i = group; i < rows.size(); i += k) {
        const auto offset = [&](size_t j) { return rows[i][j] - rows[group][j] - mean[j]; };
        for (size_t j = 0; j < mean.size(); ++j) inertia += offset(j) * offset(j);
        xx += offset(0) * offset(0) / size;
        xy += offset(0) * offset(1) / size;
        yy += offset(1) * offset(1) / size;
      }
      log_likelihood -= size * (std::log(2 * std::numbers::pi * static_cast<double>(k)) + 1 +
                                std::log(xx * yy - xy * xy) / 2);
    }
  }

  double inertia = 0;
  double log_likelihood = 0;
};

// Four groups in a line. From this start, centroids 0 and 1 share the first, and 3 covers the last two.
inline Rows groups_in_line() { return groups_about({{0, 0}, {40, 0}, {80, 0}, {100, 0}}, 100); }
inline const std::string kStuckInLine = " --init rows:0,4,1,2";

inline std::string csv_of(const std::string& header, const Rows& rows) {
  std::string text = header + "\n";
  for (const std::vector<double>& row : rows) text += fmt::format("{}\n", fmt::join(row, ","));
  return text;
}

}  // namespace kstep::test
