// A fit view of a point set, as float32 points that are ready to fit and draw. The constructors are in
// dataset_units.cpp.
#include "engine/data/dataset.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <mutex>

#include "engine/base/errors.h"
#include "engine/base/memory.h"
#include "engine/base/text.h"
#include "engine/base/vector_clones.h"

namespace kstep {
namespace {

KSTEP_VECTOR_CLONES void store(const Feature& feature, const double* values, size_t count, float* out) {
  const double centre = feature.centre;
  const double inverse = 1 / feature.step;
  int exponent = 0;
  if (std::frexp(feature.step, &exponent) == 0.5 && std::isnormal(inverse)) {
    // The inverse of a power of two is exact, so the product has the bits of the quotient.
    for (size_t i = 0; i < count; ++i) out[i] = static_cast<float>((values[i] - centre) * inverse);
  } else {
    for (size_t i = 0; i < count; ++i) out[i] = static_cast<float>(feature.to_stored(values[i]));
  }
}

// Takes the nearest multiple of `unit`, a power of two, out of `rest`, and returns how many units that is.
// They must be under 2^51. Adding the shift rounds to a whole number of units, and leaves it in the lowest
// bits.
int64_t take_units(double& rest, double unit) {
  const double shift = 0x1.8p52 * unit;
  const double shifted = rest + shift;
  rest -= shifted - shift;
  return std::bit_cast<int64_t>(shifted) - std::bit_cast<int64_t>(shift);
}

// The exact sum of the squared quanta of a piece's 2^14 values, or nothing unless all are narrow. A float has
// 24 bits, so its square is exact in double. The square is under 2^108, and is summed as three digits of 36
// bits.
KSTEP_VECTOR_CLONES std::optional<Fixed> narrow_squares(std::span<const float> stored,
                                                        float quanta_per_unit) {
  int wide = 0;
  for (const float value : stored) wide |= is_narrow(value * quanta_per_unit) ? 0 : 1;
  if (wide != 0) return std::nullopt;
  int64_t high = 0;
  int64_t middle = 0;
  int64_t low = 0;
  for (const float value : stored) {
    const double whole =
        (double{std::abs(value * quanta_per_unit)} + 0x1p52) - 0x1p52;  // rounds as `to_fixed`
    double square = whole * whole;
    high += take_units(square, 0x1p72);
    middle += take_units(square, 0x1p36);
    low += take_units(square, 1);
  }
  return high * (Fixed{1} << 72) + middle * (Fixed{1} << 36) + low;
}

void add_squares(std::span<const float> stored, float quanta_per_unit, WideInteger& total) {
  if (const std::optional<Fixed> sum = narrow_squares(stored, quanta_per_unit))
    return total.add_product(*sum, 1);
  for (const float value : stored) {
    const Fixed quanta = to_fixed(value * quanta_per_unit);
    total.add_product(quanta, quanta);
  }
}

}  // namespace

std::string Feature::text_of(double file, int digits) const {
  return to_resolution(file, deviation * step / std::pow(10, digits - 1));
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
        store(features_[j], piece.column(j), piece.count, stored.data());
        for (size_t i = 0, run = 0; i < piece.count; i += run) {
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
  for (uint64_t i = points; i % kBlockPoints != 0; ++i) {
    for (size_t j = 0; j < d(); ++j)
      out[offset_of(i, d()) + j * kBlockPoints] = out[offset_of(points - 1, d()) + j * kBlockPoints];
  }
}

void Dataset::hold_points(Progress& progress) const {
  const std::lock_guard lock(host_copy_->mutex);
  if (host_copy_->done) return;
  progress.begin("Preparing the points", table().rows);
  const size_t count = blocks_for(n()) * kBlockPoints * d();
  require_memory(count * sizeof(float), "holding " + counted(n(), "point"));
  auto values = std::make_unique_for_overwrite<float[]>(count);
  prefer_huge_pages(values.get(), count * sizeof(float));
  std::vector<WideInteger> squares(d());
  convert(0, blocks_for(n()), values.get(), squares.data(), progress);
  host_copy_->values = std::move(values);
  host_copy_->squares = std::move(squares);
  host_copy_->done = true;
}

const float* Dataset::blocks(size_t first, size_t count, std::vector<float>& spare) const {
  if (host_copy_->done) return points().block(first);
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

std::vector<std::string> Dataset::column_names() const {
  std::vector<std::string> names(d());
  for (size_t j = 0; j < d(); ++j) names[j] = features_[j].column_name;
  return names;
}

uint64_t Dataset::first_incomplete_row() const { return (skipped_ - masked_).nth(0); }

const char* Dataset::why_skipped(uint64_t row) const {
  if (!masked_.contains(row)) return "misses a value";
  return std::ranges::binary_search(point_set_->erased, row) ? "is erased" : "is left out";
}

void Dataset::walk(uint64_t begin, uint64_t end, Progress& progress, const RowVisitor& visit) const {
  walk_rows(*values_, columns(), masked_, begin, end, progress, visit);
}

uint64_t Dataset::row_of(uint64_t point) const { return skipped_.nth_absent(point); }

std::optional<uint64_t> Dataset::point_of(uint64_t row) const {
  if (skipped_.contains(row)) return std::nullopt;
  return row - skipped_.count_before(row);
}

std::vector<double> Dataset::file_point(uint64_t point) const {
  std::vector<double> values(d());
  values_->read(columns(), row_of(point), 1, values.data());
  return values;
}

std::vector<double> Dataset::exact_points(Progress& progress) const {
  std::vector<double> values;
  values.reserve(n() * d());
  walk(0, table().rows, progress, [&](const RowPiece& piece) {
    for (size_t i = 0; i < piece.count; ++i) {
      for (size_t j = 0; j < d(); ++j) values.push_back(features()[j].to_stored(piece.column(j)[i]));
    }
  });
  return values;
}

std::vector<double> Dataset::exact_point(uint64_t point) const {
  std::vector<double> values = file_point(point);
  for (size_t j = 0; j < d(); ++j) values[j] = features_[j].to_stored(values[j]);
  return values;
}

std::vector<float> Dataset::float_point(uint64_t point) const {
  if (!host_copy_->done) {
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

uint64_t require_point(uint64_t row, const Dataset& data) {
  if (row >= data.table().rows) {
    throw InputError(fmt::format("there is no row {}. Choose one from 0 to {}.", row, data.table().rows - 1));
  }
  if (const std::optional<uint64_t> point = data.point_of(row)) return *point;
  throw InputError(
      fmt::format("row {} {}, so it is in no cluster. Choose another.", row, data.why_skipped(row)));
}

}  // namespace kstep
