// The manual, in a window of its own. Its pages are the Markdown files that are installed with the programs.
#pragma once

#include <QString>

class QTextDocument;
class QUrl;
class QWidget;

namespace kstep {

// Opens the window, or raises it. Throws a MachineError if the pages are not there.
void show_manual(QWidget* owner);

// page_style.cpp
// Gives a page that has just been read from Markdown its margins and type, and its headings their anchors.
void style_page(QTextDocument& page);
// Scales down the pictures that are wider than `width_px`.
void fit_pictures(QTextDocument& page, const QUrl& source, int width_px, double pixel_ratio);

}  // namespace kstep
