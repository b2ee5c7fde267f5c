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

// The table's columns along the plane's axes. A strip has no second one.
std::vector<size_t> columns_of(const Plane& plane, const Dataset& data) {
  std::vector<size_t> columns = {data.columns()[static_cast<size_t>(plane.x.column)]};
  if (data.d() == 2) columns.push_back(data.columns()[static_cast<size_t>(plane.y.column)]);
  return columns;
}

// The points that the stroke erases, as rows.
RowIds erased_rows(const Dataset& data, const std::vector<size_t>& columns, const BrushStroke& stroke) {
  const std::vector<double> x = column_values(*data.point_set(), columns.front());
  const std::vector<double> y = column_values(*data.point_set(), columns.back());
  RowIds rows;
  for (uint32_t row = 0; row < x.size() && stroke.erases; ++row) {
    if (data.point_of(row) && stroke.erases({x[row], y[row]})) rows.push_back(row);
  }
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
        "a painted point has two coordinates, and {} columns are fitted. Choose two of them first.",
        job.data().d()));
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
  const std::vector<size_t> columns = columns_of(plane, old);
  const RowIds erased = erased_rows(old, columns, stroke);
  if (erased.empty() && stroke.added.empty()) return std::nullopt;
  const uint64_t count = (stroke.on_blank_sheet ? 0 : old.n() - erased.size()) + stroke.added.size();
  if (count == 0)
    throw InputError("that would erase every point. For a blank sheet, choose it in the Paint menu.");

  std::vector<std::vector<double>> added;
  added.reserve(stroke.added.size());
  for (const BrushStroke::Place& place : stroke.added)
    added.emplace_back(place.begin(), place.begin() + std::ssize(columns));
  PointSet points = with_rows_added(stroke.on_blank_sheet ? without_rows(*old.point_set()) : *old.point_set(),
                                    columns, added);
  points.erased = union_of(points.erased, erased);

  FitOptions options = job.spelled_out();
  options.columns = old.names();
  if (options.start_lists_centres()) options.init.clear();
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
