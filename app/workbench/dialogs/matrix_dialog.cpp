// The dialog that asks for the columns of a scatter-plot matrix.
#include "app/workbench/dialogs/matrix_dialog.h"

#include <QBoxLayout>
#include <QDialog>
#include <QDialogButtonBox>
#include <QLabel>
#include <QListWidget>
#include <QPushButton>

#include "app/view/matrix.h"
#include "app/workbench/widgets/widgets.h"

namespace kstep {

void choose_matrix_columns(QWidget* owner, const std::vector<std::string>& names,
                           const std::vector<std::string>& ticked,
                           const std::function<void(std::vector<std::string>)>& chosen) {
  auto* dialog = new QDialog(owner);
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  dialog->setWindowTitle("Columns of the matrix");
  auto* list = new QListWidget;
  list->setObjectName("matrix-list");
  for (const std::string& name : names) {
    auto* item = new QListWidgetItem(qt(name), list);
    item->setCheckState(std::ranges::count(ticked, name) > 0 ? Qt::Checked : Qt::Unchecked);
  }
  const auto ticked_now = [list, names] {
    std::vector<std::string> now;
    for (size_t i = 0; i < names.size(); ++i) {
      if (list->item(static_cast<int>(i))->checkState() == Qt::Checked) now.push_back(names[i]);
    }
    return now;
  };
  auto* buttons = new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel);
  buttons->button(QDialogButtonBox::Ok)->setObjectName("matrix-ok");
  QObject::connect(list, &QListWidget::itemChanged, dialog, [=] {
    const size_t count = ticked_now().size();
    buttons->button(QDialogButtonBox::Ok)
        ->setEnabled(count >= kLeastMatrixColumns && count <= kMostMatrixColumns);
  });
  QObject::connect(buttons, &QDialogButtonBox::rejected, dialog, &QDialog::reject);
  QObject::connect(buttons, &QDialogButtonBox::accepted, dialog, [=] {
    chosen(ticked_now());
    dialog->accept();
  });
  auto* column = new QVBoxLayout(dialog);
  column->addWidget(
      make_label(QString("Tick %1 to %2 columns.").arg(kLeastMatrixColumns).arg(kMostMatrixColumns)));
  column->addWidget(list);
  column->addWidget(buttons);
  dialog->resize(320, 400);
  dialog->open();
}

}  // namespace kstep
