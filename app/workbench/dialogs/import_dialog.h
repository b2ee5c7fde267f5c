// The import dialog: how a file is read, what it holds, and which of its columns to fit.
#pragma once

#include <QDialog>
#include <QTimer>
#include <map>
#include <set>

#include "app/tasks/worker.h"
#include "app/workbench/dialogs/data_findings_box.h"
#include "app/workbench/widgets/grid_model.h"
#include "app/workbench/widgets/preparation_fields.h"
#include "app/workbench/widgets/widgets.h"
#include "engine/data/survey.h"
#include "engine/job/job.h"

class QProgressBar;

namespace kstep {

// Shows the first rows at once, and reads the rest in the background. It deletes itself when closed.
class ImportDialog final : public QDialog {
 public:
  // Gets the whole table too, if it has been read by then.
  using Accept = std::function<void(const FitOptions&, std::shared_ptr<const Table>)>;

  // `open` is the job whose data this is, or null for a new file.
  ImportDialog(QWidget* parent, FitOptions options, const Job* open, const Theme& theme, Accept accept);

 private:
  struct Reading {
    std::shared_ptr<const Table> table;
    std::vector<ColumnSpread> spreads;  // empty until they are measured
    bool whole = false;
  };

  static constexpr int kTransformField = 6;  // in the table of columns

  QWidget* make_options();
  void read(std::shared_ptr<const Table> known);
  void take(Reading reading);
  void fail(const std::exception_ptr& failure);
  bool is_chosen(size_t column) const;
  void choose(size_t column, bool chosen);
  void choose_all(bool chosen);
  void show_columns();
  void show_rows();
  void show_warnings();
  void apply_remedy(const RemedyAction& action);
  FitOptions chosen_options() const;
  void finish();

  // import_source.cpp
  void add_source_fields(QFormLayout* form);
  void list_choices();
  void offer(const SourceChoices& choices);

  // import_preparation.cpp
  void add_preparation(QFormLayout* form);
  void follow_names(const Table& table);
  TransformKind transform_of(size_t column) const;
  void set_transform(const Transform& transform);
  void offer_transforms(size_t column);

  FitOptions options_;
  const Theme& theme_;
  Accept accept_;
  Reading reading_;
  std::vector<std::string> variable_names_{""};  // for each item of `variable_`; "" is Detect
  std::optional<std::set<std::string>> chosen_;  // empty until the user departs from the default

  std::optional<size_t> counter_;  // a chosen column that looks like an ID
  std::string unread_condition_;   // what is wrong with the text in Where, if anything
  GridModel* columns_model_ = new GridModel;
  GridModel* rows_model_ = new GridModel;
  QTableView* columns_ = make_table("import-columns", columns_model_);
  QTableView* rows_ = make_table("import-rows", rows_model_);
  QLabel* summary_ = make_label("", "quiet");
  QLabel* warning_ = make_label("", "warning");
  QFormLayout* form_ = nullptr;
  std::map<Setting, QWidget*> source_fields_;
  QComboBox* variable_ = nullptr;
  QComboBox* truth_ = nullptr;
  QComboBox* scale_ = nullptr;
  std::optional<PreparationFields> preparation_;
  QLineEdit* missing_ = nullptr;
  QPushButton* standardise_ = nullptr;
  QPushButton* untick_ = nullptr;
  QPushButton* open_ = nullptr;
  QProgressBar* bar_ = nullptr;
  QTimer poll_;

  Mailbox mailbox_;
  Worker worker_;
  Worker choice_lister_;
  DataFindingsBox findings_;  // a member, so that its worker ends before the mailbox does
};

}  // namespace kstep
