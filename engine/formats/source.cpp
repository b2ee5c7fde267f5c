// Detects the format of the data from the location and the first bytes, and calls its reader.
#include "engine/formats/source.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "engine/base/errors.h"
#include "engine/base/text.h"
#include "engine/formats/binary/npy.h"
#include "engine/formats/columns.h"
#include "engine/formats/readers.h"
#include "engine/formats/text/text_stream.h"

namespace kstep {

namespace {

using formats::ReadRequest;

// "data/iris.csv.gz" is "iris".
std::string short_name(std::string_view path) {
  if (path == "-") return "standard input";
  path.remove_prefix(path.rfind('/') + 1);
  if (path.size() > 3 && path.ends_with(".gz")) path.remove_suffix(3);
  const size_t dot = path.rfind('.');
  return formats::as_utf8(dot == 0 ? path : path.substr(0, dot));
}

void refuse_other_formats(std::string_view start) {
  constexpr std::string_view kMatlab =
      "a MATLAB file. Save the matrix as CSV with writematrix, or as .npy after scipy.io.loadmat";
  constexpr std::string_view kOtherImage = "an image, but neither PNG nor JPEG. Save it as one of those";
  constexpr std::pair<std::string_view, std::string_view> kOthers[] = {
      {"MATLAB 5.0 MAT", kMatlab},
      {"MATLAB 7.3 MAT", kMatlab},
      {"GIF87a", kOtherImage},
      {"GIF89a", kOtherImage},
      {{"II*\0", 4}, kOtherImage},  // TIFF, in either byte order
      {{"MM\0*", 4}, kOtherImage},
      {"SQLite format 3", "an SQLite database. Export the table as CSV"},
      {"%PDF-", "a PDF. Export the table as CSV"},
      {"\3757zXZ", "packed with xz. Unpack it first"},
      {"BZh91AY", "packed with bzip2. Unpack it first"},
      {"\x28\xB5\x2F\xFD", "packed with zstd. Unpack it first"}};
  for (const auto& [mark, words] : kOthers) {
    if (start.starts_with(mark)) throw InputError(fmt::format("the file is {}.", words));
  }
  // WebP, HEIC and AVIF begin with a length.
  for (const auto& [at, mark] : {std::pair{8U, "WEBPVP8"}, {4U, "ftypheic"}, {4U, "ftypavif"}}) {
    if (start.find(mark) == at) throw InputError(fmt::format("the file is {}.", kOtherImage));
  }
}

enum class Format { npy, column_file, image, arrow, workbook, npz, netcdf, text };

Format format_of(formats::Input& input) {
  const std::string_view start = input.start();
  if (start.starts_with(formats::kNpyMark)) return Format::npy;
  if (start.starts_with(formats::kColumnFileMark)) return Format::column_file;
  if (formats::is_image(start)) return Format::image;
  if (formats::is_arrow(start)) return Format::arrow;
  if (is_workbook(input)) return Format::workbook;
  if (formats::is_zip(start)) return Format::npz;
  for (const std::string_view mark : {"CDF\1", "CDF\2", "CDF\5", "\x89HDF"}) {
    if (start.starts_with(mark)) return Format::netcdf;
  }
  refuse_other_formats(start);
  return Format::text;
}

const std::vector<Setting> kSyntaxSettings = {Setting::delimiter, Setting::decimal, Setting::header};

std::vector<Setting> unused_settings(Format format) {
  if (format == Format::text) return {Setting::variable};
  if (format == Format::workbook) return {Setting::delimiter};
  std::vector<Setting> unused = kSyntaxSettings;
  if (format == Format::image) unused.insert(unused.begin(), Setting::missing);
  if (format != Format::npz && format != Format::netcdf) unused.push_back(Setting::variable);
  return unused;
}

// Notes those of the settings that were given in vain.
Table with_notes_on_unused(const std::vector<Setting>& unused, Table table, const Source& source) {
  for (const Setting setting : unused) {
    if (!source.gives(setting)) continue;
    table.notes.push_back(
        setting == Setting::variable
            ? fmt::format("Ignored the sheet or variable {}, since this format holds only one table.",
                          quote(source.variable))
            : fmt::format("Ignored {}, which has no meaning for this format.", mention(setting)));
  }
  return table;
}

Table read_text(formats::Input& input, const ReadRequest& request) {
  formats::TextStream text(input, request.progress);
  if (std::optional<Table> table = read_arff(text, request))
    return with_notes_on_unused(kSyntaxSettings, std::move(*table), request.source);
  if (std::optional<Table> table = read_libsvm(text, request))
    return with_notes_on_unused(kSyntaxSettings, std::move(*table), request.source);
  if (std::optional<Table> table = read_counted(text, request)) return std::move(*table);
  return read_delimited(text, request);
}

Table read_as(Format format, formats::Input& input, const ReadRequest& request) {
  switch (format) {
    case Format::npy: return read_npy(input, request);
    case Format::column_file: return read_column_file(input.contents(), request);
    case Format::image: return read_image(input.contents().bytes, request);
    case Format::arrow: return read_arrow(input, request);
    case Format::workbook: return read_workbook(input, request);
    case Format::npz: return read_npz(input, request);
    case Format::netcdf: return read_netcdf(input, request);
    case Format::text: break;
  }
  return read_text(input, request);
}

Table read_stored(const ReadRequest& request) {
  const Source& source = request.source;
  if (std::error_code ignored;
      source.location != "-" && std::filesystem::is_directory(source.location, ignored)) {
    throw InputError(
        fmt::format("cannot read {}: it is a folder. Name one file. If it holds a partitioned Parquet table, "
                    "join the parts in Python first: pandas.read_parquet(folder).to_parquet(file).",
                    quote(source.location)));
  }
  formats::Input input(source.location, request.progress);
  if (input.start().empty()) {
    throw InputError(fmt::format("{} is empty. Check that the data was saved.",
                                 source.location == "-" ? "standard input" : quote(source.location)));
  }
  const Format format = format_of(input);
  return with_notes_on_unused(unused_settings(format), read_as(format, input, request), source);
}

Table read_any(const ReadRequest& request) {
  constexpr std::string_view kSample = "sample:";
  const std::string_view location = request.source.location;
  if (location.starts_with(kSample)) return read_sample(location.substr(kSample.size()), request);
  if (std::optional<Table> table = generate(request)) return std::move(*table);
  Table table = read_stored(request);
  if (table.name.empty()) table.name = short_name(location);
  return table;
}

}  // namespace

bool Source::gives(Setting setting) const {
  switch (setting) {
    case Setting::variable: return !variable.empty();
    case Setting::missing: return !join(missing, ",").empty();
    case Setting::delimiter: return !delimiter.empty();
    case Setting::decimal: return !decimal.empty();
    case Setting::header: return !header.empty();
    default: return false;
  }
}

SourceChoices choices_for(const std::string& location, Progress& progress) {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(location, ignored)) return {.unused = {Setting::variable}};
  formats::Input input(location, progress);
  const Format format = format_of(input);
  SourceChoices choices{.unused = unused_settings(format)};
  if (format == Format::workbook) choices.variables = sheet_names(input, location, progress);
  if (format == Format::npz) choices.variables = npz_array_names(input);
  if (format == Format::netcdf) choices.variables = netcdf_array_names(input, progress);
  return choices;
}

std::shared_ptr<const Table> read_table(const Source& source, Progress& progress, uint64_t most_rows) {
  Table table = read_any({source, progress, std::clamp<uint64_t>(most_rows, 1, kMaxRows)});
  if (table.rows == 0) {
    throw InputError(
        fmt::format("the table is empty: no row of data follows the header when it is read as {}. Check the "
                    "file, or use {}.",
                    table.format, mention(Setting::header, "no")));
  }
  formats::normalize_names(table.columns);
  formats::add_default_faults(table.columns);
  return std::make_shared<const Table>(std::move(table));
}

}  // namespace kstep
