// The clusters against the known classes or, until a truth is chosen, the columns that could be one.
#include <fmt/format.h>

#include <QComboBox>
#include <QHBoxLayout>
#include <QLabel>

#include "app/scene/chart/cluster_charts.h"
#include "app/workbench/explore/heat_map_widget.h"
#include "app/workbench/explore/table_panel.h"
#include "app/workspace/workspace.h"
#include "engine/analysis/classes.h"
#include "engine/base/text.h"

namespace kstep {
namespace {

class ClassesPanel final : public TablePanel {
 public:
  explicit ClassesPanel(const CommandSender& issue) : TablePanel(LinkedTable::classes, issue) {
    auto* side = new QWidget;
    side->setFixedWidth(180);
    auto* column = new QVBoxLayout(side);
    column->setContentsMargins(0, 2, 0, 0);
    for (QWidget* part : std::initializer_list<QWidget*>{truth_, index_, summary_}) column->addWidget(part);
    column->addStretch();
    auto* row = new QHBoxLayout(this);
    row->setContentsMargins(10, 4, 8, 4);
    row->setSpacing(14);
    row->addWidget(side);
    row->addWidget(prompt_, 1);
    row->addWidget(map_, 1);
    truth_->setAccessibleName("Truth");
    truth_->setPlaceholderText("Choose the truth");
    prompt_->setObjectName("classes-prompt");
    prompt_->setAlignment(Qt::AlignLeft | Qt::AlignTop);
    prompt_->setContentsMargins(0, 7, 0, 0);
    index_->setObjectName("classes-index");
    summary_->setObjectName("classes-summary");
    map_->setAccessibleName("Clusters by classes");
    map_->hide();
    map_->on_click = [this](const HeatTarget& target, Qt::KeyboardModifiers modifiers) {
      choose(target, combine_for(modifiers));
    };
  }

  void refresh(const Workspace& workspace) override {
    if (!is_followed()) return;
    const View& view = workspace.view();
    offer_columns(workspace.job()->data().point_set()->table, view.truth);
    shown_ = view.truth ? workspace.linked_tables().class_table() : nullptr;
    prompt_->setText(view.truth ? why_empty(workspace)
                     : offered_.empty()
                         ? "This data has no column of classes. That takes text or whole numbers, "
                           "with few distinct values."
                         : "Choose the column that holds the known classes, to see how the "
                           "clusters match them.");
    prompt_->setVisible(!shown_);
    for (QWidget* part : std::initializer_list<QWidget*>{map_, index_, summary_})
      part->setVisible(shown_ != nullptr);
    const ClusterNames& names = workspace.player().run().cluster_names;
    if (view.selected_rows.empty() && workspace.settled()) clicked_ = {};
    if (!changes_.since_last({shown_, names, view.theme, clicked_}) || !shown_) return;

    HeatMap map = class_heat_map(shown_, names, theme_of(view.theme));
    map.marked = target_of(clicked_);
    map_->show_map(std::move(map), theme_of(view.theme));
    index_->setText(qt("Adjusted Rand index " + to_resolution(shown_->adjusted_rand_index, 0.001)));
    summary_->setText(
        qt(fmt::format("{} of {} lie on the diagonal. Click a cell or a heading to select its rows.",
                       grouped(shown_->on_diagonal), counted(shown_->total, "row"))));
  }

 private:
  // A cell or a heading, in terms that outlast a step.
  struct Choice {
    std::optional<size_t> cluster;
    std::optional<std::string> class_name;

    bool operator==(const Choice&) const = default;
  };

  void release() override {
    table_.reset();
    truth_->clear();
    map_->hide();
  }

  HeatTarget target_of(const Choice& choice) const {
    const auto place_in = [](const auto& items, const auto& item) {
      const auto found = item ? std::ranges::find(items, *item) : items.end();
      return found != items.end() ? std::optional<size_t>(found - items.begin()) : std::nullopt;
    };
    return {place_in(shown_->clusters, choice.cluster), place_in(shown_->classes, choice.class_name)};
  }

  void offer_columns(const std::shared_ptr<const Table>& table, std::optional<size_t> truth) {
    if (std::exchange(table_, table) != table) {
      offered_.clear();
      truth_->clear();
      for (size_t column = 0; column < table->columns.size(); ++column) {
        if (!holds_classes(*table, column)) continue;
        offered_.push_back(column);
        truth_->addItem(qt(printable(table->columns[column].name)));
      }
      truth_->setEnabled(!offered_.empty());
    }
    truth_column_ = truth.value_or(SIZE_MAX);
    const auto chosen = std::ranges::find(offered_, truth_column_);
    truth_->setCurrentIndex(chosen == offered_.end() ? -1 : static_cast<int>(chosen - offered_.begin()));
  }

  void choose(const HeatTarget& target, cmd::Combine combine) {
    clicked_ = {};
    if (target.line && *target.line < shown_->clusters.size())
      clicked_.cluster = shown_->clusters[*target.line];
    if (target.column && *target.column < shown_->classes.size())
      clicked_.class_name = shown_->classes[*target.column];
    // With no class, it asks for the rows that have any, which are those that the totals count.
    const Condition condition{table_->columns[truth_column_].name,
                              clicked_.class_name ? Relation::equal : Relation::unequal,
                              clicked_.class_name.value_or("")};
    issue_(cmd::SelectMatching{.cluster = clicked_.cluster, .conditions = {condition}, .combine = combine});
  }

  QComboBox* truth_ = make_combo("classes-truth", {}, [this](int item) {
    issue_(cmd::SetTruth{table_->columns[offered_[static_cast<size_t>(item)]].name});
  });
  QLabel* index_ = make_label("", "heading");
  QLabel* summary_ = make_label("", "quiet");
  QLabel* prompt_ = make_label("", "quiet");
  HeatMapWidget* map_ = new HeatMapWidget("classes");

  std::shared_ptr<const Table> table_;
  std::vector<size_t> offered_;
  size_t truth_column_ = 0;
  std::shared_ptr<const ClassTable> shown_;
  Choice clicked_;
  Changes<std::tuple<std::shared_ptr<const ClassTable>, ClusterNames, ThemeKind, Choice>> changes_;
};

}  // namespace

Panel* make_classes_panel(const CommandSender& issue) { return new ClassesPanel(issue); }

}  // namespace kstep
