// Makes the letter keys work on keyboards of other scripts.
#include "app/workbench/widgets/latin_keys.h"

#include <QCoreApplication>
#include <QKeyEvent>

namespace kstep {
namespace {

// The rows of a US keyboard, each with the code of its first key. X11 and Wayland both use XKB's codes.
constexpr std::pair<uint32_t, std::string_view> kRows[] = {
    {10, "1234567890-="}, {24, "QWERTYUIOP[]"}, {38, "ASDFGHJKL;'"}, {52, "ZXCVBNM,./"}};

// Qt's code for such a key is its character. 0 if the place has none.
int us_key_at(uint32_t code) {
  for (const auto& [first, keys] : kRows) {
    if (code >= first && code - first < keys.size()) return keys[code - first];
  }
  return 0;
}

bool is_of_another_script(int key) {
  return key < Qt::Key_Escape && QChar::script(static_cast<char32_t>(key)) > QChar::Script_Latin;
}

}  // namespace

bool LatinKeys::eventFilter(QObject* watched, QEvent* event) {
  if (event->type() != QEvent::KeyPress || !watched->isWidgetType()) return false;
  const auto& pressed = static_cast<const QKeyEvent&>(*event);
  const int us_key = us_key_at(pressed.nativeScanCode());
  if (!is_of_another_script(pressed.key()) || us_key == 0) return false;
  QKeyEvent latin(QEvent::KeyPress, us_key, pressed.modifiers(), pressed.text(), pressed.isAutoRepeat());
  QCoreApplication::sendEvent(watched, &latin);  // Qt tries its shortcuts first
  return true;
}

}  // namespace kstep
