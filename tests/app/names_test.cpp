// Names for clusters: that they follow forks and undo, count as work, and are saved.
#include "tests/app/headless_workspace.h"
#include "tests/support/cases.h"
#include "tests/support/catch.h"
#include "tests/support/rig.h"

namespace kstep::test {
namespace {

struct Named {
  Named() { app.play("open " + scratch.write("pairs.csv", kPairs) + kStuckStart + "; goto end"); }

  const ClusterNames& names() const { return app.player().run().cluster_names; }

  Scratch scratch;
  HeadlessWorkspace app;
};

TEST_CASE_METHOD(Named, "a cluster is named, renamed and unnamed, and each can be undone") {
  app.play("name 2 '  Far right '; select 0; name selected Größe; name 2 Right; name 0 ''");
  CHECK(names() == ClusterNames{{2, "Right"}});
  CHECK(app.document().runs().size() == 1);
  CHECK(app.step().is_last());
  app.play("undo; undo");
  CHECK(names() == ClusterNames{{0, "Größe"}, {2, "Far right"}});
  app.play("name 0 Größe; undo; undo");  // the same name again is no change
  CHECK(names().empty());
  app.play("redo");
  CHECK(names() == ClusterNames{{2, "Far right"}});
}

TEST_CASE_METHOD(Named, "a name that is too long, has two lines, or is for no cluster is refused") {
  const std::string longest = repeated("é", 60);
  app.play("name 1 " + longest);
  for (const std::string& unfit : {longest + "é", std::string("two\nlines")}) {
    app.workspace.execute(cmd::NameCluster{1, unfit});
    CHECK_THAT(app.problem(), Contains("one line of up to 60 characters"));
  }
  app.run({"name 7 Seven"});
  CHECK_THAT(app.problem(), Contains("no cluster 7"));
  CHECK(names() == ClusterNames{{1, longest}});
}

TEST_CASE_METHOD(Named, "forks and painting keep the names, but a new start and a new cluster have none") {
  app.play("name 0 Low; name 2 Right; " +
           std::string(GENERATE("move 1 9 9", "set --model gmm", "refine", "dot 5 5")));
  CHECK(names() == ClusterNames{{0, "Low"}, {2, "Right"}});
  app.play("goto end; delete 2; goto end; add 10 9");
  for (size_t c = 1; c < app.step().model->k(); ++c) CHECK_FALSE(names().contains(app.step().model->id(c)));
  app.play("reseed");
  CHECK(names().empty());
}

TEST_CASE_METHOD(Named, "names are unsaved work, and a workspace that has them is of version 2") {
  const auto head = [&] { return run_shell(scratch, "gzip -dc < w.kstep | head -n 1").out; };
  CHECK_FALSE(app.document().needs_save_prompt());
  app.play("export workspace " + scratch.path("w.kstep"));
  CHECK_THAT(head(), Contains("\"version\":1"));
  app.play("name 1 '\"Upper\" <left>'");
  CHECK(app.document().needs_save_prompt());
  app.play("save " + scratch.path("w.kstep") + " --overwrite");
  CHECK_THAT(head(), Contains("\"version\":2"));

  HeadlessWorkspace again;
  again.play("open " + scratch.path("w.kstep"));
  CHECK(again.player().run().cluster_names == ClusterNames{{1, "\"Upper\" <left>"}});
}

TEST_CASE("a start whose clusters have names is kept when another is made") {
  HeadlessWorkspace app;
  app.play("open sample:iris; name 0 First; reseed");
  CHECK(app.document().runs().size() == 2);
}

}  // namespace
}  // namespace kstep::test
