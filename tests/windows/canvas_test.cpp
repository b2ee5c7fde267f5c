// The workbench's canvas, by keys and mouse, down to its pixels.
#include <QApplication>
#include <QMenuBar>
#include <QTest>
#include <QWheelEvent>
#include <cmath>

#include "tests/support/catch.h"
#include "tests/support/scratch.h"
#include "tests/windows/driver.h"

namespace kstep::test {
namespace {

Colour pixel(const Image& image, Vec2 px) { return image.at(static_cast<int>(px.x), static_cast<int>(px.y)); }

// The middle of a transport button or of the timeline, at so many of the design's pixels from the left.
Vec2 on_transport(const Driver& driver, double x) {
  const QWidget& canvas = driver.window().canvas_widget();
  return Vec2{x, canvas.height() - 32.0} * canvas.devicePixelRatioF();
}

TEST_CASE("the workbench opens on Old Faithful, and keys step it through k-means into EM") {
  Driver driver("");
  const Theme& theme = theme_of(ThemeKind::dark);
  const auto short_wait = [&] { return pixel(driver.canvas_image(), driver.px_of(1.983, 43)); };
  CHECK_THAT(driver.text("status"), Contains("272 rows") && (Contains("host copy") || Contains("interop")));
  CHECK(distance(short_wait(), theme.unassigned) < 25);

  driver.press(Qt::Key_Right);
  CHECK(driver.player().step()->phase == Phase::assign);
  CHECK(std::min(distance(short_wait(), theme.cluster(0)), distance(short_wait(), theme.cluster(1))) < 30);
  driver.press(Qt::Key_PageDown);
  CHECK(driver.player().step()->phase == Phase::update);

  while (driver.player().step()->stage == Stage::kmeans) driver.press(Qt::Key_Right);
  CHECK(driver.player().steps()[driver.player().cursor() - 1]->converged());
  driver.press(Qt::Key_End);
  CHECK(driver.player().step()->converged());
  // The sizes and the mean waiting times that mclust finds.
  const int long_waits = driver.cell("clusters", 0, 1) == "175" ? 0 : 1;
  CHECK(driver.cell("clusters", 1 - long_waits, 1) == "97");
  CHECK(std::stod(driver.cell("clusters", long_waits, 4)) == Approx(79.97).margin(0.06));
}

TEST_CASE("stepping back restores the very same picture") {
  Driver driver(
      GENERATE("sample:faithful --model gmm --init first", "blobs:n=200000,k=7 --model gmm --kmeans-iter 2"));
  driver.press(Qt::Key_Right, 9);  // so that the timeline, which is in the picture, has grown to its length
  driver.press(Qt::Key_Home);
  std::vector<Image> pictures{driver.canvas_image()};
  for (int step = 0; step < 9; ++step) {
    driver.press(Qt::Key_Right);
    pictures.push_back(driver.canvas_image());
    CHECK(largest_difference(pictures.back(), pictures[step]) > 0);
  }
  for (int step = 8; step >= 0; --step) {
    driver.press(step % 2 == 0 ? Qt::Key_Left : Qt::Key_PageUp);
    CHECK(largest_difference(driver.canvas_image(), pictures[step]) == 0);
  }
}

TEST_CASE("a known covariance draws the right ellipses") {
  const Scratch scratch;
  // Σ = [[4 3] [3 6.25]] = L Lᵀ with L = [[2 0] [1.5 2]], so the ellipse of radius r is mean + r L (cos t,
  // sin t).
  Driver driver(scratch.write("corners.csv", "x,y\n3,13\n17,27\n3,27\n") + " --init " +
                scratch.write("model.txt", "1 2\n1\n10 20\n4 3 3 6.25\n"));
  const Theme& theme = theme_of(ThemeKind::dark);
  const Image image = driver.canvas_image();
  const auto ink_at = [&](double radius, double angle) {
    const double u = radius * std::cos(angle);
    const double v = radius * std::sin(angle);
    return distance(pixel(image, driver.px_of(10 + 2 * u, 20 + 1.5 * u + 2 * v)), theme.canvas);
  };
  for (int degrees = 0; degrees < 360; degrees += 5) {
    const double angle = degrees * M_PI / 180;
    CAPTURE(degrees);
    for (const double mass : {0.5, 0.95}) {
      const double radius = std::sqrt(-2 * std::log(1 - mass));
      CHECK(ink_at(radius, angle) > 70);
      CHECK(ink_at(radius - 0.06, angle) < 30);
      CHECK(ink_at(radius + 0.06, angle) < 30);
    }
  }
  driver.press(Qt::Key_E);
  CHECK(distance(pixel(driver.canvas_image(), driver.px_of(10, 20 + 2 * 1.1774)), theme.canvas) < 30);
}

TEST_CASE("the wheel zooms at the pointer, a drag pans, and F fits again") {
  Driver driver("sample:faithful");
  const Image fitted = driver.canvas_image();
  const Vec2 held = driver.px_of(2, 55);
  const Vec2 other = driver.px_of(2.5, 60);
  driver.turn_wheel(held, 2);
  CHECK(driver.px_of(2, 55).x == Approx(held.x).margin(1));
  CHECK(driver.px_of(2, 55).y == Approx(held.y).margin(1));
  CHECK(driver.px_of(2.5, 60).x - held.x == Approx(1.5625 * (other.x - held.x)).margin(1));
  driver.drag({400, 300}, {470, 260});
  CHECK(driver.px_of(2, 55).x == Approx(held.x + 70).margin(1));
  CHECK(driver.px_of(2, 55).y == Approx(held.y - 40).margin(1));
  driver.press(Qt::Key_F);
  CHECK(largest_difference(driver.canvas_image(), fitted) == 0);
}

TEST_CASE("the transport's buttons step, and the timeline scrubs") {
  Driver driver("uniform");
  driver.click(on_transport(driver, 138));
  CHECK(driver.player().cursor() == 1);
  driver.click(on_transport(driver, 170));
  CHECK(driver.player().step()->is_last());
  const size_t last = driver.player().cursor();
  driver.click(on_transport(driver, 64));
  CHECK(driver.player().cursor() == last - 1);
  driver.drag(on_transport(driver, 500), on_transport(driver, 100));
  CHECK(driver.player().cursor() == 0);
  driver.press(Qt::Key_BracketRight, 4);
  driver.press(Qt::Key_Space);
  CHECK(driver.player().cursor() == last);
}

TEST_CASE("after Esc has closed a menu, the arrow keys step again") {
  Driver driver("sample:iris");
  QMenuBar* bar = driver.window().menuBar();
  QTest::mouseClick(bar, Qt::LeftButton, {}, bar->actionGeometry(bar->actions().front()).center());
  wait_until([] { return QApplication::activePopupWidget() != nullptr; });
  QTest::keyClick(QApplication::activePopupWidget(), Qt::Key_Escape);
  driver.press(Qt::Key_Right);
  CHECK(driver.player().cursor() == 1);
}

TEST_CASE("the forms change the run, and a refused value leaves it as it was") {
  Driver driver("sample:iris");
  driver.type("k", "5");
  driver.press(Qt::Key_Right);  // the keyboard is back with the canvas
  CHECK(driver.player().step()->sums->sizes.size() == 5);
  const StepPtr step = driver.player().step();
  const Image before = driver.canvas_image();

  driver.type("k", "200");
  CHECK_THAT(driver.workspace().notifications().problem().value().message, Contains("150"));
  CHECK(largest_difference(driver.canvas_image(), before) > 0);
  CHECK(driver.player().step() == step);
  driver.press(Qt::Key_Escape);
  CHECK(largest_difference(driver.canvas_image(), before) == 0);

  driver.choose("y", "Petal.Length");
  CHECK(driver.workspace().view().main_pane().plane->y.title == "Petal.Length");
  CHECK(driver.player().step() == step);
  driver.choose("kmeans-rule", "Never");
  driver.type("kmeans-limit", "4");
  driver.choose("model", "k-means, then EM");
  driver.choose("covariance", "Diagonal");
  driver.press(Qt::Key_End);
  CHECK(driver.player().step()->model->diagonal);
  CHECK(driver.player().steps()[9]->stop_text() == "max-iter");
  driver.press(Qt::Key_L);
  CHECK(pixel(driver.canvas_image(), {1, 1}) == theme_of(ThemeKind::light).canvas);
}

TEST_CASE("a spin box's arrows leave the keys to the canvas, and the wheel changes no setting") {
  Driver driver("sample:iris");
  auto& clusters = driver.find<QWidget>("k");
  clusters.setFocus();
  driver.click("k", {clusters.width() - 10, 6});
  driver.press(Qt::Key_Right);
  CHECK(driver.player().step()->sums->sizes.size() == 4);
  for (const char* field : {"k", "scale"}) {
    QWheelEvent wheel({9, 9}, {9, 9}, {}, {0, -120}, {}, {}, Qt::NoScrollPhase, false);
    QCoreApplication::sendEvent(&driver.find<QWidget>(field), &wheel);
  }
  driver.settle();
  CHECK(driver.player().cursor() == 1);
}

TEST_CASE("keys still work while a long load runs, and Esc cancels it") {
  Driver driver("sample:iris");
  driver.window().execute_text(split_words("open uniform:n=2e7 -k 4000 --backend reference"));
  wait_until([&] { return driver.workspace().progress().has_value(); });
  driver.press(Qt::Key_Escape);
  driver.press(Qt::Key_Right);
  CHECK(driver.workspace().job()->data().n() == 150);
  CHECK(driver.player().cursor() == 1);
}

}  // namespace
}  // namespace kstep::test
