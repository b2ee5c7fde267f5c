// Panels behind a row of tabs. Only the one that is shown is kept up to date.
#pragma once

#include "app/workbench/widgets/panel.h"

class QFrame;
class QHBoxLayout;
class QStackedWidget;
class QTabBar;
class QToolButton;

namespace kstep {

class Tabs : public Panel {
 public:
  // `changed` is called when another panel comes into view, which then needs a refresh.
  Tabs(const char* name, std::function<void()> changed);

  // A panel that needs more height than there is gets a scroll bar.
  void add(const QString& title, Panel* panel);
  virtual void open(int tab);
  void set_offered(int tab, bool offered);  // whether it is in the row at all
  bool shows(int tab) const;
  QTabBar& bar() const { return *bar_; }

  void refresh(const Workspace& workspace) override;

 protected:
  void show_tools();

  std::function<void()> changed_;
  QTabBar* bar_;
  QFrame* head_;  // the row of tabs
  QHBoxLayout* tools_row_;
  QStackedWidget* pages_;

 private:
  std::vector<Panel*> panels_;
  std::vector<QWidget*> tools_;  // of each panel, or null
};

// Tabs that fold away to their row. They must be the lower part of a vertical QSplitter.
class Dock final : public Tabs {
 public:
  explicit Dock(std::function<void()> changed);

  void open(int tab) override;
  void set_folded(bool folded);
  bool folded() const;

 private:
  QToolButton* fold_;
  int open_height_ = 0;  // when it was last open, or 0 if it never was
};

}  // namespace kstep
