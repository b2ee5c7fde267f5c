// ARFF, Weka's format: declared attributes, then comma-separated rows.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "engine/base/errors.h"
#include "engine/base/text.h"
#include "engine/formats/readers.h"
#include "engine/formats/text/dialect.h"
#include "engine/formats/text/rows.h"

namespace kstep::formats {

namespace {

// Whether the list of classes at the end of an attribute's line holds only whole numbers.
bool lists_whole_numbers(std::string_view line) {
  line.remove_prefix(line.rfind('{') + 1);
  return std::ranges::all_of(split_line(line.substr(0, line.find('}')), {',', true}),
                             [](const std::string& value) {
                               const std::optional<double> number = to_number(value);
                               return number && *number == std::floor(*number) && std::abs(*number) < 1e15;
                             });
}

// Appends to `numbered` the position of a nominal attribute whose classes are whole numbers.
void add_attribute(std::string_view line, uint64_t number, RowPlan& plan, std::vector<size_t>& numbered) {
  std::vector<std::string> words = split_line(line, {kSpaces, true});
  // A list of classes may follow the name without a space, but a brace within quotes is part of the name.
  const auto follows = [&](char mark) { return line.find(mark + words[1]) != std::string_view::npos; };
  if (const size_t brace = words.size() > 1 ? words[1].find('{') : std::string::npos;
      brace != std::string::npos && !follows('\'') && !follows('"')) {
    words = {words[0], words[1].substr(0, brace), "{"};
  }
  const std::string type = words.size() > 2 ? lower_case(words[2]) : "";
  const bool is_number =
      type.starts_with("numeric") || type.starts_with("real") || type.starts_with("integer");
  if (!is_number && !type.starts_with('{') && type != "string" && type != "date") {
    throw InputError(fmt::format(
        "line {}, {}, declares no type that is read. Use numeric, string, date or a list of classes.", number,
        quote(as_utf8(line))));
  }
  if (type.starts_with('{') && lists_whole_numbers(line)) numbered.push_back(plan.names.size());
  plan.names.push_back(words[1]);
  plan.declared.push_back(is_number ? DeclaredType::number : DeclaredType::text);
}

}  // namespace

std::optional<Table> read_arff(TextStream& text, const ReadRequest& request) {
  RowPlan plan{{',', true}, CellReader(Decimal::point, request.source.missing)};
  std::string_view rest = text.head();
  std::vector<size_t> numbered;
  bool is_arff = false;
  for (uint64_t number = 1; !rest.empty(); ++number) {
    const std::string_view line = trim(first_line(rest));
    rest.remove_prefix(first_line(rest).size() + 1);
    if (line.empty() || line.starts_with('%')) continue;
    const std::string keyword = lower_case(line.substr(0, line.find_first_of(" \t")));
    is_arff = is_arff || keyword == "@relation" || keyword == "@attribute";
    if (!is_arff) return std::nullopt;
    if (keyword == "@attribute") add_attribute(line, number, plan, numbered);
    if (keyword != "@data" || plan.names.empty()) continue;

    const std::vector<Record> first = first_records(rest, plan.syntax, 1, 1);
    if (plan.names.size() > 1 && !first.empty() && first[0].cells.size() == 1)
      plan.syntax.delimiter = kSpaces;
    text.drop(text.head().size() - rest.size());
    // Classes that are numbers may be measurements, so they can be fitted on request. That does not go for
    // the attribute that is to be predicted, which by Weka's convention is the last.
    std::erase_if(numbered, [&](size_t c) {
      return c + 1 == plan.names.size() || lower_case(plan.names[c]) == "class";
    });
    for (const size_t c : numbered) plan.declared[c] = DeclaredType::number;
    Table table = read_rows(text, plan, request);
    for (const size_t c : numbered) table.columns[c].fitted_by_default = false;
    table.format = "ARFF";
    return table;
  }
  if (!is_arff) return std::nullopt;
  throw InputError(
      "the ARFF header has no @attribute lines followed by @data. Check that the file is complete.");
}

}  // namespace kstep::formats
