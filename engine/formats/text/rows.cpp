// Reading the rows of delimited text and ARFF in parallel, and finding what each column holds.
#include "engine/formats/text/rows.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "engine/base/parallel.h"
#include "engine/base/setting.h"
#include "engine/base/text.h"
#include "engine/formats/columns.h"
#include "engine/formats/encoding.h"
#include "engine/formats/text/block.h"

namespace kstep::formats {

namespace {

using Blocks = std::vector<Block>;

// What a column's stored cells stand for.
struct ColumnKey {
  std::vector<std::string> texts_by_code;
  std::vector<double> level_cells;  // for each level, the number or coded cell that its position has replaced
  bool has_values = true;           // false for text with too many levels, which reads as missing
};

// Copies the values, and prefetches as many at `next`. A column's part is too short for the CPU to foresee.
void copy_and_prefetch(std::span<const double> values, const double* next, double* out) {
  constexpr size_t kLineValues = 8;
  size_t i = 0;
  for (; i + kLineValues <= values.size(); i += kLineValues) {
    __builtin_prefetch(next + i);
    std::memcpy(out + i, &values[i], kLineValues * sizeof(double));
  }
  std::ranges::copy(values.subspan(i), out + i);
}

struct Cells {
  Blocks blocks;
  std::vector<ColumnKey> keys;
  char decimal_mark = '.';

  // Calls visit(block, offset, length, done) for each block's part of the rows. `offset` is where the part
  // starts in the block, and `done` counts the rows of the parts before it.
  template <typename Visit>
  void for_each_part(uint64_t first, size_t count, Visit visit) const {
    auto block =
        std::ranges::partition_point(blocks, [&](const Block& b) { return b.first_row + b.rows <= first; });
    for (size_t done = 0; done < count; ++block) {
      const size_t offset = first + done - block->first_row;
      const size_t length = std::min(count - done, block->rows - offset);
      visit(*block, offset, length, done);
      done += length;
    }
  }

  void read(std::span<const size_t> columns, uint64_t first, size_t count, double* out) const {
    for_each_part(first, count, [&](const Block& block, size_t offset, size_t length, size_t done) {
      for (size_t c = 0; c < columns.size(); ++c) {
        if (keys[columns[c]].has_values) {
          const double* next = block.column(columns[std::min(c + 1, columns.size() - 1)]).data() + offset;
          copy_and_prefetch(block.column(columns[c]).subspan(offset, length), next, out + c * count + done);
        } else {
          std::fill_n(out + c * count + done, length, kMissing);
        }
      }
    });
  }

  void read_text(std::span<const size_t> columns, uint64_t first, size_t count, std::string* out) const {
    for_each_part(first, count, [&](const Block& block, size_t offset, size_t length, size_t done) {
      for (size_t c = 0; c < columns.size(); ++c) {
        for (size_t i = 0; i < length; ++i) out[c * count + done + i] = text(block, offset + i, columns[c]);
      }
    });
  }

  std::string text(const Block& block, size_t row, size_t c) const {
    const ColumnKey& key = keys[c];
    double cell = block.column(c)[row];
    if (!key.level_cells.empty() && !std::isnan(cell)) cell = key.level_cells[static_cast<size_t>(cell)];
    return block.spellings.is_coded(row, c) ? key.texts_by_code[cell_code(cell)]
                                            : block.spellings.text(row, c, cell, decimal_mark);
  }
};

// Replaces the cells of a text column by positions in its list of levels, and returns that list. If there are
// too many, it returns none and leaves the cells as they were.
std::vector<std::string> number_levels(const Blocks& blocks, size_t c, ColumnKey& key) {
  std::vector<double>& originals = key.level_cells;
  std::unordered_map<uint64_t, double> positions;  // by the cell's bits
  size_t done = 0;
  for (; done < blocks.size() && originals.size() <= kMostLevels; ++done) {
    for (double& cell : blocks[done].column(c)) {
      if (std::isnan(cell) && cell_code(cell) == 0) continue;
      const auto [found, is_new] = positions.try_emplace(std::bit_cast<uint64_t>(cell), originals.size());
      if (is_new) originals.push_back(cell);
      cell = found->second;
    }
  }
  if (originals.size() > kMostLevels) {
    for (const Block& block : std::span(blocks).first(done)) {
      for (double& cell : block.column(c))
        cell = std::isnan(cell) ? cell : originals[static_cast<size_t>(cell)];
    }
    originals = std::vector<double>();
  }
  std::vector<std::string> levels;
  levels.reserve(originals.size());
  for (const double cell : originals)
    levels.push_back(std::isnan(cell) ? key.texts_by_code[cell_code(cell)] : fmt::format("{}", cell));
  return levels;
}

std::string text_fault(const Column& column, const Occurrences& texts, Decimal decimal) {
  const std::string place =
      fmt::format("line {} has {} in column {}", texts.line, quote(texts.text), quote(column.name));
  const bool by_point = read_number(texts.text, Decimal::point).has_value();
  const bool by_comma = read_number(texts.text, Decimal::comma).has_value();
  if (by_point && by_comma && decimal == Decimal::unknown) {
    return fmt::format("{}, where the comma may mark thousands or decimals. Use {} for thousands, or {}.",
                       place, mention(Setting::decimal, "point"), mention(Setting::decimal, "comma"));
  }
  if (by_point != by_comma && by_comma != (decimal == Decimal::comma)) {
    return fmt::format("{}, but the decimal mark was taken to be a {}. Use {}, or mend the cell.", place,
                       by_comma ? "point" : "comma", mention(Setting::decimal, by_comma ? "comma" : "point"));
  }
  if (column.kind == ColumnKind::text)
    return fmt::format("{}, which is text. Choose columns of numbers with {}.", place,
                       mention(Setting::columns));
  return fmt::format(
      "{}, which is not a number{}. Mend it, declare it with {}, or leave the column out with {}.", place,
      texts.count > 1 ? fmt::format(" (the first of {})", grouped(texts.count)) : "",
      mention(Setting::missing), mention(Setting::columns));
}

// A column that is mostly numbers or mistyped numbers is a column of numbers. A typo is then reported, and
// does not silently drop the column from the fit.
ColumnKind kind_of(const ColumnTally& tally, uint64_t rows, DeclaredType declared) {
  if (tally.missing == rows) return ColumnKind::empty;
  if (declared != DeclaredType::nothing)
    return declared == DeclaredType::text ? ColumnKind::text : ColumnKind::number;
  const uint64_t values = rows - tally.missing;
  const bool has_numbers =
      values > tally.texts.count || read_number(tally.texts.text, Decimal::point) ||
      (tally.texts.text.find(',') != std::string::npos && read_number(tally.texts.text, Decimal::comma));
  const bool few_numbers = 10 * (values - tally.texts.count) < values && values > tally.texts.count;
  return has_numbers && !few_numbers && 2 * tally.words <= values ? ColumnKind::number : ColumnKind::text;
}

std::vector<std::string> notes_on(const Tallies& tallies) {
  std::vector<std::string> notes;
  const auto skipped = [&](const Occurrences& seen, std::string_view noun) {
    if (seen.count == 0) return;
    notes.push_back(fmt::format("Skipped {} ({}line {}{}).", counted(seen.count, noun),
                                seen.count > 1 ? "the first is " : "", seen.line,
                                seen.text.empty() ? "" : ": " + quote(seen.text)));
  };
  skipped(tallies.comments, "comment line");
  skipped(tallies.blank_rows, "blank row");
  skipped(tallies.footers, "footer line");
  if (const Occurrences& seen = tallies.short_rows; seen.count > 0) {
    notes.push_back(fmt::format("Read the last cells as missing in {} with too few ({}line {}).",
                                counted(seen.count, "row"), seen.count > 1 ? "the first is " : "",
                                seen.line));
  }
  if (const Occurrences& seen = tallies.weights; seen.count > 0) {
    notes.push_back(fmt::format("Ignored {} ({}line {}): every row counts once.",
                                counted(seen.count, "instance weight"),
                                seen.count > 1 ? "the first is on " : "", seen.line));
  }
  return notes;
}

// Removes the rows of empty cells at the end of the file. This is done last, because a spreadsheet may leave
// megabytes of them, and the parser of one chunk cannot know that no data follows.
void drop_blank_tail(const Occurrences& tail, Table& table, Blocks& blocks, Tallies& tallies) {
  if (tail.count == 0) return;
  table.rows -= tail.count;
  std::erase_if(blocks, [&](const Block& block) { return block.first_row >= table.rows; });
  if (!blocks.empty()) blocks.back().rows = table.rows - blocks.back().first_row;
  for (ColumnTally& tally : tallies.columns) tally.missing -= tail.count;
  Occurrences& skipped = tallies.blank_rows;
  skipped.line = skipped.count > 0 ? std::min(skipped.line, tail.line) : tail.line;
  skipped.count += tail.count;
}

}  // namespace

Table read_rows(TextStream& text, const RowPlan& plan, const ReadRequest& request) {
  const size_t width = plan.names.size();
  check_shape(0, width);
  Table table;
  for (const std::string& name : plan.names) table.columns.push_back({.name = name});
  const auto cells =
      std::make_shared<Cells>(Cells{{}, std::vector<ColumnKey>(width), plan.reader.decimal_mark()});
  Blocks& blocks = cells->blocks;
  std::vector<TextCodes> codes(width);
  Tallies tallies{.columns = std::vector<ColumnTally>(width)};
  Occurrences blank_tail;
  uint64_t bytes_held = 0;
  // A preview parses one chunk at a time, so the count of rows so far is up to date.
  text.parse(plan.syntax, request.is_preview(), [&](const TextChunk& chunk) {
    const uint64_t wanted = request.is_preview() ? request.most_rows - table.rows : kMaxRows;
    return [&, parsed = std::make_shared<ParsedChunk>(parse_chunk(chunk, plan, codes, wanted))] {
      tallies.add(parsed->tallies);
      if (parsed->blank_tail.count < parsed->block.rows) blank_tail = {};
      blank_tail.add(parsed->blank_tail);
      parsed->block.first_row = table.rows;
      table.rows += parsed->block.rows;
      check_shape(table.rows, width);
      bytes_held += parsed->block.rows * width * sizeof(double) + parsed->block.spellings.bytes();
      if (parsed->block.rows > 0) blocks.push_back(std::move(parsed->block));
      if (request.is_preview()) return table.rows < request.most_rows;
      text.check_growth(bytes_held);
      return true;
    };
  });
  if (!request.is_preview() || table.rows < request.most_rows)
    drop_blank_tail(blank_tail, table, blocks, tallies);

  normalize_names(table.columns);
  parallel_for(width, [&](size_t c) {
    request.progress.check();
    Column& column = table.columns[c];
    const ColumnTally& tally = tallies.columns[c];
    column.kind = kind_of(tally, table.rows, plan.declared[c]);
    column.missing = tally.missing;
    ColumnKey& key = cells->keys[c];
    key.texts_by_code = codes[c].texts_by_code();
    if (column.kind == ColumnKind::text) {
      if (!codes[c].overflowed()) column.levels = number_levels(blocks, c, key);
      key.has_values = !column.levels.empty();
    }
    column.first_cells.resize(std::min(table.rows, kShownRows));
    cells->read_text({&c, 1}, 0, column.first_cells.size(), column.first_cells.data());
    if (tally.texts.count > 0 && plan.declared[c] != DeclaredType::text) {
      column.fault = text_fault(column, tally.texts, plan.reader.decimal());
    }
  });
  table.notes = notes_on(tallies);
  table.read = std::bind_front(&Cells::read, cells);
  table.read_text = std::bind_front(&Cells::read_text, cells);
  table.decimal_mark = cells->decimal_mark;
  return table;
}

}  // namespace kstep::formats
