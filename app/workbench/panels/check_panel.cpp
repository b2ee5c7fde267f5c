// The panel for a run that came from another program's trace: the verdict, and where the wrong rows lie.
#include <QLabel>
#include <QPainter>
#include <QPushButton>
#include <QVBoxLayout>

#include "app/workbench/widgets/panel.h"
#include "app/workbench/widgets/style.h"
#include "app/workspace/workspace.h"
#include "engine/base/text.h"

namespace kstep {
namespace {

// A bar for each count. A mistake in a kernel shows as a pattern here.
class Bars final : public QWidget {
 public:
  Bars(const char* name, QString title) : title_(std::move(title)) {
    setObjectName(name);
    setAccessibleName(title_);
    setMinimumHeight(90);
    setMaximumHeight(170);
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
  }

  // The axis runs from 0 to `last`.
  void show_counts(std::span<const uint64_t> counts, uint64_t last, const Theme& theme) {
    counts_.assign(counts.begin(), counts.end());
    last_ = last;
    theme_ = &theme;
    const auto filled = [](uint64_t count) { return count > 0; };
    const auto first = static_cast<uint64_t>(std::ranges::find_if(counts_, filled) - counts_.begin());
    const auto end =
        static_cast<uint64_t>(counts_.rend() - std::find_if(counts_.rbegin(), counts_.rend(), filled));
    const bool partial = last + 1 == counts_.size() && first < end && end - first < counts_.size() &&
                         2 * static_cast<uint64_t>(std::ranges::count_if(counts_, filled)) > end - first;
    setAccessibleDescription(partial ? qt("only " + grouped(first) + " to " + grouped(end - 1)) : QString());
    setVisible(first < end);
    update();
  }

 private:
  void paintEvent(QPaintEvent* /*event*/) override {
    if (counts_.empty()) return;
    QPainter painter(this);
    const QRectF area = QRectF(rect()).adjusted(0, 28, 0, -20);
    const auto most = static_cast<double>(std::ranges::max(counts_));
    const double width = area.width() / static_cast<double>(counts_.size());
    for (size_t i = 0; i < counts_.size(); ++i) {
      const double height =
          counts_[i] == 0 ? 0 : std::max(2.0, area.height() * static_cast<double>(counts_[i]) / most);
      painter.fillRect(
          QRectF(width * static_cast<double>(i), area.bottom() - height, width - (width > 4 ? 1 : 0), height),
          qt(theme_->warning));
    }
    painter.fillRect(QRectF(0, area.bottom(), area.width(), 1), qt(theme_->border));
    const QRectF heading(0, 4, area.width(), 18);
    const QRectF axis(0, area.bottom() + 3, area.width(), 16);
    painter.setPen(qt(theme_->text));
    painter.drawText(heading, Qt::AlignRight, accessibleDescription());
    painter.setPen(qt(theme_->secondary_text));
    painter.drawText(heading, title_);
    painter.setFont(number_font());
    painter.drawText(axis, "0");
    painter.drawText(axis, Qt::AlignHCenter, qt("tallest: " + grouped(std::ranges::max(counts_))));
    painter.drawText(axis, Qt::AlignRight, qt(grouped(last_)));
  }

  QString title_;
  std::vector<uint64_t> counts_;
  uint64_t last_ = 0;
  const Theme* theme_ = nullptr;
};

class CheckPanel final : public Panel {
 public:
  explicit CheckPanel(const Issue& issue)
      : go_(make_button("go-to-fault", "Go to the first fault",
                        [this, issue] {
                          issue({"seek", std::to_string(position_)});
                        })),
        fixture_(make_button("fixture", "Export this step as a test…", [this, issue] {
          ask_where_to_write(window(), "Name a new folder for the test", "case", {},
                             [issue](const std::string& path) {
                               issue({"export", "fixture", path});
                             });
        })) {
    verdict_->setObjectName("verdict");
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(12, 0, 12, 8);
    for (QWidget* part : std::initializer_list<QWidget*>{verdict_, remedy_, go_, fixture_, count_})
      column->addWidget(part);
    for (Bars* bars : bars_) column->addWidget(bars, 10);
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
    const Dataset& dataset = workspace.job()->data();
    count_->setText(rows.points.empty() ? "No row can be singled out"
                                        : qt(counted(rows.count, "row") +
                                             (rows.inferred ? " affected" : " with a wrong label")));
    bars_[0]->show_counts(rows.by_bucket, dataset.n() - 1, theme);
    bars_[1]->show_counts(rows.modulo_32, 31, theme);
    bars_[2]->show_counts(rows.modulo_256, 255, theme);
  }

 private:
  Changes<std::pair<std::shared_ptr<const TraceDiagnosis>, const Theme*>> changes_;
  size_t position_ = 0;
  QLabel* verdict_ = make_label("", "heading");
  QLabel* remedy_ = make_label("", "quiet");
  QLabel* count_ = make_label("", "heading");
  QPushButton* go_;
  QPushButton* fixture_;
  std::array<Bars*, 3> bars_{new Bars("by-row", "By row number"), new Bars("modulo-32", "Modulo 32"),
                             new Bars("modulo-256", "Modulo 256")};
};

}  // namespace

Panel* make_check_panel(const Issue& issue) { return new CheckPanel(issue); }

}  // namespace kstep
