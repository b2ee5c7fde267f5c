// All about the selected cluster: its mean, its covariance and their history.
#include <QHeaderView>
#include <QLabel>
#include <QTableView>
#include <QVBoxLayout>

#include "app/scene/chart/run_charts.h"
#include "app/workbench/widgets/chart_widget.h"
#include "app/workbench/widgets/grid_model.h"
#include "app/workbench/widgets/panel.h"
#include "app/workspace/workspace.h"
#include "engine/base/text.h"

namespace kstep {
namespace {

class ClusterDetails final : public Panel {
 public:
  explicit ClusterDetails(const Issue& issue)
      : charts_{make_seeking_chart("size-chart", issue), make_seeking_chart("move-chart", issue),
                make_seeking_chart("eigenvalue-chart", issue)} {
    summary_->setObjectName("cluster-summary");
    eigenvalues_->setObjectName("eigenvalues");
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(4, 0, 4, 0);
    column->setSpacing(3);
    for (QWidget* part : std::initializer_list<QWidget*>{name_, summary_, table_, eigenvalues_})
      column->addWidget(part);
    column->setStretchFactor(table_, 2);
    for (ChartWidget* chart : charts_) column->addWidget(chart, 1);
    hide();
  }

  void refresh(const Workspace& workspace) override {
    const Player& player = workspace.player();
    const StepPtr& step = player.step();
    const std::optional<size_t> id = workspace.view().selected;
    const std::optional<size_t> c = step->model->index_of(id.value_or(SIZE_MAX));
    setVisible(c.has_value());
    if (!c || !id || !isVisible()) return;
    const Theme& theme = theme_of(workspace.view().theme);
    const ClusterShape* shape = workspace.inspector().shape();
    if (shape != nullptr && shape->cluster != id) shape = nullptr;
    const std::shared_ptr<const std::vector<ClusterShape>>& shapes = workspace.inspector().shapes();
    if (!changes_.since_last(
            {*id, step, player.steps().back(), shape != nullptr ? shape->model : nullptr, shapes, &theme}))
      return;

    const Dataset& dataset = workspace.job()->data();
    name_->setText(sentence(name_of_cluster(*id, *step)) + (step->model->frozen(*c) ? ", frozen" : ""));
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

    const RunChartSource run{player.run().timeline, player.cursor(), theme};
    charts_[0]->show_chart(cluster_size_chart(run, *id), theme);
    charts_[1]->show_chart(cluster_move_chart(run, *id, dataset), theme);
    charts_[2]->show_chart(
        eigenvalue_chart(run, *id, shapes ? std::span(*shapes) : std::span<const ClusterShape>()), theme);
  }

 private:
  static std::string summary_of(size_t c, const Step& step, const Dataset& dataset) {
    std::vector<std::string> parts;
    if (step.sums) {
      const double fraction = static_cast<double>(step.sums->sizes[c]) / static_cast<double>(dataset.n());
      parts.push_back(counted(step.sums->sizes[c], "row") + " (" + rounded(100 * fraction, 3) + "%)");
    }
    if (step.model->is_mixture()) parts.push_back("weight " + rounded(step.model->weights[c], 3));
    if (const std::optional<double> move = step.move_of(c))
      parts.push_back("moved " + rounded(*move * dataset.unit(), 3));
    std::string summary = parts.empty() ? "No rows yet" : join(parts, "  ·  ");
    for (const Event& condition : step.conditions) {
      if (condition.cluster == step.model->id(c))
        summary += "\n" + capitalised(as_fields(incident_of(condition, step, dataset).text())) + ".";
    }
    return summary;
  }

  void fill_table(const std::shared_ptr<const DeviceDataset>& dataset, const ModelPtr& model, size_t c,
                  const Matrix& covariance) {
    const size_t d = model->d;
    std::vector<Cell> headings{{}, {"mean", true}};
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
    fit_height(table_, 3);
  }

  Changes<std::tuple<size_t, StepPtr, StepPtr, ModelPtr, std::shared_ptr<const std::vector<ClusterShape>>,
                     const Theme*>>
      changes_;
  QLabel* name_ = make_label("", "heading");
  QLabel* summary_ = make_label("", "quiet");
  GridModel* model_ = new GridModel;
  QTableView* table_ = make_table("covariance-table", model_);
  QLabel* eigenvalues_ = make_label("", "quiet");
  std::array<ChartWidget*, 3> charts_;
};

}  // namespace

Panel* make_cluster_details(const Issue& issue) { return new ClusterDetails(issue); }

}  // namespace kstep
