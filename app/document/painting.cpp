// Adds points to the data and erases them.
#include "app/document/painting.h"

#include <fmt/format.h>

#include <cmath>

#include "app/document/document.h"
#include "engine/base/errors.h"
#include "engine/base/text.h"
#include "engine/results/model_file.h"

namespace kstep {
namespace {

// The fitted columns along the plane's axes. A strip has no second one.
std::vector<size_t> features_of(const Plane& plane, const Dataset& data) {
  std::vector<size_t> features = {static_cast<size_t>(plane.x.column)};
  if (data.d() == 2) features.push_back(static_cast<size_t>(plane.y.column));
  return features;
}

// The points that the stroke erases, as rows.
RowIds erased_rows(const Dataset& data, const Plane& plane, const BrushStroke& stroke) {
  const std::vector<size_t> axes = features_of(plane, data);
  RowIds rows;
  for (uint64_t point = 0; point < data.n() && stroke.erases; ++point) {
    const std::vector<double> values = data.file_point(point);
    if (stroke.erases({values[axes.front()], values[axes.back()]}))
      rows.push_back(static_cast<uint32_t>(data.row_of(point)));
  }
  return rows;
}

// The cells of the rows that the stroke adds, in the order of the fitted columns. A spray loses the places
// that no value is transformed into, such as those below zero on an axis of square roots.
std::vector<std::vector<double>> added_cells(const Dataset& data, const Plane& plane,
                                             const BrushStroke& stroke) {
  const std::vector<size_t> axes = features_of(plane, data);
  std::vector<std::vector<double>> rows;
  std::string refusal;
  for (const BrushStroke::Place& place : stroke.added) {
    std::vector<double> cells(data.d());
    for (size_t axis = 0; axis < axes.size(); ++axis) {
      const Feature& feature = data.features()[axes[axis]];
      cells[axes[axis]] = feature.to_cell(place[axis]);
      if (std::isnan(cells[axes[axis]])) {
        refusal = fmt::format("no value of {} puts a point at {} on the axis {}. Paint nearer to the data.",
                              quote(feature.column_name), rounded(place[axis], 4), quote(feature.name));
      }
    }
    if (std::ranges::none_of(cells, [](double cell) { return std::isnan(cell); })) rows.push_back(cells);
  }
  if (rows.empty() && !refusal.empty()) throw InputError(refusal);
  return rows;
}

// The same axis, showing the range of values that `old` shows.
Axis framed_as(Axis axis, const Axis& old) {
  axis.low = axis.coordinate_of(old.value_at(old.low));
  axis.high = axis.coordinate_of(old.value_at(old.high));
  return axis;
}

}  // namespace

void require_paintable(const Job& job, size_t added_rows) {
  const Table& table = job.data().table();
  if (job.data().d() > 2) {
    throw InputError(fmt::format(
        "painting and erasing need points of two coordinates, and {} columns are fitted. Choose two of them "
        "first, or select rows and exclude them.",
        job.data().d()));
  }
  if (job.data().view().unit_rows && added_rows > 0) {
    throw InputError(
        fmt::format("a place gives only the direction of a row that has been scaled to length 1. To add "
                    "points, turn {} off.",
                    mention(Setting::unit_rows)));
  }
  if ((table.rows + added_rows) * table.columns.size() > kMostEmbeddedValues) {
    throw InputError(
        fmt::format("painting is for up to {} of these columns, erased ones included. Open smaller data.",
                    counted(kMostEmbeddedValues / table.columns.size(), "row")));
  }
}

std::optional<Run> painted_run(const Job& job, const Model& model, const Plane& plane,
                               const BrushStroke& stroke, const std::function<void(Device&)>& adapt,
                               Progress& progress) {
  const Dataset& old = job.data();
  const RowIds erased = erased_rows(old, plane, stroke);
  const std::vector<std::vector<double>> added = added_cells(old, plane, stroke);
  if (erased.empty() && added.empty()) return std::nullopt;
  const uint64_t count = (stroke.on_blank_sheet ? 0 : old.n() - erased.size()) + added.size();
  if (count == 0)
    throw InputError("that would erase every point. For a blank sheet, choose it in the Paint menu.");

  PointSet points = with_rows_added(stroke.on_blank_sheet ? without_rows(*old.point_set()) : *old.point_set(),
                                    old.columns(), added);
  points.erased = union_of(points.erased, erased);

  FitOptions options = job.spelled_out();
  options.columns = old.column_names();
  options.truth.clear();  // the columns are named, and the view keeps its own truth
  // A painted row has no value in other columns, and would fail a condition on them.
  options.where.clear();
  options.left_out = stroke.on_blank_sheet ? RowSet() : old.view().left_out;
  if (options.start_gives_centroids()) options.init.clear();
  options.restarts.reset();
  options.k = std::min<uint64_t>(count, model.k());
  // The scale stays as it was measured, so that a new point moves no other.
  const PrepareHints hints{
      .point_set = std::make_shared<PointSet>(std::move(points)), .scale = old.scale(), .adapt = adapt};
  const auto next = std::make_shared<const Job>(prepare_job(options, hints, progress));
  const Dataset& data = next->data();
  const Plane fitted = column_plane(data, static_cast<size_t>(plane.x.column),
                                    static_cast<size_t>(std::max(0, plane.y.column)));
  const StepPtr start =
      first_step(data, next->plan.settings, to_stored_units(to_file_units(model, old), data, "the painting"));
  return Run{
      .job = next,
      .plane = std::make_shared<Plane>(Plane{framed_as(fitted.x, plane.x), framed_as(fitted.y, plane.y)}),
      .timeline = Timeline({start}),
      .origin = RunOrigin::painting,
      .description = "painted: " + counted(data.n(), "point"),
      .repeatable = false};
}

}  // namespace kstep
