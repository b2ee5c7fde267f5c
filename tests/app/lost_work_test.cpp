// Nothing that a user made is dropped, cancelled or overwritten without a question or a message, and the
// latest request always wins.
#include <filesystem>

#include "engine/base/parallel.h"
#include "tests/app/headless_workspace.h"
#include "tests/support/cases.h"
#include "tests/support/catch.h"
#include "tests/support/rig.h"

namespace kstep::test {
namespace {

namespace fs = std::filesystem;

// A workspace whose run has been forked by hand.
struct Forked {
  Forked() { app.play("open " + data + kStuckStart + "; goto end; move 1 10 10; goto end"); }

  // Replaces @ with the scratch folder. A generator cannot hold the path, since each of its values has a new
  // folder.
  std::string in_folder(std::string line) const {
    if (const size_t at = line.find('@'); at != std::string::npos) line.replace(at, 1, scratch.folder());
    return line;
  }
  bool asks() const { return app.workspace.notifications().question().has_value(); }

  Scratch scratch;
  std::string data = scratch.write("pairs.csv", kPairs);
  std::string file = scratch.path("w.kstep");
  HeadlessWorkspace app;
};

TEST_CASE_METHOD(Forked, "whatever would replace the runs asks first, and a no leaves all as it was") {
  app.workspace.host().asks_questions = true;
  app.play("export workspace " + file);
  const std::string line = in_folder(GENERATE("set --delimiter comma", "set --header=yes", "open blobs",
                                              "open lesson:em", "open @/w.kstep"));
  const std::string before = contents_of(app.document());
  const FitOptions options = app.workspace.job()->options;
  app.run({line, "step 0"});
  REQUIRE(asks());
  app.play(GENERATE("answer no", "dismiss", "cancel"));
  CHECK_FALSE(asks());
  CHECK(contents_of(app.document()) == before);
  CHECK(app.document().can_undo());
  CHECK((app.workspace.loader().options() == options));
  app.play(line + "; answer yes");
  CHECK_FALSE(app.document().can_undo());
}

TEST_CASE_METHOD(Forked, "a change that keeps the runs, or that fails, asks nothing") {
  app.workspace.host().asks_questions = true;
  app.run({GENERATE("set --scale=standard", "set --columns x", "set --missing -999",
                    "open /nowhere/absent.csv", "set --missing 0 -k 99")});
  CHECK_FALSE(asks());
  CHECK(app.document().runs().size() >= 2);
}

TEST_CASE("a change of scale on data too large to keep twice asks first, and leaves the runs' file alone") {
  const Scratch scratch;
  HeadlessWorkspace app;
  app.workspace.host().asks_questions = true;
  app.play("open blobs:n=1000001 --max-iter 1; move 0 1 1; save " + scratch.path("w.kstep") + "; move 1 1 2");
  app.run({"set --scale=minmax", "step 2"});
  CHECK(app.workspace.job()->data().scale().kind == ScaleKind::none);
  app.play("answer yes");
  CHECK(app.workspace.job()->data().scale().kind == ScaleKind::minmax);
  CHECK(app.player().cursor() == 2);  // what was meant for the new run has waited for the answer
  CHECK(app.document().path().empty());
}

TEST_CASE_METHOD(Forked, "a host that cannot ask sets the work aside, says so, and can bring it back") {
  app.workspace.autosaver().start({scratch.path("state")});
  const std::string before = contents_of(app.document());
  app.play("open blobs");
  CHECK_THAT(app.notice(), Contains("Restore unsaved work"));
  app.play("recover");
  CHECK(contents_of(app.document()) == before);
  CHECK(app.document().needs_save_prompt());
}

TEST_CASE_METHOD(Forked, "a script is not asked, and is told what it dropped") {
  app.workspace.host().asks_questions = true;
  app.workspace.execute(cmd::Open{"blobs"}, CommandSource::script);
  app.run({});
  CHECK(app.document().runs().size() == 1);
  CHECK_THAT(app.notice(), Contains("dropped"));
}

TEST_CASE_METHOD(Forked, "a script that replaces the user's edits sets them aside") {
  app.workspace.autosaver().start({scratch.path("state")});
  const std::string before = contents_of(app.document());
  app.workspace.execute(cmd::Open{"blobs"}, CommandSource::script);
  app.run({});
  app.play("recover");
  CHECK(contents_of(app.document()) == before);
}

TEST_CASE_METHOD(Forked, "render says what its script dropped") {
  scratch.write("drop.txt", "step 2\nsplit 0\nopen blobs\n");
  CHECK_THAT(run_shell(scratch, "kstep render pairs.csv -k 2 --script drop.txt -o a.png").err,
             Contains("dropped"));
}

TEST_CASE("only what cannot be had again in a moment is worth a question") {
  const Scratch scratch;
  const auto [lines, asks] =
      GENERATE(table<std::string, bool>({{"step 3; zoom 2; select 1", false},
                                         {"set -k 4; set --model gmm; goto end", false},
                                         {"set --restarts 3; goto end", false},
                                         {"save FILE; goto end", false},
                                         {"move 0 1 1; save FILE; goto end", false},
                                         {"move 0 1 1", true},
                                         {"goto end; reseed", true},
                                         {"goto end; more", true},
                                         {"dot 1 1", true},
                                         {"save FILE; break empty", true}}));
  std::string script = "open blobs:n=200; " + lines;
  if (const size_t at = script.find("FILE"); at != std::string::npos)
    script.replace(at, 4, scratch.path("w.kstep"));
  HeadlessWorkspace app;
  app.play(script);
  INFO(lines);
  CHECK(app.document().needs_save_prompt() == asks);
}

TEST_CASE_METHOD(Forked, "a save outlasts Esc, other data and a lesson's pages") {
  const std::string saved = contents_of(app.document());
  app.run({"save " + file, GENERATE("dismiss", "open blobs", "open lesson:scale"), "dismiss", "next"});
  HeadlessWorkspace opened;
  opened.play("open " + file);
  CHECK(contents_of(opened.document()) == saved);
}

TEST_CASE_METHOD(Forked, "a save that is given during a load writes the work that is shown") {
  const std::string saved = contents_of(app.document());
  app.run({"open blobs", "save " + file});
  CHECK(app.document().path().empty());
  app.play("open " + file);
  CHECK(contents_of(app.document()) == saved);
}

TEST_CASE_METHOD(Forked, "cancelling a save or an export says so") {
  const auto [line, words] = GENERATE(table<std::string, std::string>(
      {{"save @/w.kstep", "save was cancelled"}, {"export labels @/a.csv", "export was cancelled"}}));
  app.run({in_folder(line), "cancel"});
  CHECK_THAT(app.notice(), Contains(words));
  CHECK(app.workspace.tasks().interruptions() == 1);
  CHECK(app.document().unsaved());
}

TEST_CASE_METHOD(Forked, "a change of options waits for an edit or a stroke, and does not evict it") {
  app.run({GENERATE("split 2", "dot 3 3"), "set --stop shift:0.5"});
  CHECK(app.problem().empty());
  CHECK(app.document().runs().size() == 3);
  CHECK(app.workspace.job()->options.stops.size() == 1);
}

TEST_CASE_METHOD(Forked, "a file that another window has saved is not overwritten unasked") {
  app.play("save " + file);
  HeadlessWorkspace other;
  other.play("open " + file + "; delete 0; save; step; save");
  const std::string theirs = scratch.read("w.kstep");
  app.run({"freeze 1", in_folder(GENERATE("save", "export workspace @/w.kstep"))});
  CHECK(app.workspace.notifications().problem_as<FileChanged>().has_value());
  CHECK(scratch.read("w.kstep") == theirs);
  CHECK(app.document().needs_save_prompt());
  app.play("save --overwrite; step; save");
  CHECK_FALSE(app.document().unsaved());
  other.run({"save"});
  CHECK_THAT(other.problem(), Contains("changed by another window"));
}

TEST_CASE_METHOD(Forked, "no export replaces a file that the work was read from") {
  const std::string trace = scratch.write("trace.txt", R"({"means": [[0, 0], [9, 9]]})"
                                                       "\n"
                                                       R"({"means": [[0, 1], [9, 5]]})"
                                                       "\n");
  app.play("save " + file + "; trace " + trace + "; goto end");
  if (GENERATE(false, true)) app.play("save; open " + file);
  fs::create_symlink(data, scratch.path("link.kstep"));
  const auto [line, role] =
      GENERATE(table<std::string, std::string>({{"export labels @/w.kstep", "open workspace"},
                                                {"export scaled @/trace.txt", "trace"},
                                                {"export model @/trace.txt", "trace"},
                                                {"export labels @/./pairs.csv", "data"},
                                                {"save @/link.kstep", "data"}}));
  app.run({in_folder(line)});
  CHECK_THAT(app.problem(), Contains("is the " + role + " itself"));
}

TEST_CASE("a picture replaces neither the data nor the script") {
  const Scratch scratch;
  scratch.write("data.png", kPairs);
  const std::string line = GENERATE("screenshot data.png", "render data.png", "export labels script.txt");
  scratch.write("script.txt", "goto end\n" + line + "\n");
  const Ran ran = run_shell(scratch, "kstep render data.png --script script.txt -o out.png");
  CHECK(ran.status == 2);
  CHECK_THAT(ran.err, Contains("itself"));
  CHECK(scratch.read("data.png") == kPairs);
}

TEST_CASE("a slow earlier choice does not override a later one") {
  HeadlessWorkspace app;
  app.play("open blobs:n=2000,d=4; step");
  app.run({"axes pca", "axes 2 3"});
  CHECK(app.workspace.view().main_pane().plane->x.column == 2);
  app.run({"truth truth", "truth"});
  CHECK_FALSE(app.workspace.view().truth.has_value());
  CHECK(app.workspace.view().colouring == Colouring::cluster);
  app.run({"truth truth", "colour distance"});
  CHECK(app.workspace.view().classes != nullptr);
  CHECK(app.workspace.view().colouring == Colouring::distance);
  app.run({"pick 1e9 1e9", "select 1"});
  CHECK(app.workspace.view().selected == 1U);
  app.run({"set -k 5", "goto end", "set -k 6"});
  CHECK(app.workspace.job()->k() == 6);
}

TEST_CASE("a breakpoint on a trace's wrong step leaves its diagnosis in the saved workspace") {
  const Scratch scratch;
  HeadlessWorkspace app;
  app.play("open " + scratch.write("five.csv", "x\n0\n2\n3\n10\n11\n") + "; trace " +
           scratch.write("trace.jsonl", "{\"means\": [[0], [2]]}\n{\"means\": [[0], [7]]}\n"));
  const std::string diagnosis = app.player().run().hits.at(2);
  app.play("goto start; break iteration:1; run");
  REQUIRE(app.player().cursor() == 2);
  app.play("save " + scratch.path("w.kstep") + "; open " + scratch.path("w.kstep"));
  CHECK(app.player().run().hits.at(2) == diagnosis);
}

TEST_CASE_METHOD(Forked, "a script recovers an autosave, and one that only looks at it leaves it there") {
  app.workspace.autosaver().start({scratch.path("kstep")});
  REQUIRE(app.workspace.set_aside(CommandSource::user));
  app.run({});
  scratch.write("script.txt", "recover\nexport labels labels.csv\n");
  for (int time = 0; time < 2; ++time) {
    fs::remove(scratch.path("labels.csv"));
    CHECK(
        run_shell(scratch, "XDG_STATE_HOME=$PWD kstep render blobs --script script.txt -o out.png").status ==
        0);
    CHECK(std::ranges::count(scratch.read("labels.csv"), '\n') == 7);
  }
}

TEST_CASE("changes made on a lesson's page can be brought back after it is turned") {
  HeadlessWorkspace app;
  app.play("open lesson:scale; page 2; delete 0");
  const std::string changed = contents_of(app.document());
  app.play(GENERATE("page 1", "page 3"));
  CHECK_THAT(app.notice(), Contains("Ctrl+Z"));
  app.play("undo");
  CHECK(contents_of(app.document()) == changed);
}

TEST_CASE("changes made on a lesson's page can be restored after two turns") {
  const Scratch scratch;
  HeadlessWorkspace app;
  app.workspace.autosaver().start({scratch.path("state")});
  app.play("open lesson:scale; page 2; delete 0");
  const std::string changed = contents_of(app.document());
  app.play("page 3; page 1; recover");
  CHECK(contents_of(app.document()) == changed);
}

TEST_CASE("a change of threads that is refused or undone does not limit the process") {
  limit_threads(0);
  const int all = thread_count();
  HeadlessWorkspace app;
  app.play("open sample:iris");
  app.run({"set --threads 1 -k 151"});
  CHECK_THAT(app.problem(), Contains("150"));
  CHECK(thread_count() == all);
  app.play("set --threads 1");
  CHECK(thread_count() == 1);
  app.play("undo");
  CHECK(thread_count() == all);
}

TEST_CASE_METHOD(Forked, "erasing and painting leave every row its number, also after saving") {
  app.play("truth name; erase 0.5 0.5 0 2; dot 0 1; goto end; save " + file + "; open " + file +
           "; export labels " + scratch.path("labels.csv"));
  CHECK_THAT(scratch.read("labels.csv"), Contains("row,cluster\n0,0\n1,\n2,") && Contains("\n6,0\n"));
  CHECK(app.workspace.job()->data().incomplete_count() == 0);
  CHECK(app.workspace.view().classes->size() == 6);
  app.run({"probe 1"});
  CHECK_THAT(app.problem(), Contains("row 1"));
  app.play("set --columns x; goto end");
  CHECK(app.workspace.job()->data().skipped_rows().ids() == RowIds{1});
}

}  // namespace
}  // namespace kstep::test
