// A fit view of a point set, as float32 points that are ready to fit and draw.
#include "engine/data/dataset.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <mutex>
#include <numeric>

#include "engine/base/errors.h"
#include "engine/base/memory.h"
#include "engine/base/random.h"
#include "engine/base/text.h"

namespace kstep {
namespace {

constexpr double kLargestValue = 1e145;  // 2^32 squares of it still fit a double
constexpr double kSmallestDeviation = 1e-145;
constexpr size_t kMostShapeValues = 2048;  // in the sample that a column's shape is judged from

// One point from each of `count` equal stretches, at a random place in it so that no period in the data is
// hit.
std::vector<uint32_t> even_sample(uint64_t n, uint64_t count) {
  count = std::min(n, count);
  std::vector<uint32_t> points(count);
  for (uint64_t i = 0; i < count; ++i) {
    const uint64_t first = i * n / count;
    points[i] = static_cast<uint32_t>(first + Random(0).below(i, (i + 1) * n / count - first));
  }
  return points;
}

double median(std::vector<double>& values) {
  const auto middle = values.begin() + static_cast<ptrdiff_t>((values.size() - 1) / 2);
  std::nth_element(values.begin(), middle, values.end());
  return *middle;
}

// The median distance from the centre, among the values that differ from it.
double typical_deviation(std::vector<double> values, double centre, const ColumnSpread& spread) {
  for (double& value : values) value = std::abs(value - centre);
  std::erase(values, 0.0);
  return values.empty() ? spread.most - spread.least : median(values);
}

// At most `most` of the values, evenly spaced, in ascending order.
std::vector<double> sorted_sample(const std::vector<double>& values, size_t most) {
  std::vector<double> some(std::min(most, values.size()));
  for (size_t i = 0; i < some.size(); ++i) some[i] = values[i * values.size() / some.size()];
  std::ranges::sort(some);
  return some;
}

Scale measure_scale(ScaleKind kind, const Survey& survey) {
  Scale scale{kind};
  for (const ColumnSpread& spread : survey.columns) {
    double offset = 0;
    double divisor = 1;
    if (kind != ScaleKind::none && is_constant(spread)) {
      offset = spread.least;
    } else if (kind == ScaleKind::standard) {
      offset = spread.mean;
      divisor = spread.deviation();
    } else if (kind == ScaleKind::minmax) {
      offset = spread.least;
      divisor = spread.most - spread.least;
    }
    scale.offsets.push_back(offset);
    scale.divisors.push_back(divisor);
  }
  return scale;
}

[[noreturn]] void refuse_value(const Table& table, size_t column, double value, std::string_view why) {
  uint64_t row = 0;
  for (double cell = 0; row + 1 < table.rows; ++row) {
    table.read({&column, 1}, row, 1, &cell);
    if (cell == value) break;
  }
  throw InputError(fmt::format(
      "row {} of column {} holds {}, which is {}. If it stands for a missing value, declare it with {}.", row,
      quote(table.columns[column].name), value, why, mention(Setting::missing, fmt::format("{}", value))));
}

// The resolution of a column's fixed-point sums: far finer than its deviation, but coarse enough that its
// extremes fit.
float quanta_per_unit(const Feature& feature) {
  const double extreme = std::max({-double{feature.least}, double{feature.most}, feature.deviation});
  return std::ldexp(1.0F, std::min({36 - std::ilogb(feature.deviation), 92 - std::ilogb(extreme), 126}));
}

void add_squares(const std::vector<float>& stored, float quanta_per_unit, WideInteger& total) {
  Fixed narrow = 0;  // a piece's 2^14 squares of under 2^108 each
  for (const float value : stored) {
    const float quanta = value * quanta_per_unit;
    if (is_narrow(quanta)) {
      const int64_t whole = llrintf(quanta);
      narrow += Fixed{whole} * whole;
    } else {
      total.add_product(to_fixed(quanta), to_fixed(quanta));
    }
  }
  total.add_product(narrow, 1);
}

}  // namespace

std::string Feature::text_of(double file, int digits) const {
  return to_resolution(file, deviation * step / std::pow(10, digits - 1));
}

Dataset::Dataset(PointSetPtr point_set, FitView view, Progress& progress, bool keep_host_copy)
    : point_set_(std::move(point_set)),
      view_(std::move(view)),
      masked_(union_of(point_set_->erased, view_.left_out)),
      scale_(view_.scale) {
  if (d() > kMaxColumns) {
    throw InputError(fmt::format("{} columns are chosen and the limit is {}. Choose fewer with {}.", d(),
                                 kMaxColumns, mention(Setting::columns)));
  }
  if (keep_host_copy)
    require_memory(table().rows * d() * sizeof(float), "holding " + counted(table().rows, "point"));
  Survey survey = survey_columns(table(), columns(), masked_, progress);
  skipped_ = std::move(survey.skipped);
  if (n() == 0) {
    throw InputError(
        fmt::format("no row has a value in every chosen column. Leave out the sparse ones with {}.",
                    mention(Setting::columns)));
  }
  sample_ = even_sample(n(), std::min<uint64_t>(65536, (uint64_t{1} << 22) / d()));
  choose_stored_units(survey);

  progress.begin("Preparing the points", table().rows);
  if (keep_host_copy) holding_->values = room_for_points();
  std::vector<WideInteger> squares(d());
  convert(0, blocks_for(n()), holding_->values.get(), squares.data(), progress);
  for (size_t j = 0; j < d(); ++j) features_[j].squares = squares[j];
  holding_->done = keep_host_copy;
}

void Dataset::choose_stored_units(const Survey& survey) {
  std::vector<std::vector<double>> sampled(d(), std::vector<double>(sample_.size()));
  Slices(sample_.size(), 1024, 64).run([&](size_t, size_t begin, size_t end) {
    std::vector<double> row(d());
    for (size_t i = begin; i < end; ++i) {
      table().read(columns(), row_of(sample_[i]), 1, row.data());
      for (size_t j = 0; j < d(); ++j) sampled[j][i] = row[j];
    }
  });

  if (scale_.divisors.empty()) scale_ = measure_scale(scale_.kind, survey);
  features_.resize(d());
  std::vector<std::vector<double>> sorted(d());
  parallel_for(d(), [&](size_t j) { sorted[j] = sorted_sample(sampled[j], kMostShapeValues); });
  double widest = 0;
  for (size_t j = 0; j < d(); ++j) {
    Feature& feature = features_[j];
    const ColumnSpread& spread = survey.columns[j];
    for (const double extreme : {spread.least, spread.most}) {
      if (std::abs(extreme) > kLargestValue)
        refuse_value(table(), columns()[j], extreme, "too large to square");
    }
    feature.name = table().columns[columns()[j]].name;
    if (spread.most > spread.least && spread.most - spread.least < kSmallestDeviation) {
      throw InputError(
          fmt::format("the values of column {} are too small to square. Use a smaller unit for it.",
                      quote(feature.name)));
    }
    feature.centre = median(sampled[j]);
    feature.shape = shape_of(sorted[j], spread, feature.centre);
    // A scale that was given, and not measured, may magnify the rounding errors all the same.
    feature.constant = is_constant(spread) && scale_.divisors[j] == 1;
    feature.deviation = typical_deviation(std::move(sampled[j]), feature.centre, spread) / scale_.divisors[j];
    widest = std::max(widest, feature.deviation);
  }

  unit_ = widest > 0 ? std::ldexp(1.0, std::ilogb(widest)) : 1;
  for (size_t j = 0; j < d(); ++j) {
    Feature& feature = features_[j];
    const ColumnSpread& spread = survey.columns[j];
    feature.step = scale_.divisors[j] * unit_;
    for (const double extreme : {spread.least, spread.most}) {
      if (!(std::abs(feature.to_stored(extreme)) <= kMaxStored)) {
        refuse_value(table(), columns()[j], extreme, "over 1e16 typical deviations from the other rows");
      }
    }
    feature.deviation = feature.deviation > 0 && !feature.constant ? feature.deviation / unit_ : 1;
    feature.mean = feature.to_stored(spread.mean);
    feature.variance = spread.squares / spread.count / feature.step / feature.step;
    feature.least = static_cast<float>(feature.to_stored(spread.least));
    feature.most = static_cast<float>(feature.to_stored(spread.most));
    feature.quanta_per_unit = quanta_per_unit(feature);
  }
}

std::unique_ptr<float[]> Dataset::room_for_points() const {
  const size_t count = blocks_for(n()) * kBlockPoints * d();
  require_memory(count * sizeof(float), "holding " + counted(n(), "point"));
  auto values = std::make_unique_for_overwrite<float[]>(count);
  prefer_huge_pages(values.get(), count * sizeof(float));
  return values;
}

void Dataset::convert(size_t first_block, size_t count, float* out, WideInteger* squares,
                      Progress& progress) const {
  const uint64_t base = first_block * kBlockPoints;
  const uint64_t points = std::min<uint64_t>(count * kBlockPoints, n() - base);
  std::mutex mutex;
  Slices(points, std::max<size_t>(1024, 32768 / d()), 1024).run([&](size_t, size_t first, size_t end) {
    std::vector<WideInteger> own(d());
    std::vector<float> stored;
    walk(row_of(base + first), row_of(base + end - 1) + 1, progress, [&](const RowPiece& piece) {
      stored.resize(piece.count);
      for (size_t j = 0; j < d(); ++j) {
        std::transform(
            piece.column(j), piece.column(j) + piece.count, stored.begin(),
            [&feature = features_[j]](double value) { return static_cast<float>(feature.to_stored(value)); });
        for (size_t i = 0, run = 0; out != nullptr && i < piece.count; i += run) {
          run = std::min<size_t>(piece.count - i, kBlockPoints - (first + i) % kBlockPoints);
          std::copy_n(&stored[i], run, &out[offset_of(first + i, d()) + j * kBlockPoints]);
        }
        if (squares != nullptr) add_squares(stored, features_[j].quanta_per_unit, own[j]);
      }
      first += piece.count;
    });
    const std::lock_guard lock(mutex);
    for (size_t j = 0; squares != nullptr && j < d(); ++j) squares[j] += own[j];
  });
  for (uint64_t i = points; out != nullptr && i % kBlockPoints != 0; ++i) {
    for (size_t j = 0; j < d(); ++j)
      out[offset_of(i, d()) + j * kBlockPoints] = out[offset_of(points - 1, d()) + j * kBlockPoints];
  }
}

void Dataset::hold_points(Progress& progress) const {
  const std::lock_guard lock(holding_->mutex);
  if (holding_->done) return;
  progress.begin("Preparing the points", table().rows);
  std::unique_ptr<float[]> values = room_for_points();
  convert(0, blocks_for(n()), values.get(), nullptr, progress);
  holding_->values = std::move(values);
  holding_->done = true;
}

const float* Dataset::blocks(size_t first, size_t count, std::vector<float>& spare) const {
  if (holding_->done) return points().block(first);
  spare.resize(count * kBlockPoints * d());
  Progress unwatched;
  convert(first, count, spare.data(), nullptr, unwatched);
  return spare.data();
}

std::vector<std::string> Dataset::names() const {
  std::vector<std::string> names(d());
  for (size_t j = 0; j < d(); ++j) names[j] = features_[j].name;
  return names;
}

uint64_t Dataset::first_incomplete_row() const { return *std::ranges::mismatch(skipped_, masked_).in1; }

void Dataset::walk(uint64_t begin, uint64_t end, Progress& progress, const RowVisitor& visit) const {
  walk_rows(table(), columns(), masked_, begin, end, progress, visit);
}

uint64_t Dataset::row_of(uint64_t point) const {
  // Skipped row number i has skipped_[i] - i points before it.
  const auto after = std::partition_point(skipped_.begin(), skipped_.end(), [&](const uint32_t& row) {
    return row - static_cast<uint64_t>(&row - skipped_.data()) <= point;
  });
  return point + static_cast<uint64_t>(after - skipped_.begin());
}

std::optional<uint64_t> Dataset::point_of(uint64_t row) const {
  const auto next = std::lower_bound(skipped_.begin(), skipped_.end(), row);
  if (next != skipped_.end() && *next == row) return std::nullopt;
  return row - static_cast<uint64_t>(next - skipped_.begin());
}

std::vector<double> Dataset::exact_point(uint64_t point) const {
  std::vector<double> values(d());
  table().read(columns(), row_of(point), 1, values.data());
  for (size_t j = 0; j < d(); ++j) values[j] = features_[j].to_stored(values[j]);
  return values;
}

std::vector<float> Dataset::float_point(uint64_t point) const {
  if (!holding_->done) {
    const std::vector<double> exact = exact_point(point);
    return {exact.begin(), exact.end()};
  }
  std::vector<float> values(d());
  for (size_t j = 0; j < d(); ++j) values[j] = points().point(point)[j * kBlockPoints];
  return values;
}

std::vector<double> Dataset::stored_point(uint64_t point) const {
  const std::vector<float> values = float_point(point);
  return {values.begin(), values.end()};
}

std::vector<std::vector<double>> Dataset::some_points(size_t most) const {
  std::vector<std::vector<double>> some(std::min(most, sample_.size()));
  for (size_t i = 0; i < some.size(); ++i) some[i] = stored_point(sample_[i * sample_.size() / some.size()]);
  return some;
}

std::optional<size_t> dominant_column(const std::vector<double>& variances) {
  if (variances.size() < 2) return std::nullopt;
  const auto widest = std::max_element(variances.begin(), variances.end());
  std::vector<double> varying = variances;
  std::erase(varying, 0.0);
  const bool alone = *widest > 0.95 * std::accumulate(variances.begin(), variances.end(), 0.0);
  if (varying.size() < 2 || !(alone || *widest > 1000 * median(varying))) return std::nullopt;
  return widest - variances.begin();
}

}  // namespace kstep
