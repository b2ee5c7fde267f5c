// A test of one column, and the rows that pass it.
#include "engine/data/condition.h"

#include <fmt/format.h>

#include <cmath>
#include <regex>

#include "engine/base/errors.h"
#include "engine/base/parallel.h"
#include "engine/base/text.h"
#include "engine/formats/cell_text.h"
#include "engine/formats/column_choice.h"
#include "engine/formats/source.h"

namespace kstep {
namespace {

constexpr std::string_view kSignCharacters = "=!<>";

template <typename T>
bool holds(const T& cell, Relation relation, const T& value) {
  switch (relation) {
    case Relation::equal: return cell == value;
    case Relation::unequal: return cell != value;
    case Relation::less: return cell < value;
    case Relation::at_most: return cell <= value;
    case Relation::greater: return cell > value;
    case Relation::at_least: return cell >= value;
  }
  return false;
}

bool text_holds(std::string_view cell, const Condition& condition) {
  if (cell.empty() && !condition.value.empty()) return condition.relation == Relation::unequal;
  return holds<std::string_view>(cell, condition.relation, condition.value);
}

// Makes a set from pieces of the table. test(first, count, add) calls add(i) for each row first + i that
// passes.
template <typename Test>
RowSet rows_passing(const Table& table, Progress& progress, Test test) {
  constexpr size_t kPieceRows = 16384;  // whole words, so that no two threads write to one
  std::vector<uint64_t> words(RowSet::words_for(table.rows));
  parallel_for((table.rows + kPieceRows - 1) / kPieceRows, [&](size_t piece) {
    const uint64_t first = piece * kPieceRows;
    const size_t count = std::min<uint64_t>(kPieceRows, table.rows - first);
    test(first, count, [&](size_t i) { words[(first + i) / 64] |= uint64_t{1} << (i % 64); });
    progress.advance(count);
  });
  return RowSet(std::move(words));
}

template <typename Passes>
RowSet rows_by_value(const Table& table, size_t column, Progress& progress, Passes passes) {
  return rows_passing(table, progress, [&](uint64_t first, size_t count, auto add) {
    std::vector<double> values(count);
    table.read({&column, 1}, first, count, values.data());
    for (size_t i = 0; i < count; ++i) {
      if (passes(values[i], first + i)) add(i);
    }
  });
}

// Such as 31/12/2010 or 12-31-10. Unlike dates that begin with the year, these do not sort as text.
bool is_year_last_date(std::string_view text) {
  static const std::regex pattern(R"(\d\d?[-/.]\d\d?[-/.]\d\d(\d\d)?([ T].*)?)");
  return text.size() < 40 && std::regex_match(text.begin(), text.end(), pattern);
}

void require_ordered_text(const Table& table, size_t column) {
  for (const std::string& cell : cell_texts(table, {&column, 1}, 0, std::min(table.rows, kShownRows))) {
    if (!is_year_last_date(trim(cell))) continue;
    throw InputError(
        fmt::format("column {} holds dates such as {}, which < and > would compare wrongly, as text. Save "
                    "them with the year first, as in 2010-12-31.",
                    quote(table.columns[column].name), quote(cell)));
  }
}

RowSet rows_by_text(const Table& table, size_t index, const Condition& condition, Progress& progress) {
  if (condition.relation > Relation::unequal) require_ordered_text(table, index);
  const std::vector<std::string>& levels = table.columns[index].levels;
  // A level has a number in its shortest form, so only the cells know one that is written as "007".
  const bool needs_spelling = condition.relation <= Relation::unequal && to_number(condition.value) &&
                              std::ranges::count(levels, condition.value) == 0;
  if (!levels.empty() && !needs_spelling) {
    std::vector<bool> passes;
    passes.reserve(levels.size());
    for (const std::string& level : levels) passes.push_back(text_holds(level, condition));
    return rows_by_value(table, index, progress, [&](double level, uint64_t) -> bool {
      return std::isnan(level) ? text_holds("", condition) : passes[static_cast<size_t>(level)];
    });
  }
  return rows_passing(table, progress, [&](uint64_t first, size_t count, auto add) {
    const std::vector<std::string> cells = cell_texts(table, {&index, 1}, first, count);
    for (size_t i = 0; i < count; ++i) {
      if (text_holds(trim(cells[i]), condition)) add(i);
    }
  });
}

RowSet rows_by_number(const Table& table, size_t index, const Condition& condition, Progress& progress) {
  const Column& column = table.columns[index];
  if (condition.value.empty()) {
    return rows_by_value(table, index, progress, [&](double cell, uint64_t) {
      return std::isnan(cell) == (condition.relation == Relation::equal);
    });
  }
  const std::string word = lower_case(condition.value);  // booleans are read as 1 and 0
  const std::optional<double> value = to_number(word == "true" ? "1" : word == "false" ? "0" : word);
  if (!value) {
    throw InputError(fmt::format("column {} holds numbers, and {} is not one. Write a number, as in {}.",
                                 quote(column.name), quote(condition.value),
                                 quote(text_of({column.name, condition.relation, "2.5"}))));
  }
  // A float32 that is shown as 0.1 is not the double 0.1, so a cell as near as that is compared as it is
  // shown.
  const double rounding = std::abs(*value) * std::numeric_limits<float>::epsilon();
  return rows_by_value(table, index, progress, [&](double cell, uint64_t row) {
    if (cell != *value && std::abs(cell - *value) <= rounding)
      cell = to_number(cell_texts(table, {&index, 1}, row, 1)[0]).value_or(cell);
    return holds(cell, condition.relation, *value);
  });
}

// Row labels are numbers or text, and text that has no levels reads as missing.
bool holds_numbers(const Table& table, size_t index) {
  const Column& column = table.columns[index];
  if (column.kind != ColumnKind::row_label || !column.levels.empty())
    return column.kind == ColumnKind::number;
  std::vector<double> values(std::min(table.rows, kShownRows));
  table.read({&index, 1}, 0, values.size(), values.data());
  return std::ranges::none_of(values, [](double value) { return std::isnan(value); });
}

RowSet rows_meeting(const Table& table, const Condition& condition, Progress& progress) {
  const size_t index = find_column(table, condition.column);
  return holds_numbers(table, index) ? rows_by_number(table, index, condition, progress)
                                     : rows_by_text(table, index, condition, progress);
}

}  // namespace

Condition parse_condition(std::string_view text) {
  const auto is_sign = [&](size_t i) {
    return i < text.size() && kSignCharacters.find(text[i]) != std::string_view::npos;
  };
  std::string name;
  size_t at = 0;
  for (; at < text.size() && !is_sign(at); ++at) {
    if (text[at] == '\\' && is_sign(at + 1)) ++at;
    name += text[at];
  }
  const size_t length = at + 1 < text.size() && text[at + 1] == '=' ? 2 : 1;
  const std::string_view sign = text.substr(at, length) == "==" ? "=" : text.substr(at, length);
  const auto found = std::ranges::find(kRelationSigns, sign);
  if (found == kRelationSigns.end() || trim(name).empty()) {
    throw InputError(fmt::format(
        "{} is not a condition. Write a column, a sign and a value, as in 'Year>=2010'. The signs are {}.",
        quote(text), listed(kRelationSigns)));
  }
  Condition condition{std::string(trim(name)), static_cast<Relation>(found - kRelationSigns.begin()),
                      std::string(trim(text.substr(at + length)))};
  if (condition.value.empty() && condition.relation > Relation::unequal)
    throw InputError(fmt::format("the condition {} has no value. Write one after the sign.", quote(text)));
  return condition;
}

std::string text_of(const Condition& condition) {
  std::string text;
  for (const char letter : condition.column) {
    if (kSignCharacters.find(letter) != std::string_view::npos) text += '\\';
    text += letter;
  }
  // The blank keeps a value that starts with "=" apart from the sign.
  return text + kRelationSigns[static_cast<size_t>(condition.relation)] +
         (condition.value.starts_with('=') ? " " : "") + condition.value;
}

RowSet rows_where(const Table& table, const std::vector<Condition>& conditions, Progress& progress) {
  progress.begin("Testing the rows", table.rows * conditions.size());
  RowSet rows = RowSet::range(0, table.rows);
  for (const Condition& condition : conditions) rows = rows & rows_meeting(table, condition, progress);
  return rows;
}

}  // namespace kstep
