// Shares the keyboard and the wheel between the canvas and the controls around it.
#include "app/workbench/widgets/control_input.h"

#include <QAbstractSpinBox>
#include <QApplication>
#include <QComboBox>
#include <QKeyEvent>
#include <QLineEdit>

#include "app/workbench/widgets/widgets.h"

namespace kstep {

bool ControlInput::eventFilter(QObject* watched, QEvent* event) {
  const bool is_spin = qobject_cast<QAbstractSpinBox*>(watched) != nullptr;
  if (event->type() == QEvent::Wheel && (is_spin || qobject_cast<QComboBox*>(watched) != nullptr)) {
    event->ignore();  // it scrolls the form; to change a setting by accident would start the run again
    return true;
  }
  if (event->type() == QEvent::MouseButtonRelease && is_spin)
    canvas_->setFocus();  // after a click on its arrows

  QWidget* focus = QApplication::focusWidget();
  if (watched != focus || focus == canvas_ || focus == nullptr || focus->window() != canvas_->window())
    return false;
  if (event->type() != QEvent::ShortcutOverride && event->type() != QEvent::KeyRelease) return false;
  if (focus->property(kTakesWords).toBool()) return false;
  const int key = static_cast<QKeyEvent*>(event)->key();
  const bool is_number_field = is_spin || qobject_cast<QLineEdit*>(focus) != nullptr;
  if (event->type() == QEvent::KeyRelease) {
    if (is_number_field && (key == Qt::Key_Return || key == Qt::Key_Enter)) canvas_->setFocus();
    return false;
  }
  if (key == Qt::Key_Escape ||
      (is_number_field && (key == Qt::Key_Space || key == Qt::Key_PageDown || key == Qt::Key_PageUp))) {
    canvas_->setFocus();
    return true;  // unaccepted, so the shortcut fires
  }
  // In the table of rows, Delete would seem to mean the rows, and must not delete the selected cluster.
  if (static_cast<QKeyEvent*>(event)->matches(QKeySequence::Delete) && focus->objectName() == "rows-grid")
    event->accept();
  if (key == Qt::Key_Space || (key >= Qt::Key_Home && key <= Qt::Key_Down)) event->accept();
  return event->isAccepted();
}

}  // namespace kstep
