// The list of runs with their scores.
#include <fmt/format.h>

#include <QHeaderView>
#include <QLabel>
#include <QPushButton>
#include <QTableView>
#include <QTimer>
#include <QVBoxLayout>

#include "app/workbench/widgets/grid_model.h"
#include "app/workbench/widgets/panel.h"
#include "app/workspace/workspace.h"
#include "engine/algorithms/algorithm.h"
#include "engine/base/text.h"

namespace kstep {
namespace {

// Runs do not use the clusters' palette, or a run would seem to belong to a cluster.
Colour colour_of(const RunPtr& run, const RunSelection& selection, const Theme& theme) {
  return run == selection.run ? theme.accent : run == selection.compared ? theme.text : theme.unassigned;
}

class RunsPanel final : public Panel {
 public:
  explicit RunsPanel(const CommandSender& issue)
      : optima_(make_optima_panel(issue)),
        drop_(make_button("drop", "Drop it", [issue] { issue(cmd::DropRun{}); })) {
    const auto number = [this](size_t row) { return selection_.runs.at(row)->number; };
    model_->on_check = [=](size_t row, bool checked) {
      issue(cmd::Compare{checked ? cmd::Switch::on : cmd::Switch::off, number(row)});
    };
    on_choice(table_, [=](size_t row, size_t column) {
      if (column != kBeside) issue(cmd::SwitchRun{number(row)});
    });
    table_->setWordWrap(true);
    table_->setMinimumHeight(110);
    table_->verticalHeader()->setDefaultSectionSize(40);
    table_->horizontalHeader()->setMinimumSectionSize(8);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(12, 2, 8, 8);
    column->addWidget(optima_);
    column->addWidget(table_, 1);
    column->addLayout(make_title_row({origin_, drop_}, origin_));
    column->addWidget(make_label("Click a run to open it, or tick it to compare.", "quiet"));
  }

  void refresh(const Workspace& workspace) override {
    const Player& player = workspace.player();
    const Theme& theme = theme_of(workspace.view().theme);
    const StepPtr compared_tip =
        player.compared() != nullptr ? player.compared()->run()->steps().back() : nullptr;
    if (!changes_.since_last(
            {workspace.settings_revision(), player.step(), player.steps().back(), compared_tip, &theme}))
      return;
    const RunPtr was_open = selection_.run;
    selection_ = player.selection();
    optima_->refresh(workspace);
    drop_->setEnabled(selection_.runs.size() > 1);
    origin_->setText(QString("Run %1 · ").arg(player.run().number) +
                     qt(player.run().description + " · " +
                        counted(static_cast<uint64_t>(player.steps().back()->updates), "iteration")));
    fill_table(theme);
    if (selection_.run == was_open) return;
    // Later, when the table has its rows and its height.
    QTimer::singleShot(0, this, [this] {
      const auto open = std::ranges::find(selection_.runs, selection_.run) - selection_.runs.begin();
      layout()->activate();
      table_->doItemsLayout();
      scroll_to_row(table_, model_->shown_row(static_cast<size_t>(open)));
    });
  }

 private:
  enum TableColumn : size_t { kNumber, kBeside, kScore, kGap, kOrigin };

  // `mixed` says that the runs end in different algorithms. A score from any but the first stage of its run
  // then names its algorithm.
  Cell cell_of(const RunPtr& run, size_t column, bool mixed, bool differ_in_k, const Theme& theme) const {
    const Step& tip = *run->steps().back();
    const bool other_data = run->job->dataset != selection_.run->job->dataset;
    if (column == kNumber)
      return {.text = QString::number(run->number),
              .icon = swatch(colour_of(run, selection_, theme), !tip.is_last())};
    if (column == kBeside && run != selection_.run && !other_data)
      return {.checked = run == selection_.compared};
    if (column == kScore && tip.measures.score) {
      const bool is_named = mixed && tip.stage != stages_of(tip.settings->model).front();
      return {.text = qt((is_named ? titles_of(tip).name + " " : "") + rounded(*tip.measures.score, 6)),
              .is_number = true,
              .colour = other_data      ? qt(theme.border.towards(theme.secondary_text, 0.5F))
                        : tip.is_last() ? QColor()
                                        : qt(theme.secondary_text),
              .value = tip.measures.score};
    }
    if (column == kOrigin) {
      const bool collapsed = tip.collapsed_count() > 0;
      return {qt(fmt::format("{}{}{}{}", collapsed ? "collapsed, " : "",
                             differ_in_k ? fmt::format("k = {}, ", tip.model->k()) : "",
                             other_data ? "other data or scale, " : "", run->description)),
              false, qt(collapsed ? theme.warning : theme.secondary_text)};
    }
    return {};
  }

  void fill_table(const Theme& theme) {
    const auto is_scored = [](const RunPtr& run) { return run->steps().back()->measures.score.has_value(); };
    const auto scored = std::ranges::find_if(selection_.runs, is_scored);
    const Step& first_tip = *(scored == selection_.runs.end() ? selection_.run : *scored)->steps().back();
    const bool mixed = std::ranges::any_of(selection_.runs, [&](const RunPtr& run) {
      return is_scored(run) && run->steps().back()->stage != first_tip.stage;
    });
    const bool differ_in_k = std::ranges::any_of(selection_.runs, [&](const RunPtr& run) {
      return run->steps().back()->model->k() != first_tip.model->k();
    });
    const QString score = mixed ? "score" : qt(titles_of(first_tip).short_objective);
    model_->show(selection_.runs.size(), {{"run"}, {"vs"}, {score, true}, {}, {"origin"}},
                 [this, &theme, mixed, differ_in_k](size_t row, size_t column) {
                   Cell cell = cell_of(selection_.runs[row], column, mixed, differ_in_k, theme);
                   cell.lit = selection_.runs[row] == selection_.run;
                   return cell;
                 });
    table_->resizeColumnsToContents();
    table_->setColumnWidth(kGap, 8);
    table_->horizontalHeader()->setSectionResizeMode(kOrigin, QHeaderView::Stretch);
  }

  Changes<std::tuple<uint64_t, StepPtr, StepPtr, StepPtr, const Theme*>> changes_;
  RunSelection selection_;
  GridModel* model_ = new GridModel;
  QTableView* table_ = make_table("runs", model_);
  QLabel* origin_ = make_label("");
  Panel* optima_;
  QPushButton* drop_;
};

}  // namespace

Panel* make_runs_panel(const CommandSender& issue) { return new RunsPanel(issue); }

}  // namespace kstep
