// That nothing lasting covers the plot, and that a figure has its title and its legend.
#include "tests/app/screen.h"
#include "tests/support/cases.h"
#include "tests/support/catch.h"
#include "tests/support/rig.h"

namespace kstep::test {
namespace {

// The texts of an SVG, in order.
std::vector<std::string> texts_of(const std::string& svg) {
  std::vector<std::string> texts;
  for (size_t end = svg.find("</text>"); end != std::string::npos; end = svg.find("</text>", end + 1)) {
    const size_t begin = svg.rfind('>', end) + 1;
    texts.push_back(svg.substr(begin, end - begin));
  }
  return texts;
}

TEST_CASE("whatever stays on screen lies beside the plot or above it") {
  const auto [state, words] = GENERATE(table<std::string, std::string>({
      {"open blobs; goto end", "Inertia"},
      {"open sample:iris --model gmm; goto end; probe 70", "Row 70"},
      {"open sample:iris; show plot off; step; probe 70", "Row 70"},
      {"open sample:iris; step; truth Species", "Adjusted Rand index"},
      {"open blobs; show plot off; step; colour distance", "≥"},
      {"open blobs:n=30; step; select 1; rows", "It holds"},
      {"open blobs; break iteration:1; run", "Paused"},
      {"open blobs; step; set -k 4000", "Dismiss"},
      {"open blobs; step; move 0 1 1; compare", "Run 1 · Inertia"},
      {"open blobs; sweep 1..3", "Silhouette"},
      {"open lesson:em; page 4", "Row 105"},
      {"open lesson:em; page 6", "lower bound"},
      {"open lesson:covariances; page 5", "Tied and full agree"},
      {"open lesson:covariances; page 5", "BIC is 2,650.5 on the left"},
      {"open lesson:collapse; page 5", "It holds 1 row"},
  }));
  const auto [width, height] = GENERATE(std::pair(1024, 768), std::pair(1366, 768));
  CAPTURE(state, width);
  Screen screen(width, height);
  screen.give(state);
  CHECK(screen.shows(words));
  for (size_t pane = 0; pane < screen.app.workspace.view().panes.size(); ++pane) {
    const Rect plot = screen.canvas.camera(pane).plot_px;
    for (const Rect& panel : screen.canvas.overlay().panels) CHECK_FALSE(panel.meets(plot));
    for (const auto& [text, box] : screen.canvas.overlay().lines) {
      if (text.size() > 2 && box.grown(-1).meets(plot)) FAIL_CHECK(text << " lies over the plot");
    }
  }
}

TEST_CASE("the plot holds still through steps, a pause at a breakpoint, and a selection") {
  Screen screen(1280, 720);
  screen.give("open blobs");
  const Rect plot = screen.canvas.camera().plot_px;
  for (const char* commands : {"step", "break iteration:1; run", "select 0", "probe 3"}) {
    screen.give(commands);
    CHECK(screen.canvas.camera().plot_px.top == plot.top);
    CHECK(screen.canvas.camera().plot_px.right == plot.right);
  }
}

TEST_CASE(
    "a tooltip shows a text that no other row has, and the point's class, however many columns there are") {
  const Scratch scratch;
  std::string text = "a,b,c,d,e,f,g,h,who,kind\n";
  for (int row = 0; row < 3000; ++row) {
    for (int column = 1; column <= 8; ++column) text += fmt::format("{},", row * column % 97);
    text += fmt::format("person {},kind {}\n", row, row % 3);
  }
  Screen screen(1366, 768);
  screen.give("open " + scratch.write("people.csv", text) +
              "; step; truth kind; name 0 N0; name 1 N1; name 2 N2");
  screen.give("colour cluster; probe 2999");
  CHECK(screen.shows("person 2999"));
  CHECK(screen.shows("class: kind"));
  CHECK(screen.shows("kind 2"));
  CHECK(screen.shows("1 N1"));
}

TEST_CASE("a figure has its own title, and a legend of names and sizes that stay text") {
  const Scratch scratch;
  scratch.write("pairs.csv", kPairs);
  scratch.write("names.txt", "goto end\nname 2 '</text><b>{} %s & co'\n");
  const std::string render = "kstep render pairs.csv" + kStuckStart + " --script names.txt";
  REQUIRE(run_shell(scratch,
                    render + " --title 'Sales <2016>' --legend -o a.svg && rsvg-convert a.svg -o a.png && " +
                        render + " --title '' -o b.svg && " + render + " -o c.svg")
              .status == 0);
  const std::string figure = join(texts_of(scratch.read("a.svg")), "|");
  CHECK_THAT(figure, Contains("Sales &lt;2016&gt;") && !Contains("Final assignment") && !Contains("Inertia"));
  CHECK_THAT(figure, Contains("|0|1|16.7%|1|1|16.7%|2|&lt;/text&gt;&lt;b&gt;{} %s &amp; co|4|66.7%"));
  CHECK_THAT(join(texts_of(scratch.read("b.svg")), "|"),
             Contains("|x|") && Contains("&amp; co") && !Contains("Final assignment") && !Contains("66.7%"));
  CHECK_THAT(scratch.read("c.svg"), Contains("Final assignment") && Contains("Inertia"));

  CHECK_THAT(run_shell(scratch, render + " --steps 0,1 --title T -o d.png").err, Contains("its own caption"));
  const Ran too_long = run_shell(scratch, render + " -o d.png --title " + std::string(201, 'x'));
  CHECK(too_long.status == 2);
  CHECK_THAT(too_long.err, Contains("up to 200"));
}

TEST_CASE("a legend lists fifty long names whole, and says how many of five hundred it leaves out") {
  const Scratch scratch;
  Screen screen(1600, 950);
  screen.give("open uniform:n=2000 -k 50; step");
  const auto name_of = [](int id) { return fmt::format("Customers of the region number {}", id); };
  for (int id = 0; id < 50; ++id) screen.app.run({fmt::format("name {} '{}'", id, name_of(id))});
  screen.give("render " + scratch.path("a.svg") + " --legend");
  const std::string legend = join(texts_of(scratch.read("a.svg")), " ") + " ";
  for (int id = 0; id < 50; ++id) CHECK_THAT(legend, Contains(name_of(id) + " "));

  screen.give("set -k 500; step; render " + scratch.path("b.svg") + " --legend");
  const std::vector<std::string> texts = texts_of(scratch.read("b.svg"));
  const auto listed =
      std::ranges::count_if(texts, [](const std::string& text) { return text.ends_with('%'); });
  CHECK(listed > 50);
  CHECK(std::ranges::count(texts, fmt::format("and {} more", 500 - listed)) == 1);
}

TEST_CASE("the number of a centroid that another covers stands beside both discs") {
  Screen screen(800, 600);
  screen.give("open sample:faithful -k 2 --scale standard; move 0 3 70");
  screen.give(GENERATE("move 1 3 70", "move 1 3.03 70"));
  const Scene& scene = screen.canvas.scene();
  REQUIRE(scene.tags.size() == 2);
  CHECK(scene.tags[0].text_px.x < scene.tags[0].centre_px.x - scene.disc_radius_px);
  CHECK((scene.tags[1].text_px - scene.tags[1].centre_px).length() == 0);
}

}  // namespace
}  // namespace kstep::test
