// The workbench's window: the canvas, with forms to its left, lists and details to its right, and a dock
// below.
#pragma once

#include <QMainWindow>
#include <QTimer>

#include "app/commands/script.h"
#include "app/workbench/documents.h"
#include "app/workbench/presenter_launcher.h"
#include "app/workbench/widgets/tabs.h"
#include "app/workspace/workspace.h"

class QSplitter;

namespace kstep {

class CanvasWidget;
class StatusBar;

class MainWindow : public QMainWindow {
 public:
  explicit MainWindow(Script script);
  ~MainWindow() override;

  void execute(const Command& command);
  void execute_text(const Words& words);
  void report(const MachineError& error);
  void open_manual();
  // Shows the import dialog, for a new file or, with no path, for the data that is open. A workspace needs
  // none.
  void import(const QString& path);
  void choose_file();
  void show_panels(bool shown);
  Dock& dock() const { return *dock_; }

  const Workspace& workspace() const { return workspace_; }
  Workspace& workspace() { return workspace_; }
  Documents& documents() { return documents_; }
  PresenterLauncher& presenter() { return presenter_; }
  bool panels_current() const { return !refresh_timer_.isActive(); }  // with the latest frame
  CanvasWidget& canvas_widget() const { return *canvas_; }

 protected:
  bool eventFilter(QObject* watched, QEvent* event) override;
  void closeEvent(QCloseEvent* event) override;
  void showEvent(QShowEvent* event) override;
  void dragEnterEvent(QDragEnterEvent* event) override;
  void dropEvent(QDropEvent* event) override;

 private:
  CommandSender issue();
  QWidget* make_forms();
  QWidget* make_middle();
  QWidget* make_right_side();
  void rename_cluster();
  bool takes_rename_key(const QEvent& event) const;
  void follow_workspace_in_tabs();
  void after_update();
  void refresh();

  Workspace workspace_;
  Documents documents_{*this};
  PresenterLauncher presenter_{*this};
  bool may_close_ = false;
  CanvasWidget* canvas_ = nullptr;
  std::vector<Panel*> panels_;
  QSplitter* splitter_ = nullptr;
  Tabs* tabs_ = nullptr;  // on the right
  Dock* dock_ = nullptr;
  ClusterList* clusters_ = nullptr;
  bool in_lesson_ = false;
  bool dock_was_open_ = false;  // before the lesson
  bool plots_objective_ = true;
  StatusBar* status_bar_ = nullptr;
  QLabel* finding_count_ = nullptr;
  Changes<std::shared_ptr<const Finding>> marked_finding_;
  Changes<uint64_t> watches_;
  Changes<bool> watch_troubles_;
  QTimer refresh_timer_;
  Stopwatch since_refresh_;
  std::optional<ThemeKind> theme_;
};

// export_dialog.cpp
void ask_for_export(MainWindow& window);

// menus.cpp
void build_menus(MainWindow& window);
// Open, samples and generators: the File menu's start, and all of the data form's.
void add_source_actions(QMenu* menu, MainWindow& window);

}  // namespace kstep
