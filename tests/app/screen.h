// A canvas with no window, as the presenter has it.
#pragma once

#include "app/canvas/canvas.h"
#include "tests/app/headless_workspace.h"

namespace kstep::test {

class Screen {
  Offscreen offscreen_;  // first, so that the context outlives all that uses it

 public:
  Screen(int width, int height) : offscreen_(width, height) {}

  // Gives each command of "a; b; c" once the canvas has come to rest.
  void give(const std::string& lines) {
    for (const std::string& line : split(lines, ';')) {
      app.workspace.execute_text(split_words(line));
      for (draw(); !canvas.at_rest(); draw()) app.wait();
    }
  }
  void draw() {
    canvas.update();
    canvas.draw(offscreen_.surface());
  }
  // Whether a line of the overlay's text has these words.
  bool shows(const std::string& words) const {
    return std::ranges::any_of(canvas.overlay().lines,
                               [&](const auto& line) { return line.first.find(words) != std::string::npos; });
  }
  Surface surface() const { return offscreen_.surface(); }
  Image image() const { return read_pixels(offscreen_.surface()); }

  HeadlessWorkspace app;
  Canvas canvas{app.workspace, {}, {620, 0, {}, true}};
};

}  // namespace kstep::test
