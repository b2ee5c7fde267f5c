// Seeded random commands, given without waiting. It is a program of its own so that it can also be built
// under ThreadSanitizer, for which it keeps to one thread in each pass: oneTBB gives false alarms.
#include <fmt/format.h>

#include <map>
#include <set>

#include "app/commands/parser.h"
#include "tests/app/screen.h"
#include "tests/support/catch.h"
#include "tests/support/scratch.h"

namespace kstep::test {
namespace {

// Each # takes a small number, and each @ a folder. A line that is repeated is drawn more often. --threads is
// left out, since it would start oneTBB.
const std::vector<std::string> kLines = split(
    "step #;step #;step #;step #;back #;seek 1#;goto end;goto end;goto #;goto em:#;play;play #;pause;run;run "
    "back;"
    "speed max;speed faster;event #;more #1;cancel;dismiss;dismiss;say #;answer yes;answer yes;answer no;"
    "move # # #;draft move # # #;draft shape # 1 0 1;draft;add;add # #;delete #;split #;freeze #;shape # 1# "
    "# 1#;"
    "merge;merge # #;tool merge;finding 1;finding next;finding none;remedy;remedy slow;refine;set --refine;"
    "set --refine=off;sweep 1..2 all;nudge # #;widen 1.#;undo;undo;redo;tool place;place # #;picks;"
    "set --model gmm;set --model gmm;set --model kmeans;set --covariance diag;set --covariance tied;"
    "set --covariance full;set --reg #;set --stop shift:0.#;set --empty farthest;set --scale standard;"
    "set --scale none;set -k 1#;set --restarts #;set --missing 9#;reseed;switch "
    "next;compare;compare;drop;sweep 2..3;"
    "chart sweep toggle;chart bic;chart objective;"
    "set --circles auto;set --circles 1#;set --circles off;colour blend;show one-sigma toggle;"
    "show standard-units toggle;set --columns 0;set --columns=;"
    "break changed:1#;break row:#;break close:0.#;break empty toggle;break none;watch;"
    "name # Hits;name selected '';"
    "select #;select next;select none;rows;solo;hide;hide none;probe #;pick # # 9 9;hover # # 9 9;hover;"
    "colour distance;colour responsibility;colour truth toggle;truth truth;truth;"
    "axes pca;axes 1 0;zoom 1.# # #;pan # #;look # #;fit;aspect stretch;theme toggle;show contours toggle;"
    "follow rows;follow profile;follow classes toggle;fetch # 9 0 9;sort # descending;sort cluster;sort "
    "distance;"
    "search #;search 0>#;search;only-selected toggle;select-listed # 9;copy-rows;distribution #;"
    "axes pca 2 3;axes separating;axes 0 truth;matrix toggle;matrix 0 1 truth;pane 2;colour column 0;tool "
    "lasso;"
    "selection rows # 1#..5#;selection add where 0>#;selection cluster;selection add lasso -9 -9 9 -9 # 9;"
    "selection subtract box # # 9 9;selection all;selection invert;"
    "refit selected;refit unselected;refit cluster #;refit all;"
    "tool spray;sheet;dot # #;spray 9 # # 1 1;erase 1 1 # #;"
    "save @/w.kstep;save @/w.kstep;save;open @/w.kstep;open @/w.kstep --copy;open "
    "@/own.lesson;next;previous;page 2;"
    "leave;recover;recover later;trace @/trace.jsonl;export labels @/labels.csv;export model @/model.json;"
    "watch @/trace.jsonl;watch @/trace.jsonl -- true;watch -- echo #;program restart;program end;"
    "set --where 0>#;set --where=;set --transform *=sqrt;set --transform=;set --scale robust;set --unit-rows;"
    "set --unit-rows=off;export table @/table.csv;export table @/table.csv --selected;"
    "export scaled @/scaled.npy;export workspace @/copy.kstep;export fixture @/fixture#;"
    "export run @/run#;open @/small.png -k 1# --backend reference --threads 1;"
    "show original toggle;export image @/image.png;"
    "render @/figure.pdf --size 9x6cm;"
    "screenshot @/screen.png;render @/figure.svg --steps 0..#;copy;wait 0;stats;quit",
    ';');

std::string filled_in(std::string line, const Random& random, const std::string& folder) {
  for (uint64_t draw = 1; line.find('#') != std::string::npos; ++draw)
    line.replace(line.find('#'), 1, std::to_string(random.below(draw, 5)));
  if (const size_t at = line.find('@'); at != std::string::npos) line.replace(at, 1, folder);
  return line;
}

TEST_CASE("the random lines hold every command, by its name and by its type") {
  std::set<std::string> names;
  std::map<size_t, std::set<size_t>> types;  // by group
  for (const std::string& line : kLines) {
    const Words words = split_words(filled_in(line, Random(0), "."));
    names.insert(words[0]);
    const Command command = parse_command(words);
    std::visit([&](const auto& group) { types[command.index()].insert(group.index()); }, command);
  }
  for (const std::string& name : command_names()) CHECK(names.contains(name));
  CHECK(types.size() == std::variant_size_v<Command>);
  for (const std::string& line : kLines) {
    const Command command = parse_command(split_words(filled_in(line, Random(0), ".")));
    INFO("the group of " << line);
    std::visit([&]<typename Group>(
                   const Group&) { CHECK(types[command.index()].size() == std::variant_size_v<Group>); },
               command);
  }
}

// Opens data, and writes the files that the lines name.
void prepare(HeadlessWorkspace& app, const Scratch& scratch, uint64_t seed) {
  const size_t d = 1 + seed % 3;
  const std::string open =
      fmt::format("open blobs:n=120,k=4,d={},seed={} --max-iter 12 --backend reference --threads 1", d, seed);
  scratch.write("own.lesson", "# Own\n---\nOne\n> " + open + "\n> step\n---\nTwo\n> split 0\n> goto end\n");
  const auto record = [&](int value) {
    return fmt::format("{{\"means\": [{}, {}]}}\n", std::vector<int>(d, 0), std::vector<int>(d, value));
  };
  scratch.write("trace.jsonl", record(3) + record(4));
  Image small{12, 10};  // a photograph would make every later fit slow
  for (uint64_t i = 0; i < 120; ++i)
    small.pixels.push_back(Colour::hex(static_cast<uint32_t>(Random(seed).below(i, 1 << 24))));
  scratch.write("small.png", png_of(small));
  app.workspace.autosaver().start({scratch.path("state")});
  app.workspace.host().asks_questions = seed % 2 == 0;
  app.play(open + "; speed max; save " + scratch.path("w.kstep"));
}

// Nothing adds to the trace that is followed, so a step past its end would be waited for without end.
bool waits_for_file(const HeadlessWorkspace& app) {
  const Player& player = app.player();
  return !app.workspace.watch().can_restart() && (player.cursor_of(RunRole::open).awaits_steps() ||
                                                  player.cursor_of(RunRole::compared).awaits_steps());
}

// Gives each line once in a random order, and then random ones. It checks that no step changes once it is
// made, and that every failure is the input's fault.
void give_random_commands(HeadlessWorkspace& app, const Scratch& scratch, uint64_t seed, uint64_t turns,
                          const std::function<void()>& frame) {
  std::vector<std::string> order = kLines;
  for (size_t i = 1; i < order.size(); ++i) std::swap(order[i], order[Random(seed).below(i, i + 1)]);
  std::map<StepPtr, std::string> seen;
  std::map<RunPtr, std::vector<StepPtr>> paths;
  std::string log;
  for (uint64_t turn = 0; turn < turns; ++turn) {
    const Random random = Random(seed).branch(turn);
    const std::string line = filled_in(order[turn < order.size() ? turn : random.below(0, order.size())],
                                       random, scratch.folder());
    log += line + "; ";
    app.workspace.execute_text(split_words(line));
    frame();
    const bool waits = random.below(100, 3) > 0;
    while (waits && !app.is_done() && !waits_for_file(app)) {
      app.wait();
      frame();
    }
    INFO(log << app.problem());
    REQUIRE(app.workspace.notifications().problem().value_or(Problem{"", 2}).exit_status == 2);
    REQUIRE_THAT(app.problem(), !Contains("damaged"));
    const size_t panes = app.workspace.view().panes.size();
    REQUIRE(panes == (app.player().compared() != nullptr    ? 2U
                      : app.workspace.view().shows_matrix() ? 3U
                                                            : 1U));
    for (const RunPtr& run : app.document().runs()) {
      std::vector<StepPtr>& path = paths[run];
      REQUIRE(path.size() <= run->steps().size());
      REQUIRE(std::equal(path.begin(), path.end(), run->steps().begin()));
      for (size_t at = path.size(); at < run->steps().size(); ++at)
        seen.emplace(run->steps()[at], contents_of(*run->steps()[at]));
      path = run->steps();
    }
  }
  CHECK(seen.size() > 30);
  for (const auto& [step, contents] : seen) REQUIRE(contents_of(*step) == contents);
}

TEST_CASE("no sequence of commands changes an old step, and whatever it leaves can be saved and opened") {
  const uint64_t seed = GENERATE(range(0, 18));
  const Scratch scratch;
  HeadlessWorkspace app;
  prepare(app, scratch, seed);
  give_random_commands(app, scratch, seed, 400, [&] { app.workspace.update(app.now_s += 0.3); });

  app.run({"cancel", "program end"});
  app.play("compare off; save " + scratch.path("last.kstep"));
  const std::string saved = contents_of(app.document());
  app.play("open " + scratch.path("last.kstep"));
  CHECK(contents_of(app.document()) == saved);
}

TEST_CASE("a canvas draws whatever a sequence of commands leaves, and exports meanwhile") {
  const uint64_t seed = GENERATE(range(100, 103));
  const Scratch scratch;
  Screen screen(320, 240);
  prepare(screen.app, scratch, seed);
  give_random_commands(screen.app, scratch, seed, 200, [&] { screen.draw(); });
}

}  // namespace
}  // namespace kstep::test
