// Writes the files that have a line for each row: labels and scaled data. A path that ends in .npy gets a
// NumPy array, and any other gets CSV.
#pragma once

#include <string>

#include "engine/cluster/backend.h"
#include "engine/data/dataset.h"

namespace kstep {

// What precedes the values in a .npy file. `type` is as in "f8", and `shape` as in "150, 4".
std::string npy_header(std::string_view type, const std::string& shape);

// Writes a label for each row of the data file. A skipped row gets an empty cell in CSV, and -1 in an array.
void write_labels(const std::string& path, const Labels& labels, const Dataset& data, Progress& progress);

// Writes the members of `rows` in order, as a .npy array.
void write_row_numbers(const std::string& path, const RowSet& rows, Progress& progress);

// Writes the rows that are fitted, in scaled units.
void write_scaled(const std::string& path, const Dataset& data, Progress& progress);

}  // namespace kstep
