// The column file, in which the Python package hands over an array, a data frame or a Parquet table.
//
// It is the mark, then the values, then a description in JSON, and last the offset of that description in 8
// bytes. app/python/kstep/_column_file.py writes it, and lists what the description holds. It lives in memory
// and is never written again, so the table reads the values where they are mapped.
#include <fmt/format.h>

#include <cstring>
#include <nlohmann/json.hpp>

#include "engine/base/errors.h"
#include "engine/base/json_guard.h"
#include "engine/formats/binary/npy.h"
#include "engine/formats/columns.h"

namespace kstep::formats {
namespace {

using Json = nlohmann::json;

constexpr int kVersion = 1;

[[noreturn]] void refuse_damaged() {
  throw InputError(
      "the columns that Python handed over cannot be read. Install the Python package that came with this "
      "kstep.");
}

void require(bool condition) {
  if (!condition) refuse_damaged();
}

// Refuses a negative or fractional number, which the JSON library would silently convert.
uint64_t count_in(const Json& object, const char* key) {
  require(object.at(key).is_number_unsigned());
  return object[key];
}

// Takes the description off the end of `bytes`.
Json take_description(std::string_view& bytes) {
  uint64_t offset = 0;
  require(bytes.size() >= kColumnFileMark.size() + sizeof offset);
  bytes.remove_suffix(sizeof offset);
  std::memcpy(&offset, bytes.end(), sizeof offset);
  require(offset < bytes.size());
  const std::string_view text = bytes.substr(offset);
  bytes = bytes.substr(0, offset);
  require(!nests_too_deeply(text));
  return Json::parse(text);
}

// Each text ends with a zero byte.
std::shared_ptr<const Dictionary> dictionary_of(const Json& place, std::string_view bytes) {
  const size_t first = count_in(place, "first");
  require(first <= bytes.size());
  std::string_view rest = bytes.substr(first, count_in(place, "length"));
  auto texts = std::make_shared<Dictionary>();
  for (size_t end = 0; (end = rest.find('\0')) != std::string_view::npos; rest.remove_prefix(end + 1))
    texts->push_back(rest.substr(0, end));
  return texts;
}

Field field_of(const Json& column, uint64_t rows, std::string_view bytes) {
  const std::string code = column.at("type");
  Field field{.name = column.at("name"),
              .type = parse_npy_type(code),
              .first = count_in(column, "first"),
              .stride = count_in(column, "stride"),
              .dates_are_classes = true};
  require(field.type.size > 0 && field.first <= bytes.size() &&
          field.type.size <= bytes.size() - field.first);
  require(field.stride > 0 && rows - 1 <= (bytes.size() - field.first - field.type.size) / field.stride);
  if (column.contains("missing")) field.packing.fills = {column["missing"].get<double>()};
  field.packing.is_boolean = column.value("boolean", false);
  if (column.contains("texts")) {
    require(field.type.size == sizeof(int32_t));
    field.type = {.kind = ValueType::coded, .size = sizeof(int32_t)};
    field.dictionary = dictionary_of(column["texts"], bytes);
  }
  return field;
}

Table table_of(const FileContents& contents, const ReadRequest& request) {
  std::string_view bytes = contents.bytes;
  const Json description = take_description(bytes);
  require(description.at("version") == kVersion);
  const uint64_t rows = count_in(description, "rows");
  const Json& columns = description.at("columns");
  require(columns.is_array());
  if (rows == 0 || columns.empty()) {
    throw InputError(fmt::format("the table is empty: it has no {}. Check how it was made.",
                                 rows == 0 ? "rows" : "columns"));
  }
  check_shape(rows, columns.size());
  std::vector<Field> fields;
  for (const Json& column : columns) fields.push_back(field_of(column, rows, bytes));
  Table table = array_table(std::shared_ptr<const char[]>(contents.owner, bytes.data()),
                            std::min(rows, request.most_rows), std::move(fields), request);
  for (size_t c = 0; c < columns.size(); ++c) {
    Column& column = table.columns[c];
    const std::string role = columns[c].value("role", "");
    if (column.kind != ColumnKind::number) continue;
    if (role == "index") column.kind = ColumnKind::row_label;
    column.fitted_by_default = role != "remark";
  }
  table.name = description.at("name");
  table.format = description.at("format");
  table.notes = description.at("notes");
  return table;
}

}  // namespace

Table read_column_file(const FileContents& contents, const ReadRequest& request) {
  try {
    return table_of(contents, request);
  } catch (const Json::exception&) {
    refuse_damaged();
  }
}

}  // namespace kstep::formats
