// Hosts the canvas in a Qt widget.
#pragma once

#include <QOpenGLWidget>
#include <QTimer>

#include "app/canvas/canvas.h"

namespace kstep {

// It must stay in one window, since it would lose its context in a move.
class CanvasWidget : public QOpenGLWidget {
 public:
  // `after_update` is called each time that the workspace has been updated, with or without a frame.
  CanvasWidget(Workspace& workspace, Script script, std::function<void()> after_update);
  ~CanvasWidget() override;

  // Has the workspace updated soon, and a frame drawn if the window can be seen.
  void wake();
  // Gives a screen reader the problem, or else the caption and the lesson's page.
  void describe_for_screen_readers();

  const Canvas* canvas() const { return canvas_.get(); }  // null until the widget is first shown
  Canvas* canvas() { return canvas_.get(); }

 protected:
  void initializeGL() override;
  void paintGL() override;
  bool event(QEvent* event) override;

 private:
  void fail(const std::exception& error);
  void update_unseen();
  void wake_in(std::optional<double> delay_s);
  Surface surface() const;

  Workspace& workspace_;
  Script script_;
  std::function<void()> after_update_;
  std::unique_ptr<Canvas> canvas_;
  QTimer next_wake_;
  // Qt does not paint a window that is minimised or hidden, and does not always say so. This fires when a
  // paint event that was asked for has not come.
  QTimer missed_paint_;
  bool seen_ = true;
};

}  // namespace kstep
