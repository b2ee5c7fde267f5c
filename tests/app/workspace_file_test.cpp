// The .kstep file, and kstep fit --break and --save.
#include <malloc.h>

#include <filesystem>

#include "tests/app/headless_workspace.h"
#include "tests/support/cases.h"
#include "tests/support/catch.h"
#include "tests/support/rig.h"

namespace kstep::test {
namespace {

namespace fs = std::filesystem;

// Too many values to embed.
std::string large_table(int last_value) {
  std::string text = "x,y,z\n";
  for (int i = 0; i < 70000; ++i) text += std::to_string(i % 251) + "," + std::to_string(i % 127) + ",1\n";
  return text + "0,0," + std::to_string(last_value) + "\n";
}

TEST_CASE(
    "a workspace opens with every run, the breakpoints and the view, on another back end and without its "
    "files") {
  const Scratch scratch;
  HeadlessWorkspace saved;
  saved.play("open " + scratch.write("data.csv", kPairs + "4,,a\n3,7,c\n") + " --backend cpu --init " +
             scratch.write("start.csv", "0,0\n0,2\n10,2\n") +
             "; set --scale standard; goto end; set --scale none --model gmm --reg 0.1; step 2; delete 0; "
             "freeze 2; goto end; shape 1 2 1 3; step 3"
             "; compare 3; break changed:2; break row:7; truth name; zoom 3 1 1; hide 1; probe 7; show "
             "contours; theme light; speed max; back; save " +
             scratch.path("w.kstep"));
  CHECK_FALSE(saved.workspace.document().unsaved());
  fs::remove(scratch.path("data.csv"));
  fs::remove(scratch.path("start.csv"));

  HeadlessWorkspace opened;
  opened.play("open " + scratch.path("w.kstep") + " --backend reference");
  CHECK(opened.workspace.job()->device().kind == BackendKind::reference);
  CHECK(contents_of(opened.document()) == contents_of(saved.document()));
  CHECK((opened.player().cursor() == saved.player().cursor() &&
         opened.player().compared()->run()->number == 3));
  CHECK(opened.document().breakpoints() == saved.document().breakpoints());
  const auto parts = [](const View& v) {
    return std::tie(v.main_pane().camera.offset, v.main_pane().camera.zoom, v.theme, v.layers, v.colouring,
                    v.truth, *v.classes, v.hidden, v.selected, v.probe);
  };
  CHECK((parts(opened.workspace.view()) == parts(saved.workspace.view())));
  CHECK(std::isinf(opened.player().speed()));
  CHECK_FALSE(opened.workspace.document().unsaved());
  opened.play("set --reg 0.2; goto end; reseed; goto end");
  CHECK(opened.workspace.document().unsaved());
}

TEST_CASE("large data is found by a relative path, and only if it is the same") {
  const Scratch scratch;
  fs::create_directories(scratch.path("a/data"));
  HeadlessWorkspace app;
  app.play("open " + scratch.write("a/data/large.csv", large_table(1)) + " --columns x,y; step 3; save " +
           scratch.path("a/w.kstep"));
  CHECK(fs::file_size(scratch.path("a/w.kstep")) < 5000);
  fs::rename(scratch.path("a"), scratch.path("b"));
  const std::string open = "open " + scratch.path("b/w.kstep");
  app.play(open);

  fs::rename(scratch.path("b/data/large.csv"), scratch.path("moved.csv"));
  app.run({open});
  CHECK_THAT(app.problem(), Contains("large.csv") && Contains("is not there"));
  scratch.write("b/data/large.csv", large_table(2));
  app.run({open});
  CHECK_THAT(app.problem(), Contains("column 'z' differs"));
  CHECK(app.workspace.notifications().problem_as<DataNotFound>().value().workspace_path ==
        scratch.path("b/w.kstep"));
  app.play(open + " --data " + scratch.path("moved.csv") + "; save; " + open);
  CHECK(app.player().cursor() == 3);
}

TEST_CASE("large data that has no file any more stays in the workspace through every save") {
  const Scratch scratch;
  scratch.write("large.csv", large_table(1));
  const std::string fit = " --columns x,y -k 2 --max-iter 1 --backend cpu --save w.kstep";
  const std::string saving =
      GENERATE_COPY("mkfifo pipe; cat large.csv >pipe & kstep fit pipe" + fit + " && rm pipe",
                    "cat large.csv | kstep fit /dev/stdin" + fit, "kstep fit large.csv" + fit);
  REQUIRE(run_shell(scratch, saving).status == 0);
  HeadlessWorkspace app;
  app.play("open " + scratch.path("w.kstep"));
  const std::string contents = contents_of(app.document());
  fs::remove(scratch.path("large.csv"));
  app.play("save; open " + scratch.path("w.kstep"));
  CHECK(contents_of(app.document()) == contents);
}

TEST_CASE("a damaged or newer file gets a message, and it and the open work are left as they were") {
  const Scratch scratch;
  HeadlessWorkspace app;
  app.play("open sample:iris --model gmm; goto end; save " + scratch.path("w.kstep"));
  const StepPtr step = app.player().step();
  const auto refused = [&](const std::string& bytes, const std::string& words) {
    app.run({"open " + scratch.write("bad.kstep", bytes)});
    CHECK_THAT(app.problem(), Contains(words));
    CHECK((scratch.read("bad.kstep") == bytes && app.player().step() == step));
  };
  const std::string whole = scratch.read("w.kstep");
  for (size_t at = 20; at < whole.size(); at += whole.size() / 23) {
    refused(whole.substr(0, at), "damaged");
    refused(whole.substr(0, at) + static_cast<char>(whole[at] ^ 4) + whole.substr(at + 1), "damaged");
  }
  refused(whole.substr(0, whole.size() - 1), "damaged");
  refused("", "not a kstep workspace");
  const auto edited = [&](const std::string& script) {
    return run_shell(scratch, "zcat < w.kstep | sed -E '" + script + "'").out;
  };
  refused(edited(R"(1s/"version":1/"version":3/)"), "newer kstep");
  refused(edited("$d"), "cut short");
  refused(edited(R"(s/"covariances":\[/&-/)"), "covariance");
  refused(edited(R"(s/"sizes":\[/&1,/)"), "lacks");
  refused(edited(R"(s/"cursor":/&9/)"), "cursor");
  refused(edited(R"(s/"cursor":[0-9]+/"cursor":1e308/)"), "not a whole number");
  refused(edited(R"(s/"sizes":\[[0-9]+/&.5/)"), "not a whole number");
  refused(edited(R"(s/"sizes":\[/&-/)"), "out of range");
  for (const std::string count : {"2147483647", "4294967297"})
    refused(edited(R"(s/"updates":1\b/"updates":)" + count + "/"), "out of range");
}

TEST_CASE("a save that fails leaves the earlier file whole") {
  const Scratch scratch;
  REQUIRE(run_shell(scratch, "kstep fit sample:faithful -k 2 --save w.kstep").status == 0);
  const std::string earlier = scratch.read("w.kstep");
  const Ran ran = run_shell(
      scratch, "trap '' XFSZ; ulimit -f 16; kstep fit sample:quakes -k 9 --model gmm --save w.kstep");
  CHECK((ran.status == 3 && scratch.read("w.kstep") == earlier));
  CHECK_THAT(run_shell(scratch, "ls").out, !Contains(".part"));
}

// The fixture is never to be written again: it stands for what users have saved.
TEST_CASE("a workspace of version 1 opens whole") {
  HeadlessWorkspace app;
  app.play("open " KSTEP_FIXTURES "/0.1.0/compared.kstep");
  REQUIRE(app.document().runs().size() == 3);
  CHECK(app.document().runs()[0]->steps().back()->objective == 68);
  CHECK((app.player().run().number == 2 && app.player().compared()->run()->number == 1 &&
         app.step().objective == 6));
  CHECK(app.means() == std::vector<double>{0, 1, 10, 9, 10, 1});
  CHECK(app.document().breakpoints().back().text() == "row:4");
  CHECK((app.workspace.view().probe == 4U && app.workspace.view().truth == 2U));
  app.play("switch 3; goto end");
  CHECK((app.step().model->frozen(0) && app.step().model->id(1) == 2));
  CHECK(app.step().model->weights[0] == Approx(1.0 / 3));
}

TEST_CASE("fit stops at the first breakpoint, says why, and can save the place") {
  const Scratch scratch;
  scratch.write("heap.csv", grid_and_heap());
  const std::string fit = "kstep fit heap.csv --model gmm --init rows:0,25 --break empty ";
  const Ran ran = run_shell(scratch, fit + "--break collapse --json --save w.kstep");
  CHECK_THAT(
      ran.out,
      Contains(R"("stop_reason": "break")") && Contains(R"("converged": false)") &&
          Contains(
              R"("stage":"em","phase":"start","cluster":1,"message":"component 1 has shrunk onto 4 identical rows at)"));
  CHECK_THAT(run_shell(scratch, fit + "--break iteration:1").out,
             Contains("Breakpoint iteration:1 at k-means iteration 1, update"));
  CHECK_THAT(run_shell(scratch, fit).err, Contains("No breakpoint was hit"));
  CHECK(run_shell(scratch, fit + "--break soon").status == 2);
  CHECK(run_shell(scratch, "kstep render w.kstep -o w.png").status == 0);
  HeadlessWorkspace app;
  app.play("open " + scratch.path("w.kstep"));
  CHECK((app.step().has(EventKind::collapsed, 1) && app.step().phase == Phase::start));
}

TEST_CASE("ten thousand half-steps take far less than 100 MB, whatever the number of rows") {
  const auto in_use = [] { return static_cast<double>(mallinfo2().uordblks + mallinfo2().hblkhd); };
  HeadlessWorkspace app;
  app.play("open blobs:n=1000,k=16 --model gmm --stop never --max-iter 5000; step");
  const double before = in_use();
  app.play("seek 10000");
  REQUIRE(app.player().cursor() == 10000);
  CHECK(in_use() - before < 25e6);
}

TEST_CASE("a workspace finds data whose path is not UTF-8") {
  const Scratch scratch;
  const Ran ran = run_shell(scratch,
                            "kstep fit blobs:n=100001 --max-iter 0 --scaled-out Gr\xF6n.npy && "
                            "kstep fit Gr\xF6n.npy -k 2 --save a.kstep");
  REQUIRE(ran.status == 0);
  Progress progress;
  const Snapshot snapshot = read_workspace(scratch.path("a.kstep"), {}, progress);
  CHECK(snapshot.selection.run->job->options.source.location == scratch.path("Gr\xF6n.npy"));
}

}  // namespace
}  // namespace kstep::test
