// Hosts the canvas in a Qt widget.
#include "app/workbench/canvas_widget.h"

#include <QClipboard>
#include <QGuiApplication>
#include <QMouseEvent>
#include <QWheelEvent>

#include "engine/base/errors.h"

namespace kstep {
namespace {

void copy_to_clipboard(const Image& image) {
  const QImage view(reinterpret_cast<const uchar*>(image.pixels.data()), image.width, image.height,
                    QImage::Format_RGBA8888);
  QGuiApplication::clipboard()->setImage(view.copy());
}

}  // namespace

CanvasWidget::CanvasWidget(Workspace& workspace, Script script, std::function<void()> after_frame)
    : workspace_(workspace), script_(std::move(script)), after_frame_(std::move(after_frame)) {
  setAccessibleName("Canvas");
  setMouseTracking(true);
  setFocusPolicy(Qt::StrongFocus);
  setMinimumSize(420, 320);
  next_frame_.setSingleShot(true);
  next_frame_.setTimerType(Qt::PreciseTimer);
  connect(&next_frame_, &QTimer::timeout, this, [this] { update(); });
}

CanvasWidget::~CanvasWidget() {
  makeCurrent();
  canvas_.reset();
  doneCurrent();
}

void CanvasWidget::initializeGL() {
  try {
    canvas_ = std::make_unique<Canvas>(workspace_, std::move(script_),
                                       CanvasStyle{.host_keys = {{"F9", "Side panels"},
                                                                 {"Ctrl+O", "Open a file"},
                                                                 {"Ctrl+S", "Save the workspace"},
                                                                 {"Ctrl+E", "Export a picture"},
                                                                 {"F5", "Present"},
                                                                 {"Ctrl+Q", "Quit"}},
                                                   .copy_image = copy_to_clipboard});
  } catch (const std::exception& error) {
    fail(error);
  }
}

void CanvasWidget::fail(const std::exception& error) {
  QTimer::singleShot(0, this, [status = report_failure(error)] { QCoreApplication::exit(status); });
}

void CanvasWidget::paintGL() {
  if (!canvas_) return;
  const double ratio = devicePixelRatioF();
  canvas_->draw({defaultFramebufferObject(), qRound(width() * ratio), qRound(height() * ratio),
                 static_cast<float>(ratio)});
  if (const std::optional<double> delay = canvas_->next_frame_in()) {
    next_frame_.start(static_cast<int>(*delay * 1000));
  } else {
    next_frame_.stop();
  }
  after_frame_();
}

bool CanvasWidget::event(QEvent* event) {
  const auto* pointer = event->isSinglePointEvent() ? static_cast<QSinglePointEvent*>(event) : nullptr;
  if (!canvas_ || (pointer == nullptr && event->type() != QEvent::Leave)) return QOpenGLWidget::event(event);
  const QPointF px = pointer != nullptr ? pointer->position() * devicePixelRatioF() : QPointF(-1e9, -1e9);
  canvas_->move_pointer({px.x(), px.y()});
  if (event->type() == QEvent::Wheel) {
    canvas_->turn_wheel(static_cast<float>(static_cast<QWheelEvent*>(event)->angleDelta().y()) / 120);
  } else if (pointer != nullptr && pointer->button() == Qt::LeftButton) {
    canvas_->set_button(event->type() != QEvent::MouseButtonRelease);
  }
  update();
  return true;
}

}  // namespace kstep
