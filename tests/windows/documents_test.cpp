// Saving, closing, finding moved data, recovering from a crash, exporting and presenting, in the workbench.
#include <QtTest/qtest_widgets.h>

#include <QClipboard>
#include <QDialog>
#include <QLineEdit>
#include <QProcess>
#include <filesystem>

#include "tests/support/catch.h"
#include "tests/support/rig.h"
#include "tests/windows/driver.h"

namespace kstep::test {
namespace {

namespace fs = std::filesystem;

QDialog& wait_for_dialog(const Driver& driver, const char* name) {
  QDialog* dialog = nullptr;
  wait_until(
      [&] { return (dialog = driver.window().findChild<QDialog*>(name)) != nullptr && dialog->isVisible(); });
  return *dialog;
}

void answer(const Driver& driver, const char* question, const char* button) {
  QTest::mouseClick(wait_for_dialog(driver, question).findChild<QWidget*>(button), Qt::LeftButton);
}

void choose_path(const Driver& driver, const std::string& path) {
  QDialog& chooser = wait_for_dialog(driver, "chooser");
  auto* name = chooser.findChild<QLineEdit*>("fileNameEdit");
  name->setText(qt(path));
  QTest::keyClick(name, Qt::Key_Return);
}

TEST_CASE("closing asks about unsaved work, and the saved file opens as it was left") {
  const Scratch scratch;
  Driver driver("sample:iris");
  driver.press(Qt::Key_Right, 3);
  driver.press(Qt::Key_A);
  const Image left = driver.canvas_image();
  driver.window().close();
  QTest::keyClick(&wait_for_dialog(driver, "unsaved"), Qt::Key_Escape);
  driver.settle();
  CHECK((driver.window().isVisible() && driver.window().isWindowModified()));

  driver.window().close();
  answer(driver, "unsaved", "Save");
  choose_path(driver, scratch.path("work"));
  wait_until([&] { return !driver.window().isVisible(); });

  Driver again("sample:faithful");
  again.drop(scratch.path("work.kstep"));
  again.settle();
  CHECK(largest_difference(again.canvas_image(), left) == 0);
  again.press(Qt::Key_End);
  again.press("Ctrl+S");
  CHECK_FALSE(again.window().isWindowModified());
  again.press(Qt::Key_Delete);
  again.window().execute({"open", "sample:quakes"});
  answer(again, "unsaved", "Don't save");
  wait_until([&] { return again.workspace().job()->data().n() == 1000; });
  CHECK(again.window().close());
}

TEST_CASE("data that has moved is asked for") {
  const Scratch scratch;
  REQUIRE(run_shell(scratch,
                    "kstep fit blobs:n=150000 --max-iter 0 --scaled-out a.npy && kstep fit a.npy -k 3 --save "
                    "w.kstep && mv a.npy b.npy")
              .status == 0);
  Driver driver("");
  driver.drop(scratch.path("w.kstep"));
  answer(driver, "data-wanted", "Find it…");
  CHECK(driver.workspace().job()->data().n() == 272);
  choose_path(driver, scratch.path("b.npy"));
  driver.settle();
  CHECK((driver.workspace().job()->data().n() == 150000 && driver.player().step()->is_last()));
}

TEST_CASE("after a kill, the next start offers the autosave") {
  start_qt();
  const Scratch scratch;
  const std::string folder = scratch.path("kstep");
  const auto autosaves = [&] {
    std::error_code ignored;
    return std::ranges::count(fs::directory_iterator(folder, ignored), ".kstep",
                              [](const fs::path& path) { return path.extension(); });
  };
  QProcess victim;
  victim.start("env", {qt("XDG_STATE_HOME=" + scratch.folder()),
                       QCoreApplication::applicationDirPath() + "/kstep", "sample:iris", "-k", "5"});
  run_shell(scratch,
            "xdotool search --sync --onlyvisible --name '^iris.*kstep$' windowfocus --sync %1 sleep 0.5 key "
            "--window 0 Right");
  wait_until([&] { return autosaves() == 1; });
  CHECK_FALSE(Driver("", folder).canvas().button("Restore").has_value());  // its window is still alive
  victim.kill();
  victim.waitForFinished();
  {
    Driver driver("", folder);
    driver.click_overlay("Restore");
    CHECK((driver.workspace().job()->k() == 5 && driver.player().cursor() == 1 &&
           driver.workspace().unsaved()));
    CHECK(autosaves() == 1);
  }
  CHECK(fs::is_empty(folder));
}

TEST_CASE("the workbench paints, and exports and copies what it shows") {
  const Scratch scratch;
  Driver driver("blobs:n=100");
  const auto count = [&] { return driver.workspace().job()->data().n(); };
  driver.press(Qt::Key_End);
  driver.press("Shift+S");
  const Vec2 middle = driver.camera().plot_px.middle();
  driver.drag(middle, middle + Vec2{101, 0});
  CHECK((count() == 100 + 12 + 20 && driver.player().runs().size() == 2 &&
         driver.player().step()->is_assignment()));
  driver.press("Shift+X");
  driver.drag(middle, middle + Vec2{101, 0});
  CHECK(count() < 110);
  driver.press("Ctrl+Z");
  CHECK(count() == 132);
  driver.press(Qt::Key_Escape);

  driver.press("Ctrl+C");
  const Image copied = image_of(QGuiApplication::clipboard()->image());
  driver.press("Ctrl+E");
  driver.click("export");
  choose_path(driver, scratch.path("figure"));
  driver.settle();
  CHECK(largest_difference(image_of_png(scratch.read("figure.png")), copied) == 0);
  CHECK(copied.width == driver.canvas_image().width);
}

TEST_CASE("F5 presents a copy of the work") {
  const Scratch scratch;
  Driver driver("sample:iris -k 5");
  driver.press(Qt::Key_Right, 3);
  const fs::path folder = fs::current_path();
  fs::current_path(scratch.folder());  // where the presenter saves
  driver.press(Qt::Key_F5);
  fs::current_path(folder);
  run_shell(scratch,
            "timeout 100 xdotool search --sync --onlyvisible --name '^kstep$' windowfocus --sync %1");
  wait_until([&] {
    return run_shell(scratch, "xdotool key ctrl+s sleep 0.3; test -e kstep-workspace-1.kstep").status == 0;
  });
  run_shell(scratch,
            "xdotool key ctrl+q; while xdotool search --onlyvisible --name '^kstep$'; do sleep 0.1; done");
  CHECK(driver.workspace().unsaved());
  Driver presented(scratch.path("kstep-workspace-1.kstep"));
  CHECK((presented.workspace().job()->k() == 5 && presented.player().cursor() == 3));
}

}  // namespace
}  // namespace kstep::test
