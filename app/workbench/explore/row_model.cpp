// The few rows of a list that are on screen, as a Qt model.
#include "app/workbench/explore/row_model.h"

#include <fmt/format.h>

#include <numeric>

#include "app/workbench/explore/table_panel.h"
#include "app/workbench/widgets/style.h"
#include "engine/base/text.h"

namespace kstep {
namespace {

// The largest few, as in "2: 0.81  0: 0.19".
std::string responsibilities_text(const std::vector<double>& responsibilities, const Model& model,
                                  size_t most) {
  std::vector<size_t> order(responsibilities.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](size_t c) { return responsibilities[c]; });
  std::vector<std::string> parts;
  for (const size_t c : order) {
    if (parts.size() < most && responsibilities[c] >= 0.005)
      parts.push_back(fmt::format("{}: {:.2f}", model.id(c), responsibilities[c]));
  }
  return join(parts, "  ");
}

}  // namespace

void RowModel::show(RowSource source, uint64_t first, uint64_t count) {
  std::vector<uint32_t> rows = source.list.rows(first, count);
  const int columns =
      source.dataset ? kFirstTableColumn + static_cast<int>(source.dataset->data.table().columns.size()) : 0;
  const int had = rowCount();
  const auto has = static_cast<int>(rows.size());
  // A reset would lose the widths of the columns, so a change in the number of rows is announced as such.
  const bool is_reset = columns != columns_;
  if (is_reset) {
    beginResetModel();
  } else if (has != had) {
    has > had ? beginInsertRows({}, had, has - 1) : beginRemoveRows({}, has, had - 1);
  }
  source_ = std::move(source);
  first_ = first;
  rows_ = std::move(rows);
  columns_ = columns;
  if (is_reset) {
    endResetModel();
  } else if (has != had) {
    has > had ? endInsertRows() : endRemoveRows();
  }
}

const PageRow* RowModel::fetched(int row) const {
  return source_.page ? source_.page->page.row_at(first_ + static_cast<uint64_t>(row)) : nullptr;
}

std::optional<Colour> RowModel::cluster_colour(int row) const {
  const PageRow* known = fetched(row);
  if (known == nullptr || !known->why_not_fitted.empty()) return std::nullopt;
  return known->cluster ? source_.theme->cluster(source_.page->page.labelling->id(*known->cluster))
                        : source_.theme->unassigned;
}

Colour RowModel::background(int row) const {
  const Theme& theme = *source_.theme;
  if (source_.selected.contains(row_id(row))) return theme.panel.towards(theme.accent, 0.2F);
  return (first_ + static_cast<uint64_t>(row)) % 2 == 0 ? theme.panel
                                                        : theme.panel.towards(theme.text, 0.03F);
}

RowSort RowModel::sort_for(int column) const {
  if (column >= kFirstTableColumn) return {SortKey::column, static_cast<size_t>(column - kFirstTableColumn)};
  if (column == kClusterColumn) return {SortKey::cluster};
  return {source_.is_mixture ? SortKey::probability : SortKey::distance};
}

const Column& RowModel::table_column(int column) const {
  return source_.dataset->data.table().columns[static_cast<size_t>(column - kFirstTableColumn)];
}

bool RowModel::holds_numbers(int column) const {
  if (column < kFirstTableColumn) return column == kScoreColumn;
  const Column& own = table_column(column);
  if (own.kind == ColumnKind::row_label) return !own.first_cells.empty() && to_number(own.first_cells[0]);
  return own.kind == ColumnKind::number;
}

std::string RowModel::text_at(int row, int column) const {
  const PageRow* known = fetched(row);
  if (known == nullptr) return "";
  const RowPage& page = source_.page->page;
  if (column >= kFirstTableColumn) {
    const std::string* cell =
        page.cell_at(first_ + static_cast<uint64_t>(row), static_cast<size_t>(column - kFirstTableColumn));
    return cell != nullptr ? printable(*cell) : "";
  }
  if (!known->cluster)
    return column != kClusterColumn ? "" : known->why_not_fitted.empty() ? "none yet" : known->why_not_fitted;
  const Model& model = *page.labelling;
  if (column == kClusterColumn) return printable(cluster_title(source_.names, model.id(*known->cluster)));
  if (column == kResponsibilitiesColumn) return responsibilities_text(known->responsibilities, model, 3);
  return model.is_mixture() ? to_resolution(known->responsibilities[*known->cluster], 0.001)
                            : to_resolution(known->distance, source_.dataset->data.unit() / 200);
}

QVariant RowModel::data(const QModelIndex& index, int role) const {
  const int column = index.column();
  const PageRow* known = fetched(index.row());
  const Theme& theme = *source_.theme;
  switch (role) {
    case Qt::DisplayRole: return qt(text_at(index.row(), column));
    case Qt::FontRole:
      return holds_numbers(column) || column == kResponsibilitiesColumn ? number_font() : QVariant();
    case Qt::TextAlignmentRole:
      return static_cast<int>(Qt::AlignVCenter | (holds_numbers(column) ? Qt::AlignRight : Qt::AlignLeft));
    case Qt::BackgroundRole: return qt(background(index.row()));
    case Qt::ForegroundRole:
      if (known != nullptr && !known->why_not_fitted.empty())
        return qt(theme.panel.towards(theme.secondary_text, 0.75F));
      return qt(known != nullptr && !known->cluster && column == kClusterColumn ? theme.secondary_text
                                                                                : theme.text);
    case Qt::ToolTipRole:
      if (column == kResponsibilitiesColumn && known != nullptr && known->cluster)
        return plain_tooltip(
            qt(responsibilities_text(known->responsibilities, *source_.page->page.labelling, 20)));
      if (const std::string text = text_at(index.row(), column); characters(text) > 24)
        return plain_tooltip(qt(text));
      return {};
    default: return {};
  }
}

std::string RowModel::heading_of(int column) const {
  if (column == kResponsibilitiesColumn) return "responsibilities";
  RowSort sort = sort_for(column);
  const std::string name =
      sort.key == SortKey::column ? printable(table_column(column).name) : name_of(sort.key, kSortKeyNames);
  sort.descending = source_.sort.descending;
  return sort != source_.sort ? name : sort.descending ? "↓ " + name : "↑ " + name;
}

std::string RowModel::explanation_of(int column) const {
  if (column == kClusterColumn) return "The row's cluster at this step";
  if (column == kResponsibilitiesColumn) return "The responsibilities that the components take for the row";
  if (column == kScoreColumn) {
    return source_.is_mixture ? "The responsibility of the row's cluster"
                              : "From the centroid that it was assigned to, in the units that are fitted";
  }
  const bool is_fitted = std::ranges::count(source_.dataset->data.columns(), sort_for(column).column) > 0;
  return printable(table_column(column).name) + (is_fitted ? "" : " (not fitted)");
}

QVariant RowModel::headerData(int section, Qt::Orientation orientation, int role) const {
  if (orientation == Qt::Vertical)
    return role == Qt::DisplayRole ? QString::number(row_id(section)) : QVariant();
  switch (role) {
    case Qt::DisplayRole: return qt(heading_of(section));
    case Qt::ToolTipRole: return plain_tooltip(qt(explanation_of(section) + "\nClick to sort"));
    case Qt::TextAlignmentRole:
      return static_cast<int>(Qt::AlignVCenter | (holds_numbers(section) ? Qt::AlignRight : Qt::AlignLeft));
    default: return {};
  }
}

}  // namespace kstep
