// All about the selected cluster: what can be done with it, its rows, its mean and its covariance.
#include <QGridLayout>
#include <QHeaderView>
#include <QLabel>
#include <QPushButton>
#include <QTableView>

#include "app/scene/chart/run_charts.h"
#include "app/workbench/widgets/grid_model.h"
#include "app/workbench/widgets/panel.h"
#include "app/workspace/cluster_tools.h"
#include "app/workspace/workspace.h"
#include "engine/base/text.h"

namespace kstep {
namespace {

class ClusterDetails final : public Panel {
 public:
  ClusterDetails(const CommandSender& issue, const std::function<void()>& rename) {
    name_->setObjectName("cluster-heading");
    summary_->setObjectName("cluster-summary");
    eigenvalues_->setObjectName("eigenvalues");
    QPushButton* rename_button = make_flat_button("rename", "Name…", rename);
    rename_button->setToolTip("Give it a name (F2)");
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(12, 6, 8, 8);
    column->setSpacing(6);
    column->addLayout(make_title_row(
        {dot_, name_, rename_button, make_close_button("deselect", [issue] { issue(cmd::Deselect{}); })},
        name_));
    column->addLayout(make_tools(issue));
    column->addWidget(summary_);
    column->addWidget(members_);
    column->addWidget(table_, 1);
    column->addWidget(eigenvalues_);
    column->addStretch(0);
    // Only numbers go into this label, so it is safe as rich text.
    members_->setTextFormat(Qt::RichText);
    members_->setObjectName("member-rows");
    connect(members_, &QLabel::linkActivated,
            [issue](const QString& row) { issue(cmd::Probe{row.toULongLong()}); });
  }

  void refresh(const Workspace& workspace) override {
    const Player& player = workspace.player();
    const StepPtr& step = player.step();
    const std::optional<size_t> id = workspace.view().selected;
    const std::optional<size_t> c = step->model->index_of(id.value_or(SIZE_MAX));
    if (!c || !id) return;
    const Theme theme = shown_theme(workspace);
    const std::vector<ClusterTool> tools = cluster_tools(workspace.view(), step->model->frozen(*c));
    for (size_t i = 0; i < tools.size(); ++i) tools_[i]->setChecked(tools[i].lit);
    name_->setText(qt(cluster_heading(*id, *step, player.run().cluster_names)));
    show_members(workspace, *c, theme);
    const ClusterShape* shape = workspace.inspector().shape();
    if (shape != nullptr && shape->cluster != id) shape = nullptr;
    if (!changes_.since_last({*id, step, shape != nullptr ? shape->model : nullptr, theme})) return;

    const Dataset& dataset = workspace.job()->data();
    dot_->setPixmap(swatch(theme.cluster(*id), step->has(EventKind::empty, *c)));
    summary_->setText(qt(summary_of(*c, *step, dataset)));
    fill_table(workspace.job()->dataset, step->model, *c, shape != nullptr ? shape->covariance : Matrix());
    std::vector<std::string> values;
    for (size_t i = 0; shape != nullptr && i < shape->eigenvalues.size(); ++i) {
      if (is_shown_eigenvalue(i, shape->eigenvalues.size())) {
        values.push_back(rounded(shape->eigenvalues[i], 3));
      } else if (i == kLargestEigenvaluesShown) {
        values.emplace_back("…");
      }
    }
    eigenvalues_->setText(values.empty() ? QString() : qt("Eigenvalues, as fitted: " + join(values, ", ")));
  }

 private:
  QGridLayout* make_tools(const CommandSender& issue) {
    constexpr int kColumns = 4;
    auto* grid = new QGridLayout;
    grid->setSpacing(3);
    const std::vector<ClusterTool> tools = cluster_tools(View(), false);
    for (const ClusterTool& tool : tools) {
      const auto place = static_cast<int>(tools_.size());
      QPushButton* button =
          tools_.emplace_back(make_button(("cluster-" + lower_case(tool.word)).c_str(), qt(tool.word),
                                          [issue, tool] { issue(tool.command); }));
      button->setProperty("role", "small");
      button->setCheckable(true);
      button->setToolTip(tool.tip);
      // The last has the longest word, and takes the rest of its row.
      grid->addWidget(button, place / kColumns, place % kColumns, 1, &tool == &tools.back() ? -1 : 1);
    }
    return grid;
  }

  void show_members(const Workspace& workspace, size_t c, const Theme& theme) {
    constexpr size_t kMostListed = 8;
    const MemberRows* rows = workspace.inspector().member_rows();
    const bool is_known = rows != nullptr && rows->cluster == workspace.view().selected;
    members_->setVisible(is_known);
    if (!is_known) return;
    QString text = qt(member_rows_lead(*rows, *workspace.player().step(), c));
    for (const uint32_t point : std::span(rows->points).first(std::min(kMostListed, rows->points.size()))) {
      text += QString(R"( &nbsp;<a href="%1" style="color: %2; text-decoration: none">%1</a>)")
                  .arg(workspace.job()->data().row_of(point))
                  .arg(qt(theme.accent).name());
    }
    members_->setText(text + (rows->points.size() > kMostListed ? " …" : ""));
  }

  static std::string summary_of(size_t c, const Step& step, const Dataset& dataset) {
    std::vector<std::string> parts;
    if (step.sums) {
      const double fraction = static_cast<double>(step.sums->sizes[c]) / static_cast<double>(dataset.n());
      parts.push_back(counted(step.sums->sizes[c], "row") + " (" + rounded(100 * fraction, 3) + "%)");
    }
    if (step.model->is_mixture()) parts.push_back("weight " + rounded(step.model->weights[c], 3));
    if (const std::optional<double> move = step.move_of(c))
      parts.push_back("moved " + rounded(*move * dataset.unit(), 3));
    std::string summary = parts.empty() ? "No rows yet" : join(parts, " · ");
    for (const Event& condition : step.conditions) {
      if (condition.cluster == step.model->id(c))
        summary += "\n" + capitalised(as_fields(incident_of(condition, step, dataset).text())) + ".";
    }
    return summary;
  }

  void fill_table(const std::shared_ptr<const DeviceDataset>& dataset, const ModelPtr& model, size_t c,
                  const Matrix& covariance) {
    const size_t d = model->d;
    std::vector<Cell> headings{{"column"}, {"mean", true}};
    if (covariance.size() == d) headings.push_back({"variance", true});
    for (size_t j = 0; j < d && covariance.size() > d; ++j)
      headings.push_back({qt((j == 0 ? "cov. " : "") + dataset->data.features()[j].name), true});
    const bool reshaped = model_->show(d, headings, [=](size_t i, size_t column) {
      const std::vector<Feature>& features = dataset->data.features();
      if (column == 0) return Cell{qt(features[i].name)};
      if (column == 1) return Cell{qt(features[i].text_of(features[i].to_file(model->mean(c)[i]), 4)), true};
      const size_t j = covariance.size() == d ? i : column - 2;
      return Cell{
          qt(rounded(covariance[covariance.size() == d ? i : i * d + j] * features[i].step * features[j].step,
                     3)),
          true};
    });
    if (reshaped || d <= 16) fit_columns(table_);
    fit_height(table_, 2);
  }

  Changes<std::tuple<size_t, StepPtr, ModelPtr, Theme>> changes_;
  std::vector<QPushButton*> tools_;  // in the order of `cluster_tools`
  QLabel* dot_ = new QLabel;
  QLabel* name_ = make_label("", "title");
  QLabel* members_ = make_label("");
  QLabel* summary_ = make_label("", "quiet");
  GridModel* model_ = new GridModel;
  QTableView* table_ = make_table("covariance-table", model_);
  QLabel* eigenvalues_ = make_label("", "quiet");
};

}  // namespace

Panel* make_cluster_details(const CommandSender& issue, const std::function<void()>& rename) {
  return new ClusterDetails(issue, rename);
}

}  // namespace kstep
