// The part of the import dialog that shows findings about the chosen columns.
#include "app/workbench/dialogs/data_findings_box.h"

#include <QGridLayout>
#include <QLabel>
#include <QPushButton>

#include "app/workbench/widgets/widgets.h"
#include "engine/base/errors.h"
#include "engine/job/view_options.h"

namespace kstep {

DataFindingsBox::DataFindingsBox(Mailbox& mailbox, std::function<void(const RemedyAction&)> apply,
                                 std::function<void()> refused)
    : apply_(std::move(apply)), refused_(std::move(refused)), grid_(new QGridLayout(this)), worker_(mailbox) {
  grid_->setContentsMargins(0, 0, 0, 0);
  grid_->setColumnStretch(0, 1);
  hide();
}

void DataFindingsBox::examine(std::shared_ptr<const Table> table, FitOptions options) {
  worker_.cancel();
  show_findings({});
  if (!table) return;
  worker_.submit([this, table = std::move(table),
                  options = std::move(options)](const Worker::Context& context) {
    std::vector<Finding> findings;
    try {
      std::vector<std::string> notes;
      const FitView view = fit_view_for(options, *table, notes, context.progress);
      findings = findings_of(Dataset(point_set_of(table), view, context.progress, false), context.progress);
    } catch (const InputError& error) {
      return context.reply([this, message = error.message()] { show_refusal(message); });
    }
    context.reply([this, findings] { show_findings(findings); });
  });
}

void DataFindingsBox::show_refusal(const std::string& message) {
  QLabel* label = make_label(sentence(message), "warning");
  label->setObjectName("import-refusal");
  grid_->addWidget(label, 0, 0);
  show();
  refused_();
}

void DataFindingsBox::show_findings(const std::vector<Finding>& findings) {
  clear_layout(grid_);
  for (int row = 0; const Finding& finding : findings) {
    const std::string name = name_of(finding.kind, kFindingNames);
    QLabel* label = make_label(sentence(finding.message + " " + finding.remedy), "warning");
    label->setObjectName(qt("import-" + name));
    grid_->addWidget(label, row, 0);
    for (int column = 1; const RemedyAction& action : finding.actions) {
      grid_->addWidget(
          make_button(((column == 1 ? "import-remedy-" : "import-second-remedy-") + name).c_str(),
                      qt(action.title), [this, action] { apply_(action); }),
          row, column);
      ++column;
    }
    ++row;
  }
  setVisible(!findings.empty());
}

}  // namespace kstep
