// The panel for choosing k: a chart of each score over a range of k, in which a click opens that run.
#include <QCheckBox>
#include <QHBoxLayout>
#include <QLabel>
#include <QPushButton>
#include <QSpinBox>

#include "app/scene/caption.h"
#include "app/scene/chart/score_charts.h"
#include "app/workbench/widgets/chart_widget.h"
#include "app/workbench/widgets/panel.h"
#include "app/workspace/workspace.h"
#include "engine/analysis/silhouette.h"
#include "engine/base/text.h"

namespace kstep {
namespace {

class SweepPanel final : public Panel {
 public:
  explicit SweepPanel(CommandSender issue) : issue_(std::move(issue)) {
    show_scope(kUsualSweep);
    first_->setAccessibleName("First k");
    last_->setAccessibleName("Last k");
    auto* range = new QHBoxLayout;
    range->setSpacing(8);
    range->addWidget(make_label("k", "quiet"));
    range->addWidget(first_);
    range->addWidget(make_label("to", "quiet"));
    range->addWidget(last_);
    for (QSpinBox* spin : {first_, last_}) {
      spin->setSizePolicy(QSizePolicy::Fixed, QSizePolicy::Fixed);
      spin->setFixedWidth(66);
    }
    range->addWidget(all_covariances_);
    range->addWidget(run_);
    range->addStretch();
    range->addWidget(suggestion_);
    auto* row = new QHBoxLayout;
    row->setSpacing(18);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(12, 6, 12, 4);
    column->setSpacing(2);
    column->addLayout(range);
    column->addLayout(row, 1);
    column->addWidget(remark_);
    column->addStretch(0);
    all_covariances_->setObjectName("all-covariances");
    for (ChartWidget* chart : charts_) {
      chart->on_press = [this](double k) { open(best_run_with(nearest_swept_k(k), runs_)); };
      chart->on_hover = [this](std::optional<double> k) {
        const std::optional<size_t> hovered = k ? std::optional(nearest_swept_k(*k)) : std::nullopt;
        if (std::exchange(hovered_k_, hovered) != hovered) show_charts();
      };
      chart->hide();
      row->addWidget(chart, 1);
    }
  }

  void refresh(const Workspace& workspace) override {
    const std::vector<SweepRun>& runs = workspace.sweep().runs();
    const Theme& theme = theme_of(workspace.view().theme);
    if (!changes_.since_last({workspace.settings_revision(), runs.size(), workspace.sweep().busy(), &theme}))
      return;
    const Job& job = *workspace.job();
    sweeping_ = workspace.sweep().busy();
    run_->setText(sweeping_ ? "Cancel" : "Sweep");
    runs_ = runs;
    suggested_ = sweeping_ ? nullptr : suggested_run(runs_);
    show_scope(workspace.sweep().scope());
    open_k_ = job.k();
    theme_ = &theme;
    show_charts();
    suggestion_->setVisible(suggested_ != nullptr);
    if (suggested_ != nullptr) {
      const std::string kind =
          has_several_covariances(runs)
              ? ", " + lower_case(name_of(suggested_->covariance.value(), kCovarianceTitles)) + ","
              : ",";
      suggestion_->setText(
          qt("Open k = " + std::to_string(suggested_->k) + kind + " the " + suggestion_rule(runs)));
    }

    std::string remark =
        runs.empty() ? "Fits each k with the settings on the left." : "Click a k to open its run.";
    if (std::ranges::any_of(runs, [](const SweepRun& run) { return run.collapsed || !run.converged; })) {
      remark += " Hollow dots collapsed or did not converge.";
    }
    if (job.plan.starts.size() == 1) remark += " More restarts make the scores surer.";
    if (!runs.empty() && !runs[0].criteria) remark += " BIC and AIC need EM.";
    if (silhouette_rows(job.data()) < job.data().n()) {
      remark += " Silhouettes are measured on a sample of about " +
                counted(silhouette_rows(job.data()), "row") + ".";
    }
    remark_->setText(qt(remark));
  }

 private:
  // The fields follow a sweep that a script began. What is being typed stays, until another sweep begins.
  void show_scope(const SweepScope& scope) {
    range_ = scope.range;
    if (!scope_changes_.since_last({range_.first, range_.last, scope.all_covariances})) return;
    show_value(first_, static_cast<int>(range_.first));
    show_value(last_, static_cast<int>(range_.last));
    all_covariances_->setChecked(scope.all_covariances);
  }

  void show_charts() {
    std::vector<Chart> charts =
        sweep_charts({.runs = runs_,
                      .range = range_,
                      .marked_k = hovered_k_.value_or(open_k_),
                      .suggested_k = suggested_ != nullptr ? std::optional(suggested_->k) : std::nullopt},
                     *theme_);
    const size_t first = has_several_covariances(runs_) ? 2 : 0;  // such a sweep has only the last two
    for (size_t i = 0; i < charts_.size(); ++i) {
      const bool is_shown = i >= first && i - first < charts.size();
      charts_[i]->setVisible(is_shown);
      if (is_shown) charts_[i]->show_chart(std::move(charts[i - first]), *theme_);
    }
  }

  // The axis covers the whole range, which a sweep that is under way or was cancelled has not finished.
  size_t nearest_swept_k(double k) const {
    return runs_.empty() ? open_k_ : std::clamp(static_cast<size_t>(k), runs_.front().k, runs_.back().k);
  }

  void open(const SweepRun* run) const {
    if (run == nullptr) return;
    cmd::Set set{{{Setting::k, std::to_string(run->k)}}};
    if (has_several_covariances(runs_)) {
      set.options.push_back({Setting::model, name_of(ModelKind::gmm, kModelNames)});
      set.options.push_back({Setting::covariance, name_of(run->covariance.value(), kCovarianceNames)});
      issue_(cmd::Seek{0});  // or with the same k, the other covariances would only go on from the cursor
    }
    issue_(set);
    issue_(cmd::Seek{cmd::Seek::kEnd});
  }

  void run_or_cancel() const {
    if (sweeping_) return issue_(cmd::Cancel{});
    Words words{"sweep", std::to_string(first_->value()) + ".." + std::to_string(last_->value())};
    if (all_covariances_->isChecked()) words.emplace_back("all");
    issue_.text(words);
  }

  CommandSender issue_;
  Changes<std::tuple<uint64_t, size_t, bool, const Theme*>> changes_;
  Changes<std::tuple<size_t, size_t, bool>> scope_changes_;
  bool sweeping_ = false;
  std::vector<SweepRun> runs_;
  KRange range_;
  size_t open_k_ = 0;
  std::optional<size_t> hovered_k_;
  const SweepRun* suggested_ = nullptr;  // one of `runs_`
  const Theme* theme_ = nullptr;

  QSpinBox* first_ = make_spin("first-k", 1, kMaxClusters, [](int) {});
  QSpinBox* last_ = make_spin("last-k", 1, kMaxClusters, [](int) {});
  QCheckBox* all_covariances_ = new QCheckBox("Mixtures, all covariances");
  QPushButton* run_ = make_button("sweep", "Sweep", [this] {
    for (QSpinBox* spin : {first_, last_}) spin->interpretText();
    run_or_cancel();
  });
  // In the order of `sweep_charts`.
  std::array<ChartWidget*, 4> charts_{new ChartWidget("inertia-chart"), new ChartWidget("silhouette-chart"),
                                      new ChartWidget("bic-chart"), new ChartWidget("aic-chart")};
  QLabel* remark_ = make_label("", "quiet");
  QPushButton* suggestion_ = make_button("suggestion", "", [this] { open(suggested_); });
};

}  // namespace

Panel* make_sweep_panel(const CommandSender& issue) { return new SweepPanel(issue); }

}  // namespace kstep
