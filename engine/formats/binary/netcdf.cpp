// NetCDF, classic and 4. The library reads the file in another process, so that a crash does not end kstep.
#include <nlohmann/json.hpp>

#include "engine/base/errors.h"
#include "engine/base/forked_writer.h"
#include "engine/formats/binary/netcdf_variables.h"
#include "engine/formats/input.h"

namespace kstep::formats {

// The members that a NetCDF file sets.
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ValueType, kind, size)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Packing, fills, least, most, scale, offset, is_float32)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Field, name, type, first, stride, packing)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(NetcdfLayout, rows, bytes, shape, fields, format, notes, start_rows)

namespace {

// The length comes first. JSON's text has no NaN, which is a usual fill value.
void write_cbor(const nlohmann::json& json, const TextSink& write) {
  std::string cbor;
  nlohmann::json::to_cbor(json, cbor);
  const size_t length = cbor.size();
  write({reinterpret_cast<const char*>(&length), sizeof(length)});
  write(cbor);
}

void receive(ForkedWriter& library, char* out, size_t count, const Progress& progress) {
  if (!library.read(out, count, progress))
    throw InputError(
        "the NetCDF file is damaged in a way that its library cannot cope with. Copy or save it again.");
}

nlohmann::json receive_cbor(ForkedWriter& library, const Progress& progress) {
  size_t length = 0;
  receive(library, reinterpret_cast<char*>(&length), sizeof(length), progress);
  std::string cbor(length, '\0');
  receive(library, cbor.data(), length, progress);
  return nlohmann::json::from_cbor(cbor);
}

// A sound file never needs this long for one piece, even if all of it must be unpacked for that.
double most_seconds_for(const FileContents& contents) {
  return 10 + static_cast<double>(contents.bytes.size()) / 1e6;
}

}  // namespace

std::vector<std::string> netcdf_array_names(Input& input, const Progress& progress) {
  const FileContents contents = input.contents();
  ForkedWriter library([&](const TextSink& write) { write_cbor(list_netcdf_arrays(contents.bytes), write); },
                       most_seconds_for(contents));
  return receive_cbor(library, progress);
}

Table read_netcdf(Input& input, const ReadRequest& request) {
  const FileContents contents = input.contents();
  ForkedWriter library(
      [&](const TextSink& write) {
        read_netcdf_variables(
            contents.bytes, request, [&](const NetcdfLayout& layout) { write_cbor(layout, write); }, write);
      },
      most_seconds_for(contents));

  NetcdfLayout layout = receive_cbor(library, request.progress);
  std::unique_ptr<char[]> values = allocate_array(layout.bytes);
  request.progress.begin("Reading", layout.bytes);
  constexpr uint64_t kBytesPerAdvance = 1 << 20;
  for (uint64_t at = 0; at < layout.bytes; at += kBytesPerAdvance) {
    const uint64_t count = std::min(kBytesPerAdvance, layout.bytes - at);
    receive(library, &values[at], count, request.progress);
    request.progress.advance(count);
  }

  Table table = array_table(std::move(values), layout.rows, std::move(layout.fields), request);
  table.format = layout.format;
  table.notes = layout.notes;
  note_flattening(layout.shape, table);
  table.start_rows = std::move(layout.start_rows);
  if (!table.start_rows.empty()) table.k = table.start_rows[0].size();
  return table;
}

}  // namespace kstep::formats
