// The two windows as programs of their own, driven from outside.
#include <QGuiApplication>
#include <QImage>
#include <QPixmap>
#include <QProcess>
#include <QScreen>

#include "tests/support/catch.h"
#include "tests/support/rig.h"
#include "tests/windows/driver.h"

namespace kstep::test {
namespace {

Image png(const Scratch& scratch, const char* name) { return image_of(QImage(qt(scratch.path(name)))); }

TEST_CASE("a clicker's keys take the presenter to the picture that a script reaches") {
  start_qt();
  const Scratch scratch;
  scratch.write("script.txt", "screenshot start.png\nstep 3\nback\nscreenshot second.png\nquit\n");
  REQUIRE(run_shell(scratch, "kstep present --size 900x600 --script script.txt").status == 0);
  CHECK(png(scratch, "start.png").at(1, 1) == theme_of(ThemeKind::light).canvas);

  QProcess presenter;
  presenter.start(QCoreApplication::applicationDirPath() + "/kstep", {"present", "--size", "900x600"});
  const std::string window =
      run_shell(scratch, "xdotool search --sync --onlyvisible --name '^kstep$' | tr -d '\\n'").out;
  const auto wait_for = [&](const Image& expected) {
    wait_until([&] {
      return largest_difference(
                 image_of(QGuiApplication::primaryScreen()->grabWindow(std::stoul(window)).toImage()),
                 expected) == 0;
    });
  };
  run_shell(scratch, "xdotool mousemove 2500 1400 windowfocus --sync " + window);
  wait_for(png(scratch, "start.png"));
  run_shell(scratch, "xdotool key Next Next Next sleep 0.5 key Prior");
  wait_for(png(scratch, "second.png"));
  run_shell(scratch, "xdotool key ctrl+q");
  CHECK(presenter.waitForFinished());
  CHECK(presenter.exitCode() == 0);
}

TEST_CASE("a presenter that fails is reported in the workbench") {
  Driver driver("");
  qputenv("MESA_GL_VERSION_OVERRIDE", "2.1");
  qputenv("__GLX_VENDOR_LIBRARY_NAME", "mesa");
  driver.press(Qt::Key_F5);
  const Notifications& notifications = driver.workspace().notifications();
  wait_until([&] { return notifications.problem().has_value(); });
  qunsetenv("MESA_GL_VERSION_OVERRIDE");
  qunsetenv("__GLX_VENDOR_LIBRARY_NAME");
  CHECK_THAT(notifications.problem().value().message,
             Contains("presenter has failed: no window with OpenGL 3.3"));
  CHECK(notifications.notice().empty());
}

TEST_CASE("on a dense screen the workbench draws twice the pixels") {
  start_qt();
  const Scratch scratch;
  scratch.write("script.txt", "step\nscreenshot shot.png\nquit\n");
  REQUIRE(run_shell(scratch,
                    "r='kstep --size 1200x700 --script script.txt'; $r && mv shot.png plain.png && "
                    "QT_SCALE_FACTOR=2 $r")
              .status == 0);
  const Image plain = png(scratch, "plain.png");
  const Image dense = png(scratch, "shot.png");
  REQUIRE(dense.width == 2 * plain.width);
  REQUIRE(dense.height == 2 * plain.height);
  // A sum over all pixels, unlike a count of bright ones, does not depend on how much of a shape is blended
  // rim.
  const auto ink = [](const Image& image) {
    double sum = 0;
    for (const Colour colour : image.pixels) sum += distance(colour, theme_of(ThemeKind::dark).canvas);
    return sum;
  };
  CHECK(ink(dense) == Approx(4 * ink(plain)).epsilon(0.15));
}

TEST_CASE("a window that cannot be opened says why") {
  const Scratch scratch;
  scratch.write("script.txt", "quit\n");
  const std::string program = std::string(GENERATE(" kstep", " kstep present")) + " --script script.txt";
  const Ran too_old =
      run_shell(scratch, "__GLX_VENDOR_LIBRARY_NAME=mesa MESA_GL_VERSION_OVERRIDE=2.1" + program);
  CHECK(too_old.status == 3);
  CHECK_THAT(too_old.err, Contains("OpenGL 3.3") && Contains("LIBGL_ALWAYS_SOFTWARE"));
  const Ran unreachable = run_shell(scratch, "DISPLAY=:no-such-number" + program);
  CHECK(unreachable.status == 3);
  CHECK_THAT(unreachable.err, Contains("Check DISPLAY"));
}

TEST_CASE("a script that fails in a window exits with its line and status") {
  const Scratch scratch;
  scratch.write("script.txt", "step\nset -k 999\nquit\n");
  const Ran ran = run_shell(
      scratch, std::string(GENERATE("kstep", "kstep present")) + " sample:iris --script script.txt");
  CHECK(ran.status == 2);
  CHECK_THAT(ran.err, Contains("line 2") && Contains("150"));
}

}  // namespace
}  // namespace kstep::test
