// The panel that says what is wrong with the open run, and offers the remedies.
#include <QHBoxLayout>
#include <QLabel>
#include <QPushButton>
#include <QVBoxLayout>

#include "app/workbench/widgets/panel.h"
#include "app/workspace/workspace.h"
#include "engine/base/text.h"

namespace kstep {
namespace {

// One finding. A click anywhere on it marks what it concerns.
class FindingEntry final : public QFrame {
 public:
  FindingEntry(const Finding& finding, size_t number, bool is_marked, const CommandSender& issue)
      : toggle_mark_([=] { issue(is_marked ? cmd::MarkFinding{} : cmd::MarkFinding{number}); }) {
    const std::string name = name_of(finding.kind, kFindingNames);
    setObjectName(qt(name));
    setProperty("role", is_marked ? "marked-entry" : "entry");
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(10, 0, 10, 10);
    column->addWidget(make_label(qt(name_of(finding.kind, kFindingTitles)), "heading"));
    QLabel* message = make_label(sentence(finding.message));
    message->setObjectName(qt("message-" + name));
    column->addWidget(message);
    column->addWidget(make_label(sentence(finding.remedy), "quiet"));
    auto* buttons = new QHBoxLayout;
    for (size_t i = 0; i < finding.actions.size(); ++i) {
      buttons->addWidget(make_button(((i == 0 ? "remedy-" : "second-remedy-") + name).c_str(),
                                     qt(finding.actions[i].title), [=] {
                                       issue(cmd::ApplyRemedy{number, i});
                                     }));
    }
    if (!finding.clusters.empty() || !finding.points.empty())
      buttons->addWidget(make_button(("mark-" + name).c_str(), is_marked ? "Hide" : "Show", toggle_mark_));
    buttons->addStretch();
    column->addLayout(buttons);
  }

 private:
  void mousePressEvent(QMouseEvent* /*event*/) override { toggle_mark_(); }

  std::function<void()> toggle_mark_;
};

class FindingsPanel final : public Panel {
 public:
  explicit FindingsPanel(CommandSender issue) : issue_(std::move(issue)) {
    state_->setObjectName("findings-state");
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(10, 10, 10, 8);
    column->addWidget(state_);
    column->addWidget(finish_);
    column->addLayout(entries_);
    column->addStretch();
  }

  void refresh(const Workspace& workspace) override {
    const Findings list = workspace.findings().list();
    const Finding* marked = workspace.view().marked_finding.get();
    const QString state = state_of(workspace);
    if (!changes_.since_last({list, marked, state})) return;
    state_->setText(state);
    state_->setVisible(!state.isEmpty());
    finish_->setVisible(!workspace.player().steps().back()->is_last());
    clear_layout(entries_);
    for (size_t i = 0; list && i < list->size(); ++i)
      entries_->addWidget(new FindingEntry((*list)[i], i + 1, &(*list)[i] == marked, issue_));
  }

 private:
  static QString state_of(const Workspace& workspace) {
    if (workspace.player().run().origin == RunOrigin::trace)
      return "Check has the verdict on another program's run.";
    if (!workspace.player().steps().back()->is_last()) return "A run is examined once it has ended.";
    const Findings list = workspace.findings().list();
    if (!list)
      return workspace.findings().pending() ? "Examining the run…" : "The run could not be examined.";
    return list->empty() ? "Nothing was found to be wrong with the fit that this run ends in. That does not "
                           "show that k is right; Choose k compares it with others."
                         : "";
  }

  CommandSender issue_;
  Changes<std::tuple<Findings, const Finding*, QString>> changes_;
  QLabel* state_ = make_label("", "quiet");
  QPushButton* finish_ =
      make_button("finish", "Go to the end", [this] { issue_(cmd::Seek{cmd::Seek::kEnd}); });
  QVBoxLayout* entries_ = new QVBoxLayout;
};

}  // namespace

Panel* make_findings_panel(const CommandSender& issue) { return new FindingsPanel(issue); }

}  // namespace kstep
