// The part of the import dialog that says how the chosen columns are prepared: the truth, the transforms, the
// scale and the conditions.
#include <QComboBox>
#include <QLabel>
#include <QMenu>
#include <QTableView>

#include "app/workbench/dialogs/import_dialog.h"
#include "engine/analysis/classes.h"
#include "engine/base/errors.h"
#include "engine/formats/column_choice.h"

namespace kstep {
namespace {

// The table's own spelling of a column's name or number, or nothing if it has no such column.
std::string name_in(const Table& table, const std::string& column) {
  try {
    return table.columns[find_column(table, column)].name;
  } catch (const InputError&) {
    return "";
  }
}

}  // namespace

void ImportDialog::add_preparation(QFormLayout* form) {
  truth_ = make_combo("import-truth", {"None"}, [this](int item) {
    options_.truth = item == 0 ? "" : truth_->itemText(item).toStdString();
    if (chosen_) chosen_->erase(options_.truth);
    show_columns();
  });
  add_field(form, Setting::truth, truth_)->setToolTip("Known classes, to compare the clusters with");
  scale_ = make_combo("import-scale", qt(kScaleTitles), [this](int item) {
    options_.scale = static_cast<ScaleKind>(item);
    show_warnings();
  });
  scale_->setCurrentIndex(static_cast<int>(options_.scale.value_or(ScaleKind::none)));
  add_field(form, Setting::scale, scale_);
  const auto set = [this](const OptionValues& values) {
    try {
      FitOptions changed = options_;
      apply_options(changed, values);
      options_ = std::move(changed);
      if (values[0].setting == Setting::where) unread_condition_.clear();
    } catch (const InputError& error) {
      unread_condition_ = error.message();
    }
    show_columns();
  };
  preparation_.emplace(form, "import-", set, [this] {
    show_columns();
    warning_->setText("Click a cell under “transform” to choose one for that column.");
  });
  on_choice(columns_, [this](size_t column, size_t field) {
    if (field == kTransformField && is_chosen(column)) offer_transforms(column);
  });
}

// After a change of header, for example, the columns that the options name may be gone.
void ImportDialog::follow_names(const Table& table) {
  if (!options_.truth.empty()) options_.truth = name_in(table, options_.truth);
  for (Transform& transform : options_.transforms) {
    if (transform.column != Transform::kEveryColumn) transform.column = name_in(table, transform.column);
  }
  std::erase_if(options_.transforms, [](const Transform& transform) { return transform.column.empty(); });
  QStringList truths{"None"};
  int chosen = 0;
  for (size_t i = 0; i < table.columns.size(); ++i) {
    if (!holds_classes(table, i)) continue;
    if (table.columns[i].name == options_.truth) chosen = static_cast<int>(truths.size());
    truths.append(qt(table.columns[i].name));
  }
  if (chosen == 0) options_.truth.clear();
  show_items(truth_, truths, chosen);
}

TransformKind ImportDialog::transform_of(size_t column) const {
  TransformKind kind = TransformKind::none;
  for (const Transform& transform : options_.transforms) {
    if (transform.column == Transform::kEveryColumn ||
        transform.column == reading_.table->columns[column].name)
      kind = transform.kind;
  }
  return kind;
}

void ImportDialog::set_transform(const Transform& transform) {
  std::erase_if(options_.transforms, [&](const Transform& old) { return old.column == transform.column; });
  if (transform.kind != TransformKind::none || !options_.transforms.empty())
    options_.transforms.push_back(transform);
}

void ImportDialog::offer_transforms(size_t column) {
  auto* menu = new QMenu(this);
  menu->setObjectName("import-transforms");
  menu->setAttribute(Qt::WA_DeleteOnClose);
  for (size_t kind = 0; kind < kTransformNames.size(); ++kind) {
    const Transform transform{reading_.table->columns[column].name, static_cast<TransformKind>(kind)};
    menu->addAction(qt(kTransformNames[kind]), [this, transform] {
      set_transform(transform);
      show_columns();
    });
  }
  const QRect cell = columns_->visualRect(columns_model_->index(static_cast<int>(column), kTransformField));
  menu->popup(columns_->viewport()->mapToGlobal(cell.bottomLeft()));
}

}  // namespace kstep
