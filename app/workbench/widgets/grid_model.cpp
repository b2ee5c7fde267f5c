// A table whose cells are worked out when they are shown.
#include "app/workbench/widgets/grid_model.h"

#include <QCollator>
#include <QGuiApplication>
#include <QPalette>
#include <algorithm>
#include <cmath>
#include <numeric>

namespace kstep {
namespace {

constexpr int kLongestTip = 1000;

QVariant aspect_of(const Cell& cell, int role) {
  switch (role) {
    case Qt::DisplayRole: return cell.text;
    case Qt::EditRole: return cell.editable.value_or(cell.text);
    case Qt::TextAlignmentRole:
      return static_cast<int>(Qt::AlignVCenter | (cell.is_number ? Qt::AlignRight : Qt::AlignLeft));
    case Qt::ForegroundRole: return cell.colour.isValid() ? cell.colour : QVariant();
    case Qt::BackgroundRole: return cell.lit ? QGuiApplication::palette().highlight() : QVariant();
    case Qt::DecorationRole: return cell.icon;
    case Qt::CheckStateRole: return cell.checked ? (*cell.checked ? Qt::Checked : Qt::Unchecked) : QVariant();
    case Qt::ToolTipRole:
      return cell.text.size() > 14 ? "<qt>" + cell.text.left(kLongestTip).toHtmlEscaped() + "</qt>"
                                   : QVariant();
    default: return {};
  }
}

struct CellKey {
  enum Kind { number, words, empty };

  explicit CellKey(const Cell& cell) : text(cell.text) {
    bool is_number = cell.value.has_value();
    value = is_number ? *cell.value
                      : QString(text).remove(',').remove('%').replace(u'−', '-').toDouble(&is_number);
    kind = is_number && !std::isnan(value) ? number : text.isEmpty() ? empty : words;
  }

  QString text;
  double value = 0;
  Kind kind = empty;
};

}  // namespace

size_t GridModel::source_row(int shown_row) const {
  return order_.empty() ? static_cast<size_t>(shown_row) : order_.at(static_cast<size_t>(shown_row));
}

int GridModel::shown_row(size_t source_row) const {
  return order_.empty() ? static_cast<int>(source_row)
                        : static_cast<int>(std::ranges::find(order_, source_row) - order_.begin());
}

void GridModel::cycle_sorting(size_t column) {
  if (column >= headings_.size() || headings_[column].text.isEmpty()) return;
  const bool is_same = sorted_by_ == column;
  sorted_by_ = is_same && descending_ ? std::nullopt : std::optional(column);
  descending_ = is_same && !descending_;
  sort_rows();
  Q_EMIT headerDataChanged(Qt::Horizontal, 0, columnCount({}) - 1);
  if (rows_ > 0) Q_EMIT dataChanged(index(0, 0), index(rowCount({}) - 1, columnCount({}) - 1));
}

void GridModel::sort_rows() {
  last_index_ = {};
  order_.clear();
  if (!sorted_by_) return;
  std::vector<CellKey> keys;
  keys.reserve(rows_);
  for (size_t row = 0; row < rows_; ++row) keys.emplace_back(source_(row, *sorted_by_));
  QCollator collator(QLocale::English);
  collator.setNumericMode(true);  // "restart 9" comes before "restart 10"
  order_.resize(rows_);
  std::iota(order_.begin(), order_.end(), 0);
  std::ranges::stable_sort(order_, [&](size_t a, size_t b) {
    if (keys[a].kind != keys[b].kind) return keys[a].kind < keys[b].kind;
    if (descending_) std::swap(a, b);
    return keys[a].kind == CellKey::number ? keys[a].value < keys[b].value
                                           : collator.compare(keys[a].text, keys[b].text) < 0;
  });
}

bool GridModel::show(size_t rows, std::vector<Cell> headings, Source source) {
  const bool reshaped =
      rows != rows_ || !std::ranges::equal(headings, headings_, {}, &Cell::text, &Cell::text);
  if (reshaped) beginResetModel();
  if (sorted_by_ && reshaped) {  // the column may have moved, or gone
    const auto same = std::ranges::find(headings, headings_[*sorted_by_].text, &Cell::text);
    sorted_by_ = same == headings.end() ? std::nullopt : std::optional<size_t>(same - headings.begin());
  }
  rows_ = rows;
  headings_ = std::move(headings);
  source_ = std::move(source);
  sort_rows();
  if (reshaped) {
    endResetModel();
  } else if (rows_ > 0) {
    Q_EMIT dataChanged(index(0, 0), index(rowCount({}) - 1, columnCount({}) - 1));
  }
  return reshaped;
}

QVariant GridModel::data(const QModelIndex& index, int role) const {
  if (index != last_index_)
    last_cell_ = source_(source_row(index.row()), static_cast<size_t>(index.column()));
  last_index_ = index;
  return role == Qt::FontRole && last_cell_.is_number ? number_font() : aspect_of(last_cell_, role);
}

QVariant GridModel::headerData(int section, Qt::Orientation orientation, int role) const {
  const auto column = static_cast<size_t>(section);
  if (orientation != Qt::Horizontal || column >= headings_.size()) return {};
  Cell heading = headings_[column];
  if (column == sorted_by_) heading.text += descending_ ? " ↓" : " ↑";
  return aspect_of(heading, role);
}

Qt::ItemFlags GridModel::flags(const QModelIndex& index) const {
  if (!index.isValid()) return {};
  if (data(index, Qt::CheckStateRole).isValid()) return Qt::ItemIsEnabled | Qt::ItemIsUserCheckable;
  return last_cell_.editable ? Qt::ItemIsEnabled | Qt::ItemIsEditable : Qt::ItemIsEnabled;
}

bool GridModel::setData(const QModelIndex& index, const QVariant& value, int role) {
  if (role == Qt::CheckStateRole) on_check(source_row(index.row()), value.toInt() == Qt::Checked);
  if (role == Qt::EditRole) on_edit(source_row(index.row()), value.toString());
  return role == Qt::CheckStateRole || role == Qt::EditRole;
}

}  // namespace kstep
