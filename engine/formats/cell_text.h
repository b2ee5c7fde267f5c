// The cells of a table as text, for showing and for writing out again.
#pragma once

#include "engine/formats/table.h"

namespace kstep {

// Entry c * count + i is row first + i of columns[c], as the source spells it. A source that holds no text
// gives the shortest text that reads back as the same number, and an empty one for a missing value. Any
// thread may call it, and its cost does not depend on `first`.
std::vector<std::string> cell_texts(const Table& table, std::span<const size_t> columns, uint64_t first,
                                    size_t count);

// The same from the values and the levels alone, whether or not the table has a `read_text`.
std::vector<std::string> value_texts(const Table& table, std::span<const size_t> columns, uint64_t first,
                                     size_t count);

// A `read_text` for `table` that gives texts[c][row]. Rows past the end of texts[c] get their `value_texts`.
Table::TextReader text_reader_of(const Table& table, std::vector<std::vector<std::string>> texts);

}  // namespace kstep
