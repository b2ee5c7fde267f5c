// Parsing one chunk of delimited text into columns of doubles.
#pragma once

#include <atomic>
#include <bit>
#include <cstdint>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "engine/formats/text/rows.h"

namespace kstep::formats {

// Whether a column holds numbers or text is known only at the end of the file. Until then a cell of text is
// stored as a NaN whose payload is the text's code, so every cell takes eight bytes and nothing is parsed
// twice. Code 0 is a missing value.
inline double coded_cell(uint32_t code) { return std::bit_cast<double>(0x7FF8000000000000 | code); }
inline uint32_t cell_code(double cell) { return static_cast<uint32_t>(std::bit_cast<uint64_t>(cell)); }

// The distinct texts of a column. Threads add them in no fixed order, so the codes must not reach a result.
class TextCodes {
 public:
  // Codes count from 1. Returns 0 once the column has too many distinct texts.
  uint32_t code(const std::string& text);
  bool overflowed() const { return overflowed_; }
  std::vector<std::string> texts_by_code() const;

 private:
  mutable std::mutex mutex_;
  std::unordered_map<std::string, uint32_t> codes_;
  std::atomic<bool> overflowed_ = false;
};

// Counts the occurrences of something in a file, and keeps the line and the text of the first.
struct Occurrences {
  uint64_t count = 0;
  uint64_t line = 0;
  std::string text;

  void add(uint64_t at_line, std::string_view seen = {});
  void add(const Occurrences& later);
};

struct ColumnTally {
  uint64_t missing = 0;
  uint64_t words = 0;  // the texts that do not look like mistyped numbers
  Occurrences texts;
};

struct Tallies {
  std::vector<ColumnTally> columns;
  Occurrences comments;
  Occurrences blank_rows;
  Occurrences short_rows;
  Occurrences footers;
  Occurrences weights;  // ARFF's, in braces after a row's cells

  void add(const Tallies& later);
};

// Consecutive rows, stored column by column.
struct Block {
  uint64_t first_row = 0;
  size_t rows = 0;
  size_t stride = 0;
  std::unique_ptr<double[]> cells;
  Spellings spellings;

  std::span<double> column(size_t c) const { return {cells.get() + c * stride, rows}; }
};

struct ParsedChunk {
  Block block;
  Tallies tallies;
  Occurrences blank_tail;  // the rows of empty cells at the end of the block
};

ParsedChunk parse_chunk(const TextChunk& chunk, const RowPlan& plan, std::span<TextCodes> codes,
                        uint64_t most_rows);

}  // namespace kstep::formats
