// What the panels of the linked tables share.
#pragma once

#include "app/workbench/widgets/panel.h"

namespace kstep {

// Has the workspace work its table out for as long as it is on screen, and no longer.
class TablePanel : public Panel {
 public:
  TablePanel(LinkedTable table, CommandSender issue) : issue_(std::move(issue)), table_(table) {}

 protected:
  void showEvent(QShowEvent* event) override;
  void hideEvent(QHideEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;

  bool is_followed() const { return followed_; }
  // Called when it leaves the screen. It gets no refresh there, and must not keep old data alive.
  virtual void release() = 0;

  CommandSender issue_;

 private:
  void follow_visibility();

  LinkedTable table_;
  bool followed_ = false;
};

// What to say in place of a table of the clusters that is not there.
QString why_empty(const Workspace& workspace);

// Shift adds to the selection, and Ctrl takes from it.
cmd::Combine combine_for(Qt::KeyboardModifiers modifiers);

// Qt takes a tooltip for markup if it looks like that. This is shown as it is.
QString plain_tooltip(const QString& text);

}  // namespace kstep
