// kstep-workbench: the canvas with menus, forms and tables around it.
#include <QApplication>

#include "app/workbench/main_window.h"
#include "app/workbench/style.h"
#include "app/workspace/launch.h"
#include "engine/base/errors.h"

int main(int argc, char** argv) {
  using namespace kstep;
  try {
    const Launch launch = Launch::from_arguments({argv + 1, argv + argc});
    Script script = launch.script("dark");
    const std::optional<Size> size = launch.parsed_size();
    prepare_qt();
    int qt_arguments = 1;  // the rest are ours, whatever they look like
    const QApplication application(qt_arguments, argv);
    MainWindow window(std::move(script), launch.autosaving());
    if (size) window.resize(size->width, size->height);
    window.show();
    return QApplication::exec();
  } catch (const std::exception& error) {
    return report_failure(error);
  }
}
