// The table of rows, with its search and the switch that limits it to the selection.
#include <QCheckBox>
#include <QHBoxLayout>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QScrollBar>

#include "app/workbench/explore/row_grid.h"
#include "app/workbench/explore/table_panel.h"
#include "app/workspace/workspace.h"
#include "engine/base/text.h"

namespace kstep {
namespace {

// As in "212 of 23,412 rows · 3 selected".
std::string count_text(const Workspace& workspace) {
  const RowBrowser& browser = workspace.linked_tables().rows();
  if (browser.searching()) return "Searching…";
  const uint64_t listed = browser.listing().list.size();
  const uint64_t all = workspace.job()->data().point_set()->size();
  const View& view = workspace.view();
  std::string text = (listed < all ? grouped(listed) + " of " : "") + counted(all, "row");
  if (!view.selected_rows.empty() &&
      (view.row_table.only_rows() != view.selected_rows || !view.row_table.search.empty()))
    text += "  ·  " + grouped(view.selected_rows.size()) + " selected";
  return browser.sorting() && !workspace.player().playing() ? text + "  ·  sorting…" : text;
}

RowSource source_of(const Workspace& workspace) {
  const RowBrowser& browser = workspace.linked_tables().rows();
  const View& view = workspace.view();
  const Step& step = *workspace.shown_step();
  const ModelPtr& labelling = browser.page() ? browser.page()->page.labelling : step.labelling;
  return {.dataset = workspace.job()->dataset,
          .list = browser.page() ? browser.page()->list : browser.listing().list,
          .page = browser.page(),
          .is_mixture = (labelling ? labelling : step.model)->is_mixture(),
          .sort = view.row_table.sort,
          .selected = view.selected_rows,
          .pinned = view.probe,
          .names = workspace.player().run().cluster_names,
          .theme = shown_theme(workspace)};
}

class RowsPanel final : public TablePanel {
 public:
  explicit RowsPanel(const CommandSender& issue) : TablePanel(LinkedTable::rows, issue) {
    auto* tools = new QHBoxLayout(tools_);
    tools->setContentsMargins(0, 0, 4, 0);
    tools->setSpacing(10);
    tools->addWidget(search_);
    tools->addWidget(only_);
    auto* body = new QHBoxLayout;
    body->setSpacing(0);
    body->addWidget(grid_);
    body->addWidget(bar_);
    auto* footer = new QHBoxLayout;
    footer->setContentsMargins(4, 0, 4, 0);
    footer->setSpacing(10);
    footer->addWidget(count_);
    footer->addWidget(problem_, 1);
    footer->addWidget(select_);
    footer->addWidget(copy_);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(6, 0, 2, 1);
    column->setSpacing(0);
    column->addLayout(body, 1);
    column->addLayout(footer);

    search_->setObjectName("rows-search");
    search_->setAccessibleName("Search the rows");
    search_->setProperty(kTakesWords, true);
    search_->setPlaceholderText("Search or filter");
    search_->setToolTip(
        plain_tooltip("Finds text in any column, or the rows that meet a condition such as Year>=2010. Enter "
                      "selects them."));
    search_->setMinimumWidth(170);
    search_->setMaximumWidth(260);
    search_->setClearButtonEnabled(true);
    only_->setObjectName("rows-only-selected");
    only_->setFocusPolicy(Qt::TabFocus);
    count_->setObjectName("rows-count");
    count_->setWordWrap(false);
    problem_->setObjectName("rows-problem");
    bar_->setObjectName("rows-scroll");
    select_->hide();
    connect(search_, &QLineEdit::textEdited, this,
            [this](const QString& text) { issue_(cmd::SearchRows{text.toStdString()}); });
    connect(search_, &QLineEdit::returnPressed, this, [this] {
      if (!trim(search_->text().toStdString()).empty()) issue_(cmd::SelectListed{});
    });
    connect(only_, &QCheckBox::clicked, this,
            [this](bool only) { issue_(cmd::ListOnlySelected{only ? cmd::Switch::on : cmd::Switch::off}); });
  }

  QWidget* tools() override { return tools_; }

  void refresh(const Workspace& workspace) override {
    if (!is_followed()) return;
    const View& view = workspace.view();
    const RowTable& table = view.row_table;
    const RowBrowser& browser = workspace.linked_tables().rows();
    if (trim(search_->text().toStdString()) != table.search) search_->setText(qt(table.search));
    select_->setVisible(!table.search.empty());
    only_->setChecked(table.is_limited());
    only_->setEnabled(table.is_limited() || !view.selected_rows.empty());
    copy_->setEnabled(!view.selected_rows.empty());
    count_->setText(qt(count_text(workspace)));
    problem_->setText(sentence(browser.listing().problem));

    const RowSource source = source_of(workspace);
    grid_->show_rows(source);
    if (order_.since_last({table.sort, table.search, table.only_rows()})) grid_->scroll_to(0);
    if (probe_.since_last(view.probe)) seeks_pinned_ = true;
    if (seeks_pinned_ && browser.pinned() != nullptr && source.list == browser.listing().list) {
      seeks_pinned_ = false;
      if (browser.pinned()->position) grid_->bring_into_view(*browser.pinned()->position);
    }
  }

 private:
  void release() override { grid_->release(); }

  QWidget* tools_ = new QWidget;
  QLineEdit* search_ = new QLineEdit;
  QPushButton* select_ =
      make_flat_button("rows-select-matches", "Select matches", [this] { issue_(cmd::SelectListed{}); });
  QCheckBox* only_ = new QCheckBox("Only selected");
  QLabel* count_ = make_label("", "quiet");
  QPushButton* copy_ = make_flat_button("rows-copy", "Copy", [this] { issue_(cmd::CopyRows{}); });
  QLabel* problem_ = make_label("", "warning");
  QScrollBar* bar_ = new QScrollBar(Qt::Vertical);
  RowGrid* grid_ = new RowGrid(issue_, bar_);

  Changes<std::tuple<RowSort, std::string, RowSet>> order_;
  Changes<std::optional<uint64_t>> probe_;
  bool seeks_pinned_ = false;  // a row has been pinned, and not yet scrolled to
};

}  // namespace

Panel* make_rows_panel(const CommandSender& issue) { return new RowsPanel(issue); }

}  // namespace kstep
