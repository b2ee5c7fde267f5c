// The charts over the half-steps: of the stop rules' measures, of the selected cluster, or of all the runs.
#include <QButtonGroup>
#include <QLabel>
#include <QPushButton>
#include <QStackedLayout>
#include <QVBoxLayout>

#include "app/scene/chart/run_charts.h"
#include "app/workbench/widgets/chart_widget.h"
#include "app/workbench/widgets/panel.h"
#include "app/workspace/cluster_tools.h"
#include "app/workspace/workspace.h"
#include "engine/algorithms/algorithm.h"
#include "engine/analysis/step_words.h"
#include "engine/base/text.h"

namespace kstep {
namespace {

// A line of text, which may end in a button, over charts that stand side by side.
class ChartRow : public Panel {
 protected:
  ChartRow(const CommandSender& issue, const char* text_name,
           std::initializer_list<const char*> chart_names) {
    text_->setObjectName(text_name);
    auto* row = new QHBoxLayout;
    row->setSpacing(18);
    for (const char* name : chart_names)
      row->addWidget(charts_.emplace_back(make_seeking_chart(name, issue)), 1);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(12, 6, 12, 4);
    column->setSpacing(0);
    column->addLayout(head_);
    column->addLayout(row, 1);
  }

  QLabel* text_ = make_label("", "quiet");
  QHBoxLayout* head_ = make_title_row({text_}, text_);
  std::vector<ChartWidget*> charts_;
};

// What the stop rules measure over the present stage, and why it ended.
class StopCharts final : public ChartRow {
 public:
  explicit StopCharts(const CommandSender& issue)
      : ChartRow(issue, "ending", {"objective-chart", "change-chart", "changed-chart", "shift-chart"}),
        more_(make_flat_button("more", "Keep going", [this, issue] {
          issue(cmd::Seek{ended_at_});
          issue(cmd::KeepGoing{});
        })) {
    more_->hide();  // until there is a run
    head_->addWidget(more_);
  }

  void refresh(const Workspace& workspace) override {
    const Player& player = workspace.player();
    const Theme& theme = theme_of(workspace.view().theme);
    const std::optional<double> likelihood = workspace.inspector().likelihood_after(player.step());
    if (!changes_.since_last({player.step(), player.steps().back(), likelihood, &theme})) return;
    ended_at_ = player.run().timeline.stage_around(player.cursor()).second - 1;
    const Step& last = *player.steps()[ended_at_];
    const bool ended = last.ends_stage();
    const StageLimits& limits = last.settings->limits(last.stage);
    std::vector<std::string> rules;
    for (const StopRule& rule : limits.rules) {
      if (rule.kind != StopRule::Kind::never) rules.push_back("when " + reason_for(rule) + ", or ");
    }
    text_->setText(qt(ended
                          ? as_fields(stop_summary(last) + " " + advice_on_going_on(last))
                          : titles_of(last).name + " has not ended. It stops " + join(rules, "") + "after " +
                                counted(static_cast<uint64_t>(limits.max_updates), "iteration") + "."));
    more_->setVisible(ended && !at_fixed_point(last));

    // The thresholds are those that the job was given, so they stay in view after "Keep going".
    const Job& job = *player.run().job;
    const std::vector<StopRule>& given_rules = job.plan.settings->limits(last.stage).rules;
    const RunChartSource run{.timeline = player.run().timeline,
                             .cursor = player.cursor(),
                             .theme = theme,
                             .likelihood_at_cursor = likelihood};
    charts_[0]->show_chart(objective_chart(run), theme);
    charts_[1]->show_chart(objective_change_chart(run, given_rules, job.data().n()), theme);
    charts_[2]->show_chart(changed_rows_chart(run, given_rules, job.data().n()), theme);
    charts_[3]->show_chart(shift_chart(run, given_rules), theme);
  }

 private:
  Changes<std::tuple<StepPtr, StepPtr, std::optional<double>, const Theme*>> changes_;
  size_t ended_at_ = 0;  // the last position of the cursor's stage
  QPushButton* more_;
};

class ClusterCharts final : public ChartRow {
 public:
  explicit ClusterCharts(const CommandSender& issue)
      : ChartRow(issue, "charted-cluster", {"size-chart", "move-chart", "eigenvalue-chart"}) {}

  void refresh(const Workspace& workspace) override {
    const Player& player = workspace.player();
    theme_ = shown_theme(workspace);
    const std::optional<size_t> id = workspace.view().selected;
    text_->setText(id ? qt(cluster_heading(*id, *player.step(), player.run().cluster_names))
                      : "Click a centroid, or a row of Clusters, to see that cluster's history.");
    const std::shared_ptr<const std::vector<ClusterShape>>& shapes = workspace.inspector().shapes();
    if (!changes_.since_last({id, player.step(), player.steps().back(), shapes, theme_})) return;
    if (!id) {
      for (ChartWidget* chart : charts_) chart->show_chart({.remark = "No cluster is selected"}, theme_);
      return;
    }
    const RunChartSource run{player.run().timeline, player.cursor(), theme_};
    charts_[0]->show_chart(cluster_size_chart(run, *id), theme_);
    charts_[1]->show_chart(cluster_move_chart(run, *id, workspace.job()->data()), theme_);
    charts_[2]->show_chart(
        eigenvalue_chart(run, *id, shapes ? std::span(*shapes) : std::span<const ClusterShape>()), theme_);
  }

 private:
  Theme theme_;
  Changes<std::tuple<std::optional<size_t>, StepPtr, StepPtr,
                     std::shared_ptr<const std::vector<ClusterShape>>, Theme>>
      changes_;
};

class RunCharts final : public ChartRow {
 public:
  explicit RunCharts(const CommandSender& issue) : ChartRow(issue, "charted-runs", {"runs-chart"}) {}

  // Only runs on the same data have objectives that can share an axis.
  void refresh(const Workspace& workspace) override {
    constexpr size_t kMostCurves = 40;
    const Player& player = workspace.player();
    const Theme& theme = theme_of(workspace.view().theme);
    const RunSelection selection = player.selection();
    const RunPtr& compared = selection.compared;
    if (!changes_.since_last({workspace.settings_revision(), player.step(), player.steps().back(),
                              compared ? compared->steps().back() : nullptr, &theme}))
      return;
    std::vector<OtherRun> others;
    for (const RunPtr& run : std::span(selection.runs).last(std::min(kMostCurves, selection.runs.size()))) {
      if (run != selection.run && run != compared && run->job->dataset == selection.run->job->dataset)
        others.push_back({&run->timeline, theme.unassigned, true});
    }
    if (compared) others.push_back({&compared->timeline, theme.text});
    text_->setText(others.empty() ? QString("There is no other run on this data. Press R for a new start.")
                                  : QString("Run %1 is blue, over %2 on the same data.")
                                        .arg(selection.run->number)
                                        .arg(qt(counted(others.size(), "other"))));
    charts_[0]->show_chart(runs_chart({selection.run->timeline, selection.cursor, theme}, others), theme);
  }

 private:
  Changes<std::tuple<uint64_t, StepPtr, StepPtr, StepPtr, const Theme*>> changes_;
};

class ConvergencePanel final : public Panel {
 public:
  explicit ConvergencePanel(const CommandSender& issue) {
    auto* row = new QHBoxLayout(choices_);
    row->setContentsMargins(0, 0, 6, 0);
    row->setSpacing(2);
    auto* group = new QButtonGroup(this);
    const auto add = [&](const char* name, const char* title, Panel* charts) {
      QPushButton* choice = make_flat_button(name, title, [this, charts, issue] {
        stack_->setCurrentWidget(charts);
        issue.refresh();
      });
      choice->setCheckable(true);
      choice->setChecked(stack_->addWidget(charts) == 0);
      group->addButton(choice);
      row->addWidget(choice);
    };
    add("chart-run", "This run", new StopCharts(issue));
    add("chart-cluster", "Selected cluster", new ClusterCharts(issue));
    add("chart-runs", "All runs", new RunCharts(issue));
  }

  void refresh(const Workspace& workspace) override {
    dynamic_cast<Panel&>(*stack_->currentWidget()).refresh(workspace);
  }
  QWidget* tools() override { return choices_; }

 private:
  QStackedLayout* stack_ = new QStackedLayout(this);
  QWidget* choices_ = new QWidget(this);
};

}  // namespace

Panel* make_convergence_panel(const CommandSender& issue) { return new ConvergencePanel(issue); }

}  // namespace kstep
