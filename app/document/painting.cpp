// Adds points to the data and erases them.
#include "app/document/painting.h"

#include <fmt/format.h>

#include <cmath>

#include "app/persistence/workspace_file.h"
#include "engine/base/text.h"
#include "engine/results/model_file.h"

namespace kstep {
namespace {

// A column that is not fitted has no value in the new rows.
std::shared_ptr<Table> painted_table(const Dataset& data, const Plane& plane, const BrushStroke& stroke) {
  const Table& old = data.table();
  std::vector<std::vector<double>> values(old.columns.size(), std::vector<double>(old.rows));
  for (size_t i = 0; i < values.size(); ++i) old.read({&i, 1}, 0, old.rows, values[i].data());
  const size_t across = data.columns()[static_cast<size_t>(plane.x.column)];
  const size_t up = data.d() == 2 ? data.columns()[static_cast<size_t>(plane.y.column)] : SIZE_MAX;
  std::vector<uint64_t> kept;
  for (uint64_t row = 0; row < old.rows; ++row) {
    if (!stroke.erases || !stroke.erases({values[across][row], up < values.size() ? values[up][row] : NAN}))
      kept.push_back(row);
  }

  auto table =
      std::make_shared<Table>(Table{old.name, "painted", kept.size() + stroke.added.size(), old.columns});
  for (size_t i = 0; i < values.size(); ++i) {
    std::vector<double> column;
    column.reserve(table->rows);
    for (const uint64_t row : kept) column.push_back(values[i][row]);
    for (const BrushStroke::Place& place : stroke.added)
      column.push_back(i == across ? place[0] : i == up ? place[1] : NAN);
    table->columns[i].missing =
        static_cast<uint64_t>(std::ranges::count_if(column, [](double value) { return std::isnan(value); }));
    if (kept.size() < old.rows) table->columns[i].first_cells.clear();
    values[i] = std::move(column);
  }
  table->read = reader_of(std::move(values));
  return table;
}

double value_at(const Axis& axis, double coordinate) { return axis.origin + axis.step * coordinate; }

Axis framed_as(Axis axis, const Axis& old) {
  axis.low = (value_at(old, old.low) - axis.origin) / axis.step;
  axis.high = (value_at(old, old.high) - axis.origin) / axis.step;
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
    throw InputError(fmt::format("painting is for up to {} of these columns. Open smaller data.",
                                 counted(kMostEmbeddedValues / table.columns.size(), "row")));
  }
}

std::optional<Run> painted_run(const Job& job, const Model& model, const Plane& plane,
                               const BrushStroke& stroke, const std::function<void(Device&)>& adapt,
                               Progress& progress) {
  const Dataset& old = job.data();
  const std::shared_ptr<const Table> table = painted_table(old, plane, stroke);
  const uint64_t erased = old.table().rows + stroke.added.size() - table->rows;
  if (erased == 0 && stroke.added.empty()) return std::nullopt;
  if (erased >= old.n() && stroke.added.empty())
    throw InputError("that would erase every point. For a blank sheet, choose it in the Paint menu.");

  FitOptions options = job.spelled_out();
  options.columns = old.names();
  if (options.start_lists_centres()) options.init.clear();
  options.restarts.reset();
  options.k = std::clamp<uint64_t>(table->rows - std::min<uint64_t>(old.skipped_rows().size(), table->rows),
                                   1, model.k());
  // The scale stays as it was measured, so that a new point moves no other.
  const auto next = std::make_shared<const Job>(
      prepare_job(options, {nullptr, point_set_of(table), {}, old.scale(), adapt}, progress));
  const Dataset& data = next->data();
  const Plane fresh = column_plane(data, static_cast<size_t>(plane.x.column),
                                   static_cast<size_t>(std::max(0, plane.y.column)));
  const StepPtr start =
      first_step(data, next->plan.settings, to_stored_units(to_file_units(model, old), data, "the painting"));
  return Run{0,
             next,
             std::make_shared<Plane>(Plane{framed_as(fresh.x, plane.x), framed_as(fresh.y, plane.y)}),
             Timeline({start}),
             "painted: " + counted(data.n(), "point"),
             0,
             false};
}

bool frame_alike(const Plane& a, const Plane& b) {
  const auto near = [](double x, double y, double size) { return std::abs(x - y) <= 1e-9 * std::abs(size); };
  const auto alike = [&](const Axis& p, const Axis& q) {
    const double span = p.step * (p.high - p.low);
    return p.title == q.title && near(value_at(p, p.low), value_at(q, q.low), span) &&
           near(value_at(p, p.high), value_at(q, q.high), span);
  };
  return alike(a.x, b.x) && alike(a.y, b.y) &&
         (a.y.column == kStripAxis || near(a.x.step * b.y.step, b.x.step * a.y.step, a.x.step * b.y.step));
}

}  // namespace kstep
