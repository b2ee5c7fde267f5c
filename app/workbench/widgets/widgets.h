// Small factories for the widgets that the panels share.
#pragma once

#include <QStringList>
#include <functional>
#include <string>

#include "app/commands/command.h"
#include "app/commands/words.h"
#include "app/scene/theme.h"
#include "app/workbench/widgets/field_labels.h"

class QComboBox;
class QDialog;
class QFormLayout;
class QHBoxLayout;
class QLabel;
class QLayout;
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
struct CommandSender {
  std::function<void(const Command&)> command;
  std::function<void(const Words&)>
      text;                       // for a command with the user's own text in it, which may be invalid
  std::function<void()> refresh;  // has the panels refreshed, when one has changed what it shows

  void operator()(const Command& given) const { command(given); }
};

inline QString qt(const std::string& text) { return QString::fromStdString(text); }
QStringList qt(const std::vector<std::string>& texts);

// A message as a sentence of its own, with the settings that it mentions worded by `as_fields`.
QString sentence(const std::string& message);

// Shows plain text, wrapped, whatever markup is in it. `role` is "heading", "title", "quiet", "warning" or
// empty.
QLabel* make_label(const QString& text, const char* role = "");
QFormLayout* make_form(QWidget* owner);
// Returns `field`, which is named after its label for screen readers.
QWidget* add_field(QFormLayout* form, const QString& label, QWidget* field);
// Labelled as messages name the setting.
QWidget* add_field(QFormLayout* form, Setting setting, QWidget* field);
// Adds a row that says "Advanced", and returns the form that a click on it unfolds, for the rare settings.
QFormLayout* add_advanced(QFormLayout* form, const char* name);
void show_field(QFormLayout* form, QWidget* field, bool shown);

// Changes the role by which the style sheet knows a widget.
void set_role(QWidget* widget, const char* role);
// Returns an area that `content` fills, and in which it scrolls if it needs more height.
QWidget* make_scrolling(QWidget* content);
// A button without a frame, which is lit while it is checked.
QPushButton* make_flat_button(const char* name, const QString& text, const std::function<void()>& clicked);
QPushButton* make_close_button(const char* name, const std::function<void()>& clicked);
// A row of widgets, of which `wide` takes the spare room, and wraps if there is too little.
QHBoxLayout* make_title_row(std::initializer_list<QWidget*> parts, QLabel* wide);
// Marks a field in which Space and Esc do not go to the canvas, as they do from a field for a number.
constexpr const char* kTakesWords = "takes-words";  // a property, to be set to true

// These call back when the user changes them, and not when the program does. The name is for tests.
QComboBox* make_combo(const char* name, const QStringList& items, const std::function<void(int)>& chosen);
QSpinBox* make_spin(const char* name, int least, int most, const std::function<void(int)>& changed);
QLineEdit* make_edit(const char* name, const std::function<void(const std::string&)>& edited);
QPushButton* make_button(const char* name, const QString& text, const std::function<void()>& clicked);
// These open a file dialog, which deletes itself. A name to write that has no ending is given the filter's.
using PathChosen = std::function<void(const std::string&)>;
void ask_what_to_read(QWidget* owner, const QString& title, const QString& path, const QString& filter,
                      const PathChosen& chosen);
QDialog* ask_where_to_write(QWidget* owner, const QString& title, const QString& path, const QString& filter,
                            const PathChosen& chosen);
void show_value(QSpinBox* spin, int value);
void show_items(QComboBox* combo, const QStringList& items, int current);

// With a GridModel, a click on a heading sorts by that column.
QTableView* make_table(const char* name, QAbstractItemModel* model);
// Calls back when a cell is clicked, or Enter is pressed on it. The row is numbered as before sorting.
void on_choice(QAbstractItemView* view, const std::function<void(size_t row, size_t column)>& chosen);
// Brings a row into view, and leaves the columns where they are.
void scroll_to_row(QTableView* table, int row);
// Keeps it from growing past its rows, and from shrinking below so many of them.
void fit_height(QTableView* table, int least_rows);
// Gives each column the width of its contents, and a part of the room that is left.
void fit_columns(QTableView* table);

// The view's theme. If the data is an image, each cluster has its centroid's colour.
Theme shown_theme(const Workspace& workspace);

// Takes all the widgets out of a layout. They are deleted later, since one of them may be handling a click.
void clear_layout(QLayout* layout);

}  // namespace kstep
