// A table whose cells are worked out when they are shown, so that its size costs nothing.
#pragma once

#include <QAbstractTableModel>
#include <QColor>
#include <functional>
#include <optional>

#include "app/workbench/widgets/style.h"

namespace kstep {

struct Cell {
  QString text;
  bool is_number = false;
  QColor colour;  // of the text, if not the usual
  QVariant icon;
  std::optional<bool> checked;
  bool lit = false;                 // its row is the chosen one
  std::optional<double> value;      // to sort by, where the text does not read as that number
  std::optional<QString> editable;  // what its editor begins with, if it has one
};

class GridModel final : public QAbstractTableModel {
 public:
  using Source = std::function<Cell(size_t row, size_t column)>;

  // Returns whether the shape or the headings changed, and so the columns may need new widths.
  bool show(size_t rows, std::vector<Cell> headings, Source source);

  // Rows are numbered as the source has them, here and in the callbacks, however the table is sorted.
  size_t source_row(int shown_row) const;
  int shown_row(size_t source_row) const;
  // Sorts by this column upwards; called again, downwards; and then not at all. Numbers go by value, before
  // any texts, and empty cells come last.
  void cycle_sorting(size_t column);

  std::function<void(size_t row, bool checked)> on_check;
  std::function<void(size_t row, const QString& text)> on_edit;

  int rowCount(const QModelIndex& /*parent*/) const override { return static_cast<int>(rows_); }
  int columnCount(const QModelIndex& /*parent*/) const override { return static_cast<int>(headings_.size()); }
  QVariant data(const QModelIndex& index, int role) const override;
  QVariant headerData(int section, Qt::Orientation orientation, int role) const override;
  Qt::ItemFlags flags(const QModelIndex& index) const override;
  bool setData(const QModelIndex& index, const QVariant& value, int role) override;

 private:
  void sort_rows();

  std::optional<size_t> sorted_by_;
  bool descending_ = false;
  std::vector<size_t> order_;  // the source's row for each shown one; empty if they are not sorted
  size_t rows_ = 0;
  std::vector<Cell> headings_;
  Source source_;
  mutable QModelIndex last_index_;  // a cache, since a view asks for each role of a cell in turn
  mutable Cell last_cell_;
};

}  // namespace kstep
