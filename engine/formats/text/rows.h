// Reading the rows of delimited text and ARFF in parallel, and finding what each column holds.
#pragma once

#include <string>
#include <vector>

#include "engine/formats/readers.h"
#include "engine/formats/text/cells.h"
#include "engine/formats/text/records.h"
#include "engine/formats/text/text_stream.h"

namespace kstep::formats {

struct RowPlan {
  Syntax syntax;
  CellReader reader;
  std::vector<std::string> names;
  std::vector<DeclaredType> declared;
};

// Reads the rest of the text. Sets the table's rows, columns, reader and notes.
Table read_rows(TextStream& text, const RowPlan& plan, const ReadRequest& request);

}  // namespace kstep::formats
