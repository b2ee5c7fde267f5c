// A fit view of a point set, as float32 points that are ready to fit and draw.
//
// A value has three forms. *File* units are what was read. *Scaled* units are those after scaling; scores and
// stop rules use them. *Stored* units are scaled units less the column's median, over one power of two near
// the typical deviation; points and models use them, so float32 spends its bits where the data varies.
//
// A transform changes what the file units are: those of the column "log(x)" are logarithms, and `to_cell`
// gives the x. With unit rows, the file units are the scaled ones, and nothing leads back to a cell.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "engine/base/progress.h"
#include "engine/data/blocks.h"
#include "engine/data/column_shape.h"
#include "engine/data/fit_view.h"
#include "engine/data/survey.h"
#include "engine/data/wide_integer.h"

namespace kstep {

constexpr size_t kMaxColumns = 4096;
constexpr double kMaxStored = 1e16;  // so that a squared distance always fits float32

struct Feature {
  std::string name;         // with its transform, as in "log(x)"
  std::string column_name;  // in the table, and in options
  TransformKind transform = TransformKind::none;
  double centre = 0;  // file = centre + step * stored
  double step = 1;
  ColumnShape shape;
  bool constant = false;  // apart from rounding errors

  // In stored units.
  double deviation = 1;  // typical, robust and never zero
  double mean = 0;
  double variance = 0;
  float least = 0;
  float most = 0;

  float quanta_per_unit = 1;  // see fixed_point.h

  double to_stored(double file) const { return (file - centre) / step; }
  double to_file(double stored) const { return centre + step * stored; }
  // Between file units and a value as the table holds it. NaN if there is no such value. Not for unit rows.
  double to_cell(double file) const { return untransformed(transform, file); }
  double from_cell(double cell) const { return transformed(transform, cell); }

  // A value in the file's units, with as many decimals as show `digits` of the column's typical deviation.
  std::string text_of(double file, int digits) const;
};

// Immutable. Its points are the rows that are complete, and neither erased nor left out, in the file's order.
// A point's number counts only those; `row_of` and `point_of` convert it to and from the row's id.
class Dataset {
 public:
  // Without `keep_host_copy`, the host keeps no copy of the points until one is asked for: a GPU needs none.
  Dataset(PointSetPtr point_set, FitView view, Progress& progress, bool keep_host_copy = true);
  // The rows that `fitted` leaves out and that are not erased, in its stored units, so that they can be drawn
  // with it. It skips those that are incomplete, outside a transform's domain or too far out to be stored,
  // and is empty if none remain.
  static std::optional<Dataset> of_rows_left_out(const Dataset& fitted, Progress& progress,
                                                 bool keep_host_copy = true);

  uint64_t n() const { return table().rows - skipped_.size(); }
  size_t d() const { return view_.columns.size(); }

  void hold_points(Progress& progress) const;
  // Valid only after `hold_points`, or if the dataset was made with `keep_host_copy`.
  PointsView points() const { return {host_copy_->values.get(), nullptr, n(), static_cast<uint32_t>(d())}; }
  // For each column, the exact sum of its squared coordinates, in quanta. Valid when `points` is.
  const std::vector<WideInteger>& squares() const { return host_copy_->squares; }
  // The values of `count` blocks from `first` on. If the points are not held, they are converted into
  // `spare`.
  const float* blocks(size_t first, size_t count, std::vector<float>& spare) const;

  const PointSetPtr& point_set() const { return point_set_; }
  const Table& table() const { return *point_set_->table; }
  const FitView& view() const { return view_; }  // as it was asked for, so its scale may be unmeasured
  const std::vector<size_t>& columns() const { return view_.columns; }
  const std::vector<Feature>& features() const { return features_; }
  std::vector<std::string> names() const;
  std::vector<std::string> column_names() const;  // without their transforms
  const Scale& scale() const { return scale_; }
  // From file units to scaled units. That is `scale`, except with unit rows, whose values are scaled already.
  const Scale& file_to_scaled() const { return file_to_scaled_; }
  double unit() const { return unit_; }  // scaled units to one stored unit

  // The rows that are not points, for whatever reason.
  const RowSet& skipped_rows() const { return skipped_; }
  // Of those, the rows that are skipped only because they miss a value.
  uint64_t incomplete_count() const { return skipped_.size() - masked_.size(); }
  uint64_t first_incomplete_row() const;        // there must be one
  const char* why_skipped(uint64_t row) const;  // as in "misses a value"
  // Visits the points among rows [begin, end) in order, with their values in the file's units.
  void walk(uint64_t begin, uint64_t end, Progress& progress, const RowVisitor& visit) const;
  uint64_t row_of(uint64_t point) const;
  std::optional<uint64_t> point_of(uint64_t row) const;  // empty for a skipped row

  std::vector<double> file_point(uint64_t point) const;  // in file units
  // In stored units, but read from the table in double.
  std::vector<double> exact_point(uint64_t point) const;
  std::vector<double> exact_points(Progress& progress) const;  // n × d

  // In stored units, rounded to float32 as the back ends hold it.
  std::vector<float> float_point(uint64_t point) const;
  std::vector<double> stored_point(uint64_t point) const;  // the same values, widened to double
  // At most `most` points, evenly spaced in the sample.
  std::vector<std::vector<double>> some_points(size_t most) const;

  // Every point of a small dataset, or an even sample of a large one.
  const std::vector<uint32_t>& sample() const { return sample_; }

 private:
  using Samples = std::vector<std::vector<double>>;  // for each column, its values at `sample_`

  Dataset() = default;
  Samples sampled_from(const Table& values) const;
  void require_domains(const Survey& of_cells) const;
  [[noreturn]] void refuse_value(size_t j, double value, std::string_view why) const;
  void require_squares(const Survey& survey) const;
  Scale measured_scale(const Survey& survey, Progress& progress) const;
  void choose_stored_units(const Survey& survey);
  void find_codes_in_cells(const Survey& of_cells);
  // Writes blocks to `out` and adds each column's squares to `squares`. That may be null.
  void convert(size_t first_block, size_t count, float* out, WideInteger* squares, Progress& progress) const;

  struct HostCopy {
    std::mutex mutex;
    std::atomic<bool> done = false;
    std::unique_ptr<float[]> values;
    std::vector<WideInteger> squares;
  };

  PointSetPtr point_set_;
  FitView view_;
  std::shared_ptr<const Table> values_;  // in file units; the table itself unless the view changes its values
  RowSet masked_;                        // erased or left out
  Scale scale_;
  Scale file_to_scaled_;
  double unit_ = 1;
  std::vector<Feature> features_;
  RowSet skipped_;
  std::vector<uint32_t> sample_;
  std::unique_ptr<HostCopy> host_copy_ = std::make_unique<HostCopy>();
};

// The point of one of the file's rows. Throws if there is no such row, or it is skipped.
uint64_t require_point(uint64_t row, const Dataset& data);

}  // namespace kstep
