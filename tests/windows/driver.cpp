// Drives the real workbench on the test's display.
#include "tests/windows/driver.h"

#include <QtTest/qtest_gui.h>
#include <QtTest/qtest_widgets.h>

#include <QAbstractItemView>
#include <QApplication>
#include <QComboBox>
#include <QLabel>
#include <QMimeData>
#include <QPushButton>
#include <QScreen>
#include <QTabBar>

#include "app/workbench/explore/heat_map_widget.h"
#include "app/workbench/widgets/style.h"
#include "app/workspace/launch.h"

namespace kstep::test {

void start_qt() {
  static int count = 1;
  static std::string program =
      std::filesystem::read_symlink("/proc/self/exe");  // Qt finds its folder by this
  static char* arguments[] = {program.data(), nullptr};
  if (QApplication::instance() != nullptr) return;
  prepare_qt();
  new QApplication(count, arguments);  // never deleted: Qt does not survive being torn down after main
  QApplication::setQuitOnLastWindowClosed(false);
}

void wait_until(const std::function<bool()>& condition) {
  if (!QTest::qWaitFor(condition, 120000)) throw std::runtime_error("the window never got there");
}

Image image_of(const QImage& image) {
  const QImage bytes = image.convertToFormat(QImage::Format_RGBA8888);
  const auto* pixels = reinterpret_cast<const Colour*>(bytes.constBits());
  return {bytes.width(), bytes.height(), {pixels, pixels + bytes.sizeInBytes() / 4}};
}

Driver::Driver(const std::string& arguments, const std::string& autosave_folder,
               std::function<void(Device&)> adapt_device) {
  start_qt();
  window_ =
      std::make_unique<MainWindow>(Launch::from_arguments(split_words(arguments)).script(ThemeKind::dark));
  window_->workspace().autosaver().start({autosave_folder});
  window_->workspace().host().adapt_device = std::move(adapt_device);
  window_->show();
  window_->activateWindow();
  wait_until([&] { return window_->isActiveWindow() && window_->canvas_widget().canvas() != nullptr; });
  settle();
}

void Driver::settle() {
  const auto at_rest = [&] {
    return canvas().script_runner().finished() && canvas().at_rest() && window_->panels_current();
  };
  wait_until(at_rest);
}

void Driver::press(Qt::Key key, int times) {
  window_->activateWindow();
  wait_until([&] { return window_->isActiveWindow(); });
  for (int i = 0; i < times; ++i) QTest::keyClick(window_->windowHandle(), key);
  settle();
}

void Driver::press(const char* chord) {
  window_->activateWindow();
  wait_until([&] { return window_->isActiveWindow(); });
  QTest::keySequence(window_->windowHandle(), QKeySequence(chord));
  settle();
}

QPoint Driver::in_window(Vec2 canvas_px) const {
  const QPointF logical = QPointF(canvas_px.x, canvas_px.y) / window_->devicePixelRatioF();
  return window_->canvas_widget().mapTo(window_.get(), logical.toPoint());
}

void Driver::click(Vec2 canvas_px) { drag(canvas_px, canvas_px); }

void Driver::drag(Vec2 from_px, Vec2 to_px) {
  hold(from_px, to_px);
  let_go(to_px);
}

void Driver::hold(Vec2 from_px, Vec2 to_px) {
  QWindow* handle = window_->windowHandle();
  QTest::mouseMove(handle, in_window(from_px));
  QTest::mousePress(handle, Qt::LeftButton, {}, in_window(from_px));
  QTest::mouseMove(handle, in_window(to_px));
  settle();
}

void Driver::let_go(Vec2 canvas_px) {
  QTest::mouseRelease(window_->windowHandle(), Qt::LeftButton, {}, in_window(canvas_px));
  hover({2, 2});  // so that nothing stays lit
}

void Driver::hover(Vec2 canvas_px) {
  QTest::mouseMove(window_->windowHandle(), in_window(canvas_px));
  settle();
}

void Driver::double_click(Vec2 canvas_px) {
  QTest::mouseMove(window_->windowHandle(), in_window(canvas_px));
  QTest::mouseDClick(window_->windowHandle(), Qt::LeftButton, {}, in_window(canvas_px));
  hover({2, 2});
}

void Driver::click_overlay(const std::string& button) {
  const std::optional<Rect> rect = canvas().button(button);
  if (!rect) throw std::runtime_error("the canvas shows no button named " + button);
  click(rect->middle());
}

void Driver::click_cell(const char* view, int row, int column) {
  const auto& cells = find<QAbstractItemView>(view);
  const QRect rect = cells.visualRect(cells.model()->index(row, column));
  if (!cells.isVisible() || rect.isEmpty())
    throw std::runtime_error(std::string("no such cell is shown in ") + view);
  click(view, {rect.left() + 9, rect.center().y()});  // where a tick box would be
}

void Driver::click_heat_map(const char* name, std::optional<size_t> line, std::optional<size_t> column,
                            Qt::KeyboardModifiers modifiers) {
  const auto& map = find<HeatMapWidget>(name);
  const Rect cell = map.map_layout().rect_of(line.value_or(0), column.value_or(0));
  if (!map.isVisible() || cell.width() <= 0)
    throw std::runtime_error(std::string("no such cell is shown in ") + name);
  const QPointF at(column ? cell.middle().x : 5, line ? cell.middle().y : 5);
  QTest::mouseClick(map.viewport(), Qt::LeftButton, modifiers, at.toPoint());
  settle();
}

void Driver::show_tab(const QString& title) {
  bool found = false;
  for (QTabBar* bar : window_->findChildren<QTabBar*>()) {
    for (int tab = 0; tab < bar->count(); ++tab) {
      if (bar->tabText(tab) != title) continue;
      QTest::mouseClick(bar, Qt::LeftButton, {}, bar->tabRect(tab).center());
      found = true;
    }
  }
  if (!found) throw std::runtime_error("no tab is called " + title.toStdString());
  settle();
}

void Driver::turn_wheel(Vec2 canvas_px, int notches) {
  const QPointF at = QPointF(canvas_px.x, canvas_px.y) / window_->devicePixelRatioF();
  QWheelEvent event(at, at, {}, {0, 120 * notches}, {}, {}, Qt::NoScrollPhase, false);
  QApplication::sendEvent(&window_->canvas_widget(), &event);
  settle();
}

void Driver::unfold(const QWidget& field) {
  if (field.isVisible() || field.parentWidget()->parentWidget() == nullptr) return;
  const QWidget& form = *field.parentWidget()->parentWidget();
  for (QPushButton* button : form.findChildren<QPushButton*>(Qt::FindDirectChildrenOnly)) {
    if (button->text() == "Advanced" && !button->isChecked()) QTest::mouseClick(button, Qt::LeftButton);
  }
  settle();
}

void Driver::click(const char* name, QPoint at) {
  QWidget& target = widget(name);
  unfold(target);
  auto* view = qobject_cast<QAbstractItemView*>(&target);
  QTest::mouseClick(view != nullptr ? view->viewport() : &target, Qt::LeftButton, {}, at);
  settle();
}

void Driver::choose(const char* name, const QString& item) {
  auto& combo = find<QComboBox>(name);
  unfold(combo);
  if (combo.findText(item) < 0 || !combo.isVisible())
    throw std::runtime_error("no such item: " + item.toStdString());
  QTest::mouseClick(&combo, Qt::LeftButton);
  combo.view()->setCurrentIndex(combo.model()->index(combo.findText(item), 0));
  QTest::keyClick(combo.view(), Qt::Key_Return);
  settle();
}

void Driver::type(const char* name, const QString& text) {
  QWidget& field = widget(name);
  unfold(field);
  field.setFocus();
  QTest::keyClick(&field, Qt::Key_A, Qt::ControlModifier);
  QTest::keyClicks(&field, text);
  QTest::keyClick(&field, Qt::Key_Return);
  settle();
}

void Driver::drop(const std::string& path) {
  QMimeData data;
  data.setUrls({QUrl::fromLocalFile(qt(path))});
  QDragEnterEvent enter(QPoint(600, 300), Qt::CopyAction, &data, Qt::LeftButton, {});
  QDropEvent release({600, 300}, Qt::CopyAction, &data, Qt::LeftButton, {});
  QApplication::sendEvent(window_.get(), &enter);
  QApplication::sendEvent(window_.get(), &release);
}

Image Driver::canvas_image() const {
  const QWidget& canvas = window_->canvas_widget();
  const QPoint corner = canvas.mapTo(window_.get(), QPoint());
  // The server may lag the program: take the picture once it shows what was last drawn.
  Image drawn = image_of(window_->canvas_widget().grabFramebuffer());
  wait_until([&] {
    const QPixmap shown = window_->screen()->grabWindow(window_->winId(), corner.x(), corner.y(),
                                                        canvas.width(), canvas.height());
    return largest_difference(image_of(shown.toImage()), drawn) == 0;
  });
  return drawn;
}

Vec2 Driver::px_of(double x, double y) const {
  return test::px_of(camera(), *workspace().view().main_pane().plane, x, y);
}

QWidget& Driver::widget(const char* name) const {
  const QList<QWidget*> found = window_->findChildren<QWidget*>(name);
  if (found.empty()) throw std::runtime_error(std::string("no widget is named ") + name);
  return *found.back();
}

std::string Driver::cell(const char* table, int row, int column) const {
  return find<QAbstractItemView>(table).model()->index(row, column).data().toString().toStdString();
}

std::string Driver::text(const char* label) const { return find<QLabel>(label).text().toStdString(); }

}  // namespace kstep::test
