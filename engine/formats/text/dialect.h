// Working out the delimiter and the decimal mark of delimited text from its first records.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "engine/formats/source.h"
#include "engine/formats/text/cells.h"
#include "engine/formats/text/records.h"

namespace kstep::formats {

struct Record {
  std::vector<std::string> cells;
  uint64_t line = 0;
  size_t begin = 0;  // offsets in TextStream::head()
  size_t end = 0;
};

struct Dialect {
  Syntax syntax;
  Decimal decimal = Decimal::unknown;
  std::vector<Record> records;   // the first ones, without comments and blank rows
  size_t width = 0;              // their usual number of cells
  bool has_all_records = false;  // of the head; false if it has more than were looked at
};

// The first `most` records that hold anything, from line `from_line` on.
std::vector<Record> first_records(std::string_view head, Syntax syntax, uint64_t from_line, size_t most);

// Follows the source's options where it has any. Lines before `from_line` are ignored.
Dialect find_dialect(std::string_view head, uint64_t from_line, const Source& source);

// The column's first cell that the two decimal marks read differently, such as "1,234". Empty if it has none,
// or if another of its cells shows the mark.
std::string ambiguous_cell(const Dialect& dialect, size_t column, size_t data_begin);

// "comma-separated", "one column".
std::string describe(Syntax syntax);

}  // namespace kstep::formats
