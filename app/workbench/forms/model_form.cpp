// The form for the model: its kind and size, its start, and when each stage stops.
#include <QComboBox>
#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>
#include <QSpinBox>
#include <climits>

#include "app/scene/caption.h"
#include "app/workbench/widgets/panel.h"
#include "app/workspace/workspace.h"
#include "engine/base/text.h"

namespace kstep {
namespace {

using Rule = StopRule::Kind;
using Method = Start::Method;

struct RuleChoice {
  Rule kind;
  const char* title;
  double threshold;  // to begin with
  const char* meaning;
};

const std::vector<RuleChoice>& rule_choices(Stage stage) {
  const RuleChoice shift{Rule::shift, "Means settle", 1e-4, "Stop when no mean moves farther than this"};
  const RuleChoice never{Rule::never, "Never", 0, ""};
  static const std::vector<RuleChoice> choices[] = {
      {{Rule::labels, "Labels settle", 0, "Stop when at most this share of the rows changes cluster"},
       shift,
       {Rule::inertia, "Inertia settles", 1e-4, "Stop when the inertia changes by at most this share"},
       {Rule::distance, "Distances settle", 1e-3,
        "Stop when the sum of plain distances changes by less than this"},
       never},
      {{Rule::likelihood, "Mean likelihood", 1e-6,
        "Stop when the log-likelihood per row changes by less than this"},
       {Rule::total_likelihood, "Total likelihood", 1e-3,
        "Stop when the total log-likelihood changes by less than this"},
       shift,
       never}};
  return choices[static_cast<size_t>(stage)];
}

QStringList covariance_titles() {
  QStringList titles;
  for (const std::string& title : kCovarianceTitles) titles.append(qt(title));
  return titles;
}

class ModelForm final : public Panel {
 public:
  explicit ModelForm(Issue issue) : issue_(std::move(issue)) {
    form_->addRow(make_label("Model", "heading"));
    add_field(form_, "Model", model_);
    add_field(form_, "Clusters", k_);
    add_field(form_, "Start", start_);
    add_field(form_, "Rows", rows_)
        ->setToolTip("The rows to start from, counted from 0, with commas between");
    add_field(form_, "Seed", seed_);
    add_field(form_, "Restarts", restarts_)->setToolTip("Run from this many starts, and show the best");
    form_->addRow(make_label("k-means", "heading"));
    add_stop_fields(Stage::kmeans);
    add_field(form_, "If empty", empty_);
    form_->addRow(em_heading_);
    add_field(form_, "Covariance", covariance_);
    add_field(form_, "Regularise", reg_)->setToolTip("Added to the diagonal of each covariance");
    add_stop_fields(Stage::em);
    hide();  // until data is open
  }

  void refresh(const Workspace& workspace) override {
    if (!changes_.since_last(workspace.settings_revision())) return;
    show();
    const Job& job = *workspace.job();
    settings_ = *job.plan.settings;
    clusters_ = workspace.player().steps().back()->model->k();
    const Start& start = job.plan.starts.front();
    const bool random = start.method <= Method::farthest;
    model_->setCurrentIndex(static_cast<int>(settings_.model));
    show_value(k_, static_cast<int>(clusters_));
    k_->setEnabled(start.method < Method::rows);
    start_->setCurrentIndex(static_cast<int>(start.method));
    QStringList rows;
    for (const uint64_t row : start.rows) rows.append(QString::number(row));
    rows_->setText(rows.join(","));
    first_rows_.clear();
    for (size_t i = 0; i < std::min<uint64_t>(clusters_, job.data().n()); ++i)
      first_rows_.push_back(std::to_string(job.data().row_of(i)));
    show_field(form_, rows_, start.method == Method::rows);
    show_value(seed_, static_cast<int>(std::min<uint64_t>(job.options.seed, INT_MAX)));
    show_value(restarts_, static_cast<int>(job.plan.starts.size()));
    show_field(form_, seed_, random);
    show_field(form_, restarts_, random);
    empty_->setCurrentIndex(static_cast<int>(settings_.empty));

    const bool mixture = settings_.model == ModelKind::gmm;
    covariance_->setCurrentIndex(static_cast<int>(settings_.covariance));
    reg_->setText(qt(shortest(settings_.reg)));
    for (QWidget* field : std::initializer_list<QWidget*>{em_heading_, covariance_, reg_})
      show_field(form_, field, mixture);
    show_stop_fields(Stage::kmeans, true);
    show_stop_fields(Stage::em, mixture);
  }

 private:
  struct StopFields {
    QComboBox* rule;
    QLineEdit* threshold;
    QSpinBox* limit;
  };

  void add_stop_fields(Stage stage) {
    const bool em = stage == Stage::em;
    QStringList titles;
    for (const RuleChoice& choice : rule_choices(stage)) titles.append(choice.title);
    StopFields& fields = stops_[em ? 1 : 0];
    fields.rule = make_combo(em ? "em-rule" : "kmeans-rule", titles, [this, stage](int item) {
      const RuleChoice& choice = rule_choices(stage).at(static_cast<size_t>(item));
      set_rule(stage, StopRule{choice.kind, choice.threshold}.text());
    });
    fields.threshold =
        make_edit(em ? "em-threshold" : "kmeans-threshold", [this, stage](const std::string& text) {
          set_rule(stage, name_of(settings_.limits(stage).rules[0].kind, kStopNames) + ":" + text);
        });
    fields.limit = make_spin(em ? "em-limit" : "kmeans-limit", 0, 1000000000, [this, em](int limit) {
      issue_({"set", em || settings_.model == ModelKind::kmeans ? "--max-iter" : "--kmeans-iter",
              std::to_string(limit)});
    });
    add_field(form_, "Stop rule", fields.rule);
    add_field(form_, "Threshold", fields.threshold);
    add_field(form_, "Iterations", fields.limit)->setToolTip("The most that it may take");
  }

  void show_stop_fields(Stage stage, bool shown) {
    const StopFields& fields = stops_[static_cast<size_t>(stage)];
    const StopRule& rule = settings_.limits(stage).rules[0];
    const auto choice = std::ranges::find(rule_choices(stage), rule.kind, &RuleChoice::kind);
    fields.rule->setCurrentIndex(static_cast<int>(choice - rule_choices(stage).begin()));
    fields.threshold->setText(qt(shortest(rule.threshold)));
    fields.threshold->setToolTip(choice->meaning);
    show_value(fields.limit, settings_.limits(stage).max_updates);
    show_field(form_, fields.rule, shown);
    show_field(form_, fields.threshold, shown && rule.kind != Rule::never);
    show_field(form_, fields.limit, shown);
  }

  // Options that keep a stage's rules as they are. Each names its stage, so that it stays with it.
  void keep_rules(Stage stage, Command& command) const {
    if (settings_.limits(stage).rules == Settings().limits(stage).rules) return;
    for (const StopRule& rule : settings_.limits(stage).rules) {
      command.insert(command.end(), {"--stop", name_of(stage, kStageNames) + ":" + rule.text()});
    }
  }

  void set_rule(Stage stage, const std::string& rule) {
    Command command{"set", "--stop", name_of(stage, kStageNames) + ":" + rule};
    keep_rules(stage == Stage::em ? Stage::kmeans : Stage::em, command);
    issue_(command);
  }

  // --max-iter belongs to the last stage, so it changes hands with the model.
  void set_model(int item) {
    if (static_cast<ModelKind>(item) == settings_.model) return;
    Command command{"set", "--model", name_of(item, kModelNames)};
    if (settings_.kmeans.max_updates != settings_.em.max_updates ||
        settings_.kmeans.max_updates != StageLimits().max_updates) {
      const int last = static_cast<ModelKind>(item) == ModelKind::gmm ? settings_.em.max_updates
                                                                      : settings_.kmeans.max_updates;
      command.insert(command.end(), {"--kmeans-iter", std::to_string(settings_.kmeans.max_updates),
                                     "--max-iter", std::to_string(last)});
    }
    keep_rules(Stage::kmeans, command);
    keep_rules(Stage::em, command);
    issue_(command);
  }

  void set_start(int item) {
    const auto start_from = [this](const std::string& init) { issue_({"set", "--init", init}); };
    changes_ = {};  // so that the form shows the job again, even if nothing comes of this
    if (static_cast<Method>(item) == Method::model) {
      ask_what_to_read(window(), "Start from a saved model or a table of means", {}, {}, start_from);
      issue_({});
    } else {
      start_from(static_cast<Method>(item) == Method::rows ? "rows:" + join(first_rows_, ",")
                                                           : name_of(item, kStartNames));
    }
  }

  std::function<void(int)> number_for(const char* flag) {
    return [this, flag](int value) { issue_({"set", flag, std::to_string(value)}); };
  }

  std::function<void(int)> choice_for(const char* flag, const std::vector<std::string>& names) {
    return [this, flag, &names](int item) { issue_({"set", flag, name_of(item, names)}); };
  }

  Issue issue_;
  Changes<uint64_t> changes_;
  Settings settings_;
  size_t clusters_ = 1;
  std::vector<std::string> first_rows_;

  QFormLayout* form_ = make_form(this);
  QComboBox* model_ =
      make_combo("model", {"k-means", "k-means, then EM"}, [this](int item) { set_model(item); });
  QSpinBox* k_ = make_spin("k", 1, kMaxClusters, number_for("-k"));
  QComboBox* start_ = make_combo("start",
                                 {"k-means++", "Random rows", "Farthest first", "First rows", "Spaced rows",
                                  "Chosen rows", "From a file…"},
                                 [this](int item) { set_start(item); });
  QLineEdit* rows_ = make_edit("rows", [this](const std::string& text) {
    issue_({"set", "--init", "rows:" + text});
  });
  QSpinBox* seed_ = make_spin("seed", 0, INT_MAX, number_for("--seed"));
  QSpinBox* restarts_ = make_spin("restarts", 1, 100000, number_for("--restarts"));
  QComboBox* empty_ =
      make_combo("empty", {"Stay put", "Take farthest row"}, choice_for("--empty", kEmptyNames));
  QLabel* em_heading_ = make_label("EM", "heading");
  QComboBox* covariance_ =
      make_combo("covariance", covariance_titles(), choice_for("--covariance", kCovarianceNames));
  QLineEdit* reg_ = make_edit("reg", [this](const std::string& text) { issue_({"set", "--reg", text}); });
  StopFields stops_[2]{};
};

}  // namespace

Panel* make_model_form(const Issue& issue) { return new ModelForm(issue); }

}  // namespace kstep
