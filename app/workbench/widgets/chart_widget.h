// Shows a Chart in a panel, and reports the value of x under the pointer.
#pragma once

#include <QWidget>

#include "app/scene/chart/chart_layout.h"
#include "app/workbench/widgets/widgets.h"

namespace kstep {

class ChartWidget final : public QWidget {
 public:
  explicit ChartWidget(const char* name);

  void show_chart(Chart chart, const Theme& theme);
  const Chart& chart() const { return chart_; }

  // Any of these may be left empty. `on_hover` gets no value when the pointer leaves.
  std::function<void(double x)> on_press;
  std::function<void(double x)> on_drag;
  std::function<void(std::optional<double> x)> on_hover;

 private:
  ChartLayout lay_out() const;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void leaveEvent(QEvent* event) override;
  void paintEvent(QPaintEvent* event) override;

  Chart chart_;
  const Theme* theme_ = nullptr;  // null until there is a chart
};

// These lay a chart out in a widget's fonts, and draw it in them. The widget must outlive the style.
ChartStyle chart_style(const QWidget& widget, const Theme& theme);
void paint_chart(QPainter& painter, const ChartLayout& layout, const QWidget& widget);

// For a chart over half-steps: a click or a drag in it goes to that half-step.
ChartWidget* make_seeking_chart(const char* name, const CommandSender& issue);

}  // namespace kstep
