// What each back end's rasterizer puts on the screen, through OpenGL with no display.
#include <cmath>

#include "app/render/image.h"
#include "engine/analysis/classes.h"
#include "tests/engine/offscreen_view.h"
#include "tests/support/catch.h"

namespace kstep::test {
namespace {

const Theme& theme() { return theme_of(ThemeKind::dark); }

// How much of `colour` there is in a pixel, over the canvas.
double opacity_of(Colour colour, Colour pixel) {
  return (pixel.b - theme().canvas.b) / static_cast<double>(colour.b - theme().canvas.b);
}

TEST_CASE("a sprite is grey until it is assigned, and then has its cluster's colour") {
  Rig rig("--init rows:0,2 --max-iter 0" + tuned(), table_of({{0, 0}, {1, 0.5}, {9, 7}, {8, 5}}));
  OffscreenView screen(rig);
  const Outcome outcome = rig.fit();
  CHECK(distance(screen.pixel_at(screen.draw(outcome.first), 1, 0.5), theme().unassigned) < 20);
  const Image image = screen.draw(outcome.last);
  CHECK(distance(screen.pixel_at(image, 1, 0.5), theme().cluster(0)) < 25);
  CHECK(distance(screen.pixel_at(image, 8, 5), theme().cluster(1)) < 25);
  CHECK(screen.pixel_at(image, 3.3, 5.3) == theme().canvas);
}

TEST_CASE("under a mixture a point fades to grey where two components tie") {
  const Scratch scratch;
  const std::string model = scratch.write("model.txt", "2 2\n0.5 0.5\n-3 0 3 0\n1 0 0 1 1 0 0 1\n");
  Rig rig("--max-iter 0 --init " + model + tuned(), table_of({{0, 2}, {-2, 2}, {5, -3}, {-5, 3}}));
  OffscreenView screen(rig);
  const Image image = screen.draw(rig.fit().last);
  CHECK(distance(screen.pixel_at(image, 0, 2), theme().unassigned) < 20);
  CHECK(distance(screen.pixel_at(image, -2, 2), theme().cluster(0)) < 25);
}

TEST_CASE("bins count every point, and a lone one stays visible among many") {
  Rows rows(120000, {0, 0, 0});
  rows.insert(rows.end(), 345, {4, 1, 0});
  rows.insert(rows.end(), {{10, 7, 0}, {2.6, 5.3, 0}});
  Rig rig(std::string("-k 1 --max-iter 0 --init rows:120345 --columns ") + GENERATE("0,1", "0,1,2") + tuned(),
          table_of(rows));
  OffscreenView screen(rig);
  const Image image = screen.draw(rig.fit().last);
  CHECK(screen.picture->counts.visible == rows.size());
  CHECK_FALSE(screen.picture->counts.as_sprites());
  const auto opacity = [](double count) { return 0.25 + 0.75 * std::log1p(count) / std::log1p(120000); };
  CHECK(opacity_of(theme().cluster(0), screen.pixel_at(image, 0, 0)) == Approx(1).margin(0.02));
  CHECK(opacity_of(theme().cluster(0), screen.pixel_at(image, 4, 1)) == Approx(opacity(345)).margin(0.02));
  CHECK(opacity_of(theme().cluster(0), screen.pixel_at(image, 2.6, 5.3)) == Approx(opacity(1)).margin(0.02));
}

TEST_CASE("tiles count into the same bins as single points") {
  const std::string words = "blobs:n=900000,k=3 --max-iter 0 --init first" + tuned();
  Rig tiled(words);
  Rig plain(words, nullptr, false);
  const StepPtr start = tiled.fit().first;
  for (const double zoom : {0.01, 0.3, 1.0, 2.5}) {
    CAPTURE(zoom);
    const auto picture_of = [&](const Rig& rig) {
      OffscreenView screen(rig);
      screen.pane.camera.zoom = zoom;
      Image image = screen.draw(start);
      CHECK_FALSE(screen.picture->counts.as_sprites());
      return std::pair{std::move(image), screen.picture->counts.visible};
    };
    const auto [by_tiles, counted] = picture_of(tiled);
    const auto [by_points, visible] = picture_of(plain);
    CHECK(largest_difference(by_tiles, by_points) == 0);
    CHECK(counted == visible);
  }
}

TEST_CASE("the picture is that of the CPU, in every kind of view") {
  const std::string data =
      GENERATE("blobs:n=3000,k=5", "blobs:n=400000,k=16", "blobs:n=90000,k=4,d=5", "blobs:n=70000,k=3,d=1");
  const double zoom = GENERATE(1, 9);
  const bool by_truth = GENERATE(false, true);
  CAPTURE(data, zoom, by_truth);
  Rig cpu(data + " --model gmm --kmeans-iter 2 --max-iter 1 --backend cpu --threads 1");
  const StepPtr step = cpu.fit().last;
  const auto picture_of = [&](Rig& rig) {
    OffscreenView screen(rig);
    if (rig.data().d() == 2) screen.pane.plane = std::make_shared<Plane>(column_plane(rig.data(), 1, 0));
    if (rig.data().d() == 5) {
      const PrincipalComponents components =
          components_of_covariance({0, 0, 0, 0, 0}, step->model->covariance(0));
      screen.pane.plane = std::make_shared<Plane>(
          Plane{principal_axis(rig.data(), components, 0), principal_axis(rig.data(), components, 1)});
    }
    if (by_truth)
      screen.view.classes = std::make_shared<std::vector<uint16_t>>(
          read_classes(rig.data(), rig.data().d(), rig.progress).of_points);
    screen.pane.camera.zoom = zoom;
    return screen.draw(step);
  };
  const Image expected = picture_of(cpu);
  Rig other(data + tuned());
  CHECK(largest_difference(picture_of(other), expected) <= 2);  // exp differs in its last bit between devices
}

}  // namespace
}  // namespace kstep::test
