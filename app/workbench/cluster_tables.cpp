// The two tables about the clusters: their sizes and means, and the columns that set each apart.
#include <QHeaderView>
#include <QLabel>
#include <QPainter>
#include <QTableView>
#include <QVBoxLayout>
#include <numeric>

#include "app/workbench/grid_model.h"
#include "app/workbench/panel.h"
#include "app/workspace/workspace.h"
#include "engine/analysis/profile.h"
#include "engine/base/text.h"

namespace kstep {
namespace {

QPixmap drawn(QSize size, const std::function<void(QPainter&)>& draw) {
  constexpr int kRatio = 2;
  QPixmap pixmap(size * kRatio);
  pixmap.setDevicePixelRatio(kRatio);
  pixmap.fill(Qt::transparent);
  QPainter painter(&pixmap);
  painter.setRenderHint(QPainter::Antialiasing);
  draw(painter);
  return pixmap;
}

QPixmap swatch(Colour colour, bool hollow) {
  return drawn({12, 12}, [&](QPainter& painter) {
    painter.setPen(QPen(qt(colour), 1.5));
    painter.setBrush(hollow ? QBrush() : QBrush(qt(colour)));
    painter.drawEllipse(QPointF(6, 6), 4.5, 4.5);
  });
}

// Left or right of a middle line, and full at two standard deviations.
QPixmap score_bar(double score, Colour colour, const Theme& theme) {
  return drawn({52, 16}, [&](QPainter& painter) {
    painter.fillRect(QRectF(26, 4, 25 * std::clamp(score / 2, -1.0, 1.0), 8).normalized(), qt(colour));
    painter.fillRect(QRectF(25.5, 0, 1, 16), qt(theme.secondary_text));
  });
}

Cell number(const std::string& text) { return {qt(text), true}; }

// What a table of one step needs, for as long as it shows that step.
struct Shown {
  std::shared_ptr<const Loaded> loaded;
  StepPtr step;
  const Theme* theme;

  Cell name_of(size_t c, const QString& text) const {
    return {text, false, {}, swatch(theme->cluster(c), step->has(EventKind::empty, c))};
  }
  bool operator==(const Shown&) const = default;
};

class StepTable : public Panel {
 public:
  StepTable(const char* name, const QString& explanation) : table_(make_table(name, model_)) {
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(8, 2, 4, 8);
    column->addWidget(table_);
    column->addWidget(make_label(explanation, "quiet"));
  }

  void refresh(const Workspace& workspace) final {
    const Shown shown{workspace.job()->loaded, workspace.player().step(), &theme_of(workspace.view().theme)};
    if (changes_.since_last(shown)) fill(shown, workspace.player());
  }

 protected:
  virtual void fill(const Shown& shown, const Player& player) = 0;

  GridModel* model_ = new GridModel;
  QTableView* table_;

 private:
  Changes<Shown> changes_;
};

class ClusterTable final : public StepTable {
 public:
  ClusterTable()
      : StepTable("clusters", "Means are in the file's units, and moves in the units that are fitted.") {}

 private:
  void fill(const Shown& shown, const Player& player) override {
    const Dataset& dataset = shown.loaded->data;
    const Model& model = *shown.step->model;
    ModelPtr earlier;  // the model before the latest update
    if (shown.step->updates > 0)
      earlier = player.steps()[player.cursor() - (shown.step->is_assignment() ? 2 : 1)]->model;
    const size_t first_mean = model.is_mixture() ? 3 : 2;
    std::vector<Cell> headings{{"#"}, number("size")};
    if (model.is_mixture()) headings.push_back(number("weight"));
    for (const Feature& feature : dataset.features()) headings.push_back(number(feature.name));
    headings.push_back(number("moved"));

    const bool reshaped = model_->show(model.k(), headings, [=, &dataset, &model](size_t c, size_t column) {
      if (column == 0) return shown.name_of(c, QString::number(c));
      if (column == 1) return number(shown.step->sums ? grouped(shown.step->sums->sizes[c]) : "");
      if (column < first_mean) return number(to_resolution(model.weights[c], 0.001));
      if (column == first_mean + model.d) {
        const double moved = earlier ? std::sqrt(squared_distance(model.mean(c), earlier->mean(c))) : 0;
        return number(earlier ? to_resolution(moved * dataset.unit(), dataset.unit() / 200) : "");
      }
      const Feature& feature = dataset.features()[column - first_mean];
      return number(feature.text_of(feature.to_file(model.mean(c)[column - first_mean]), 3));
    });
    // Columns widen as numbers appear, but do not jitter from step to step.
    if (reshaped || shown.step->updates <= 1 || widths_for_ != shown.loaded.get()) fit_columns(table_);
    widths_for_ = shown.loaded.get();
  }

  const Loaded* widths_for_ = nullptr;
};

class ProfileTable final : public StepTable {
 public:
  ProfileTable()
      : StepTable("profile",
                  "The columns in which each cluster lies farthest from the mean of all rows. Bars are in "
                  "standard deviations, and numbers in the file's units.") {}

 private:
  void fill(const Shown& shown, const Player& /*player*/) override {
    const Dataset& dataset = shown.loaded->data;
    const size_t listed = std::min<size_t>(dataset.d(), 5);
    const size_t k = shown.step->sums ? shown.step->model->k() : 0;
    const bool reshaped = model_->show(
        k * (listed + 1), {{"column"}, {}, number("mean"), number("all rows")},
        [=, &dataset](size_t row, size_t column) {
          const size_t c = row / (listed + 1);
          const Sums& sums = *shown.step->sums;
          if (row % (listed + 1) == 0) {
            if (column == 0) return shown.name_of(c, QString("Cluster %1").arg(c));
            return column == 3
                       ? Cell{qt(counted(sums.sizes[c], "row")), true, qt(shown.theme->secondary_text)}
                       : Cell{};
          }
          const Trait trait = traits_of(sums, c, dataset)[row % (listed + 1) - 1];
          const Feature& feature = dataset.features()[trait.column];
          if (column == 0) return Cell{qt(feature.name), false, qt(shown.theme->secondary_text)};
          if (column == 1)
            return Cell{{}, false, {}, score_bar(trait.score, shown.theme->cluster(c), *shown.theme)};
          return number(feature.text_of(column == 2 ? trait.mean : trait.overall, 3));
        });
    if (!reshaped && shown.step->updates > 1) return;
    fit_columns(table_);
    table_->horizontalHeader()->setSectionResizeMode(0, QHeaderView::Stretch);
  }
};

}  // namespace

Panel* make_cluster_table() { return new ClusterTable; }
Panel* make_profile_table() { return new ProfileTable; }

}  // namespace kstep
