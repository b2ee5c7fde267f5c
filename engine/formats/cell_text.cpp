// The cells of a table as text.
#include "engine/formats/cell_text.h"

#include <cmath>

#include "engine/base/text.h"

namespace kstep {

std::vector<std::string> cell_texts(const Table& table, std::span<const size_t> columns, uint64_t first,
                                    size_t count) {
  if (!table.read_text) return value_texts(table, columns, first, count);
  std::vector<std::string> texts(columns.size() * count);
  if (!texts.empty()) table.read_text(columns, first, count, texts.data());
  return texts;
}

std::vector<std::string> value_texts(const Table& table, std::span<const size_t> columns, uint64_t first,
                                     size_t count) {
  std::vector<std::string> texts(columns.size() * count);
  if (texts.empty()) return texts;
  std::vector<double> values(texts.size());
  table.read(columns, first, count, values.data());
  for (size_t i = 0; i < texts.size(); ++i) {
    if (std::isnan(values[i])) continue;
    const std::vector<std::string>& levels = table.columns[columns[i / count]].levels;
    texts[i] = levels.empty() ? shortest(values[i]) : levels[static_cast<size_t>(values[i])];
    if (levels.empty()) std::ranges::replace(texts[i], '.', table.decimal_mark);
  }
  return texts;
}

Table::TextReader text_reader_of(const Table& table, std::vector<std::vector<std::string>> texts) {
  return [values = std::make_shared<const Table>(table),
          kept = std::make_shared<const std::vector<std::vector<std::string>>>(std::move(texts))](
             std::span<const size_t> columns, uint64_t first, size_t count, std::string* out) {
    for (const size_t c : columns) {
      const std::vector<std::string>& own = (*kept)[c];
      uint64_t row = first;
      for (; row < first + count && row < own.size(); ++row) *out++ = own[row];
      out = std::ranges::move(value_texts(*values, {&c, 1}, row, first + count - row), out).out;
    }
  };
}

}  // namespace kstep
