// Shares the keyboard and the wheel between the canvas and the controls around it.
#pragma once

#include <QWidget>

namespace kstep {

// A filter for the whole application. The stepping keys are the window's shortcuts, but a control that has
// the keyboard keeps those that it needs, and hands the keyboard back to the canvas when it is done.
class ControlInput final : public QObject {
 public:
  explicit ControlInput(QWidget* canvas) : QObject(canvas), canvas_(canvas) {}

 protected:
  bool eventFilter(QObject* watched, QEvent* event) override;

 private:
  QWidget* canvas_;
};

}  // namespace kstep
