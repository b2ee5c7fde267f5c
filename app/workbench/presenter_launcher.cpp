// Hands the work or the open lesson to the presenter, which is another program.
#include "app/workbench/presenter_launcher.h"

#include <QApplication>
#include <QProcess>
#include <QScreen>

#include "app/canvas/self_test.h"
#include "app/workbench/main_window.h"

namespace kstep {
namespace {

// Qt and GLFW have different names, orders and units for the monitors, but agree on how they lie.
QString monitor_option(const QScreen& screen) {
  const auto corner = [](const QScreen* each) {
    return std::pair(each->geometry().x(), each->geometry().y());
  };
  const auto before = std::ranges::count_if(
      QApplication::screens(), [&](const QScreen* other) { return corner(other) < corner(&screen); });
  return "from-left:" + QString::number(before + 1);
}

}  // namespace

void PresenterLauncher::present(const QScreen& screen) {
  const QString monitor = monitor_option(screen);
  if (!copies_) copies_.emplace();
  const Workspace& workspace = window_.workspace();
  if (const std::optional<LessonPlayer>& lesson_player = workspace.lesson()) {
    return start({qt(lesson_player->lesson().location), "--page", QString::number(lesson_player->page() + 1)},
                 monitor);
  }
  if (workspace.job() == nullptr) return start({}, monitor);
  const QString copy = copies_->filePath("presented.kstep");
  window_.execute(cmd::ExportWorkspace{copy.toStdString()});
  window_.documents().after_saves([=, this] { start({copy, "--copy", "yes"}, monitor); }, {});
}

void PresenterLauncher::start(QStringList arguments, const QString& monitor) {
  window_.workspace().player().pause();
  if (QApplication::screens().size() > 1) arguments << "--monitor" << monitor;
  if (const Job* job = window_.workspace().job())
    arguments << "--backend" << qt(name_of(job->options.device.kind, kBackendNames));
  // It has no parent, since the presenter goes on when the workbench is closed.
  auto* presenter = new QProcess;
  const QString log = copies_.value().filePath("presenter.log");
  presenter->setStandardErrorFile(log);
  presenter->setStandardOutputFile(QProcess::nullDevice());
  QObject::connect(presenter, &QProcess::stateChanged, &window_, [presenter](QProcess::ProcessState state) {
    if (state == QProcess::NotRunning) presenter->deleteLater();
  });
  QObject::connect(
      presenter, &QProcess::finished, &window_, [=, this](int code, QProcess::ExitStatus status) {
        window_.execute(cmd::Say{""});
        if (code == 0 && status == QProcess::NormalExit) return;
        QFile errors(log);
        window_.report(
            MachineError("the presenter has failed: " +
                         failure_in(errors.open(QIODevice::ReadOnly) ? errors.readAll().toStdString() : "")));
      });
  presenter->start(QApplication::applicationDirPath() + "/kstep-presenter", arguments);
  if (presenter->waitForStarted())
    return window_.execute(cmd::Say{"Presenting a copy. Ctrl+Q there comes back"});
  window_.report(MachineError("the presenter could not be started. Build it with ./run."));
}

}  // namespace kstep
