// Orange's header for delimited text.
#include "engine/formats/text/orange.h"

#include <algorithm>
#include <array>

#include "engine/base/text.h"

namespace kstep::formats {

namespace {

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

std::optional<DeclaredType> parse_type(const std::string& cell) {
  if (is_one_of(cell, {"c", "continuous", "n", "numeric"})) return DeclaredType::number;
  if (is_one_of(cell, {"", "t", "time"})) return DeclaredType::nothing;
  // A discrete column may list its values, with spaces between them.
  if (is_one_of(cell, {"d", "discrete", "categorical", "s", "string", "text"}) ||
      cell.find(' ') != std::string::npos) {
    return DeclaredType::text;
  }
  return std::nullopt;
}

// Whether the column is a feature, and so has no role. Empty if the cell holds anything but roles and
// annotations, which are written key=value.
std::optional<bool> is_feature(const std::string& cell) {
  bool has_role = false;
  for (const std::string& word : split(cell, ' ')) {
    if (is_one_of(word, {"c", "class", "m", "meta", "i", "ignore", "w", "weight"})) {
      has_role = true;
    } else if (!word.empty() && cell.find('=') == std::string::npos) {
      return std::nullopt;
    }
  }
  return !has_role;
}

}  // namespace

std::optional<Layout> find_orange_layout(std::string_view head, const Dialect& dialect, size_t begin) {
  Layout layout{.has_header = true, .data_begin = begin};
  std::array<std::vector<std::string>, 3> lines;
  for (std::vector<std::string>& cells : lines) {
    if (layout.data_begin == head.size()) return std::nullopt;
    const std::string_view line = first_line(head.substr(layout.data_begin));
    if (line.empty()) return std::nullopt;  // it would more likely follow a row of units, such as "s,n"
    cells = split_line(line, dialect.syntax);
    layout.data_begin += line.size() + 1;
  }
  auto& [names, types, roles] = lines;
  if (types.size() > names.size() || roles.size() > names.size()) return std::nullopt;
  types.resize(names.size());
  roles.resize(names.size());
  bool has_declared_numbers = false;  // a column that is called continuous holds a number
  for (size_t c = 0; c < names.size(); ++c) {
    const std::optional<DeclaredType> type = parse_type(types[c]);
    const std::optional<bool> feature = is_feature(roles[c]);
    if (!type || !feature) return std::nullopt;
    layout.declared.push_back(*type);
    if (!*feature) layout.not_features.push_back(c);
    const auto has_number = [&](const Record& record) {
      return c < record.cells.size() && is_number_by_either_mark(record.cells[c]);
    };
    has_declared_numbers = has_declared_numbers ||
                           (type == DeclaredType::number && std::ranges::any_of(dialect.records, has_number));
  }
  if (!has_declared_numbers) return std::nullopt;
  layout.names = names;
  return layout;
}

}  // namespace kstep::formats
