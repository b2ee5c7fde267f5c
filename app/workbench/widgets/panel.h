// The panels around the canvas. Each shows the workspace and answers with commands.
#pragma once

#include <QWidget>

#include <optional>
#include <utility>

#include "app/workbench/widgets/widgets.h"

class QMenu;

namespace kstep {

class Panel : public QWidget {
 public:
  // Called while data is open and nothing is loading and, for a tab, only while it is shown. Calls are spaced
  // out, so not every step gets one.
  virtual void refresh(const Workspace& workspace) = 0;
  // A few controls for the row of tabs, or null. It is called once, and they are shown with the panel.
  virtual QWidget* tools() { return nullptr; }
};

class ClusterList : public Panel {
 public:
  // Opens the selected cluster's name for editing.
  virtual void rename_selected() = 0;
};

// Notices when what a panel was filled from has changed, so that a form is not rewritten under the user's
// hands.
template <typename Key>
class Changes {
 public:
  bool since_last(const Key& key) { return std::exchange(last_, key) != key; }

 private:
  std::optional<Key> last_;
};

Panel* make_data_form(const CommandSender& issue, QMenu* sources,
                      const std::function<void()>& choose_columns);
Panel* make_view_form(const CommandSender& issue);
Panel* make_model_form(const CommandSender& issue);
ClusterList* make_cluster_list(const CommandSender& issue);
// It shows the selected cluster's details or the pinned point's, or else the notes about the data. On the
// first screen it says where to begin.
Panel* make_details(const CommandSender& issue, const std::function<void()>& rename,
                    const std::function<void()>& open_manual);
Panel* make_cluster_details(const CommandSender& issue, const std::function<void()>& rename);
Panel* make_point_details(const CommandSender& issue);
Panel* make_events_panel(const CommandSender& issue);
Panel* make_findings_panel(const CommandSender& issue);
Panel* make_optima_panel(const CommandSender& issue);
Panel* make_convergence_panel(const CommandSender& issue);
Panel* make_check_panel(const CommandSender& issue);
Panel* make_program_panel(const CommandSender& issue);
Panel* make_runs_panel(const CommandSender& issue);
Panel* make_rows_panel(const CommandSender& issue);
Panel* make_profile_panel(const CommandSender& issue);
Panel* make_classes_panel(const CommandSender& issue);
Panel* make_sweep_panel(const CommandSender& issue);

}  // namespace kstep
