// The panel for a program that is watched: its output, and buttons to debug, restart and end it.
#include <QApplication>
#include <QClipboard>
#include <QHBoxLayout>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QRegularExpression>
#include <QScrollBar>

#include "app/workbench/widgets/panel.h"
#include "app/workbench/widgets/style.h"
#include "app/workspace/workspace.h"

namespace kstep {
namespace {

class ProgramPanel final : public Panel {
 public:
  explicit ProgramPanel(const CommandSender& issue)
      : copy_(make_flat_button("copy-debugger", "",
                               [this, issue] {
                                 QApplication::clipboard()->setText(qt(debugger_command_));
                                 issue(cmd::Say{"Copied: " + debugger_command_});
                               })),
        restart_(make_flat_button("restart-program", "Restart", [issue] { issue(cmd::RestartProgram{}); })),
        end_(make_flat_button("end-program", "End", [issue] { issue(cmd::EndProgram{}); })) {
    output_->setObjectName("program-output");
    output_->setAccessibleName("The program's output");
    output_->setPlaceholderText("The program has printed nothing.");
    output_->setReadOnly(true);
    output_->setFont(number_font());
    output_->setFrameShape(QFrame::NoFrame);
    auto* row = new QHBoxLayout(this);
    row->setContentsMargins(8, 4, 0, 4);
    row->addWidget(output_);
  }

  QWidget* tools() override {
    auto* tools = new QWidget;
    auto* row = new QHBoxLayout(tools);
    row->setContentsMargins(0, 0, 0, 0);
    for (QPushButton* button : {copy_, restart_, end_}) row->addWidget(button);
    return tools;
  }

  void refresh(const Workspace& workspace) override {
    const Watch& watch = workspace.watch();
    debugger_command_ = watch.debugger_command();
    copy_->setText(qt("Copy “" + debugger_command_ + "”"));
    copy_->setVisible(!debugger_command_.empty());
    restart_->setEnabled(watch.can_restart());
    end_->setEnabled(watch.is_active());
    if (changes_.since_last({watch.count(), watch.output_bytes()})) show_output(watch);
  }

 private:
  // It goes along with the latest line, unless the user has scrolled back.
  void show_output(const Watch& watch) {
    QScrollBar& bar = *output_->verticalScrollBar();
    const int position = bar.value();
    const bool was_at_end = position == bar.maximum();
    QString text = qt(watch.output());
    text.remove(QRegularExpression("\x1B\\[[0-9;]*[A-Za-z]"));  // a terminal's codes, such as for colours
    if (text.endsWith('\n')) text.chop(1);
    if (watch.output_bytes() > watch.output().size()) text.prepend("(The earlier output is not kept.)\n");
    output_->setPlainText(text);
    if (was_at_end) output_->moveCursor(QTextCursor::End);
    bar.setValue(was_at_end ? bar.maximum() : position);
  }

  Changes<std::pair<uint64_t, uint64_t>> changes_;
  std::string debugger_command_;
  QPlainTextEdit* output_ = new QPlainTextEdit;
  QPushButton* copy_;
  QPushButton* restart_;
  QPushButton* end_;
};

}  // namespace

Panel* make_program_panel(const CommandSender& issue) { return new ProgramPanel(issue); }

}  // namespace kstep
