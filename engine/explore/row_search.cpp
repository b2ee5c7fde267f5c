// Finds the rows that hold a text, or that meet a condition.
#include "engine/explore/row_search.h"

#include <atomic>
#include <cmath>

#include "engine/base/errors.h"
#include "engine/base/parallel.h"
#include "engine/base/text.h"
#include "engine/explore/scattered_rows.h"
#include "engine/formats/column_choice.h"
#include "engine/formats/source.h"

namespace kstep {
namespace {

bool holds_text(std::string_view cell, std::string_view lower_text) {
  return !std::ranges::search(cell, lower_text, {}, lower_letter).empty();
}

// Whether a number could be spelled with this text in it. Both e and d can mark an exponent.
bool could_be_in_number(std::string_view lower_text) {
  return std::ranges::none_of(lower_text, [](char letter) {
    return letter >= 'a' && letter <= 'z' && letter != 'e' && letter != 'd';
  });
}

// The columns in which a text may be found. Most words need no cell to be read as text.
struct SearchPlan {
  SearchPlan(const Table& table, std::string_view lower_text) {
    for (size_t c = 0; c < table.columns.size(); ++c) {
      const Column& column = table.columns[c];
      const bool has_only_numbers = column.kind == ColumnKind::number && column.fault.empty();
      // A missing value may be spelled with a word, such as NA, which is neither a number nor a level.
      if (column.missing > 0 || (has_only_numbers ? could_be_in_number(lower_text) : column.levels.empty())) {
        text_columns.push_back(c);
      } else if (!column.levels.empty()) {
        level_columns.push_back(c);
        std::vector<bool>& own = level_matches.emplace_back();
        for (const std::string& level : column.levels) own.push_back(holds_text(level, lower_text));
      }
    }
  }

  std::vector<size_t> text_columns;
  std::vector<size_t> level_columns;
  std::vector<std::vector<bool>> level_matches;  // for each of `level_columns`
};

RowSet rows_with_text(const RowList& list, const std::string& lower_text, const Table& table,
                      Progress& progress) {
  const SearchPlan plan(table, lower_text);
  const size_t columns = plan.text_columns.size() + plan.level_columns.size();
  if (columns == 0) return {};
  constexpr size_t kPieceCells = 32768;
  const size_t piece_rows = kPieceCells / columns + 1;
  std::vector<uint64_t> words(RowSet::words_for(table.rows));
  parallel_for((list.size() + piece_rows - 1) / piece_rows, [&](size_t piece) {
    const std::vector<uint32_t> rows = list.rows(piece * piece_rows, piece_rows);
    const auto add_row_of = [&](size_t cell) {
      const uint32_t row = rows[cell % rows.size()];
      std::atomic_ref(words[row / 64]).fetch_or(uint64_t{1} << (row % 64), std::memory_order_relaxed);
    };
    const std::vector<std::string> texts = texts_at(table, plan.text_columns, rows);
    for (size_t cell = 0; cell < texts.size(); ++cell) {
      if (holds_text(texts[cell], lower_text)) add_row_of(cell);
    }
    const std::vector<double> levels = values_at(table, plan.level_columns, rows);
    for (size_t cell = 0; cell < levels.size(); ++cell) {
      if (!std::isnan(levels[cell]) &&
          plan.level_matches[cell / rows.size()][static_cast<size_t>(levels[cell])])
        add_row_of(cell);
    }
    progress.advance(rows.size());
  });
  return RowSet(std::move(words));
}

// The condition that a text such as "Year>=2010" states, if it is one and names a column of the table.
std::optional<Condition> as_condition(const std::string& text, const Table& table) {
  try {
    Condition condition = parse_condition(text);
    find_column(table, condition.column);
    return condition;
  } catch (const InputError&) {
    return std::nullopt;
  }
}

}  // namespace

RowList rows_found(const RowList& list, const std::string& text, const Table& table, Progress& progress) {
  if (text.empty()) return list;
  if (const std::optional<Condition> condition = as_condition(text, table))
    return list.within(rows_where(table, {*condition}, progress));
  progress.begin("Searching the rows", list.size());
  const RowSet found = rows_with_text(list, lower_case(text), table, progress);
  // A text such as "mass>4" that no cell holds was meant as a condition, and this says what is wrong with it.
  if (found.empty() && text.find_first_of("=<>") != std::string::npos)
    find_column(table, parse_condition(text).column);
  return list.within(found);
}

}  // namespace kstep
