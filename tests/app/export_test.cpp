// Pictures, grids and clips: that they match the screen, and that a failure leaves nothing behind.
#include <filesystem>

#include "app/canvas/export/html/step_ranges.h"
#include "app/scene/markup.h"
#include "tests/app/screen.h"
#include "tests/support/catch.h"
#include "tests/support/pixels.h"
#include "tests/support/rig.h"

namespace kstep::test {
namespace {

Image part_of(const Image& image, int left, int top, int width, int height) {
  Image part{width, height};
  for (int at = 0; at < width * height; ++at)
    part.pixels.push_back(image.at(left + at % width, top + at / width));
  return part;
}

// Of the pixels. Two programs never draw an edge quite alike.
double share_differing(const Image& a, const Image& b, int by) {
  REQUIRE((a.width == b.width && a.height == b.height));
  double count = 0;
  for (size_t i = 0; i < a.pixels.size(); ++i) count += distance(a.pixels[i], b.pixels[i]) > by ? 1 : 0;
  return count / static_cast<double>(a.pixels.size());
}

TEST_CASE("a PNG is the screen less its controls, and an SVG looks the same") {
  const std::string state = GENERATE(
      "open blobs:n=200 --init first; step 3; show shapes; show spokes; zoom 1.4",
      "open stretched --model gmm; theme light; goto em:2; show contours; show generator; colour uncertainty",
      "open uniform:n=9000; step 3; move 0 0.5 0.5; select none; compare", "open blobs:n=80000,k=6; step 3");
  const Scratch scratch;
  Screen screen(900, 560);
  screen.give(state + "; render " + scratch.path("a.png") + "; render " + scratch.path("a.svg"));
  REQUIRE(screen.app.problem().empty());
  screen.give("say ''");
  const Image png = image_of_png(scratch.read("a.png"));
  CHECK(png.height == screen.canvas.picture_size().height);
  CHECK(share_differing(png, part_of(screen.image(), 0, 0, 900, png.height), 0) <
        0.002);  // the caption's prompt

  REQUIRE(run_shell(scratch, "rsvg-convert a.svg -o b.png").status == 0);
  const Rect plot = screen.canvas.camera().plot_px;
  const auto plot_of = [&](const Image& image) {
    return part_of(image, static_cast<int>(plot.left), static_cast<int>(plot.top),
                   static_cast<int>(plot.width()), static_cast<int>(plot.height()));
  };
  CHECK(share_differing(plot_of(png), plot_of(image_of_png(scratch.read("b.png"))), 60) < 0.003);
  CHECK((scratch.read("a.svg").find("<image") != std::string::npos) ==
        (screen.app.workspace.job()->data().n() > 50000));
}

TEST_CASE("markup holds only characters that XML allows") {
  CHECK(escaped("a<é>&😀") == "a&lt;é&gt;&amp;😀");
  CHECK(escaped("<\x80") == "&lt;\uFFFD");
  CHECK(escaped(std::string("a\0b\n\uFFFF", 7)) == "a\uFFFDb\uFFFD\uFFFD");
  CHECK(escaped({}).empty());
}

TEST_CASE("names stay text in an SVG, and a file's name never reaches a shell") {
  const Scratch scratch;
  scratch.write("data.csv", "</text><script>&,\"$(touch x)\x01\"\n0,0\n1,3\n4,1\n");
  REQUIRE(run_shell(scratch, "kstep render data.csv -k 2 -o a.svg && rsvg-convert a.svg -o a.png").status ==
          0);
  CHECK_THAT(scratch.read("a.svg"), Contains("&lt;/text&gt;&lt;script&gt;&amp;") && !Contains("<script"));
  REQUIRE(run_shell(scratch,
                    "kstep render data.csv -k 2 --size 320x240 --steps 0..1 -o './-i $(touch x);pipe:%d.gif'")
              .status == 0);
  CHECK((scratch.read("-i $(touch x);pipe:%d.gif").starts_with("GIF89a") &&
         !std::filesystem::exists(scratch.path("x"))));
}

TEST_CASE("each cell of a grid is its step, and a picture can have any size") {
  const Scratch scratch;
  REQUIRE(run_shell(scratch,
                    "r='kstep render uniform'; $r --steps 0..2,end --size 1200x880 -o a.png && $r --steps "
                    "2,end --size 1200x440 -o b.png && "
                    "$r --size 5000x300 -o c.png && $r --steps 0..3 -o d.svg && rsvg-convert d.svg -o d.png")
              .status == 0);
  const Image grid = image_of_png(scratch.read("a.png"));
  // Glyphs may lie elsewhere in the atlas, and their sampling then rounds another way.
  CHECK(largest_difference(part_of(grid, 0, 440, 1200, 440), image_of_png(scratch.read("b.png"))) <= 1);
  CHECK(largest_difference(part_of(grid, 0, 0, 600, 440), part_of(grid, 600, 0, 600, 440)) > 100);
  CHECK(image_of_png(scratch.read("c.png")).width == 5000);
  CHECK_THAT(scratch.read("d.svg"), Contains("Start · 600 points") && Contains("Iteration 2 · Assign"));
}

TEST_CASE("a clip has the motion between its steps") {
  const std::string name = GENERATE("a.gif", "a.mp4");
  const Scratch scratch;
  REQUIRE(run_shell(scratch, "kstep render blobs --init first --at 1 --size 401x301 -o " + name +
                                 " && ffmpeg -v error -i " + name + " -fps_mode passthrough f%03d.png")
              .status == 0);
  const auto frame = [&](int number) {
    return part_of(image_of_png(scratch.read(fmt::format("f{:03}.png", number))), 0, 50, 400, 250);
  };
  // The update begins at 1.2 s and takes a quarter of a second; the clip lasts 3.2 s.
  CHECK(share_differing(frame(1), frame(12), 40) == 0);
  for (const int number : {33, 35, 36}) CHECK(share_differing(frame(number - 1), frame(number), 40) > 0.001);
  CHECK(share_differing(frame(50), frame(80), 40) == 0);
}

TEST_CASE("a clip of k-means++ has its picks, and one of a single step is refused") {
  const Scratch scratch;
  REQUIRE(run_shell(scratch,
                    "kstep render lesson:kmeans-plus-plus --page 3 --size 400x300 -o a.gif && "
                    "ffmpeg -v error -i a.gif -fps_mode passthrough f%03d.png")
              .status == 0);
  CHECK(share_differing(image_of_png(scratch.read("f001.png")), image_of_png(scratch.read("f060.png")), 40) >
        0.002);
  CHECK_THAT(run_shell(scratch, "kstep render lesson:kmeans -o b.gif").err, Contains("one step alone"));
}

TEST_CASE("a web page keeps all half-steps that it can afford, and otherwise the first few and the last") {
  const auto kept = [](size_t last, double budget_bytes) {
    std::vector<size_t> positions;
    Thinning thinning(0, last, budget_bytes);
    do {
      positions.push_back(thinning.position());
    } while (thinning.advance(1000));
    return positions;
  };
  CHECK(kept(49, 50000).size() == 50);
  CHECK(kept(1000000, 1e9).size() == 300);
  const std::vector<size_t> thinned = kept(1000, 50000);
  CHECK(thinned.size() == 50);
  CHECK(thinned[5] == 5);
  CHECK(thinned.back() == 1000);
  CHECK(kept(1000, 0) == std::vector<size_t>{0, 1, 1000});
}

TEST_CASE("a missing or failing ffmpeg, or a full disk, gives a clear message and leaves no file") {
  const auto [setting, output, words] = GENERATE(table<std::string, std::string, std::string>({
      {"PATH=.", "a.gif", "need the ffmpeg program"},
      {"printf '#!/bin/sh\\necho no such encoder >&2' > ffmpeg; chmod +x ffmpeg; PATH=.", "a.mp4",
       "ffmpeg failed: no such encoder"},
      {"trap '' XFSZ; ulimit -f 8;", "a.mp4", "space"},
      {"trap '' XFSZ; ulimit -f 8;", "a.svg", "space"},
  }));
  const Scratch scratch;
  const Ran ran = run_shell(scratch, "k=$(command -v kstep); mkdir out; " + setting +
                                         " $k render blobs --size 400x300 -o out/" + output);
  CHECK(ran.status == 3);
  CHECK_THAT(ran.err, Contains(words));
  CHECK(std::filesystem::is_empty(scratch.path("out")));
}

TEST_CASE("a script whose save or export the user cancels ends with a failure") {
  const Scratch scratch;
  const Offscreen offscreen(320, 240);
  HeadlessWorkspace app;
  const Command write = GENERATE(true, false)
                            ? Command(cmd::Save{scratch.path("w.kstep")})
                            : Command(cmd::Export{ExportKind::scaled, scratch.path("a.csv")});
  Canvas canvas(app.workspace, {{cmd::Open{"blobs"}}, {write}, {cmd::Quit{}}}, {});
  while (!canvas.script_runner().exit_status()) {
    canvas.update();
    canvas.draw(offscreen.surface());
    if (app.workspace.tasks().busy(TaskKind::save) || app.workspace.tasks().exporting())
      app.workspace.execute(cmd::Cancel{});
  }
  CHECK(canvas.script_runner().exit_status() == 130);
}

TEST_CASE("an export shows its progress, and can be cancelled") {
  const Scratch scratch;
  Screen screen(640, 400);
  screen.give("open uniform --stop never; step");
  screen.app.workspace.execute_text({"render", scratch.path("a.mp4")});
  while (!(screen.app.workspace.progress().value().fraction > 0) || !screen.canvas.button("Cancel"))
    screen.draw();
  screen.give("cancel");
  CHECK((std::filesystem::is_empty(scratch.folder()) && screen.app.problem().empty() &&
         screen.app.player().steps().size() == 2));
}

}  // namespace
}  // namespace kstep::test
