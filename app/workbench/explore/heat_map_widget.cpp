// Shows a HeatMap.
#include "app/workbench/explore/heat_map_widget.h"

#include <QCoreApplication>
#include <QMouseEvent>
#include <QPainter>
#include <QScrollBar>
#include <QToolTip>

#include "app/workbench/explore/table_panel.h"
#include "app/workbench/widgets/chart_widget.h"

namespace kstep {

HeatMapWidget::HeatMapWidget(const char* name) {
  setObjectName(name);
  setFrameShape(QFrame::NoFrame);
  setFocusPolicy(Qt::TabFocus);
  viewport()->setMouseTracking(true);
  viewport()->setAutoFillBackground(false);
}

void HeatMapWidget::show_map(HeatMap map, const Theme& theme) {
  map_ = std::move(map);
  theme_ = &theme;
  lay_out();
}

void HeatMapWidget::lay_out() {
  if (theme_ == nullptr) return;
  const Rect area{0, 0, static_cast<float>(viewport()->width() - 1),
                  static_cast<float>(viewport()->height() - 1)};
  layout_ =
      lay_out_heat_map(map_, area, static_cast<size_t>(verticalScrollBar()->value()),
                       static_cast<size_t>(horizontalScrollBar()->value()), chart_style(*this, *theme_));
  for (const auto& [bar, bands] :
       {std::pair{verticalScrollBar(), layout_.lines}, {horizontalScrollBar(), layout_.columns}}) {
    bar->setPageStep(static_cast<int>(bands.shown));
    bar->setMaximum(static_cast<int>(bands.most_first()));
  }
  viewport()->update();
}

bool HeatMapWidget::viewportEvent(QEvent* event) {
  if (event->type() != QEvent::ToolTip) return QAbstractScrollArea::viewportEvent(event);
  const auto* help = static_cast<QHelpEvent*>(event);
  const std::optional<HeatTarget> target = target_at(help->pos());
  QToolTip::showText(help->globalPos(),
                     target && map_.describe ? plain_tooltip(qt(map_.describe(*target))) : QString(),
                     viewport());
  return true;
}

void HeatMapWidget::scrollContentsBy(int /*dx*/, int /*dy*/) { lay_out(); }
void HeatMapWidget::resizeEvent(QResizeEvent* /*event*/) { lay_out(); }

// Where all the lines fit, the wheel moves through the columns.
void HeatMapWidget::wheelEvent(QWheelEvent* event) {
  if (verticalScrollBar()->maximum() > 0) return QAbstractScrollArea::wheelEvent(event);
  QCoreApplication::sendEvent(horizontalScrollBar(), event);
  event->accept();
}

void HeatMapWidget::mouseMoveEvent(QMouseEvent* event) {
  viewport()->setCursor(target_at(event->position()) ? Qt::PointingHandCursor : Qt::ArrowCursor);
}

void HeatMapWidget::mousePressEvent(QMouseEvent* event) {
  const std::optional<HeatTarget> target = target_at(event->position());
  if (target && on_click && event->button() == Qt::LeftButton) on_click(*target, event->modifiers());
}

void HeatMapWidget::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(viewport());
  paint_chart(painter, layout_.shapes, *this);
}

}  // namespace kstep
