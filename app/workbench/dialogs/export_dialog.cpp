// The dialog that exports a picture, a grid of steps, a clip or a web page.
#include <QCheckBox>
#include <QComboBox>
#include <QDialog>
#include <QFormLayout>
#include <QHBoxLayout>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QSpinBox>

#include "app/workbench/canvas_widget.h"
#include "app/workbench/main_window.h"

namespace kstep {
namespace {

struct FileKind {
  const char* title;
  const char* ending;
  const char* steps;  // what the Steps field holds at first; empty for a single picture
  const char* remark;
};

constexpr const char* kGridRemark =
    "Half-steps count from 0 at the start. Give a list or a range, such as 0..5.";
constexpr const char* kClipRemark =
    "A range of half-steps, which count from 0. It plays at the speed that is set.";
constexpr FileKind kKinds[] = {
    {.title = "This step, as PNG",
     .ending = "png",
     .steps = "",
     .remark = "The plot as it is on the screen. A wide one with no legend or title of your own has the "
               "objective beside it."},
    {.title = "This step, as SVG",
     .ending = "svg",
     .steps = "",
     .remark = "Shapes and text stay sharp. Over 50,000 points are an image within it."},
    {.title = "This step, as PDF",
     .ending = "pdf",
     .steps = "",
     .remark = "A figure for a paper, with its fonts embedded. Over 10,000 points are an image within it."},
    {.title = "A grid of steps, as PNG", .ending = "png", .steps = "0,1,2,3,4,end", .remark = kGridRemark},
    {.title = "A grid of steps, as SVG", .ending = "svg", .steps = "0,1,2,3,4,end", .remark = kGridRemark},
    {.title = "A grid of steps, as PDF", .ending = "pdf", .steps = "0,1,2,3,4,end", .remark = kGridRemark},
    {.title = "A web page that steps through it",
     .ending = "html",
     .steps = "0..end",
     .remark =
         "One file that opens in any browser, with no network. In a lesson, 0..end takes all its pages."},
    {.title = "A clip, as MP4", .ending = "mp4", .steps = "0..end", .remark = kClipRemark},
    {.title = "A clip, as GIF", .ending = "gif", .steps = "0..end", .remark = kClipRemark}};

class ExportDialog final : public QDialog {
 public:
  explicit ExportDialog(MainWindow& window) : QDialog(&window), window_(window) {
    setWindowTitle("Export a picture or a clip");
    setAttribute(Qt::WA_DeleteOnClose);
    setMinimumWidth(440);
    for (const FileKind& kind : kKinds) kind_->addItem(kind.title);
    form_->setContentsMargins(16, 16, 16, 16);
    add_field(form_, "What", kind_);
    chart_->addItems({"The plot", "The objective by half-step", "The scores against k", "Inertia against k",
                      "Silhouette against k", "BIC against k", "The bound along the M-step",
                      "The profile of the clusters"});
    add_field(form_, "Of", chart_);
    unit_->addItems({"Pixels, for a screen", "Millimetres, for print"});
    add_field(form_, "Size in", unit_);
    add_field(form_, "Width", width_);
    add_field(form_, "Height", height_);
    font_size_->setSpecialValueText("Automatic");
    font_size_->setSuffix(" pt");
    add_field(form_, "Font size", font_size_);
    add_field(form_, "Steps", steps_);
    add_field(form_, "Title", title_);
    add_field(form_, "", has_title_);
    add_field(form_, "", legend_);
    add_field(form_, "", letters_);
    add_field(form_, "", dark_);
    letters_->setObjectName("export-letters");
    dark_->setObjectName("export-dark");
    title_->setPlaceholderText("The step's caption");
    title_->setMaxLength(kLongestTitle);
    has_title_->setObjectName("export-has-title");
    has_title_->setChecked(true);
    connect(has_title_, &QCheckBox::toggled, title_, &QWidget::setEnabled);
    legend_->setObjectName("export-legend");
    legend_->setChecked(!window.workspace().player().run().cluster_names.empty());
    form_->addRow(remark_);
    if (!window.workspace().view().selected_rows.empty()) {
      form_->addRow(
          make_label("Some rows are selected, so the others will be dimmed. Clear the selection first to "
                     "show all alike.",
                     "warning"));
    }
    QPushButton* go = make_button("export", "Export…", [this] { choose_file(); });
    go->setDefault(true);
    auto* buttons = new QHBoxLayout;
    buttons->setContentsMargins(0, 10, 0, 0);
    buttons->addStretch();
    buttons->addWidget(make_button("close", "Cancel", [this] { reject(); }));
    buttons->addWidget(go);
    form_->addRow(buttons);
    show_kind();
  }

 private:
  const FileKind& kind() const { return kKinds[kind_->currentIndex()]; }
  bool is_grid() const { return kind().remark == kGridRemark; }

  bool ends_in(std::string_view ending) const { return kind().ending == ending; }
  bool may_choose_unit() const { return ends_in("png") || ends_in("svg"); }
  bool is_print() const { return ends_in("pdf") || (may_choose_unit() && unit_->currentIndex() == 1); }

  // The size that is offered for a screen has enough pixels for a slide, but a GIF must stay small.
  void show_size() {
    const Size shown = window_.canvas_widget().canvas()->picture_size();
    const int factor = is_print() ? kPrinted : shown.width < 1400 && !ends_in("gif") ? 2 : 1;
    if (std::exchange(factor_, factor) != factor) {
      width_->setRange(is_print() ? 20 : 160, is_print() ? 1200 : 16384);
      height_->setRange(is_print() ? 20 : 120, is_print() ? 1200 : 16384);
      show_value(width_, is_print() ? 150 : factor * shown.width);
      show_value(height_, is_print() ? 100 : factor * shown.height);
      letters_->setChecked(is_print());
    }
    for (QSpinBox* side : {width_, height_}) {
      side->setSuffix(is_print() ? " mm" : "");
      show_field(form_, side, !ends_in("html"));
    }
    show_field(form_, unit_, may_choose_unit());
    show_field(form_, font_size_, is_print());
    show_field(form_, dark_, is_print());
    if (isVisible()) resize(width(), heightForWidth(width()));
  }

  void show_kind() {
    steps_->setText(kind().steps);
    show_field(form_, steps_, !steps_->text().isEmpty());
    show_field(form_, title_, !is_grid());
    show_field(form_, letters_, is_grid());
    remark_->setText(kind().remark);
    show_size();
  }

  void choose_file() {
    Words options{"--steps", steps_->text().toStdString(), "--letters", letters_->isChecked() ? "on" : "off"};
    const QString size =
        QString("%1x%2%3").arg(width_->value()).arg(height_->value()).arg(is_print() ? "mm" : "");
    if (!ends_in("html")) options.insert(options.end(), {"--size", size.toStdString()});
    if (is_print() && font_size_->value() > font_size_->minimum())
      options.insert(options.end(), {"--font-size", std::to_string(font_size_->value())});
    if (is_print() && dark_->isChecked()) options.insert(options.end(), {"--theme", "dark"});
    if (!has_title_->isChecked()) {
      options.insert(options.end(), {"--title", ""});
    } else if (!is_grid() && !title_->text().trimmed().isEmpty()) {
      options.insert(options.end(), {"--title", title_->text().toStdString()});
    }
    if (chart_->currentIndex() > 0) {
      options.insert(options.end(),
                     {"--chart", kChartNames.at(static_cast<size_t>(chart_->currentIndex() - 1))});
    } else if (legend_->isChecked()) {
      options.emplace_back("--legend");
    }
    accept();
    ask_where_to_write(&window_, "Export",
                       qt(window_.workspace().job()->data().table().name + "." + kind().ending),
                       QString("*.") + kind().ending, [&window = window_, options](const std::string& path) {
                         Words command{"render", path};
                         command.insert(command.end(), options.begin(), options.end());
                         window.execute_text(command);
                       });
  }

  MainWindow& window_;
  static constexpr int kPrinted = -1;
  int factor_ = 0;  // of the offered size to the screen's, or kPrinted
  QFormLayout* form_ = make_form(this);
  QComboBox* kind_ = make_combo("export-kind", {}, [this](int) { show_kind(); });
  // The plot, and then each of kChartNames.
  QComboBox* chart_ = make_combo("export-chart", {}, [this](int index) { legend_->setEnabled(index == 0); });
  QComboBox* unit_ = make_combo("export-unit", {}, [this](int) { show_size(); });
  QSpinBox* font_size_ = make_spin("export-font-size", 3, 72, [](int) {});  // the least means automatic
  QSpinBox* width_ = make_spin("export-width", 160, 16384, [](int) {});
  QSpinBox* height_ = make_spin("export-height", 120, 16384, [](int) {});
  QLineEdit* steps_ = make_edit("export-steps", [](const std::string&) {});
  QLineEdit* title_ = make_edit("export-title", [](const std::string&) {});
  QCheckBox* has_title_ = new QCheckBox("Show a title");
  QCheckBox* legend_ = new QCheckBox("Show a legend of the clusters' names and sizes");
  QCheckBox* letters_ = new QCheckBox("Mark the panels (a), (b) and so on");
  QCheckBox* dark_ = new QCheckBox("Use the dark theme");
  QLabel* remark_ = make_label("", "quiet");
};

}  // namespace

void ask_for_export(MainWindow& window) {
  if (window.workspace().job() != nullptr) (new ExportDialog(window))->open();
}

}  // namespace kstep
