// Telling titles, column names and units from the data at the top of delimited text.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/formats/text/cells.h"
#include "engine/formats/text/dialect.h"

namespace kstep::formats {

// The user's choice of header, parsed from Source::header.
struct HeaderChoice {
  enum { guess, yes, no, at_line } kind = guess;
  uint64_t line = 1;

  static HeaderChoice parse(const std::string& text);
};

struct Layout {
  std::vector<std::string> names;  // one for each column; empty where the file gives none
  bool has_header = false;
  size_t data_begin = 0;                   // an offset in the head
  std::optional<uint64_t> announced_rows;  // by a line of counts above the table
  std::vector<DeclaredType> declared;      // empty if the header gives no types
  std::vector<size_t> not_features;        // the columns that the header marks as classes or remarks
};

// The dialect must have records. Throws an InputError if the first lines can be read in two ways.
Layout find_layout(std::string_view head, const Dialect& dialect, const CellReader& reader,
                   HeaderChoice choice, std::vector<std::string>& notes);

}  // namespace kstep::formats
