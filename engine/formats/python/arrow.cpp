// Parquet and Feather, which Python reads with pyarrow and hands over as a column file.
#include "engine/base/text.h"
#include "engine/formats/python/python_reader.h"
#include "engine/formats/readers.h"

namespace kstep::formats {
namespace {

using namespace std::string_view_literals;

// A header of text may start with PAR1 too, but not go on with a control character.
bool is_parquet(std::string_view start) {
  return start.size() > 4 && start.starts_with("PAR1") && static_cast<unsigned char>(start[4]) < ' ' &&
         !trim(start.substr(4, 1)).empty();
}

bool is_feather(std::string_view start) {
  return start.starts_with("ARROW1\0"sv) || start.starts_with("FEA1\0"sv);
}

}  // namespace

bool is_arrow(std::string_view start) {
  return is_parquet(start) || is_feather(start) || start.starts_with("\xFF\xFF\xFF\xFF");
}

Table read_arrow(Input& input, const ReadRequest& request) {
  const auto read = [&](const char* what, const char* reader) {
    return read_column_file(run_python_reader({what, {reader, std::to_string(request.most_rows)}}, input,
                                              request.source.location, request.progress),
                            request);
  };
  if (is_parquet(input.start())) return read("a Parquet file", "parquet");
  if (is_feather(input.start())) return read("a Feather file", "feather");
  return read("an Arrow stream", "stream");
}

}  // namespace kstep::formats
