// The lower part of the right side, which explains whatever was chosen last: a cluster or a point.
#include <QLabel>
#include <QPushButton>
#include <QStackedLayout>
#include <QVBoxLayout>

#include "app/workbench/widgets/panel.h"
#include "app/workspace/workspace.h"

namespace kstep {
namespace {

// What was skipped or assumed in reading and preparing the data.
class DataNotes final : public Panel {
 public:
  DataNotes() {
    text_->setObjectName("notes");
    text_->setMinimumWidth(40);  // or else one long word would widen the panel
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(12, 0, 12, 10);
    column->addWidget(make_label("About the data", "heading"));
    column->addWidget(text_);
    column->addStretch();
  }

  void refresh(const Workspace& workspace) override {
    if (!changes_.since_last(workspace.settings_revision())) return;
    QStringList notes;
    for (const std::string& note : workspace.job()->notes()) notes.append(sentence(note));
    text_->setText(notes.join("\n\n"));
  }

 private:
  Changes<uint64_t> changes_;
  QLabel* text_ = make_label("", "quiet");
};

// The first screen's invitation.
class Welcome final : public Panel {
 public:
  Welcome(const CommandSender& issue, const std::function<void()>& open_manual) {
    setObjectName("welcome");
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(12, 0, 12, 12);
    column->setSpacing(8);
    column->addWidget(make_label("Where to begin", "heading"));
    for (const char* line :
         {"Click a point to see how it gets its cluster.", "Press → to step, or Space to play.",
          "Drop a file here to cluster your own data."})
      column->addWidget(make_label(line));
    auto* buttons = new QHBoxLayout;
    QPushButton* lessons =
        make_button("welcome-lessons", "Take a lesson", [issue] { issue(cmd::ShowLayer{Layer::lessons}); });
    lessons->setDefault(true);
    buttons->addWidget(lessons);
    buttons->addWidget(make_button("welcome-manual", "Read the manual", open_manual));
    column->addLayout(buttons);
    column->addStretch();
  }

  void refresh(const Workspace& /*workspace*/) override {}
};

class Details final : public Panel {
 public:
  Details(const CommandSender& issue, const std::function<void()>& rename,
          const std::function<void()>& open_manual)
      : parts_{new DataNotes, make_cluster_details(issue, rename), make_point_details(issue),
               new Welcome(issue, open_manual)} {
    for (Panel* part : parts_) stack_->addWidget(make_scrolling(part));
    hide();
  }

  void refresh(const Workspace& workspace) override {
    const View& view = workspace.view();
    const Job& job = *workspace.job();
    const bool has_cluster = view.selected && workspace.player().step()->model->index_of(*view.selected);
    const bool has_point =
        view.probe && *view.probe < job.data().table().rows && job.data().point_of(*view.probe);
    if (selected_.since_last(view.selected) && has_cluster) prefers_point_ = false;
    if (probe_.since_last(view.probe) && has_point) prefers_point_ = true;
    const bool is_first_screen =
        job.options.source.location == "sample:faithful" && !view.slide && job.notes().empty();
    const Part part = has_point && (prefers_point_ || !has_cluster) ? kPoint
                      : has_cluster                                 ? kCluster
                      : is_first_screen                             ? kWelcome
                                                                    : kNotes;
    setVisible(part != kNotes || !job.notes().empty());
    if (!isVisible()) return;
    stack_->setCurrentIndex(part);
    parts_.at(part)->refresh(workspace);
    // The notes and the welcome take no more height than they need, even while they still have a scroll bar.
    constexpr int kScrollBarWidth = 12;
    setMaximumHeight(part == kNotes || part == kWelcome
                         ? parts_.at(part)->heightForWidth(width() - kScrollBarWidth)
                         : QWIDGETSIZE_MAX);
  }

 private:
  enum Part { kNotes, kCluster, kPoint, kWelcome };

  std::array<Panel*, 4> parts_;
  QStackedLayout* stack_ = new QStackedLayout(this);
  Changes<std::optional<size_t>> selected_;
  Changes<std::optional<uint64_t>> probe_;
  bool prefers_point_ = false;
};

}  // namespace

Panel* make_details(const CommandSender& issue, const std::function<void()>& rename,
                    const std::function<void()>& open_manual) {
  return new Details(issue, rename, open_manual);
}

}  // namespace kstep
