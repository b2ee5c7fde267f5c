// The panel for choosing k: a plot of each score over a range of k, in which a click opens that run.
#include <QHBoxLayout>
#include <QLabel>
#include <QMouseEvent>
#include <QPainter>
#include <QPushButton>
#include <QSpinBox>

#include "app/workbench/widgets/chart.h"
#include "app/workbench/widgets/panel.h"
#include "app/workbench/widgets/style.h"
#include "app/workspace/workspace.h"
#include "engine/analysis/silhouette.h"
#include "engine/base/text.h"

namespace kstep {
namespace {

struct Score {
  const char* title;
  std::optional<double> (*of)(const SweepRun&);
};

constexpr Score kScores[] = {
    {"Inertia: look for an elbow", [](const SweepRun& run) { return std::optional(run.inertia); }},
    {"Silhouette: higher is better", [](const SweepRun& run) { return run.silhouette; }},
    {"BIC: lower is better",
     [](const SweepRun& run) { return run.criteria ? std::optional(run.criteria->bic) : std::nullopt; }},
    {"AIC: lower is better",
     [](const SweepRun& run) { return run.criteria ? std::optional(run.criteria->aic) : std::nullopt; }},
};

class SweepPlots final : public QWidget {
 public:
  explicit SweepPlots(std::function<void(size_t)> open) : open_(std::move(open)) {
    setObjectName("sweep-plots");
    setMouseTracking(true);
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
  }

  void show_runs(const std::vector<SweepRun>& runs, KRange range, size_t open_k,
                 std::optional<size_t> suggested_k, const Theme& theme) {
    runs_ = runs;
    slots_ = range.last - range.first + 1;
    open_k_ = open_k;
    suggested_k_ = suggested_k;
    setMaximumHeight(kPlotHeight * plots());
    theme_ = &theme;
    setCursor(runs_.empty() ? Qt::ArrowCursor : Qt::PointingHandCursor);
    update();
  }

 private:
  static constexpr double kMargin = 14;
  static constexpr double kGutter = 58;  // for the scores at the top and the bottom

  static constexpr int kPlotHeight = 190;

  int plots() const { return runs_.empty() ? 0 : runs_[0].criteria ? 4 : 2; }
  double spacing() const {
    return (width() - kGutter - 2 * kMargin) / static_cast<double>(std::max<size_t>(slots_, 2) - 1);
  }
  double x_of(size_t run) const { return kGutter + kMargin + spacing() * static_cast<double>(run); }
  size_t k_at(double x) const {
    return runs_[static_cast<size_t>(std::clamp(std::round((x - x_of(0)) / spacing()), 0.0,
                                                static_cast<double>(runs_.size() - 1)))]
        .k;
  }

  void mouseMoveEvent(QMouseEvent* event) override {
    hovered_k_ = runs_.empty() ? 0 : k_at(event->position().x());
    update();
  }

  void leaveEvent(QEvent* /*event*/) override {
    hovered_k_ = 0;
    update();
  }

  void mousePressEvent(QMouseEvent* event) override {
    if (!runs_.empty()) open_(k_at(event->position().x()));
  }

  void paintEvent(QPaintEvent* /*event*/) override {
    if (runs_.empty()) return;
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    const double each = static_cast<double>(height()) / plots();
    for (int i = 0; i < plots(); ++i) paint_score(painter, kScores[i], QRectF(0, i * each, width(), each));
  }

  void paint_score(QPainter& painter, const Score& score, const QRectF& area) const {
    const QRectF plot = area.adjusted(0, 34, 0, -30);
    double least = INFINITY;
    double most = -INFINITY;
    for (const SweepRun& run : runs_) {
      least = std::min(least, score.of(run).value_or(least));
      most = std::max(most, score.of(run).value_or(most));
    }
    const QRectF heading(area.left(), area.top() + 6, area.width(), 18);
    painter.setFont(font());
    painter.setPen(qt(theme_->secondary_text));
    painter.drawText(heading, Qt::AlignLeft | Qt::AlignVCenter, score.title);
    painter.setFont(number_font());
    for (const auto& [y, value] : {std::pair{plot.top(), most}, {plot.bottom(), least}}) {
      painter.fillRect(QRectF(kGutter + 4, std::round(y), width(), 1), qt(theme_->border));
      if (std::isfinite(value))
        painter.drawText(QRectF(0, y - 8, kGutter, 16), Qt::AlignRight | Qt::AlignVCenter,
                         short_text(value, 3));
    }

    QPolygonF curve;
    std::vector<QPointF> doubtful;
    std::optional<QPointF> marked;
    const auto label_every = static_cast<size_t>(std::ceil((runs_.back().k < 100 ? 22 : 34) / spacing()));
    for (size_t i = 0; i < runs_.size(); ++i) {
      const bool is_marked = runs_[i].k == (hovered_k_ > 0 ? hovered_k_ : open_k_);
      painter.setPen(qt(is_marked ? theme_->accent : theme_->secondary_text));
      if (i % label_every == 0)
        painter.drawText(QRectF(x_of(i) - 20, plot.bottom() + 10, 40, 16), Qt::AlignCenter,
                         QString::number(runs_[i].k));
      const std::optional<double> value = score.of(runs_[i]);
      if (!value) continue;
      curve.append(
          {x_of(i), plot.bottom() - plot.height() * (most > least ? (*value - least) / (most - least) : 0)});
      if (runs_[i].collapsed || !runs_[i].converged) doubtful.push_back(curve.back());
      if (runs_[i].k == suggested_k_) {
        painter.fillRect(QRectF(x_of(i) - 9, plot.top() - 8, 18, plot.height() + 16),
                         qt(theme_->accent.faded(0.14F)));
      }
      if (!is_marked) continue;
      marked = curve.back();
      painter.drawText(heading, Qt::AlignRight | Qt::AlignVCenter, qt(rounded(*value, 4)));
    }
    painter.setPen(QPen(qt(theme_->secondary_text), 1.4));
    painter.drawPolyline(curve);
    painter.setPen(Qt::NoPen);
    painter.setBrush(qt(theme_->text));
    for (const QPointF& point : curve) painter.drawEllipse(point, 3, 3);
    painter.setBrush(qt(theme_->accent));
    if (marked) painter.drawEllipse(*marked, 5, 5);
    painter.setBrush(qt(theme_->panel));
    for (const QPointF& point : doubtful) painter.drawEllipse(point, 2, 2);
  }

  std::function<void(size_t)> open_;
  std::vector<SweepRun> runs_;
  size_t slots_ = 0;  // for the whole range, so that nothing moves as results arrive
  size_t open_k_ = 0;
  std::optional<size_t> suggested_k_;
  size_t hovered_k_ = 0;
  const Theme* theme_ = nullptr;
};

class SweepPanel final : public Panel {
 public:
  explicit SweepPanel(Issue issue) : issue_(std::move(issue)) {
    show_value(first_, static_cast<int>(KRange().first));
    show_value(last_, static_cast<int>(KRange().last));
    first_->setAccessibleName("First k");
    last_->setAccessibleName("Last k");
    auto* range = new QHBoxLayout;
    range->addWidget(make_label("k", "quiet"));
    range->addWidget(first_, 1);
    range->addWidget(make_label("to", "quiet"));
    range->addWidget(last_, 1);
    range->addWidget(run_);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(12, 10, 12, 8);
    column->addLayout(range);
    column->addWidget(plots_, 1);
    column->addWidget(suggestion_);
    column->addWidget(remark_);
    column->addStretch(0);
  }

  void refresh(const Workspace& workspace) override {
    const std::vector<SweepRun>& runs = workspace.sweep_runs();
    const Theme& theme = theme_of(workspace.view().theme);
    if (!changes_.since_last({workspace.settings_revision(), runs.size(), workspace.sweeping(), &theme}))
      return;
    const Job& job = *workspace.job();
    sweeping_ = workspace.sweeping();
    run_->setText(sweeping_ ? "Cancel" : "Sweep");
    suggested_ = sweeping_ ? std::nullopt : suggested_k(runs);
    plots_->show_runs(runs, workspace.sweep_range(), job.k(), suggested_, theme);
    suggestion_->setVisible(suggested_.has_value());
    const bool mixture = job.plan.settings->model == ModelKind::gmm;
    suggestion_->setText(
        QString("Open k = %1, the %2").arg(suggested_.value_or(0)).arg(suggestion_rule(runs)));

    std::string remark =
        runs.empty() ? "Fits each k with the settings on the left." : "Click a k to open its run.";
    if (std::ranges::any_of(runs, [](const SweepRun& run) { return run.collapsed || !run.converged; })) {
      remark += " Hollow dots collapsed or did not converge.";
    }
    if (job.plan.starts.size() == 1) remark += " More restarts make the scores surer.";
    if (!mixture) remark += " BIC and AIC need EM.";
    if (silhouette_rows(job.data()) < job.data().n()) {
      remark += " Silhouettes are measured on a sample of about " +
                counted(silhouette_rows(job.data()), "row") + ".";
    }
    remark_->setText(qt(remark));
  }

 private:
  void open(size_t k) const {
    issue_({"set", "-k", std::to_string(k)});
    issue_({"goto", "end"});
  }

  void run_or_cancel() const {
    issue_(sweeping_
               ? Command{"cancel"}
               : Command{"sweep", std::to_string(first_->value()) + ".." + std::to_string(last_->value())});
  }

  Issue issue_;
  Changes<std::tuple<uint64_t, size_t, bool, const Theme*>> changes_;
  bool sweeping_ = false;
  std::optional<size_t> suggested_;

  QSpinBox* first_ = make_spin("first-k", 1, kMaxClusters, [](int) {});
  QSpinBox* last_ = make_spin("last-k", 1, kMaxClusters, [](int) {});
  QPushButton* run_ = make_button("sweep", "Sweep", [this] {
    for (QSpinBox* spin : {first_, last_}) spin->interpretText();
    run_or_cancel();
  });
  SweepPlots* plots_ = new SweepPlots([this](size_t k) { open(k); });
  QLabel* remark_ = make_label("", "quiet");
  QPushButton* suggestion_ = make_button("suggestion", "", [this] { open(suggested_.value_or(1)); });
};

}  // namespace

Panel* make_sweep_panel(const Issue& issue) { return new SweepPanel(issue); }

}  // namespace kstep
