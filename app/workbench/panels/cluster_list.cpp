// The table of the clusters: their names, sizes and means.
#include <fmt/format.h>

#include <QHeaderView>
#include <QLabel>
#include <QLineEdit>
#include <QStyledItemDelegate>
#include <QTableView>
#include <QVBoxLayout>

#include "app/document/naming.h"
#include "app/workbench/widgets/grid_model.h"
#include "app/workbench/widgets/panel.h"
#include "app/workspace/workspace.h"
#include "engine/base/text.h"

namespace kstep {
namespace {

// Edits a name in a field that spans the row, since the first column may be only as wide as a number.
class NameDelegate final : public QStyledItemDelegate {
 public:
  using QStyledItemDelegate::QStyledItemDelegate;

  QWidget* createEditor(QWidget* parent, const QStyleOptionViewItem& /*option*/,
                        const QModelIndex& /*index*/) const override {
    auto* editor = new QLineEdit(parent);
    editor->setObjectName("cluster-name");
    editor->setProperty(kTakesWords, true);
    editor->setMaxLength(kLongestClusterName);
    editor->setPlaceholderText("A name for this cluster");
    return editor;
  }

  // The table is filled again at each step, which must not undo what is being typed.
  void setEditorData(QWidget* editor, const QModelIndex& index) const override {
    if (!dynamic_cast<QLineEdit&>(*editor).isModified()) QStyledItemDelegate::setEditorData(editor, index);
  }

  void updateEditorGeometry(QWidget* editor, const QStyleOptionViewItem& option,
                            const QModelIndex& /*index*/) const override {
    constexpr int kSwatchWidth = 18;
    editor->setGeometry(kSwatchWidth, std::max(0, option.rect.top() - 1),
                        editor->parentWidget()->width() - kSwatchWidth, option.rect.height() + 2);
  }
};

// All that the table needs, for as long as it shows one step.
struct Shown {
  std::shared_ptr<const DeviceDataset> dataset;
  StepPtr step;
  std::optional<Theme> theme;
  std::optional<size_t> selected;
  ClusterNames names;

  bool operator==(const Shown&) const = default;
};

Cell number(const std::string& text, std::optional<double> value = {}) {
  return {.text = qt(text), .is_number = true, .value = value};
}

Cell cell_of(const Shown& shown, size_t c, size_t column) {
  const Dataset& dataset = shown.dataset->data;
  const Step& step = *shown.step;
  const Model& model = *step.model;
  const size_t id = model.id(c);
  const size_t first_mean = model.is_mixture() ? 3 : 2;
  if (column == 0) {
    return {.text = qt(cluster_title(shown.names, id)),
            .icon = swatch(shown.theme->cluster(id), step.has(EventKind::empty, c)),
            .value = static_cast<double>(id),
            .editable = shown.names.contains(id) ? qt(shown.names.at(id)) : QString()};
  }
  if (column == 1) return number(step.sums ? grouped(step.sums->sizes[c]) : "");
  if (column < first_mean) return number(to_resolution(model.weights[c], 0.001), model.weights[c]);
  if (column == first_mean + model.d) {
    if (model.frozen(c)) return number("frozen");
    const std::optional<double> moved = step.move_of(c);
    return number(moved ? to_resolution(*moved * dataset.unit(), dataset.unit() / 200) : "", moved);
  }
  const Feature& feature = dataset.features()[column - first_mean];
  const double mean = feature.to_file(model.mean(c)[column - first_mean]);
  return number(feature.text_of(mean, 3), mean);
}

class ClusterTable final : public ClusterList {
 public:
  explicit ClusterTable(const CommandSender& issue) {
    agreement_->setObjectName("agreement");
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(8, 2, 4, 6);
    column->addWidget(table_, 1);
    column->addWidget(agreement_);
    column->addWidget(hint_);
    hint_->hide();  // until there is a run
    column->addStretch(0);
    for (QLabel* label : {agreement_, hint_}) label->setContentsMargins(4, 0, 4, 0);

    on_choice(table_, [this, issue](size_t c, size_t) { issue(cmd::Select{shown_.step->model->id(c)}); });
    model_->on_edit = [this, issue](size_t /*row*/, const QString& name) {
      issue(cmd::NameCluster{renamed_, name.toStdString()});
    };
    table_->setWordWrap(true);
    connect(model_, &GridModel::headerDataChanged, this, [this] { fit_rows(); });  // it has been sorted
    auto* delegate = new NameDelegate(table_);
    table_->setItemDelegateForColumn(0, delegate);
    table_->setEditTriggers(QAbstractItemView::NoEditTriggers);
    connect(table_, &QTableView::doubleClicked, this,
            [this](const QModelIndex& index) { rename(model_->source_row(index.row())); });
    // The keys go back to stepping.
    connect(delegate, &NameDelegate::closeEditor, table_, &QWidget::clearFocus, Qt::QueuedConnection);
  }

  void refresh(const Workspace& workspace) override {
    show_agreement(workspace);
    Shown shown{.dataset = workspace.job()->dataset,
                .step = workspace.player().step(),
                .theme = shown_theme(workspace),
                .selected = workspace.view().selected,
                .names = workspace.player().run().cluster_names};
    if (shown == shown_) return;
    const bool has_other_names = shown.names != shown_.names;
    const bool has_other_selection = shown.selected != shown_.selected;
    shown_ = std::move(shown);
    fill(has_other_names);
    hint_->setVisible(!shown_.selected);
    if (!has_other_selection) return;
    // Later, since the details of the cluster are about to take some of the height.
    QMetaObject::invokeMethod(
        this, [this] { scroll_to_selected(); }, Qt::QueuedConnection);
  }

  void rename_selected() override {
    if (const std::optional<size_t> c = selected_index()) rename(*c);
  }

 private:
  std::optional<size_t> selected_index() const {
    return shown_.selected ? shown_.step->model->index_of(*shown_.selected) : std::nullopt;
  }

  void scroll_to_selected() {
    if (const std::optional<size_t> c = selected_index()) scroll_to_row(table_, model_->shown_row(*c));
  }

  void rename(size_t c) {
    const QModelIndex index = model_->index(model_->shown_row(c), 0);
    table_->setCurrentIndex(index);  // which ends the editing of another name
    renamed_ = shown_.step->model->id(c);
    table_->scrollTo(index);
    table_->edit(index);
  }

  void show_agreement(const Workspace& workspace) {
    const std::optional<size_t> truth = workspace.view().truth;
    agreement_->setVisible(truth.has_value());
    if (!truth) return;
    const std::optional<double> index = workspace.inspector().agreement();
    agreement_->setText(qt(fmt::format("Adjusted Rand index against {}: {}",
                                       printable(workspace.job()->data().table().columns[*truth].name),
                                       index ? fmt::format("{:.3f}", *index) : "–")));
  }

  void fill(bool has_other_names) {
    const Dataset& dataset = shown_.dataset->data;
    const Step& step = *shown_.step;
    std::vector<Cell> headings{{"cluster"}, number("size")};
    if (step.model->is_mixture()) headings.push_back(number("weight"));
    for (const Feature& feature : dataset.features()) headings.push_back(number(feature.name));
    headings.push_back(number("moved"));
    const bool reshaped = model_->show(step.model->k(), headings, [shown = shown_](size_t c, size_t column) {
      Cell cell = cell_of(shown, c, column);
      cell.lit = shown.step->model->id(c) == shown.selected;
      return cell;
    });
    // Columns widen as numbers appear, but do not jitter from step to step.
    if (widths_.since_last(
            {shown_.dataset.get(), step.sums != nullptr, step.measures.shift.has_value(), step.is_last()}) ||
        reshaped || has_other_names) {
      fit_columns(table_);
      const int widest_size = QFontMetrics(number_font()).horizontalAdvance(qt(grouped(dataset.n()))) + 10;
      table_->setColumnWidth(0, table_->columnWidth(0) + 4);  // so that a name which just fits does not wrap
      table_->setColumnWidth(1, std::max(table_->columnWidth(1), widest_size));
    }
    fit_rows();
  }

  // A long name wraps, and makes its row higher.
  void fit_rows() {
    QHeaderView& rows = *table_->verticalHeader();
    for (int row = 0; row < rows.count(); ++row) {
      const size_t id = shown_.step->model->id(model_->source_row(row));
      int height = rows.defaultSectionSize();
      if (shown_.names.contains(id)) {
        constexpr int kSwatchAndMargins = 24;
        const QRect room(0, 0, table_->columnWidth(0) - kSwatchAndMargins, 0);
        const QString text = qt(cluster_title(shown_.names, id));
        height = std::max(height, 8 + fontMetrics().boundingRect(room, Qt::TextWordWrap, text).height());
      }
      rows.resizeSection(row, height);
    }
    fit_height(table_, 2);
  }

  Shown shown_;
  size_t renamed_ = 0;  // the id of the cluster whose name is being edited, whose row may change meanwhile
  Changes<std::tuple<const DeviceDataset*, bool, bool, bool>> widths_;
  GridModel* model_ = new GridModel;
  QTableView* table_ = make_table("clusters", model_);
  QLabel* agreement_ = make_label("");
  QLabel* hint_ = make_label(
      "Click a cluster for its details, or double-click to name it. Means are in the units of their "
      "headings, and moves in those that are fitted.",
      "quiet");
};

}  // namespace

ClusterList* make_cluster_list(const CommandSender& issue) { return new ClusterTable(issue); }

}  // namespace kstep
