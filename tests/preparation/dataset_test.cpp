// Preparing rows and columns: conditions, transforms, the robust scale, unit rows and known classes.
#include <cmath>

#include "engine/analysis/classes.h"
#include "engine/data/quartiles.h"
#include "engine/data/sorting.h"
#include "engine/results/csv.h"
#include "tests/support/catch.h"
#include "tests/support/npy.h"
#include "tests/support/rig.h"

namespace kstep::test {
namespace {

using Values = std::vector<double>;
using Names = std::vector<std::string>;

auto near(const Values& values) { return Catch::Matchers::Approx(values).epsilon(0).margin(1e-12); }

TEST_CASE("conditions and a selection together leave rows out, and the rest keep their numbers") {
  Progress progress;
  const FitOptions options{
      .where = {parse_condition("c0>=1"), parse_condition("c1!=7")}, .left_out = RowSet::range(3, 4), .k = 2};
  const auto points = point_set_of(table_of({{0, 0}, {1, 0}, {2, 7}, {3, 0}, {4, NAN}, {5, 0}}));
  const Job job = prepare_job(options, {.point_set = points}, progress);
  CHECK(job.data().view().left_out.ids() == RowIds{0, 2, 3});
  CHECK(job.data().incomplete_count() == 1);
  CHECK(job.data().row_of(0) == 1);
  CHECK(job.data().row_of(1) == 5);
}

TEST_CASE("a column whose typical deviation underflows beside a wider one still gets its mean") {
  const double tiny = GENERATE(1e-320, 1e-200);
  const std::string model = GENERATE("kmeans", "gmm");
  CAPTURE(tiny, model);
  Rig rig("-k 1 --backend cpu --model " + model,
          table_of({{2 * tiny, 0}, {tiny, 0}, {tiny, 0}, {4e9, 1e17}}));
  const Outcome outcome = rig.fit();
  CHECK_THAT(rig.in_file_units(*outcome.last->model).means,
             Catch::Matchers::Approx(Values{1e9, 2.5e16}).epsilon(1e-6));
  CHECK(std::isfinite(outcome.score()));
}

TEST_CASE("a condition means the cells as the user sees them") {
  const Scratch scratch;
  const std::array<float, 3> floats = {0.1F, 0.2F, 0.3F};
  scratch.write("floats.npy",
                npy("'<f4'", "(3,)", {reinterpret_cast<const char*>(floats.data()), sizeof(floats)}));
  scratch.write("index.csv", ",x,code\n8,16777216,A1\n9,16777217,007\n10,1,B2\n11,2,7\n12,3,C3\n13,4,D4\n");
  scratch.write("names.csv", ",x\noak,1\nash,2\n");
  const auto [file, condition, rows] =
      GENERATE(table<std::string, std::string, RowIds>({{"floats.npy", "0=0.1", {0}},
                                                        {"floats.npy", "0<=0.2", {0, 1}},
                                                        {"floats.npy", "0>0.1", {1, 2}},
                                                        {"index.csv", "x=16777217", {1}},
                                                        {"index.csv", "0<10", {0, 1}},
                                                        {"index.csv", "code=007", {1}},
                                                        {"index.csv", "code!=007", {0, 2, 3, 4, 5}},
                                                        {"names.csv", "0<b", {1}}}));
  CAPTURE(file, condition);
  Progress progress;
  CHECK(
      rows_where(*read_table({scratch.path(file)}, progress), {parse_condition(condition)}, progress).ids() ==
      rows);
}

TEST_CASE("a condition that leaves fewer than k rows is named") {
  const auto rows = table_of({{0}, {1}, {2}});
  CHECK_THROWS_WITH(Rig("-k 3 --where c0>0", rows), Contains("--where 'c0>0' leaves only 2 rows"));
  CHECK_THROWS_WITH(Rig("-k 1 --where c0>2", rows), Contains("'c0>2' leaves no row"));
  CHECK_THROWS_WITH(Rig("--init rows:0,1 --where c0>0", rows).fit(), Contains("row 0, which is left out"));
}

TEST_CASE("values of any sign and size are sorted") {
  Values values;
  for (uint64_t i = 0; i < 3000; ++i)
    values.push_back(
        std::ldexp(Random(1).uniform(i) - 0.5, static_cast<int>(Random(2).below(i, 2100)) - 1080));
  Values expected = values;
  std::ranges::sort(expected);
  sort_values(values);
  CHECK(values == expected);
}

TEST_CASE("a column's typical deviation is its median distance from the median, apart from zeros") {
  // The distances are 1, 4, 6, 9 and 20 in the first column, and 1, 1, 2, 3, 6, 51 and 69 in the second.
  const Rig rig("-k 1",
                table_of({{10, 0}, {30, -2}, {10, 2}, {1, 50}, {10, -3}, {11, -1}, {6, 5}, {16, -70}}));
  const std::vector<Feature>& features = rig.data().features();
  CHECK(features[0].centre == 10);
  CHECK(features[0].deviation * features[0].step == 6);
  CHECK(features[1].centre == -1);
  CHECK(features[1].deviation * features[1].step == 3);
}

TEST_CASE("a column is transformed before it is scaled, and is named after its transform") {
  const Rig rig("-k 1 --transform *=sqrt --transform c0=log --transform 2=none --scale minmax",
                table_of({{1, 4, -1}, {std::exp(2), 25, 1}}));
  CHECK(rig.data().names() == Names{"log(c0)", "sqrt(c1)", "c2"});
  CHECK(rig.data().column_names() == Names{"c0", "c1", "c2"});
  CHECK_THAT(rig.data().file_point(1), near({2, 5, 1}));
  CHECK_THAT(rig.data().scale().divisors, near({2, 3, 2}));
  CHECK(rig.data().features()[1].to_cell(3) == 9);
  CHECK(std::isnan(rig.data().features()[1].to_cell(-3)));
}

TEST_CASE("a value outside a transform's domain is refused by its row, unless that row is not fitted") {
  const auto rows = table_of({{-5, NAN}, {1, 0}, {0, 0}, {-5, 1}});
  CHECK_THROWS_WITH(Rig("-k 1 --transform c0=log1p", rows), Contains("row 3") && Contains("--missing -5"));
  CHECK_THROWS_WITH(Rig("-k 1 --transform c0=log --where c1=0", rows),
                    Contains("row 2") && Contains("log1p"));
  CHECK(Rig("-k 1 --transform c0=log --where c0>0", rows).data().n() == 1);
}

TEST_CASE(
    "the robust scale interpolates its quartiles, and only centres a column whose middle is one value") {
  const Rig rig("-k 1 --scale robust", table_of({{1, 5}, {2, 5}, {4, 5}, {8, 5}, {16, 5}, {1000, 9}}));
  CHECK(rig.data().scale().offsets == Values{6, 5});
  CHECK(rig.data().scale().divisors == Values{14 - 2.5, 1});
}

TEST_CASE("quartiles are exact, with many ties and with a sample that misleads") {
  constexpr size_t kRows = 100002;
  Rows rows;
  for (size_t i = 0; i < kRows; ++i) {
    const auto shuffled = static_cast<double>(i * 7919 % kRows);
    rows.push_back({shuffled, std::floor(shuffled / 25001)});
  }
  const bool is_fair = GENERATE(true, false);
  std::vector<Values> samples(2);
  for (size_t i = 0; i < 4000; ++i) {
    for (size_t j = 0; j < 2; ++j) samples[j].push_back(is_fair ? rows[i][j] : 0);
  }
  Progress progress;
  const std::vector<Quartiles> found =
      quartiles_of(*table_of(rows), std::vector<size_t>{0, 1}, {}, samples, progress);
  CHECK(found[0] == Quartiles{25000.25, 50000.5, 75000.75});
  CHECK(found[1] == Quartiles{0.25, 1, 2});
}

TEST_CASE("unit rows have length 1 after scaling, and a row of zeros stays") {
  const Rig plain("-k 1 --unit-rows", table_of({{3, 4}, {0, 0}, {-5e-200, 12e-200}, {NAN, 1}}));
  REQUIRE(plain.data().n() == 3);
  CHECK_THAT(plain.data().file_point(0), near({0.6, 0.8}));
  CHECK(plain.data().file_point(1) == Values{0, 0});
  CHECK_THAT(plain.data().file_point(2), near({-5.0 / 13, 12.0 / 13}));
  Rig scaled("-k 1 --unit-rows --scale standard", table_of({{10, 100}, {12, 500}}));
  CHECK_THAT(scaled.data().file_point(1), near({std::sqrt(0.5), std::sqrt(0.5)}));
  CHECK(scaled.fit().score() == Approx(2));
}

TEST_CASE("the rows that are left out get the fitted rows' stored units, if they can be stored") {
  const auto points = std::make_shared<PointSet>(
      PointSet{table_of({{1}, {4}, {9}, {16}, {-1}, {NAN}, {1e60}, {25}, {4}}), {7}});
  FitView view{.columns = {0},
               .scale = {ScaleKind::minmax},
               .left_out = RowSet::range(3, 9),
               .transforms = {TransformKind::sqrt}};
  Progress progress;
  const Dataset fitted(points, view, progress);
  const std::optional<Dataset> rest = Dataset::of_rows_left_out(fitted, progress, GENERATE(true, false));
  REQUIRE(rest.has_value());
  REQUIRE(rest->n() == 2);
  CHECK(rest->row_of(0) == 3);
  CHECK(rest->float_point(1) == fitted.float_point(1));
  CHECK(fitted.features()[0].to_file(rest->features()[0].most) == 4);

  view.left_out = RowSet::range(4, 8);
  CHECK_FALSE(Dataset::of_rows_left_out(Dataset(points, view, progress), progress).has_value());
}

TEST_CASE("whole numbers are classes in the order of their values, and are then not fitted by default") {
  Rig rig("-k 2 --truth c1 --where c0<5", table_of({{0, 10}, {1, -2}, {9, 7}, {2, NAN}, {3, 9}, {4, 10}}));
  CHECK(rig.data().names() == Names{"c0"});
  const KnownClasses classes = read_classes(rig.data(), 1, rig.progress);
  CHECK(classes.names == Names{"-2", "7", "9", "10"});
  CHECK(classes.of_points == std::vector<uint16_t>{4, 1, 0, 3, 4});
  const Contingency table =
      contingency_of(classes.names, classes.of_points, std::vector<uint16_t>{0, 1, 1, 1, 0}, 3);
  CHECK(table.classes == Names{"-2", "9", "10"});
  CHECK(table.counts == std::vector<std::vector<uint64_t>>{{0, 0, 2}, {1, 1, 0}, {0, 0, 0}});
  CHECK(Rig("-k 1 --truth c1 --columns c0,c1", table_of({{0, 1}})).data().d() == 2);
}

TEST_CASE("a fraction or too many values, however late they come, do not make classes") {
  Rows rows;
  for (int i = 0; i < 5000; ++i) rows.push_back({i == 4000 ? 0.5 : 1, static_cast<double>(i)});
  Rig rig("-k 1", table_of(rows));
  CHECK_THROWS_WITH(read_classes(rig.data(), 0, rig.progress), Contains("0.5"));
  CHECK_THROWS_WITH(read_classes(rig.data(), 1, rig.progress), Contains("4,096"));
}

TEST_CASE("text that a spreadsheet would run stays text, and a signed number stays a number") {
  const auto [text, cell] = GENERATE(table<std::string, std::string>({{"=1+1", "\"'=1+1\""},
                                                                      {" @SUM(A1)", "\"' @SUM(A1)\""},
                                                                      {"-2+3", "\"'-2+3\""},
                                                                      {"+cmd", "\"'+cmd\""},
                                                                      {"\tx", "\"'\tx\""},
                                                                      {"\rx", "\"'\rx\""},
                                                                      {"a;=1", "\"a;=1\""},
                                                                      {"-1.5e-3", "-1.5e-3"},
                                                                      {"+7", "+7"},
                                                                      {"-1,5", "\"-1,5\""},
                                                                      {"a \"b\"", "\"a \"\"b\"\"\""},
                                                                      {"", ""}}));
  std::string out;
  append_cell(out, text);
  CHECK(out == cell);
}

}  // namespace
}  // namespace kstep::test
