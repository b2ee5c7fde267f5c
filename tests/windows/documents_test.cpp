// Saving, closing, finding moved data, recovering from a crash, exporting and presenting, in the workbench.
#include <QtTest/qtest_widgets.h>

#include <QAction>
#include <QApplication>
#include <QClipboard>
#include <QDialog>
#include <QLineEdit>
#include <QProcess>
#include <filesystem>

#include "app/workspace/launch.h"
#include "tests/support/cases.h"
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
  again.window().execute_text({"open", "sample:quakes"});
  answer(again, "unsaved", "Don't save");
  wait_until([&] { return again.workspace().job()->data().n() == 1000; });
  CHECK(again.window().close());
}

TEST_CASE("closing asks nothing after mere stepping, and waits for a save") {
  const Scratch scratch;
  Driver driver("sample:iris");
  driver.press(Qt::Key_End);
  CHECK(Driver("sample:iris").window().close());
  driver.window().execute(cmd::Save{scratch.path("w.kstep")});
  CHECK_FALSE(driver.window().close());
  wait_until([&] { return !driver.window().isVisible(); });
  CHECK(Driver(scratch.path("w.kstep")).player().step()->is_last());
}

TEST_CASE("options that would replace the runs ask first, and the answer can be to save or to stay") {
  const Scratch scratch;
  Driver driver(scratch.write("pairs.csv", kPairs));
  driver.press(Qt::Key_End);
  driver.press(Qt::Key_A);
  const cmd::Set reread{{{Setting::delimiter, "comma"}}};
  const auto is_asking = [&] { return driver.workspace().notifications().question().has_value(); };
  driver.window().execute(reread);
  answer(driver, "unsaved", "Save");
  wait_for_dialog(driver, "chooser").reject();
  wait_until([&] { return !is_asking() && driver.window().findChild<QDialog*>() == nullptr; });
  CHECK(driver.document().runs().size() == 2);

  driver.window().execute(reread);
  answer(driver, "unsaved", "Save");
  choose_path(driver, scratch.path("w.kstep"));
  wait_until([&] { return !is_asking(); });
  CHECK(driver.document().runs().size() == 1);
  CHECK(Driver(scratch.path("w.kstep")).document().runs().size() == 2);
}

TEST_CASE("saving over another window's save asks first") {
  const Scratch scratch;
  const std::string file = scratch.path("w.kstep");
  REQUIRE(run_shell(scratch, "kstep fit sample:iris -k 3 --save w.kstep").status == 0);
  Driver driver(file);
  REQUIRE(run_shell(scratch, "kstep fit sample:iris -k 5 --save w.kstep").status == 0);
  const std::string theirs = scratch.read("w.kstep");
  driver.press("Ctrl+S");
  wait_for_dialog(driver, "changed");
  CHECK(scratch.read("w.kstep") == theirs);
  answer(driver, "changed", "Replace it");
  wait_until([&] { return scratch.read("w.kstep") != theirs; });
  CHECK(Driver(file).workspace().job()->k() == 3);
}

TEST_CASE("a window that is not painted still steps, autosaves, exports and follows its script") {
  start_qt();
  const Scratch scratch;
  scratch.write("script.txt", "goto end\nscreenshot " + scratch.path("shot.png") + "\nrender " +
                                  scratch.path("figure.svg") + "\n");
  MainWindow window(Launch::from_arguments({"sample:iris", "--script", scratch.path("script.txt")})
                        .script(ThemeKind::dark));
  window.workspace().autosaver().start({scratch.path("state")});
  window.show();
  wait_until([&] { return window.canvas_widget().canvas() != nullptr; });
  window.hide();
  const auto has_autosave = [&] {
    std::error_code ignored;
    return std::ranges::count(fs::directory_iterator(scratch.path("state"), ignored), ".kstep",
                              [](const fs::path& path) { return path.extension(); }) > 0;
  };
  wait_until([&] { return window.canvas_widget().canvas()->script_runner().finished() && has_autosave(); });
  CHECK_THAT(scratch.read("figure.svg"), Contains("Final assignment"));
  const Image shot = image_of_png(scratch.read("shot.png"));
  CHECK(std::ranges::count(shot.pixels, theme_of(ThemeKind::dark).canvas) > shot.width * shot.height / 20);
  CHECK(shot.width == window.canvas_widget().width());
}

TEST_CASE("closing asks before it gives up an export") {
  const Scratch scratch;
  Driver driver("sample:iris");
  driver.window().execute_text({"render", scratch.path("a.png")});
  CHECK_FALSE(driver.window().close());
  QTest::keyClick(&wait_for_dialog(driver, "exporting"), Qt::Key_Escape);
  driver.settle();
  CHECK(scratch.read("a.png").starts_with("\x89PNG"));
}

TEST_CASE("the model can be kept, with a command that labels data as the window did") {
  const Scratch scratch;
  Driver driver("sample:iris --scale standard --columns 0,2 --seed 3");
  for (const char* key : {"End", "N", "Del", "End"}) driver.press(key);  // which leaves clusters 1 and 2
  driver.window().execute_text({"export", "labels", scratch.path("window.csv")});
  driver.settle();
  for (QAction* action : driver.window().findChildren<QAction*>()) {
    if (action->text().startsWith("Keep the model")) action->trigger();
  }
  choose_path(driver, scratch.path("my model"));
  driver.settle();
  CHECK(run_shell(scratch, QApplication::clipboard()->text().toStdString()).status == 0);
  CHECK(scratch.read("iris-labels.csv") == scratch.read("window.csv"));
  CHECK(scratch.read("window.csv").find(",0\n") == std::string::npos);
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
           driver.workspace().document().unsaved()));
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
  CHECK((count() == 100 + 12 + 20 && driver.document().runs().size() == 2 &&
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
  driver.window().execute_text({"render", scratch.path("shown.png")});
  driver.settle();
  CHECK(largest_difference(image_of_png(scratch.read("shown.png")), copied) == 0);
  CHECK(copied.width == driver.canvas_image().width);
  CHECK(image_of_png(scratch.read("figure.png")).width == 2 * copied.width);  // enough for a slide
}

TEST_CASE("a trace opens at its first fault, with the right step dashed and the wrong rows plotted") {
  const Scratch scratch;
  // 32 rows at 0 and 8 in turn, and a tail of three at 14, which the program has left out of its second mean.
  std::string rows = "x,y\n";
  for (int row = 0; row < 35; ++row) rows += row >= 32 ? "14,1\n" : row % 2 == 0 ? "0,0\n" : "8,1\n";
  const std::string record = R"({"means": [[0, 0], [8, 1]], "sizes": [16, 16]})"
                             "\n";
  Driver driver(scratch.write("rows.csv", rows) + " --open-trace " +
                scratch.write("trace.jsonl", "{\"means\": [[1, 0], [6, 1]]}\n" + record + record));
  CHECK_THAT(driver.text("verdict"), Contains("Iteration 1") && Contains("last 3 rows"));
  CHECK((driver.player().cursor() == 2 && driver.player().steps().size() == 6 &&
         driver.canvas().button("mark 2")));
  CHECK(driver.find<QWidget>("modulo-32").accessibleDescription() == "only 0 to 2");
  const auto inked_around = [&](double x, double radius_px, Colour ink) {
    const Image image = driver.canvas_image();
    int count = 0;
    for (int degrees = 0; degrees < 360; degrees += 5) {
      const Vec2 px =
          driver.px_of(x, 1) + Vec2{std::cos(degrees / 57.3), std::sin(degrees / 57.3)} * radius_px;
      count += distance(image.at(static_cast<int>(px.x), static_cast<int>(px.y)), ink) < 100 ? 1 : 0;
    }
    return count > 12;
  };
  const Theme& theme = theme_of(ThemeKind::dark);
  CHECK(inked_around((16 * 8 + 3 * 14) / 19.0, 18, theme.warning));
  CHECK(inked_around(14, 7.5, theme.text));

  driver.click("fixture");
  choose_path(driver, scratch.path("case"));
  driver.settle();
  CHECK(run_shell(scratch, "kstep check case/data.csv case/observed.jsonl").status == 1);
  driver.press(Qt::Key_Home);
  CHECK_FALSE(inked_around(14, 7.5, theme.text));
  driver.click("go-to-fault");
  driver.window().execute_text({"save", scratch.path("w.kstep")});
  driver.settle();
  const Image shown = driver.canvas_image();
  CHECK(largest_difference(Driver(scratch.path("w.kstep")).canvas_image(), shown) == 0);

  driver.press(Qt::Key_N);  // and from there kstep goes on rightly
  driver.press("Shift+Right");
  driver.press(Qt::Key_End);
  CHECK(driver.player().step()->sums->sizes == std::vector<uint64_t>{16, 19});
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
  CHECK(driver.workspace().document().unsaved());
  Driver presented(scratch.path("kstep-workspace-1.kstep"));
  CHECK((presented.workspace().job()->k() == 5 && presented.player().cursor() == 3));
}

TEST_CASE("the export dialog gives a figure its title, and a legend if clusters have names") {
  const Scratch scratch;
  Driver driver("sample:iris");
  driver.press(Qt::Key_End);
  driver.window().execute_text({"name", "0", "Small flowers"});
  driver.press("Ctrl+E");
  driver.choose("export-kind", "This step, as SVG");
  driver.find<QLineEdit>("export-title").setText("Three kinds of iris");
  driver.click("export");
  choose_path(driver, scratch.path("figure"));
  driver.settle();
  CHECK_THAT(scratch.read("figure.svg"),
             Contains(">Three kinds of iris<") && Contains(">Small flowers<") && Contains(">Rows<"));
}

TEST_CASE("the export dialog makes a lettered PDF of a printed size, and a web page") {
  const Scratch scratch;
  Driver driver("sample:iris");
  for (const auto& [kind, name] :
       {std::pair{"A grid of steps, as PDF", "grid"}, {"A web page that steps through it", "page"}}) {
    driver.press("Ctrl+E");
    driver.choose("export-kind", kind);
    driver.find<QLineEdit>("export-steps").setText("0..1");
    driver.click("export");
    choose_path(driver, scratch.path(name));
    driver.settle();
  }
  CHECK_THAT(run_shell(scratch, "pdfinfo grid.pdf && pdftotext grid.pdf -").out,
             Contains("425.197 x 283.465") && Contains("(b)"));
  CHECK_THAT(scratch.read("page.html"), Contains("id=\"recording\""));
}

}  // namespace
}  // namespace kstep::test
