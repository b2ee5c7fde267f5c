// Small factories for the widgets that the panels share.
#include "app/workbench/widgets/widgets.h"

#include <QComboBox>
#include <QFileDialog>
#include <QFormLayout>
#include <QHeaderView>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QSpinBox>
#include <QStyledItemDelegate>
#include <QTableView>
#include <QTreeView>

#include "engine/base/text.h"

namespace kstep {
namespace {

QFileDialog* make_chooser(QWidget* owner, const QString& title, const QString& path, const QString& filter,
                          const PathChosen& chosen) {
  auto* dialog = new QFileDialog(owner, title, path, filter);
  dialog->setObjectName("chooser");
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  QObject::connect(dialog, &QFileDialog::fileSelected, owner,
                   [chosen](const QString& file) { chosen(file.toStdString()); });
  // Where the desktop has no dialog of its own, Qt's comes small, and cuts sizes and dates short.
  if (const auto* files = dialog->findChild<QTreeView*>()) {
    files->header()->setStretchLastSection(false);
    files->header()->setSectionResizeMode(QHeaderView::ResizeToContents);
    files->header()->setSectionResizeMode(0, QHeaderView::Stretch);
    dialog->resize(QSize(860, 520).boundedTo(owner->size()));
  }
  return dialog;
}

}  // namespace

QStringList qt(const std::vector<std::string>& texts) {
  QStringList list;
  for (const std::string& text : texts) list.append(qt(text));
  return list;
}

QString sentence(const std::string& message) { return qt(capitalised(as_fields(message))); }

QLabel* make_label(const QString& text, const char* role) {
  auto* label = new QLabel;
  label->setTextFormat(Qt::PlainText);
  label->setText(text);
  label->setWordWrap(true);
  label->setIndent(0);
  label->setProperty("role", role);
  return label;
}

QFormLayout* make_form(QWidget* owner) {
  auto* form = new QFormLayout(owner);
  form->setContentsMargins(0, 0, 0, 0);
  form->setHorizontalSpacing(8);
  form->setVerticalSpacing(5);
  form->setFieldGrowthPolicy(QFormLayout::AllNonFixedFieldsGrow);
  return form;
}

QWidget* add_field(QFormLayout* form, const QString& label, QWidget* field) {
  QLabel* name = make_label(label, "quiet");
  name->setWordWrap(false);
  name->setMinimumSize(72, 26);
  field->setAccessibleName(label);
  form->addRow(name, field);
  return field;
}

QWidget* add_field(QFormLayout* form, Setting setting, QWidget* field) {
  return add_field(form, field_label(setting), field);
}

void show_field(QFormLayout* form, QWidget* field, bool shown) { form->setRowVisible(field, shown); }

// A click does not take the keyboard, so that Space and the arrows go on stepping.
QComboBox* make_combo(const char* name, const QStringList& items, const std::function<void(int)>& chosen) {
  auto* combo = new QComboBox;
  combo->setObjectName(name);
  combo->addItems(items);
  combo->setFocusPolicy(Qt::TabFocus);
  combo->setItemDelegate(new QStyledItemDelegate(combo));
  combo->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
  combo->setMaxVisibleItems(20);
  QObject::connect(combo, &QComboBox::activated, chosen);
  return combo;
}

QSpinBox* make_spin(const char* name, int least, int most, const std::function<void(int)>& changed) {
  auto* spin = new QSpinBox;
  spin->setObjectName(name);
  spin->setRange(least, most);
  spin->setKeyboardTracking(false);
  spin->setFocusPolicy(Qt::StrongFocus);
  spin->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
  QObject::connect(spin, &QSpinBox::valueChanged, changed);
  return spin;
}

QLineEdit* make_edit(const char* name, const std::function<void(const std::string&)>& edited) {
  auto* edit = new QLineEdit;
  edit->setObjectName(name);
  QObject::connect(edit, &QLineEdit::editingFinished, [edit, edited] {
    if (!edit->isModified()) return;
    edit->setModified(false);
    edited(edit->text().trimmed().toStdString());
  });
  return edit;
}

QPushButton* make_button(const char* name, const QString& text, const std::function<void()>& clicked) {
  auto* button = new QPushButton(text);
  button->setObjectName(name);
  button->setFocusPolicy(Qt::TabFocus);
  button->setAutoDefault(false);
  if (clicked) QObject::connect(button, &QPushButton::clicked, clicked);
  return button;
}

void ask_what_to_read(QWidget* owner, const QString& title, const QString& path, const QString& filter,
                      const PathChosen& chosen) {
  QFileDialog* dialog = make_chooser(owner, title, path, filter, chosen);
  dialog->setFileMode(QFileDialog::ExistingFile);
  dialog->open();
}

QDialog* ask_where_to_write(QWidget* owner, const QString& title, const QString& path, const QString& filter,
                            const PathChosen& chosen) {
  QFileDialog* dialog = make_chooser(owner, title, path, filter, chosen);
  dialog->setAcceptMode(QFileDialog::AcceptSave);
  const auto use_ending = [dialog](const QString& of) {
    dialog->setDefaultSuffix(of.section("*.", 1, 1).section(')', 0, 0));
  };
  use_ending(filter);
  QObject::connect(dialog, &QFileDialog::filterSelected, use_ending);
  dialog->open();
  return dialog;
}

void show_value(QSpinBox* spin, int value) {
  const QSignalBlocker quiet(spin);
  if (spin->value() != value) spin->setValue(value);
}

void show_items(QComboBox* combo, const QStringList& items, int current) {
  combo->clear();
  combo->addItems(items);
  combo->setCurrentIndex(current);
}

QTableView* make_table(const char* name, QAbstractItemModel* model) {
  auto* table = new QTableView;
  table->setObjectName(name);
  model->setParent(table);
  table->setModel(model);
  table->setShowGrid(false);
  table->setWordWrap(false);
  table->setSelectionMode(QAbstractItemView::NoSelection);
  table->setFocusPolicy(Qt::TabFocus);
  table->setTabKeyNavigation(false);
  table->setHorizontalScrollMode(QAbstractItemView::ScrollPerPixel);
  table->verticalHeader()->hide();
  table->verticalHeader()->setDefaultSectionSize(24);
  table->horizontalHeader()->setResizeContentsPrecision(32);
  table->horizontalHeader()->setMaximumSectionSize(180);
  table->horizontalHeader()->setHighlightSections(false);
  return table;
}

void on_choice(QAbstractItemView* view, const std::function<void(size_t, size_t)>& chosen) {
  for (const auto signal : {&QAbstractItemView::clicked, &QAbstractItemView::activated}) {
    QObject::connect(view, signal, [chosen](const QModelIndex& index) {
      chosen(static_cast<size_t>(index.row()), static_cast<size_t>(index.column()));
    });
  }
}

void fit_height(QTableView* table, int least_rows) {
  const int rows = table->model()->rowCount();
  const bool scrolls = table->horizontalHeader()->length() > table->width();
  const int rest = table->horizontalHeader()->sizeHint().height() + (scrolls ? 12 : 2);
  table->setMinimumHeight(rest + table->verticalHeader()->defaultSectionSize() * std::min(rows, least_rows));
  table->setMaximumHeight(rest + table->verticalHeader()->defaultSectionSize() * rows);
}

void fit_columns(QTableView* table) {
  // A stretched column would take up all of the spare room before it is measured.
  table->horizontalHeader()->setSectionResizeMode(QHeaderView::Interactive);
  table->resizeColumnsToContents();
  const int count = table->model()->columnCount();
  if (count == 0) return;
  // If the table must be scrolled anyway, each column gets a little padding. Room is kept for a vertical
  // scroll bar.
  const int spare = table->width() - table->horizontalHeader()->length();
  const int extra = spare < 0 ? 6 : std::clamp((spare - 12) / count, 0, 16);
  for (int column = 0; column < count; ++column)
    table->setColumnWidth(column, table->columnWidth(column) + extra);
}

}  // namespace kstep
