// All about the pinned point: why it is in its cluster, where it has been, and its cells.
#include <fmt/format.h>

#include <QHeaderView>
#include <QLabel>
#include <QPainter>
#include <QPushButton>
#include <QTableView>
#include <QTimer>
#include <QVBoxLayout>

#include "app/scene/point_text.h"
#include "app/workbench/widgets/grid_model.h"
#include "app/workbench/widgets/panel.h"
#include "app/workspace/workspace.h"
#include "engine/base/text.h"

namespace kstep {
namespace {

// The run's steps from left to right, each in the colour of the point's cluster.
class HistoryStrip final : public QWidget {
 public:
  HistoryStrip() { setFixedHeight(14); }

  void show_history(const LabelHistory& history, const Player& player, const Theme& theme) {
    history_ = history;
    steps_ = player.steps().size();
    cursor_ = player.cursor();
    theme_ = theme;
    update();
  }

 private:
  void paintEvent(QPaintEvent* /*event*/) override {
    if (!theme_) return;
    const double step_px = width() / static_cast<double>(steps_);
    QPainter painter(this);
    const auto fill = [&](size_t from, size_t to, Colour colour) {
      painter.fillRect(
          QRectF(step_px * static_cast<double>(from), 3, step_px * static_cast<double>(to - from), 8),
          qt(colour));
    };
    fill(0, steps_, theme_->border);
    for (const LabelHistory::Stay& stay : history_.stays)
      fill(stay.from, history_.covered, theme_->cluster(stay.cluster));
    const int now = std::clamp(static_cast<int>(step_px * (static_cast<double>(cursor_) + 0.5)), 1,
                               std::max(1, width() - 1));
    painter.fillRect(now - 2, 0, 4, height(), qt(theme_->panel));
    painter.fillRect(now - 1, 0, 2, height(), qt(theme_->text));
  }

  LabelHistory history_;
  size_t steps_ = 1;
  size_t cursor_ = 0;
  std::optional<Theme> theme_;
};

class PointDetails final : public Panel {
 public:
  explicit PointDetails(const CommandSender& issue)
      : watch_(make_flat_button("watch", "Watch", [issue] { issue(cmd::WatchProbe{}); })) {
    title_->setObjectName("point-heading");
    title_->setWordWrap(false);
    moves_->setWordWrap(false);
    name_->setMinimumWidth(40);  // or else one long word would widen the panel
    watch_->setCheckable(true);
    watch_->setToolTip("Pause when it changes cluster (W)");
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(12, 6, 8, 4);
    column->setSpacing(3);
    column->addLayout(make_title_row(
        {title_, remark_, watch_, make_close_button("unpin", [issue] { issue(cmd::Probe{}); })}, remark_));
    column->addWidget(name_);
    column->addWidget(scores_);
    QLabel* caption = make_label("Its cluster, step by step", "quiet");
    column->addLayout(make_title_row({caption, moves_}, caption));
    column->addWidget(strip_);
    column->addWidget(fields_, 1);
    column->addStretch(0);
    for (QTableView* table : {scores_, fields_}) {
      table->verticalHeader()->setMinimumSectionSize(20);
      table->verticalHeader()->setDefaultSectionSize(20);
      table->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
      table->setWordWrap(true);
      // A long text wraps, so its row's height follows the width of its column.
      connect(table->horizontalHeader(), &QHeaderView::sectionResized, &fit_timer_,
              [this] { fit_timer_.start(0); });
    }
    fit_timer_.setSingleShot(true);
    connect(&fit_timer_, &QTimer::timeout, this, [this] { fit_heights(); });
  }

  void refresh(const Workspace& workspace) override {
    const View& view = workspace.view();
    const Inspector& inspector = workspace.inspector();
    const ExplainedPoint* explained = inspector.explained_point();
    // While the pointer rests on another point, that one is explained, in its tooltip.
    if (explained == nullptr || explained->explanation.row != view.probe) return;
    const uint64_t row = explained->explanation.row;
    const Theme theme = shown_theme(workspace);
    title_->setText(QString("Row %1").arg(row));
    remark_->setText(qt(point_remark(*explained, *workspace.shown_step(), inspector.comparison())));
    const Breakpoint watch{Breakpoint::Kind::row, static_cast<double>(row)};
    watch_->setChecked(std::ranges::count(workspace.document().breakpoints(), watch) > 0);
    if (const LabelHistory* history = inspector.label_history();
        history != nullptr && history->point == explained->point) {
      moves_->setText(qt(moves_text(*history)));
      strip_->show_history(*history, workspace.player(), theme);
    }
    if (!changes_.since_last({row, explained->model, workspace.settings_revision(), view.truth, theme}))
      return;
    fill_scores(*explained, workspace.player().run().cluster_names, theme);
    fill_fields(explained->explanation, workspace.job()->data(), view.truth, theme);
    fit_heights();
  }

 private:
  using Rows = std::vector<std::vector<Cell>>;

  static void show_rows(GridModel& model, std::vector<Cell> headings, const Rows& rows) {
    model.show(rows.size(), std::move(headings),
               [rows](size_t row, size_t column) { return rows[row][column]; });
  }

  void fill_scores(const ExplainedPoint& explained, const ClusterNames& names, const Theme& theme) {
    const Model& model = *explained.model;
    // A mixture's numbers leave no room for names, so the winner's has a line of its own.
    const size_t winner = model.id(explained.explanation.scores.at(0).c);
    name_->setVisible(model.is_mixture() && names.contains(winner));
    name_->setText(qt("Likeliest: " + cluster_title(names, winner)));
    Rows rows;
    for (const ClusterScore& score : explained.explanation.scores) {
      const size_t id = model.id(score.c);
      const QColor colour = qt(rows.empty() ? theme.text : theme.secondary_text);
      std::vector<Cell>& row = rows.emplace_back();
      row.push_back({.text = qt(model.is_mixture() ? std::to_string(id) : cluster_title(names, id)),
                     .colour = colour,
                     .icon = swatch(theme.cluster(id), false),
                     .value = static_cast<double>(id)});
      if (!model.is_mixture()) {
        row.push_back({qt(rounded(score.distance, 4)), true, colour});
        continue;
      }
      row.push_back({.text = qt(fmt::format("{} × {}", rounded(model.weights[score.c], 2),
                                            density_text(score.log_density))),
                     .is_number = true,
                     .colour = colour,
                     .value = model.log_weight(score.c) + score.log_density});
      row.push_back({qt(fmt::format("{:.1f}%", 100 * score.responsibility)), true, colour});
    }
    show_rows(*scores_model_,
              model.is_mixture()
                  ? std::vector<Cell>{{"component"}, {"weight × density", true}, {"responsibility", true}}
                  : std::vector<Cell>{{"nearest centroids"}, {"distance", true}},
              rows);
    scores_->horizontalHeader()->setSectionResizeMode(QHeaderView::ResizeToContents);
    scores_->horizontalHeader()->setSectionResizeMode(0, QHeaderView::Stretch);
  }

  void fill_fields(const PointExplanation& explanation, const Dataset& dataset, std::optional<size_t> truth,
                   const Theme& theme) {
    const QColor quiet = qt(theme.secondary_text);
    Rows rows;
    for (const Field& field : fields_by_interest(explanation, dataset.table(), truth)) {
      rows.push_back(
          {{qt(printable(field.name)), false, quiet},
           {qt(value_text(field, dataset))},
           {field.share ? QString("%1%").arg(std::lround(100 * *field.share)) : QString(), true, quiet}});
    }
    show_rows(*fields_model_, {{"column"}, {"value"}, {"of distance", true}}, rows);
    fields_->resizeColumnsToContents();
    fields_->setColumnWidth(0, std::min(fields_->columnWidth(0) + 6, 130));
    fields_->horizontalHeader()->setSectionResizeMode(1, QHeaderView::Stretch);
  }

  void fit_heights() {
    constexpr int kMostMeasured = 64;
    for (QTableView* table : {scores_, fields_}) {
      for (int row = 0; row < std::min(kMostMeasured, table->model()->rowCount()); ++row)
        table->setRowHeight(row, static_cast<const QAbstractItemView*>(table)->sizeHintForRow(row) + 3);
    }
    const int heading = scores_->horizontalHeader()->sizeHint().height();
    scores_->setFixedHeight(heading + scores_->verticalHeader()->length() + 4);
    fields_->setMinimumHeight(heading + std::min(fields_->verticalHeader()->length(), 100));
  }

  QTimer fit_timer_;
  Changes<std::tuple<uint64_t, ModelPtr, uint64_t, std::optional<size_t>, Theme>> changes_;
  QLabel* title_ = make_label("", "title");
  QLabel* remark_ = make_label("", "quiet");
  QPushButton* watch_;
  QLabel* name_ = make_label("");
  GridModel* scores_model_ = new GridModel;
  QTableView* scores_ = make_table("point-scores", scores_model_);
  QLabel* moves_ = make_label("", "quiet");
  HistoryStrip* strip_ = new HistoryStrip;
  GridModel* fields_model_ = new GridModel;
  QTableView* fields_ = make_table("point-fields", fields_model_);
};

}  // namespace

Panel* make_point_details(const CommandSender& issue) { return new PointDetails(issue); }

}  // namespace kstep
