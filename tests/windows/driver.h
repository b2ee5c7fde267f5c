// Drives the real workbench on the test's display, with keys and the mouse, and reads its pixels.
#pragma once

#include <QPoint>
#include <QString>

#include "app/workbench/canvas_widget.h"
#include "app/workbench/main_window.h"
#include "tests/support/pixels.h"

class QImage;

namespace kstep::test {

// Makes the QApplication, once.
void start_qt();

// Handles events until the condition holds. Throws if that takes so long that it never will.
void wait_until(const std::function<bool()>& condition);

Image image_of(const QImage& image);

class Driver {
 public:
  // `arguments` are those of kstep-workbench.
  explicit Driver(const std::string& arguments, const std::string& autosave_folder = "",
                  std::function<void(Device&)> adapt_device = {});

  // Each of these returns once the window has come to rest.
  void press(Qt::Key key, int times = 1);
  void press(const char* chord);  // "Ctrl+Z"
  void click(Vec2 canvas_px);
  void double_click(Vec2 canvas_px);
  void hover(Vec2 canvas_px);
  void hold(Vec2 from_px, Vec2 to_px);  // a drag, but for letting go
  void let_go(Vec2 canvas_px);
  void click_overlay(const std::string& button);
  void click_cell(const char* view, int row, int column = 0);
  // With no line or no column, it clicks the heading of the other.
  void click_heat_map(const char* name, std::optional<size_t> line, std::optional<size_t> column,
                      Qt::KeyboardModifiers modifiers = {});
  void show_tab(const QString& title);
  void drag(Vec2 from_px, Vec2 to_px);
  void turn_wheel(Vec2 canvas_px, int notches);
  void click(const char* name, QPoint at = {});
  void choose(const char* name, const QString& item);
  void type(const char* name, const QString& text);
  void settle();

  void drop(const std::string& path);

  // What the X server shows of the canvas.
  Image canvas_image() const;
  Vec2 px_of(double x, double y) const;  // of a place in the file's units

  template <typename Widget>
  Widget& find(const char* name) const {
    return dynamic_cast<Widget&>(widget(name));
  }
  std::string cell(const char* table, int row, int column) const;
  std::string text(const char* label) const;

  MainWindow& window() const { return *window_; }
  const Workspace& workspace() const { return window_->workspace(); }
  const Document& document() const { return workspace().document(); }
  const Player& player() const { return workspace().player(); }
  const Canvas& canvas() const { return *window_->canvas_widget().canvas(); }
  const Camera& camera() const { return canvas().camera(); }

 private:
  QWidget& widget(const char* name) const;
  void unfold(const QWidget& field);  // clicks Advanced, if the field is folded away under it
  QPoint in_window(Vec2 canvas_px) const;

  std::unique_ptr<MainWindow> window_;
};

}  // namespace kstep::test
