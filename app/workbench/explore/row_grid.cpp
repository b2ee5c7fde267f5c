// The grid of the table of rows.
#include "app/workbench/explore/row_grid.h"

#include <QHeaderView>
#include <QKeyEvent>
#include <QLabel>
#include <QPainter>
#include <QScrollBar>
#include <QStyledItemDelegate>

#include "app/workbench/widgets/style.h"

namespace kstep {
namespace {

constexpr int kRowHeight = 20;
constexpr int kPadding = 7;
constexpr int kLeastColumnWidth = 36;
constexpr int kMostColumnWidth = 300;
constexpr int kShareBarWidth = 60;

// The row's number and its cluster's colour, which stay in view when the columns scroll.
class RowHeader final : public QHeaderView {
 public:
  explicit RowHeader(const RowModel& rows) : QHeaderView(Qt::Vertical), rows_(rows) {
    setMinimumSectionSize(kRowHeight);
    setDefaultSectionSize(kRowHeight);
    setSectionResizeMode(QHeaderView::Fixed);
  }

 private:
  QSize sizeHint() const override { return {minimumWidth(), kRowHeight}; }

  void paintSection(QPainter* painter, const QRect& rect, int row) const override {
    const Theme& theme = *rows_.source().theme;
    const bool is_pinned = rows_.source().pinned == rows_.row_id(row);
    const std::optional<Colour> colour = rows_.cluster_colour(row);
    painter->fillRect(rect, qt(rows_.background(row)));
    if (is_pinned) painter->fillRect(rect.adjusted(0, 1, -18, -1), qt(theme.accent));
    painter->setFont(number_font());
    painter->setPen(qt(is_pinned ? text_colour_on(theme.accent) : theme.secondary_text));
    painter->drawText(rect.adjusted(0, 0, -22, 0), Qt::AlignRight | Qt::AlignVCenter,
                      QString::number(rows_.row_id(row)));
    if (rows_.fetched(row) == nullptr) return;
    painter->drawPixmap(rect.right() - 13, rect.center().y() - 5,
                        swatch(colour.value_or(theme.unassigned), !colour));
  }

  // The grid takes the clicks, as if they were on the row's cells.
  bool viewportEvent(QEvent* event) override {
    if (!event->isPointerEvent()) return QHeaderView::viewportEvent(event);
    return QCoreApplication::sendEvent(static_cast<QTableView*>(parentWidget())->viewport(), event);
  }

  const RowModel& rows_;
};

class CellPainter final : public QStyledItemDelegate {
 public:
  CellPainter(const RowModel& rows, QObject* owner) : QStyledItemDelegate(owner), rows_(rows) {}

  void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override {
    QStyleOptionViewItem item = option;
    initStyleOption(&item, index);
    painter->fillRect(item.rect, item.backgroundBrush);
    QRect room = item.rect.adjusted(kPadding, 0, -kPadding, 0);
    if (index.column() == RowModel::kResponsibilitiesColumn) {
      paint_shares(*painter, QRectF(room.left(), room.center().y() - 3, kShareBarWidth, 8), index.row());
      room.setLeft(room.left() + kShareBarWidth + kPadding);
    }
    painter->setFont(item.font);
    painter->setPen(item.palette.color(QPalette::Text));
    painter->drawText(room, static_cast<int>(item.displayAlignment) | Qt::TextSingleLine,
                      painter->fontMetrics().elidedText(item.text, Qt::ElideRight, room.width() + 1));
  }

 private:
  void paint_shares(QPainter& painter, const QRectF& bar, int row) const {
    const PageRow* known = rows_.fetched(row);
    double left = bar.left();
    for (size_t c = 0; known != nullptr && c < known->responsibilities.size(); ++c) {
      const double width = bar.width() * known->responsibilities[c];
      const size_t id = rows_.source().page->page.labelling->id(c);
      if (width > 0.1)
        painter.fillRect(QRectF(left, bar.top(), width, bar.height()), qt(rows_.source().theme->cluster(id)));
      left += width;
    }
  }

  const RowModel& rows_;
};

// The range that holds [first, first + count) and a block more on each side. It changes only once in a block.
std::pair<uint64_t, uint64_t> with_margins(uint64_t first, uint64_t count, uint64_t block) {
  return {(std::max(first / block, uint64_t{1}) - 1) * block, (count / block + 4) * block};
}

}  // namespace

RowGrid::RowGrid(CommandSender issue, QScrollBar* bar) : issue_(std::move(issue)), bar_(bar) {
  setObjectName("rows-grid");
  setAccessibleName("Rows");
  rows_->setParent(this);
  setVerticalHeader(new RowHeader(*rows_));
  setModel(rows_);
  setItemDelegate(new CellPainter(*rows_, this));
  setShowGrid(false);
  setSelectionMode(NoSelection);
  setAutoScroll(false);
  setTabKeyNavigation(false);
  setCornerButtonEnabled(false);
  setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  setHorizontalScrollMode(ScrollPerPixel);
  corner_->setParent(this);
  corner_->setAlignment(Qt::AlignRight | Qt::AlignVCenter);

  QHeaderView* header = horizontalHeader();
  header->setObjectName("rows-header");
  header->setStyleSheet(QString("QHeaderView::section { padding: 3px %1px; }").arg(kPadding));
  header->setMinimumSectionSize(kLeastColumnWidth);
  header->setDefaultSectionSize(kLeastColumnWidth);
  header->setHighlightSections(false);
  header->setTextElideMode(Qt::ElideRight);
  connect(header, &QHeaderView::sectionClicked, this, [this](int column) { sort_by(column); });
  connect(header, &QHeaderView::sectionResized, this, [this](int column) {
    if (!is_widening_) sized_by_user_.insert(column);
  });
  connect(bar_, &QScrollBar::valueChanged, this, [this](int notch) {
    scroll_to(notch == bar_->maximum() ? UINT64_MAX : static_cast<uint64_t>(notch) * rows_to_a_notch());
  });
}

uint64_t RowGrid::whole_rows() const {
  return static_cast<uint64_t>(std::max(1, viewport()->height() / kRowHeight));
}

// A scroll bar counts in an int, which is too few for the longest lists.
uint64_t RowGrid::rows_to_a_notch() const { return 1 + (rows_->source().list.size() >> 30); }

void RowGrid::show_rows(RowSource source) {
  if (source == rows_->source()) return;
  const Table& table = source.dataset->data.table();
  const bool is_other_table =
      std::exchange(table_, source.dataset->data.point_set()->table).lock().get() != &table;
  const bool is_mixture = source.is_mixture;
  const int digits = std::max(3, static_cast<int>(std::to_string(table.rows - 1).size()));
  verticalHeader()->setFixedWidth(QFontMetrics(number_font()).horizontalAdvance(QString(digits, '0')) + 28);
  is_widening_ = true;
  if (is_other_table || !rows_->source().dataset) {
    sized_by_user_.clear();
    horizontalHeader()->setDefaultSectionSize(kLeastColumnWidth);  // which resets every column
  }
  show_window(std::move(source), is_other_table ? 0 : rows_->first());
  is_widening_ = true;
  setColumnHidden(RowModel::kResponsibilitiesColumn, !is_mixture);
  widen_columns();
  updateGeometries();
  corner_->setGeometry(0, 0, verticalHeader()->width() - 22, horizontalHeader()->height() - 1);
}

void RowGrid::scroll_to(uint64_t position) {
  if (rows_->source().dataset) show_window(rows_->source(), position);
}

void RowGrid::bring_into_view(uint64_t position) {
  if (position < rows_->first() || position >= rows_->first() + whole_rows())
    scroll_to(position - std::min(position, whole_rows() / 2));
}

void RowGrid::show_window(RowSource source, uint64_t first) {
  const uint64_t last_first = source.list.size() - std::min(source.list.size(), whole_rows());
  rows_->show(std::move(source), std::min(first, last_first), whole_rows() + 1);
  const QSignalBlocker quiet(bar_);
  bar_->setMaximum(static_cast<int>(last_first / rows_to_a_notch()));
  bar_->setPageStep(static_cast<int>(whole_rows()));
  bar_->setValue(static_cast<int>(rows_->first() / rows_to_a_notch()));
  bar_->setVisible(last_first > 0);
  widen_columns();
  for (QWidget* part : {viewport(), horizontalHeader()->viewport(), verticalHeader()->viewport()})
    part->update();
  fetch_window();
}

void RowGrid::fetch_window() {
  const auto left = static_cast<uint64_t>(std::max(0, columnAt(0) - RowModel::kFirstTableColumn));
  const auto [first, count] = with_margins(rows_->first(), whole_rows(), 48);
  const auto [first_column, columns] =
      with_margins(left, static_cast<uint64_t>(viewport()->width() / kLeastColumnWidth), 12);
  const RowWindow window{.first = first, .count = count, .first_column = first_column, .columns = columns};
  if (std::exchange(fetched_, window) != window) issue_(cmd::FetchRows{window});
}

// Columns grow to fit what is on screen. They never shrink, so that they do not jitter.
void RowGrid::widen_columns() {
  is_widening_ = true;
  const QFontMetrics numbers(number_font());
  const int scrolled = horizontalScrollBar()->value();
  const bool was_at_end = scrolled > 0 && scrolled == horizontalScrollBar()->maximum();
  for (int column = std::max(0, columnAt(0));
       column < rows_->columnCount() && columnViewportPosition(column) < viewport()->width(); ++column) {
    if (sized_by_user_.contains(column) || isColumnHidden(column)) continue;
    int widest = 0;
    for (int row = 0; row < rows_->rowCount(); ++row) {
      const QModelIndex cell = rows_->index(row, column);
      const QString text = cell.data().toString();
      widest = std::max(
          widest, (cell.data(Qt::FontRole).isValid() ? numbers : fontMetrics()).horizontalAdvance(text));
    }
    if (column == RowModel::kResponsibilitiesColumn) widest += kShareBarWidth + kPadding;
    const QString heading = rows_->headerData(column, Qt::Horizontal, Qt::DisplayRole).toString();
    const int width = std::max(widest, fontMetrics().horizontalAdvance(heading) + 4) + 2 * kPadding + 2;
    if (width > columnWidth(column)) setColumnWidth(column, std::min(width, kMostColumnWidth));
  }
  if (was_at_end) {  // the last column stays in view
    updateGeometries();
    horizontalScrollBar()->setValue(horizontalScrollBar()->maximum());
  }
  is_widening_ = false;
}

// Clicks go round from ascending to descending, and back to the file's order.
void RowGrid::sort_by(int column) {
  const RowSort wanted = rows_->sort_for(column);
  const RowSort now = rows_->source().sort;
  const bool is_again = now.key == wanted.key && now.column == wanted.column;
  const cmd::SortRows command{.key = is_again && now.descending ? SortKey::none : wanted.key,
                              .column = rows_->source().dataset->data.table().columns[wanted.column].name,
                              .descending = is_again && !now.descending};
  // The heading changes at once, so that a second click in quick succession goes on from there.
  RowSource source = rows_->source();
  source.sort = {command.key, wanted.column, command.descending};
  show_window(std::move(source), 0);
  issue_(command);
}

std::optional<uint64_t> RowGrid::position_at(QPoint px) const {
  const int row = rowAt(px.y());
  return row < 0 ? std::nullopt : std::optional(rows_->first() + static_cast<uint64_t>(row));
}

// Shift extends the range from the anchor. Ctrl keeps the other rows, and alone it toggles one.
void RowGrid::select_up_to(uint64_t position, Qt::KeyboardModifiers modifiers) {
  const RowSource& source = rows_->source();
  const bool extends = modifiers.testFlag(Qt::ShiftModifier);
  current_ = position;
  anchor_ = extends ? std::min(anchor_, source.list.size() - 1) : position;
  cmd::Combine combine = cmd::Combine::replace;
  if (modifiers.testFlag(Qt::ControlModifier)) {
    const bool is_selected = source.selected.contains(source.list.rows(position, 1).front());
    combine = is_selected && !extends ? cmd::Combine::subtract : cmd::Combine::add;
  }
  const auto [first, last] = std::minmax(anchor_, current_);
  issue_(cmd::SelectListed{.first = first,
                           .count = last - first + 1,
                           .combine = combine,
                           .list = std::make_shared<RowList>(source.list)});
}

void RowGrid::pin(uint64_t position) {
  for (const uint32_t row : rows_->source().list.rows(position, 1)) issue_(cmd::Probe{row});
}

// These keys are also the window's shortcuts.
bool RowGrid::event(QEvent* event) {
  if (event->type() != QEvent::ShortcutOverride) return QTableView::event(event);
  const auto* key = static_cast<QKeyEvent*>(event);
  const std::array own = {Qt::Key_PageUp, Qt::Key_PageDown, Qt::Key_Return, Qt::Key_Enter};
  if (key->matches(QKeySequence::Copy) || key->matches(QKeySequence::SelectAll) ||
      std::ranges::count(own, key->key()) > 0)
    event->accept();
  return true;
}

void RowGrid::keyPressEvent(QKeyEvent* event) {
  if (event->matches(QKeySequence::Copy)) return issue_(cmd::CopyRows{});
  const RowList& list = rows_->source().list;
  if (event->matches(QKeySequence::SelectAll))
    return issue_(cmd::SelectListed{.list = std::make_shared<RowList>(list)});
  uint64_t position = current_;
  switch (event->key()) {
    // One can go on stepping while the table has the keyboard.
    case Qt::Key_Left: return issue_(cmd::StepBy{-1});
    case Qt::Key_Right: return issue_(cmd::StepBy{1});
    case Qt::Key_Space: return issue_(cmd::Play{cmd::Switch::toggle});
    case Qt::Key_Return:
    case Qt::Key_Enter: return pin(current_);
    case Qt::Key_Up: position -= std::min(position, uint64_t{1}); break;
    case Qt::Key_Down: ++position; break;
    case Qt::Key_PageUp: position -= std::min(position, whole_rows()); break;
    case Qt::Key_PageDown: position += whole_rows(); break;
    case Qt::Key_Home: position = 0; break;
    case Qt::Key_End: position = UINT64_MAX; break;
    default: return event->ignore();
  }
  if (list.size() == 0) return;
  position = std::min(position, list.size() - 1);
  select_up_to(position, event->modifiers() & Qt::ShiftModifier);
  scroll_to(std::clamp(rows_->first(), position - std::min(position, whole_rows() - 1), position));
}

void RowGrid::mousePressEvent(QMouseEvent* event) {
  setFocus();
  const std::optional<uint64_t> position = position_at(event->pos());
  if (position && event->button() == Qt::LeftButton) select_up_to(*position, event->modifiers());
}

void RowGrid::mouseMoveEvent(QMouseEvent* event) {
  const std::optional<uint64_t> position = position_at(event->pos());
  if (position && position != current_ && event->buttons() == Qt::LeftButton)
    select_up_to(*position, event->modifiers() | Qt::ShiftModifier);
}

void RowGrid::mouseDoubleClickEvent(QMouseEvent* event) {
  if (const std::optional<uint64_t> position = position_at(event->pos())) pin(*position);
}

void RowGrid::wheelEvent(QWheelEvent* event) {
  const QPoint turn = event->angleDelta();
  if (std::abs(turn.x()) > std::abs(turn.y()) || event->modifiers().testFlag(Qt::ShiftModifier)) {
    horizontalScrollBar()->setValue(horizontalScrollBar()->value() - turn.x() - turn.y());
    return;
  }
  constexpr int kTurnToARow = 40;  // three rows to a click of the wheel
  wheel_rest_ -= turn.y();
  const int64_t first = static_cast<int64_t>(rows_->first()) + wheel_rest_ / kTurnToARow;
  wheel_rest_ %= kTurnToARow;
  scroll_to(static_cast<uint64_t>(std::max<int64_t>(first, 0)));
}

void RowGrid::resizeEvent(QResizeEvent* event) {
  QTableView::resizeEvent(event);
  scroll_to(rows_->first());
}

void RowGrid::scrollContentsBy(int dx, int dy) {
  QTableView::scrollContentsBy(dx, dy);
  if (dx != 0 && !is_widening_) scroll_to(rows_->first());
}

}  // namespace kstep
