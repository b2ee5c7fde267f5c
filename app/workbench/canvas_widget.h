// Hosts the canvas in a Qt widget.
#pragma once

#include <QOpenGLWidget>
#include <QTimer>

#include "app/canvas/canvas.h"

namespace kstep {

// It must stay in one window, since it would lose its context in a move.
class CanvasWidget : public QOpenGLWidget {
 public:
  // `after_frame` is called at the end of each.
  CanvasWidget(Workspace& workspace, Script script, std::function<void()> after_frame);
  ~CanvasWidget() override;

  const Canvas* canvas() const { return canvas_.get(); }  // null until the widget is first shown

 protected:
  void initializeGL() override;
  void paintGL() override;
  bool event(QEvent* event) override;

 private:
  void fail(const std::exception& error);

  Workspace& workspace_;
  Script script_;
  std::function<void()> after_frame_;
  std::unique_ptr<Canvas> canvas_;
  QTimer next_frame_;
};

}  // namespace kstep
