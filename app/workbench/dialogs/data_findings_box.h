// The part of the import dialog that shows findings about the chosen columns, each with its remedy.
#pragma once

#include <QWidget>

#include "app/tasks/worker.h"
#include "engine/findings/findings.h"

class QGridLayout;

namespace kstep {

class DataFindingsBox final : public QWidget {
 public:
  // `apply` is called when the user takes a finding's action.
  DataFindingsBox(Mailbox& mailbox, std::function<void(const RemedyAction&)> apply);

  // Clears the box, and examines these columns in the background. With no table, it only clears.
  void examine(std::shared_ptr<const Table> table, FitView view);

 private:
  void show_findings(const std::vector<Finding>& findings);

  std::function<void(const RemedyAction&)> apply_;
  QGridLayout* grid_;
  Worker worker_;
};

}  // namespace kstep
