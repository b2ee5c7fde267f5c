// The workbench's window: lays out the panels and keeps them in step with the workspace.
#include "app/workbench/main_window.h"

#include <QApplication>
#include <QClipboard>
#include <QDragEnterEvent>
#include <QLabel>
#include <QMenu>
#include <QMimeData>
#include <QScreen>
#include <QSplitter>
#include <QTabBar>
#include <QVBoxLayout>

#include "app/workbench/canvas_widget.h"
#include "app/workbench/dialogs/import_dialog.h"
#include "app/workbench/manual/manual.h"
#include "app/workbench/status_bar.h"
#include "app/workbench/widgets/control_input.h"
#include "app/workbench/widgets/style.h"

namespace kstep {
namespace {

constexpr int kFormsWidth = 274;
constexpr int kLeastHeightWithDock = 800;  // in a lower window the dock starts folded away
constexpr int kLeastWidthWithRightSide = 1100;
constexpr int kConvergenceTab = 0;
constexpr int kProgramTab = 5;
enum RightTab { kClustersTab, kFindingsTab, kEventsTab, kRunsTab, kCheckTab };

int right_width(int window_width) { return std::clamp(window_width * 22 / 100, 326, 420); }

QSplitter* make_splitter(Qt::Orientation orientation, std::initializer_list<QWidget*> parts) {
  auto* splitter = new QSplitter(orientation);
  splitter->setHandleWidth(1);
  splitter->setChildrenCollapsible(false);
  for (QWidget* part : parts) splitter->addWidget(part);
  return splitter;
}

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
  workspace_.host().copy_text = [](const std::string& text) { QApplication::clipboard()->setText(qt(text)); };
  // The first command sets the theme, which the first frame should have already.
  if (!script.empty() && command_as<cmd::SetTheme, ViewCommand>(script.front().command) != nullptr)
    workspace_.execute(script.front().command);
  apply_theme(theme_of(*(theme_ = workspace_.view().theme)));
  setAcceptDrops(true);
  canvas_ = new CanvasWidget(workspace_, std::move(script), [this] { after_update(); });
  build_menus(*this);

  splitter_ = make_splitter(Qt::Horizontal, {make_forms(), make_middle(), make_right_side()});
  splitter_->setStretchFactor(1, 1);
  setCentralWidget(splitter_);

  setStatusBar(status_bar_ = new StatusBar);

  // What a window manager may add is not known until the window is shown.
  constexpr QSize kFrame(8, 44);
  const QSize room = screen()->availableSize() - kFrame;
  // Qt would keep room for the right side even while it is folded away.
  if (room.width() < kLeastWidthWithRightSide)
    splitter_->setMinimumWidth(kFormsWidth + canvas_->minimumWidth());
  resize(QSize(1600, 940).boundedTo(room));
  canvas_->setFocus();
  qApp->installEventFilter(new ControlInput(canvas_));
  qApp->installEventFilter(this);
  refresh_timer_.setSingleShot(true);
  connect(&refresh_timer_, &QTimer::timeout, this, [this] { refresh(); });
}

// The canvas refers to the workspace, which goes before Qt would delete the children.
MainWindow::~MainWindow() { delete canvas_; }

CommandSender MainWindow::issue() {
  return {[this](const Command& command) { execute(command); },
          [this](const Words& words) { execute_text(words); }, [this] { refresh_timer_.start(0); }};
}

QWidget* MainWindow::make_forms() {
  auto* sources = new QMenu(this);
  add_source_actions(sources, *this);
  auto* forms = new QWidget;
  auto* column = new QVBoxLayout(forms);
  column->setContentsMargins(12, 0, 12, 10);
  for (Panel* panel : {make_data_form(issue(), sources, [this] { import({}); }), make_model_form(issue()),
                       make_view_form(issue())}) {
    column->addWidget(panel);
    panels_.push_back(panel);
  }
  column->addStretch();
  QWidget* area = make_scrolling(forms);
  area->setObjectName("forms");
  area->setMinimumWidth(240);
  return area;
}

QWidget* MainWindow::make_middle() {
  dock_ = new Dock(issue().refresh);
  dock_->add("Convergence", make_convergence_panel(issue()));
  dock_->add("Rows", make_rows_panel(issue()));
  dock_->add("Profile", make_profile_panel(issue()));
  dock_->add("Classes", make_classes_panel(issue()));
  dock_->add("Choose k", make_sweep_panel(issue()));
  dock_->add("Program", make_program_panel(issue()));
  dock_->set_offered(kProgramTab, false);  // until one is started
  panels_.push_back(dock_);
  QSplitter* middle = make_splitter(Qt::Vertical, {canvas_, dock_});
  middle->setStretchFactor(0, 1);
  return middle;
}

QWidget* MainWindow::make_right_side() {
  tabs_ = new Tabs("tables", issue().refresh);
  tabs_->add("Clusters", clusters_ = make_cluster_list(issue()));
  tabs_->add("Findings", make_findings_panel(issue()));
  tabs_->add("Events", make_events_panel(issue()));
  tabs_->add("Runs", make_runs_panel(issue()));
  tabs_->add("Check", make_check_panel(issue()));
  finding_count_ = make_label("", "warning");
  finding_count_->setFixedSize(9, 18);  // so that the tabs keep their width when it changes
  tabs_->bar().setTabButton(kFindingsTab, QTabBar::RightSide, finding_count_);
  tabs_->set_offered(kCheckTab, false);  // until there is a trace
  Panel* details = make_details(
      issue(), [this] { rename_cluster(); }, [this] { open_manual(); });
  panels_.insert(panels_.end(), {details, tabs_});
  QSplitter* side = make_splitter(Qt::Vertical, {tabs_, details});
  // The other tabs need more of the height than the list of clusters does.
  const auto share_height = [side](int tab) {
    side->setSizes(tab == kClustersTab ? QList{4000, 6000} : QList{6400, 3600});
  };
  connect(&tabs_->bar(), &QTabBar::currentChanged, side, share_height);
  share_height(kClustersTab);
  return side;
}

// The canvas keeps most of the window. In a small one the dock starts folded away, and so does the right
// side.
void MainWindow::showEvent(QShowEvent* event) {
  if (event->spontaneous()) return;
  const int right = width() < kLeastWidthWithRightSide ? 0 : right_width(width());
  splitter_->setCollapsible(0, true);
  splitter_->setCollapsible(2, true);
  splitter_->setSizes({kFormsWidth, width() - kFormsWidth - right - 2, right});
  dock_->set_folded(height() < kLeastHeightWithDock);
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
  // Here the objective's plot is the dock's first tab, which may also have been folded away or left.
  if (const auto* show = command_as<cmd::ShowLayer, ViewCommand>(command);
      show != nullptr && show->layer == Layer::plot && show->change == cmd::Switch::toggle && !in_lesson_) {
    plots_objective_ = dock_->shows(kConvergenceTab);
    return execute(cmd::ShowLayer{Layer::plot, plots_objective_ ? cmd::Switch::off : cmd::Switch::on});
  }
  workspace_.execute(command);
  canvas_->wake();
}

void MainWindow::execute_text(const Words& words) {
  workspace_.execute_text(words);
  canvas_->wake();
}

void MainWindow::report(const MachineError& error) {
  workspace_.notifications().report(std::make_exception_ptr(error));
  canvas_->wake();
}

void MainWindow::open_manual() {
  try {
    show_manual(this);
  } catch (const MachineError& error) {
    report(error);
  }
}

void MainWindow::show_panels(bool shown) {
  for (QWidget* part : std::initializer_list<QWidget*>{splitter_->widget(0), splitter_->widget(2), dock_})
    part->setVisible(shown);
  if (shown && splitter_->sizes()[2] == 0)
    splitter_->setSizes({kFormsWidth, width() - kFormsWidth - right_width(width()), right_width(width())});
  refresh_timer_.start(0);
}

void MainWindow::rename_cluster() {
  tabs_->open(kClustersTab);
  clusters_->refresh(workspace_);
  clusters_->rename_selected();
}

void MainWindow::choose_file() {
  ask_what_to_read(this, "Open", {},
                   "Data, workspaces and lessons (*.kstep *.lesson *.csv *.tsv *.txt *.dat "
                   "*.data *.gz *.tab *.svm *.libsvm *.arff *.npy *.npz *.nc *.nc4 *.png *.jpg *.jpeg "
                   "*.parquet *.pq *.feather *.arrow *.xlsx *.xlsm *.xlsb *.xls *.ods);;All files (*)",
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
  const bool plays_fast = workspace_.player().playing() && workspace_.player().speed() > 4;
  if (!refresh_timer_.isActive() || (!plays_fast && since_refresh_.elapsed_ms() < 500))
    refresh_timer_.start(plays_fast ? 1000 : canvas_->canvas()->next_frame_in() == 0 ? 150 : 30);
}

void MainWindow::refresh() {
  since_refresh_ = {};
  if (theme_ != workspace_.view().theme) apply_theme(theme_of(*(theme_ = workspace_.view().theme)));
  status_bar_->refresh(workspace_, *canvas_->canvas());
  canvas_->describe_for_screen_readers();
  documents_.refresh();
  if (workspace_.player().playing()) canvas_->update();  // so that the window is composed once for both
  const Job* job = workspace_.job();
  if (job == nullptr || workspace_.tasks().busy(TaskKind::load)) return;
  setWindowTitle(documents_.title());
  const Document& document = workspace_.document();
  // Without a file, steps that are quickly taken again are not worth a star.
  setWindowModified(document.path().empty() ? document.needs_save_prompt() : document.unsaved());
  follow_workspace_in_tabs();
  for (Panel* panel : panels_) panel->refresh(workspace_);
}

void MainWindow::follow_workspace_in_tabs() {
  const View& view = workspace_.view();
  // A lesson has its page and its objective beside the plot, and needs the height.
  if (in_lesson_ != (view.slide != nullptr)) {
    in_lesson_ = !in_lesson_;
    if (in_lesson_) dock_was_open_ = !dock_->folded();
    dock_->set_folded(in_lesson_ || !dock_was_open_);
  }
  const bool plotted_objective = std::exchange(plots_objective_, view.shows(Layer::plot));
  if (plotted_objective != plots_objective_ && !in_lesson_) {
    if (plots_objective_) dock_->open(kConvergenceTab);
    if (!plots_objective_ && dock_->shows(kConvergenceTab)) dock_->set_folded(true);
  }
  if (const bool traced = workspace_.player().run().diagnosis != nullptr;
      traced != tabs_->bar().isTabVisible(kCheckTab)) {
    tabs_->set_offered(kCheckTab, traced);
    if (traced) tabs_->open(kCheckTab);
  }
  if (const Watch& watch = workspace_.watch(); watches_.since_last(watch.count())) {
    dock_->set_offered(kProgramTab, watch.can_restart());
    if (watch.can_restart()) dock_->bar().setCurrentIndex(kProgramTab);
  }
  // A dock that is folded away opens only when the output may explain a failure.
  if (const Watch& watch = workspace_.watch();
      watch_troubles_.since_last(watch.needs_attention()) && watch.needs_attention() && watch.can_restart())
    dock_->open(kProgramTab);
  const Findings findings = workspace_.findings().list();
  finding_count_->setText(findings && !findings->empty() ? QString::number(findings->size()) : "");
  if (marked_finding_.since_last(workspace_.view().marked_finding) && workspace_.view().marked_finding)
    tabs_->open(kFindingsTab);
}

// While a cluster is selected, F2 names it, and otherwise it opens the gallery of lessons.
bool MainWindow::takes_rename_key(const QEvent& event) const {
  if (event.type() != QEvent::ShortcutOverride && event.type() != QEvent::KeyPress) return false;
  const View& view = workspace_.view();
  return static_cast<const QKeyEvent&>(event).key() == Qt::Key_F2 && isActiveWindow() && view.selected &&
         !view.slide && !view.modal_layer() && !tabs_->visibleRegion().isEmpty();
}

bool MainWindow::eventFilter(QObject* watched, QEvent* event) {
  if (!watched->isWidgetType() || !takes_rename_key(*event)) return false;
  if (event->type() == QEvent::KeyPress) rename_cluster();
  event->accept();
  return true;
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
  if (!dropped_file(event->mimeData()).isEmpty()) event->acceptProposedAction();
}

void MainWindow::dropEvent(QDropEvent* event) { import(dropped_file(event->mimeData())); }

}  // namespace kstep
