// Shows a HeatMap, with scroll bars where it does not fit, and reports clicks on it.
#pragma once

#include <QAbstractScrollArea>

#include "app/scene/chart/heat_map.h"

namespace kstep {

class HeatMapWidget final : public QAbstractScrollArea {
 public:
  explicit HeatMapWidget(const char* name);

  void show_map(HeatMap map, const Theme& theme);
  const HeatMap& map() const { return map_; }
  const HeatMapLayout& map_layout() const { return layout_; }  // in the viewport's pixels

  std::function<void(const HeatTarget&, Qt::KeyboardModifiers)> on_click;

 private:
  void lay_out();
  std::optional<HeatTarget> target_at(QPointF px) const { return layout_.target_at({px.x(), px.y()}); }
  bool viewportEvent(QEvent* event) override;
  void scrollContentsBy(int dx, int dy) override;
  void resizeEvent(QResizeEvent* event) override;
  void wheelEvent(QWheelEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void paintEvent(QPaintEvent* event) override;

  HeatMap map_;
  HeatMapLayout layout_;
  const Theme* theme_ = nullptr;  // null until there is a map
};

}  // namespace kstep
