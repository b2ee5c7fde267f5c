// Hands the work or the open lesson to the presenter, which is another program.
#pragma once

#include <QTemporaryDir>
#include <optional>

class QScreen;

namespace kstep {

class MainWindow;

class PresenterLauncher {
 public:
  explicit PresenterLauncher(MainWindow& window) : window_(window) {}

  // Starts the presenter on a copy of the work, or on the open lesson, and fills this screen.
  void present(const QScreen& screen);

 private:
  void start(QStringList arguments, const QString& monitor);

  MainWindow& window_;
  std::optional<QTemporaryDir> copies_;
};

}  // namespace kstep
