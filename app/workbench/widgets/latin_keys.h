// Makes the letter keys work on keyboards of other scripts, such as Russian or Greek.
#pragma once

#include <QObject>

namespace kstep {

// A filter for the whole application. A key that types a letter of another script still types it, but as a
// shortcut it counts as the key that has its place on a US keyboard.
class LatinKeys final : public QObject {
 public:
  using QObject::QObject;

 protected:
  bool eventFilter(QObject* watched, QEvent* event) override;
};

}  // namespace kstep
