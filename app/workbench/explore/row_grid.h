// The grid of the table of rows. It moves a window over a list of any length, and turns clicks and keys into
// commands.
#pragma once

#include <QTableView>

#include "app/workbench/explore/row_model.h"
#include "app/workbench/widgets/widgets.h"

namespace kstep {

class RowGrid final : public QTableView {
 public:
  // `bar` takes the place of the view's own vertical scroll bar.
  RowGrid(CommandSender issue, QScrollBar* bar);

  void show_rows(RowSource source);
  // Shows nothing until `show_rows` is called again, and keeps its place in the list.
  void release() { rows_->show({}, rows_->first(), 0); }
  // Makes the row at `position` the first on screen, or as near to that as the list's end allows.
  void scroll_to(uint64_t position);
  // Scrolls only if the row is not on screen, and then puts it in the middle.
  void bring_into_view(uint64_t position);

 private:
  uint64_t whole_rows() const;  // that fit on screen
  uint64_t rows_to_a_notch() const;
  void show_window(RowSource source, uint64_t first);
  void fetch_window();
  void widen_columns();
  void sort_by(int column);
  std::optional<uint64_t> position_at(QPoint px) const;
  void select_up_to(uint64_t position, Qt::KeyboardModifiers modifiers);
  void pin(uint64_t position);

  bool event(QEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseDoubleClickEvent(QMouseEvent* event) override;
  void wheelEvent(QWheelEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;
  void scrollContentsBy(int dx, int dy) override;

  CommandSender issue_;
  QScrollBar* bar_;
  RowModel* rows_ = new RowModel;
  QLabel* corner_ = make_label("row", "quiet");
  std::weak_ptr<const Table> table_;  // the latest that was shown
  RowWindow fetched_;
  uint64_t anchor_ = 0;   // the position at which a range starts
  uint64_t current_ = 0;  // and that at which it ends
  int wheel_rest_ = 0;    // a part of a turn that has not yet moved a row
  std::set<int> sized_by_user_;
  bool is_widening_ = false;
};

}  // namespace kstep
