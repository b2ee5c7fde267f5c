// What the panels of the linked tables share.
#include "app/workbench/explore/table_panel.h"

#include <QTimer>

#include "app/workspace/workspace.h"

namespace kstep {

void TablePanel::showEvent(QShowEvent* /*event*/) { follow_visibility(); }
void TablePanel::hideEvent(QHideEvent* /*event*/) { follow_visibility(); }
void TablePanel::resizeEvent(QResizeEvent* /*event*/) { follow_visibility(); }

// The command waits for the event loop, since a window also hides its panels while it is being destroyed.
void TablePanel::follow_visibility() {
  QTimer::singleShot(0, this, [this] {
    const bool is_seen = isVisible() && height() > 0;
    if (std::exchange(followed_, is_seen) == is_seen) return;
    if (!is_seen) release();
    issue_(cmd::FollowTable{table_, is_seen ? cmd::Switch::on : cmd::Switch::off});
  });
}

QString why_empty(const Workspace& workspace) {
  if (!workspace.shown_step()->labelling)
    return "No row has a cluster at this step. Press → for the next, or End for the last.";
  if (workspace.linked_tables().pending() || !workspace.settled()) return "Counting…";
  return "This was cancelled. Show another tab and come back to start again.";
}

cmd::Combine combine_for(Qt::KeyboardModifiers modifiers) {
  if (modifiers.testFlag(Qt::ControlModifier)) return cmd::Combine::subtract;
  return modifiers.testFlag(Qt::ShiftModifier) ? cmd::Combine::add : cmd::Combine::replace;
}

QString plain_tooltip(const QString& text) {
  return text.isEmpty() ? text : "<p style='white-space:pre-wrap'>" + text.toHtmlEscaped() + "</p>";
}

}  // namespace kstep
