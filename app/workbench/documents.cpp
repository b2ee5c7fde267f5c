// The workbench's questions about workspace files.
#include "app/workbench/documents.h"

#include <QApplication>
#include <QFileInfo>
#include <QMessageBox>
#include <QProcess>
#include <QPushButton>

#include "app/workbench/main_window.h"

namespace kstep {
namespace {

QMessageBox* make_question(QWidget* owner, const char* name, const QString& text) {
  auto* box = new QMessageBox(QMessageBox::NoIcon, "kstep", {}, QMessageBox::Cancel, owner);
  box->setObjectName(name);
  box->setTextFormat(Qt::PlainText);
  box->setText(text);
  box->setAttribute(Qt::WA_DeleteOnClose);
  return box;
}

QPushButton* add_answer(QMessageBox* box, const char* text, QMessageBox::ButtonRole role,
                        const std::function<void()>& chosen) {
  QPushButton* button = box->addButton(text, role);
  button->setObjectName(text);
  // Once the question is off the screen, since the answer may bring another.
  QObject::connect(button, &QPushButton::clicked, box->parent(), chosen, Qt::QueuedConnection);
  return button;
}

}  // namespace

void Documents::save(bool rename, std::function<void()> then) {
  const Workspace& workspace = window_.workspace();
  if (workspace.job() == nullptr) return;
  const auto save_to = [this, then = std::move(then)](const std::string& path) {
    window_.execute({"save", path});
    after_saving_ = then;
  };
  const std::string& path = workspace.save_manager().path();
  if (!rename && !path.empty()) return save_to(path);
  ask_where_to_write(&window_, "Save the workspace",
                     qt(path.empty() ? workspace.job()->data().table().name + ".kstep" : path),
                     "Workspaces (*.kstep)", save_to);
}

void Documents::offer_to_save(std::function<void()> then) {
  if (window_.workspace().save_manager().worker().busy()) {
    after_saving_ = std::move(then);
    return;
  }
  QMessageBox* box = make_question(&window_, "unsaved",
                                   "Save your work first? The runs and their steps are lost otherwise.");
  box->setDefaultButton(
      add_answer(box, "Save", QMessageBox::AcceptRole, [this, then] { save(false, then); }));
  add_answer(box, "Don't save", QMessageBox::DestructiveRole, then);
  box->open();
}

void Documents::offer_to_drop_export(const std::function<void()>& then) {
  QMessageBox* box =
      make_question(&window_, "exporting", "An export is under way. If you quit now, it leaves no file.");
  add_answer(box, "Quit anyway", QMessageBox::DestructiveRole, then);
  box->setDefaultButton(QMessageBox::Cancel);
  box->open();
}

void Documents::present(const QString& monitor) {
  const Workspace& workspace = window_.workspace();
  if (const LessonPlayer* lesson_player = workspace.lesson_player()) {
    return start_presenter(
        {qt(lesson_player->lesson().location), "--page", QString::number(lesson_player->page() + 1)},
        monitor);
  }
  if (workspace.job() == nullptr) return start_presenter({}, monitor);
  if (!copies_) copies_.emplace();
  const QString copy = copies_->filePath("presented.kstep");
  window_.execute({"export", "workspace", copy.toStdString()});
  after_copying_ = [=, this] { start_presenter({copy, "--copy", "yes"}, monitor); };
}

void Documents::start_presenter(QStringList arguments, const QString& monitor) {
  window_.execute({"pause"});
  if (QApplication::screens().size() > 1) arguments << "--monitor" << monitor;
  if (const Job* job = window_.workspace().job())
    arguments << "--backend" << qt(name_of(job->options.device.kind, kBackendNames));
  const bool started =
      QProcess::startDetached(QApplication::applicationDirPath() + "/kstep-presenter", arguments);
  window_.execute({"say", started ? "Presenting a copy. Ctrl+Q there comes back"
                                  : "The presenter could not be started. Build it with ./run"});
}

void Documents::refresh() {
  const Workspace& workspace = window_.workspace();
  if (after_copying_ && !workspace.save_manager().worker().busy() && !workspace.loading()) {
    const std::function<void()> then = std::exchange(after_copying_, {});
    if (!workspace.problem()) then();
  }
  if (after_saving_ && !workspace.save_manager().worker().busy() && !workspace.loading()) {
    const std::function<void()> then = std::exchange(after_saving_, {});
    if (!workspace.unsaved()) then();
  }
  const std::string needy = workspace.wants_data_for();
  if (!needy.empty() &&
      std::exchange(asked_at_, workspace.settings_revision()) != workspace.settings_revision())
    ask_for_data(needy);
}

void Documents::ask_for_data(const std::string& workspace_path) {
  const QString message = sentence(window_.workspace().problem().value().message);
  QMessageBox* box =
      make_question(&window_, "data-wanted",
                    message.section(" Find that file", 0, 0) + "\n\nWhere is the file as it was then?");
  box->setDefaultButton(add_answer(box, "Find it…", QMessageBox::AcceptRole, [this, workspace_path] {
    ask_what_to_read(&window_, "Find the workspace's data", QFileInfo(qt(workspace_path)).path(),
                     "All files (*)", [this, workspace_path](const std::string& path) {
                       window_.execute_now({"open", workspace_path, "--data", path});
                     });
  }));
  box->open();
}

QString Documents::title() const {
  const Workspace& workspace = window_.workspace();
  const std::string& path = workspace.save_manager().path();
  QString name = path.empty() ? qt(workspace.job()->data().table().name) : QFileInfo(qt(path)).fileName();
  return name.replace("[*]", "[*][*]") + "[*] – kstep";  // Qt puts a star there while there is unsaved work
}

}  // namespace kstep
