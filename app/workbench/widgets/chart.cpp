// A small plot of some quantity over the half-steps of a run.
#include "app/workbench/widgets/chart.h"

#include <QMouseEvent>
#include <QPainter>

#include "app/workbench/widgets/style.h"
#include "engine/base/text.h"

namespace kstep {
namespace {

// From values to heights, which run from 0 to 1.
class Heights {
 public:
  explicit Heights(const Plot& plot) : logarithmic_(plot.logarithmic) {
    for (const Curve& curve : plot.curves) {
      for (const QPointF& point : curve.points) cover(point.y());
    }
    if (plot.threshold) cover(*plot.threshold);
  }

  double of(double value) const {
    if (logarithmic_ && value <= 0) return 0;
    const double span = logarithmic_ ? std::log(most_ / least_) : most_ - least_;
    const double share = !(span > 1e-12 * (logarithmic_ ? 1 : std::abs(most_)))
                             ? 1
                             : (logarithmic_ ? std::log(value / least_) : value - least_) / span;
    return has_zero_ ? std::lerp(0.2, 1.0, share) : share;
  }
  double least() const { return has_zero_ ? 0 : least_; }
  double most() const { return std::max(most_, least()); }

 private:
  void cover(double value) {
    if (logarithmic_ && value <= 0) {
      has_zero_ = true;
      return;
    }
    least_ = std::min(least_, value);
    most_ = std::max(most_, value);
  }

  bool logarithmic_;
  bool has_zero_ = false;
  double least_ = INFINITY;
  double most_ = -INFINITY;
};

}  // namespace

QString short_text(double value, int digits) {
  const double size = std::abs(value);
  if (value == std::round(value) && size < 1e5) return QString::number(value, 'f', 0);
  if (size >= 1e-3 && size < std::pow(10, digits + 2)) return qt(rounded(value, digits));
  return QString::number(value, 'e', digits - 2).replace("e-0", "e-").replace("e+0", "e").remove('+');
}

Curve curve_along(const std::vector<StepPtr>& steps, size_t first, size_t end, Colour colour,
                  const std::function<std::optional<double>(const Step&)>& value_of) {
  constexpr size_t kMostPoints = 300;
  Curve curve{{}, colour};
  for (size_t at = first; at < end; ++at) {
    const std::optional<double> value = value_of(*steps[at]);
    if (!value) continue;
    curve.points.append({static_cast<double>(at), *value});
    if (at + 3 < end)
      at = std::min(at + (end - first) / kMostPoints, end - 3);  // the last is never passed over
  }
  return curve;
}

Chart::Chart(const char* name, Issue issue) : issue_(std::move(issue)) {
  setObjectName(name);
  setMinimumHeight(84);
  setMaximumHeight(220);
  setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
  setCursor(Qt::PointingHandCursor);
}

void Chart::show_plot(Plot plot, size_t first, size_t last, size_t cursor, const Theme& theme) {
  plot_ = std::move(plot);
  first_ = static_cast<double>(first);
  last_ = static_cast<double>(last);
  cursor_ = static_cast<double>(cursor);
  theme_ = &theme;
  setAccessibleName(plot_.title);
  update();
}

QRectF Chart::frame() const { return QRectF(rect()).adjusted(62, 32, -8, -10); }

void Chart::mousePressEvent(QMouseEvent* event) { mouseMoveEvent(event); }

void Chart::mouseMoveEvent(QMouseEvent* event) {
  const double share = std::clamp((event->position().x() - frame().left()) / frame().width(), 0.0, 1.0);
  issue_({"seek", std::to_string(std::llround(std::lerp(first_, last_, share)))});
}

void Chart::paintEvent(QPaintEvent* /*event*/) {
  if (theme_ == nullptr) return;
  QPainter painter(this);
  painter.setRenderHint(QPainter::Antialiasing);
  const QRectF area = frame();
  const QRectF heading(0, 4, width() - 8, 18);
  painter.setPen(qt(theme_->secondary_text));
  painter.drawText(heading, Qt::AlignLeft | Qt::AlignVCenter, plot_.title);
  for (const double y : {area.top(), area.bottom()})
    painter.fillRect(QRectF(area.left(), std::round(y), area.width(), 1), qt(theme_->border));
  if (std::ranges::all_of(plot_.curves, [](const Curve& curve) { return curve.points.isEmpty(); })) {
    painter.drawText(area, Qt::AlignCenter | Qt::TextWordWrap, plot_.remark);
    return;
  }

  const Heights heights(plot_);
  const auto place = [&](QPointF point) {
    return QPointF(area.left() + area.width() * (point.x() - first_) / std::max(1.0, last_ - first_),
                   area.bottom() - area.height() * heights.of(point.y()));
  };
  painter.setFont(number_font());
  for (const double value : {heights.least(), heights.most()}) {
    painter.drawText(QRectF(0, place({0, value}).y() - 8, area.left() - 6, 16),
                     Qt::AlignRight | Qt::AlignVCenter, short_text(value, 3));
    if (heights.of(heights.least()) == heights.of(heights.most())) break;
  }
  painter.fillRect(QRectF(place({cursor_, 0}).x() - 0.5, area.top(), 1, area.height()),
                   qt(theme_->accent.faded(0.6F)));
  if (plot_.threshold) {
    const double y = place({0, *plot_.threshold}).y();
    painter.setPen(QPen(qt(theme_->warning), 1, Qt::DashLine));
    painter.drawLine(QPointF(area.left(), y), QPointF(area.right(), y));
    painter.drawText(QRectF(area.left() + 2, y < area.top() + 16 ? y + 1 : y - 16, area.width(), 16),
                     "stops at " + short_text(*plot_.threshold, 3));
  }
  for (const Curve& curve : plot_.curves) {
    QPolygonF line;
    for (const QPointF& point : curve.points) line.append(place(point));
    const QColor colour = qt(curve.colour.faded(curve.faint ? 0.6F : 1));
    painter.setPen(QPen(colour, curve.faint ? 1.2 : 1.8));
    painter.drawPolyline(line);
    painter.setBrush(colour);
    for (qsizetype i = 0; i < line.size() && line.size() <= 30 && !curve.faint; ++i)
      painter.drawEllipse(line[i], 1.3, 1.3);
  }
  for (const Curve& curve : plot_.curves) {  // one may lie hidden under another, all but its end
    painter.setPen(QPen(qt(curve.colour), 1.5));
    painter.setBrush(qt(theme_->panel));
    if (plot_.curves.size() > 1 && !curve.points.isEmpty())
      painter.drawEllipse(place(curve.points.back()), 3, 3);
  }
  const QPolygonF& points = plot_.curves.back().points;
  const auto after = std::upper_bound(points.begin(), points.end(), cursor_,
                                      [](double x, QPointF point) { return x < point.x(); });
  if (after == points.begin()) return;
  painter.setPen(qt(theme_->text));
  painter.drawText(heading, Qt::AlignRight | Qt::AlignVCenter,
                   short_text((after - 1)->y(), plot_.logarithmic ? 3 : 6));
  painter.setPen(Qt::NoPen);
  painter.setBrush(qt(theme_->accent));
  painter.drawEllipse(place(*(after - 1)), 4, 4);
}

}  // namespace kstep
