// Reading the rows of delimited text and ARFF in parallel, and finding what each column holds.
#include "engine/formats/text/rows.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "engine/base/parallel.h"
#include "engine/base/setting.h"
#include "engine/base/text.h"
#include "engine/formats/columns.h"
#include "engine/formats/encoding.h"
#include "engine/formats/text/block.h"

namespace kstep::formats {

namespace {

using Blocks = std::vector<Block>;

// Replaces the cells of a text column by positions in its list of levels, and returns that list.
std::vector<std::string> number_levels(const Blocks& blocks, size_t c, const TextCodes& codes) {
  const std::vector<std::string> texts = codes.texts_by_code();
  std::vector<std::string> levels;
  std::unordered_map<uint64_t, double> positions;  // by the cell's bits
  bool too_many = codes.overflowed();
  for (size_t b = 0; b < blocks.size() && !too_many; ++b) {
    for (double& cell : blocks[b].column(c)) {
      if (std::isnan(cell) && cell_code(cell) == 0) continue;
      const auto [found, is_new] = positions.try_emplace(std::bit_cast<uint64_t>(cell), levels.size());
      if (is_new) levels.push_back(std::isnan(cell) ? texts[cell_code(cell)] : fmt::format("{}", cell));
      cell = found->second;
    }
    too_many = levels.size() > kMostLevels;
  }
  if (!too_many) return levels;
  for (const Block& block : blocks) std::fill_n(block.column(c).begin(), block.rows, kMissing);
  return {};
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
  return notes;
}

void keep_first_cells(std::vector<Column>& columns, const TextChunk& chunk,
                      const std::vector<size_t>& row_begins, Syntax syntax) {
  for (const size_t begin : row_begins) {
    if (columns[0].first_cells.size() == kShownRows) return;
    RecordCursor cursor(std::string_view(chunk.text).substr(begin), syntax);
    for (Column& column : columns) column.first_cells.push_back(cursor.done() ? "" : as_utf8(cursor.next()));
  }
}

// Removes the rows of empty cells at the end of the file. This is done last, because a spreadsheet may leave
// megabytes of them, and the parser of one chunk cannot know that no data follows.
void drop_blank_tail(const Occurrences& tail, Table& table, Blocks& blocks, Tallies& tallies) {
  if (tail.count == 0) return;
  table.rows -= tail.count;
  std::erase_if(blocks, [&](const Block& block) { return block.first_row >= table.rows; });
  if (!blocks.empty()) blocks.back().rows = table.rows - blocks.back().first_row;
  for (ColumnTally& tally : tallies.columns) tally.missing -= tail.count;
  for (Column& column : table.columns) column.first_cells.resize(std::min(table.rows, kShownRows));
  Occurrences& skipped = tallies.blank_rows;
  skipped.line = skipped.count > 0 ? std::min(skipped.line, tail.line) : tail.line;
  skipped.count += tail.count;
}

Table::Reader block_reader(std::shared_ptr<const Blocks> blocks) {
  return [blocks = std::move(blocks)](std::span<const size_t> columns, uint64_t first, size_t count,
                                      double* out) {
    auto block = std::partition_point(blocks->begin(), blocks->end(),
                                      [&](const Block& b) { return b.first_row + b.rows <= first; });
    for (size_t done = 0; done < count; ++block) {
      const size_t offset = first + done - block->first_row;
      const size_t length = std::min(count - done, block->rows - offset);
      for (size_t c = 0; c < columns.size(); ++c) {
        std::copy_n(block->column(columns[c]).data() + offset, length, out + c * count + done);
      }
      done += length;
    }
  };
}

}  // namespace

Table read_rows(TextStream& text, const RowPlan& plan, const ReadRequest& request) {
  const size_t width = plan.names.size();
  check_shape(0, width);
  Table table;
  for (const std::string& name : plan.names) table.columns.push_back({.name = name});
  const auto blocks = std::make_shared<Blocks>();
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
      keep_first_cells(table.columns, chunk, parsed->row_begins, plan.syntax);
      parsed->block.first_row = table.rows;
      table.rows += parsed->block.rows;
      check_shape(table.rows, width);
      bytes_held += parsed->block.rows * width * sizeof(double);
      if (parsed->block.rows > 0) blocks->push_back(std::move(parsed->block));
      if (request.is_preview()) return table.rows < request.most_rows;
      text.check_growth(bytes_held);
      return true;
    };
  });
  if (!request.is_preview() || table.rows < request.most_rows)
    drop_blank_tail(blank_tail, table, *blocks, tallies);

  normalize_names(table.columns);
  parallel_for(width, [&](size_t c) {
    request.progress.check();
    Column& column = table.columns[c];
    const ColumnTally& tally = tallies.columns[c];
    column.kind = kind_of(tally, table.rows, plan.declared[c]);
    column.missing = tally.missing;
    if (column.kind == ColumnKind::text) column.levels = number_levels(*blocks, c, codes[c]);
    if (tally.texts.count > 0 && plan.declared[c] != DeclaredType::text) {
      column.fault = text_fault(column, tally.texts, plan.reader.decimal());
    }
  });
  table.notes = notes_on(tallies);
  table.read = block_reader(blocks);
  return table;
}

}  // namespace kstep::formats
