// The part of a workspace's view record that says which planes are shown, and through which cameras.
#include "app/persistence/records.h"
#include "app/view/matrix.h"
#include "engine/job/planes.h"

namespace kstep::records {
namespace {

using Kind = AxisChoice::Kind;

// Version 1 has `axes`: two fitted columns, or the first two principal components. Any other plane has a key
// of its own.
std::optional<std::pair<const char*, Json>> other_plane_record(const std::vector<Pane>& panes) {
  const Plane& plane = *panes[0].plane;
  const Json indices = {plane.x.choice.index, plane.y.choice.index};
  if (panes[0].cell) return {{"matrix", matrix_columns(panes)}};
  if (!plane.is_fitted()) return {{"columns", indices}};
  if (plane.x.choice.kind == Kind::separating) return {{"directions", {plane.x.weights, plane.y.weights}}};
  if (plane.x.choice.kind == Kind::principal && indices != Json{0, 1}) return {{"components", indices}};
  return std::nullopt;
}

std::vector<size_t> columns_from(const Json& record, const Table& table, size_t least, size_t most) {
  const std::vector<size_t> columns = record;
  require(
      columns.size() >= least && columns.size() <= most && std::ranges::max(columns) < table.columns.size(),
      "an axis is not a column");
  return columns;
}

Plane plane_from(const Json& record, const Run& run, Progress& progress) {
  const Dataset& data = run.job->data();
  if (record.contains("columns")) {
    const std::vector<size_t> columns = columns_from(record["columns"], data.table(), 2, 2);
    return {table_column_axis(data, columns[0]), table_column_axis(data, columns[1])};
  }
  if (record.contains("directions")) {
    const std::array<Weights, 2> directions = record["directions"];
    const auto is_valid = [&](const Weights& weights) {
      return weights.size() == data.d() &&
             std::ranges::all_of(weights, [](double w) { return std::abs(w) <= 1.001; });
    };
    require(std::ranges::all_of(directions, is_valid), "a plane does not suit the data");
    return {separating_axis(data, directions[0], 0), separating_axis(data, directions[1], 1)};
  }
  const std::array<int, 2> axes = record.at("axes");
  if (axes[0] == kMixedAxis && data.d() > 2) {
    const std::array<size_t, 2> ranks = record.value("components", Json{0, 1});
    return *principal_plane_of(*run.job, ranks[0], ranks[1], progress);
  }
  if (axes[0] < 0 || axes[1] < 0) return *run.plane;
  require(axes[0] != axes[1] && static_cast<size_t>(std::max(axes[0], axes[1])) < data.d(),
          "an axis is not a column");
  return column_plane(data, axes[0], axes[1]);
}

}  // namespace

bool needs_version_2(const std::vector<Pane>& panes) { return other_plane_record(panes).has_value(); }

void put_panes(Json& record, const std::vector<Pane>& panes) {
  const Plane& plane = *panes[0].plane;
  const PaneCamera& camera = panes[0].camera;
  record["axes"] = {plane.x.column, plane.y.column};
  record["frame"] = {plane.x.low, plane.x.high, plane.y.low, plane.y.high};
  record["offset"] = camera.offset;
  record["zoom"] = camera.zoom;
  record["aspect"] = name_of(camera.aspect, kAspectNames);
  if (auto other = other_plane_record(panes)) record[other->first] = std::move(other->second);
  for (const Pane& pane : panes) {
    if (pane.cell) record["matrix_offsets"].push_back(pane.camera.offset);
  }
}

std::vector<Pane> panes_from(const Json& record, const Run& run, Progress& progress) {
  const PaneCamera camera{record.at("offset"),
                          std::clamp(record.at("zoom").get<double>(), kLeastZoom, kMostZoom),
                          named<Aspect>(record.at("aspect"), kAspectNames)};
  if (record.contains("matrix")) {
    const Dataset& data = run.job->data();
    std::vector<Pane> panes = matrix_panes(
        data, columns_from(record["matrix"], data.table(), kLeastMatrixColumns, kMostMatrixColumns));
    for (size_t i = 0; i < panes.size(); ++i)
      panes[i].camera = {record.at("matrix_offsets").at(i), camera.zoom, camera.aspect};
    return panes;
  }
  Plane plane = plane_from(record, run, progress);
  if (record.contains("frame")) {
    const std::array<double, 4> frame = record["frame"];
    require(frame[1] > frame[0] && frame[3] > frame[2], "its view has no extent");
    plane.x.low = frame[0];
    plane.x.high = frame[1];
    plane.y.low = frame[2];
    plane.y.high = frame[3];
  }
  return {Pane{std::make_shared<Plane>(std::move(plane)), camera}};
}

}  // namespace kstep::records
