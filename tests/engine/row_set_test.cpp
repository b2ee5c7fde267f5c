// Sets of rows, held against plain lists; and conditions on a column.
#include <cmath>

#include "engine/base/errors.h"
#include "engine/base/random.h"
#include "engine/data/condition.h"
#include "tests/support/catch.h"
#include "tests/support/rig.h"

namespace kstep::test {
namespace {

constexpr uint32_t kAllRows = 3000;

RowIds rows_that(const std::function<bool(uint32_t)>& passes) {
  RowIds rows;
  for (uint32_t row = 0; row < kAllRows; ++row) {
    if (passes(row)) rows.push_back(row);
  }
  return rows;
}

// A random half of the rows, with a long stretch that is full and one that is empty.
bool is_member(uint64_t seed, uint32_t row) {
  if (row >= 600 && row < 2400) return row < 1300;
  return Random(seed).below(row, 2) == 0;
}

TEST_CASE("a set of rows counts and finds its members, and the rows that it lacks") {
  const RowIds members = rows_that([](uint32_t row) { return is_member(1, row); });
  const RowIds others = rows_that([](uint32_t row) { return !is_member(1, row); });
  const RowSet set = RowSet::of(members);
  CHECK(set.ids() == members);
  CHECK(set.end() == members.back() + 1);
  for (size_t i = 0; i < members.size(); ++i) {
    REQUIRE(set.nth(i) == members[i]);
    REQUIRE(set.count_before(members[i]) == i);
  }
  for (size_t i = 0; i < others.size(); ++i) REQUIRE(set.nth_absent(i) == others[i]);
  CHECK(set.nth_absent(others.size() + 500) == kAllRows + 500);
  CHECK(RowSet().nth_absent(7) == 7);
  CHECK(RowSet::range(62, 66).ids() == RowIds{62, 63, 64, 65});
}

TEST_CASE("sets of rows combine as their members do") {
  const RowSet a = RowSet::of(rows_that([](uint32_t row) { return is_member(1, row); }));
  const RowSet b = RowSet::of(rows_that([](uint32_t row) { return row % 3 == 0 && row < 2000; }));
  CHECK((a | b).ids() == rows_that([&](uint32_t row) { return a.contains(row) || b.contains(row); }));
  CHECK((a & b).ids() == rows_that([&](uint32_t row) { return a.contains(row) && b.contains(row); }));
  CHECK((b - a).ids() == rows_that([&](uint32_t row) { return b.contains(row) && !a.contains(row); }));
  CHECK(((a & b) - b).empty());
}

TEST_CASE("rows become points and rows again, whichever rows are skipped") {
  const RowSet skipped = RowSet::of(rows_that([](uint32_t row) { return is_member(2, row); }));
  const RowSet rows = RowSet::of(rows_that([](uint32_t row) { return row % 5 != 0; }));
  RowIds points;
  (rows - skipped).for_each([&](uint64_t row) {
    points.push_back(static_cast<uint32_t>(row - skipped.count_before(row)));
  });
  CHECK(without_gaps(rows, skipped).ids() == points);
  CHECK(with_gaps(RowSet::of(points), skipped) == rows - skipped);
}

TEST_CASE("a condition is read with any sign, and reads back from its text") {
  CHECK(parse_condition(" Year >= 2010 ") == Condition{"Year", Relation::at_least, "2010"});
  CHECK(parse_condition("g==b") == Condition{"g", Relation::equal, "b"});
  CHECK(parse_condition("g!=") == Condition{"g", Relation::unequal, ""});
  const Condition awkward{"p<0.05", Relation::less, "=1"};
  CHECK(parse_condition(text_of(awkward)) == awkward);
  for (const char* text : {"Year", ">3", "x<", "x!3"}) CHECK_THROWS_AS(parse_condition(text), InputError);
}

TEST_CASE("a row that misses a value meets only a test for that, or one of inequality") {
  const auto table = table_of({{1, 5}, {NAN, 6}, {3, 7}, {4, 8}});
  Progress progress;
  const auto where = [&](const std::vector<Condition>& all) {
    return rows_where(*table, all, progress).ids();
  };
  CHECK(where({parse_condition("0<=3")}) == RowIds{0, 2});
  CHECK(where({parse_condition("0!=3")}) == RowIds{0, 1, 3});
  CHECK(where({parse_condition("0=")}) == RowIds{1});
  CHECK(where({parse_condition("0>1"), parse_condition("1<8")}) == RowIds{2});
  CHECK_THROWS_AS(where({parse_condition("0=many")}), InputError);
}

}  // namespace
}  // namespace kstep::test
