// kstep-workbench: the canvas with menus, forms and tables around it.
#include <QApplication>
#include <QOffscreenSurface>
#include <QOpenGLContext>

#include "app/canvas/self_test.h"
#include "app/workbench/command_channel.h"
#include "app/workbench/main_window.h"
#include "app/workbench/widgets/style.h"
#include "app/workspace/launch.h"
#include "engine/base/errors.h"

namespace kstep {
namespace {

// Qt aborts when it cannot reach the display.
void end_plainly(QtMsgType type, const QMessageLogContext& context, const QString& message) {
  if (type != QtFatalMsg) {
    std::fprintf(stderr, "%s\n", qPrintable(qFormatLogMessage(type, context, message)));
    return;
  }
  std::_Exit(report_failure(MachineError("Qt cannot go on: " + message.section('\n', 0, 0).toStdString() +
                                         " Check DISPLAY, and run kstep doctor.")));
}

// Without it, Qt would show an empty window, or crash.
void require_opengl() {
  QOpenGLContext context;
  const bool has_windows =
      QGuiApplication::platformName() != "offscreen" && QGuiApplication::platformName() != "minimal";
  if (has_windows && context.create() && context.format().version() >= std::pair(3, 3)) return;
  throw MachineError(
      "this display offers no OpenGL 3.3. Update the graphics driver, or set LIBGL_ALWAYS_SOFTWARE=1 to draw "
      "with Mesa.");
}

void test_self() {
  QOpenGLContext context;
  QOffscreenSurface surface;
  surface.create();
  if (!context.create() || !context.makeCurrent(&surface))
    throw MachineError("Qt cannot draw with OpenGL on this display. Update the graphics driver.");
  print_self_test(QGuiApplication::platformName().startsWith("wayland") ? "Wayland" : "X11");
}

}  // namespace
}  // namespace kstep

int main(int argc, char** argv) {
  using namespace kstep;
  try {
    const bool is_self_test = argc == 2 && argv[1] == kSelfTestFlag;
    const Launch launch = is_self_test ? Launch() : Launch::from_arguments({argv + 1, argv + argc});
    Script script = launch.script(ThemeKind::dark);
    const std::optional<Size> size = launch.parsed_size();
    qInstallMessageHandler(end_plainly);
    prepare_qt();
    int qt_arguments = 1;  // the rest are ours, whatever they look like
    const QApplication application(qt_arguments, argv);
    require_opengl();
    if (is_self_test) {
      test_self();
      return 0;
    }
    MainWindow window(std::move(script));
    launch.configure(window.workspace());
    if (size) window.resize(size->width, size->height);
    std::optional<CommandChannel> channel;
    if (!launch.command_pipes.empty()) channel.emplace(window, launch.command_pipes);
    window.show();
    const int status = QApplication::exec();
    if (channel) channel->finish();
    return status;
  } catch (const std::exception& error) {
    return report_failure(error);
  }
}
