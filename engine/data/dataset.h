// A table's chosen columns as float32 points, ready to fit and draw.
//
// A value has three forms. *File* units are what was read. *Scaled* units are those after --scale; scores and
// stop rules use them. *Stored* units are scaled units less the column's median, over one power of two near
// the typical deviation; points and models use them, so float32 spends its bits where the data varies.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "engine/base/progress.h"
#include "engine/data/blocks.h"
#include "engine/data/wide_integer.h"
#include "engine/formats/table.h"

namespace kstep {

struct Survey;

constexpr size_t kMaxColumns = 1024;
constexpr double kMaxStored = 1e16;  // so that a squared distance always fits float32

enum class ScaleKind { none, standard, minmax };
inline const std::vector<std::string> kScaleNames = {"none", "standard", "minmax"};

// scaled = (file - offset) / divisor. With the lists left empty, they are measured from the data.
struct Scale {
  ScaleKind kind = ScaleKind::none;
  std::vector<double> offsets;
  std::vector<double> divisors;

  bool operator==(const Scale&) const = default;
};

struct Feature {
  std::string name;
  double centre = 0;  // file = centre + step * stored
  double step = 1;

  // In stored units.
  double deviation = 1;  // typical, robust and never zero
  double mean = 0;
  double variance = 0;
  float least = 0;
  float most = 0;

  float quanta_per_unit = 1;  // see fixed_point.h
  WideInteger squares;        // the exact sum of the squared coordinates, in quanta

  double to_stored(double file) const { return (file - centre) / step; }
  double to_file(double stored) const { return centre + step * stored; }

  // A value in the file's units, with as many decimals as show `digits` of the column's typical deviation.
  std::string text_of(double file, int digits) const;
};

// Immutable. Points are the complete rows, in the file's order.
class Dataset {
 public:
  // Without `held`, the host keeps no copy of the points until one is asked for: a card needs none.
  Dataset(std::shared_ptr<const Table> table, std::vector<size_t> columns, Scale scale, Progress& progress,
          bool held = true);

  uint64_t n() const { return table_->rows - skipped_.size(); }
  size_t d() const { return columns_.size(); }

  void hold_points(Progress& progress) const;
  // Once they are held.
  PointsView points() const { return {holding_->values.get(), nullptr, n(), static_cast<uint32_t>(d())}; }
  // The values of so many blocks: those that are held, or else a copy in `spare`.
  const float* blocks(size_t first, size_t count, std::vector<float>& spare) const;

  const Table& table() const { return *table_; }
  const std::vector<size_t>& columns() const { return columns_; }
  const std::vector<Feature>& features() const { return features_; }
  std::vector<std::string> names() const;
  const Scale& scale() const { return scale_; }
  double unit() const { return unit_; }  // scaled units to one stored unit

  const std::vector<uint32_t>& skipped_rows() const { return skipped_; }
  uint64_t row_of(uint64_t point) const;
  std::optional<uint64_t> point_of(uint64_t row) const;  // empty for a skipped row

  // In stored units, but read from the table in double.
  std::vector<double> exact_point(uint64_t point) const;

  // The same as it is fitted, in float32.
  std::vector<float> float_point(uint64_t point) const;
  std::vector<double> stored_point(uint64_t point) const;
  // At most so many of those in the sample.
  std::vector<std::vector<double>> some_points(size_t most) const;

  // Every point of a small dataset, or an even sample of a large one.
  const std::vector<uint32_t>& sample() const { return sample_; }

 private:
  void choose_frame(const Survey& survey);
  std::unique_ptr<float[]> room_for_points() const;
  // Writes blocks to `out` and adds each column's squares to `squares`. Either may be null.
  void convert(size_t first_block, size_t count, float* out, WideInteger* squares, Progress& progress) const;

  struct Holding {
    std::mutex mutex;
    std::atomic<bool> done = false;
    std::unique_ptr<float[]> values;
  };

  std::shared_ptr<const Table> table_;
  std::vector<size_t> columns_;
  Scale scale_;
  double unit_ = 1;
  std::vector<Feature> features_;
  std::vector<uint32_t> skipped_;
  std::vector<uint32_t> sample_;
  std::unique_ptr<Holding> holding_ = std::make_unique<Holding>();
};

// The widest column, if it holds over 95% of the variance or a thousand times the median column's.
std::optional<size_t> dominant_column(const std::vector<double>& variances);

}  // namespace kstep
