// A workspace's data as a record of a .kstep file: embedded, or as a path and checksums.
#include <fmt/format.h>
#include <zlib.h>

#include <bit>
#include <filesystem>

#include "app/persistence/records.h"
#include "engine/base/text.h"
#include "engine/data/survey.h"
#include "engine/formats/builtin/generators.h"
#include "engine/formats/cell_text.h"
#include "engine/formats/column_choice.h"
#include "engine/formats/columns.h"
#include "engine/formats/image/source_image.h"
#include "engine/results/report.h"

namespace kstep::records {
namespace {

namespace fs = std::filesystem;

constexpr uint64_t kMostWithoutFile = 20000000;  // values

bool is_generated(const std::string& location) {
  return std::ranges::count(generators(), location.substr(0, location.find(':')), &Generator::name) > 0;
}

// Whether the data cannot be read again under its name: it came through a pipe or an inherited descriptor.
bool is_stream(const std::string& location) {
  std::error_code ignored;
  return location == "-" || location == "/dev/stdin" || location.starts_with("/dev/fd/") ||
         fs::is_other(location, ignored);
}

// Whether kstep itself can give the data again.
bool is_built_in(const std::string& location) {
  return is_generated(location) || location.starts_with("sample:");
}

fs::path folder_of(const std::string& path) { return fs::weakly_canonical(fs::absolute(path)).parent_path(); }

// For each column, the CRC-32 of its values as little-endian doubles, and then of its name and its levels.
// Taken from the table as it was read, they describe what was fitted, even if its file has changed since.
std::vector<uint32_t> checksums_of(const Table& table, Progress& progress) {
  static_assert(std::endian::native == std::endian::little);
  constexpr size_t kPiece = 8192;
  const auto add = [](uLong crc, const void* bytes, size_t size) {
    return crc32_z(crc, static_cast<const Bytef*>(bytes), size);
  };
  progress.begin("Checking the data", table.rows);
  const Slices slices = slices_of(table);
  std::vector<std::vector<uLong>> parts(slices.size(), std::vector<uLong>(table.columns.size()));
  slices.run([&](size_t slice, size_t begin, size_t end) {
    std::vector<double> values(kPiece);
    for (size_t first = begin; first < end; first += kPiece) {
      const size_t count = std::min(kPiece, end - first);
      for (size_t column = 0; column < table.columns.size(); ++column) {
        table.read({&column, 1}, first, count, values.data());
        std::ranges::replace_if(
            values, [](double value) { return std::isnan(value); }, std::numeric_limits<double>::quiet_NaN());
        parts[slice][column] = add(parts[slice][column], values.data(), count * sizeof(double));
      }
      progress.advance(count);
    }
  });
  std::vector<uint32_t> sums;
  for (size_t column = 0; column < table.columns.size(); ++column) {
    uLong crc = 0;
    for (size_t slice = 0; slice < parts.size(); ++slice) {
      const size_t rows = std::min<size_t>(slices.length(), table.rows - slice * slices.length());
      crc = crc32_combine(crc, parts[slice][column], static_cast<z_off_t>(rows * sizeof(double)));
    }
    const std::string words = table.columns[column].name + '\n' + join(table.columns[column].levels, "\n");
    sums.push_back(static_cast<uint32_t>(add(crc, words.data(), words.size())));
  }
  return sums;
}

Json image_record(const SourceImage& image) {
  return {{"width", image.size.width},
          {"height", image.size.height},
          {"colour_channels", image.colour_channels},
          {"has_alpha", image.has_alpha},
          {"full_level", image.full_level}};
}

std::shared_ptr<const SourceImage> image_from(const Json& record, const Table& table) {
  const SourceImage image{.size = {record.at("width"), record.at("height")},
                          .colour_channels = record.at("colour_channels"),
                          .has_alpha = record.at("has_alpha"),
                          .full_level = record.at("full_level")};
  require(image.size.pixels() == table.rows && (image.colour_channels == 1 || image.colour_channels == 3) &&
              image.channels() <= table.columns.size() && image.full_level > 0,
          "its image does not match its table");
  return std::make_shared<SourceImage>(image);
}

void embed(const Table& table, Json& record) {
  record.update({{"name", table.name},
                 {"format", table.format},
                 {"notes", plain_messages(table.notes)},
                 {"start_rows", table.start_rows}});
  put(record, "k", table.k);
  if (table.image) record["image"] = image_record(*table.image);
  if (table.delimiter != ',') record["delimiter"] = static_cast<unsigned char>(table.delimiter);
  if (table.decimal_mark == ',') record["decimal_comma"] = true;
  std::vector<double> values(table.rows);
  for (size_t i = 0; i < table.columns.size(); ++i) {
    const Column& column = table.columns[i];
    table.read({&i, 1}, 0, table.rows, values.data());  // a missing value is written as null
    record["columns"].push_back({{"name", column.name},
                                 {"kind", name_of(column.kind, kColumnKindNames)},
                                 {"fault", as_flags(column.fault)},
                                 {"missing", column.missing},
                                 {"levels", column.levels},
                                 {"first_cells", column.first_cells},
                                 {"values", values}});
    Json& item = record["columns"].back();
    if (column.header_cell) item["header_cell"] = *column.header_cell;
    if (!column.fitted_by_default) item["fitted_by_default"] = false;
    const std::vector<std::string> texts = cell_texts(table, {&i, 1}, 0, table.rows);
    if (texts != value_texts(table, {&i, 1}, 0, table.rows)) item["texts"] = texts;
  }
}

std::shared_ptr<const Table> embedded(const Json& record) {
  Table table{record.at("name"), record.at("format"), record.at("rows")};
  std::vector<std::vector<double>> columns;
  std::vector<std::vector<std::string>> texts;
  for (const Json& item : record["columns"]) {
    Column& column = table.columns.emplace_back(
        Column{item.at("name"), named<ColumnKind>(item.at("kind"), kColumnKindNames), item.at("missing"),
               item.at("fault"), item.at("levels"), item.at("first_cells")});
    if (item.contains("header_cell")) column.header_cell = item["header_cell"].get<std::string>();
    column.fitted_by_default = item.value("fitted_by_default", true);
    texts.push_back(item.value("texts", column.first_cells));  // all the text that an older file has
    std::vector<double>& values = columns.emplace_back();
    for (const Json& cell : item.at("values")) {
      const double value = values.emplace_back(cell.is_null() ? NAN : cell.get<double>());
      require(cell.is_null() || column.levels.empty() ||
                  (value >= 0 && value < static_cast<double>(column.levels.size())),
              "a cell names a class that is not there");
    }
    require(values.size() == table.rows && table.rows > 0, "a column has the wrong length");
  }
  formats::normalize_names(table.columns);
  table.delimiter = static_cast<char>(record.value("delimiter", int{','}));
  table.decimal_mark = record.value("decimal_comma", false) ? ',' : '.';
  table.read = reader_of(std::move(columns));
  table.read_text = text_reader_of(table, std::move(texts));
  table.notes = record.at("notes");
  table.start_rows = record.at("start_rows");
  take(record, "k", table.k);
  if (record.contains("image")) table.image = image_from(record["image"], table);
  return std::make_shared<Table>(std::move(table));
}

// Empty if the table is the one that the record describes.
std::string difference(const Table& table, const Json& record, Progress& progress) {
  const std::vector<uint32_t> expected = record.at("checksums");
  // The first readers gave no NetCDF variables of text, which come last, and took all ARFF classes for text.
  const bool by_first_readers = !record.contains("readers");
  size_t width = table.columns.size();
  while (by_first_readers && width > expected.size() && table.format.starts_with("NetCDF") &&
         table.columns[width - 1].kind != ColumnKind::number) {
    --width;
  }
  if (table.rows != record.at("rows") || width != expected.size()) {
    return fmt::format("it has {} and {}, and had {} and {}", counted(table.rows, "row"),
                       counted(table.columns.size(), "column"), grouped(record["rows"]), expected.size());
  }
  std::vector<uint32_t> found = checksums_of(table, progress);
  if (by_first_readers && found[0] != expected[0] && table.columns[0].name.starts_with('#')) {
    Table as_first_read = table;
    as_first_read.columns.resize(1);
    as_first_read.columns[0].name = without_hash(table.columns[0].name);
    found[0] = checksums_of(as_first_read, progress)[0];
  }
  for (size_t c = 0; c < width; ++c) {
    if (found[c] != expected[c] && (table.columns[c].fitted_by_default || !by_first_readers))
      return fmt::format("column {} differs", quote(table.columns[c].name));
  }
  return "";
}

std::shared_ptr<const Table> table_from(const Json& record, Source& source, const std::string& workspace_path,
                                        const std::string& data_path, Progress& progress) {
  source.location = record.contains("path")
                        ? (folder_of(workspace_path) / path_from(record["path"])).lexically_normal().string()
                        : record.at("source").get<std::string>();
  if (record.contains("columns")) return embedded(record);
  if (!record.contains("path")) {
    require(is_built_in(source.location), "it does not say where its data is");
    return read_table(source, progress);
  }
  if (!data_path.empty()) source.location = data_path;
  const auto refusal = [&](const std::string& why) {
    return DataNotFound(fmt::format("the workspace needs the data that it was saved with, and {} {}.",
                                    quote(source.location), why),
                        workspace_path);
  };
  std::error_code ignored;
  if (!fs::is_regular_file(source.location, ignored)) throw refusal("is not there");
  std::string change;
  try {
    std::shared_ptr<const Table> table = read_table(source, progress);
    change = difference(*table, record, progress);
    if (change.empty()) return table;
  } catch (const InputError&) {
    change = "it cannot be read as it was";
  }
  throw refusal("is not the same: " + change);
}

}  // namespace

Json table_record(const Job& job, const std::string& workspace_path, Checksums& checksums,
                  Progress& progress) {
  const PointSet& points = *job.data().point_set();
  const Table& table = *points.table;
  const std::string& location = job.options.source.location;
  Json record = {{"rows", table.rows}};
  if (!points.erased.empty()) record["erased"] = points.erased;
  const bool was_streamed = is_stream(location);
  if (is_built_in(location)) {
    record["source"] = location;
  } else if (was_streamed) {
    record["source"] = "-";  // its name would mean something else to the process that opens the workspace
  } else {
    record["path"] = path_record(
        fs::weakly_canonical(fs::absolute(location)).lexically_relative(folder_of(workspace_path)));
  }
  // If the file has gone since it was read, the workspace may hold the only copy of the data.
  std::error_code ignored;
  const bool has_no_file = was_streamed || (!is_built_in(location) && !fs::exists(location, ignored));
  if (table.rows * table.columns.size() <= (has_no_file ? kMostWithoutFile : kMostEmbeddedValues)) {
    embed(table, record);
  } else if (was_streamed) {
    throw InputError(
        "the data came through a pipe or from Python, and is too large to put into a workspace. Write it to "
        "a file and open that.");
  } else if (!is_built_in(location)) {
    if (checksums.table.lock() != points.table) checksums = {points.table, checksums_of(table, progress)};
    record["checksums"] = checksums.columns;
    record["readers"] = 2;  // see `difference`
  }
  return record;
}

PointSetPtr point_set_from(const Json& record, Source& source, const std::string& workspace_path,
                           const std::string& data_path, Progress& progress) {
  PointSet points{table_from(record, source, workspace_path, data_path, progress),
                  record.value("erased", RowIds())};
  require(std::ranges::adjacent_find(points.erased, std::greater_equal()) == points.erased.end() &&
              (points.erased.empty() || points.erased.back() < points.table->rows),
          "its erased rows are out of order or range");
  return std::make_shared<PointSet>(std::move(points));
}

}  // namespace kstep::records
