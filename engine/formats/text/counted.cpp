// Counted text: a line `n d k`, then n·d numbers in any arrangement.
//
// A table of three whole numbers a line starts the same way. Only the count at the end tells them apart, and
// standard input cannot be read twice, so this reader handles both cases.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <deque>
#include <map>

#include "engine/base/errors.h"
#include "engine/base/text.h"
#include "engine/formats/columns.h"
#include "engine/formats/readers.h"
#include "engine/formats/text/cells.h"
#include "engine/formats/text/dialect.h"
#include "engine/formats/text/text_stream.h"

namespace kstep::formats {

namespace {

constexpr Syntax kSyntax{kSpaces};

struct Counts {
  uint64_t n;
  uint64_t d;
  uint64_t k;
};

// The counts, if the text starts with plausible ones and goes on with numbers.
std::optional<Counts> find_counts(std::string_view head, const CellReader& reader) {
  const std::vector<Record> records = first_records(head, kSyntax, 1, 20);
  if (records.size() < 2 || records[0].cells.size() != 3) return std::nullopt;
  std::vector<uint64_t> counts;
  for (const std::string& cell : records[0].cells) {
    if (cell.size() > 18 || cell.find_first_not_of("0123456789") != std::string::npos) return std::nullopt;
    counts.push_back(static_cast<uint64_t>(to_number(cell).value_or(0)));
  }
  if (counts[1] == 0 || counts[1] > kMostColumns || counts[2] == 0) return std::nullopt;
  const bool three_wide =
      std::all_of(records.begin(), records.end(), [](const Record& r) { return r.cells.size() == 3; });
  for (const Record& record : records) {
    for (const std::string& cell : record.cells) {
      if (three_wide && reader.read(cell).kind == CellKind::text) return std::nullopt;
    }
  }
  if (three_wide && (counts[0] > kMaxRows || counts[2] > counts[0])) return std::nullopt;
  check_shape(counts[0], counts[1]);
  return Counts{counts[0], counts[1], counts[2]};
}

struct Numbers {
  std::deque<double> values;              // a deque grows without copying its values
  std::map<size_t, Spellings> spellings;  // of each chunk's values as one column, by the index of the first
  bool three_wide = true;                 // every line has three numbers
  uint64_t comments = 0;
  bool complete = false;
};

Numbers parse_numbers(const TextChunk& chunk, const CellReader& reader) {
  Numbers numbers{.complete = chunk.last};
  Spellings& spellings = numbers.spellings[0] = Spellings(chunk.text.size() / 2, 1);
  std::string_view rest = chunk.text;
  for (uint64_t number = chunk.first_line; !rest.empty(); ++number) {
    const std::string_view line = rest.substr(0, rest.find('\n') + 1);
    rest.remove_prefix(line.size());
    if (trim(line).empty()) continue;
    if (is_comment(line, kSyntax)) {
      ++numbers.comments;
      continue;
    }
    size_t width = 0;
    for (RecordCursor cursor(line, kSyntax); !cursor.done(); ++width) {
      const std::string_view text = cursor.next();
      const Cell cell = reader.read(text);
      if (cell.kind == CellKind::text) {
        throw InputError(fmt::format("line {} has {}, which is not a number. Mend it, or declare it with {}.",
                                     number, quote(as_utf8(text)), mention(Setting::missing)));
      }
      spellings.set(numbers.values.size(),
                    cell.kind == CellKind::number ? reader.spelling_of(text) : Spelling(), text);
      numbers.values.push_back(cell.value);
    }
    numbers.three_wide = numbers.three_wide && width == 3;
  }
  spellings.finish(numbers.values.size());
  return numbers;
}

// Whether the first line looks like counts and not like data: it has whole numbers, and over two thirds of
// the values after it have fractions.
bool counts_stand_out(const std::deque<double>& values) {
  const auto end = values.begin() + static_cast<ptrdiff_t>(std::min<size_t>(values.size(), 300));
  return 3 * std::count_if(values.begin() + 3, end, [](double v) { return v > std::floor(v); }) >
         2 * (end - values.begin() - 3);
}

Table as_table(const std::shared_ptr<const Numbers>& numbers, size_t skipped, uint64_t width,
               uint64_t most_rows) {
  Table table;
  table.rows = std::min((numbers->values.size() - skipped) / width, most_rows);
  table.columns.resize(width);
  auto value = numbers->values.begin() + static_cast<ptrdiff_t>(skipped);
  for (uint64_t row = 0; row < table.rows; ++row) {
    for (Column& column : table.columns) column.missing += std::isnan(*value++) ? 1 : 0;
  }
  for (Column& column : table.columns)
    column.kind = column.missing == table.rows ? ColumnKind::empty : ColumnKind::number;
  table.read = [=](std::span<const size_t> columns, uint64_t first, size_t count, double* out) {
    for (const size_t c : columns) {
      for (size_t i = 0; i < count; ++i) *out++ = numbers->values[skipped + (first + i) * width + c];
    }
  };
  table.read_text = [=](std::span<const size_t> columns, uint64_t first, size_t count, std::string* out) {
    for (const size_t c : columns) {
      for (size_t i = 0; i < count; ++i) {
        const size_t index = skipped + (first + i) * width + c;
        const auto& [begin, spellings] = *std::prev(numbers->spellings.upper_bound(index));
        *out++ = spellings.text(index - begin, 0, numbers->values[index], '.');
      }
    }
  };
  if (numbers->comments > 0)
    table.notes.push_back(fmt::format("Skipped {}.", counted(numbers->comments, "comment line")));
  return table;
}

}  // namespace

std::optional<Table> read_counted(TextStream& text, const ReadRequest& request) {
  const Source& source = request.source;
  if (!source.header.empty() || !source.delimiter.empty() || source.decimal == "comma") return std::nullopt;
  const CellReader reader(source.decimal == "point" ? Decimal::point : Decimal::unknown, source.missing);
  const std::optional<Counts> counts = find_counts(text.head(), reader);
  if (!counts) return std::nullopt;
  const auto [n, d, k] = *counts;

  const auto all = std::make_shared<Numbers>();
  const uint64_t enough = 3 + request.most_rows * std::max<uint64_t>(d, 3);
  text.parse(kSyntax, request.is_preview(), [&](const TextChunk& chunk) {
    return [&, part = parse_numbers(chunk, reader)] {
      all->spellings[all->values.size()] = part.spellings.at(0);
      all->values.insert(all->values.end(), part.values.begin(), part.values.end());
      all->three_wide = all->three_wide && part.three_wide;
      all->comments += part.comments;
      all->complete = part.complete;
      if (request.is_preview()) return all->values.size() < enough;
      text.check_growth(all->values.size() * sizeof(double));
      return true;
    };
  });

  const uint64_t found = all->values.size() - 3;
  const bool meant_as_counts = !all->three_wide || (d == 3 && counts_stand_out(all->values));
  if (all->complete ? found == n * d : meant_as_counts) {
    Table table = as_table(all, 3, d, request.most_rows);
    table.format = "counted text";
    table.k = k;
    if (!meant_as_counts)
      table.notes.push_back(fmt::format("Read the first line as the counts n d k; if it is data, use {}.",
                                        mention(Setting::header, "no")));
    return table;
  }
  if (meant_as_counts) {
    throw InputError(
        fmt::format("the first line announces {} of {}, which is {}, but {} follow. Mend the counts, or use "
                    "{} if the line is data.",
                    counted(n, "row"), counted(d, "column"), counted(n * d, "number"), grouped(found),
                    mention(Setting::header, "no")));
  }
  check_shape(all->values.size() / 3, 3);
  Table table = as_table(all, 0, 3, request.most_rows);
  table.format = "text, space-separated, without a header";
  table.delimiter = kSpaces;
  if (d == 3) {
    table.notes.push_back(fmt::format(
        "Read the first line as data and not as the counts n d k, because {} rows do not follow it.",
        grouped(n)));
  }
  return table;
}

}  // namespace kstep::formats
