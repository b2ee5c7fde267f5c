// Makes a dataset: finds its rows, measures its columns, and chooses its scale and its stored units.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "engine/base/errors.h"
#include "engine/base/memory.h"
#include "engine/base/text.h"
#include "engine/data/condition.h"
#include "engine/data/dataset.h"
#include "engine/data/derived_tables.h"
#include "engine/data/even_sample.h"
#include "engine/data/quartiles.h"
#include "engine/data/sorting.h"

namespace kstep {
namespace {

constexpr double kLargestValue = 1e145;  // 2^32 squares of it still fit a double
constexpr double kSmallestDeviation = 1e-145;
constexpr size_t kMostShapeValues = 2048;  // in the sample that a column's shape is judged from

std::vector<uint32_t> sample_of(uint64_t n, size_t d) {
  return even_sample(n, std::min<uint64_t>(65536, (uint64_t{1} << 22) / d));
}

// The median distance from the centre, among the values that differ from it. The values within any distance
// are neighbours, so this is the least distance that covers a long enough run of them.
double typical_deviation(std::span<const double> sorted, double centre, const ColumnSpread& spread) {
  const size_t at_centre = std::ranges::equal_range(sorted, centre).size();
  if (at_centre == sorted.size()) return spread.most - spread.least;
  const size_t rank = at_centre + (sorted.size() - at_centre - 1) / 2;
  double least = INFINITY;
  for (size_t i = 0; i + rank < sorted.size(); ++i)
    least = std::min(least, std::max(centre - sorted[i], sorted[i + rank] - centre));
  return least;
}

// At most `most` of the values, evenly spaced, in ascending order.
std::vector<double> sorted_sample(const std::vector<double>& values, size_t most) {
  std::vector<double> some(std::min(most, values.size()));
  for (size_t i = 0; i < some.size(); ++i) some[i] = values[i * values.size() / some.size()];
  sort_values(some);
  return some;
}

// The first row that is not skipped and has `value` in the j-th of the columns.
uint64_t row_holding(double value, size_t j, const Table& table, const Dataset& data) {
  std::vector<double> cells(data.d());
  uint64_t point = 0;
  for (; point + 1 < data.n(); ++point) {
    table.read(data.columns(), data.row_of(point), 1, cells.data());
    if (cells[j] == value) break;
  }
  return data.row_of(point);
}

// The resolution of a column's fixed-point sums: far finer than its deviation, but coarse enough that its
// extremes fit.
float quanta_per_unit(const Feature& feature) {
  const double extreme = std::max({-double{feature.least}, double{feature.most}, feature.deviation});
  return std::ldexp(1.0F, std::min({36 - std::ilogb(feature.deviation), 92 - std::ilogb(extreme), 126}));
}

// Fills in what a feature says about its points, once it has its stored units.
void describe_points(Feature& feature, const ColumnSpread& spread) {
  feature.mean = feature.to_stored(spread.mean);
  feature.variance = spread.squares / spread.count / feature.step / feature.step;
  feature.least = static_cast<float>(feature.to_stored(spread.least));
  feature.most = static_cast<float>(feature.to_stored(spread.most));
  feature.quanta_per_unit = quanta_per_unit(feature);
}

}  // namespace

Dataset::Dataset(PointSetPtr point_set, FitView view, Progress& progress, bool keep_host_copy)
    : point_set_(std::move(point_set)),
      view_(std::move(view)),
      values_(point_set_->table),
      masked_(RowSet::of(point_set_->erased) | view_.left_out),
      scale_(view_.scale) {
  if (d() > kMaxColumns) {
    throw InputError(fmt::format("{} columns are chosen and the limit is {}. Choose fewer with {}.", d(),
                                 kMaxColumns, mention(Setting::columns)));
  }
  if (keep_host_copy)
    require_memory((table().rows - masked_.size()) * d() * sizeof(float),
                   "holding " + counted(table().rows - masked_.size(), "point"));
  const Survey of_cells = survey_columns(table(), columns(), masked_, progress);
  skipped_ = of_cells.skipped;
  if (n() == 0) {
    throw InputError(
        fmt::format("no row {}has a value in every chosen column. Leave out the sparse ones with {}.",
                    view_.left_out.empty() ? "" : "that is left ", mention(Setting::columns)));
  }
  sample_ = sample_of(n(), d());
  features_.resize(d());
  for (size_t j = 0; j < d(); ++j) {
    features_[j].column_name = table().columns[columns()[j]].name;
    features_[j].transform = view_.transform(j);
    features_[j].name = transformed_name(features_[j].transform, features_[j].column_name);
  }

  Survey survey = of_cells;
  if (!view_.transforms.empty()) {
    require_domains(of_cells);
    values_ = with_transforms(values_, view_);
    survey = survey_columns(*values_, columns(), masked_, progress);
  }
  require_squares(survey);
  if (scale_.divisors.empty()) scale_ = measured_scale(survey, progress);
  file_to_scaled_ = scale_;
  if (view_.unit_rows) {
    values_ = with_unit_rows(values_, scale_);
    survey = survey_columns(*values_, columns(), masked_, progress);
    skipped_ = survey.skipped;
    if (skipped_ != of_cells.skipped)
      throw InputError("a row overflows when it is scaled. Use larger units for its columns.");
    file_to_scaled_ = {ScaleKind::none, std::vector<double>(d(), 0), std::vector<double>(d(), 1)};
  }
  choose_stored_units(survey);
  if (view_.changes_values()) find_codes_in_cells(of_cells);
  if (keep_host_copy) hold_points(progress);
}

std::optional<Dataset> Dataset::of_rows_left_out(const Dataset& fitted, Progress& progress,
                                                 bool keep_host_copy) {
  const RowSet wanted = fitted.view_.left_out - RowSet::of(fitted.point_set_->erased);
  if (wanted.empty()) return std::nullopt;
  std::vector<ValueRange> storable;
  storable.reserve(fitted.d());
  for (const Feature& feature : fitted.features_) {
    storable.push_back({std::max(feature.to_file(-kMaxStored), -kLargestValue),
                        std::min(feature.to_file(kMaxStored), kLargestValue)});
  }
  Dataset data;
  data.point_set_ = fitted.point_set_;
  data.values_ = within_ranges(fitted.values_, std::move(storable));
  data.masked_ = RowSet::range(0, fitted.table().rows) - wanted;
  data.view_ = fitted.view_;
  data.view_.left_out = data.masked_;
  data.view_.scale = fitted.scale_;
  data.scale_ = fitted.scale_;
  data.file_to_scaled_ = fitted.file_to_scaled_;
  data.unit_ = fitted.unit_;
  data.features_ = fitted.features_;

  const Survey survey = survey_columns(*data.values_, data.columns(), data.masked_, progress);
  data.skipped_ = survey.skipped;
  if (data.n() == 0) return std::nullopt;
  data.sample_ = sample_of(data.n(), data.d());
  for (size_t j = 0; j < data.d(); ++j) {
    data.features_[j].shape = {.least = survey.columns[j].least};
    describe_points(data.features_[j], survey.columns[j]);
  }
  if (keep_host_copy) data.hold_points(progress);
  return data;
}

Dataset::Samples Dataset::sampled_from(const Table& values) const {
  Samples sampled(d());
  parallel_for(d(), [&](size_t j) { sampled[j].resize(sample_.size()); });
  Slices(sample_.size(), 128, 64).run([&](size_t, size_t begin, size_t end) {
    std::vector<double> row(d());
    for (size_t i = begin; i < end; ++i) {
      values.read(columns(), row_of(sample_[i]), 1, row.data());
      for (size_t j = 0; j < d(); ++j) sampled[j][i] = row[j];
    }
  });
  return sampled;
}

// Each domain has only a lower end, so the least value decides.
void Dataset::require_domains(const Survey& of_cells) const {
  for (size_t j = 0; j < d(); ++j) {
    const Feature& feature = features_[j];
    const double least = of_cells.columns[j].least;
    if (!std::isnan(feature.from_cell(least))) continue;
    const bool is_log1p = feature.transform == TransformKind::log1p;
    const Condition inside{feature.column_name,
                           feature.transform == TransformKind::sqrt ? Relation::at_least : Relation::greater,
                           is_log1p ? "-1" : "0"};
    const std::string remedy = least > -1 && !is_log1p
                                   ? "Use log1p"
                                   : "Declare it missing with " + mention(Setting::missing, shortest(least));
    throw InputError(
        fmt::format("row {} of column {} holds {}, which has no {}. {}, or leave out such rows with {}.",
                    row_holding(least, j, table(), *this), quote(feature.column_name), shortest(least),
                    kTransformNames[static_cast<size_t>(feature.transform)], remedy,
                    mention(Setting::where, quote(text_of(inside)))));
  }
}

// `value` is in file units, and the message gives the cell that it came from.
void Dataset::refuse_value(size_t j, double value, std::string_view why) const {
  const uint64_t row = row_holding(value, j, *values_, *this);
  double cell = 0;
  table().read({&columns()[j], 1}, row, 1, &cell);
  throw InputError(fmt::format(
      "row {} of column {} holds {}, which is {}. If it stands for a missing value, declare it with {}.", row,
      quote(features_[j].column_name), cell, why, mention(Setting::missing, fmt::format("{}", cell))));
}

void Dataset::require_squares(const Survey& survey) const {
  for (size_t j = 0; j < d(); ++j) {
    const ColumnSpread& spread = survey.columns[j];
    for (const double extreme : {spread.least, spread.most}) {
      if (std::abs(extreme) > kLargestValue) refuse_value(j, extreme, "too large to square");
    }
    if (spread.most > spread.least && spread.most - spread.least < kSmallestDeviation) {
      throw InputError(
          fmt::format("the values of column {} are too small to square. Use a smaller unit for it.",
                      quote(features_[j].name)));
    }
  }
}

Scale Dataset::measured_scale(const Survey& survey, Progress& progress) const {
  const ScaleKind kind = view_.scale.kind;
  std::vector<Quartiles> quartiles;
  if (kind == ScaleKind::robust)
    quartiles = quartiles_of(*values_, columns(), skipped_, sampled_from(*values_), progress);
  Scale scale{kind, std::vector<double>(d(), 0), std::vector<double>(d(), 1)};
  for (size_t j = 0; j < d() && kind != ScaleKind::none; ++j) {
    const ColumnSpread& spread = survey.columns[j];
    if (is_constant(spread)) {
      scale.offsets[j] = spread.least;
    } else if (kind == ScaleKind::standard) {
      scale.offsets[j] = spread.mean;
      scale.divisors[j] = spread.deviation();
    } else if (kind == ScaleKind::minmax) {
      scale.offsets[j] = spread.least;
      scale.divisors[j] = spread.most - spread.least;
    } else {
      const auto [lower, middle, upper] = quartiles[j];
      scale.offsets[j] = middle;
      // As in scikit-learn, a column whose middle half is one value is only centred.
      if (!is_constant({.least = lower, .most = upper}) && upper - lower >= kSmallestDeviation)
        scale.divisors[j] = upper - lower;
    }
  }
  return scale;
}

void Dataset::choose_stored_units(const Survey& survey) {
  const std::vector<double>& divisors = file_to_scaled_.divisors;
  Samples sampled = sampled_from(*values_);
  parallel_for(d(), [&](size_t j) {
    Feature& feature = features_[j];
    const ColumnSpread& spread = survey.columns[j];
    const std::vector<double> sorted = sorted_sample(sampled[j], kMostShapeValues);
    sort_values(sampled[j]);
    feature.centre = lower_median(sampled[j]);
    feature.shape = shape_of(sorted, spread, feature.centre);
    // A scale that was given, and not measured, may magnify the rounding errors all the same.
    feature.constant = is_constant(spread) && divisors[j] == 1;
    feature.deviation = typical_deviation(sampled[j], feature.centre, spread) / divisors[j];
  });

  const double widest = std::ranges::max_element(features_, {}, &Feature::deviation)->deviation;
  unit_ = widest > 0 ? std::ldexp(1.0, std::ilogb(widest)) : 1;
  for (size_t j = 0; j < d(); ++j) {
    Feature& feature = features_[j];
    const ColumnSpread& spread = survey.columns[j];
    feature.step = divisors[j] * unit_;
    for (const double extreme : {spread.least, spread.most}) {
      if (!(std::abs(feature.to_stored(extreme)) <= kMaxStored))
        refuse_value(j, extreme, "over 1e16 typical deviations from the other rows");
    }
    const bool varies = feature.deviation > 0 && !feature.constant;
    // Beside a far wider column, the deviation or its square could underflow to zero.
    feature.deviation = varies ? std::max(feature.deviation / unit_, kSmallestDeviation) : 1;
    describe_points(feature, spread);
  }
}

// A code for "missing" is a round number only as the table holds it.
void Dataset::find_codes_in_cells(const Survey& of_cells) {
  const Samples sampled = sampled_from(table());
  parallel_for(d(), [&](size_t j) {
    features_[j].shape.suspected_code =
        shape_of(sorted_sample(sampled[j], kMostShapeValues), of_cells.columns[j], 0).suspected_code;
  });
}

}  // namespace kstep
