// Small makers of the widgets that the panels share.
#pragma once

#include <QStringList>
#include <functional>
#include <string>

#include "app/workspace/command.h"

class QComboBox;
class QFileDialog;
class QFormLayout;
class QLabel;
class QLineEdit;
class QPushButton;
class QSpinBox;
class QTableView;
class QAbstractItemModel;
class QAbstractItemView;
class QWidget;

namespace kstep {

class Workspace;

// How a panel asks for a change. It never touches the workspace itself.
using Issue = std::function<void(const Command&)>;

inline QString qt(const std::string& text) { return QString::fromStdString(text); }
inline const QStringList kScaleTitles = {"None", "Standardise", "Min to max"};  // in the order of ScaleKind

// A message as a sentence of its own.
QString sentence(const std::string& message);

// Shows plain text, wrapped, whatever markup is in it. `role` is "heading", "quiet", "warning" or empty.
QLabel* make_label(const QString& text, const char* role = "");
QFormLayout* make_form(QWidget* owner);
// Returns `field`, which is named after its label for screen readers.
QWidget* add_field(QFormLayout* form, const QString& label, QWidget* field);
void show_field(QFormLayout* form, QWidget* field, bool shown);

// These call back when the user changes them, and not when the program does. The name is for tests.
QComboBox* make_combo(const char* name, const QStringList& items, const std::function<void(int)>& chosen);
QSpinBox* make_spin(const char* name, int least, int most, const std::function<void(int)>& changed);
QLineEdit* make_edit(const char* name, const std::function<void(const std::string&)>& edited);
QPushButton* make_button(const char* name, const QString& text, const std::function<void()>& clicked);
// A file dialog that is still to be opened, and deletes itself.
QFileDialog* make_chooser(QWidget* owner, const QString& title, const QString& path, const QString& filter,
                          const std::function<void(const std::string&)>& chosen);
// Opens one for a file to write. A name with no ending takes that of the chosen filter.
void ask_where_to_write(QWidget* owner, const QString& title, const QString& path, const QString& filter,
                        const std::function<void(const std::string&)>& chosen);
void show_value(QSpinBox* spin, int value);
void show_items(QComboBox* combo, const QStringList& items, int current);

QTableView* make_table(const char* name, QAbstractItemModel* model);
// Calls back when a cell is clicked, or Enter is pressed on it.
void on_choice(QAbstractItemView* view, const std::function<void(size_t row, size_t column)>& chosen);
// Gives each column the width of its contents, and a share of the room that is left.
void fit_columns(QTableView* table);

}  // namespace kstep
