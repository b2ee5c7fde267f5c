// The panel for a run that came from another program's trace: the verdict, and where the wrong rows lie.
#include <QLabel>
#include <QPushButton>
#include <QVBoxLayout>

#include "app/scene/chart/score_charts.h"
#include "app/workbench/widgets/chart_widget.h"
#include "app/workbench/widgets/panel.h"
#include "app/workspace/workspace.h"
#include "engine/base/text.h"

namespace kstep {
namespace {

// "only 0 to 2", if the bins that have rows lie together and do not span the whole range.
std::string occupied_range(std::span<const uint64_t> counts) {
  const auto is_occupied = [](uint64_t count) { return count > 0; };
  const auto first = static_cast<uint64_t>(std::ranges::find_if(counts, is_occupied) - counts.begin());
  const auto end =
      static_cast<uint64_t>(counts.rend() - std::find_if(counts.rbegin(), counts.rend(), is_occupied));
  const auto occupied = static_cast<uint64_t>(std::ranges::count_if(counts, is_occupied));
  if (first >= end || end - first == counts.size() || 2 * occupied <= end - first) return "";
  return "only " + grouped(first) + " to " + grouped(end - 1);
}

class CheckPanel final : public Panel {
 public:
  explicit CheckPanel(const CommandSender& issue)
      : go_(make_button("go-to-fault", "Go to the first fault",
                        [this, issue] { issue(cmd::Seek{position_}); })),
        fixture_(make_button("fixture", "Export this step as a test…", [this, issue] {
          ask_where_to_write(window(), "Name a new folder for the test", "case", {},
                             [issue](const std::string& path) { issue(cmd::ExportFixture{path}); });
        })) {
    verdict_->setObjectName("verdict");
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(12, 0, 12, 8);
    for (QWidget* part : std::initializer_list<QWidget*>{verdict_, remedy_, go_, fixture_, count_})
      column->addWidget(part);
    for (ChartWidget* chart : charts_) {
      chart->setMaximumHeight(240);
      column->addWidget(chart, 10);
    }
    column->addStretch(1);
    column->addWidget(make_label(
        "Dashed rings show where each update should have put the means. Events lists every wrong step.",
        "quiet"));
  }

  void refresh(const Workspace& workspace) override {
    const std::shared_ptr<const TraceDiagnosis>& diagnosis = workspace.player().run().diagnosis;
    const Theme& theme = theme_of(workspace.view().theme);
    if (!changes_.since_last({diagnosis, &theme}) || !diagnosis) return;
    verdict_->setText(sentence(diagnosis->headline));
    remedy_->setText(sentence(diagnosis->remedy));
    position_ = diagnosis->position.value_or(0);
    for (QWidget* part : std::initializer_list<QWidget*>{go_, fixture_, count_})
      part->setVisible(diagnosis->position.has_value());
    const check::WrongRows& rows = diagnosis->rows;

    count_->setText(rows.points.empty() ? "No row can be singled out"
                                        : qt(counted(rows.count, "row") +
                                             (rows.inferred ? " affected" : " with a wrong label")));
    // A mistake in a kernel shows as a pattern in one of these: by warp (32), or by block (256).
    const auto show_histogram = [&](ChartWidget* widget, const char* title, const char* x_label,
                                    std::span<const uint64_t> counts, uint64_t bin_width) {
      Chart chart = row_histogram(title, x_label, counts, bin_width, theme.warning);
      if (bin_width == 1) chart.readout = occupied_range(counts);
      widget->show_chart(std::move(chart), theme);
      widget->setVisible(std::ranges::any_of(counts, [](uint64_t count) { return count > 0; }));
    };
    show_histogram(charts_[0], "By row number", "row", rows.by_bucket, rows.bucket_length);
    show_histogram(charts_[1], "Modulo 32", "row mod 32", rows.modulo_32, 1);
    show_histogram(charts_[2], "Modulo 256", "row mod 256", rows.modulo_256, 1);
  }

 private:
  Changes<std::pair<std::shared_ptr<const TraceDiagnosis>, const Theme*>> changes_;
  size_t position_ = 0;
  QLabel* verdict_ = make_label("", "heading");
  QLabel* remedy_ = make_label("", "quiet");
  QLabel* count_ = make_label("", "heading");
  QPushButton* go_;
  QPushButton* fixture_;
  std::array<ChartWidget*, 3> charts_{new ChartWidget("by-row"), new ChartWidget("modulo-32"),
                                      new ChartWidget("modulo-256")};
};

}  // namespace

Panel* make_check_panel(const CommandSender& issue) { return new CheckPanel(issue); }

}  // namespace kstep
