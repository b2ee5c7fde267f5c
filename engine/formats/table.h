// Data as read: named columns of doubles, before any are chosen or scaled.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace kstep {

constexpr uint64_t kMaxRows = 0xFFFFFFFF;
constexpr uint64_t kShownRows = 100;  // how many rows a preview shows

struct SourceImage;

enum class ColumnKind {
  number,
  text,
  row_label,  // row names, or an unnamed index that counts up
  empty,      // no value in any row
};
inline const std::vector<std::string> kColumnKindNames = {"number", "text", "row-label", "empty"};

struct Column {
  std::string name;  // valid UTF-8, not empty, and unique in its table
  ColumnKind kind = ColumnKind::number;
  uint64_t missing = 0;
  // Why this column cannot be fitted, or empty if it can. It is a whole message that names the line, the cell
  // and the remedy, and may mention settings (see setting.h). A column of numbers with a typo has a fault, so
  // the typo is an error only if that column is chosen.
  std::string fault;
  // The distinct values of a text column, in order of first appearance; its cells read as positions in this
  // list. Empty when there are too many for the column to be a set of classes.
  std::vector<std::string> levels;
  // For a preview: the cells of the first kShownRows rows as a text file has them. Empty for other sources.
  std::vector<std::string> first_cells;
  // The source's header cell where `name` differs from it, as when it is empty, repeated or very long.
  std::optional<std::string> header_cell;
  // False for numbers that the source marks as classes or remarks. They are fitted only if they are named.
  bool fitted_by_default = true;
};

// Immutable once read, and safe to read from many threads.
struct Table {
  // Fills out[c * count + i] with row first + i of columns[c]: a finite number, or NaN where it is missing.
  using Reader =
      std::function<void(std::span<const size_t> columns, uint64_t first, size_t count, double* out)>;
  // Fills `out` in the same way with the cells as the source spells them. Call `cell_texts`, not this.
  using TextReader =
      std::function<void(std::span<const size_t> columns, uint64_t first, size_t count, std::string* out)>;

  std::string name;    // short, for titles: "iris", "blobs"
  std::string format;  // how it was read, in words: "text, comma-separated, with a header"
  uint64_t rows = 0;
  std::vector<Column> columns;
  Reader read;
  TextReader read_text;            // empty if the values and levels say all that there is
  bool generated = false;          // the rows take no memory, and are computed for each read
  std::vector<std::string> notes;  // what was skipped or assumed; they may mention settings

  std::optional<size_t> k;                        // the number of clusters, where the source gives one
  std::vector<std::vector<uint64_t>> start_rows;  // a NetCDF task's starting rows, a list for each restart

  std::shared_ptr<const SourceImage> image;  // set if the rows are the pixels of an image

  char delimiter = ',';     // of delimited text; a space stands for any run of blanks
  char decimal_mark = '.';  // in the text of the cells
};

// The reader of a table that is held as a list of values for each column.
inline Table::Reader reader_of(std::vector<std::vector<double>> values) {
  return [shared = std::make_shared<const std::vector<std::vector<double>>>(std::move(values))](
             std::span<const size_t> columns, uint64_t first, size_t count, double* out) {
    for (size_t c = 0; c < columns.size(); ++c)
      std::copy_n(&(*shared)[columns[c]][first], count, out + c * count);
  };
}

}  // namespace kstep
