// The text form of the commands that select rows and fit them.
#include "app/commands/syntax.h"
#include "engine/base/errors.h"
#include "engine/base/text.h"

namespace kstep {
namespace {

// Each word is a row, or a range such as 10..19.
RowSet listed_rows(Arguments& arguments) {
  RowIds single;
  RowSet ranges;
  do {
    const std::string_view word = arguments.word();
    const size_t dots = word.find("..");
    const uint64_t first = parse_count("a row", word.substr(0, dots), 0, kMaxRows - 1);
    if (dots == std::string_view::npos) {
      single.push_back(static_cast<uint32_t>(first));
    } else {
      const uint64_t last =
          parse_count("the last row of a range", word.substr(dots + 2), first, kMaxRows - 1);
      ranges = ranges | RowSet::range(first, last + 1);
    }
  } while (!arguments.empty());
  return ranges | RowSet::of(single);
}

std::vector<Condition> conditions(Arguments& arguments) {
  std::vector<Condition> all{parse_condition(arguments.word())};
  while (!arguments.empty()) all.push_back(parse_condition(arguments.word()));
  return all;
}

Command parse_cluster_rows(Arguments& arguments, cmd::Combine combine) {
  const cmd::ClusterId cluster = arguments.cluster();
  if (!cluster) return cmd::SelectCluster{combine};
  return cmd::SelectMatching{
      cluster, arguments.accept("where") ? conditions(arguments) : std::vector<Condition>(), combine};
}

Command parse_selection(Arguments& arguments) {
  if (arguments.accept("all")) return cmd::SelectAll{};
  if (arguments.accept("none")) return cmd::SelectRows{};
  if (arguments.accept("invert")) return cmd::InvertSelection{};
  const cmd::Combine combine = arguments.combine();
  enum class Way { rows, where, cluster, box, lasso };
  switch (arguments.choice<Way>("the way to select", {"rows", "where", "cluster", "box", "lasso"})) {
    case Way::rows: return cmd::SelectRows{listed_rows(arguments), combine};
    case Way::where: return cmd::SelectMatching{std::nullopt, conditions(arguments), combine};
    case Way::cluster: return parse_cluster_rows(arguments, combine);
    case Way::box: return cmd::SelectBox{arguments.place(), arguments.place(), combine};
    case Way::lasso: break;
  }
  if (arguments.size() < 6)
    throw InputError("a lasso needs three or more corners. Give an X and a Y for each.");
  return cmd::Lasso{arguments.places(), combine};
}

Command parse_refit(Arguments& arguments) {
  enum class Rows { selected, unselected, cluster, all };
  switch (arguments.choice<Rows>("the rows to fit", {"selected", "unselected", "cluster", "all"})) {
    case Rows::selected: return cmd::FitSelected{};
    case Rows::unselected: return cmd::ExcludeSelected{};
    case Rows::cluster: return cmd::FitCluster{arguments.cluster()};
    case Rows::all: break;
  }
  return cmd::FitAllRows{};
}

}  // namespace

std::vector<Syntax> row_syntax() {
  return {
      {"selection",
       "all|none|invert|[add|subtract] rows ROW …|where CONDITION …|cluster [CLUSTER [where CONDITION …]]|"
       "box X Y X Y|lasso X Y X Y X Y …",
       parse_selection},
      {"refit", "selected|unselected|cluster [CLUSTER]|all", parse_refit}};
}

}  // namespace kstep
