// The list of runs with their scores, and their objectives in one plot.
#include <fmt/format.h>

#include <QHeaderView>
#include <QLabel>
#include <QPushButton>
#include <QTableView>
#include <QVBoxLayout>

#include "app/workbench/widgets/chart.h"
#include "app/workbench/widgets/grid_model.h"
#include "app/workbench/widgets/panel.h"
#include "app/workspace/workspace.h"
#include "engine/base/text.h"

namespace kstep {
namespace {

constexpr size_t kMostCurves = 40;

// Not the colours of clusters, which would suggest a match that is not there.
Colour colour_of(const RunPtr& run, const RunSelection& selection, const Theme& theme) {
  return run == selection.run ? theme.accent : run == selection.compared ? theme.text : theme.unassigned;
}

class RunsPanel final : public Panel {
 public:
  explicit RunsPanel(const Issue& issue)
      : chart_(new Chart("runs-chart", issue)),
        drop_(make_button("drop", "Drop this run", [issue] { issue({"drop"}); })) {
    const auto number = [this](size_t row) { return std::to_string(selection_.runs.at(row)->number); };
    model_->on_check = [=](size_t row, bool checked) { issue({"compare", checked ? number(row) : "off"}); };
    on_choice(table_, [=](size_t row, size_t column) {
      if (column != kBeside) issue({"switch", number(row)});
    });
    table_->setWordWrap(true);
    table_->verticalHeader()->setDefaultSectionSize(40);
    table_->horizontalHeader()->setMinimumSectionSize(8);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(8, 2, 8, 8);
    column->addWidget(table_, 1);
    column->addWidget(origin_);
    column->addWidget(drop_);
    column->addWidget(chart_, 1);
    column->addWidget(
        make_label("Click a run to open it, or tick it to see it beside this one. An edit or a new start "
                   "makes another run.",
                   "quiet"));
  }

  void refresh(const Workspace& workspace) override {
    const Player& player = workspace.player();
    const Theme& theme = theme_of(workspace.view().theme);
    const StepPtr compared_tip =
        player.compared() != nullptr ? player.compared()->run()->steps().back() : nullptr;
    if (!isVisible() || !changes_.since_last({workspace.settings_revision(), player.step(),
                                              player.steps().back(), compared_tip, &theme}))
      return;
    selection_ = player.selection();
    drop_->setEnabled(selection_.runs.size() > 1);
    origin_->setText(QString("Run %1 · ").arg(player.run().number) +
                     qt(player.run().origin + " · " +
                        counted(static_cast<uint64_t>(player.steps().back()->updates), "iteration")));
    fill_table(theme);
    fill_chart(theme);
  }

 private:
  static constexpr size_t kBeside = 1;

  void fill_table(const Theme& theme) {
    const auto any = [&](Stage stage) {
      return std::ranges::any_of(selection_.runs,
                                 [&](const RunPtr& run) { return run->steps().back()->stage == stage; });
    };
    const QString score = !any(Stage::em) ? "inertia" : any(Stage::kmeans) ? "score" : "log-lik.";
    const bool mixed = any(Stage::em) && any(Stage::kmeans);
    model_->show(
        selection_.runs.size(), {{"run"}, {"vs"}, {score, true}, {}, {"origin"}},
        [this, &theme, mixed](size_t row, size_t column) {
          const RunPtr& run = selection_.runs[row];
          const Step& tip = *run->steps().back();
          Cell cell;
          if (column == 0)
            cell = {QString::number(run->number),
                    false,
                    {},
                    swatch(colour_of(run, selection_, theme), !tip.is_last())};
          if (column == kBeside && run != selection_.run && run->job->dataset == selection_.run->job->dataset)
            cell.checked = run == selection_.compared;
          const bool other_data = run->job->dataset != selection_.run->job->dataset;
          if (column == 2 && tip.measures.score)
            cell = {(mixed && tip.stage == Stage::em ? "EM " : "") + qt(rounded(*tip.measures.score, 6)),
                    true};
          if (column == 2 && other_data) cell.colour = qt(theme.border.towards(theme.secondary_text, 0.5F));
          if (column == 4)
            cell = {qt(fmt::format("k = {}, {}{}", tip.model->k(), other_data ? "other data or scale, " : "",
                                   run->origin)),
                    false, qt(theme.secondary_text)};
          cell.lit = run == selection_.run;
          return cell;
        });
    table_->resizeColumnsToContents();
    table_->setColumnWidth(3, 8);
    table_->horizontalHeader()->setSectionResizeMode(4, QHeaderView::Stretch);
  }

  // Only runs on the same data, and only their steps of the same stage, have scores that can share an axis.
  void fill_chart(const Theme& theme) {
    const Stage stage = selection_.step()->stage;
    Plot plot{stage == Stage::em ? "Log-likelihood of each run" : "Inertia of each run"};
    size_t first = selection_.cursor;
    size_t last = selection_.cursor;
    const auto add = [&](const RunPtr& run) {
      Curve& curve = plot.curves.emplace_back(curve_along(
          run->steps(), 0, run->steps().size(), colour_of(run, selection_, theme), [&](const Step& step) {
            return step.stage == stage && step.is_assignment() ? step.objective : std::nullopt;
          }));
      curve.faint = run != selection_.run && run != selection_.compared;
      if (curve.points.isEmpty()) return;
      first = std::min(first, static_cast<size_t>(curve.points.front().x()));
      last = std::max(last, static_cast<size_t>(curve.points.back().x()));
    };
    for (const RunPtr& run : std::span(selection_.runs).last(std::min(kMostCurves, selection_.runs.size()))) {
      if (run != selection_.run && run != selection_.compared &&
          run->job->dataset == selection_.run->job->dataset)
        add(run);
    }
    if (selection_.compared) add(selection_.compared);
    add(selection_.run);
    chart_->show_plot(std::move(plot), first, last, selection_.cursor, theme);
  }

  Changes<std::tuple<uint64_t, StepPtr, StepPtr, StepPtr, const Theme*>> changes_;
  RunSelection selection_;
  GridModel* model_ = new GridModel;
  QTableView* table_ = make_table("runs", model_);
  QLabel* origin_ = make_label("");
  Chart* chart_;
  QPushButton* drop_;
};

}  // namespace

Panel* make_runs_panel(const Issue& issue) { return new RunsPanel(issue); }

}  // namespace kstep
