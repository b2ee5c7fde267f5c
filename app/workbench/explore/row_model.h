// The few rows of a list that are on screen, as a Qt model. Qt's views keep something for each row of their
// model, so they are never told of the others.
#pragma once

#include <QAbstractTableModel>

#include "app/inspect/row_browser.h"
#include "app/scene/theme.h"

namespace kstep {

// All that the table of rows shows.
struct RowSource {
  std::shared_ptr<const DeviceDataset> dataset;
  RowList list;
  std::shared_ptr<const ListedPage> page;  // null, or of `list`
  bool is_mixture = false;
  RowSort sort;
  RowSet selected;
  std::optional<uint64_t> pinned;
  ClusterNames names;
  std::optional<Theme> theme;

  bool operator==(const RowSource&) const = default;
};

class RowModel final : public QAbstractTableModel {
 public:
  // The table's own columns follow these. A row's number is its vertical heading.
  static constexpr int kClusterColumn = 0;
  static constexpr int kScoreColumn = 1;  // the distance, or for a mixture the probability
  static constexpr int kResponsibilitiesColumn = 2;
  static constexpr int kFirstTableColumn = 3;

  // Shows `count` rows from position `first` on, or as many as there are.
  void show(RowSource source, uint64_t first, uint64_t count);

  const RowSource& source() const { return source_; }
  uint64_t first() const { return first_; }
  uint32_t row_id(int row) const { return rows_.at(static_cast<size_t>(row)); }
  const PageRow* fetched(int row) const;  // null until its page has come
  std::optional<Colour> cluster_colour(int row) const;
  Colour background(int row) const;
  // The sort that a column stands for.
  RowSort sort_for(int column) const;

  int rowCount(const QModelIndex& /*parent*/ = {}) const override { return static_cast<int>(rows_.size()); }
  int columnCount(const QModelIndex& /*parent*/ = {}) const override { return columns_; }
  QVariant data(const QModelIndex& index, int role) const override;
  QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

 private:
  const Column& table_column(int column) const;
  bool holds_numbers(int column) const;
  std::string text_at(int row, int column) const;
  std::string heading_of(int column) const;
  std::string explanation_of(int column) const;

  RowSource source_;
  uint64_t first_ = 0;
  std::vector<uint32_t> rows_;
  int columns_ = 0;
};

}  // namespace kstep
