// Panels behind a row of tabs, and the dock under the canvas.
#include "app/workbench/widgets/tabs.h"

#include <QBoxLayout>
#include <QSplitter>
#include <QStackedWidget>
#include <QTabBar>
#include <QToolButton>
#include <algorithm>

namespace kstep {

Tabs::Tabs(const char* name, std::function<void()> changed)
    : changed_(std::move(changed)),
      bar_(new QTabBar),
      head_(new QFrame),
      tools_row_(new QHBoxLayout),
      pages_(new QStackedWidget) {
  setObjectName(name);
  bar_->setFocusPolicy(Qt::TabFocus);
  bar_->setDrawBase(false);
  bar_->setExpanding(false);
  bar_->setUsesScrollButtons(false);
  head_->setProperty("role", "tabs");
  head_->setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Fixed);
  auto* row = new QHBoxLayout(head_);
  row->setContentsMargins(4, 0, 4, 0);
  row->addWidget(bar_);
  row->addStretch();
  row->addLayout(tools_row_);
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins(0, 0, 0, 0);
  column->setSpacing(0);
  column->addWidget(head_);
  column->addWidget(pages_, 1);
  connect(bar_, &QTabBar::currentChanged, this, [this](int tab) {
    pages_->setCurrentIndex(tab);
    show_tools();
    changed_();
  });
}

void Tabs::add(const QString& title, Panel* panel) {
  panels_.push_back(panel);
  if (QWidget* tools = tools_.emplace_back(panel->tools())) tools_row_->addWidget(tools);
  pages_->addWidget(make_scrolling(panel));
  bar_->addTab(title);
  show_tools();
}

void Tabs::open(int tab) { bar_->setCurrentIndex(tab); }

void Tabs::set_offered(int tab, bool offered) {
  bar_->setTabVisible(tab, offered);
  bar_->updateGeometry();  // which Qt leaves out, so that a new tab would have no room
}

bool Tabs::shows(int tab) const { return !pages_->isHidden() && bar_->currentIndex() == tab; }

void Tabs::show_tools() {
  for (size_t tab = 0; tab < tools_.size(); ++tab) {
    if (tools_[tab] != nullptr) tools_[tab]->setVisible(shows(static_cast<int>(tab)));
  }
}

void Tabs::refresh(const Workspace& workspace) {
  // A splitter's handle may have been dragged over it.
  if (pages_->isVisible() && !visibleRegion().isEmpty())
    panels_.at(static_cast<size_t>(bar_->currentIndex()))->refresh(workspace);
}

Dock::Dock(std::function<void()> changed) : Tabs("dock", std::move(changed)), fold_(new QToolButton) {
  fold_->setObjectName("fold-dock");
  fold_->setFocusPolicy(Qt::TabFocus);
  head_->layout()->addWidget(fold_);
  pages_->setMinimumHeight(110);
  connect(fold_, &QToolButton::clicked, this, [this] { set_folded(!folded()); });
  connect(bar_, &QTabBar::tabBarClicked, this, [this](int tab) {
    if (tab >= 0) open(tab);
  });
  set_folded(true);
}

void Dock::open(int tab) {
  Tabs::open(tab);
  set_folded(false);
}

bool Dock::folded() const { return pages_->isHidden(); }

void Dock::set_folded(bool folded) {
  if (folded == this->folded()) return;
  if (folded && isVisible()) open_height_ = height();
  pages_->setVisible(!folded);
  show_tools();
  fold_->setIcon(QIcon(folded ? ":/icons/up.png" : ":/icons/down.png"));
  fold_->setToolTip(folded ? "Open the dock (F8)" : "Fold the dock away (F8)");
  fold_->setAccessibleName(fold_->toolTip());
  set_role(bar_, folded ? "folded" : "");
  layout()->activate();
  setMaximumHeight(folded ? head_->sizeHint().height() : QWIDGETSIZE_MAX);
  if (auto* splitter = qobject_cast<QSplitter*>(parentWidget())) {
    const int usual = std::clamp(splitter->height() * 28 / 100, 224, 340);
    const int wanted = folded ? maximumHeight() : open_height_ > 0 ? open_height_ : usual;
    splitter->setSizes({splitter->height() - splitter->handleWidth() - wanted, wanted});
  }
  changed_();
}

}  // namespace kstep
