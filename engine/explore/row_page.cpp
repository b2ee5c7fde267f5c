// Some rows of a list, with their cells and their clusters.
#include "engine/explore/row_page.h"

#include <fmt/format.h>

#include <cmath>
#include <numeric>

#include "engine/base/errors.h"
#include "engine/base/text.h"
#include "engine/explore/labeller.h"
#include "engine/explore/scattered_rows.h"
#include "engine/results/csv.h"

namespace kstep {
namespace {

constexpr uint64_t kMostCopiedCells = 2000000;

std::string why_not_fitted(uint32_t row, const Dataset& data) {
  const std::vector<double> values = values_at(data.table(), data.columns(), {&row, 1});
  std::vector<std::string> missing;
  for (size_t j = 0; j < values.size(); ++j) {
    if (std::isnan(values[j])) missing.push_back(printable(data.table().columns[data.columns()[j]].name));
  }
  if (missing.empty()) return "left out";
  return "misses " + (missing.size() > 2 ? counted(missing.size(), "value") : listed(missing));
}

// The listed rows that are among `chosen`, in the list's order.
RowList chosen_in_order(const RowList& list, const RowList& chosen, Progress& progress) {
  if (list.in_file_order()) return chosen;
  constexpr uint64_t kPieceRows = 65536;
  std::vector<uint32_t> order;
  for (uint64_t first = 0; first < list.size() && order.size() < chosen.size(); first += kPieceRows) {
    std::ranges::copy_if(list.rows(first, kPieceRows), std::back_inserter(order),
                         [&](uint32_t row) { return chosen.contains(row); });
    progress.check();
  }
  return chosen.reordered(std::move(order));
}

std::vector<std::string> model_headings(const Model& model, const ClusterNames& names) {
  std::vector<std::string> headings = {"cluster"};
  if (!names.empty()) headings.emplace_back("cluster_name");
  headings.emplace_back(model.is_mixture() ? "probability" : "distance");
  for (size_t c = 0; model.is_mixture() && c < model.k(); ++c)
    headings.push_back(fmt::format("responsibility_{}", model.id(c)));
  return headings;
}

// The cells under `model_headings`, for a row that has a cluster.
std::vector<std::string> model_cells(const PageRow& row, const Model& model, const ClusterNames& names) {
  const auto number = [](double value) { return fmt::format("{:.6g}", value); };
  const size_t id = model.id(*row.cluster);
  std::vector<std::string> cells = {std::to_string(id)};
  if (!names.empty()) cells.push_back(names.contains(id) ? names.at(id) : "");
  cells.push_back(number(model.is_mixture() ? row.responsibilities[*row.cluster] : row.distance));
  std::ranges::transform(row.responsibilities, std::back_inserter(cells), number);
  return cells;
}

void add_line(std::string& text, const std::vector<std::string>& cells) {
  for (const std::string& cell : cells) {
    append_cell(text, cell, '\t');
    text += '\t';
  }
  text.back() = '\n';
}

}  // namespace

const PageRow* RowPage::row_at(uint64_t position) const {
  return position >= window.first && position - window.first < rows.size() ? &rows[position - window.first]
                                                                           : nullptr;
}

const std::string* RowPage::cell_at(uint64_t position, size_t column) const {
  if (row_at(position) == nullptr || column < window.first_column ||
      column - window.first_column >= window.columns)
    return nullptr;
  return &cells[(column - window.first_column) * rows.size() + (position - window.first)];
}

RowPage fetch_rows(const RowList& list, RowWindow window, ModelPtr labelling, const Dataset& data) {
  const Table& table = data.table();
  const std::vector<uint32_t> rows = list.rows(window.first, window.count);
  window.count = rows.size();
  window.first_column = std::min(window.first_column, table.columns.size());
  window.columns = std::min(window.columns, table.columns.size() - window.first_column);
  std::vector<size_t> columns(window.columns);
  std::iota(columns.begin(), columns.end(), window.first_column);

  RowPage page{.window = window, .labelling = std::move(labelling), .cells = texts_at(table, columns, rows)};
  std::optional<Labeller> labeller;
  if (page.labelling) labeller.emplace(*page.labelling, data);
  for (const uint32_t row : rows) {
    PageRow& fetched = page.rows.emplace_back(PageRow{row});
    const std::optional<uint64_t> point = data.point_of(row);
    if (!point) fetched.why_not_fitted = why_not_fitted(row, data);
    if (!point || !labeller) continue;
    fetched.cluster = labeller->cluster(*point);
    if (page.labelling->is_mixture()) {
      fetched.responsibilities = labeller->responsibilities(*point);
    } else {
      fetched.distance = labeller->distance(*point);
    }
  }
  return page;
}

std::string rows_as_text(const RowList& list, const RowSet& chosen, const ModelPtr& labelling,
                         const ClusterNames& names, const Dataset& data, Progress& progress) {
  const std::vector<Column>& columns = data.table().columns;
  std::vector<std::string> headings =
      labelling ? model_headings(*labelling, names) : std::vector<std::string>();
  headings.insert(headings.begin(), "row");
  const size_t leading = headings.size();
  for (const Column& column : columns) headings.push_back(column.name);

  const RowList part = list.within(chosen);
  if (part.size() == 0)
    throw InputError("none of the table's rows is selected. Select some, and copy again.");
  if (part.size() * headings.size() > kMostCopiedCells) {
    throw InputError(fmt::format(
        "{} of {} columns are too many for the clipboard, which takes {} such rows. Export them to a file.",
        counted(part.size(), "row"), grouped(headings.size()), grouped(kMostCopiedCells / headings.size())));
  }
  progress.begin("Copying the rows", part.size());
  const RowList copied = chosen_in_order(list, part, progress);
  std::string text;
  add_line(text, headings);
  constexpr uint64_t kPageRows = 1024;
  for (uint64_t first = 0; first < copied.size(); first += kPageRows) {
    const RowPage page = fetch_rows(copied, {first, kPageRows, 0, columns.size()}, labelling, data);
    for (size_t i = 0; i < page.rows.size(); ++i) {
      const PageRow& row = page.rows[i];
      std::vector<std::string> cells;
      if (row.cluster) cells = model_cells(row, *labelling, names);
      cells.insert(cells.begin(), std::to_string(row.row));
      cells.resize(leading);
      for (size_t column = 0; column < columns.size(); ++column)
        cells.push_back(*page.cell_at(first + i, column));
      add_line(text, cells);
    }
    progress.advance(page.rows.size());
  }
  return text;
}

}  // namespace kstep
