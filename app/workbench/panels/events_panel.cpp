// The list of breakpoints to choose from, and the log of what has happened in the run.
#include <QCheckBox>
#include <QGridLayout>
#include <QLabel>
#include <QLineEdit>
#include <QListWidget>
#include <QPushButton>
#include <QStyledItemDelegate>

#include "app/workbench/widgets/panel.h"
#include "app/workbench/widgets/style.h"
#include "app/workspace/workspace.h"
#include "engine/analysis/repair_words.h"
#include "engine/analysis/step_words.h"
#include "engine/base/text.h"

namespace kstep {
namespace {

constexpr int kMostLines = 500;

struct BreakpointChoice {
  const char* title;
  const char* usual;  // the number that its field holds at first
  const char* meaning;
};

// In the order of Breakpoint::Kind.
constexpr BreakpointChoice kChoices[] = {
    {"A cluster empties", "", "No row is nearest to it, or it takes responsibility for none"},
    {"A component collapses or turns singular", "", "In some direction it has no variance of its own"},
    {"The objective moves the wrong way", "", "By more than rounding. Regularisation can cause that"},
    {"Fewer rows change than", "10", "At an assignment or an E-step"},
    {"Two means come within", "0.1", "In the units that are fitted"},
    {"One of these rows moves", "", "Row numbers, with commas between; or click a point and press W"},
    {"Iteration", "10", "Of k-means or of EM, just after its update"}};

// Works out the height of a wrapped line. Qt's own delegate assumes a wider column than it then draws in, and
// so cuts the end off.
class WrappingDelegate final : public QStyledItemDelegate {
 public:
  explicit WrappingDelegate(QListWidget* list) : QStyledItemDelegate(list), list_(list) {}

  QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const override {
    const int width = list_->viewport()->width();
    return {width, 12 + option.fontMetrics
                            .boundingRect(0, 0, width - 32, 0, Qt::TextWordWrap, index.data().toString())
                            .height()};
  }

 private:
  QListWidget* list_;
};

class EventsPanel final : public Panel {
 public:
  explicit EventsPanel(CommandSender issue) : issue_(std::move(issue)) {
    auto* grid = new QGridLayout;
    grid->setVerticalSpacing(2);
    for (size_t kind = 0; kind < rows_.size(); ++kind) add_row(grid, kind);
    auto* buttons = new QHBoxLayout;
    buttons->addWidget(
        make_button("run-back", "← Back to a hit", [this] { issue_(cmd::RunToBreakpoint{true}); }));
    buttons->addWidget(make_button("run", "Run to the next →", [this] { issue_(cmd::RunToBreakpoint{}); }));

    log_->setObjectName("log");
    log_->setAccessibleName("Log");
    log_->setItemDelegate(new WrappingDelegate(log_));
    log_->setIconSize({12, 12});
    log_->setWordWrap(true);
    log_->setResizeMode(QListView::Adjust);
    log_->setTextElideMode(Qt::ElideNone);
    log_->setFocusPolicy(Qt::TabFocus);
    log_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    log_->setVerticalScrollMode(QAbstractItemView::ScrollPerPixel);
    on_choice(log_, [this](size_t row, size_t) { issue_(lines_.at(row).second); });

    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(12, 0, 10, 8);
    column->addWidget(make_label("Pause when", "heading"));
    column->addLayout(grid);
    column->addLayout(buttons);
    column->addWidget(make_label("Log", "heading"));
    column->addWidget(remark_);
    column->addWidget(log_, 1);
  }

  void refresh(const Workspace& workspace) override {
    if (!isVisible()) return;
    const Player& player = workspace.player();
    if (armed_changes_.since_last({workspace.document().breakpoints(), workspace.settings_revision()}))
      show_armed(workspace.document().breakpoints());
    const Timeline& timeline = player.run().timeline;
    const Theme& theme = theme_of(workspace.view().theme);
    if (log_changes_.since_last(
            {workspace.settings_revision(), timeline.marks().size() + player.run().hits.size(),
             timeline.stage_starts().size(), player.steps().back()->stop_text(), &theme})) {
      fill_log(player.run(), theme);
    }
    const auto here = [&](int row) {
      return row >= 0 && row < log_->count() && lines_[row].first == player.cursor();
    };
    int row = 0;
    while (row < log_->count() && !here(row)) ++row;
    if (!here(log_->currentRow())) log_->setCurrentRow(here(row) ? row : -1);
  }

 private:
  struct Row {
    QCheckBox* box = nullptr;
    QLineEdit* number = nullptr;
  };

  void add_row(QGridLayout* grid, size_t kind) {
    const BreakpointChoice& choice = kChoices[kind];
    const std::string name = "break-" + kBreakpointNames[kind];
    const bool has_value = Breakpoint{static_cast<Breakpoint::Kind>(kind)}.has_value();
    Row& row = rows_[kind];
    row.box = new QCheckBox(choice.title);
    row.box->setObjectName(qt(name));
    row.box->setToolTip(choice.meaning);
    row.box->setFocusPolicy(Qt::TabFocus);
    row.box->setMinimumHeight(26);
    connect(row.box, &QCheckBox::clicked, this, [this, kind](bool on) { arm(kind, on); });
    grid->addWidget(row.box, static_cast<int>(kind), 0, 1, has_value ? 1 : 2);
    if (!has_value) return;
    row.number = make_edit((name + "-number").c_str(),
                           [this, kind](const std::string& text) { arm(kind, !text.empty()); });
    row.number->setText(choice.usual);
    row.number->setAccessibleName(choice.title);
    row.number->setToolTip(choice.meaning);
    row.number->setMaximumWidth(110);
    grid->addWidget(row.number, static_cast<int>(kind), 1);
  }

  void arm(size_t kind, bool on) {
    for (const Breakpoint& breakpoint : armed_) {
      if (breakpoint.kind == static_cast<Breakpoint::Kind>(kind))
        issue_(cmd::SetBreakpoint{breakpoint, cmd::Switch::off});
    }
    armed_changes_ = {};
    if (!on) return;
    const QLineEdit* field = rows_[kind].number;
    if (field == nullptr) return issue_(cmd::SetBreakpoint{{static_cast<Breakpoint::Kind>(kind)}});
    const std::string text = field->text().toStdString();
    const bool is_row = static_cast<Breakpoint::Kind>(kind) == Breakpoint::Kind::row;
    if (is_row && text.empty()) return issue_(cmd::WatchProbe{});
    for (const std::string& number : is_row ? split(text, ',') : std::vector{text}) {
      issue_.text({"break", kBreakpointNames[kind] + ":" + std::string(trim(number))});
    }
  }

  void show_armed(const std::vector<Breakpoint>& armed) {
    armed_ = armed;
    for (size_t kind = 0; kind < rows_.size(); ++kind) {
      QStringList numbers;
      for (const Breakpoint& breakpoint : armed) {
        if (breakpoint.kind == static_cast<Breakpoint::Kind>(kind))
          numbers.append(qt(breakpoint.text()).section(':', -1));
      }
      rows_[kind].box->setChecked(!numbers.isEmpty());
      if (rows_[kind].number != nullptr && !numbers.isEmpty())
        rows_[kind].number->setText(numbers.join(", "));
    }
  }

  void fill_log(const Run& run, const Theme& theme) {
    log_->clear();
    lines_.clear();
    std::set<size_t> positions(run.timeline.marks().begin(), run.timeline.marks().end());
    for (const auto& [at, words] : run.hits) positions.insert(at);
    for (const size_t start : run.timeline.stage_starts())
      positions.insert(run.timeline.stage_around(start).second - 1);
    for (const size_t at : positions) {
      if (log_->count() == kMostLines) break;
      const Step& step = *run.steps()[at];
      const auto add = [&](const std::string& text, Colour colour, std::optional<size_t> cluster) {
        if (log_->count() == kMostLines) return;
        log_->addItem(new QListWidgetItem(swatch(colour, false),
                                          qt(step_title(step)) + QChar::LineSeparator + sentence(text)));
        lines_.emplace_back(at, cluster ? Command(cmd::ShowEvent{at, cluster}) : Command(cmd::Seek{at}));
      };
      if (step.repair) add("repair: " + step.edit + ". " + repair_reason(step), theme.accent, {});
      if (!step.repair && !step.edit.empty()) add("edit: " + step.edit + ".", theme.accent, {});
      for (const Incident& incident : incidents_of(step, run.job->data()))
        add(incident.text() + ".", theme.warning, incident.cluster);
      if (run.hits.contains(at)) add(run.hits.at(at) + ".", theme.text, {});
      if (step.ends_stage()) add(stop_summary(step), theme.secondary_text, {});
    }
    remark_->setText(lines_.empty() ? "Nothing has gone wrong so far."
                     : log_->count() == kMostLines
                         ? QString("The first %1 lines. Click one to go there.").arg(kMostLines)
                         : "Click a line to go there and see its rows.");
  }

  CommandSender issue_;
  Changes<std::pair<std::vector<Breakpoint>, uint64_t>> armed_changes_;
  Changes<std::tuple<uint64_t, size_t, size_t, std::string, const Theme*>> log_changes_;
  std::vector<Breakpoint> armed_;
  std::array<Row, std::size(kChoices)> rows_;
  std::vector<std::pair<size_t, Command>> lines_;  // of the log: the position of each, and what a click does
  QLabel* remark_ = make_label("", "quiet");
  QListWidget* log_ = new QListWidget;
};

}  // namespace

Panel* make_events_panel(const CommandSender& issue) { return new EventsPanel(issue); }

}  // namespace kstep
