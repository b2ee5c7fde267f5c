// The cells of a table as text.
#include "engine/formats/cell_text.h"

#include <cmath>

#include "engine/base/text.h"

namespace kstep {

std::vector<std::string> cell_texts(const Table& table, std::span<const size_t> columns, uint64_t first,
                                    size_t count) {
  std::vector<std::string> texts(columns.size() * count);
  if (texts.empty()) return texts;
  if (table.read_text) {
    table.read_text(columns, first, count, texts.data());
    return texts;
  }
  std::vector<double> values(texts.size());
  table.read(columns, first, count, values.data());
  for (size_t i = 0; i < texts.size(); ++i) {
    if (std::isnan(values[i])) continue;
    const std::vector<std::string>& levels = table.columns[columns[i / count]].levels;
    texts[i] = levels.empty() ? shortest(values[i]) : levels[static_cast<size_t>(values[i])];
  }
  return texts;
}

}  // namespace kstep
