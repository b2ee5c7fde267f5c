// The text form of the commands for the linked tables.
#include "app/commands/syntax.h"
#include "engine/formats/columns.h"

namespace kstep {
namespace {

Command parse_sort(Arguments& arguments) {
  cmd::SortRows sort{SortKey::column};
  for (const SortKey key : {SortKey::none, SortKey::cluster, SortKey::distance, SortKey::probability}) {
    if (sort.key == SortKey::column && arguments.accept(name_of(key, kSortKeyNames))) sort.key = key;
  }
  if (sort.key == SortKey::column) sort.column = arguments.word();
  if (!arguments.empty())
    sort.descending = arguments.choice<size_t>("the direction", {"ascending", "descending"}) == 1;
  return sort;
}

Command parse_select_listed(Arguments& arguments) {
  cmd::SelectListed select{.combine = arguments.combine()};
  if (arguments.empty()) return select;
  select.first = arguments.count("the first position", 0, kMaxRows);
  select.count = arguments.count("the number of rows", 1, kMaxRows);
  return select;
}

Command parse_fetch(Arguments& arguments) {
  constexpr uint64_t kMostFetched = 1000;
  return cmd::FetchRows{{.first = arguments.count("the first position", 0, kMaxRows),
                         .count = arguments.count("the number of rows", 0, kMostFetched),
                         .first_column = arguments.count("the first column", 0, formats::kMostColumns),
                         .columns = arguments.count("the number of columns", 0, kMostFetched)}};
}

}  // namespace

std::vector<Syntax> table_syntax() {
  using A = Arguments&;
  return {
      {"sort", "COLUMN|cluster|distance|probability|none [descending]", parse_sort},
      {"search", "[TEXT]", [](A a) -> Command { return cmd::SearchRows{a.empty() ? "" : a.word()}; }},
      {"only-selected", "[on|off|toggle]", [](A a) -> Command { return cmd::ListOnlySelected{a.change()}; }},
      {"select-listed", "[add|subtract] [FIRST COUNT]", parse_select_listed},
      {"copy-rows", "", [](A) -> Command { return cmd::CopyRows{}; }},
      {"distribution", "[COLUMN]",
       [](A a) -> Command { return a.empty() ? cmd::ShowDistribution{} : cmd::ShowDistribution{a.word()}; }},
      {"follow", "rows|profile|classes [on|off|toggle]",
       [](A a) -> Command {
         return cmd::FollowTable{a.choice<LinkedTable>("the table", kLinkedTableNames), a.change()};
       }},
      {"fetch", "FIRST COUNT FIRST-COLUMN COLUMNS", parse_fetch},
  };
}

}  // namespace kstep
