// The form for the model: its kind and size, its start, and when each stage stops.
#include <QCheckBox>
#include <QComboBox>
#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>
#include <QSpinBox>
#include <climits>
#include <map>

#include "app/scene/caption.h"
#include "app/workbench/widgets/panel.h"
#include "app/workspace/workspace.h"
#include "engine/algorithms/algorithm.h"
#include "engine/base/text.h"

namespace kstep {
namespace {

using Rule = StopRule::Kind;
using Method = Start::Method;

const std::vector<std::string> kCirclesChoices = {"off", "auto", "1"};

struct RuleChoice {
  Rule kind;
  const char* title;
  double threshold;  // the one that it starts with when chosen
  const char* meaning;
};

std::vector<RuleChoice> rule_choices(Stage stage) {
  constexpr RuleChoice kShift{.kind = Rule::shift,
                              .title = "Means settle",
                              .threshold = 1e-4,
                              .meaning = "Stop when no mean moves farther than this"};
  constexpr RuleChoice kNever{.kind = Rule::never, .title = "Never", .threshold = 0, .meaning = ""};
  switch (stage) {
    case Stage::kmeans:
      return {{.kind = Rule::labels,
               .title = "Labels settle",
               .threshold = 0,
               .meaning = "Stop when at most this fraction of the rows changes cluster"},
              kShift,
              {.kind = Rule::inertia,
               .title = "Inertia settles",
               .threshold = 1e-4,
               .meaning = "Stop when the inertia changes by at most this fraction"},
              {.kind = Rule::distance,
               .title = "Distances settle",
               .threshold = 1e-3,
               .meaning = "Stop when the sum of plain distances changes by less than this"},
              kNever};
    case Stage::em:
      return {{.kind = Rule::likelihood,
               .title = "Mean log-likelihood",
               .threshold = 1e-6,
               .meaning = "Stop when the log-likelihood per row changes by less than this"},
              {.kind = Rule::total_likelihood,
               .title = "Total log-likelihood",
               .threshold = 1e-3,
               .meaning = "Stop when the total log-likelihood changes by less than this"},
              kShift,
              kNever};
  }
  std::abort();
}

class ModelForm final : public Panel {
 public:
  explicit ModelForm(CommandSender issue) : issue_(std::move(issue)) {
    form_->addRow(make_label("Model", "heading"));
    add_field(form_, Setting::model, model_);
    add_field(form_, Setting::k, k_);
    add_field(form_, Setting::covariance, covariance_);
    add_field(form_, Setting::restarts, restarts_)
        ->setToolTip("Run from this many starts, and show the best");
    advanced_ = add_advanced(form_, "model-advanced");
    add_field(advanced_, Setting::init, start_);
    add_field(advanced_, "Rows", rows_)
        ->setToolTip("The rows to start from, counted from 0, with commas between");
    add_field(advanced_, Setting::seed, seed_);
    add_field(advanced_, Setting::refine, refine_)
        ->setToolTip("After convergence, make repair moves until none helps");
    connect(refine_, &QCheckBox::clicked, this, [this](bool on) { set(Setting::refine, on ? "on" : "off"); });
    refine_->setObjectName("refine");
    refine_->setMinimumHeight(26);  // that of its label
    add_field(advanced_, Setting::precision, precision_)
        ->setToolTip("Automatic is single, unless that would blur the fit");
    for (size_t stage = 0; stage < kStageNames.size(); ++stage) add_section(static_cast<Stage>(stage));
    hide();  // until data is open
  }

  void refresh(const Workspace& workspace) override {
    const std::optional<SeekTarget>& target = workspace.player().cursor_of(RunRole::open).target();
    at_end_ = !workspace.lesson() && (target ? target->position == cmd::Seek::kEnd && !target->test
                                             : workspace.player().step()->is_last());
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
    show_field(advanced_, rows_, start.method == Method::rows);
    show_value(seed_, static_cast<int>(std::min<uint64_t>(job.options.seed, INT_MAX)));
    show_value(restarts_, static_cast<int>(job.plan.starts.size()));
    show_field(advanced_, seed_, random);
    show_field(form_, restarts_, random);
    refine_->setChecked(job.plan.refines);
    precision_->setCurrentIndex(static_cast<int>(job.options.precision));
    empty_->setCurrentIndex(static_cast<int>(settings_.empty));

    covariance_->setCurrentIndex(static_cast<int>(settings_.covariance));
    show_field(form_, covariance_, std::ranges::count(stages_of(settings_.model), Stage::em) > 0);
    const std::optional<double>& circles = job.options.circles;
    em_start_->setCurrentIndex(!circles ? 0 : *circles == 0 ? 1 : 2);
    circle_size_->setText(qt(shortest(circles.value_or(1))));
    has_circles_ = circles.has_value();
    const int mixture = static_cast<int>(ModelKind::gmm);
    model_->setItemText(mixture, circles ? "EM from circles" : qt(kModelTitles).at(mixture));
    reg_->setText(qt(shortest(settings_.reg)));
    for (const auto& [stage, section] : sections_) show_section(stage, section);
    show_field(advanced_, circle_size_, circles > 0);
  }

 private:
  // The part of the form for one stage: a heading, the algorithm's own fields, and when it stops.
  struct Section {
    int first_row = 0;
    int end_row = 0;
    QComboBox* rule = nullptr;
    QLineEdit* threshold = nullptr;
    QSpinBox* limit = nullptr;
  };

  void add_section(Stage stage) {
    Section& section = sections_[stage];
    section.first_row = advanced_->rowCount();
    advanced_->addRow(make_label(qt(algorithm_of(stage).titles().name), "heading"));
    switch (stage) {
      case Stage::kmeans:
        add_stop_fields(stage, section);
        add_field(advanced_, Setting::empty, empty_);
        break;
      case Stage::em:
        add_field(advanced_, Setting::circles, em_start_)
            ->setToolTip(
                "The clusters of k-means; or round Gaussians about the start's means, with no k-means");
        add_field(advanced_, "Radius", circle_size_)
            ->setToolTip("The circles' standard deviation, in scaled units");
        add_field(advanced_, Setting::reg, reg_)->setToolTip("Added to the diagonal of each covariance");
        add_stop_fields(stage, section);
        break;
    }
    section.end_row = advanced_->rowCount();
  }

  void add_stop_fields(Stage stage, Section& section) {
    const std::string name = name_of(stage, kStageNames);
    QStringList titles;
    for (const RuleChoice& choice : rule_choices(stage)) titles.append(choice.title);
    section.rule = make_combo((name + "-rule").c_str(), titles, [this, stage](int item) {
      const RuleChoice choice = rule_choices(stage).at(static_cast<size_t>(item));
      set_rule(stage, StopRule{choice.kind, choice.threshold}.text());
    });
    section.threshold = make_edit((name + "-threshold").c_str(), [this, stage](const std::string& text) {
      set_rule(stage, name_of(settings_.limits(stage).rules[0].kind, kStopNames) + ":" + text);
    });
    section.limit = make_spin((name + "-limit").c_str(), 0, kMostUpdates, [this, stage](int limit) {
      set(stage == settings_.final_stage() ? Setting::max_iter : Setting::kmeans_iter, std::to_string(limit));
    });
    add_field(advanced_, Setting::stop, section.rule);
    add_field(advanced_, "Threshold", section.threshold);
    add_field(advanced_, Setting::max_iter, section.limit)->setToolTip("The most that it may take");
  }

  // A section is hidden unless the model goes through its stage.
  void show_section(Stage stage, const Section& section) {
    const StopRule& rule = settings_.limits(stage).rules[0];
    const std::vector<RuleChoice> choices = rule_choices(stage);
    const auto choice = std::ranges::find(choices, rule.kind, &RuleChoice::kind);
    section.rule->setCurrentIndex(static_cast<int>(choice - choices.begin()));
    section.threshold->setText(qt(shortest(rule.threshold)));
    section.threshold->setToolTip(choice->meaning);
    show_value(section.limit, settings_.limits(stage).max_updates);
    const bool shown =
        std::ranges::count(stages_of(settings_.model), stage) > 0 && (stage == Stage::em || !has_circles_);
    for (int row = section.first_row; row < section.end_row; ++row) advanced_->setRowVisible(row, shown);
    show_field(advanced_, section.threshold, shown && rule.kind != Rule::never);
  }

  // Adds options that keep a stage's rules as they are. Each names its stage, so that it stays with it.
  void keep_rules(Stage stage, cmd::Set& command) const {
    if (settings_.limits(stage).rules == Settings().limits(stage).rules) return;
    for (const StopRule& rule : settings_.limits(stage).rules) {
      command.options.push_back({Setting::stop, name_of(stage, kStageNames) + ":" + rule.text()});
    }
  }

  void set_rule(Stage stage, const std::string& rule) {
    cmd::Set command{{{Setting::stop, name_of(stage, kStageNames) + ":" + rule}}};
    for (const auto& [other, section] : sections_) {
      if (other != stage) keep_rules(other, command);
    }
    issue_(command);
  }

  // --max-iter belongs to the last stage, which changes with the model, so both limits are given again.
  void set_model(int item) {
    if (static_cast<ModelKind>(item) == settings_.model) return;
    cmd::Set command{{{Setting::model, name_of(item, kModelNames)}}};
    if (settings_.kmeans.max_updates != settings_.em.max_updates ||
        settings_.kmeans.max_updates != StageLimits().max_updates) {
      const int last = settings_.limits(stages_of(static_cast<ModelKind>(item)).back()).max_updates;
      command.options.push_back({Setting::kmeans_iter, std::to_string(settings_.kmeans.max_updates)});
      command.options.push_back({Setting::max_iter, std::to_string(last)});
    }
    for (const auto& [stage, section] : sections_) keep_rules(stage, command);
    issue_(command);
  }

  void set_start(int item) {
    const auto start_from = [this](const std::string& init) { set(Setting::init, init); };
    changes_ = {};  // so that the form shows the job again, even if nothing comes of this
    if (static_cast<Method>(item) == Method::model) {
      ask_what_to_read(window(), "Start from a saved model or a table of means", {}, {}, start_from);
      issue_(cmd::Set{});  // changes nothing, and has the form refreshed
    } else {
      start_from(static_cast<Method>(item) == Method::rows ? "rows:" + join(first_rows_, ",")
                                                           : name_of(item, kStartNames));
    }
  }

  void set(Setting setting, const std::string& text) const { issue_(cmd::Set{{{setting, text}}}); }

  // Someone who is looking at a result wants the new result, and not its start.
  void refit(Setting setting, int value) const {
    set(setting, std::to_string(value));
    if (at_end_) issue_(cmd::Seek{cmd::Seek::kEnd});
  }

  std::function<void(int)> choice_for(Setting setting, const std::vector<std::string>& names) {
    return [this, setting, &names](int item) { set(setting, name_of(item, names)); };
  }

  CommandSender issue_;
  Changes<uint64_t> changes_;
  Settings settings_;
  size_t clusters_ = 1;
  bool at_end_ = false;  // the cursor is at the end of the run, or on its way there
  bool has_circles_ = false;
  std::vector<std::string> first_rows_;

  QFormLayout* form_ = make_form(this);
  QFormLayout* advanced_ = nullptr;
  QComboBox* model_ = make_combo("model", qt(kModelTitles), [this](int item) { set_model(item); });
  QSpinBox* k_ = make_spin("k", 1, kMaxClusters, [this](int k) { refit(Setting::k, k); });
  QComboBox* start_ = make_combo("start",
                                 {"k-means++", "Random rows", "Farthest first", "First rows", "Spaced rows",
                                  "Chosen rows", "From a file…"},
                                 [this](int item) { set_start(item); });
  QLineEdit* rows_ =
      make_edit("rows", [this](const std::string& text) { set(Setting::init, "rows:" + text); });
  QSpinBox* seed_ =
      make_spin("seed", 0, INT_MAX, [this](int seed) { set(Setting::seed, std::to_string(seed)); });
  QSpinBox* restarts_ =
      make_spin("restarts", 1, 100000, [this](int count) { refit(Setting::restarts, count); });
  QCheckBox* refine_ = new QCheckBox("Repair local optima");
  QComboBox* precision_ =
      make_combo("precision", qt(kPrecisionTitles), choice_for(Setting::precision, kPrecisionNames));
  QComboBox* empty_ =
      make_combo("empty", {"Stay put", "Take farthest row"}, choice_for(Setting::empty, kEmptyNames));

  QComboBox* covariance_ =
      make_combo("covariance", qt(kCovarianceTitles), choice_for(Setting::covariance, kCovarianceNames));
  QComboBox* em_start_ = make_combo("em-start", {"k-means", "Circles, automatic", "Circles of a radius"},
                                    choice_for(Setting::circles, kCirclesChoices));
  QLineEdit* circle_size_ =
      make_edit("circles", [this](const std::string& text) { set(Setting::circles, text); });
  QLineEdit* reg_ = make_edit("reg", [this](const std::string& text) { set(Setting::reg, text); });
  std::map<Stage, Section> sections_;
};

}  // namespace

Panel* make_model_form(const CommandSender& issue) { return new ModelForm(issue); }

}  // namespace kstep
