// Reading bytes as a table, and a table as text that a test can compare.
#pragma once

#include <fmt/format.h>

#include <cmath>
#include <string>
#include <vector>

#include "engine/base/setting.h"
#include "engine/base/text.h"
#include "engine/formats/cell_text.h"
#include "engine/formats/column_choice.h"
#include "engine/formats/source.h"
#include "tests/support/scratch.h"

namespace kstep::test {

inline Table open(const Source& source, uint64_t most_rows = kMaxRows) {
  Progress progress;
  return *read_table(source, progress, most_rows);
}

inline Table from(std::string_view bytes, Source source = {}, uint64_t most_rows = kMaxRows) {
  const Scratch scratch;
  source.location = scratch.write("data", bytes);
  return open(source, most_rows);
}

inline std::vector<double> values(const Table& table, size_t column) {
  std::vector<double> all(table.rows);
  table.read({&column, 1}, 0, all.size(), all.data());
  return all;
}

using Texts = std::vector<std::string>;

inline Texts texts(const Table& table, size_t column) {
  return cell_texts(table, {&column, 1}, 0, table.rows);
}

// The columns that a fit takes by default, as "x: 1 2; y: 3 _", where _ is missing.
inline std::string chosen(const Table& table) {
  std::vector<std::string> notes;
  std::vector<std::string> columns;
  for (const size_t c : choose_columns(table, {}, notes)) {
    columns.push_back(table.columns[c].name + ":");
    for (const double value : values(table, c))
      columns.back() += std::isnan(value) ? " _" : fmt::format(" {}", value);
  }
  return join(columns, "; ");
}

// As the command line words them.
inline std::string notes(const Table& table) { return as_flags(join(table.notes, " ")); }

}  // namespace kstep::test
