// Makes Qt look like the canvas.
#include "app/workbench/widgets/style.h"

#include <QApplication>
#include <QFontDatabase>
#include <QIcon>
#include <QPainter>
#include <QPalette>
#include <QProxyStyle>
#include <QSurfaceFormat>
#include <clocale>

#include "app/workbench/widgets/latin_keys.h"
#include "assets/embedded.h"

namespace kstep {
namespace {

constexpr const char* kStyleSheet = R"(
QMenuBar { background: @panel; border-bottom: 1px solid @border; padding: 2px 4px; }
QMenuBar::item { padding: 4px 10px; border-radius: 4px; background: transparent; }
QMenuBar::item:selected, QMenu::item:selected { background: @hover; color: @text; }
QMenu { background: @panel; border: 1px solid @border; padding: 4px; }
QMenu::item { padding: 5px 24px 5px 10px; border-radius: 4px; }
QMenu::separator { height: 1px; background: @border; margin: 4px 6px; }
QStatusBar { border-top: 1px solid @border; }
QStatusBar::item { border: none; }
QStatusBar QLabel { color: @quiet; padding: 0 8px; }
QSplitter::handle { background: @border; }
QToolTip { background: @panel; color: @text; border: 1px solid @border; padding: 4px; }
QLabel[role="heading"] { font-weight: 600; padding-top: 10px; }
QLabel[role="title"] { font-weight: 600; }
QLabel[role="quiet"] { color: @quiet; }
QLabel[role="warning"] { color: @warning; }
QFrame[role="entry"], QFrame[role="marked-entry"] { border: 1px solid @border; border-radius: 6px; }
QFrame[role="entry"]:hover { border-color: @quiet; }
QFrame[role="marked-entry"] { border-color: @warning; }
QComboBox, QSpinBox, QLineEdit, QPushButton {
  background: @field; border: 1px solid @border; border-radius: 5px; padding: 3px 7px; min-height: 18px; }
QPushButton { padding: 3px 12px; }
QComboBox:hover, QSpinBox:hover, QLineEdit:hover, QPushButton:hover { border-color: @quiet; }
QComboBox:focus, QSpinBox:focus, QLineEdit:focus, QPushButton:focus { border-color: @accent; }
QPushButton:pressed { background: @hover; }
QPushButton:default { background: @accent; border-color: @accent; color: @canvas; font-weight: 600; }
QComboBox:disabled, QSpinBox:disabled, QLineEdit:disabled, QPushButton:disabled {
  background: @panel; border-color: @border; color: @faint; }
QPushButton[role="small"] { padding: 1px 6px; }
QPushButton[role="small"]:checked { background: @lit; border-color: @accent; }
QPushButton[role="field"] { text-align: left; padding: 3px 7px; }
QComboBox { combobox-popup: 0; padding-right: 0; }
QComboBox::drop-down { border: none; width: 22px; }
QComboBox::down-arrow { image: url(:/icons/down.png); width: 12px; height: 12px; }
QComboBox QAbstractItemView { background: @panel; border: 1px solid @border; outline: none; }
QSpinBox::up-button, QSpinBox::down-button { border: none; width: 22px; }
QSpinBox::up-arrow { image: url(:/icons/up.png); width: 10px; height: 10px; }
QSpinBox::down-arrow { image: url(:/icons/down.png); width: 10px; height: 10px; }
QPushButton[role="flat"], QPushButton[role="fold"], QToolButton { background: transparent; border: 1px solid transparent; }
QPushButton[role="flat"] { color: @accent; padding: 1px 6px; }
QPushButton[role="flat"]:disabled { color: @faint; }
QPushButton[role="flat"]:hover, QToolButton:hover { background: @hover; }
QPushButton[role="flat"]:checked { background: @lit; color: @text; }
QPushButton[role="fold"] { color: @quiet; text-align: left; padding: 1px 0; }
QPushButton[role="fold"]:hover { color: @text; }
QPushButton[role="flat"]:focus, QPushButton[role="fold"]:focus, QToolButton:focus { border-color: @accent; }
QToolButton { border-radius: 5px; padding: 2px; }
QFrame[role="tabs"] { border-bottom: 1px solid @border; }
QTabBar::tab { color: @quiet; padding: 8px 8px 6px; border-bottom: 2px solid transparent; }
QTabBar::tab:hover { color: @text; }
QTabBar::tab:selected { color: @text; border-bottom-color: @accent; }
QTabBar[role="folded"]::tab:selected { color: @quiet; border-bottom-color: transparent; }
QTableView { background: @panel; border: none; outline: none; }
QPlainTextEdit { background: @panel; }
QTextBrowser { background: @canvas; }
#manual-pages::item { padding: 5px 6px; }
QListWidget { background: @panel; border: none; outline: none; }
QListWidget::item { padding: 5px 0; border-radius: 5px; }
QListWidget::item:hover, QListWidget::item:selected { background: @hover; color: @text; }
QCheckBox { spacing: 8px; }
QCheckBox::indicator:focus { border-color: @accent; }
QDialog QTableView { background: @canvas; border: 1px solid @border; }
QTableView::indicator, QCheckBox::indicator { width: 13px; height: 13px; border: 1px solid @quiet; border-radius: 3px; }
QTableView::indicator:checked, QCheckBox::indicator:checked {
  background: #2F72D6; border-color: #2F72D6; image: url(:/icons/check.png); }
QHeaderView, QTableCornerButton::section { background: @panel; border: none; }
QHeaderView::section { background: @panel; color: @quiet; border: none; border-bottom: 1px solid @border; padding: 5px 1px; }
QProgressBar { background: @border; border: none; border-radius: 2px; max-height: 4px; }
QProgressBar::chunk { background: @accent; border-radius: 2px; }
QScrollBar { background: transparent; }
QScrollBar:vertical { width: 10px; }
QScrollBar:horizontal { height: 10px; }
QScrollBar::handle { background: @border; border-radius: 3px; margin: 2px; min-width: 6px; min-height: 6px; }
QScrollBar::handle:vertical { min-height: 24px; }
QScrollBar::handle:horizontal { min-width: 24px; }
QScrollBar::handle:hover { background: @quiet; }
QScrollBar::add-line, QScrollBar::sub-line { width: 0; height: 0; }
QScrollBar::add-page, QScrollBar::sub-page { background: none; }
QAbstractScrollArea::corner { background: transparent; }
)";

QFont embedded_font(const char* name, int size_px) {
  const std::string_view bytes = embedded(name);
  const int id = QFontDatabase::addApplicationFontFromData(
      QByteArray::fromRawData(bytes.data(), static_cast<qsizetype>(bytes.size())));
  QFont font(QFontDatabase::applicationFontFamilies(id).value(0));
  font.setPixelSize(size_px);
  font.setStyleStrategy(QFont::NoSubpixelAntialias);
  return font;
}

// Fusion, except that Esc in a menu hands the arrow keys back to the run, and not to the menu bar.
class WorkbenchStyle final : public QProxyStyle {
 public:
  WorkbenchStyle() : QProxyStyle("Fusion") {}

  int styleHint(StyleHint hint, const QStyleOption* option, const QWidget* widget,
                QStyleHintReturn* data) const override {
    return hint == SH_MenuBar_AltKeyNavigation ? 0 : QProxyStyle::styleHint(hint, option, widget, data);
  }
};

void set_up_application() {
  std::setlocale(LC_NUMERIC, "C");  // Qt sets the user's locale, in which 1.5 may be misread
  QLocale::setDefault(QLocale::c());
  QApplication::setStyle(new WorkbenchStyle);
  embedded_font("fonts/strong", 13);
  QApplication::setFont(embedded_font("fonts/text", 13));
  QApplication::setWindowIcon(QIcon(":/icons/kstep.png"));
  qApp->installEventFilter(new LatinKeys(qApp));
}

}  // namespace

void prepare_qt() {
  QSurfaceFormat format;
  format.setVersion(3, 3);
  format.setProfile(QSurfaceFormat::CoreProfile);
  QSurfaceFormat::setDefaultFormat(format);
  QApplication::setApplicationName("kstep");
  QApplication::setDesktopFileName("kstep");  // under Wayland, a desktop finds the icon by this
}

void apply_theme(const Theme& theme) {
  static std::once_flag once;
  std::call_once(once, set_up_application);
  const Colour hover = theme.panel.towards(theme.text, 0.11F);
  const Colour faint = theme.panel.towards(theme.secondary_text, 0.55F);

  QPalette palette(qt(theme.panel), qt(theme.panel));
  for (const auto role :
       {QPalette::WindowText, QPalette::Text, QPalette::ButtonText, QPalette::HighlightedText}) {
    palette.setColor(role, qt(theme.text));
    palette.setColor(QPalette::Disabled, role, qt(faint));
  }
  palette.setColor(QPalette::Base, qt(theme.canvas));
  palette.setColor(QPalette::Highlight, qt(theme.panel.towards(theme.accent, 0.3F)));
  palette.setColor(QPalette::PlaceholderText, qt(faint));
  palette.setColor(QPalette::Link, qt(theme.accent));
  palette.setColor(QPalette::Mid, qt(theme.border));
  QApplication::setPalette(palette);

  QString sheet = kStyleSheet;
  for (const auto& [token, colour] : {std::pair{"@canvas", theme.canvas},
                                      {"@panel", theme.panel},
                                      {"@field", theme.canvas},
                                      {"@border", theme.border},
                                      {"@text", theme.text},
                                      {"@quiet", theme.secondary_text},
                                      {"@accent", theme.accent},
                                      {"@warning", theme.warning},
                                      {"@hover", hover},
                                      {"@lit", theme.panel.towards(theme.accent, 0.3F)},
                                      {"@faint", faint}}) {
    sheet.replace(token, qt(colour).name());
  }
  qApp->setStyleSheet(sheet);
}

QPixmap drawn(QSize size, const std::function<void(QPainter&)>& draw) {
  constexpr int kRatio = 2;
  QPixmap pixmap(size * kRatio);
  pixmap.setDevicePixelRatio(kRatio);
  pixmap.fill(Qt::transparent);
  QPainter painter(&pixmap);
  painter.setRenderHint(QPainter::Antialiasing);
  draw(painter);
  return pixmap;
}

QPixmap swatch(Colour colour, bool hollow) {
  return drawn({12, 12}, [&](QPainter& painter) {
    painter.setPen(QPen(qt(colour), 1.5));
    painter.setBrush(hollow ? QBrush() : QBrush(qt(colour)));
    painter.drawEllipse(QPointF(6, 6), 4.5, 4.5);
  });
}

QFont number_font() {
  static const QFont font = embedded_font("fonts/numbers", 12);
  return font;
}

}  // namespace kstep
