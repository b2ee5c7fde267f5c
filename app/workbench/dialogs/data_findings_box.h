// The part of the import dialog that shows findings about the chosen columns, each with its remedy.
#pragma once

#include <QWidget>

#include "app/tasks/worker.h"
#include "engine/findings/findings.h"
#include "engine/job/fit_options.h"

class QGridLayout;

namespace kstep {

class DataFindingsBox final : public QWidget {
 public:
  // `apply` is called when the user takes a finding's action, and `refused` when the data cannot be fitted.
  DataFindingsBox(Mailbox& mailbox, std::function<void(const RemedyAction&)> apply,
                  std::function<void()> refused);

  // Clears the box, and examines these columns in the background. With no table, it only clears.
  void examine(std::shared_ptr<const Table> table, FitOptions options);

 private:
  void show_findings(const std::vector<Finding>& findings);
  void show_refusal(const std::string& message);

  std::function<void(const RemedyAction&)> apply_;
  std::function<void()> refused_;
  QGridLayout* grid_;
  Worker worker_;
};

}  // namespace kstep
