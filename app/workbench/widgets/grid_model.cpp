// A read-only table whose cells are worked out when they are shown.
#include "app/workbench/widgets/grid_model.h"

#include <QGuiApplication>
#include <QPalette>
#include <algorithm>

namespace kstep {
namespace {

QVariant aspect_of(const Cell& cell, int role) {
  switch (role) {
    case Qt::DisplayRole: return cell.text;
    case Qt::TextAlignmentRole:
      return static_cast<int>(Qt::AlignVCenter | (cell.is_number ? Qt::AlignRight : Qt::AlignLeft));
    case Qt::ForegroundRole: return cell.colour.isValid() ? cell.colour : QVariant();
    case Qt::BackgroundRole: return cell.lit ? QGuiApplication::palette().highlight() : QVariant();
    case Qt::DecorationRole: return cell.icon;
    case Qt::CheckStateRole: return cell.checked ? (*cell.checked ? Qt::Checked : Qt::Unchecked) : QVariant();
    case Qt::ToolTipRole:
      return cell.text.size() > 14 ? "<nobr>" + cell.text.toHtmlEscaped() + "</nobr>" : QVariant();
    default: return {};
  }
}

}  // namespace

bool GridModel::show(size_t rows, std::vector<Cell> headings, Source source) {
  const bool reshaped =
      rows != rows_ || !std::ranges::equal(headings, headings_, {}, &Cell::text, &Cell::text);
  if (reshaped) beginResetModel();
  rows_ = rows;
  headings_ = std::move(headings);
  source_ = std::move(source);
  last_index_ = {};
  if (reshaped) {
    endResetModel();
  } else if (rows_ > 0) {
    Q_EMIT dataChanged(index(0, 0), index(rowCount({}) - 1, columnCount({}) - 1));
  }
  return reshaped;
}

QVariant GridModel::data(const QModelIndex& index, int role) const {
  if (index != last_index_)
    last_cell_ = source_(static_cast<size_t>(index.row()), static_cast<size_t>(index.column()));
  last_index_ = index;
  return role == Qt::FontRole && last_cell_.is_number ? number_font() : aspect_of(last_cell_, role);
}

QVariant GridModel::headerData(int section, Qt::Orientation orientation, int role) const {
  const auto column = static_cast<size_t>(section);
  return orientation == Qt::Horizontal && column < headings_.size() ? aspect_of(headings_[column], role)
                                                                    : QVariant();
}

Qt::ItemFlags GridModel::flags(const QModelIndex& index) const {
  return data(index, Qt::CheckStateRole).isValid() ? Qt::ItemIsEnabled | Qt::ItemIsUserCheckable
                                                   : Qt::ItemIsEnabled;
}

bool GridModel::setData(const QModelIndex& index, const QVariant& value, int role) {
  if (role != Qt::CheckStateRole) return false;
  on_check(static_cast<size_t>(index.row()), value.toInt() == Qt::Checked);
  return true;
}

}  // namespace kstep
