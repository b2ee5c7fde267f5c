// The workbench's questions about workspace files.
#include "app/workbench/documents.h"

#include <QFileInfo>
#include <QMessageBox>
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

void Documents::after_saves(const Callback& saved, const Callback& not_saved) {
  after_saves_.emplace_back(
      [this, saved, not_saved, interruptions = window_.workspace().tasks().interruptions()] {
        const Workspace& workspace = window_.workspace();
        const bool failed =
            workspace.notifications().problem() || workspace.tasks().interruptions() != interruptions;
        if (const Callback& then = failed ? not_saved : saved) then();
      });
}

void Documents::save(bool rename, const Callback& saved, const Callback& not_saved) {
  const Workspace& workspace = window_.workspace();
  if (workspace.job() == nullptr) return;
  // A name from the dialog has been confirmed there, if its file exists.
  const auto save_to = [=, this](const std::string& path, bool overwrite) {
    window_.execute(cmd::Save{path, overwrite});
    after_saves(saved, not_saved);
  };
  const std::string& path = workspace.document().path();
  if (!rename && !path.empty()) return save_to(path, false);
  QDialog* chooser = ask_where_to_write(
      &window_, "Save the workspace",
      qt(path.empty() ? workspace.job()->data().table().name + ".kstep" : path), "Workspaces (*.kstep)",
      [save_to](const std::string& chosen) { save_to(chosen, true); });
  if (not_saved) QObject::connect(chooser, &QDialog::rejected, &window_, not_saved);
}

void Documents::offer_to_save(const Callback& proceed, const Callback& stay) {
  if (window_.workspace().tasks().busy(TaskKind::save))
    return after_saves([=, this] { offer_to_save(proceed, stay); }, stay);
  if (!window_.workspace().document().needs_save_prompt()) return proceed();
  QMessageBox* box = make_question(&window_, "unsaved", kSaveQuestion);
  box->setDefaultButton(
      add_answer(box, "Save", QMessageBox::AcceptRole, [=, this] { save(false, proceed, stay); }));
  add_answer(box, "Don't save", QMessageBox::DestructiveRole, proceed);
  QObject::connect(box, &QDialog::finished, &window_, [box, stay] {
    const bool cancelled =
        box->clickedButton() == nullptr || box->clickedButton() == box->button(QMessageBox::Cancel);
    if (cancelled && stay) stay();
  });
  box->open();
}

void Documents::offer_to_drop_export(const std::function<void()>& then) {
  QMessageBox* box =
      make_question(&window_, "exporting", "An export is under way. If you quit now, it leaves no file.");
  add_answer(box, "Quit anyway", QMessageBox::DestructiveRole, then);
  box->setDefaultButton(QMessageBox::Cancel);
  box->open();
}

void Documents::refresh() {
  const Workspace& workspace = window_.workspace();
  if (!workspace.tasks().busy(TaskKind::save)) {
    for (const Callback& then : std::exchange(after_saves_, {})) then();
  }
  const Notifications& notifications = workspace.notifications();
  if (std::exchange(seen_questions_, notifications.question_count()) != notifications.question_count() &&
      notifications.question())
    offer_to_save([this] { window_.execute(cmd::Answer{true}); },
                  [this] { window_.execute(cmd::Answer{false}); });
  if (std::exchange(seen_problems_, notifications.problem_count()) == notifications.problem_count()) return;
  if (const std::optional<DataNotFound> missing = notifications.problem_as<DataNotFound>())
    ask_for_data(*missing);
  if (const std::optional<FileChanged> changed = notifications.problem_as<FileChanged>())
    ask_about_change(*changed);
}

void Documents::ask_about_change(const FileChanged& changed) {
  QMessageBox* box = make_question(
      &window_, "changed",
      QFileInfo(qt(changed.path)).fileName() +
          " has been changed by another window or program. Saving over it would lose that change.");
  box->setDefaultButton(add_answer(box, "Save as…", QMessageBox::AcceptRole, [this] { save(true); }));
  add_answer(box, "Replace it", QMessageBox::DestructiveRole, [this, path = changed.path] {
    window_.execute(cmd::Save{path, true});
  });
  box->open();
}

void Documents::ask_for_data(const DataNotFound& missing) {
  const std::string& workspace_path = missing.workspace_path;
  QMessageBox* box = make_question(&window_, "data-wanted",
                                   sentence(missing.cause) + "\n\nWhere is the file as it was then?");
  box->setDefaultButton(add_answer(box, "Find it…", QMessageBox::AcceptRole, [this, workspace_path] {
    ask_what_to_read(&window_, "Find the workspace's data", QFileInfo(qt(workspace_path)).path(),
                     "All files (*)", [this, workspace_path](const std::string& path) {
                       window_.execute(cmd::Open{.location = workspace_path, .data_path = path});
                     });
  }));
  box->open();
}

QString Documents::title() const {
  const Workspace& workspace = window_.workspace();
  const std::string& path = workspace.document().path();
  QString name = path.empty() ? qt(workspace.job()->data().table().name) : QFileInfo(qt(path)).fileName();
  return name.replace("[*]", "[*][*]") + "[*] – kstep";  // Qt puts a star there while there is unsaved work
}

}  // namespace kstep
