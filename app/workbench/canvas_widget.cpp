// Hosts the canvas in a Qt widget.
#include "app/workbench/canvas_widget.h"

#include <QClipboard>
#include <QGuiApplication>
#include <QMouseEvent>
#include <QWheelEvent>

#include "app/scene/caption.h"
#include "app/workbench/widgets/widgets.h"
#include "engine/base/errors.h"
#include "engine/base/text.h"

namespace kstep {
namespace {

constexpr int kLongestPaintDelayMs = 200;

void copy_to_clipboard(const Image& image) {
  const QImage view(reinterpret_cast<const uchar*>(image.pixels.data()), image.width, image.height,
                    QImage::Format_RGBA8888);
  QGuiApplication::clipboard()->setImage(view.copy());
}

std::string spoken_text(const Workspace& workspace) {
  if (const std::optional<Problem>& problem = workspace.notifications().problem())
    return as_fields(problem->message);
  const RenderedStep& rendered = workspace.rasterizer().rendered();
  if (!rendered.step) return "";
  const View& view = workspace.view();
  const Caption caption = caption_of(*rendered.step, view, rendered.dataset->data);
  std::vector<std::string> lines = {caption.headline, caption.warning, caption.detail};
  if (view.slide) lines.insert(lines.end(), {view.slide->plain_heading(), view.slide->plain_text()});
  std::erase(lines, "");
  return join(lines, "\n");
}

}  // namespace

CanvasWidget::CanvasWidget(Workspace& workspace, Script script, std::function<void()> after_update)
    : workspace_(workspace), script_(std::move(script)), after_update_(std::move(after_update)) {
  setAccessibleName("Canvas");
  setMouseTracking(true);
  setFocusPolicy(Qt::StrongFocus);
  setMinimumSize(420, 280);
  for (QTimer* timer : {&next_wake_, &missed_paint_}) {
    timer->setSingleShot(true);
    timer->setTimerType(Qt::PreciseTimer);
  }
  connect(&next_wake_, &QTimer::timeout, this, [this] { wake(); });
  connect(&missed_paint_, &QTimer::timeout, this, [this] { update_unseen(); });
}

CanvasWidget::~CanvasWidget() {
  makeCurrent();
  canvas_.reset();
  doneCurrent();
}

void CanvasWidget::describe_for_screen_readers() {
  // A screen reader speaks each time that this is set.
  if (const QString spoken = qt(spoken_text(workspace_)); spoken != accessibleDescription())
    setAccessibleDescription(spoken);
}

void CanvasWidget::initializeGL() {
  try {
    canvas_ = std::make_unique<Canvas>(workspace_, std::move(script_),
                                       CanvasStyle{.host_keys = {{"F8", "The dock"},
                                                                 {"F9", "All panels"},
                                                                 {"Ctrl+O", "Open a file"},
                                                                 {"Ctrl+S", "Save the workspace"},
                                                                 {"Ctrl+E", "Export a picture"},
                                                                 {"F5", "Present"},
                                                                 {"Shift+F1", "The manual"},
                                                                 {"Ctrl+Q", "Quit"}},
                                                   .copy_image = copy_to_clipboard,
                                                   .word_settings = as_fields,
                                                   .has_panels = true});
    wake();
  } catch (const std::exception& error) {
    fail(error);
  }
}

void CanvasWidget::fail(const std::exception& error) {
  QTimer::singleShot(0, this, [status = report_failure(error)] { QCoreApplication::exit(status); });
}

void CanvasWidget::wake() {
  update();
  if (!missed_paint_.isActive()) missed_paint_.start(seen_ ? kLongestPaintDelayMs : 1);
}

void CanvasWidget::wake_in(std::optional<double> delay_s) {
  delay_s ? next_wake_.start(static_cast<int>(*delay_s * 1000)) : next_wake_.stop();
}

Surface CanvasWidget::surface() const {
  const double ratio = devicePixelRatioF();
  return {defaultFramebufferObject(), qRound(width() * ratio), qRound(height() * ratio),
          static_cast<float>(ratio)};
}

void CanvasWidget::paintGL() {
  if (!canvas_) return;
  missed_paint_.stop();
  seen_ = true;
  canvas_->update();
  canvas_->draw(surface());
  wake_in(canvas_->next_frame_in());
  after_update_();
}

void CanvasWidget::update_unseen() {
  if (!canvas_) return;
  seen_ = false;
  makeCurrent();
  canvas_->update();
  canvas_->draw_unseen(surface());
  doneCurrent();
  update();  // in case the window is only slow, and must still show what has changed
  wake_in(canvas_->next_update_in());
  after_update_();
}

bool CanvasWidget::event(QEvent* event) {
  const auto* pointer = event->isSinglePointEvent() ? static_cast<QSinglePointEvent*>(event) : nullptr;
  if (!canvas_ || (pointer == nullptr && event->type() != QEvent::Leave)) return QOpenGLWidget::event(event);
  const QPointF px = pointer != nullptr ? pointer->position() * devicePixelRatioF() : QPointF(-1e9, -1e9);
  canvas_->move_pointer({px.x(), px.y()});
  if (event->type() == QEvent::Wheel) {
    canvas_->turn_wheel(static_cast<float>(static_cast<QWheelEvent*>(event)->angleDelta().y()) / 120);
  } else if (pointer != nullptr && pointer->button() == Qt::LeftButton) {
    canvas_->set_button(event->type() != QEvent::MouseButtonRelease,
                        {.shift = pointer->modifiers().testFlag(Qt::ShiftModifier),
                         .control = pointer->modifiers().testFlag(Qt::ControlModifier)});
  }
  update();
  return true;
}

}  // namespace kstep
