// A test of one column, such as "Year>=2010", and the rows that pass it.
#pragma once

#include <string>

#include "engine/base/progress.h"
#include "engine/data/row_set.h"
#include "engine/formats/table.h"

namespace kstep {

enum class Relation { equal, unequal, less, at_most, greater, at_least };
inline const std::vector<std::string> kRelationSigns = {"=", "!=", "<", "<=", ">", ">="};

// A column of numbers is compared by value, and any other by its text. An empty `value` stands for a missing
// one. Otherwise a row that misses the value meets no condition but `unequal`.
struct Condition {
  std::string column;  // a name or a number
  Relation relation = Relation::equal;
  std::string value;

  bool operator==(const Condition&) const = default;
};

// The first sign in the text ends the column's name. A backslash before a sign makes it part of the name.
Condition parse_condition(std::string_view text);
std::string text_of(const Condition& condition);

// The rows that meet all the conditions, erased ones included.
RowSet rows_where(const Table& table, const std::vector<Condition>& conditions, Progress& progress);

}  // namespace kstep
