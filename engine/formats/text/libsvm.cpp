// The text of libsvm and SVMlight: on each line a label, then `index:value` for each feature that is not 0.
#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <unordered_map>

#include "engine/base/errors.h"
#include "engine/base/text.h"
#include "engine/formats/columns.h"
#include "engine/formats/readers.h"
#include "engine/formats/text/cells.h"
#include "engine/formats/text/text_stream.h"

namespace kstep::formats {

namespace {

// Each value of a row has a key: its feature's index, or one of these.
constexpr int32_t kLabelKey = -2;
constexpr int32_t kQueryKey = -1;                  // SVMlight's `qid:`
constexpr uint64_t kMostIndex = kMostColumns - 3;  // leaves room for index 0, the label and the query

// Consecutive rows, in compressed sparse row form.
struct SparseBlock {
  uint64_t first_row = 0;
  std::vector<uint32_t> starts = {0};  // row i has the entries from starts[i] up to starts[i + 1]
  std::vector<int32_t> keys;           // rising within a row
  std::vector<double> values;
  Spellings spellings;  // of the entries, as one column

  size_t rows() const { return starts.size() - 1; }
  size_t bytes() const {
    return (starts.size() + keys.size()) * sizeof(uint32_t) + values.size() * sizeof(double) +
           spellings.bytes();
  }
  std::optional<size_t> find(size_t row, int32_t key) const {
    const auto end = keys.begin() + starts[row + 1];
    const auto found = std::lower_bound(keys.begin() + starts[row], end, key);
    return found != end && *found == key ? std::optional<size_t>(found - keys.begin()) : std::nullopt;
  }
};

struct SparseRows {
  std::vector<SparseBlock> blocks;
  std::vector<int32_t> column_keys;

  // Sets out[c * count + i] to cell(block, entry), or to `absent` where the row has no such entry.
  template <typename T, typename CellOf>
  void fill(std::span<const size_t> columns, uint64_t first, size_t count, T* out, const T& absent,
            CellOf cell) const {
    auto block = std::ranges::partition_point(
        blocks, [&](const SparseBlock& b) { return b.first_row + b.rows() <= first; });
    for (size_t i = 0; i < count; ++i) {
      if (first + i == block->first_row + block->rows()) ++block;
      for (size_t c = 0; c < columns.size(); ++c) {
        const std::optional<size_t> entry =
            block->find(first + i - block->first_row, column_keys[columns[c]]);
        out[c * count + i] = entry ? cell(*block, *entry) : absent;
      }
    }
  }
};

// Removes the first line from `text`, and returns it without its comment.
std::string_view take_line(std::string_view& text) {
  const std::string_view line = first_line(text);
  text.remove_prefix(line.size() + 1);
  return trim(line.substr(0, line.find('#')));
}

std::string_view take_word(std::string_view& line) {
  const auto end = std::ranges::find_if(line, [](char c) { return c == ' ' || c == '\t'; });
  const std::string_view word(line.begin(), end);
  line = trim(line.substr(word.size()));
  return word;
}

bool is_pair(std::string_view word) {
  const size_t colon = word.starts_with("qid:") ? 3 : word.find_first_not_of("0123456789");
  return colon > 0 && colon < word.size() && word[colon] == ':' &&
         read_number(word.substr(colon + 1), Decimal::point);
}

// Whether the word could be a time of day or a duration, such as 12:30.
bool is_time(std::string_view word) {
  const size_t colon = word.find(':');
  return colon <= 2 && word.size() == colon + 3 && word[colon + 1] <= '5' &&
         word.find_first_not_of("0123456789:") == std::string_view::npos;
}

// The first line with more than a label must hold only pairs. While all of them look like times, the text may
// be a plain table, and later lines decide.
bool is_libsvm(std::string_view head) {
  while (!head.empty()) {
    std::string_view line = take_line(head);
    const std::string_view label = take_word(line);
    if (label.find_first_not_of("0123456789+-.,eE") != std::string_view::npos) return false;
    bool is_settled = false;
    while (!line.empty()) {
      const std::string_view word = take_word(line);
      if (!is_pair(word)) return false;
      is_settled = is_settled || !is_time(word);
    }
    if (is_settled) return true;
  }
  return false;
}

int32_t parse_key(std::string_view word, uint64_t line) {
  const std::string_view name = word.substr(0, word.find(':'));
  if (name == "qid" && name != word) return kQueryKey;
  uint64_t index = 0;
  const auto [end, error] = std::from_chars(name.data(), name.data() + name.size(), index);
  if (name.empty() || name == word || end != name.data() + name.size()) {
    throw InputError(
        fmt::format("line {} has {} where libsvm text has index:value. Mend it, or set {} if the "
                    "file is a plain table.",
                    line, quote(as_utf8(word)), mention(Setting::delimiter)));
  }
  if (error != std::errc() || index > kMostIndex) {
    throw InputError(
        fmt::format("line {} has the feature {}, and each index up to it would be a column. Reduce "
                    "the features, or number them again, so that none is above {}.",
                    line, quote(name), grouped(kMostIndex)));
  }
  return static_cast<int32_t>(index);
}

SparseBlock parse_block(const TextChunk& chunk, const CellReader& reader) {
  SparseBlock block{.spellings = Spellings(chunk.lines + std::ranges::count(chunk.text, ':'), 1)};
  std::string_view rest = chunk.text;
  for (uint64_t number = chunk.first_line; !rest.empty(); ++number) {
    const auto add = [&](int32_t key, std::string_view text) {
      Spelling spelling;
      double value = 0;
      if (reader.read_plain(text.data(), text.data() + text.size(), value, spelling) !=
          text.data() + text.size()) {
        const Cell cell = reader.read(text);
        // A label may be a list of classes, such as "2,5". It then has its text and no value.
        if (cell.kind == CellKind::text && (key != kLabelKey || text.find(':') != std::string_view::npos)) {
          throw InputError(
              fmt::format("line {} has {}, which is not a number. Mend it, or declare it with {}.", number,
                          quote(as_utf8(text)), mention(Setting::missing)));
        }
        value = cell.value;
        spelling = {};
      }
      block.spellings.set(block.keys.size(), spelling, text);
      block.keys.push_back(key);
      block.values.push_back(value);
    };
    std::string_view line = take_line(rest);
    if (line.empty()) continue;
    add(kLabelKey, take_word(line));
    while (!line.empty()) {
      const std::string_view word = take_word(line);
      const int32_t key = parse_key(word, number);
      if (key <= block.keys.back()) {
        throw InputError(
            fmt::format("line {} has {} out of order. In libsvm text the indices of a line must rise.",
                        number, quote(as_utf8(word))));
      }
      add(key, word.substr(word.find(':') + 1));
    }
    block.starts.push_back(static_cast<uint32_t>(block.keys.size()));
  }
  block.spellings.finish(block.keys.size());
  block.keys.shrink_to_fit();
  block.values.shrink_to_fit();
  return block;
}

// The label comes first, so that where indices count from 1 a feature's index is also its column's number.
void add_columns(SparseRows& rows, Table& table) {
  int32_t last = 0;
  bool has_zero = false;
  bool has_query = false;
  std::unordered_map<int32_t, uint64_t> missing;
  for (const SparseBlock& block : rows.blocks) {
    const size_t counted_entries =
        block.starts[std::min<uint64_t>(block.rows(), table.rows - block.first_row)];
    for (size_t i = 0; i < block.keys.size(); ++i) {
      const int32_t key = block.keys[i];
      last = std::max(last, key);
      has_zero = has_zero || key == 0;
      has_query = has_query || key == kQueryKey;
      if (std::isnan(block.values[i]) && i < counted_entries) ++missing[key];
    }
  }
  const auto add = [&](int32_t key, std::string name) {
    rows.column_keys.push_back(key);
    table.columns.push_back(
        {.name = std::move(name), .missing = missing[key], .fitted_by_default = key >= 0});
  };
  add(kLabelKey, "label");
  for (int32_t index = has_zero ? 0 : 1; index <= last; ++index) add(index, fmt::format("feature {}", index));
  if (has_query) add(kQueryKey, "qid");
}

}  // namespace

std::optional<Table> read_libsvm(TextStream& text, const ReadRequest& request) {
  const Source& source = request.source;
  if (!source.delimiter.empty() || !is_libsvm(text.head())) return std::nullopt;
  const CellReader reader(Decimal::unknown, source.missing);
  const auto rows = std::make_shared<SparseRows>();
  Table table{.format = "libsvm text"};
  uint64_t bytes_held = 0;
  text.parse({kSpaces}, request.is_preview(), [&](const TextChunk& chunk) {
    return [&, block = std::make_shared<SparseBlock>(parse_block(chunk, reader))] {
      block->first_row = table.rows;
      table.rows += block->rows();
      check_shape(table.rows, 1);
      if (block->rows() > 0) {
        bytes_held += block->bytes();
        rows->blocks.push_back(std::move(*block));
      }
      text.check_growth(bytes_held);
      return table.rows < request.most_rows;
    };
  });
  table.rows = std::min(table.rows, request.most_rows);
  add_columns(*rows, table);
  table.read = [rows](std::span<const size_t> columns, uint64_t first, size_t count, double* out) {
    rows->fill(columns, first, count, out, 0.0,
               [](const SparseBlock& block, size_t i) { return block.values[i]; });
  };
  table.read_text = [rows](std::span<const size_t> columns, uint64_t first, size_t count, std::string* out) {
    rows->fill(columns, first, count, out, std::string("0"), [](const SparseBlock& block, size_t i) {
      return block.spellings.text(i, 0, block.values[i], '.');
    });
  };
  return table;
}

}  // namespace kstep::formats
