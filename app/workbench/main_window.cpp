// The workbench's window: lays out the panels and keeps them in step with the workspace.
#include "app/workbench/main_window.h"

#include <fmt/format.h>

#include <QAbstractSpinBox>
#include <QApplication>
#include <QComboBox>
#include <QDragEnterEvent>
#include <QLabel>
#include <QLineEdit>
#include <QMenu>
#include <QMimeData>
#include <QScreen>
#include <QScrollArea>
#include <QSplitter>
#include <QStatusBar>
#include <QTabBar>
#include <QTabWidget>
#include <QVBoxLayout>

#include "app/workbench/canvas_widget.h"
#include "app/workbench/dialogs/import_dialog.h"
#include "app/workbench/widgets/style.h"
#include "engine/base/text.h"

namespace kstep {
namespace {

constexpr int kFormsWidth = 276;
constexpr int kFindingsTab = 1;

QString dropped_file(const QMimeData* data) {
  return data->hasUrls() ? data->urls().value(0).toLocalFile() : QString();
}

}  // namespace

MainWindow::MainWindow(Script script)
    : workspace_([this] {
        QMetaObject::invokeMethod(
            this, [this] { canvas_->wake(); }, Qt::QueuedConnection);
      }) {
  workspace_.host().asks_questions = true;
  // The first command sets the theme, which the first frame should have already.
  if (!script.empty() && command_as<cmd::SetTheme, ViewCommand>(script.front().command) != nullptr)
    workspace_.execute(script.front().command);
  apply_theme(theme_of(*(theme_ = workspace_.view().theme)));
  setAcceptDrops(true);
  canvas_ = new CanvasWidget(workspace_, std::move(script), [this] { after_update(); });
  build_menus(*this);

  splitter_ = new QSplitter;
  splitter_->setHandleWidth(1);
  for (QWidget* part : {make_forms(), static_cast<QWidget*>(canvas_), make_tables()})
    splitter_->addWidget(part);
  splitter_->setCollapsible(1, false);
  splitter_->setStretchFactor(1, 1);
  setCentralWidget(splitter_);

  status_ = make_label("");
  status_->setObjectName("status");
  notice_ = make_label("");
  for (QLabel* label : {status_, notice_}) {
    label->setWordWrap(false);
    label->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    label->ensurePolished();
    label->setFixedHeight(label->fontMetrics().height());  // or a name in a taller script resizes the canvas
  }
  notice_->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
  statusBar()->addWidget(status_, 1);
  statusBar()->addWidget(notice_, 1);
  statusBar()->setSizeGripEnabled(false);

  resize(QSize(1500, 880).boundedTo(screen()->availableSize()));
  canvas_->setFocus();
  qApp->installEventFilter(this);
  refresh_timer_.setSingleShot(true);
  connect(&refresh_timer_, &QTimer::timeout, this, [this] { refresh(); });
}

// The canvas refers to the workspace, which goes before Qt would delete the children.
MainWindow::~MainWindow() { delete canvas_; }

Issue MainWindow::issue() {
  return {[this](const Command& command) { execute(command); },
          [this](const Words& words) { execute_text(words); }};
}

QWidget* MainWindow::make_forms() {
  auto* sources = new QMenu(this);
  add_source_actions(sources, *this);
  auto* forms = new QWidget;
  auto* column = new QVBoxLayout(forms);
  column->setContentsMargins(12, 0, 12, 10);
  for (Panel* panel : {make_data_form(issue(), sources, [this] { import({}); }), make_model_form(issue())}) {
    column->addWidget(panel);
    panels_.push_back(panel);
  }
  column->addStretch();
  auto* area = new QScrollArea;
  area->setWidget(forms);
  area->setWidgetResizable(true);
  area->setFrameShape(QFrame::NoFrame);
  area->setFocusPolicy(Qt::NoFocus);
  area->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  area->setMinimumWidth(240);
  return area;
}

QWidget* MainWindow::make_tables() {
  auto* tabs = new QTabWidget;
  tabs->setObjectName("tables");
  tabs->tabBar()->setFocusPolicy(Qt::TabFocus);
  connect(tabs, &QTabWidget::currentChanged, this, [this] { refresh_timer_.start(0); });
  for (const auto& [title, panel] : {std::pair{"Clusters", make_cluster_table(issue())},
                                     {"Findings", make_findings_panel(issue())},
                                     {"Events", make_events_panel(issue())},
                                     {"Stop", make_stop_panel(issue())},
                                     {"Runs", make_runs_panel(issue())},
                                     {"Profile", make_profile_table()},
                                     {"Choose k", make_sweep_panel(issue())},
                                     {"Check", make_check_panel(issue())}}) {
    tabs->addTab(panel, title);
    panels_.push_back(panel);
  }
  finding_count_ = make_label("", "warning");
  finding_count_->setFixedSize(9, 18);  // so that the tabs keep their width when it changes
  tabs->tabBar()->setTabButton(kFindingsTab, QTabBar::RightSide, finding_count_);
  tabs->setTabVisible(tabs->count() - 1, false);  // until there is a trace
  tabs->setUsesScrollButtons(false);
  return tabs_ = tabs;
}

// The canvas keeps most of the window. In a small one the tables start folded away, behind their handle.
void MainWindow::showEvent(QShowEvent* event) {
  if (event->spontaneous()) return;
  const int forms = kFormsWidth;
  const int tables = width() < 1100 ? 0 : std::min(360, width() / 4);
  splitter_->setSizes({forms, width() - forms - tables - 2, tables});
}

void MainWindow::closeEvent(QCloseEvent* event) {
  const Tasks& tasks = workspace_.tasks();
  if (may_close_ ||
      !(workspace_.document().needs_save_prompt() || tasks.exporting() || tasks.busy(TaskKind::save)))
    return;
  event->ignore();
  workspace_.player().pause();
  const auto see_to_work = [this] {
    documents_.offer_to_save([this] {
      may_close_ = true;
      close();
    });
  };
  tasks.exporting() ? documents_.offer_to_drop_export(see_to_work) : see_to_work();
}

void MainWindow::execute(const Command& command) {
  workspace_.execute(command);
  canvas_->wake();
}

void MainWindow::execute_text(const Words& words) {
  workspace_.execute_text(words);
  canvas_->wake();
}

void MainWindow::show_panels(bool shown) {
  for (int side : {0, 2}) splitter_->widget(side)->setVisible(shown);
  if (shown && splitter_->sizes()[2] == 0)
    splitter_->setSizes({kFormsWidth, width() - kFormsWidth - 300, 300});
}

void MainWindow::choose_file() {
  ask_what_to_read(this, "Open", {},
                   "Data, workspaces and lessons (*.kstep *.lesson *.csv *.tsv *.txt *.dat "
                   "*.data *.gz *.arff *.npy *.npz *.nc *.nc4);;All files (*)",
                   [this](const std::string& path) { import(qt(path)); });
}

void MainWindow::import(const QString& path) {
  if (path.endsWith(".jsonl")) return execute(cmd::OpenTrace{path.toStdString()});
  if (is_workspace_path(path.toStdString()) || is_lesson(path.toStdString()))
    return execute(cmd::Open{path.toStdString()});
  const Job* job = path.isEmpty() ? workspace_.job() : nullptr;
  if (path.isEmpty() && job == nullptr) return;
  const auto accepted = [this](const FitOptions& options, std::shared_ptr<const Table> table) {
    execute(cmd::Open{
        .location = options.source.location, .options = values_of(options), .table = std::move(table)});
  };
  (new ImportDialog(this, job != nullptr ? job->spelled_out() : FitOptions{{path.toStdString()}}, job,
                    theme_of(workspace_.view().theme), accepted))
      ->open();
}

void MainWindow::after_update() {
  if (const std::optional<int> status = canvas_->canvas()->script_runner().exit_status())
    QCoreApplication::exit(*status);
  // Repainting the panels costs more than a frame does. During fast playback they are refreshed once a
  // second, and otherwise when the frames pause, or after half a second.
  const bool racing = workspace_.player().playing() && workspace_.player().speed() > 4;
  if (!refresh_timer_.isActive() || (!racing && since_refresh_.elapsed_ms() < 500))
    refresh_timer_.start(racing ? 1000 : canvas_->canvas()->next_frame_in() == 0 ? 150 : 30);
}

void MainWindow::refresh() {
  since_refresh_ = {};
  if (theme_ != workspace_.view().theme) apply_theme(theme_of(*(theme_ = workspace_.view().theme)));
  refresh_status();
  documents_.refresh();
  if (workspace_.player().playing()) canvas_->update();  // so that the window is composed once for both
  const Job* job = workspace_.job();
  if (job == nullptr || workspace_.tasks().busy(TaskKind::load)) return;
  setWindowTitle(documents_.title());
  setWindowModified(workspace_.document().unsaved());
  const int check = tabs_->count() - 1;
  if (const bool traced = workspace_.player().run().diagnosis != nullptr;
      traced != tabs_->isTabVisible(check)) {
    tabs_->setTabVisible(check, traced);
    if (traced) tabs_->setCurrentIndex(check);
  }
  const Findings findings = workspace_.findings().list();
  finding_count_->setText(findings && !findings->empty() ? QString::number(findings->size()) : "");
  if (marked_finding_.since_last(workspace_.view().marked_finding) && workspace_.view().marked_finding)
    tabs_->setCurrentIndex(kFindingsTab);
  for (Panel* panel : panels_) panel->refresh(workspace_);
}

void MainWindow::refresh_status() {
  const std::optional<Problem>& problem = workspace_.notifications().problem();
  notice_->setText(problem ? QString() : qt(workspace_.notifications().notice()));
  canvas_->setAccessibleDescription(problem ? qt(as_fields(problem->message)) : QString());
  const Job* job = workspace_.job();
  if (job == nullptr) return;
  const Canvas& canvas = *canvas_->canvas();
  const char* const kinds[] = {"", "CUDA", "CPU", "Reference"};
  const BackendKind kind = job->working_backend();
  std::string text =
      fmt::format("{}  ·  {} ({}), {}", counted(job->data().n(), "row"), kinds[static_cast<size_t>(kind)],
                  kind == job->device().kind ? job->device().name : "the GPU failed", canvas.route().name());
  if (job->device().in_double && kind != BackendKind::reference) text += ", double precision";
  if (kind == BackendKind::cuda && !canvas.route().why_not.empty())
    text += " (" + canvas.route().why_not + ")";
  if (workspace_.player().pass_ms() > 0)
    text += fmt::format("  ·  step {} ms", rounded(workspace_.player().pass_ms(), 2));
  text += fmt::format("  ·  frame {} ms", rounded(canvas.frame_ms(), 2));
  status_->setText(qt(text));
}

// The stepping keys are the window's shortcuts, but a control that has the keyboard keeps those it needs.
bool MainWindow::eventFilter(QObject* watched, QEvent* event) {
  const bool is_spin = qobject_cast<QAbstractSpinBox*>(watched) != nullptr;
  if (event->type() == QEvent::Wheel && (is_spin || qobject_cast<QComboBox*>(watched) != nullptr)) {
    event->ignore();  // it scrolls the form; to change a setting by accident would start the run again
    return true;
  }
  if (event->type() == QEvent::MouseButtonRelease && is_spin)
    canvas_->setFocus();  // after a click on its arrows

  QWidget* focus = QApplication::focusWidget();
  if (watched != focus || focus == canvas_ || focus == nullptr || focus->window() != this) return false;
  if (event->type() != QEvent::ShortcutOverride && event->type() != QEvent::KeyRelease) return false;
  const int key = static_cast<QKeyEvent*>(event)->key();
  const bool is_number_field = is_spin || qobject_cast<QLineEdit*>(focus) != nullptr;
  if (event->type() == QEvent::KeyRelease) {
    if (is_number_field && (key == Qt::Key_Return || key == Qt::Key_Enter)) canvas_->setFocus();
    return false;
  }
  if (key == Qt::Key_Escape ||
      (is_number_field && (key == Qt::Key_Space || key == Qt::Key_PageDown || key == Qt::Key_PageUp))) {
    canvas_->setFocus();
    return true;  // unaccepted, so the shortcut fires
  }
  if (key == Qt::Key_Space || (key >= Qt::Key_Home && key <= Qt::Key_Down)) event->accept();
  return event->isAccepted();
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
  if (!dropped_file(event->mimeData()).isEmpty()) event->acceptProposedAction();
}

void MainWindow::dropEvent(QDropEvent* event) { import(dropped_file(event->mimeData())); }

}  // namespace kstep
