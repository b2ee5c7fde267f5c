// The optima that the restarts of the open run's job reached, the best first.
#include <QHeaderView>
#include <QLabel>
#include <QTableView>
#include <QVBoxLayout>

#include "app/workbench/widgets/grid_model.h"
#include "app/workbench/widgets/panel.h"
#include "app/workspace/workspace.h"
#include "engine/base/text.h"

namespace kstep {
namespace {

class OptimaPanel final : public Panel {
 public:
  explicit OptimaPanel(const CommandSender& issue) {
    summary_->setObjectName("optima-summary");
    on_choice(table_, [this, issue](size_t row, size_t) {
      issue(cmd::SwitchRun{restarts_.at(optima_.at(row).restarts[0])->number});
      issue(cmd::Seek{cmd::Seek::kEnd});
    });
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(0, 8, 0, 4);
    column->addWidget(summary_);
    column->addWidget(table_);
    hide();
  }

  void refresh(const Workspace& workspace) override {
    if (!changes_.since_last({workspace.settings_revision(), workspace.view().theme})) return;
    const RunSelection selection = workspace.player().selection();
    restarts_ = restarts_beside(selection);
    setVisible(restarts_.size() > 1);
    if (restarts_.size() < 2) return;
    std::vector<RestartEnd> ends;
    ends.reserve(restarts_.size());
    for (const RunPtr& run : restarts_) ends.push_back(RestartEnd::of(*run->steps().back()));
    const Algorithm& algorithm = algorithm_of(restarts_[0]->steps().back()->stage);
    optima_ = optima_of(ends, algorithm, restarts_[0]->job->data());
    summary_->setText(qt(optima_summary(optima_, algorithm)));

    const auto open = static_cast<size_t>(std::ranges::find(restarts_, selection.run) - restarts_.begin());
    const Theme& theme = theme_of(workspace.view().theme);
    model_->show(optima_.size(),
                 {{qt(algorithm.titles().short_objective), true}, {"restarts", true}, {"worse by", true}},
                 [this, &algorithm, &theme, open](size_t row, size_t column) {
                   if (row >= optima_.size()) return Cell{};
                   Cell cell = cell_of(optima_[row], column, algorithm, theme);
                   if (column == 2) cell.value = static_cast<double>(row);  // the optima come best first
                   cell.lit = std::ranges::count(optima_[row].restarts, open) > 0;
                   return cell;
                 });
    table_->horizontalHeader()->setSectionResizeMode(QHeaderView::Stretch);
    table_->horizontalHeader()->setSectionResizeMode(0, QHeaderView::ResizeToContents);
    constexpr size_t kMostRowsInView = 4;
    table_->setFixedHeight(table_->horizontalHeader()->sizeHint().height() +
                           static_cast<int>(std::min(optima_.size(), kMostRowsInView)) *
                               table_->rowHeight(0));
  }

 private:
  Cell cell_of(const Optimum& optimum, size_t column, const Algorithm& algorithm, const Theme& theme) const {
    if (column == 0) return {qt(rounded(optimum.best.score, 6)), true};
    if (column == 1) return {qt(grouped(optimum.restarts.size())), true};
    if (optimum.best.collapsed) return {"collapsed", true, qt(theme.warning)};
    if (&optimum == optima_.data()) return {"best", true, qt(theme.secondary_text)};
    return {qt(algorithm.difference_text(optima_[0].best.score, optimum.best.score)), true};
  }

  Changes<std::pair<uint64_t, ThemeKind>> changes_;
  std::vector<RunPtr> restarts_;
  std::vector<Optimum> optima_;
  QLabel* summary_ = make_label("");
  GridModel* model_ = new GridModel;
  QTableView* table_ = make_table("optima", model_);
};

}  // namespace

Panel* make_optima_panel(const CommandSender& issue) { return new OptimaPanel(issue); }

}  // namespace kstep
