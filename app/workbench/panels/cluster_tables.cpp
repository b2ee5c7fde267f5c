// The table of the columns that set each cluster apart.
#include <QHeaderView>
#include <QLabel>
#include <QPainter>
#include <QTableView>
#include <QVBoxLayout>
#include <numeric>

#include "app/workbench/widgets/grid_model.h"
#include "app/workbench/widgets/panel.h"
#include "app/workspace/workspace.h"
#include "engine/analysis/profile.h"
#include "engine/base/text.h"

namespace kstep {
namespace {

// A bar to the left or right of a middle line, which has its full length at two standard deviations.
QPixmap score_bar(double score, Colour colour, const Theme& theme) {
  return drawn({52, 16}, [&](QPainter& painter) {
    painter.fillRect(QRectF(26, 4, 25 * std::clamp(score / 2, -1.0, 1.0), 8).normalized(), qt(colour));
    painter.fillRect(QRectF(25.5, 0, 1, 16), qt(theme.secondary_text));
  });
}

Cell number(const std::string& text) { return {qt(text), true}; }

// What a table of one step needs, for as long as it shows that step.
struct Shown {
  std::shared_ptr<const DeviceDataset> dataset;
  StepPtr step;
  const Theme* theme;
  std::optional<size_t> selected;

  Cell name_of(size_t c, const QString& prefix) const {
    const size_t id = step->model->id(c);
    return {.text = prefix + QString::number(id),
            .icon = swatch(theme->cluster(id), step->has(EventKind::empty, c))};
  }
  bool operator==(const Shown&) const = default;
};

class StepTable : public Panel {
 public:
  StepTable(const char* name, const QString& explanation) : table_(make_table(name, model_)) {
    column_->setContentsMargins(8, 2, 4, 8);
    column_->addWidget(table_, 2);
    column_->addStretch(0);
    column_->addWidget(make_label(explanation, "quiet"));
  }

  void refresh(const Workspace& workspace) override {
    const Shown shown{.dataset = workspace.job()->dataset,
                      .step = workspace.player().step(),
                      .theme = &theme_of(workspace.view().theme),
                      .selected = workspace.view().selected};
    if (changes_.since_last(shown)) fill(shown);
  }

 protected:
  virtual void fill(const Shown& shown) = 0;

  QVBoxLayout* column_ = new QVBoxLayout(this);
  GridModel* model_ = new GridModel;
  QTableView* table_;

 private:
  Changes<Shown> changes_;
};

class ProfileTable final : public StepTable {
 public:
  ProfileTable()
      : StepTable("profile",
                  "The columns in which each cluster lies farthest from the mean of all rows. Bars are in "
                  "standard deviations, up to two, and numbers in the file's units.") {
    column_->insertWidget(0, prompt_);
  }

 private:
  void fill(const Shown& shown) override {
    const Dataset& dataset = shown.dataset->data;
    prompt_->setVisible(!shown.step->sums);
    const size_t listed = std::min<size_t>(dataset.d(), 5);
    const size_t k = shown.step->sums ? shown.step->model->k() : 0;
    const bool reshaped = model_->show(
        k * (listed + 1), {{"column"}, {}, number("mean"), number("all rows")},
        [=, &dataset](size_t row, size_t column) {
          const size_t c = row / (listed + 1);
          const Sums& sums = *shown.step->sums;
          if (row % (listed + 1) == 0) {
            if (column == 0) return shown.name_of(c, "Cluster ");
            return column == 3
                       ? Cell{qt(counted(sums.sizes[c], "row")), true, qt(shown.theme->secondary_text)}
                       : Cell{};
          }
          const ColumnContrast contrast = contrasts_of(sums, c, dataset)[row % (listed + 1) - 1];
          const Feature& feature = dataset.features()[contrast.column];
          if (column == 0) return Cell{qt(feature.name), false, qt(shown.theme->secondary_text)};
          if (column == 1)
            return Cell{.icon = score_bar(contrast.score, shown.theme->cluster(shown.step->model->id(c)),
                                          *shown.theme)};
          return number(feature.text_of(column == 2 ? contrast.mean : contrast.overall, 3));
        });
    if (!reshaped && shown.step->updates > 1) return;
    table_->resizeColumnsToContents();
    table_->horizontalHeader()->setSectionResizeMode(0, QHeaderView::Stretch);
  }

  QLabel* prompt_ =
      make_label("No row has a cluster at this step. Press → for the next, or End for the last.");
};

}  // namespace

Panel* make_profile_table() { return new ProfileTable; }

}  // namespace kstep
