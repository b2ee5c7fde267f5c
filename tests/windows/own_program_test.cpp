// Stepping through one's own program in the workbench, with the NumPy EM that kstep ships as an example.
#include <fmt/format.h>

#include <QApplication>
#include <QClipboard>
#include <QInputDialog>
#include <QMenuBar>
#include <QPlainTextEdit>
#include <csignal>
#include <filesystem>

#include "engine/base/process.h"
#include "engine/base/text.h"
#include "tests/support/catch.h"
#include "tests/support/scratch.h"
#include "tests/windows/driver.h"

namespace kstep::test {
namespace {

// The example writes its data and its trace into the working folder.
Words example_in(const Scratch& scratch, const Words& options = {}) {
  Words words = {"env",
                 "-C",
                 scratch.folder(),
                 KSTEP_TEST_PYTHON,
                 "-B",
                 std::string(KSTEP_TRACE_FOLDER) + "/example_em.py"};
  words.insert(words.end(), options.begin(), options.end());
  return words;
}

std::string written_data(const Scratch& scratch) {
  REQUIRE(Process({example_in(scratch)}).wait(Progress()).succeeded());
  return scratch.path("points.npy");
}

std::string output_of(const Driver& driver) {
  return driver.find<QPlainTextEdit>("program-output").toPlainText().toStdString();
}

TEST_CASE("a program takes an iteration for each press, and B runs it to its first wrong step") {
  const Scratch scratch;
  const std::string data = written_data(scratch);
  // The mistake is planted from the fifth iteration on.
  const std::string program = scratch.write("late.py", fmt::format(R"(import sys
sys.path.insert(0, "{}")
import example_em
right, calls = example_em.e_step, []
def e_step(*arguments):
    calls.append(1)
    return right(*arguments[:-1], 0.5 if len(calls) < 5 else 1.0)
example_em.e_step = e_step
example_em.main()
)",
                                                                   KSTEP_TRACE_FOLDER));
  const Words command = {"--", "env", "-C", scratch.folder(), KSTEP_TEST_PYTHON, "-B", program};
  auto driver = std::make_unique<Driver>(join_words({data, "--watch", join_words(command)}));
  const Watch& watch = driver->workspace().watch();
  CHECK(driver->player().step()->phase == Phase::start);
  CHECK(output_of(*driver).empty());
  const Image start = driver->canvas_image();

  driver->press(Qt::Key_Right);
  CHECK(driver->player().step()->updates == 1);
  CHECK(driver->canvas_image() != start);
  driver->press(Qt::Key_Right);
  CHECK(driver->player().step()->updates == 2);
  CHECK(split(output_of(*driver), '\n').size() == 2);
  CHECK(driver->text("verdict") == "Every step so far is right");

  driver->press(Qt::Key_B);
  CHECK(driver->player().step()->updates == 5);
  CHECK(split(output_of(*driver), '\n').size() == 5);
  CHECK_THAT(driver->text("verdict"), Contains("Iteration 5"));
  driver->click("copy-debugger");
  const std::string copied = QApplication::clipboard()->text().toStdString();
  CHECK_THAT(watch.status(), Contains(copied));
  const int process_id = std::stoi(split(copied, ' ').back());
  CHECK(std::filesystem::read_symlink(fmt::format("/proc/{}/cwd", process_id)) ==
        std::filesystem::canonical(scratch.folder()));

  CHECK(driver->window().close());  // with no question about saving
  driver.reset();
  CHECK(kill(process_id, 0) != 0);
}

TEST_CASE("a program is started from the menu, run to its end, and started again") {
  const Scratch scratch;
  Driver driver(written_data(scratch));
  for (QAction* action : driver.window().findChildren<QAction*>()) {
    if (action->text().startsWith("&Watch a program")) action->trigger();
  }
  auto& dialog = driver.find<QInputDialog>("program-dialog");
  dialog.setTextValue(qt(join_words(example_in(scratch))));
  dialog.accept();
  driver.settle();
  driver.press(Qt::Key_End);
  CHECK(driver.workspace().watch().status() == "The program exited with status 0 after iteration 30.");
  CHECK_THAT(driver.text("verdict"), Contains("Every step is right"));

  driver.click("restart-program");
  CHECK(driver.document().runs().size() == 2);
  CHECK(driver.player().cursor() == 0);
  CHECK(output_of(driver).empty());
  driver.click("end-program");
  CHECK(driver.workspace().watch().status() == "The program was ended at its start.");
}

}  // namespace
}  // namespace kstep::test
