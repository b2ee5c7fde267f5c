// The panel that explains the stop: what the rules measure over the present stage, and why it ended.
#include <QLabel>
#include <QPushButton>
#include <QVBoxLayout>

#include "app/scene/chart/run_charts.h"
#include "app/workbench/widgets/chart_widget.h"
#include "app/workbench/widgets/panel.h"
#include "app/workspace/workspace.h"
#include "engine/algorithms/algorithm.h"
#include "engine/base/text.h"

namespace kstep {
namespace {

class StopPanel final : public Panel {
 public:
  explicit StopPanel(const Issue& issue)
      : charts_{make_seeking_chart("objective-chart", issue), make_seeking_chart("change-chart", issue),
                make_seeking_chart("changed-chart", issue), make_seeking_chart("shift-chart", issue)},
        more_(make_button("more", "Keep going", [this, issue] {
          issue(cmd::Seek{ended_at_});
          issue(cmd::KeepGoing{});
        })) {
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(12, 10, 10, 8);
    ending_->setObjectName("ending");
    for (QWidget* part : std::initializer_list<QWidget*>{ending_, outlook_, more_}) column->addWidget(part);
    for (ChartWidget* chart : charts_) column->addWidget(chart, 1);
  }

  void refresh(const Workspace& workspace) override {
    const Player& player = workspace.player();
    const Theme& theme = theme_of(workspace.view().theme);
    if (!isVisible() || !changes_.since_last({player.step(), player.steps().back(), &theme})) return;
    ended_at_ = player.run().timeline.stage_around(player.cursor()).second - 1;
    const Step& last = *player.steps()[ended_at_];
    const bool ended = last.ends_stage();
    const StageLimits& limits = last.settings->limits(last.stage);
    std::vector<std::string> rules;
    for (const StopRule& rule : limits.rules) {
      if (rule.kind != StopRule::Kind::never) rules.push_back("when " + reason_for(rule) + ", or ");
    }
    ending_->setText(qt(ended ? as_fields(stop_summary(last)) : titles_of(last).name + " has not ended."));
    outlook_->setText(qt(ended ? as_fields(advice_on_going_on(last))
                               : "It stops " + join(rules, "") + "after " +
                                     counted(static_cast<uint64_t>(limits.max_updates), "iteration") + "."));
    more_->setVisible(ended && !at_fixed_point(last));

    // The thresholds are those that the job was given, so they stay in view after "Keep going".
    const Job& job = *player.run().job;
    const std::vector<StopRule>& given_rules = job.plan.settings->limits(last.stage).rules;
    const RunChartSource run{player.run().timeline, player.cursor(), theme};
    charts_[0]->show_chart(objective_chart(run), theme);
    charts_[1]->show_chart(objective_change_chart(run, given_rules, job.data().n()), theme);
    charts_[2]->show_chart(changed_rows_chart(run, given_rules, job.data().n()), theme);
    charts_[3]->show_chart(shift_chart(run, given_rules), theme);
  }

 private:
  Changes<std::tuple<StepPtr, StepPtr, const Theme*>> changes_;
  size_t ended_at_ = 0;  // the last position of the cursor's stage
  QLabel* ending_ = make_label("");
  QLabel* outlook_ = make_label("", "quiet");
  std::array<ChartWidget*, 4> charts_;
  QPushButton* more_;
};

}  // namespace

Panel* make_stop_panel(const Issue& issue) { return new StopPanel(issue); }

}  // namespace kstep
