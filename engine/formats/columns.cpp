// The limits of a table's shape, and its columns' names and faults.
#include "engine/formats/columns.h"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "engine/base/errors.h"
#include "engine/base/text.h"
#include "engine/formats/encoding.h"

namespace kstep::formats {

namespace {

// Laying out a name of a million characters would hold up the window for seconds.
std::string shortened(std::string name) {
  constexpr size_t kMostCharacters = 1000;
  size_t count = 0;
  const auto cut = std::ranges::find_if(
      name, [&](char byte) { return !is_continuation_byte(byte) && ++count > kMostCharacters; });
  return cut == name.end() ? name : std::string(name.begin(), cut) + "…";
}

}  // namespace

void check_shape(uint64_t rows, uint64_t columns) {
  if (rows > kMaxRows) {
    throw InputError(fmt::format("the data has more than {} rows. Use a part of it.", grouped(kMaxRows)));
  }
  if (columns > kMostColumns) {
    throw InputError(fmt::format("the data has more than {} columns. Save it with a row for each point.",
                                 grouped(kMostColumns)));
  }
}

void normalize_names(std::vector<Column>& columns) {
  std::unordered_set<std::string> taken;
  std::unordered_map<std::string, int> repeats;
  for (size_t c = 0; c < columns.size(); ++c) {
    const std::string given = as_utf8(columns[c].name);
    std::string base = given;
    std::replace_if(
        base.begin(), base.end(), [](unsigned char byte) { return byte < ' '; }, ' ');
    base = shortened(std::string(trim(base)));
    if (base.empty()) base = fmt::format("column {}", c);
    std::string name = base;
    while (!taken.insert(name).second) name = fmt::format("{} ({})", base, ++repeats[base] + 1);
    if (name != given && !given.empty() && !columns[c].header_cell) columns[c].header_cell = given;
    columns[c].name = name;
  }
}

void add_default_faults(std::vector<Column>& columns) {
  for (Column& column : columns) {
    if (!column.fault.empty() || (column.kind != ColumnKind::text && column.kind != ColumnKind::empty))
      continue;
    column.fault =
        fmt::format("column {} holds {}. Choose columns of numbers with {}.", quote(column.name),
                    column.kind == ColumnKind::text ? "no numbers" : "no value", mention(Setting::columns));
  }
}

std::string quoted_list(const std::vector<std::string>& names) {
  constexpr size_t kMostShown = 40;
  std::vector<std::string> shown;
  for (size_t i = 0; i < std::min(names.size(), kMostShown); ++i) shown.push_back(quote(names[i]));
  return join(shown, ", ") +
         (names.size() > kMostShown ? " and " + grouped(names.size() - kMostShown) + " more" : "");
}

}  // namespace kstep::formats
