// Giving names to the clusters of a run.
#include "app/document/naming.h"

#include <fmt/format.h>

#include <algorithm>

#include "engine/base/errors.h"
#include "engine/base/text.h"
#include "engine/formats/encoding.h"

namespace kstep {

bool is_cluster_name(std::string_view text) {
  return !text.empty() && formats::is_utf8(text) && characters(text) <= kLongestClusterName &&
         std::ranges::none_of(text, [](unsigned char c) { return c < ' ' || c == 0x7F; });
}

RunSelection with_cluster_name(RunSelection selection, size_t id, std::string_view name) {
  const std::string text = formats::as_utf8(trim(name));
  if (!text.empty() && !is_cluster_name(text)) {
    throw InputError(fmt::format("{} cannot be a cluster's name. Give one line of up to {} characters.",
                                 quote(text), kLongestClusterName));
  }
  // The undo history keeps the run as it was.
  const auto named = std::make_shared<Run>(*selection.run);
  named->cluster_names.erase(id);
  if (!text.empty()) named->cluster_names[id] = text;
  std::ranges::replace(selection.runs, selection.run, named);
  selection.run = named;
  return selection;
}

}  // namespace kstep
