// The last record of a workspace: where the user was, and how the data was shown.
#include <filesystem>

#include "app/persistence/records.h"
#include "app/view/matrix.h"
#include "engine/analysis/classes.h"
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

// How the linked tables are sorted and searched. It is empty if they are not.
Json tables_record(const View& view) {
  const RowTable& table = view.row_table;
  Json record = Json::object();
  if (table.sort.key != SortKey::none) {
    record["sort"] = {{"by", name_of(table.sort.key, kSortKeyNames)},
                      {"column", table.sort.column},
                      {"descending", table.sort.descending}};
  }
  if (!table.search.empty()) record["search"] = table.search;
  if (table.is_limited()) record["only_selected"] = true;
  put(record, "distribution", view.distribution_column);
  return record;
}

// The view must have its selected rows already.
void read_tables(const Json& record, const Table& table, View& view) {
  if (record.contains("sort")) {
    const Json& sort = record["sort"];
    view.row_table.sort = {named<SortKey>(sort.at("by"), kSortKeyNames), sort.at("column"),
                           sort.at("descending")};
  }
  view.row_table.search = record.value("search", "");
  view.row_table.show_only(record.value("only_selected", false), view.selected_rows);
  take(record, "distribution", view.distribution_column);
  require(std::max(view.row_table.sort.column, view.distribution_column.value_or(0)) < table.columns.size(),
          "its tables name a column that its data does not have");
}

}  // namespace

bool needs_version_2(const View& view) {
  return other_plane_record(view.panes) || !tables_record(view).empty() || !view.selected_rows.empty() ||
         view.colouring == Colouring::column || view.colouring == Colouring::blend ||
         view.shows(Layer::one_sigma) || view.shows(Layer::standard_units) || view.shows(Layer::original);
}

Json view_record(const Snapshot& snapshot) {
  const View& view = snapshot.view;
  Json record = {{"run", snapshot.selection.run->number},
                 {"cursor", snapshot.selection.cursor},
                 {"theme", name_of(view.theme, kThemeNames)},
                 {"colouring", name_of(view.colouring, kColouringNames)},
                 {"rings_rows", view.rings_members},
                 {"hidden", view.hidden},
                 {"speed", std::isinf(snapshot.speed) ? 0 : snapshot.speed},
                 {"breakpoints", Json::array()}};
  if (snapshot.selection.compared) record["rival"] = snapshot.selection.compared->number;
  for (const Breakpoint& breakpoint : snapshot.breakpoints)
    record["breakpoints"].push_back(breakpoint.text());
  for (size_t i = 0; i < kLayerNames.size(); ++i) {
    const auto layer = static_cast<Layer>(i);
    // The layers that 0.1.0 saved are always there. Those that cover all else are never saved.
    if (layer < Layer::keys || (layer > Layer::blackout && view.shows(layer)))
      record["layers"][kLayerNames[i]] = view.shows(layer);
  }
  if (view.pins_chart) record["chart"] = name_of(view.chart, kChartNames);
  if (!snapshot.original_path.empty())
    record["home"] = path_record(std::filesystem::absolute(snapshot.original_path));
  put_panes(record, view.panes);
  if (!view.selected_rows.empty()) record["selected_rows"] = rows_record(view.selected_rows);
  if (view.colouring == Colouring::column) put(record, "colour_column", view.colour_column);
  put(record, "truth", view.truth);
  put(record, "selected", view.selected);
  put(record, "solo", view.solo);
  put(record, "probe", view.probe);
  if (const Json tables = tables_record(view); !tables.empty()) record["tables"] = tables;
  return record;
}

View view_from(const Json& record, const Run& run, Progress& progress) {
  View view{panes_from(record, run, progress), named<ThemeKind>(record.at("theme"), kThemeNames)};
  for (size_t i = 0; i < kLayerNames.size(); ++i) {
    view.show(static_cast<Layer>(i),
              record.at("layers").value(kLayerNames[i], view.shows(static_cast<Layer>(i))));
  }
  view.colouring = named<Colouring>(record.at("colouring"), kColouringNames);
  view.pins_chart = record.contains("chart");
  if (view.pins_chart) view.chart = named<ChartKind>(record["chart"], kChartNames);
  view.rings_members = record.at("rings_rows");
  view.hidden = record.at("hidden").get<std::set<size_t>>();
  take(record, "truth", view.truth);
  take(record, "selected", view.selected);
  take(record, "solo", view.solo);
  take(record, "probe", view.probe);
  const Table& table = run.job->data().table();
  require(!view.truth || (*view.truth < table.columns.size() && holds_classes(table, *view.truth)),
          "its known classes are not a column");
  if (record.contains("selected_rows")) view.selected_rows = rows_from(record["selected_rows"], table);
  take(record, "colour_column", view.colour_column);
  require(view.colour_column
              ? *view.colour_column < table.columns.size() && is_drawable(table.columns[*view.colour_column])
              : view.colouring != Colouring::column,
          "its colours are not those of a column");
  if (!view.truth && view.colouring == Colouring::truth) view.colouring = Colouring::cluster;
  read_tables(record.value("tables", Json::object()), table, view);
  return view;
}

}  // namespace kstep::records
