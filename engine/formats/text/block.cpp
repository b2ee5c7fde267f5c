// Parsing one chunk of delimited text into columns of doubles.
#include "engine/formats/text/block.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "engine/base/errors.h"
#include "engine/base/memory.h"
#include "engine/base/parallel.h"
#include "engine/base/text.h"
#include "engine/formats/columns.h"
#include "engine/formats/text/dialect.h"

namespace kstep::formats {

uint32_t TextCodes::code(const std::string& text) {
  const std::lock_guard lock(mutex_);
  if (overflowed_) return 0;
  const uint32_t code = codes_.try_emplace(text, codes_.size() + 1).first->second;
  if (codes_.size() > kMostLevels) overflowed_ = true;
  return code;
}

std::vector<std::string> TextCodes::texts_by_code() const {
  const std::lock_guard lock(mutex_);
  std::vector<std::string> texts(codes_.size() + 1);
  for (const auto& [text, code] : codes_) texts[code] = text;
  return texts;
}

void Occurrences::add(uint64_t at_line, std::string_view seen) {
  if (count++ > 0) return;
  line = at_line;
  text = as_utf8(seen);
}

void Occurrences::add(const Occurrences& later) {
  if (count == 0) {
    *this = later;
  } else {
    count += later.count;
  }
}

void Tallies::add(const Tallies& later) {
  columns.resize(later.columns.size());
  for (size_t c = 0; c < columns.size(); ++c) {
    columns[c].missing += later.columns[c].missing;
    columns[c].words += later.columns[c].words;
    columns[c].texts.add(later.columns[c].texts);
  }
  comments.add(later.comments);
  blank_rows.add(later.blank_rows);
  short_rows.add(later.short_rows);
  footers.add(later.footers);
  weights.add(later.weights);
}

namespace {

// Whether a blank line still counts as a row. "," is a row of two empty cells, but a line of spaces is not.
bool has_cells(std::string_view line, Syntax syntax) {
  return !trim(line).empty() || (syntax.delimiter == '\t' && line.find('\t') != std::string_view::npos);
}

bool is_weight(std::string_view cell) {
  return cell.starts_with('{') && cell.ends_with('}') && to_number(trim(cell.substr(1, cell.size() - 2)));
}

class ChunkParser {
 public:
  ChunkParser(const TextChunk& chunk, const RowPlan& plan, std::span<TextCodes> codes)
      : chunk_(chunk),
        plan_(plan),
        codes_(codes),
        width_(plan.names.size()),
        known_codes_(width_),
        line_(chunk.first_line) {
    tallies_.columns.resize(width_);
  }

  ParsedChunk parse(uint64_t most_rows) {
    block_.stride = std::min<uint64_t>(chunk_.lines, most_rows);
    require_memory(block_.stride * width_ * sizeof(double) * (chunk_.last ? 1 : thread_count()),
                   "reading the rows");
    block_.cells = std::make_unique_for_overwrite<double[]>(block_.stride * width_);
    map_pages(block_.cells.get(), block_.stride * width_ * sizeof(double));
    block_.spellings = Spellings(block_.stride, width_);
    const std::string_view text = chunk_.text;
    const size_t footer = chunk_.last ? footer_begin() : text.size();
    for (size_t at = 0; at < text.size() && block_.rows < most_rows; ++line_) {
      const std::string_view line = first_line(text.substr(at));
      if (is_blank(line, plan_.syntax)) {
        if (at < footer && has_cells(line, plan_.syntax)) {
          add_blank_row();
        } else if (at < footer || !trim(line).empty()) {
          tallies_.blank_rows.add(line_);
        }
      } else if (is_comment(line, plan_.syntax)) {
        tallies_.comments.add(line_);
      } else if (at >= footer) {
        tallies_.footers.add(line_, line);
      } else {
        blank_tail_.count = 0;
        const size_t end = at + parse_row(text.substr(at));
        line_ += std::count(text.begin() + at + line.size() + 1, text.begin() + end, '\n');
        at = end;
        continue;
      }
      at += line.size() + 1;
    }
    block_.spellings.finish(block_.rows);
    return {std::move(block_), std::move(tallies_), blank_tail_};
  }

 private:
  // Where the totals, remarks and blank lines below the table start.
  size_t footer_begin() const {
    std::string_view text = chunk_.text;
    bool has_totals = false;
    while (!text.empty()) {
      const std::string_view above = text.substr(0, text.substr(0, text.size() - 1).rfind('\n') + 1);
      const std::string_view line = first_line(text.substr(above.size()));
      if (!is_blank(line, plan_.syntax) && !is_comment(line, plan_.syntax)) {
        if (plan_.syntax.arff || has_totals || std::count(line.begin(), line.end(), '"') % 2 != 0) break;
        const std::vector<std::string> cells = split_line(line, plan_.syntax);
        has_totals = is_totals(cells, above);
        if (!has_totals && !is_remark(cells)) break;
      }
      text = above;
    }
    return text.size();
  }

  bool is_totals(const std::vector<std::string>& cells, std::string_view above) const {
    constexpr std::string_view kLabels[] = {"total", "totals", "grand total", "sum", "summe", "gesamt"};
    const auto label = std::find_if(cells.begin(), cells.end(), [&](const std::string& cell) {
      return plan_.reader.read(cell).kind == CellKind::text;
    });
    if (label == cells.end() || width_ == 1) return false;
    const std::string word = lower_case(label->substr(0, label->find(':')));
    // If other rows have the same label, it is the name of a class and does not mark totals.
    return std::find(std::begin(kLabels), std::end(kLabels), word) != std::end(kLabels) &&
           !has_cell(above, label - cells.begin(), *label);
  }

  bool has_cell(std::string_view lines, size_t c, const std::string& cell) const {
    for (size_t at = 0; (at = lines.find(cell, at)) != std::string_view::npos; at = lines.find('\n', at)) {
      const std::string_view line = first_line(lines.substr(lines.rfind('\n', at) + 1));
      const std::vector<std::string> cells = split_line(line, plan_.syntax);
      if (c < cells.size() && cells[c] == cell) return true;
    }
    return false;
  }

  bool is_remark(const std::vector<std::string>& cells) const {
    return cells.size() != width_ && !resembles_number(cells[0]) &&
           std::none_of(cells.begin(), cells.end(), [&](const std::string& cell) {
             return plan_.reader.read(cell).kind == CellKind::number;
           });
  }

  // Returns the place of the row's first cell.
  double* add_row() {
    first_cell_ = block_.rows * width_;
    return block_.cells.get() + block_.rows++;
  }

  void add_blank_row() {
    double* out = add_row();
    for (size_t c = 0; c < width_; ++c, out += block_.stride) *out = read_cell("", c);
    blank_tail_.add(line_);
  }

  // The fast path, for the plain numbers at the front of a row that each end at a delimiter. Returns how many
  // it read, and moves `position` past them.
  [[gnu::noinline]] size_t read_leading_numbers(const char*& position, const char* text_end, double* out) {
    const char delimiter = plan_.syntax.delimiter;
    if (delimiter == kSpaces || delimiter == kNoDelimiter || plan_.syntax.merges_tabs) return 0;
    const CellReader& reader = plan_.reader;
    const DeclaredType* declared = plan_.declared.data();
    const size_t stride = block_.stride;
    const char* begin = position;
    size_t c = 0;
    for (; c < width_ && declared[c] != DeclaredType::text; ++c) {
      double value = 0;
      Spelling spelling;
      const char* end = reader.read_plain(begin, text_end, value, spelling);
      if (end == nullptr || *end != delimiter) break;
      out[c * stride] = value;
      block_.spellings.set(first_cell_ + c, spelling, {begin, end});
      begin = end + 1;
    }
    position = begin;
    return c;
  }

  // Returns the record's length.
  size_t parse_row(std::string_view text) {
    if (plan_.syntax.arff && trim(first_line(text)).starts_with('{')) {
      throw InputError(fmt::format(
          "line {} is in sparse ARFF, which is not read. Save the data as dense ARFF or CSV.", line_));
    }
    // Where commas are both the delimiter and the decimal mark, numbers are in quotes and need the slow path.
    const bool in_place = plan_.syntax.delimiter != ',' || plan_.reader.decimal() != Decimal::comma;
    double* out = add_row();
    const char* rest = text.data();
    size_t c = in_place ? read_leading_numbers(rest, text.data() + text.size(), out) : 0;
    out += c * block_.stride;
    RecordCursor cursor(text.substr(rest - text.data()), plan_.syntax);
    for (; c < width_ && !cursor.done(); ++c, out += block_.stride) {
      double value = 0;
      Spelling spelling;
      const char* begin = cursor.position();
      const char* end = in_place && plan_.declared[c] != DeclaredType::text
                            ? plan_.reader.read_plain(begin, text.data() + text.size(), value, spelling)
                            : nullptr;
      if (end != nullptr && cursor.pass(end)) {
        *out = value;
        block_.spellings.set(first_cell_ + c, spelling, {begin, end});
      } else {
        *out = read_cell(cursor.next_as_written(), c);
      }
    }
    size_t found = c;
    for (size_t extra = c + 1; !cursor.done(); ++extra) {
      const std::string_view cell = cursor.next();
      if (plan_.syntax.arff && extra == width_ + 1 && is_weight(cell)) {
        tallies_.weights.add(line_);
      } else if (!is_empty_cell(cell)) {
        found = extra;
      }
    }
    if (cursor.broken()) {
      throw InputError(fmt::format(
          "a quote that opens on line {} is not closed where its cell ends. Close it, or remove it.", line_));
    }
    // A short row is an error between spaces, because nothing shows which of its cells are missing.
    if (found > width_ || (found < width_ && (plan_.syntax.delimiter == kSpaces || plan_.syntax.merges_tabs ||
                                              plan_.syntax.arff))) {
      throw InputError(
          fmt::format("line {} has {} where {} expected, read as {}. Mend the line, or set {} or {}.", line_,
                      counted(found, "cell"), width_ == 1 ? "1 is" : grouped(width_) + " are",
                      describe(plan_.syntax), mention(Setting::delimiter), mention(Setting::header)));
    }
    if (c < width_ && !plan_.names[c].empty()) tallies_.short_rows.add(line_);
    for (; c < width_; ++c, out += block_.stride) *out = read_cell("", c);
    return cursor.position() - text.data();
  }

  // Returns the cell's value, and stores its spelling.
  double read_cell(std::string_view written, size_t c) {
    const std::string_view text = trim(written);
    const double value = value_of(text, c);
    Spelling spelling;
    if (written.empty()) {
      spelling.style = Spelling::empty;
    } else if (text.size() == written.size() && !std::isnan(value)) {
      spelling = plan_.reader.spelling_of(text);
    } else if (text.size() == written.size() && cell_code(value) != 0) {
      spelling.style = Spelling::coded;
    }
    block_.spellings.set(first_cell_ + c, spelling, written);
    return value;
  }

  double value_of(std::string_view text, size_t c) {
    ColumnTally& tally = tallies_.columns[c];
    Cell cell{CellKind::text, kMissing};
    if (plan_.declared[c] != DeclaredType::text) {
      cell = plan_.reader.read(text);
    } else if (text.empty() || text == "?" || plan_.reader.is_named_missing(text)) {
      cell.kind = CellKind::missing;
    }
    tally.missing += cell.kind == CellKind::missing ? 1 : 0;
    if (cell.kind != CellKind::text) return cell.value;
    tally.texts.add(line_, text);
    tally.words += resembles_number(text) ? 0 : 1;
    if (codes_[c].overflowed()) return kMissing;
    const auto [known, is_new] = known_codes_[c].try_emplace(std::string(text), 0);
    if (is_new) known->second = codes_[c].code(as_utf8(text));
    return coded_cell(known->second);
  }

  const TextChunk& chunk_;
  const RowPlan& plan_;
  std::span<TextCodes> codes_;
  size_t width_;
  // This parser's cache of `codes_`, which saves taking a lock for each cell.
  std::vector<std::unordered_map<std::string, uint32_t>> known_codes_;
  uint64_t line_;
  Block block_;
  Tallies tallies_;
  Occurrences blank_tail_;
  size_t first_cell_ = 0;  // of the row that is being parsed, counting row by row
};

}  // namespace

ParsedChunk parse_chunk(const TextChunk& chunk, const RowPlan& plan, std::span<TextCodes> codes,
                        uint64_t most_rows) {
  return ChunkParser(chunk, plan, codes).parse(most_rows);
}

}  // namespace kstep::formats
