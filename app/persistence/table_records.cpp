// The part of a saved view that belongs to the linked tables.
#include "app/persistence/records.h"

namespace kstep::records {

Json tables_record(const View& view) {
  const RowTable& table = view.row_table;
  Json record = Json::object();
  if (table.sort.key != SortKey::none) {
    record["sort"] = {{"by", name_of(table.sort.key, kSortKeyNames)},
                      {"column", table.sort.column},
                      {"descending", table.sort.descending}};
  }
  if (!table.search.empty()) record["search"] = table.search;
  if (table.is_limited()) record["only_selected"] = true;
  put(record, "distribution", view.distribution_column);
  return record;
}

void read_tables(const Json& record, const Table& table, View& view) {
  if (record.contains("sort")) {
    const Json& sort = record["sort"];
    view.row_table.sort = {named<SortKey>(sort.at("by"), kSortKeyNames), sort.at("column"),
                           sort.at("descending")};
  }
  view.row_table.search = record.value("search", "");
  view.row_table.show_only(record.value("only_selected", false), view.selected_rows);
  take(record, "distribution", view.distribution_column);
  require(std::max(view.row_table.sort.column, view.distribution_column.value_or(0)) < table.columns.size(),
          "its tables name a column that its data does not have");
}

}  // namespace kstep::records
