// Saving, closing, finding moved data and recovering from a crash, in the workbench.
#include <QtTest/qtest_widgets.h>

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

}  // namespace
}  // namespace kstep::test
