// Seeded random commands, given without waiting. It is a program of its own so that it can also be built
// under ThreadSanitizer, for which it keeps to one thread in each pass: oneTBB gives false alarms.
#include <fmt/format.h>

#include <map>

#include "tests/app/headless_workspace.h"
#include "tests/support/catch.h"
#include "tests/support/scratch.h"

namespace kstep::test {
namespace {

// Each {} takes a small number.
const std::vector<std::string> kCommands = {"step {}",
                                            "step {}",
                                            "step {}",
                                            "back {}",
                                            "seek 1{}",
                                            "goto end",
                                            "goto {}",
                                            "play",
                                            "pause",
                                            "run",
                                            "run back",
                                            "more {}1",
                                            "cancel",
                                            "cancel",
                                            "dismiss",
                                            "move {} {} {}",
                                            "draft move {} {} {}",
                                            "add",
                                            "add {} {}",
                                            "delete {}",
                                            "split {}",
                                            "freeze {}",
                                            "shape {} 1{} {} 1{}",
                                            "undo",
                                            "undo",
                                            "redo",
                                            "set --model gmm",
                                            "set --model gmm",
                                            "set --model kmeans",
                                            "set --covariance diag",
                                            "set --covariance tied",
                                            "set --covariance full",
                                            "set --reg {}",
                                            "set --stop shift:0.{}",
                                            "set --empty farthest",
                                            "set --scale standard",
                                            "set --scale none",
                                            "set -k 1{}",
                                            "set --restarts {}",
                                            "reseed",
                                            "switch next",
                                            "compare",
                                            "drop",
                                            "break changed:1{}",
                                            "break row:{}",
                                            "break close:0.{}",
                                            "break empty toggle",
                                            "select {}",
                                            "rows",
                                            "solo",
                                            "hide",
                                            "probe {}",
                                            "pick {} {} 9 9",
                                            "hover {} {} 9 9",
                                            "colour distance",
                                            "colour responsibility",
                                            "truth truth",
                                            "event {}",
                                            "dot {} {}",
                                            "erase 1 1 {} {}",
                                            "tool place",
                                            "place {} {}",
                                            "picks",
                                            "save FILE",
                                            "save FILE",
                                            "open FILE"};

std::string random_command(const Random& random, const std::string& file) {
  std::string line = kCommands[random.below(0, kCommands.size())];
  for (uint64_t draw = 1; line.find("{}") != std::string::npos; ++draw)
    line.replace(line.find("{}"), 2, std::to_string(random.below(draw, 5)));
  return line.ends_with("FILE") ? line.substr(0, 5) + file : line;
}

// What a frame does, less the drawing.
void run_frame(HeadlessWorkspace& app) {
  Workspace& workspace = app.workspace;
  workspace.tick(app.now_s += 0.3);
  const RenderedStep rendered{workspace.job()->dataset, workspace.shown_step(), app.player().cursor(),
                              nullptr, workspace.view().colouring};
  workspace.rasterizer(0).ask(rendered, request_for(rendered, app.player().steps(), nullptr, workspace.view(),
                                                    {workspace.view().plane, {-4, -4}, {4, 4}, 32, 32}));
}

TEST_CASE("no sequence of commands changes an old step, and whatever it leaves can be saved and opened") {
  const uint64_t seed = GENERATE(range(0, 12));
  const Scratch scratch;
  const std::string file = scratch.path("w.kstep");
  HeadlessWorkspace app;
  app.workspace.save_manager().start_autosaves({scratch.path("state")});
  app.play(fmt::format(
      "open blobs:n=120,k=4,d={},seed={} --max-iter 12 --backend reference --threads 1; speed max; save {}",
      1 + seed % 3, seed, file));
  std::map<StepPtr, std::string> seen;
  std::map<RunPtr, std::vector<StepPtr>> paths;
  std::string log;
  for (uint64_t turn = 0; turn < 250; ++turn) {
    const Random random = Random(seed).branch(turn);
    const std::string line = random_command(random, file);
    log += line + "; ";
    app.workspace.execute(parse_command(line));
    run_frame(app);
    if (random.below(100, 3) > 0) app.run({});
    INFO(log << app.problem());
    REQUIRE(app.workspace.problem().value_or(Problem{"", 2}).exit_status == 2);
    REQUIRE_THAT(app.problem(), !Contains("damaged"));
    for (const RunPtr& run : app.player().runs()) {
      std::vector<StepPtr>& path = paths[run];
      REQUIRE(
          (path.size() <= run->steps().size() && std::equal(path.begin(), path.end(), run->steps().begin())));
      for (size_t at = path.size(); at < run->steps().size(); ++at)
        seen.emplace(run->steps()[at], contents_of(*run->steps()[at]));
      path = run->steps();
    }
  }
  CHECK(seen.size() > 50);
  for (const auto& [step, contents] : seen) REQUIRE(contents_of(*step) == contents);

  app.run({"cancel"});
  app.play("compare off; save " + file);
  const std::string saved = contents_of(app.player());
  app.play("open " + file);
  CHECK(contents_of(app.player()) == saved);
}

}  // namespace
}  // namespace kstep::test
