// An image in its centroids' colours: in a file, in a workspace and on the canvas.
#include "engine/job/recoloured_image.h"
#include "tests/app/screen.h"
#include "tests/support/catch.h"
#include "tests/support/pixels.h"
#include "tests/support/rig.h"

namespace kstep::test {
namespace {

using Pixels = std::vector<Colour>;

constexpr Colour kNone{0, 0, 0, 0};
// The top row has two reds, and the bottom row two blues.
const Pixels kFourPixels = {{250, 10, 20}, {160, 40, 80}, {4, 90, 160}, {16, 160, 250}};
constexpr Colour kMeanRed{205, 25, 50};
constexpr Colour kMeanBlue{10, 125, 205};

std::string write_image(const Scratch& scratch, const Pixels& pixels = kFourPixels) {
  return scratch.write("in.png", png_of({2, static_cast<int>(pixels.size() / 2), pixels}));
}

Pixels image_out(const std::string& options, const Pixels& pixels = kFourPixels) {
  const Scratch scratch;
  write_image(scratch, pixels);
  const Ran ran = run_shell(scratch, "kstep fit in.png --backend cpu --image-out out.png " + options);
  INFO(ran.err);
  REQUIRE(ran.status == 0);
  const Image image = image_of_png(scratch.read("out.png"));
  CHECK(image.width == 2);
  return image.pixels;
}

size_t count_of(const Screen& screen, Colour colour) {
  return static_cast<size_t>(std::ranges::count(screen.image().pixels, colour));
}

TEST_CASE(
    "each pixel is written in the mean colour of its cluster, whatever is fitted and in whichever units") {
  for (const std::string options :
       {"", "--scale standard", "--model gmm", "--precision double", "--unit-rows", "--columns blue,red",
        "--columns y", "--columns red,green,blue,x,y"}) {
    INFO(options);
    CHECK(image_out("--init rows:0,3 " + options) == Pixels{kMeanRed, kMeanRed, kMeanBlue, kMeanBlue});
  }
}

TEST_CASE("the centroid of logarithms gives the geometric mean") {
  const Colour red{200, 20, 40};
  const Colour blue{8, 120, 200};
  CHECK(image_out("--init rows:0,3 --transform '*=log'") == Pixels{red, red, blue, blue});
}

TEST_CASE("a pixel that is not fitted is transparent, and any other keeps its alpha") {
  CHECK(image_out("-k 1 --where 'y>0'") == Pixels{kNone, kNone, kMeanBlue, kMeanBlue});
  CHECK(image_out("-k 1", {{9, 9, 9, 0}, {10, 20, 30, 128}, {30, 40, 50}, {99, 9, 9, 0}}) ==
        Pixels{kNone, {20, 30, 40, 128}, {20, 30, 40}, kNone});
}

TEST_CASE("an image is written only of an image, as a PNG, and never over the data") {
  const Scratch scratch;
  write_image(scratch);
  CHECK_THAT(run_shell(scratch, "kstep fit sample:iris --image-out a.png").err, Contains("is not an image"));
  CHECK_THAT(run_shell(scratch, "kstep fit in.png -k 2 --image-out a.jpg").err,
             Contains("End the name in .png"));
  CHECK(run_shell(scratch, "kstep fit in.png -k 2 --image-out in.png").status != 0);
  CHECK(image_of_png(scratch.read("in.png")).pixels == kFourPixels);
}

TEST_CASE("a workspace of an image opens as that image, whether it holds the pixels or names their source") {
  const Scratch scratch;
  const std::string large = scratch.write("large.png", png_of({300, 200, Pixels(60000, kMeanRed)}));
  for (const std::string& data : {write_image(scratch), large, std::string("sample:coffee")}) {
    HeadlessWorkspace saved;
    saved.play("open " + data + " -k 1;step;show original;export image " + scratch.path("before.png") +
               ";save " + scratch.path("a.kstep"));
    HeadlessWorkspace opened;
    opened.play("open " + scratch.path("a.kstep") + " --copy;export image " + scratch.path("after.png"));
    CHECK(scratch.read("after.png") == scratch.read("before.png"));
    CHECK(opened.workspace.view().shows(Layer::original));
  }
}

TEST_CASE("the canvas shows the original, then the start's colours, and then the means") {
  const Scratch scratch;
  Screen screen(800, 600);
  constexpr size_t kOneSquare = 2000;  // far more than a disc has, and far fewer than a pixel of the image
  screen.give("open " + write_image(scratch) + " --init rows:0,3");
  for (const Colour colour : kFourPixels) CHECK(count_of(screen, colour) > kOneSquare);

  screen.give("step");
  CHECK(screen.shows("2 colours"));
  CHECK(count_of(screen, kFourPixels[0]) > 2 * kOneSquare);
  CHECK(count_of(screen, kFourPixels[1]) == 0);

  screen.give("step");
  CHECK(count_of(screen, kMeanRed) > 2 * kOneSquare);
  CHECK(count_of(screen, kMeanBlue) > 2 * kOneSquare);
  CHECK(count_of(screen, kFourPixels[0]) == 0);
  CHECK(screen.canvas.scene().glyphs.at(0).colour == kMeanRed);

  screen.give("show original;hide 1");
  CHECK(count_of(screen, kFourPixels[1]) > kOneSquare);
  CHECK(count_of(screen, kMeanRed) > 2 * kOneSquare);
  CHECK(count_of(screen, kMeanBlue) == 0);
}

TEST_CASE("the image on the screen has every other pixel of the file, when it is half as wide and high") {
  for (const std::string options : {"-k 70", "-k 3 --model gmm --scale standard --where x>99"}) {
    HeadlessWorkspace app;
    app.play("open sample:coffee --backend cpu --init random --kmeans-iter 1 " + options + ";seek 5");
    const Job& job = *app.workspace.job();
    const ModelPtr& model = app.step().model;
    Progress progress;
    const RgbaImage whole =
        recoloured_image(job.data(), *model, job.device().make_backend()->label(*model).clusters, progress);
    const ShownImage half =
        ScaledImage(job.data(), {240, 160}, progress).shown(*model, model, std::vector<bool>(model->k()));
    size_t different = 0;
    for (size_t i = 0; i < half.recoloured->pixels.size(); ++i)
      different +=
          half.recoloured->pixels[i] == whole.pixels[(i / 240 * 2 + 1) * 480 + i % 240 * 2 + 1] ? 0 : 1;
    CHECK(different == 0);
  }
}

TEST_CASE("an SVG holds each image once, with no more pixels than its source") {
  const Scratch scratch;
  write_image(scratch);
  scratch.write("script", "show original\n");
  run_shell(scratch,
            "kstep render in.png --init rows:0,3 --at 2 --script script -o a.svg && "
            "grep -o 'base64,[^\"]*' a.svg | cut -d, -f2 | split -dl1 - part && "
            "for part in part*; do base64 -d $part > $part.png; done");
  CHECK(image_of_png(scratch.read("part00.png")).pixels == kFourPixels);
  CHECK(image_of_png(scratch.read("part01.png")).pixels == Pixels{kMeanRed, kMeanRed, kMeanBlue, kMeanBlue});
  CHECK_FALSE(std::filesystem::exists(scratch.path("part02")));
}

TEST_CASE("an image's bins hold equally many of its levels") {
  Screen screen(1024, 768);
  for (const std::string commands : {"open sample:coffee --scale standard", "zoom 0.3"}) {
    screen.give(commands);
    const Viewport& viewport = screen.canvas.scene().points.picture->request.viewport;
    const double levels_per_bin = viewport.plane->x.step / viewport.bins_per_unit[0];
    CHECK(levels_per_bin == Approx(std::round(levels_per_bin)));
    CHECK(std::abs(std::remainder(viewport.plane->x.value_at(viewport.origin[0]), 1)) ==
          Approx(0.5).margin(1e-3));
    CHECK(screen.canvas.scene().points.picture->counts.visible == 480 * 320);
  }
}

TEST_CASE("lesson: colour quantisation") {
  HeadlessWorkspace app;
  const auto page = [&](const std::string& words) {
    app.play(app.workspace.view().slide ? "next" : "open lesson:quantisation");
    REQUIRE_THAT(app.workspace.view().slide->text, Contains(words));
  };
  constexpr double kPixels = 153600;
  const auto converged_error = [&](size_t k) {
    CHECK(app.step().model->k() == k);
    CHECK(app.step().converged());
    return std::lround(std::sqrt(app.step().objective.value() / kPixels));
  };
  const auto brightnesses = [&] {
    const std::vector<double> means = app.means();
    std::set<double> sorted;
    for (size_t at = 0; at < means.size(); at += 3)
      sorted.insert((means[at] + means[at + 1] + means[at + 2]) / 3);
    return std::vector(sorted.begin(), sorted.end());
  };

  page("153,600 pixels");
  CHECK(app.workspace.job()->data().n() == kPixels);
  CHECK(app.workspace.job()->data().names() == std::vector<std::string>{"red", "green", "blue"});
  page("random pixels");
  CHECK(app.step().is_assignment());
  const Step assigned = app.step();
  page("No pixel changes cluster");
  CHECK(app.step().labelling == assigned.labelling);
  CHECK(app.step().model->means != assigned.model->means);
  page("a pixel is 68 from");
  CHECK(converged_error(2) == 68);
  const std::vector<double> two = brightnesses();
  CHECK(two[1] > 2 * two[0]);
  page("from 68 to 47");
  CHECK(converged_error(3) == 47);
  CHECK(brightnesses()[1] > two[0]);
  CHECK(brightnesses()[1] < two[1]);
  page("the error is 19");
  CHECK(converged_error(10) == 19);
  const std::vector<double> means = app.means();
  for (size_t at = 0; at < means.size(); at += 3) CHECK(means[at] > std::max(means[at + 1], means[at + 2]));
  const auto percent = [&](double k) {
    return std::lround(100 * (24 * k + kPixels * std::ceil(std::log2(k))) / (24 * kPixels));
  };
  page(fmt::format("**{}%**, **{}%** and **{}%**", percent(2), percent(3), percent(10)));
  CHECK(app.workspace.view().slide->page + 1 == app.workspace.view().slide->pages);
}

}  // namespace
}  // namespace kstep::test
