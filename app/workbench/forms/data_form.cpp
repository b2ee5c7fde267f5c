// The form for the data: its source, its scale, the axes, and known classes.
#include <QComboBox>
#include <QFormLayout>
#include <QLabel>
#include <QMenu>
#include <QPushButton>

#include "app/workbench/widgets/panel.h"
#include "app/workbench/widgets/preparation_fields.h"
#include "app/workspace/workspace.h"
#include "engine/analysis/classes.h"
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
  DataForm(Issue issue, QMenu* sources, const std::function<void()>& choose_columns)
      : issue_(std::move(issue)), source_(new MenuCombo(sources)) {
    columns_ = make_button("columns", "", choose_columns);
    columns_->setProperty("role", "field");

    form_->addRow(make_label("Data", "heading"));
    add_field(form_, "Source", source_);
    add_field(form_, Setting::columns, columns_);
    add_field(form_, Setting::scale, scale_);
    add_field(form_, "x axis", x_);
    add_field(form_, "y axis", y_);
    add_field(form_, "Truth", truth_);
    add_field(form_, "Colour by", colour_);
    for (int row = 2; row < form_->rowCount(); ++row) form_->setRowVisible(row, false);  // until data is open
    const auto set = [this](const OptionValues& values) { issue_(cmd::Set{values}); };
    preparation_.emplace(add_advanced(form_, "data-advanced"), "", set, choose_columns);
  }

  void refresh(const Workspace& workspace) override {
    const View& view = workspace.view();
    if (!changes_.since_last(
            {workspace.settings_revision(), view.main_pane().plane.get(), view.truth, view.colouring}))
      return;
    const Dataset& dataset = workspace.job()->data();
    const Table& table = dataset.table();
    show_items(source_, {qt(table.name)}, 0);
    show_field(form_, columns_, true);
    show_field(form_, scale_, true);
    columns_->setText(QString("%1 of %2…").arg(dataset.d()).arg(table.columns.size()));
    scale_->setCurrentIndex(static_cast<int>(dataset.scale().kind));
    preparation_->show(workspace.job()->options.where, dataset.view().transforms, dataset.view().unit_rows);

    names_ = dataset.column_names();
    const QStringList axes = qt(names_);
    const auto show_axis = [&](QComboBox* combo, const Axis& axis, const char* component) {
      show_items(combo, dataset.d() > 2 ? axes + QStringList{component} : axes,
                 axis.column >= 0 ? axis.column : static_cast<int>(dataset.d()));
      show_field(form_, combo, dataset.d() > 1);
    };
    show_axis(x_, view.main_pane().plane->x, "PC 1 (principal)");
    show_axis(y_, view.main_pane().plane->y, "PC 2 (principal)");
    shown_ = {view.main_pane().plane->x.column, view.main_pane().plane->y.column};

    classes_.clear();
    QStringList truths{"None"};
    int chosen = 0;
    for (size_t i = 0; i < table.columns.size(); ++i) {
      if (!holds_classes(table, i)) continue;
      if (view.truth == i) chosen = static_cast<int>(truths.size());
      classes_.push_back(table.columns[i].name);
      truths.append(qt(table.columns[i].name));
    }
    show_items(truth_, truths, chosen);
    show_field(form_, truth_, !classes_.empty());
    QStringList colourings{"Cluster", "Just changed", "Uncertainty", "Distance", "Responsibility"};
    if (view.truth) colourings.append("Truth");
    show_items(colour_, colourings, static_cast<int>(view.colouring));
    show_field(form_, colour_, true);
  }

 private:
  // Choosing the column that the other axis shows swaps the two axes.
  void choose_axis(size_t axis, int column) {
    if (static_cast<size_t>(column) == names_.size()) {
      issue_(cmd::ShowPrincipalPlane{});
      return;
    }
    std::array<int, 2> next = shown_;
    int& other = next[1 - axis];
    if (other == column) other = shown_[axis];
    if (other < 0) other = column == 0 ? 1 : 0;
    next[axis] = column;
    issue_(
        cmd::ShowColumns{names_.at(static_cast<size_t>(next[0])), names_.at(static_cast<size_t>(next[1]))});
  }

  void choose_truth(int item) {
    issue_(item == 0 ? cmd::SetTruth{} : cmd::SetTruth{classes_.at(static_cast<size_t>(item - 1))});
  }

  Issue issue_;
  QComboBox* source_;
  Changes<std::tuple<uint64_t, const Plane*, std::optional<size_t>, Colouring>> changes_;
  std::vector<std::string> names_;
  std::vector<std::string> classes_;
  std::array<int, 2> shown_{};

  QFormLayout* form_ = make_form(this);
  QPushButton* columns_ = nullptr;
  std::optional<PreparationFields> preparation_;
  QComboBox* scale_ = make_combo("scale", qt(kScaleTitles), [this](int item) {
    issue_(cmd::Set{{{Setting::scale, name_of(item, kScaleNames)}}});
  });
  QComboBox* x_ = make_combo("x", {}, [this](int item) { choose_axis(0, item); });
  QComboBox* y_ = make_combo("y", {}, [this](int item) { choose_axis(1, item); });
  QComboBox* truth_ = make_combo("truth", {}, [this](int item) { choose_truth(item); });
  QComboBox* colour_ =
      make_combo("colour", {}, [this](int item) { issue_(cmd::ColourBy{static_cast<Colouring>(item)}); });
};

}  // namespace

Panel* make_data_form(const Issue& issue, QMenu* sources, const std::function<void()>& choose_columns) {
  return new DataForm(issue, sources, choose_columns);
}

}  // namespace kstep
