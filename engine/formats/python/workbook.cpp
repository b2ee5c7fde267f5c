// Workbooks: xlsx, xls, xlsb and ods.
//
// Python writes a line of JSON about the workbook, and then a line of delimited text for each row of one
// sheet. People lay out a sheet as they do a text file, so the reader of those finds its titles and header.
#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "engine/base/errors.h"
#include "engine/base/text.h"
#include "engine/formats/columns.h"
#include "engine/formats/python/python_reader.h"
#include "engine/formats/readers.h"
#include "engine/formats/text/text_stream.h"

namespace kstep::formats {
namespace {

constexpr const char* kWhat = "an Excel workbook";

struct Sheet {
  std::vector<std::string> names;   // of all the workbook's sheets
  std::optional<std::string> name;  // empty if there is no such sheet
  bool has_fractions = false;       // stored as numbers, and not as text
  std::string_view text;
};

Sheet sheet_in(const FileContents& contents) {
  const size_t end = std::min(contents.bytes.find('\n'), contents.bytes.size() - 1);
  const nlohmann::json about = nlohmann::json::parse(contents.bytes.substr(0, end));
  Sheet sheet{.names = about.at("sheets"),
              .has_fractions = about.value("has_fractions", false),
              .text = contents.bytes.substr(end + 1)};
  if (about.contains("sheet")) sheet.name = about["sheet"].get<std::string>();
  return sheet;
}

void require_cells(const Sheet& sheet, const std::string& wanted) {
  if (!sheet.text.empty()) return;
  if (wanted.empty())
    throw InputError("every sheet of the workbook is empty. Check that the data was saved.");
  throw InputError(fmt::format("{}. Name one of its sheets: {}.",
                               sheet.name ? "the workbook's sheet " + quote(*sheet.name) + " is empty"
                                          : "the workbook has no sheet " + quote(wanted),
                               quoted_list(sheet.names)));
}

Table read_cells(const Sheet& sheet, const ReadRequest& request) {
  Source source = request.source;
  source.delimiter = "comma";
  const auto read = [&] {
    MemoryReader bytes(sheet.text);
    TextStream text(bytes, request.progress);
    return read_delimited(text, {source, request.progress, request.most_rows});
  };
  Table table = read();
  // Numbers that are stored as text may have decimal commas. They must not turn the true number 1.234, which
  // was written with a point, into 1234.
  if (source.decimal.empty() && table.decimal_mark == ',' && sheet.has_fractions) {
    source.decimal = "point";
    return read();
  }
  return table;
}

}  // namespace

bool is_workbook(Input& input) {
  return input.start().starts_with("\xD0\xCF\x11\xE0") || (is_zip(input.start()) && holds_workbook(input));
}

std::vector<std::string> sheet_names(Input& input, const std::string& path, Progress& progress) {
  return sheet_in(run_python_reader({kWhat, {"sheets"}}, input, path, progress)).names;
}

Table read_workbook(Input& input, const ReadRequest& request) {
  const Source& source = request.source;
  const FileContents contents = run_python_reader({kWhat, {"sheet", source.variable, source.decimal}}, input,
                                                  source.location, request.progress);
  const Sheet sheet = sheet_in(contents);
  require_cells(sheet, source.variable);
  Table table = read_cells(sheet, request);
  const size_t header = table.format.rfind(", with");
  table.format = fmt::format("the sheet {} of a workbook{}", quote(sheet.name.value()),
                             header == std::string::npos ? "" : table.format.substr(header));
  if (source.variable.empty() && sheet.names.size() > 1) {
    table.notes.insert(table.notes.begin(),
                       fmt::format("Read the sheet {}. Choose another with {} from: {}.", quote(*sheet.name),
                                   mention(Setting::variable), quoted_list(sheet.names)));
  }
  return table;
}

}  // namespace kstep::formats
