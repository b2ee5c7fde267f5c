// The fields for conditions, transforms and unit rows, which the import dialog and the Data form both have.
#pragma once

#include "app/workbench/widgets/widgets.h"

class QCheckBox;

namespace kstep {

class PreparationFields {
 public:
  using Set = std::function<void(const OptionValues&)>;

  // Adds the fields to `form`, with names that start with `prefix`. `set` gets the user's text, which may be
  // invalid. `by_column` is called when the user asks for a transform for each column.
  PreparationFields(QFormLayout* form, const std::string& prefix, const Set& set,
                    const std::function<void()>& by_column);
  PreparationFields(const PreparationFields&) = delete;
  PreparationFields& operator=(const PreparationFields&) = delete;

  // `transforms` has one for each fitted column, or none at all.
  void show(const std::vector<Condition>& where, const std::vector<TransformKind>& transforms,
            bool unit_rows);

 private:
  QLineEdit* where_;
  QComboBox* transform_;
  QCheckBox* unit_rows_;
  int shown_transform_ = 0;
};

}  // namespace kstep
