// Makes Qt look like the canvas.
#pragma once

#include <QColor>
#include <QFont>
#include <QPixmap>
#include <functional>

#include "app/scene/theme.h"

namespace kstep {

// Call before the QApplication is made.
void prepare_qt();

void apply_theme(const Theme& theme);

inline QColor qt(Colour colour) { return {colour.r, colour.g, colour.b, colour.a}; }
QFont number_font();

// These draw icons at twice the resolution, so that they are sharp on high-DPI screens.
QPixmap drawn(QSize size, const std::function<void(QPainter&)>& draw);
QPixmap swatch(Colour colour, bool hollow);

}  // namespace kstep
