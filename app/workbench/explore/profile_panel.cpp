// The heat map of clusters by columns, and beside it the distribution of the chosen cell.
#include <QHBoxLayout>
#include <QLabel>

#include "app/scene/chart/cluster_charts.h"
#include "app/workbench/explore/heat_map_widget.h"
#include "app/workbench/explore/table_panel.h"
#include "app/workbench/widgets/chart_widget.h"
#include "app/workspace/workspace.h"

namespace kstep {
namespace {

class ProfilePanel final : public TablePanel {
 public:
  explicit ProfilePanel(const CommandSender& issue) : TablePanel(LinkedTable::profile, issue) {
    auto* row = new QHBoxLayout(this);
    row->setContentsMargins(10, 4, 8, 4);
    row->setSpacing(14);
    row->addWidget(prompt_, 1);
    row->addWidget(map_, 7);
    row->addWidget(chart_, 3);
    prompt_->setObjectName("profile-prompt");
    prompt_->setAlignment(Qt::AlignCenter);
    map_->setAccessibleName("Clusters by columns");
    chart_->setMaximumSize(440, QWIDGETSIZE_MAX);
    map_->hide();
    chart_->hide();
    map_->on_click = [this](const HeatTarget& target, Qt::KeyboardModifiers modifiers) {
      choose(target, combine_for(modifiers));
    };
  }

  void refresh(const Workspace& workspace) override {
    if (!is_followed()) return;
    const LinkedTables& tables = workspace.linked_tables();
    if (const Theme theme = shown_theme(workspace); std::exchange(theme_, theme) != theme) source_ = {};
    const ProfileSource source{.profile = tables.profile(),
                               .selection = tables.selection_line(),
                               .distribution = tables.distribution(),
                               .names = workspace.player().run().cluster_names,
                               .theme = &theme_};
    prompt_->setText(why_empty(workspace));
    prompt_->setVisible(!source.profile);
    map_->setVisible(source.profile != nullptr);
    chart_->setVisible(source.profile != nullptr);
    if (std::exchange(source_, source) == source || !source.profile) return;
    table_ = workspace.job()->data().point_set()->table;
    map_->show_map(profile_heat_map(source), *source.theme);
    if (source.distribution)
      chart_->show_chart(distribution_chart(*source.distribution, source.names, *source.theme),
                         *source.theme);
  }

 private:
  void release() override {
    source_ = {};
    table_.reset();
    map_->hide();
    chart_->hide();
  }

  void choose(const HeatTarget& target, cmd::Combine combine) {
    const Profile& profile = *source_.profile;
    if (target.column) {
      const size_t column = profile.baseline->columns[profile.order[*target.column]].column;
      issue_(cmd::ShowDistribution{table_->columns[column].name});
    }
    if (!target.line) return;
    if (*target.line >= profile.clusters.size()) return issue_(cmd::Deselect{});
    const size_t id = profile.labelling->id(*target.line);
    issue_(cmd::Select{id});
    issue_(cmd::SelectMatching{.cluster = id, .combine = combine});
  }

  QLabel* prompt_ = make_label("", "quiet");
  HeatMapWidget* map_ = new HeatMapWidget("profile");
  ChartWidget* chart_ = new ChartWidget("distribution");
  Theme theme_;
  ProfileSource source_;
  std::shared_ptr<const Table> table_;
};

}  // namespace

Panel* make_profile_panel(const CommandSender& issue) { return new ProfilePanel(issue); }

}  // namespace kstep
