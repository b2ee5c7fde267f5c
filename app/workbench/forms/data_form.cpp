// The form for the data: its source, and which rows and columns are fitted in which units.
#include <QComboBox>
#include <QFormLayout>
#include <QLabel>
#include <QMenu>
#include <QPushButton>

#include "app/workbench/widgets/panel.h"
#include "app/workbench/widgets/preparation_fields.h"
#include "app/workspace/workspace.h"
#include "engine/base/text.h"

namespace kstep {
namespace {

// Looks like the other fields, and opens a menu.
class MenuCombo final : public QComboBox {
 public:
  explicit MenuCombo(QMenu* menu) : menu_(menu) {
    addItem("Open…");
    setFocusPolicy(Qt::TabFocus);
    setSizeAdjustPolicy(AdjustToMinimumContentsLengthWithIcon);
  }

  void showPopup() override {
    menu_->popup(mapToGlobal(rect().bottomLeft()));
    hidePopup();
  }

 private:
  QMenu* menu_;
};

class DataForm final : public Panel {
 public:
  DataForm(CommandSender issue, QMenu* sources, const std::function<void()>& choose_columns)
      : issue_(std::move(issue)), source_(new MenuCombo(sources)) {
    columns_ = make_button("columns", "", choose_columns);
    columns_->setProperty("role", "field");

    form_->addRow(make_label("Data", "heading"));
    add_field(form_, "Source", source_);
    add_field(form_, Setting::columns, columns_);
    add_field(form_, Setting::scale, scale_);
    for (int row = 2; row < form_->rowCount(); ++row) form_->setRowVisible(row, false);  // until data is open
    const auto set = [this](const OptionValues& values) { issue_(cmd::Set{values}); };
    preparation_.emplace(add_advanced(form_, "data-advanced"), "", set, choose_columns);
  }

  void refresh(const Workspace& workspace) override {
    if (!changes_.since_last(workspace.settings_revision())) return;
    const Dataset& dataset = workspace.job()->data();
    const Table& table = dataset.table();
    show_items(source_, {qt(table.name)}, 0);
    show_field(form_, columns_, true);
    show_field(form_, scale_, true);
    columns_->setText(QString("%1 of %2…").arg(dataset.d()).arg(table.columns.size()));
    scale_->setCurrentIndex(static_cast<int>(dataset.scale().kind));
    preparation_->show(workspace.job()->options.where, dataset.view().transforms, dataset.view().unit_rows);
  }

 private:
  CommandSender issue_;
  QComboBox* source_;
  Changes<uint64_t> changes_;

  QFormLayout* form_ = make_form(this);
  QPushButton* columns_ = nullptr;
  std::optional<PreparationFields> preparation_;
  QComboBox* scale_ = make_combo("scale", qt(kScaleTitles), [this](int item) {
    issue_(cmd::Set{{{Setting::scale, name_of(item, kScaleNames)}}});
  });
};

}  // namespace

Panel* make_data_form(const CommandSender& issue, QMenu* sources,
                      const std::function<void()>& choose_columns) {
  return new DataForm(issue, sources, choose_columns);
}

}  // namespace kstep
