// The form for how the data is shown: the plane, the colours and the known classes, and the tools that
// select.
#include <fmt/format.h>

#include <QBoxLayout>
#include <QCheckBox>
#include <QComboBox>
#include <QFormLayout>
#include <QLabel>
#include <QPushButton>
#include <numeric>

#include "app/view/matrix.h"
#include "app/workbench/dialogs/matrix_dialog.h"
#include "app/workbench/widgets/panel.h"
#include "app/workspace/workspace.h"
#include "engine/analysis/classes.h"
#include "engine/base/text.h"

namespace kstep {
namespace {

constexpr size_t kMostListedComponents = 20;

// A combo box whose items each give a command, or none.
class CommandCombo {
 public:
  CommandCombo(const char* name, const CommandSender& issue)
      : box(make_combo(name, {}, [this, issue](int item) {
          if (const std::optional<Command> command = commands_.at(static_cast<size_t>(item))) issue(*command);
        })) {}

  void add(const std::string& title, std::optional<Command> command, bool is_current) {
    if (is_current) current_ = static_cast<int>(titles_.size());
    titles_.append(qt(title));
    added_.push_back(std::move(command));
  }

  // Replaces the items with those that were added since the last call.
  void show() {
    commands_ = std::exchange(added_, {});
    show_items(box, std::exchange(titles_, {}), std::exchange(current_, 0));
  }

  QComboBox* box;

 private:
  std::vector<std::optional<Command>> commands_;
  std::vector<std::optional<Command>> added_;
  QStringList titles_;
  int current_ = 0;
};

// The fitted columns, and then the others that can be drawn.
std::vector<size_t> drawable_columns(const Dataset& dataset) {
  std::vector<size_t> columns = dataset.columns();
  std::vector<bool> is_fitted(dataset.table().columns.size());
  for (const size_t column : columns) is_fitted[column] = true;
  for (size_t column = 0; column < is_fitted.size(); ++column) {
    if (!is_fitted[column] && is_drawable(dataset.table().columns[column])) columns.push_back(column);
  }
  return columns;
}

// What the two axes show once `axis` shows `chosen`. Choosing what the other axis shows swaps the two. If the
// other shows something of another kind, it gets `first`, or else `second`.
std::array<size_t, 2> axes_with(const Plane& plane, size_t axis, AxisChoice chosen, size_t first,
                                size_t second) {
  const AxisChoice own = axis == 0 ? plane.x.choice : plane.y.choice;
  AxisChoice other = axis == 0 ? plane.y.choice : plane.x.choice;
  if (other == chosen) other = own;
  if (other.kind != chosen.kind || other == chosen) other.index = chosen.index == first ? second : first;
  return axis == 0 ? std::array{chosen.index, other.index} : std::array{other.index, chosen.index};
}

// As in "x: 0.86 length, −0.36 width, 0.12 depth".
std::string heaviest_loadings(const char* name, const Axis& axis, const Dataset& dataset) {
  constexpr size_t kMostListed = 5;
  std::vector<size_t> order(dataset.d());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](size_t j) { return std::abs(axis.weights[j]); });
  std::vector<std::string> terms;
  for (const size_t j : std::span(order).first(std::min(kMostListed, order.size()))) {
    terms.push_back(fmt::format("{}{:.2f}\u00A0{}", axis.weights[j] < 0 ? "−" : "", std::abs(axis.weights[j]),
                                printable(dataset.features()[j].name)));
  }
  return fmt::format("{}: {}{}", name, join(terms, ", "), order.size() > kMostListed ? ", …" : "");
}

class ViewForm final : public Panel {
 public:
  explicit ViewForm(CommandSender issue) : issue_(std::move(issue)) {
    matrix_ = make_button("matrix-columns", "", [this] {
      choose_matrix_columns(this, drawable_names_, matrix_names_, [this](std::vector<std::string> names) {
        issue_(cmd::ShowMatrix{.columns = std::move(names)});
      });
    });
    matrix_->setProperty("role", "field");
    weights_->setObjectName("loading-weights");
    weights_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);

    auto* tools = new QWidget;
    auto* row = new QHBoxLayout(tools);
    row->setContentsMargins({});
    row->addWidget(lasso_ = make_tool("lasso", "Lasso", Tool::lasso));
    row->addWidget(box_ = make_tool("box", "Box", Tool::box));

    // Text that wraps stays outside the form. With any in it, Qt 6.4 lets a hidden row take another's height.
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->setSpacing(4);
    for (QWidget* part : std::initializer_list<QWidget*>{make_label("View", "heading"), fields_,
                                                         truth_warning_, leave_out_, weights_})
      column->addWidget(part);
    add_field(form_, "Plane", plane_.box);
    add_field(form_, "x axis", x_.box);
    add_field(form_, "y axis", y_.box);
    add_field(form_, "Of columns", matrix_);
    add_field(form_, "", loadings_);
    add_field(form_, "", standard_units_);
    add_field(form_, "", one_sigma_);
    add_field(form_, "Colour by", colour_.box);
    add_field(form_, "Truth", truth_.box);
    add_field(form_, "Select", tools);
    hide();  // until data is open
  }

  void refresh(const Workspace& workspace) override {
    const View& view = workspace.view();
    show();
    lasso_->setChecked(view.tool == Tool::lasso);
    box_->setChecked(view.tool == Tool::box);
    standard_units_->setChecked(view.shows(Layer::standard_units));
    one_sigma_->setChecked(view.shows(Layer::one_sigma));
    if (!changes_.since_last({workspace.settings_revision(), view.panes[0].plane, view.shows_matrix(),
                              view.truth, view.colouring, view.colour_column, view.shows(Layer::loadings)}))
      return;
    const Dataset& dataset = workspace.job()->data();
    const std::vector<size_t> columns = drawable_columns(dataset);
    show_planes(view, dataset, columns);
    for (size_t axis = 0; axis < 2; ++axis) show_axis(axis, view, dataset, columns);
    show_loadings(view, dataset);
    show_field(form_, one_sigma_, workspace.job()->plan.settings->model == ModelKind::gmm && dataset.d() > 1);
    show_colourings(view, dataset, columns);
    show_truths(view, dataset.table());
    warn_of_fitted_truth(view, dataset);
  }

 private:
  QCheckBox* make_switch(const char* title, Layer layer) {
    auto* box = new QCheckBox(title);
    box->setObjectName(qt(name_of(layer, kLayerNames)));
    box->setFocusPolicy(Qt::TabFocus);
    connect(box, &QCheckBox::clicked, this, [this, layer] {
      issue_(cmd::ShowLayer{layer, cmd::Switch::toggle});
    });
    return box;
  }

  QPushButton* make_tool(const char* name, const char* title, Tool tool) {
    QPushButton* button = make_button(name, title, [this, tool] {
      issue_(cmd::ChooseTool{tool, cmd::Switch::toggle});
    });
    button->setCheckable(true);
    button->setToolTip("Drag in the plot to select rows. Shift adds, and Ctrl subtracts");
    return button;
  }

  void show_planes(const View& view, const Dataset& dataset, const std::vector<size_t>& columns) {
    drawable_names_.clear();
    matrix_names_.clear();
    for (const size_t column : columns) drawable_names_.push_back(dataset.table().columns[column].name);
    for (const size_t column : matrix_columns(view.panes))
      matrix_names_.push_back(dataset.table().columns[column].name);
    matrix_->setText(QString("%1 of %2…").arg(matrix_names_.size()).arg(columns.size()));
    show_field(form_, matrix_, view.shows_matrix());
    show_field(form_, plane_.box, columns.size() > 2);
    if (columns.size() <= 2) return;

    const AxisChoice::Kind kind = view.main_plane().x.choice.kind;
    const Command two_columns = view.shows_matrix()
                                    ? Command(cmd::ShowMatrix{cmd::Switch::off})
                                    : cmd::ShowColumns{drawable_names_[0], drawable_names_[1]};
    const bool shows_two = kind == AxisChoice::Kind::column && !view.shows_matrix();
    plane_.add("Two columns", shows_two ? std::nullopt : std::optional(two_columns), shows_two);
    if (dataset.d() > 2) {
      plane_.add("Principal components", cmd::ShowPrincipalPlane{}, kind == AxisChoice::Kind::principal);
      plane_.add("Best separation", cmd::ShowSeparatingPlane{}, kind == AxisChoice::Kind::separating);
    }
    plane_.add("Matrix", view.shows_matrix() ? std::nullopt : std::optional(cmd::ShowMatrix{}),
               view.shows_matrix());
    plane_.show();
  }

  void show_axis(size_t axis, const View& view, const Dataset& dataset, const std::vector<size_t>& columns) {
    CommandCombo& combo = axis == 0 ? x_ : y_;
    show_field(form_, combo.box, columns.size() > 1 && !view.shows_matrix());
    if (columns.size() < 2) return;
    const Plane& plane = view.main_plane();
    const Axis& shown = axis == 0 ? plane.x : plane.y;
    if (shown.choice.kind == AxisChoice::Kind::separating) combo.add(shown.title, std::nullopt, true);
    if (shown.choice.kind == AxisChoice::Kind::strip) combo.add("None", std::nullopt, true);
    const std::vector<Column>& all = dataset.table().columns;
    for (size_t i = 0; i < columns.size(); ++i) {
      const AxisChoice choice{AxisChoice::Kind::column, columns[i]};
      const auto [x, y] = axes_with(plane, axis, choice, columns[0], columns[1]);
      combo.add(all[columns[i]].name + (i < dataset.d() ? "" : " (not fitted)"),
                cmd::ShowColumns{all[x].name, all[y].name}, choice == shown.choice);
    }
    const size_t shown_ranks = shown.choice.kind == AxisChoice::Kind::principal ? shown.choice.index + 1 : 0;
    const size_t ranks =
        dataset.d() > 2 ? std::max(shown_ranks, std::min(dataset.d(), kMostListedComponents)) : 0;
    for (size_t rank = 0; rank < ranks; ++rank) {
      const AxisChoice choice{AxisChoice::Kind::principal, rank};
      const auto [x, y] = axes_with(plane, axis, choice, 0, 1);
      combo.add(fmt::format("PC {} (principal)", rank + 1), cmd::ShowPrincipalPlane{x, y},
                choice == shown.choice);
    }
    combo.show();
  }

  void show_loadings(const View& view, const Dataset& dataset) {
    const Plane& plane = view.main_plane();
    const bool is_mixed = plane.x.column == kMixedAxis;
    loadings_->setChecked(view.shows(Layer::loadings));
    show_field(form_, loadings_, is_mixed);
    weights_->setVisible(is_mixed && view.shows(Layer::loadings));
    if (is_mixed)
      weights_->setText(
          qt(heaviest_loadings("x", plane.x, dataset) + "\n" + heaviest_loadings("y", plane.y, dataset)));
  }

  void show_colourings(const View& view, const Dataset& dataset, const std::vector<size_t>& columns) {
    const char* const titles[] = {"Cluster",  "Just changed",   "Uncertainty",
                                  "Distance", "Responsibility", "Truth"};
    for (size_t i = 0; i < std::size(titles) - (view.truth ? 0 : 1); ++i) {
      const auto colouring = static_cast<Colouring>(i);
      colour_.add(titles[i], cmd::ColourBy{colouring}, view.colouring == colouring);
    }
    colour_.add("Blended clusters", cmd::ColourBy{Colouring::blend}, view.colouring == Colouring::blend);
    for (const size_t column : columns) {
      const std::string& name = dataset.table().columns[column].name;
      colour_.add("Column: " + name, cmd::ColourByColumn{name},
                  view.colouring == Colouring::column && view.colour_column == column);
    }
    colour_.show();
  }

  void show_truths(const View& view, const Table& table) {
    truth_.add("None", cmd::SetTruth{}, !view.truth);
    for (size_t column = 0; column < table.columns.size(); ++column) {
      const std::string& name = table.columns[column].name;
      if (holds_classes(table, column)) truth_.add(name, cmd::SetTruth{name}, view.truth == column);
    }
    truth_.show();
    show_field(form_, truth_.box, truth_.box->count() > 1);
  }

  void warn_of_fitted_truth(const View& view, const Dataset& dataset) {
    std::vector<std::string> others = dataset.column_names();
    const std::string truth = view.truth ? dataset.table().columns[*view.truth].name : "";
    const bool is_fitted = std::erase(others, truth) > 0 && !others.empty();
    without_truth_ = {{Setting::columns, column_list(others)}};
    truth_warning_->setVisible(is_fitted);
    leave_out_->setVisible(is_fitted);
  }

  CommandSender issue_;
  Changes<std::tuple<uint64_t, std::shared_ptr<const Plane>, bool, std::optional<size_t>, Colouring,
                     std::optional<size_t>, bool>>
      changes_;
  std::vector<std::string> drawable_names_;
  std::vector<std::string> matrix_names_;

  QWidget* fields_ = new QWidget;
  QFormLayout* form_ = make_form(fields_);
  CommandCombo plane_{"plane", issue_};
  CommandCombo x_{"x", issue_};
  CommandCombo y_{"y", issue_};
  CommandCombo colour_{"colour", issue_};
  CommandCombo truth_{"truth", issue_};
  QPushButton* matrix_ = nullptr;
  QCheckBox* loadings_ = make_switch("Loadings", Layer::loadings);
  QCheckBox* standard_units_ = make_switch("Standardised axes", Layer::standard_units);
  QCheckBox* one_sigma_ = make_switch("Ellipses at 1σ", Layer::one_sigma);
  QLabel* weights_ = make_label("", "quiet");
  QLabel* truth_warning_ =
      make_label("The truth is one of the fitted columns, so the fit sees the answer.", "warning");
  OptionValues without_truth_;
  QPushButton* leave_out_ =
      make_button("leave-out-truth", "Fit without it", [this] { issue_(cmd::Set{without_truth_}); });
  QPushButton* lasso_ = nullptr;
  QPushButton* box_ = nullptr;
};

}  // namespace

Panel* make_view_form(const CommandSender& issue) { return new ViewForm(issue); }

}  // namespace kstep
