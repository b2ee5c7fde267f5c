// Finds a column by its name or number, and chooses the columns to fit.
#include "engine/formats/column_choice.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "engine/base/errors.h"
#include "engine/base/text.h"
#include "engine/formats/columns.h"

namespace kstep {
namespace {

std::vector<size_t> default_columns(const Table& table, std::vector<std::string>& notes) {
  std::vector<size_t> chosen;
  for (size_t c = 0; c < table.columns.size(); ++c) {
    if (table.columns[c].kind == ColumnKind::number && table.columns[c].fitted_by_default)
      chosen.push_back(c);
  }
  if (chosen.empty() && std::ranges::count(table.columns, ColumnKind::number, &Column::kind) > 0) {
    throw InputError(
        fmt::format("the file marks all its numbers as classes or remarks. Choose columns with {}.",
                    mention(Setting::columns)));
  }
  if (chosen.empty()) {
    throw InputError(fmt::format("no column holds numbers when the data is read as {}. For one, {}",
                                 table.format, table.columns.back().fault));
  }
  const auto note = [&](ColumnKind kind, std::string_view reason) {
    std::vector<std::string> names;
    for (const Column& column : table.columns) {
      if (column.kind == kind && (kind != ColumnKind::number || !column.fitted_by_default))
        names.push_back(column.name);
    }
    if (names.empty()) return;
    notes.push_back(fmt::format("Left out {} {}: {}.", counted(names.size(), "column"), reason,
                                formats::quoted_list(names)));
  };
  if (!table.generated) note(ColumnKind::text, "of text");  // a generator's only text is its truth
  if (!table.image) note(ColumnKind::number, "that the file marks as classes or remarks");
  note(ColumnKind::row_label, "of row labels");
  note(ColumnKind::empty, "with no value");
  return chosen;
}

}  // namespace

std::string_view without_hash(std::string_view name) {
  const size_t first = name.find_first_not_of("# ");
  return name.starts_with('#') && first != std::string_view::npos ? name.substr(first) : name;
}

size_t find_column(const Table& table, const std::string& name) {
  const std::string_view wanted = trim(name);
  const auto exact = std::ranges::find(table.columns, wanted, &Column::name);
  if (exact != table.columns.end()) return static_cast<size_t>(exact - table.columns.begin());
  std::vector<std::string> names;
  std::vector<size_t> alike;
  for (size_t c = 0; c < table.columns.size(); ++c) {
    names.push_back(table.columns[c].name);
    if (lower_case(names[c]) == lower_case(wanted) || (c == 0 && without_hash(names[c]) == wanted) ||
        (!wanted.empty() && table.columns[c].header_cell == wanted)) {
      alike.push_back(c);
    }
  }
  size_t number = 0;
  const auto [end, error] = std::from_chars(wanted.data(), wanted.data() + wanted.size(), number);
  if (error == std::errc() && end == wanted.data() + wanted.size() && number < names.size()) return number;
  if (alike.size() == 1) return alike[0];
  throw InputError(fmt::format("there is no column {}. Choose a number from 0 to {}, or a name from: {}.",
                               quote(name), names.size() - 1, formats::quoted_list(names)));
}

std::vector<size_t> choose_columns(const Table& table, const std::vector<std::string>& names,
                                   std::vector<std::string>& notes,
                                   const std::vector<std::string>& excluded) {
  std::vector<size_t> chosen;
  for (const std::string& name : names) {
    const size_t c = find_column(table, name);
    if (std::find(chosen.begin(), chosen.end(), c) != chosen.end()) {
      throw InputError(fmt::format("column {} is chosen twice. Name it once.", quote(table.columns[c].name)));
    }
    chosen.push_back(c);
  }
  if (names.empty()) chosen = default_columns(table, notes);
  for (const std::string& name : excluded) std::erase(chosen, find_column(table, name));
  if (chosen.empty())
    throw InputError(mention(Setting::exclude) + " leaves no column to fit. Leave out fewer.");
  for (const size_t c : chosen) {
    if (!table.columns[c].fault.empty()) throw InputError(table.columns[c].fault);
  }
  return chosen;
}

}  // namespace kstep
