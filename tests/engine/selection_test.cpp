// Lassos, pictures of some of the rows, axes that are not fitted, and the planes that are found for a fit.
#include <cmath>
#include <numeric>

#include "engine/job/planes.h"
#include "engine/raster/column_colours.h"
#include "tests/engine/offscreen_view.h"
#include "tests/support/catch.h"

namespace kstep::test {
namespace {

constexpr uint32_t kSide = 300;

// Columns 0 and 1 are a grid of whole numbers in a shuffled order, and 2 and 3 repeat them. Column 4 is
// noise. Every 97th row misses its first value.
Rows grid_rows() {
  Rows rows;
  for (uint32_t row = 0; row < kSide * kSide; ++row) {
    const uint32_t cell = row * 7919 % (kSide * kSide);
    const double x = cell % kSide;
    const double y = (cell - x) / kSide;
    rows.push_back({row % 97 == 0 ? NAN : x, y, x, y, Random(1).uniform(row)});
  }
  return rows;
}

RowIds complete_rows_where(const Rows& rows, const std::function<bool(double x, double y)>& holds) {
  RowIds ids;
  for (uint32_t row = 0; row < rows.size(); ++row) {
    if (!std::isnan(rows[row][0]) && holds(rows[row][0], rows[row][1])) ids.push_back(row);
  }
  return ids;
}

std::shared_ptr<const Plane> plane_of(const Rig& rig, size_t x, size_t y) {
  return std::make_shared<Plane>(Plane{table_column_axis(rig.data(), x), table_column_axis(rig.data(), y)});
}

Outline outline_of(const std::shared_ptr<const Plane>& plane, std::vector<PlanePoint> corners) {
  for (PlanePoint& corner : corners) corner = plane->coordinates_of(corner);
  return {plane, corners};
}

// Tiled or dense points, seen along fitted columns, along columns that are not fitted, or along one of each.
struct Sight {
  std::string columns;
  size_t x;
  size_t y;
};
const std::vector<Sight> kSights = {
    {"0,1", 0, 1}, {"0,1", 2, 3}, {"0,1", 0, 3}, {"0,1,4", 0, 1}, {"0,1,4", 2, 3}};

TEST_CASE("a lasso finds exactly the rows inside it, whatever is fitted and whatever is shown") {
  const Sight sight = GENERATE(from_range(kSights));
  const Rows rows = grid_rows();
  const Rig rig("-k 1 --columns " + sight.columns + tuned(), table_of(rows));
  CAPTURE(sight.columns, sight.x, sight.y);
  // A triangle with a rectangular notch in its lower edge. No point lies on an edge.
  const Outline outline = outline_of(
      plane_of(rig, sight.x, sight.y),
      {{9.5, 19.5}, {49.5, 19.5}, {49.5, 60.5}, {80.5, 60.5}, {80.5, 19.5}, {230, 19.5}, {9.5, 240}});
  const RowIds expected = complete_rows_where(rows, [](double x, double y) {
    return x >= 10 && y >= 20 && x + y <= 249 && !(x >= 50 && x <= 80 && y <= 60);
  });
  CHECK(rig.job.device().make_rasterizer()->rows_within(outline, {}).ids() == expected);
}

TEST_CASE("a lasso leaves out the clusters that are hidden") {
  const Rows rows = grid_rows();
  Rig rig("-k 2 --columns 0,1" + tuned(), table_of(rows));
  const std::vector<Feature>& features = rig.data().features();
  const auto model = std::make_shared<Model>(Model{2,
                                                   {features[0].to_stored(0), features[1].to_stored(0),
                                                    features[0].to_stored(201), features[1].to_stored(0)}});
  const Outline outline = outline_of(plane_of(rig, 0, 1), {{-1, -1}, {400, -1}, {400, 9.5}, {-1, 9.5}});
  CHECK(rig.job.device().make_rasterizer()->rows_within(outline, {model, {1, kHiddenCode}}).ids() ==
        complete_rows_where(rows, [](double x, double y) { return x <= 100 && y <= 9; }));
}

TEST_CASE("a lasso in the principal plane finds the rows whose projections are inside") {
  Rig rig("blobs:n=30000,d=7,k=3" + tuned());
  const std::shared_ptr<const Plane> plane = principal_plane_of(rig.job, 0, 2, rig.progress);
  const RowSet found = rig.job.device().make_rasterizer()->rows_within(
      Outline(plane, {{0, -99}, {99, -99}, {99, 99}, {0, 99}}), {});
  CHECK(found.size() > 1000);
  for (uint32_t point = 0; point < rig.data().n(); ++point) {
    const double x = place_of(*plane, rig.data(), point)[0];
    if (std::abs(x) > 1e-4) REQUIRE(found.contains(point) == (x > 0));
  }
}

TEST_CASE("a picture of some rows counts those alone") {
  const Sight sight = GENERATE(from_range(kSights));
  const Rows rows = grid_rows();
  const Rig rig("-k 1 --columns " + sight.columns + tuned(), table_of(rows));
  const Pane pane{plane_of(rig, sight.x, sight.y)};
  RasterRequest request{viewport_for(camera_for(pane, {0, 0, 8, 8}, 1), pane.plane)};
  const std::unique_ptr<PointRasterizer> rasterizer = rig.job.device().make_rasterizer();
  CHECK(rasterizer->rasterize(request)->counts.visible == rig.data().n());
  for (const uint32_t end : {70000U, 500U, 0U}) {
    request.only_rows = RowSet::range(0, end);
    CHECK(rasterizer->rasterize(request)->counts.visible == end - (end + 96) / 97);
  }
}

TEST_CASE(
    "along columns that are not fitted, points have their cluster's colour and centroids their rows' mean") {
  const auto n = GENERATE(30000U, 400000U);  // sprites and bins
  const std::string columns = GENERATE("0,1", "0,1,2");
  Rows rows;
  for (uint32_t row = 0; row < n; ++row) {
    const double group = row % 2;
    const auto noise = [&](uint64_t column) { return Random(column).uniform(row); };
    rows.push_back({50 * group + noise(0), noise(1), noise(2), 1000 - 2 * group + noise(3), 5 + noise(4)});
  }
  Rig rig("-k 2 --init first --columns " + columns + tuned(), table_of(rows));
  const StepPtr last = rig.fit().last;
  OffscreenView view(rig);
  view.pane = {plane_of(rig, 3, 4)};
  const Image image = view.draw(last);
  const Theme& theme = theme_of(ThemeKind::dark);
  // Cluster 0 is blue and cluster 1 is not. Only the hue is compared, since a thin spot is darker.
  const auto is_blue = [&](double x) {
    return view.pixel_at(image, x, 5.2).b > 2 * view.pixel_at(image, x, 5.2).r;
  };
  REQUIRE(theme.cluster(0).b > 2 * theme.cluster(0).r);
  CHECK(is_blue(1000.2));
  CHECK(view.pixel_at(image, 998.2, 5.2).r > view.pixel_at(image, 998.2, 5.2).b);

  const std::vector<PlanePoint> places =
      mean_places(*view.pane.plane, rig.data(), rig.backend->label(*last->model).clusters, 3);
  double sum = 0;
  for (uint32_t row = 1; row < n; row += 2) sum += rows[row][3];
  CHECK_THAT(view.pane.plane->x.value_at(places[1][0]), Catch::Matchers::WithinAbs(2 * sum / n, 1e-5));
  CHECK(std::isnan(places[2][0]));
}

TEST_CASE("a cluster that is hidden is gone under the colours of a column too") {
  const std::string columns = GENERATE("0,1", "0,1,2");
  Rows rows;
  for (uint32_t row = 0; row < 1000; ++row)
    rows.push_back({row % 4 == 0 ? 50.0 : 0, Random(1).uniform(row), 0.001 * row});
  Rig rig("-k 2 --init first --columns " + columns + tuned(), table_of(rows));
  OffscreenView view(rig);
  view.view.colouring = Colouring::column;
  view.view.column_colours = std::make_shared<ColumnColours>(read_column_colours(rig.data(), 2));
  CHECK((*view.view.column_colours->codes)[0] == 1);
  CHECK((*view.view.column_colours->codes)[999] == ColumnColours::kRampCodes);
  view.view.solo = 0;
  view.draw(rig.fit().last);
  CHECK(view.picture->counts.visible == 250);
}

// Three groups that differ only in columns 1 and 2, beside far wider noise in columns 0 and 3.
Rows groups_in_noise(size_t groups) {
  Rows rows;
  for (uint32_t row = 0; row < 6000; ++row) {
    const auto noise = [&](uint64_t column) { return Random(column).uniform(row); };
    rows.push_back({40 * noise(0), (row % groups == 1 ? 3 : 0) + noise(1),
                    (row % groups == 2 ? 3 : 0) + noise(2), 20 * noise(3)});
  }
  return rows;
}

TEST_CASE(
    "the separating plane is that of the columns in which the clusters differ, however wide the others are") {
  const size_t groups = GENERATE(2U, 3U);
  const Rig rig("-k 1" + tuned(), table_of(groups_in_noise(groups)));
  Progress progress;
  Model model{4};
  for (size_t c = 0; c < groups; ++c) {
    const std::array<double, 4> mean{20, c == 1 ? 3.5 : 0.5, c == 2 ? 3.5 : 0.5, 10};
    for (size_t j = 0; j < 4; ++j) model.means.push_back(rig.data().features()[j].to_stored(mean[j]));
  }
  const std::shared_ptr<const Plane> plane = separating_plane_of(rig.job, model, progress);
  const std::vector<double>& x = plane->x.weights;
  const std::vector<double>& y = plane->y.weights;
  CHECK(std::hypot(x[1], x[2]) > 0.999);
  // Two clusters lie on a line, and the widest of what remains is column 0.
  CHECK((groups == 3 ? std::hypot(y[1], y[2]) : y[0]) > 0.999);
  CHECK_THAT(std::inner_product(x.begin(), x.end(), y.begin(), 0.0), Catch::Matchers::WithinAbs(0, 1e-12));
  CHECK_THROWS_WITH(separating_plane_of(rig.job, Model{4, {0, 0, 0, 0}}, progress), Contains("one mean"));
}

TEST_CASE("the principal components of very wide data are the directions that it was made along") {
  constexpr size_t kColumns = 1100;
  Rows rows(200, std::vector<double>(kColumns));
  for (size_t row = 0; row < rows.size(); ++row) {
    for (size_t j = 0; j < kColumns; ++j)
      rows[row][j] = (row % 2 == 0 ? 3 : -3) + (row % 4 < 2 ? 1 : -1) * (j % 2 == 0 ? 1 : -1) +
                     0.01 * Random(j).uniform(row);
  }
  Rig rig("-k 1" + tuned(), table_of(rows));
  const std::shared_ptr<const Plane> plane = usual_plane(rig.job, rig.progress);
  CHECK(plane->x.title == "PC 1 (90.0% of the variance)");
  CHECK(plane->y.title == "PC 2 (10.0% of the variance)");
  CHECK_THAT(plane->x.weights[7] * std::sqrt(kColumns), Catch::Matchers::WithinAbs(1, 0.01));
  CHECK_THAT(plane->y.weights[7] / plane->y.weights[8], Catch::Matchers::WithinAbs(-1, 0.01));
}

}  // namespace
}  // namespace kstep::test
