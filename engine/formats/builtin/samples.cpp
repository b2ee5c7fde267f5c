// The small real data sets that are built in. assets/README.md gives their sources.
#include "engine/formats/builtin/samples.h"

#include "assets/embedded.h"
#include "engine/base/text.h"
#include "engine/formats/readers.h"
#include "engine/formats/text/text_stream.h"

namespace kstep {

namespace {

struct Entry {
  const char* name;
  const char* title;
  size_t k;
  const char* ending = ".csv";
};

constexpr Entry kSamples[] = {{"faithful", "Old Faithful eruptions", 2},
                              {"iris", "Iris flowers", 3},
                              {"quakes", "Earthquakes off Fiji", 4},
                              {"penguins", "Palmer penguins", 3},
                              {"coffee", "Photograph of a cup of coffee", 4, ".jpg"}};

Table read_csv(std::string_view file, const formats::ReadRequest& request) {
  formats::MemoryReader bytes(file);
  formats::TextStream text(bytes, request.progress);
  return read_delimited(text, request);
}

}  // namespace

const std::vector<Sample>& samples() {
  static const std::vector<Sample> all = [] {
    std::vector<Sample> list;
    for (const Entry& entry : kSamples) list.push_back({entry.name, entry.title});
    return list;
  }();
  return all;
}

Table formats::read_sample(std::string_view name, const ReadRequest& request) {
  std::vector<std::string> names;
  for (const Entry& entry : kSamples) names.emplace_back(entry.name);
  const Entry& entry = kSamples[parse_choice("the sample", name, names)];
  const std::string_view file = embedded("samples/" + std::string(name) + entry.ending);
  Table table = is_image(file) ? read_image(file, request) : read_csv(file, request);
  table.name = entry.name;
  table.format = "built-in sample";
  table.k = entry.k;
  return table;
}

}  // namespace kstep
