// A whole lecture in the real presenter, by keys and mouse alone. What it has done is read from the files
// that its keys save, and a twin of its canvas says where things are on the screen.
#include <filesystem>

#include "engine/analysis/classes.h"
#include "engine/analysis/step_words.h"
#include "tests/app/screen.h"
#include "tests/support/catch.h"
#include "tests/support/pixels.h"
#include "tests/support/rig.h"

namespace kstep::test {
namespace {

namespace fs = std::filesystem;

class Lectern {
 public:
  explicit Lectern(const std::string& arguments, Size size = {1280, 720}) : twin(size.width, size.height) {
    run_shell(scratch,
              fmt::format("XDG_STATE_HOME=$PWD kstep present --size {}x{} {} >log 2>&1 & echo $! >pid",
                          size.width, size.height, arguments));
    // The window of the test before may not have closed yet, and a search fails if it closes meanwhile.
    window_ = trim(run_shell(scratch,
                             "for try in 1 2 3; do timeout 100 xdotool search --sync --onlyvisible --all "
                             "--pid $(cat pid) --name '^kstep$' && break; done")
                       .out);
    send("windowfocus --sync " + window_);
    until([] { return true; });
  }
  ~Lectern() { run_shell(scratch, "kill $(cat pid)"); }

  void send(const std::string& events) const {
    const Ran ran = run_shell(scratch, "xdotool " + events);
    INFO(events << ": " << ran.err << scratch.read("log"));
    REQUIRE(ran.status == 0);
  }
  void press(const std::string& keys) const { send("key --delay 60 " + keys); }
  std::string move_to(Vec2 px) const {
    return fmt::format("mousemove --window {} {:.0f} {:.0f} sleep 0.05 ", window_, px.x, px.y);
  }
  Vec2 px_at(double x, double y) const {
    return px_of(twin.canvas.camera(), *workspace().view().main_pane().plane, x, y);
  }
  void click(Vec2 px) const { send(move_to(px) + "click 1"); }
  void drag(Vec2 from, Vec2 to) const {
    send(move_to(from) + "mousedown 1 " + move_to((from + to) * 0.5) + move_to(to) + "mouseup 1");
  }

  void choose(const char* menu, const char* item) {
    for (const char* name : {"Menu", menu, item}) {
      twin.canvas.move_pointer({1, 1});
      twin.give("");
      const Vec2 px = twin.canvas.button(name).value().middle();
      click(px);
      twin.canvas.move_pointer(px);
      for (const bool down : {true, false}) twin.canvas.set_button(down);
      twin.give("");
    }
  }

  // Presses a key that writes a file, until one is written, and returns its path.
  std::string written_by(const std::string& key, const std::string& stem) const {
    for (const std::string& old : files_named(stem)) fs::remove(old);
    for (int tries = 0; tries < 6000 && files_named(stem).empty(); ++tries) {
      if (tries % (stem == "workspace" ? 50 : 6000) == 0) press(key);
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
    }
    INFO(key << ": " << scratch.read("log"));
    REQUIRE(files_named(stem).size() == 1);
    // An export ends a frame after its file appears, and another is refused until then. Saving takes that
    // long.
    if (stem != "workspace") written_by("ctrl+s", "workspace");
    return files_named(stem)[0];
  }
  std::string figure() const {
    return scratch.read(fs::path(written_by("ctrl+e", "figure")).filename().string());
  }

  // Exports figures until one has all these words, and returns it.
  std::string figure_with(const std::vector<std::string>& words) const {
    for (int tries = 0; tries < 200; ++tries) {
      std::string svg = figure();
      if (std::ranges::all_of(words,
                              [&](const std::string& each) { return svg.find(each) != std::string::npos; }))
        return svg;
    }
    throw std::runtime_error("no figure had the words " + listed(words));
  }

  // Saves the workspace and has the twin open it, until the condition holds there.
  void until(const std::function<bool()>& condition, int line = __builtin_LINE()) {
    for (int tries = 0; tries < 100; ++tries) {
      twin.give("open " + written_by("ctrl+s", "workspace"));
      if (condition()) return;
    }
    FAIL("the presenter never met the condition of line " << line << ": it is at " << step_title(step())
                                                          << " of " << player().run().description);
  }

  const Workspace& workspace() const { return twin.app.workspace; }
  const Player& player() const { return twin.app.player(); }
  const Step& step() const { return twin.app.step(); }
  double agreement() const {
    Progress progress;
    const Job& job = *workspace().job();
    return adjusted_rand_index(read_classes(job.data(), 2, progress).of_points,
                               job.device().make_backend()->label(*step().model).clusters);
  }

  const Scratch scratch;
  Screen twin;

 private:
  std::vector<std::string> files_named(const std::string& stem) const {
    std::vector<std::string> found;
    for (const fs::directory_entry& entry : fs::directory_iterator(scratch.folder())) {
      if (entry.path().filename().string().starts_with("kstep-" + stem) &&
          entry.path().extension() != ".part")
        found.push_back(entry.path());
    }
    return found;
  }

  std::string window_;
};

TEST_CASE_METHOD(Scratch, "the presenter fills a monitor, and names those that there are") {
  write("script.txt", "screenshot a.png\nquit\n");
  REQUIRE(run_shell(*this, "kstep present --monitor 1 --script script.txt").status == 0);
  CHECK(image_of_png(read("a.png")).width == 2560);
  CHECK(run_shell(*this, "kstep present --monitor from-left:2 --script script.txt").status == 0);
  CHECK_THAT(run_shell(*this, "kstep present --monitor 7").err, Contains("no monitor '7'. Choose from: 1 ("));
}

TEST_CASE("a clicker alone goes from the gallery into a lesson, and through it") {
  Lectern l("lesson:");
  l.press("Prior Next");
  l.until([&] { return l.workspace().job()->data().n() == 81; });
  l.press("Next Next Next Prior");
  l.figure_with({"Page 3 of 6"});
  l.until([&] { return l.step().settings->reg == 0.25; });

  // Its button that blanks the screen neither runs nor switches runs, and the next key only brings the page
  // back.
  const size_t run = l.player().run().number;
  l.press("period Next b Prior");
  CHECK_THAT(l.figure(), Contains("Page 3 of 6"));
  l.until([] { return true; });
  CHECK(l.player().run().number == run);
}

TEST_CASE("the presenter finishes a clip before it quits") {
  const Lectern l("blobs:n=20,k=1");
  l.press("ctrl+shift+e ctrl+q");
  CHECK(run_shell(l.scratch,
                  "while xdotool search --name '^kstep$' >/dev/null; do sleep 0.1; done; "
                  "ffprobe -v error kstep-clip-1.mp4")
            .status == 0);
}

TEST_CASE("the lecture on EM can be given at 1024 × 768 and handed out, by keys alone") {
  Lectern l("blobs:n=20,k=1", {1024, 768});
  int page = 0;
  const auto turn_to = [&](int wanted, const std::string& last_words) {
    for (; page < wanted; ++page) l.press("Next");
    return l.figure_with({fmt::format("Page {} of 22", page), last_words});
  };
  l.press("F2");
  turn_to(2, "Assign: 272 points");
  CHECK_THAT(turn_to(5, ">half-step<"), Contains(">inertia<") && Contains("k-means converged"));
  CHECK_THAT(turn_to(7, ">10 colours<"), Contains(">Original<") && Contains("<image"));
  CHECK_THAT(turn_to(9, "−276.360"), Contains(">density<") && Contains(">responsibility<"));
  CHECK_THAT(turn_to(12, "EM iteration 1"), Contains("Ellipses at 1σ") && Contains("(standardised)"));
  turn_to(15, "EM converged");
  turn_to(16, ">lower bound<");  // the panels are to show the points all the same

  const std::string pdf = l.written_by("ctrl+p", "steps");
  CHECK_THAT(
      run_shell(l.scratch, "pdftotext " + pdf + " -").out,
      Contains("(a)") && Contains("(f)") && !Contains("(g)") && Contains("M-step") && Contains("waiting"));

  CHECK_THAT(turn_to(17, ">KL gap<"), !Contains("KL = 0<"));
  CHECK_THAT(turn_to(18, ">old bound<"), Contains("KL = 0<"));
  turn_to(20, "has shrunk onto");
  turn_to(21, "k = 2: 832");
  turn_to(22, "0.36");

  const fs::path handout = l.written_by("ctrl+h", "page");
  CHECK(fs::file_size(handout) < 2000000);
  CHECK_THAT(l.scratch.read(handout.filename().string()), Contains("<title>A lecture on EM"));
}

TEST_CASE("a lecture can be given from end to end") {
  Lectern l("blobs:n=300,k=3");
  const auto at_end = [&] { return l.step().is_last(); };
  REQUIRE((l.workspace().job()->data().n() == 300 && !l.step().labelling));

  // Click three centres in. Page Down assigns, Page Down moves.
  l.press("shift+c");
  for (const Vec2 place : {Vec2{-7, 2}, Vec2{-7, -3}, Vec2{3, 0}}) l.click(l.px_at(place.x, place.y));
  l.until([&] { return l.step().model->k() == 3 && !l.step().edit.empty(); });
  CHECK_THAT(l.twin.app.means(),
             Catch::Matchers::Approx(std::vector<double>{-7, 2, -7, -3, 3, 0}).margin(0.05));
  l.press("Next Next");
  l.until([&] { return l.step().phase == Phase::update; });

  // Why is that one blue?
  const std::vector<double> asked =
      to_file_units({2, l.workspace().job()->data().exact_point(11)}, l.workspace().job()->data()).means;
  l.click(l.px_at(asked[0], asked[1]));
  l.until([&] { return l.workspace().view().probe.has_value(); });
  CHECK_THAT(l.figure(), Contains("Row 11") && Contains("nearest"));

  // A bad start sticks. Drag one centre, and show both outcomes side by side.
  l.send(l.move_to({5, 5}) + "sleep 0.2 key Escape End");
  l.until(at_end);
  CHECK(l.agreement() < 0.6);
  l.drag(l.px_at(l.twin.app.means()[2], l.twin.app.means()[3]), l.px_at(3, 5));
  l.until([&] { return !at_end(); });
  l.press("End x");
  l.until([&] { return at_end() && l.player().compared() != nullptr; });
  CHECK((l.agreement() == 1 && l.workspace().inspector().comparison()->disagreeing > 100));

  // k-means++, with the points shaded by their chance.
  l.press("x p Next");
  l.until([&] { return l.player().cursor() == 0; });
  CHECK_THAT(l.figure(), Contains("2 centroids picked") && Contains("Chance to be picked next"));

  // Stretched blobs defeat k-means. Go on with EM from the same centres, and try each kind of covariance.
  l.choose("Data", "Stretched blobs");
  l.until([&] { return l.workspace().job()->data().table().name == "stretched"; });
  l.press("End");
  l.until(at_end);
  CHECK(l.agreement() < 0.4);
  l.press("shift+e End");
  l.until([&] { return at_end() && l.step().stage == Stage::em; });
  CHECK(l.agreement() > 0.95);
  for (const auto& key : {std::pair{"9", CovarianceKind::tied},
                          {"7", CovarianceKind::diag},
                          {"8", CovarianceKind::spherical},
                          {"6", CovarianceKind::full}}) {
    l.press(std::string(key.first) + " End");
    l.until([&] { return at_end() && l.step().settings->covariance == key.second; });
  }
  CHECK_THAT(l.figure(), Contains("Full covariance"));

  // Paint an outlier, give it a component, and turn regularisation off: it collapses, and the run pauses and
  // says why.
  l.press("shift+d");
  l.click(l.px_at(9, -5));
  l.until([&] { return l.workspace().job()->data().n() == 301; });
  l.send("key Escape sleep 0.4 click --repeat 2 --delay 60 1");
  l.until([&] { return l.step().model->k() == 4; });
  l.press("0 bracketright bracketright");
  l.until([&] { return l.step().settings->reg == 0 && l.step().is_assignment(); });
  l.press("space");
  l.until([&] { return l.step().has(EventKind::collapsed, 3); });
  CHECK_THAT(l.figure(), Contains("Paused: component 3 has") && Contains("regularisation"));

  // Export a clip, and share the file.
  CHECK(run_shell(l.scratch, "ffprobe -v error " + l.written_by("ctrl+shift+e", "clip")).status == 0);
  CHECK(run_shell(l.scratch, "kstep render -o shared.png " + l.written_by("ctrl+s", "workspace")).status ==
        0);
}

}  // namespace
}  // namespace kstep::test
