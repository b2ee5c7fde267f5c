// Shows a Chart in a panel.
#include "app/workbench/widgets/chart_widget.h"

#include <QMouseEvent>
#include <QPainter>

#include "app/workbench/widgets/style.h"

namespace kstep {
namespace {

QPointF point_of(Vec2 px) { return {px.x, px.y}; }

QFont font_of(ChartFont role, const QWidget& widget) {
  QFont chosen = role == ChartFont::readout ? number_font() : widget.font();
  if (role == ChartFont::label) chosen.setPixelSize(11);
  return chosen;
}

}  // namespace

ChartStyle chart_style(const QWidget& widget, const Theme& theme) {
  return {&theme, 1, [&widget](ChartFont role, std::string_view text) {
            const QFontMetricsF metrics(font_of(role, widget));
            return Vec2{metrics.horizontalAdvance(qt(std::string(text))), metrics.height()};
          }};
}

ChartWidget::ChartWidget(const char* name) {
  setObjectName(name);
  setMinimumHeight(84);
  setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
  setMouseTracking(true);
}

void ChartWidget::show_chart(Chart chart, const Theme& theme) {
  chart_ = std::move(chart);
  theme_ = &theme;
  setAccessibleName(qt(chart_.title));
  setAccessibleDescription(qt(chart_.readout));
  setCursor(on_press ? Qt::PointingHandCursor : Qt::ArrowCursor);
  update();
}

ChartLayout ChartWidget::lay_out() const {
  constexpr float kGapAbove = 6;  // sets it off from the chart above
  if (theme_ == nullptr) return {};
  return lay_out_chart(chart_, {0, kGapAbove, static_cast<float>(width()), static_cast<float>(height())},
                       chart_style(*this, *theme_));
}

void ChartWidget::mousePressEvent(QMouseEvent* event) {
  const std::optional<double> x = lay_out().x_at(event->position().x());
  if (x && on_press) on_press(*x);
}

void ChartWidget::mouseMoveEvent(QMouseEvent* event) {
  const bool is_drag = on_drag && event->buttons() != Qt::NoButton;
  if (!is_drag && !on_hover) return;
  const std::optional<double> x = lay_out().x_at(event->position().x());
  if (x && is_drag) on_drag(*x);
  if (on_hover) on_hover(x);
}

void ChartWidget::leaveEvent(QEvent* /*event*/) {
  if (on_hover) on_hover(std::nullopt);
}

void ChartWidget::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  paint_chart(painter, lay_out(), *this);
}

void paint_chart(QPainter& painter, const ChartLayout& layout, const QWidget& widget) {
  painter.setRenderHint(QPainter::Antialiasing);
  for (const auto& [box, colour] : layout.boxes)
    painter.fillRect(QRectF(box.left, box.top, box.width(), box.height()), qt(colour));
  for (const ChartLayout::Line& line : layout.lines) {
    QPolygonF points;
    for (const Vec2 point : line.points) points.append(point_of(point));
    painter.setPen(QPen(qt(line.colour), line.width_px, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin));
    painter.drawPolyline(points);
  }
  painter.setPen(Qt::NoPen);
  for (const ChartLayout::Dot& dot : layout.dots) {
    painter.setBrush(qt(dot.colour));
    painter.drawEllipse(point_of(dot.centre), dot.radius_px, dot.radius_px);
  }
  for (const ChartLayout::Text& text : layout.texts) {
    painter.resetTransform();
    painter.translate(text.box.left, text.vertical ? text.box.bottom : text.box.top);
    if (text.vertical) painter.rotate(-90);
    painter.setFont(font_of(text.font, widget));
    painter.setPen(qt(text.colour));
    painter.drawText(QPoint(0, painter.fontMetrics().ascent()), qt(text.text));
  }
}

ChartWidget* make_seeking_chart(const char* name, const CommandSender& issue) {
  auto* chart = new ChartWidget(name);
  chart->on_press = [issue](double position) {
    issue(cmd::Seek{static_cast<size_t>(std::llround(position))});
  };
  chart->on_drag = chart->on_press;
  return chart;
}

}  // namespace kstep
