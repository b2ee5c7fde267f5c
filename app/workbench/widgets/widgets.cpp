// Small factories for the widgets that the panels share.
#include "app/workbench/widgets/widgets.h"

#include <QComboBox>
#include <QFileDialog>
#include <QFormLayout>
#include <QHeaderView>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QScrollArea>
#include <QScrollBar>
#include <QSpinBox>
#include <QStyle>
#include <QStyledItemDelegate>
#include <QTableView>
#include <QTreeView>
#include <QVBoxLayout>

#include "app/scene/image_plot.h"
#include "app/workbench/widgets/grid_model.h"
#include "app/workspace/workspace.h"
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

// Where text wraps, a QScrollArea scrolls as soon as its content would prefer more height. In this wrapper it
// scrolls only when the content needs more.
class LeastHeight final : public QWidget {
 public:
  explicit LeastHeight(QWidget* content) : content_(content) {
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(0, 0, 0, 0);
    column->addWidget(content);
  }

  int heightForWidth(int width) const override { return content_->layout()->minimumHeightForWidth(width); }

 private:
  QWidget* content_;
};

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
  form->setVerticalSpacing(4);
  form->setFieldGrowthPolicy(QFormLayout::AllNonFixedFieldsGrow);
  return form;
}

QWidget* add_field(QFormLayout* form, const QString& label, QWidget* field) {
  QLabel* name = make_label(label, "quiet");
  name->setWordWrap(false);
  name->setMinimumSize(72, 26);
  if (!label.isEmpty()) field->setAccessibleName(label);
  form->addRow(name, field);
  return field;
}

QWidget* add_field(QFormLayout* form, Setting setting, QWidget* field) {
  return add_field(form, field_label(setting), field);
}

QFormLayout* add_advanced(QFormLayout* form, const char* name) {
  auto* content = new QWidget;
  QPushButton* fold = make_button(name, "Advanced", {});
  fold->setProperty("role", "fold");
  fold->setCheckable(true);
  fold->setIconSize({12, 12});
  form->addRow(fold);
  form->addRow(content);
  const auto unfold = [=](bool open) {
    const QPixmap down(":/icons/down.png");
    fold->setIcon(open ? down : down.transformed(QTransform().rotate(-90)));
    form->setRowVisible(content, open);
  };
  QObject::connect(fold, &QPushButton::toggled, content, unfold);
  unfold(false);
  return make_form(content);
}

void set_role(QWidget* widget, const char* role) {
  widget->setProperty("role", role);
  widget->style()->unpolish(widget);
  widget->style()->polish(widget);
  widget->update();
}

QWidget* make_scrolling(QWidget* content) {
  auto* area = new QScrollArea;
  area->setWidget(new LeastHeight(content));
  area->setWidgetResizable(true);
  area->setFrameShape(QFrame::NoFrame);
  area->setFocusPolicy(Qt::NoFocus);
  return area;
}

QPushButton* make_flat_button(const char* name, const QString& text, const std::function<void()>& clicked) {
  QPushButton* button = make_button(name, text, clicked);
  button->setProperty("role", "flat");
  return button;
}

QPushButton* make_close_button(const char* name, const std::function<void()>& clicked) {
  QPushButton* button = make_flat_button(name, "×", clicked);
  button->setAccessibleName("Close");
  button->setToolTip("Close (Esc)");
  return button;
}

QHBoxLayout* make_title_row(std::initializer_list<QWidget*> parts, QLabel* wide) {
  auto* row = new QHBoxLayout;
  row->setSpacing(6);
  for (QWidget* part : parts) row->addWidget(part, part == wide ? 1 : 0);
  wide->setMinimumWidth(40);  // or else one long word would widen the panel
  return row;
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
  if (auto* grid = dynamic_cast<GridModel*>(model)) {
    QObject::connect(table->horizontalHeader(), &QHeaderView::sectionClicked, table,
                     [table, grid](int column) {
                       grid->cycle_sorting(static_cast<size_t>(column));
                       const int with_arrow = table->horizontalHeader()->sectionSizeHint(column);
                       table->setColumnWidth(column, std::max(table->columnWidth(column), with_arrow));
                     });
  }
  return table;
}

void on_choice(QAbstractItemView* view, const std::function<void(size_t, size_t)>& chosen) {
  for (const auto signal : {&QAbstractItemView::clicked, &QAbstractItemView::activated}) {
    QObject::connect(view, signal, [chosen](const QModelIndex& index) {
      const auto* grid = dynamic_cast<const GridModel*>(index.model());
      chosen(grid != nullptr ? grid->source_row(index.row()) : static_cast<size_t>(index.row()),
             static_cast<size_t>(index.column()));
    });
  }
}

void scroll_to_row(QTableView* table, int row) {
  const int sideways = table->horizontalScrollBar()->value();
  table->scrollTo(table->model()->index(row, 0));
  table->horizontalScrollBar()->setValue(sideways);
}

void fit_height(QTableView* table, int least_rows) {
  const int rows = table->model()->rowCount();
  const bool scrolls = table->horizontalHeader()->length() > table->width();
  const int rest = table->horizontalHeader()->sizeHint().height() + (scrolls ? 12 : 2);
  table->setMinimumHeight(rest + table->verticalHeader()->defaultSectionSize() * std::min(rows, least_rows));
  table->setMaximumHeight(rest + table->verticalHeader()->length());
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

Theme shown_theme(const Workspace& workspace) {
  return *theme_for(workspace.view().theme, workspace.rasterizer().rendered());
}

void clear_layout(QLayout* layout) {
  while (const std::unique_ptr<QLayoutItem> item{layout->takeAt(0)}) {
    item->widget()->hide();
    item->widget()->setParent(nullptr);
    item->widget()->deleteLater();
  }
}

}  // namespace kstep
