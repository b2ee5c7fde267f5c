// The fields for conditions, transforms and unit rows.
#include "app/workbench/widgets/preparation_fields.h"

#include <QCheckBox>
#include <QComboBox>
#include <QFormLayout>
#include <QLineEdit>

#include "engine/base/text.h"

namespace kstep {
namespace {

// In the order of TransformKind, and then the item for any other choice.
const QStringList kTransformTitles = {"None", "log of all", "log1p of all", "sqrt of all", "By column…"};
constexpr int kByColumn = 4;

// The field has semicolons between its conditions, and a backslash before a semicolon within one.
OptionValues conditions_in(const std::string& text) {
  OptionValues values = {{Setting::where, ""}};
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] == ';') {
      values.push_back({Setting::where, ""});
    } else {
      values.back().text += text[text.compare(i, 2, "\\;") == 0 ? ++i : i];
    }
  }
  for (OptionValue& value : values) value.text = std::string(trim(value.text));
  return values;
}

}  // namespace

PreparationFields::PreparationFields(QFormLayout* form, const std::string& prefix, const Set& set,
                                     const std::function<void()>& by_column)
    : where_(make_edit((prefix + "where").c_str(),
                       [set](const std::string& text) { set(conditions_in(text)); })),
      transform_(
          make_combo((prefix + "transform").c_str(), kTransformTitles,
                     [this, set, by_column](int item) {
                       if (item == kByColumn) {
                         transform_->setCurrentIndex(shown_transform_);
                         return by_column();
                       }
                       const Transform of_all{Transform::kEveryColumn, static_cast<TransformKind>(item)};
                       set({{Setting::transform, item == 0 ? "" : text_of(of_all)}});
                     })),
      unit_rows_(new QCheckBox("Scale to length 1")) {
  where_->setPlaceholderText("such as Year>=2010");
  where_->setProperty(kTakesWords, true);
  unit_rows_->setFocusPolicy(Qt::TabFocus);
  unit_rows_->setMinimumHeight(26);  // that of its label
  unit_rows_->setObjectName(qt(prefix + "unit-rows"));
  QObject::connect(unit_rows_, &QCheckBox::clicked, [set](bool on) {
    set({{Setting::unit_rows, on ? "on" : "off"}});
  });
  add_field(form, Setting::transform, transform_)->setToolTip("Applied before the columns are scaled");
  add_field(form, Setting::unit_rows, unit_rows_)
      ->setToolTip("Clusters the rows by their angle, as is usual for embeddings");
  add_field(form, Setting::where, where_)
      ->setToolTip("Fits only the rows that meet these conditions, with semicolons between them");
}

void PreparationFields::show(const std::vector<Condition>& where,
                             const std::vector<TransformKind>& transforms, bool unit_rows) {
  QStringList conditions;
  for (const Condition& condition : where) conditions.append(qt(text_of(condition)).replace(";", "\\;"));
  // A condition that was refused stays while the user is in the field, so that it can be corrected.
  if (!where_->hasFocus()) where_->setText(conditions.join("; "));
  const TransformKind first = transforms.empty() ? TransformKind::none : transforms.front();
  const bool are_alike = std::ranges::count(transforms, first) == std::ssize(transforms);
  shown_transform_ = are_alike ? static_cast<int>(first) : kByColumn;
  transform_->setCurrentIndex(shown_transform_);
  unit_rows_->setChecked(unit_rows);
}

}  // namespace kstep
