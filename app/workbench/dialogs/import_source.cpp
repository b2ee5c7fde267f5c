// The part of the import dialog that says how the file is read: its syntax, and its sheet or array.
#include <QComboBox>
#include <QLineEdit>

#include "app/workbench/dialogs/import_dialog.h"
#include "engine/base/errors.h"
#include "engine/base/text.h"

namespace kstep {

void ImportDialog::add_source_fields(QFormLayout* form) {
  Source& source = options_.source;
  form_ = form;
  const auto add = [&](Setting setting, QWidget* field) {
    source_fields_[setting] = add_field(form, setting, field);
  };
  // Each item's value is its title in lower case, or nothing for the first.
  const auto add_choice = [&](const char* name, Setting setting, std::string& value,
                              const QStringList& titles) {
    QComboBox* combo = make_combo(name, titles, [this, &value, titles](int item) {
      value = item == 0 ? "" : titles[item].toLower().remove("line ").toStdString();
      read(nullptr);
    });
    combo->setCurrentIndex(std::max({0, combo->findText(qt(value), Qt::MatchFixedString),
                                     combo->findText("Line " + qt(value), Qt::MatchFixedString)}));
    add(setting, combo);
  };
  add_choice("import-delimiter", Setting::delimiter, source.delimiter,
             {"Detect", "Comma", "Semicolon", "Tab", "Space", "|"});
  add_choice("import-decimal", Setting::decimal, source.decimal, {"Detect", "Point", "Comma"});
  QStringList headers{"Detect", "Yes", "No"};
  for (int line = 1; line <= 40; ++line) headers.append(QString("Line %1").arg(line));
  add_choice("import-header", Setting::header, source.header, headers);

  missing_ = make_edit("import-missing", [this](const std::string& text) {
    options_.source.missing = text.empty() ? std::vector<std::string>() : split(text, ' ');
    read(nullptr);
  });
  missing_->setText(qt(join(source.missing, " ")));
  missing_->setPlaceholderText("such as -999");
  missing_->setToolTip("Further spellings of a missing value, with spaces between");
  add(Setting::missing, missing_);

  variable_ = make_combo("import-variable", {"Detect"}, [this](int item) {
    options_.source.variable = variable_names_[item];
    chosen_.reset();  // the columns of two arrays have the same names, and nothing else in common
    read(nullptr);
  });
  add(Setting::variable, variable_);
  show_field(form, variable_, false);
}

void ImportDialog::list_choices() {
  choice_lister_.submit([this, location = options_.source.location](const Worker::Context& context) {
    try {
      context.reply([this, choices = choices_for(location, context.progress)] { offer(choices); });
    } catch (const Error&) {
      return;  // reading the table meets the same fault, and reports it
    }
  });
}

// A setting that was given keeps its field even if it has no meaning, so that it can be taken back.
void ImportDialog::offer(const SourceChoices& choices) {
  const Source& source = options_.source;
  for (const auto& [setting, field] : source_fields_)
    show_field(form_, field, source.gives(setting) || std::ranges::count(choices.unused, setting) == 0);
  std::ranges::copy(choices.variables, std::back_inserter(variable_names_));
  const auto given = std::ranges::find(variable_names_, source.variable) - variable_names_.begin();
  if (given == std::ssize(variable_names_)) variable_names_.push_back(source.variable);
  QStringList titles = qt(variable_names_);
  titles[0] = "Detect";
  show_items(variable_, titles, static_cast<int>(given));
}

}  // namespace kstep
