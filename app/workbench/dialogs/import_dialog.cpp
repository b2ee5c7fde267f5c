// The import dialog: how a file is read, what it holds, and which of its columns to fit.
#include "app/workbench/dialogs/import_dialog.h"

#include <fmt/format.h>

#include <QComboBox>
#include <QFileInfo>
#include <QFormLayout>
#include <QHBoxLayout>
#include <QHeaderView>
#include <QLabel>
#include <QLineEdit>
#include <QProgressBar>
#include <QPushButton>
#include <QTableView>

#include "app/commands/options.h"
#include "app/scene/ticks.h"
#include "engine/base/errors.h"
#include "engine/base/text.h"
#include "engine/formats/cell_text.h"
#include "engine/formats/column_choice.h"
#include "engine/job/data_notes.h"

namespace kstep {
namespace {

constexpr uint64_t kPreviewRows = 1000;
constexpr size_t kLongestPreviewCell = 200;  // characters

QHBoxLayout* row_of(std::initializer_list<QWidget*> widgets, QWidget* stretched) {
  auto* row = new QHBoxLayout;
  for (QWidget* widget : widgets) row->addWidget(widget, widget == stretched ? 1 : 0);
  return row;
}

std::string statistic_text(double value) {
  if (value != std::round(value) || std::abs(value) >= 1e15) return rounded(value, 4);
  return without_comma_if_year(to_resolution(value, 1), value);
}

QString kind_text(const Column& column) {
  if (column.kind == ColumnKind::number) return column.fault.empty() ? "numbers" : "numbers, with a fault";
  if (!column.levels.empty()) return qt("text, " + counted(column.levels.size(), "value"));
  return column.kind == ColumnKind::text ? "text" : column.kind == ColumnKind::empty ? "empty" : "row labels";
}

}  // namespace

ImportDialog::ImportDialog(QWidget* parent, FitOptions options, const Job* open, const Theme& theme,
                           Accept accept)
    : QDialog(parent),
      options_(std::move(options)),
      theme_(theme),
      accept_(std::move(accept)),
      mailbox_(
          [this] {
            QMetaObject::invokeMethod(
                this, [this] { mailbox_.deliver(); }, Qt::QueuedConnection);
          },
          [this](const std::exception_ptr& failure) { fail(failure); }),
      worker_(mailbox_),
      choice_lister_(mailbox_),
      findings_(
          mailbox_, [this](const RemedyAction& action) { apply_remedy(action); },
          [this] { open_->setEnabled(false); }) {
  setObjectName("import");
  setAttribute(Qt::WA_DeleteOnClose);
  setWindowTitle("Import " + QFileInfo(qt(options_.source.location)).fileName());
  if (open != nullptr) {
    const std::vector<std::string> names = open->data().column_names();
    chosen_.emplace(names.begin(), names.end());
  }
  columns_model_->on_check = [this](size_t column, bool chosen) { choose(column, chosen); };
  warning_->setObjectName("import-warning");
  warning_->setTextInteractionFlags(Qt::TextSelectableByMouse);  // it may give a command to run
  summary_->setObjectName("import-summary");
  standardise_ = make_button("import-standardise", "Standardise", [this] {
    options_.scale = ScaleKind::standard;
    scale_->setCurrentIndex(static_cast<int>(ScaleKind::standard));
    show_warnings();
  });
  untick_ = make_button("import-untick", "Leave it out", [this] { choose(counter_.value(), false); });
  open_ = make_button("import-open", "Open", [this] { finish(); });
  open_->setDefault(true);
  bar_ = new QProgressBar;
  bar_->setTextVisible(false);
  bar_->setFixedWidth(160);

  auto* middle = new QHBoxLayout;
  middle->setSpacing(16);
  middle->addWidget(make_options());
  middle->addWidget(columns_, 1);
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins(16, 14, 16, 14);
  column->setSpacing(10);
  column->addWidget(summary_);
  column->addLayout(middle, 3);
  column->addWidget(rows_, 2);
  column->addWidget(&findings_);
  column->addLayout(row_of({warning_, standardise_, untick_, bar_,
                            make_button("import-cancel", "Cancel", [this] { reject(); }), open_},
                           warning_));
  resize(QSize(980, 680).boundedTo(parent->size()));
  columns_->setFocus();

  connect(&poll_, &QTimer::timeout, this, [this] {
    const std::optional<Progress::State> state = worker_.progress();
    bar_->setVisible(state.has_value());
    bar_->setMaximum(state && state->fraction < 0 ? 0 : 1000);
    bar_->setValue(state ? static_cast<int>(1000 * state->fraction) : 0);
  });
  poll_.start(100);
  bar_->hide();
  list_choices();
  read(open != nullptr ? open->data().point_set()->table : nullptr);
}

QWidget* ImportDialog::make_options() {
  auto* options = new QWidget;
  options->setFixedWidth(250);
  QFormLayout* form = make_form(options);
  add_source_fields(form);

  auto* both = new QWidget;
  both->setLayout(row_of({make_button("import-all", "All", [this] { choose_all(true); }),
                          make_button("import-none", "None", [this] { choose_all(false); })},
                         nullptr));
  both->layout()->setContentsMargins(0, 0, 0, 0);
  add_field(form, Setting::columns, both);
  add_preparation(form);
  return options;
}

void ImportDialog::read(std::shared_ptr<const Table> known) {
  worker_.cancel();
  take({known, {}, known != nullptr});
  worker_.submit([this, source = options_.source,
                  table = std::move(known)](const Worker::Context& context) mutable {
    const auto deliver = [&](bool whole) {
      context.reply([this, reading = Reading{table, survey_each_column(*table, context.progress), whole}] {
        take(reading);
      });
    };
    if (!table) {
      table = read_table(source, context.progress, kPreviewRows);
      if (table->rows == kPreviewRows) {
        deliver(false);
        table = read_table(source, context.progress);
      }
    }
    deliver(true);
  });
}

void ImportDialog::take(Reading reading) {
  reading_ = std::move(reading);
  std::string summary = "Reading…";
  if (const Table* table = reading_.table.get()) {
    summary =
        fmt::format("{}{} × {}, read as {}.", reading_.whole ? "" : "Still reading. The first ",
                    counted(table->rows, "row"), counted(table->columns.size(), "column"), table->format);
    for (const std::string& note : table->notes) summary += " " + capitalised(as_fields(note));
    // If the columns now have other names, as after a change of header, the choice among them starts afresh.
    const auto is_named = [&](const Column& column) { return chosen_->contains(column.name); };
    if (chosen_ && !chosen_->empty() && std::ranges::none_of(table->columns, is_named)) chosen_.reset();
    follow_names(*table);
  }
  summary_->setText(qt(summary));
  show_rows();
  show_columns();
  fit_columns(columns_);
  columns_->horizontalHeader()->setSectionResizeMode(0, QHeaderView::Stretch);
}

void ImportDialog::fail(const std::exception_ptr& failure) {
  take({});
  summary_->setText("No table has been read. The reason is below.");
  warning_->setText(sentence(Problem::of(failure).message));
}

bool ImportDialog::is_chosen(size_t column) const {
  const Column& it = reading_.table->columns[column];
  return it.kind == ColumnKind::number &&
         (chosen_ ? chosen_->contains(it.name) : it.fitted_by_default && it.name != options_.truth);
}

void ImportDialog::choose(size_t column, bool chosen) {
  std::set<std::string> names;
  for (size_t i = 0; i < reading_.table->columns.size(); ++i) {
    if (i == column ? chosen : is_chosen(i)) names.insert(reading_.table->columns[i].name);
  }
  chosen_ = std::move(names);
  show_columns();
}

void ImportDialog::choose_all(bool chosen) {
  chosen_ = chosen ? std::nullopt : std::optional(std::set<std::string>());
  show_columns();
}

void ImportDialog::show_columns() {
  const std::vector<Cell> headings{{"column"},         {"kind"},      {"missing", true},
                                   {"min", true},      {"max", true}, {"standard deviation", true},
                                   {"transform", true}};
  columns_model_->show(
      reading_.table ? reading_.table->columns.size() : 0, headings, [this](size_t i, size_t field) {
        if (!reading_.table || i >= reading_.table->columns.size()) return Cell{};
        const Column& column = reading_.table->columns[i];
        const QColor colour = qt(is_chosen(i) ? theme_.text : theme_.secondary_text);
        const bool usable = column.kind == ColumnKind::number;
        if (field == 0)
          return Cell{.text = qt(column.name),
                      .colour = colour,
                      .checked = usable ? std::optional(is_chosen(i)) : std::nullopt};
        if (field == 1)
          return Cell{kind_text(column), false,
                      usable && !column.fault.empty() ? qt(theme_.warning) : colour};
        if (field == 2)
          return Cell{qt(grouped(column.missing)), true,
                      column.missing > 0 && is_chosen(i) ? qt(theme_.warning) : colour};
        if (field == kTransformField) {
          if (!is_chosen(i)) return Cell{};
          const TransformKind kind = transform_of(i);
          return Cell{qt(name_of(kind, kTransformNames)), true,
                      kind == TransformKind::none ? qt(theme_.secondary_text) : colour};
        }
        if (reading_.spreads.empty() || reading_.spreads[i].count == 0) return Cell{};
        const ColumnSpread& spread = reading_.spreads[i];
        const double value = field == 3 ? spread.least : field == 4 ? spread.most : spread.deviation();
        return Cell{qt(statistic_text(value)), true, colour};
      });
  show_warnings();
}

void ImportDialog::show_rows() {
  const std::shared_ptr<const Table> table = reading_.table;
  std::vector<Cell> headings{{"row", true}};
  for (size_t i = 0; table && i < table->columns.size(); ++i) {
    headings.push_back({qt(table->columns[i].name), true});
  }
  rows_model_->show(
      table ? std::min(table->rows, kShownRows) : 0, headings,
      [table, quiet = qt(theme_.secondary_text)](size_t row, size_t field) {
        if (field-- == 0) return Cell{QString::number(row), true, quiet};
        const Column& column = table->columns[field];
        double value = 0;
        table->read({&field, 1}, row, 1, &value);
        const bool is_number = column.kind == ColumnKind::number;
        if (row < column.first_cells.size()) {
          return Cell{qt(column.first_cells[row]), true, is_number && !std::isnan(value) ? QColor() : quiet};
        }
        if (is_number && std::isnan(value)) return Cell{"missing", true, quiet};
        return Cell{qt(abridged(cell_texts(*table, {&field, 1}, row, 1)[0], kLongestPreviewCell)), true,
                    is_number ? QColor() : quiet};
      });
  fit_columns(rows_);
}

// Warns of what is wrong with the chosen columns, and enables Open if they can be fitted.
void ImportDialog::show_warnings() {
  std::vector<const Column*> chosen;
  std::vector<TransformKind> transforms;
  std::vector<double> variances;
  counter_.reset();
  for (size_t i = 0; reading_.table && i < reading_.table->columns.size(); ++i) {
    if (!is_chosen(i)) continue;
    chosen.push_back(&reading_.table->columns[i]);
    transforms.push_back(transform_of(i));
    const ColumnSpread spread = reading_.spreads.empty() ? ColumnSpread() : reading_.spreads[i];
    variances.push_back(spread.count > 0 ? spread.squares / spread.count : 0);
    if (!counter_ && counts_rows(spread.count, spread.most - spread.least, variances.back())) counter_ = i;
  }
  const auto faulty =
      std::ranges::find_if(chosen, [](const Column* column) { return !column->fault.empty(); });
  const bool usable = !chosen.empty() && faulty == chosen.end() && unread_condition_.empty();
  const bool has_transform = std::ranges::count(transforms, TransformKind::none) < std::ssize(transforms);
  const std::optional<size_t> dominant = dominant_column(variances);
  const bool one_column_dominates =
      usable && dominant && !has_transform && options_.scale.value_or(ScaleKind::none) == ScaleKind::none;
  std::string warning = reading_.table && chosen.empty() ? "Choose at least one column of numbers." : "";
  if (counter_) warning = counter_warning(reading_.table->columns[*counter_].name);
  if (faulty != chosen.end()) warning = (*faulty)->fault;
  if (!unread_condition_.empty()) warning = unread_condition_;
  if (one_column_dominates)
    warning += (counter_ ? " " : "") + capitalised(dominance_warning(chosen[*dominant]->name));
  warning_->setText(sentence(warning));
  standardise_->setVisible(one_column_dominates);
  untick_->setVisible(usable && counter_);
  open_->setEnabled(usable);
  findings_.examine(usable && reading_.whole ? reading_.table : nullptr, chosen_options());
  if (unread_condition_.empty()) preparation_->show(options_.where, transforms, options_.unit_rows);
}

void ImportDialog::apply_remedy(const RemedyAction& action) {
  FitOptions remedy;
  apply_options(remedy, action.options);
  for (const std::string& name : remedy.excluded) choose(find_column(*reading_.table, name), false);
  for (const Transform& transform : remedy.transforms) set_transform(transform);
  if (remedy.source.missing.empty()) return show_columns();
  options_.source.missing.push_back(remedy.source.missing[0]);
  missing_->setText(qt(join(options_.source.missing, " ")));
  read(nullptr);
}

FitOptions ImportDialog::chosen_options() const {
  FitOptions options = options_;
  options.columns.clear();
  options.excluded.clear();
  for (size_t i = 0; chosen_ && reading_.table && i < reading_.table->columns.size(); ++i) {
    if (is_chosen(i)) options.columns.push_back(reading_.table->columns[i].name);
  }
  return options;
}

void ImportDialog::finish() {
  // A field that was typed in but not left has yet to take effect, and then the file is read again first.
  if (QWidget* focus = focusWidget()) focus->clearFocus();
  if (!reading_.table || !unread_condition_.empty()) return;
  worker_.cancel();
  accept_(chosen_options(), reading_.whole ? reading_.table : nullptr);
  accept();
}

}  // namespace kstep
