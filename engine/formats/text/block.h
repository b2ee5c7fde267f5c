// Parsing one piece of delimited text into columns of doubles.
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

// What a column holds is known only at the end. Until then a cell of text is a NaN that carries the text's
// code, so every cell takes eight bytes and nothing is parsed twice. Code 0 is a missing value.
inline double coded_cell(uint32_t code) { return std::bit_cast<double>(0x7FF8000000000000 | code); }
inline uint32_t cell_code(double cell) { return static_cast<uint32_t>(std::bit_cast<uint64_t>(cell)); }

// The distinct texts of a column. Threads add them in no fixed order, so the codes must not reach a result.
class TextCodes {
 public:
  // From 1, or 0 once there are too many.
  uint32_t code(const std::string& text);
  bool overflowed() const { return overflowed_; }
  std::vector<std::string> texts_by_code() const;

 private:
  mutable std::mutex mutex_;
  std::unordered_map<std::string, uint32_t> codes_;
  std::atomic<bool> overflowed_ = false;
};

// How often something was met, and where first.
struct Sighting {
  uint64_t count = 0;
  uint64_t line = 0;
  std::string text;

  void add(uint64_t at_line, std::string_view seen = {});
  void add(const Sighting& later);
};

struct ColumnTally {
  uint64_t missing = 0;
  uint64_t words = 0;  // the texts that are no mistyped numbers
  Sighting texts;
};

struct Tallies {
  std::vector<ColumnTally> columns;
  Sighting comments;
  Sighting blank_rows;
  Sighting short_rows;
  Sighting footers;

  void add(const Tallies& later);
};

struct Block {
  uint64_t first_row = 0;
  size_t rows = 0;
  size_t stride = 0;
  std::unique_ptr<double[]> cells;

  std::span<double> column(size_t c) const { return {cells.get() + c * stride, rows}; }
};

struct ParsedPiece {
  Block block;
  Tallies tallies;
  Sighting blank_tail;             // the rows of empty cells that the block ends in
  std::vector<size_t> row_begins;  // of the first kShownRows rows, as offsets in the piece
};

ParsedPiece parse_piece(const Piece& piece, const RowPlan& plan, std::span<TextCodes> codes,
                        uint64_t most_rows);

}  // namespace kstep::formats
