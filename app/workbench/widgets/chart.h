// A small plot of some quantity over the half-steps of a run. A click or a drag in it goes to that half-step.
#pragma once

#include <QPolygonF>
#include <QWidget>

#include "app/scene/theme.h"
#include "app/workbench/widgets/widgets.h"
#include "engine/cluster/step.h"

namespace kstep {

// A number for the narrow margin of a plot.
QString short_text(double value, int digits);

struct Curve {
  QPolygonF points;  // a position and a value each
  Colour colour;
  bool faint = false;
};

// Of the steps from `first` up to `end` that have a value; of an even choice of them, if they are many.
Curve curve_along(const std::vector<StepPtr>& steps, size_t first, size_t end, Colour colour,
                  const std::function<std::optional<double>(const Step&)>& value_of);

struct Plot {
  QString title;
  std::vector<Curve> curves;  // the value of the last is spelled out, at the cursor
  bool logarithmic = false;   // zero then lies a little below the least other value
  std::optional<double> threshold;
  QString remark = "Nothing to plot yet";  // in place of curves that are empty
};

class Chart final : public QWidget {
 public:
  Chart(const char* name, Issue issue);

  // It covers the positions from `first` to `last`.
  void show_plot(Plot plot, size_t first, size_t last, size_t cursor, const Theme& theme);
  const Plot& plot() const { return plot_; }

 private:
  QRectF frame() const;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void paintEvent(QPaintEvent* event) override;

  Issue issue_;
  Plot plot_;
  double first_ = 0;
  double last_ = 0;
  double cursor_ = 0;
  const Theme* theme_ = nullptr;
};

}  // namespace kstep
