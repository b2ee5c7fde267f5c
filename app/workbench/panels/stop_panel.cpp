// The panel that explains the stop: what the rules measure over the present stage, and why it ended.
#include <QLabel>
#include <QPushButton>
#include <QVBoxLayout>

#include "app/workbench/widgets/chart.h"
#include "app/workbench/widgets/panel.h"
#include "app/workspace/workspace.h"
#include "engine/base/text.h"

namespace kstep {
namespace {

using Rule = StopRule::Kind;
using Value = std::optional<double>;

// The plots of one stage of a run.
class Plotter {
 public:
  Plotter(const Player& player, const Theme& theme)
      : player_(player),
        colour_(theme.text),
        stage_(player.step()->stage),
        n_(static_cast<double>(player.run().job->data().n())) {}

  Plot objective() const {
    return {stage_ == Stage::em ? "Log-likelihood" : "Inertia",
            {of_assignments([](const Measures& m) { return m.score; })}};
  }

  // In the measure of the stop rule, if there is one that looks at it.
  Plot change() const {
    const auto per = [&](double divisor) {
      return of_assignments([=](const Measures& m) {
        return m.score_change ? Value(std::abs(*m.score_change) / divisor) : Value();
      });
    };
    if (threshold(Rule::total_likelihood))
      return {"Its change, log scale", {per(1)}, true, threshold(Rule::total_likelihood)};
    if (stage_ == Stage::em)
      return {"Its change for each row, log scale", {per(n_)}, true, threshold(Rule::likelihood)};
    if (threshold(Rule::distance)) {
      return {"Change in the distances, log scale",
              {of_assignments([](const Measures& m) {
                return m.distance_change ? Value(std::abs(*m.distance_change)) : Value();
              })},
              true,
              threshold(Rule::distance)};
    }
    const Curve share = of_assignments([](const Measures& m) {
      return m.score_change && *m.score > *m.score_change
                 ? Value(std::abs(*m.score_change) / (*m.score - *m.score_change))
                 : Value();
    });
    return {"Its change as a share, log scale", {share}, true, threshold(Rule::inertia)};
  }

  Plot changed() const {
    const Value share = threshold(Rule::labels);
    Plot plot{"Rows that changed cluster",
              {of_assignments([](const Measures& m) { return m.changed ? Value(*m.changed) : Value(); })},
              true,
              share ? Value(std::floor(*share * n_)) : Value()};
    if (stage_ == Stage::em && player_.step()->updates > 0)
      plot.remark = "On large data, EM counts them only while that breakpoint is on";
    return plot;
  }

  Plot shift() const {
    return {"Largest shift of a mean",
            {along([](const Step& step) { return step.is_assignment() ? Value() : step.measures.shift; })},
            true,
            threshold(Rule::shift)};
  }

 private:
  Value threshold(Rule kind) const {
    const std::vector<StopRule>& rules = player_.run().job->plan.settings->limits(stage_).rules;
    const auto rule = std::ranges::find(rules, kind, &StopRule::kind);
    return rule == rules.end() ? Value() : rule->threshold;
  }

  Curve along(const std::function<Value(const Step&)>& value_of) const {
    const auto [first, end] = player_.run().timeline.stage_around(player_.cursor());
    return curve_along(player_.steps(), first, end, colour_, value_of);
  }

  Curve of_assignments(const std::function<Value(const Measures&)>& value_of) const {
    return along([&](const Step& step) { return step.is_assignment() ? value_of(step.measures) : Value(); });
  }

  const Player& player_;
  Colour colour_;
  Stage stage_;
  double n_;
};

class StopPanel final : public Panel {
 public:
  explicit StopPanel(const Issue& issue)
      : charts_{new Chart("objective-chart", issue), new Chart("change-chart", issue),
                new Chart("changed-chart", issue), new Chart("shift-chart", issue)},
        more_(make_button("more", "Keep going", [this, issue] {
          issue({"seek", std::to_string(ended_at_)});
          issue({"more"});
        })) {
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(12, 10, 10, 8);
    ending_->setObjectName("ending");
    for (QWidget* part : std::initializer_list<QWidget*>{ending_, outlook_, more_}) column->addWidget(part);
    for (Chart* chart : charts_) column->addWidget(chart, 1);
  }

  void refresh(const Workspace& workspace) override {
    const Player& player = workspace.player();
    const Theme& theme = theme_of(workspace.view().theme);
    if (!isVisible() || !changes_.since_last({player.step(), player.steps().back(), &theme})) return;
    const auto [first, end] = player.run().timeline.stage_around(player.cursor());
    const Step& last = *player.steps()[ended_at_ = end - 1];
    const bool ended = last.ends_stage();
    const StageLimits& limits = last.settings->limits(last.stage);
    std::vector<std::string> rules;
    for (const StopRule& rule : limits.rules) {
      if (rule.kind != Rule::never) rules.push_back("when " + reason_for(rule) + ", or ");
    }
    ending_->setText(ended ? qt(ending_of(last))
                           : QString(last.stage == Stage::em ? "EM" : "k-means") + " has not ended.");
    outlook_->setText(qt(ended ? outlook_of(last)
                               : "It stops " + join(rules, "") + "after " +
                                     counted(static_cast<uint64_t>(limits.max_updates), "iteration") + "."));
    more_->setVisible(ended && !last.at_fixed_point());

    const Plotter plotter(player, theme);
    const std::array plots{plotter.objective(), plotter.change(), plotter.changed(), plotter.shift()};
    for (size_t i = 0; i < plots.size(); ++i)
      charts_[i]->show_plot(plots[i], first, end - 1, player.cursor(), theme);
  }

 private:
  Changes<std::tuple<StepPtr, StepPtr, const Theme*>> changes_;
  size_t ended_at_ = 0;
  QLabel* ending_ = make_label("");
  QLabel* outlook_ = make_label("", "quiet");
  std::array<Chart*, 4> charts_;
  QPushButton* more_;
};

}  // namespace

Panel* make_stop_panel(const Issue& issue) { return new StopPanel(issue); }

}  // namespace kstep
