// Colours that are blended by responsibility, as each back end marks them and the shaders draw them.
#include <cmath>

#include "tests/engine/offscreen_view.h"
#include "tests/support/catch.h"

namespace kstep::test {
namespace {

TEST_CASE("a blend mixes the colours of a point's two likeliest components by their responsibilities") {
  // Unit circles about x = −3, 3 and −9. At x, the second has e^6x times the responsibility of the first.
  const Scratch scratch;
  const std::string start = "3 2\n0.3 0.3 0.3\n-3 0 3 0 -9 0\n1 0 0 1 1 0 0 1 1 0 0 1\n";
  const double quarter = -std::log(3) / 6;
  Rows rows{{0, 5}, {quarter, -4}, {5, -3}, {-6, 3}};
  const size_t copies = GENERATE(1, kMaxSprites / 3);  // so that they are drawn as sprites, and as bins
  for (size_t i = 0; i < 4 * (copies - 1); ++i) rows.push_back(Rows::value_type(rows[i]));
  Rig rig("--max-iter 0 --init " + scratch.write("start.txt", start) + tuned(), table_of(rows));
  OffscreenView screen(rig);
  screen.view.colouring = Colouring::blend;
  const StepPtr step = rig.fit().last;
  const Image image = screen.draw(step);
  REQUIRE(screen.picture->counts.as_sprites() == (copies == 1));
  const auto colour = [](size_t c) { return theme_of(ThemeKind::dark).cluster(c); };
  CHECK(distance(screen.pixel_at(image, 0, 5), colour(0).towards(colour(1), 0.5F)) < 25);
  CHECK(distance(screen.pixel_at(image, quarter, -4), colour(0).towards(colour(1), 0.25F)) < 25);
  CHECK(distance(screen.pixel_at(image, 5, -3), colour(1)) < 25);
  CHECK(distance(screen.pixel_at(image, -6, 3), colour(0).towards(colour(2), 0.5F)) < 25);

  screen.view.hidden = {1};
  const Image partial = screen.draw(step);
  CHECK(distance(screen.pixel_at(partial, quarter, -4), colour(0)) < 25);
  CHECK(screen.pixel_at(partial, 5, -3) == theme_of(ThemeKind::dark).canvas);
}

}  // namespace
}  // namespace kstep::test
