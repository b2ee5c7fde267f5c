// The line at the foot of the workbench: what is fitted, where and how fast, and the latest notice.
#pragma once

#include <QStatusBar>

#include "app/canvas/canvas.h"

class QLabel;

namespace kstep {

class StatusBar final : public QStatusBar {
 public:
  StatusBar();

  void refresh(const Workspace& workspace, const Canvas& canvas);

 private:
  QLabel* status_;
  QLabel* notice_;
};

}  // namespace kstep
