// Point sets and fit views: rows keep their ids, whatever is erased, left out or added.
#include <cmath>

#include "tests/support/catch.h"
#include "tests/support/rig.h"

namespace kstep::test {
namespace {

TEST_CASE("a dataset skips rows that are erased, left out or incomplete, and measures only the rest") {
  const auto points = std::make_shared<PointSet>(
      PointSet{table_of({{100, 0}, {1, 0}, {NAN, 0}, {200, 0}, {3, 0}, {NAN, 0}}), {0, 5}});
  Progress progress;
  const Dataset data(points, {.columns = {0}, .scale = {ScaleKind::minmax}, .left_out = RowSet::range(3, 4)},
                     progress);
  CHECK(data.n() == 2);
  CHECK(data.skipped_rows().ids() == RowIds{0, 2, 3, 5});
  CHECK(data.incomplete_count() == 1);
  CHECK(data.first_incomplete_row() == 2);
  CHECK(data.row_of(1) == 4);
  CHECK(data.point_of(4) == 1U);
  CHECK_FALSE(data.point_of(3).has_value());
  CHECK(data.scale().offsets[0] == 1);
  CHECK(data.scale().divisors[0] == 2);
}

TEST_CASE("a fit view with a mask holds the same points as a table without those rows") {
  Rows all;
  Rows kept;
  RowIds left_out;
  for (uint32_t row = 0; row < 40000; ++row) {
    all.push_back({static_cast<double>(row), static_cast<double>(row % 7)});
    // Single rows, and a stretch that is longer than a piece of the walk.
    row % 11 == 0 || (row > 9000 && row < 30000) ? left_out.push_back(row) : kept.push_back(all.back());
  }
  Progress progress;
  const Dataset masked(point_set_of(table_of(all)), {.columns = {0, 1}, .left_out = RowSet::of(left_out)},
                       progress);
  const Dataset plain(point_set_of(table_of(kept)), {.columns = {0, 1}}, progress);
  REQUIRE(masked.n() == plain.n());
  for (uint64_t point = 0; point < plain.n(); ++point)
    REQUIRE(masked.float_point(point) == plain.float_point(point));
}

TEST_CASE("added rows come after the old ones, and have no value in other columns") {
  const PointSet points = with_rows_added({table_of({{1, 2, 3}, {4, 5, 6}}), {0}}, {2, 0}, {{30, 10}});
  CHECK(points.size() == 2);
  CHECK(points.erased == RowIds{0});
  CHECK(column_values(points, 0) == std::vector<double>{1, 4, 10});
  CHECK(column_values(points, 2) == std::vector<double>{3, 6, 30});
  CHECK(std::isnan(column_values(points, 1)[2]));
}

}  // namespace
}  // namespace kstep::test
