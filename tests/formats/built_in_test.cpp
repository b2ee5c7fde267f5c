// Samples and generators.
#include <numeric>

#include "engine/formats/builtin/generators.h"
#include "engine/formats/builtin/noise.h"
#include "engine/formats/builtin/samples.h"
#include "engine/formats/column_choice.h"
#include "tests/formats/reading.h"
#include "tests/support/catch.h"

namespace kstep::test {

TEST_CASE("the samples are R's data") {
  for (const Sample& sample : samples()) CHECK(open({"sample:" + sample.name}).notes.empty());
  const std::vector<double> waiting = values(open({"sample:faithful"}), 1);
  CHECK(std::accumulate(waiting.begin(), waiting.end(), 0.0) == 19284);  // sum(faithful$waiting)
  CHECK_THROWS_WITH(open({"sample:irs"}), Contains("iris"));
}

TEST_CASE("a generated value depends neither on n nor on how it is asked for") {
  for (const Generator& generator : generators()) {
    const Table small = open({generator.name + ":d=3"});
    const std::vector<size_t> columns = {2, 0};
    std::vector<double> part(2);
    open({generator.name + ":n=4e9,d=3"}).read(columns, 300, 1, part.data());
    CHECK(part == std::vector<double>{values(small, 2)[300], values(small, 0)[300]});
    CHECK(values(open({generator.name + ":d=3,seed=1"}), 0) != values(small, 0));
  }
}

TEST_CASE("vector code draws the same bits as the polar method does one row at a time") {
  constexpr uint64_t kFirst = 4000000000;
  const size_t count = GENERATE(size_t{1}, size_t{37}, formats::kBatchRows);
  const Random random(count);
  formats::PlanePoints normals;
  std::vector<uint32_t> picks(count);
  draw_normals(random, kFirst, count, normals);
  formats::draw_below(random, kFirst, count, 4000000007, picks.data());
  for (size_t i = 0; i < count; ++i) {
    double x = 1;
    double y = 1;
    for (uint64_t position = (kFirst + i) * 64; x * x + y * y >= 1; ++position) {
      x = (static_cast<int32_t>(random.bits(position)) + 0.5) / 0x1p31;
      y = (static_cast<int32_t>(random.bits(position) >> 32) + 0.5) / 0x1p31;
    }
    const double s = x * x + y * y;
    REQUIRE(normals.x[i] == x * std::sqrt(-2 * portable_log(s) / s));
    REQUIRE(normals.y[i] == y * std::sqrt(-2 * portable_log(s) / s));
    REQUIRE(picks[i] == random.below(kFirst + i, 4000000007));
  }
}

TEST_CASE("a blob is normal: 68.27% of it lies within one standard deviation") {
  const std::vector<double> x = values(open({"blobs:n=1e5,k=1"}), 0);
  const double mean = std::accumulate(x.begin(), x.end(), 0.0) / 1e5;
  double variance = 0;
  for (const double value : x) variance += (value - mean) * (value - mean) / 1e5;
  double within = 0;
  for (const double value : x) within += (value - mean) * (value - mean) < variance ? 1e-5 : 0;
  CHECK(within == Approx(0.6827).margin(0.005));
}

TEST_CASE("the truth column says which ring a row is on") {
  const Table table = open({"rings"});
  const std::vector<double> x = values(table, 0);
  const std::vector<double> y = values(table, 1);
  const std::vector<double> truth = values(table, 2);
  for (size_t i = 0; i < x.size(); ++i)
    REQUIRE(std::hypot(x[i], y[i]) == Approx(1 + 1.5 * truth[i]).margin(0.5));
}

TEST_CASE("the truth column is left out without a note, unless it comes from a file") {
  std::vector<std::string> noted;
  CHECK(choose_columns(open({"blobs"}), {}, noted) == std::vector<size_t>{0, 1});
  CHECK(noted.empty());
  choose_columns(from("x,truth\n1,a\n"), {}, noted);
  CHECK_THAT(join(noted, " "), Contains("'truth'"));
}

TEST_CASE("a wrong setting is refused with the right ones") {
  CHECK_THROWS_WITH(open({"blobs:m=3"}), Contains("spread"));
  CHECK_THROWS_WITH(open({"blobs:n=1e10"}), Contains("4294967295"));
  CHECK_THROWS_WITH(open({"moons:d=1"}), Contains("from 2"));
}

}  // namespace kstep::test
