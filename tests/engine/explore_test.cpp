// Lists of rows and their sorts, searches and pages; the profile; and the table of classes.
#include <fmt/format.h>

#include <numeric>

#include "engine/analysis/classes.h"
#include "engine/base/errors.h"
#include "engine/explore/class_table.h"
#include "engine/explore/distribution.h"
#include "engine/explore/row_page.h"
#include "engine/explore/row_search.h"
#include "engine/explore/row_sort.h"
#include "tests/support/catch.h"
#include "tests/support/rig.h"

namespace kstep::test {
namespace {

using Ids = std::vector<uint32_t>;

// Rows 0, 1 and 4 lie about (1, 0), and rows 2 and 5 about (10, 3). Row 3 is incomplete.
constexpr const char* kGames =
    "name,x,y,genre,year\n"
    "Tetris,0,0,puzzle,1989\n"
    "=cmd(),1,0,Action,2010\n"
    "Doom,10,0,Action,\n"
    "myst,NA,1,puzzle,1993\n"
    "\"a\tb\",2.0,0,puzzle,2010\n"
    "Zelda,10,6,Action,2017\n";

struct Games {
  Scratch scratch;
  Rig rig{scratch.write("games.csv", kGames) + " --columns x,y --init rows:0,2"};
  StepPtr last = rig.fit().last;
  RowList all{*rig.data().point_set()};

  Ids sorted(const RowSort& sort) {
    return sorted_rows(all, sort, last->labelling.get(), rig.fit_context).rows(0, 9);
  }
  Ids found(const std::string& text) {
    return rows_found(all, text, rig.data().table(), rig.progress).rows(0, 9);
  }
};

// A table that computes value(row, column) for each read.
std::shared_ptr<Table> computed_table(uint64_t rows, size_t columns,
                                      const std::function<double(uint64_t, size_t)>& value) {
  auto table = std::make_shared<Table>();
  table->rows = rows;
  for (size_t c = 0; c < columns; ++c) table->columns.push_back({"c" + std::to_string(c)});
  table->read = [value](std::span<const size_t> which, uint64_t first, size_t count, double* out) {
    for (const size_t column : which) {
      for (size_t i = 0; i < count; ++i) *out++ = value(first + i, column);
    }
  };
  return table;
}

TEST_CASE("a list of four billion rows skips the erased ones, and needs no index") {
  const RowList list(PointSet{computed_table(4000000000, 1, {}), {0, 5, 6}});
  CHECK(list.size() == 3999999997);
  CHECK(list.rows(2, 4) == Ids{3, 4, 7, 8});
  CHECK(list.rows(3999999995, 10) == Ids{3999999998, 3999999999});
  CHECK(list.position_of(3000000000) == 2999999997);
  CHECK_FALSE(list.position_of(5));
  CHECK(list.row_set(3, 3).ids() == Ids{4, 7, 8});

  const RowList part = list.within(RowSet::of(Ids{5, 9, 2, 700})).reordered({700, 2, 9});
  CHECK(part.size() == 3);
  CHECK(part.position_of(9) == 2);
  CHECK(part.row_set(0, 2).ids() == Ids{2, 700});
  CHECK(part.row_set(0, 99).ids() == Ids{2, 9, 700});
}

TEST_CASE("a sort is stable in both directions, and puts missing values last") {
  Games games;
  CHECK(games.sorted({SortKey::column, 4}) == Ids{0, 3, 1, 4, 5, 2});
  CHECK(games.sorted({SortKey::column, 4, true}) == Ids{5, 1, 4, 3, 0, 2});
  CHECK(games.sorted({SortKey::column, 3}) == Ids{1, 2, 5, 0, 3, 4});
  CHECK(games.sorted({SortKey::column, 0}) == Ids{1, 4, 2, 3, 0, 5});  // myst lies between Doom and Tetris
  CHECK(games.sorted({SortKey::cluster, 0, true}) == Ids{2, 5, 0, 1, 4, 3});
  CHECK(games.sorted({SortKey::distance}) == Ids{1, 0, 4, 2, 5, 3});  // 0, 1, 1, 3 and 3
}

TEST_CASE("a sort of many runs gives what a plain stable sort gives") {
  const auto value = [](uint64_t row, size_t column) {
    return column == 1 && row % 11 == 0 ? NAN : static_cast<double>(row * 7919 % 1000);
  };
  Rig rig("-k 1 --columns c0", computed_table(100003, 2, value));
  Ids expected(100003);
  std::iota(expected.begin(), expected.end(), 0);
  std::ranges::stable_sort(expected, std::greater(),
                           [&](uint32_t row) { return row % 11 == 0 ? -1 : value(row, 1); });
  const RowList all(*rig.data().point_set());
  CHECK((sorted_rows(all, {SortKey::column, 1, true}, nullptr, rig.fit_context).rows(0, all.size()) ==
         expected));
}

TEST_CASE("text with too many values for levels is sorted and searched too") {
  std::string text = "x,code\n";
  for (int row = 0; row < 5000; ++row)
    text += fmt::format("{},{}{:04}\n", row, row % 2 == 0 ? "k" : "K", 4999 - row);
  const Scratch scratch;
  Rig rig(scratch.write("codes.csv", text) + " -k 1");
  const RowList all(*rig.data().point_set());
  CHECK(sorted_rows(all, {SortKey::column, 1}, nullptr, rig.fit_context).rows(0, 3) == Ids{4999, 4998, 4997});
  CHECK(rows_found(all, "k0042", rig.data().table(), rig.progress).rows(0, 9) == Ids{4957});
}

TEST_CASE("a sort whose index cannot fit in memory is refused with a remedy") {
  CHECK_THROWS_WITH(require_sort_memory(uint64_t{1} << 50, {SortKey::cluster}, Table()),
                    Contains("Search first"));
}

TEST_CASE("a search finds text in any column, and takes a condition on a real column as one") {
  Games games;
  CHECK(games.found("ACT") == Ids{1, 2, 5});
  CHECK(games.found("199") == Ids{3});
  CHECK(games.found("2.0") == Ids{4});  // as the file spells it
  CHECK(games.found("na") == Ids{3});
  CHECK(games.found("year>=2010") == Ids{1, 4, 5});
  CHECK(games.found("=cmd") == Ids{1});
  CHECK_THROWS_WITH(games.found("price>=2010"), Contains("no column 'price'"));
  CHECK_THROWS_AS(games.found("year>=new"), InputError);
}

TEST_CASE("a page has each row's cells, cluster and distance, or says why it has none") {
  Games games;
  const RowPage page = fetch_rows(games.all, {3, 50, 1, 2}, games.last->labelling, games.rig.data());
  REQUIRE(page.rows.size() == 3);
  CHECK(page.row_at(3)->why_not_fitted == "misses x");
  CHECK_FALSE(page.row_at(3)->cluster);
  CHECK(page.row_at(4)->cluster == 0);
  CHECK(page.row_at(5)->cluster == 1);
  CHECK(page.row_at(5)->distance == Approx(3));
  CHECK(*page.cell_at(4, 1) == "2.0");
  CHECK(page.cell_at(4, 3) == nullptr);
  CHECK(page.row_at(2) == nullptr);

  Rig filtered(games.scratch.path("games.csv") + " --columns x,y -k 1 --where genre=Action");
  CHECK(fetch_rows(games.all, {0, 1}, nullptr, filtered.data()).rows[0].why_not_fitted == "left out");
}

TEST_CASE("a mixture's page and sort use the responsibilities of Bayes' rule") {
  Rig rig("-k 2", table_of({{-1}, {0.25}, {2}}));
  const Feature& x = rig.data().features()[0];
  const double variance = 1 / (x.step * x.step);
  const auto model = std::make_shared<const Model>(
      Model{1, {x.to_stored(-1), x.to_stored(1)}, {0.5, 0.5}, {variance, variance}});
  const RowList all(*rig.data().point_set());
  // The odds for the right component are exp(2x).
  const PageRow row = fetch_rows(all, {1, 1}, model, rig.data()).rows[0];
  CHECK(row.responsibilities[1] == Approx(1 / (1 + std::exp(-0.5))));
  CHECK(row.responsibilities[0] == Approx(1 / (1 + std::exp(0.5))));
  CHECK(sorted_rows(all, {SortKey::probability}, model.get(), rig.fit_context).rows(0, 3) == Ids{1, 0, 2});
}

TEST_CASE("copied rows keep the list's order, and a spreadsheet would run none of them") {
  Games games;
  const RowList list = games.all.reordered({5, 4, 3, 2, 1, 0});
  CHECK(rows_as_text(list, RowSet::of(Ids{1, 3, 4}), games.last->labelling, {{0, "@old"}}, games.rig.data(),
                     games.rig.progress) ==
        "row\tcluster\tcluster_name\tdistance\tname\tx\ty\tgenre\tyear\n"
        "4\t0\t\"'@old\"\t1\t\"a\tb\"\t2.0\t0\tpuzzle\t2010\n"
        "3\t\t\t\tmyst\tNA\t1\tpuzzle\t1993\n"
        "1\t0\t\"'@old\"\t0\t\"'=cmd()\"\t1\t0\tAction\t2010\n");

  Rig large("blobs:n=1e6 -k 1");
  CHECK_THROWS_WITH(rows_as_text(RowList(*large.data().point_set()), RowSet::range(0, 1000000), nullptr, {},
                                 large.data(), large.progress),
                    Contains("Export them"));
}

Profile profile_at_end(Rig& rig) {
  return profile_of(std::make_shared<Baseline>(baseline_of(rig.data(), rig.progress)), *rig.fit().last,
                    rig.fit_context);
}

TEST_CASE("the profile has unfitted and categorical columns, the most telling first") {
  // The clusters are rows 0 to 3 and 4 to 7.
  const Scratch scratch;
  Rig rig(scratch.write("shops.csv",
                        "noise,x,spend,town\n"
                        "1,0,0.5,A\n3,0,1.5,A\n1,0,0.5,A\n3,0,,A\n"
                        "1,1000,2.5,B\n3,1000,3.5,B\n1,1000,2.5,B\n3,1000,3,A\n") +
          " --columns noise,x --init rows:0,4");
  const Profile profile = profile_at_end(rig);
  CHECK(profile.order == std::vector<size_t>{1, 2, 3, 0});
  const std::vector<ProfileCell>& second = profile.clusters[1].cells;
  CHECK(second[0].score == Approx(0).margin(1e-12));
  CHECK(second[1].mean == 1000);
  CHECK(second[1].score == Approx(1));
  // The seven values of spend have a mean of 2, and squares about it that add up to 8.5.
  CHECK(second[2].score == Approx((2.875 - 2) / std::sqrt(8.5 / 7)));
  CHECK_FALSE(profile.baseline->columns[2].fitted);
  // B has 3/4 here and 3/8 in all, so chi-square is (3/8)² / (3/8 × 5/8). Chance gives 1/4 - 1/8 of it.
  CHECK(profile.baseline->columns[3].levels[second[3].level] == "B");
  CHECK(second[3].mean == 0.75);
  CHECK(second[3].score == Approx(std::sqrt(0.6 - 0.125)));

  const Table& table = rig.data().table();
  CHECK(profile_line(*profile.baseline, RowSet::of(Ids{1, 5}), table).cells[2].mean == 2.5);
  const Distribution towns = distribution_of(profile.baseline->columns[3], profile.baseline->all.group,
                                             profile.clusters[1].group, table);
  CHECK(towns.levels == std::vector<std::string>{"B", "A"});
  CHECK(towns.all == std::vector{0.375, 0.625});
  CHECK(towns.part == std::vector{0.75, 0.25});
  const Distribution spend = distribution_of(profile.baseline->columns[2], profile.baseline->all.group,
                                             profile.clusters[1].group, table);
  CHECK(spend.edges.front() == 0.5);
  CHECK(spend.edges[1] == 0.6);
  CHECK(spend.all.front() == 2.0 / 7);
  CHECK(spend.part.back() == 0.25);
}

TEST_CASE("a sampled profile misses no small cluster, and a long tail gets logarithmic bins") {
  const auto value = [](uint64_t row, size_t) {
    return row % 50000 == 7 ? 5000.0 : static_cast<double>(row % 4);
  };
  Rig rig("--init rows:0,7", computed_table(150000, 1, value));
  const Profile profile = profile_at_end(rig);
  CHECK(profile.baseline->all.group.is_sampled());
  CHECK(profile.clusters[0].group.size == 149997);
  CHECK(profile.clusters[0].cells[0].mean == Approx(1.5).margin(0.02));
  CHECK(profile.clusters[1].group.sample == Ids{7, 50007, 100007});
  const Distribution bins = distribution_of(profile.baseline->columns[0], profile.baseline->all.group,
                                            profile.clusters[1].group, rig.data().table());
  CHECK(bins.edges == std::vector<double>{0, 1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000, 10000});
  CHECK(bins.all[2] == Approx(0.5).margin(0.01));
  CHECK(bins.part.back() == 1);
}

TEST_CASE("the table of classes puts the matches on the diagonal, and a class with none last") {
  const Scratch scratch;
  Rig rig(scratch.write("kinds.csv", "x,kind\n0,c\n0,c\n0,c\n0,b\n9,b\n9,b\n9,a\n9,\n") + " --init rows:0,4");
  const KnownClasses known = read_classes(rig.data(), 1, rig.progress);
  const ClassTable table =
      class_table_of(known.names, known.of_points, *rig.fit().last->labelling, rig.fit_context);
  CHECK(table.classes == std::vector<std::string>{"b", "c", "a"});
  CHECK(table.clusters == std::vector<size_t>{1, 0});
  CHECK(table.counts == std::vector<std::vector<uint64_t>>{{2, 0, 1}, {1, 3, 0}});
  CHECK(table.class_totals == std::vector<uint64_t>{3, 3, 1});
  CHECK(table.cluster_totals == std::vector<uint64_t>{3, 4});
  CHECK(table.on_diagonal == 5);
  // Of 21 pairs, 4 share both, 6 a class and 9 a cluster.
  CHECK(table.adjusted_rand_index == Approx((4 - 54.0 / 21) / (7.5 - 54.0 / 21)));
}

}  // namespace
}  // namespace kstep::test
