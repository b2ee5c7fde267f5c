// Delimited text, ARFF and counted text.
#include <fmt/format.h>
#include <zlib.h>

#include "engine/base/errors.h"
#include "engine/formats/column_choice.h"
#include "tests/formats/reading.h"
#include "tests/support/catch.h"

namespace kstep::test {

using namespace std::string_literals;

const char* const kPlain = "x: 1.5 -3; y: 2 4000";

TEST_CASE("every dialect gives the same table, without a note") {
  for (const char* text :
       {"x,y\n1.5,2\n-3,4000", "\xEF\xBB\xBFx,y\r\n1.5,2\r\n-3,4000\r\n\r\n", "x,y\r1.5,2\r-3,4e3\r",
        "x;y\n1,5;2\n-3;4.000,0\n", "x\ty\n1,5\t2\n\u22123\t4\u00A0000\n", "  x  y\n 1.5\t2\n-3   4.0D+03 \n",
        "x, y,\n1.5, +2,\n-3, 4000,\n", "\"x\",\"y\"\n\"1.5\",\"2\"\n\"-3\",\"4,000.0\"\n",
        "x,y\n\"1,5\",2\n-3,4000\n", "sep=:\nx:y\n1.5:2\n-3:4000\n", "# x,y\n1.5,2\n-3,4000\n"}) {
    CAPTURE(text);
    CHECK(chosen(from(text)) == kPlain);
    CHECK(notes(from(text)).empty());
  }
}

TEST_CASE("a row may begin with an empty cell although its delimiter is a comment's sign") {
  const std::string sign = GENERATE("#", "%");
  CHECK(chosen(from(fmt::format("sep={0}\nname{0}x{0}y\na{0}1.5{0}2\n{0}-3{0}4000\n", sign))) == kPlain);
}

TEST_CASE("what is skipped around the data is noted") {
  for (const auto& [text, note] : {std::pair{"Results\n\nx,y\n1.5,2\n-3,4000\n", "1 title line"},
                                   {"x,y\ncm,kg\n1.5,2\n-3,4000\n", "units"},
                                   {"x,y\n1.5,2\n# it's \"odd\n-3,4000\n", "1 comment line (line 3)"},
                                   {"x,y\n1.5,2\n\n-3,4000\n,\n", "2 blank rows"},
                                   {"x,y\n1.5,2\n-3,4000\nTotal,4002\n", "footer"},
                                   {"x y\n\"1\" 1.5 2\n\"2\" -3 4000\n", "row names"}}) {
    CAPTURE(text);
    CHECK(chosen(from(text)) == kPlain);
    CHECK_THAT(notes(from(text)), Contains(note));
  }
  CHECK_THAT(notes(from("x,y\n1,2\n3,4\n5\n")), Contains("too few (line 4)"));
}

TEST_CASE("a row of empty cells keeps its place, unless only such rows follow") {
  for (const char* text : {"x,y\n1,2\n,\n5,6\n", "x\ty\n1\t2\n\t\n \n5\t6\n\t\n",
                           "x;y\n1;2\n\"\";\"\"\n\n5;6\n;\n;\n", "x y\n1 2\n\"\" \"\"\n  \n5 6\n"}) {
    CAPTURE(text);
    CHECK(chosen(from(text)) == "x: 1 _ 5; y: 2 _ 6");
  }
  CHECK(chosen(from("x\n\"\"\n1\n\n\"\"\n3\n\"\"\n")) == "x: _ 1 _ 3");
  CHECK(chosen(from("# x,y\n,\n1,2\n")) == "x: _ 1; y: _ 2");
  CHECK(chosen(from(",x\n0,7\n,\n1,8\n")) == "x: 7 _ 8");
}

TEST_CASE("runs of empty rows may span chunks") {
  std::string run;
  for (int i = 0; i < 300000; ++i) run += ",,,,,,,\n";
  const Table table = from("x,y\n1,2\n3,4\n" + run + "5,6\n" + run);
  CHECK(table.rows == 300003);
  CHECK(table.columns[0].missing == 300000);
  CHECK(values(table, 0).back() == 5);
  CHECK_THAT(notes(table), Contains("300,000 blank rows (the first is line 300005)"));
}

TEST_CASE("a column that does not show its own decimal mark is noted") {
  const std::string text = "v;x\n1.12;1,234\n2.12;2,500\n";
  CHECK(chosen(from(text)) == "v: 1.12 2.12; x: 1234 2500");
  CHECK(notes(from(text)) ==
        "Read the comma in column 'x' as marking thousands, as in '1,234'; if it marks decimals, use "
        "--decimal comma.");
  CHECK(notes(from(text, {.decimal = "point"})).empty());
  const std::string thousands = notes(from("v;x\n1,5;1.234\n"));
  CHECK_THAT(thousands, Contains("'x' as marking thousands"));
  CHECK_THAT(thousands, Contains("--decimal point"));
  const std::string decimals = notes(from("v\tx\n1\t1.234\n"));
  CHECK_THAT(decimals, Contains("'x' as marking decimals"));
  CHECK_THAT(decimals, Contains("--decimal comma"));
  CHECK(notes(from("v\tx\n1\t1.234\n2\t0.234\n")).empty());
  CHECK(notes(from("v,x\n1,1.234\n")).empty());
}

TEST_CASE("numbers beside an empty corner are names") {
  CHECK(chosen(from(",400,450\ns0,0.1,0.2\ns1,0.3,0.4\n")) == "400: 0.1 0.3; 450: 0.2 0.4");
  CHECK(chosen(from(",1,2\n0,5,6\n1,7,8\n")) == "1: 5 7; 2: 6 8");
  CHECK(from(",1,2\n3,5,6\n,7,8\n").rows == 3);
  CHECK(from(",1.5\n2.5,3.5\n").rows == 2);
}

TEST_CASE("a first row that may be names is noted") {
  for (const char* text :
       {"sample,400,450,520\ns0,0.1,0.2,0.3\n", "1,2,3\n0.1,0.2,0.3\n", "sample,1.5,2,2.5\ns0,9,2,7\n"}) {
    CAPTURE(text);
    CHECK(from(text).rows == 2);
    CHECK_THAT(notes(from(text)), Contains("--header yes"));
    CHECK(from(text, {.header = "yes"}).rows == 1);
  }
  CHECK(notes(from("1,2,3\n4,5,6\n")).empty());
  CHECK(notes(from("0,0\n0.5,1.5\n")).empty());
}

TEST_CASE("a label may start like a comment") {
  for (const char* text : {"id,x,y\n#1,1,2\n#2,3,4\n", "id,x,y\na,1,2\n# b,9,9\n#9,9\n#2,3,4\n",
                           "id x y\n#1 1 2\n#run 5 times\nb 3 4\n", "id;x;y\n#a;1,0;2,0\nb;3;4\n"}) {
    CAPTURE(text);
    CHECK(chosen(from(text)) == "x: 1 3; y: 2 4");
  }
  CHECK(chosen(from("x,y\n1,2\n#9,9\n3,4\n")) == "x: 1 3; y: 2 4");
}

TEST_CASE("a first row of words is not always units") {
  const std::string text = "name,x,y\nbob,unknown,unknown\nann,1,2\ncy,3,4\n";
  CHECK_THROWS_WITH(chosen(from(text)), Contains("line 2"));
  CHECK_THROWS_WITH(chosen(from(text)), Contains("--missing"));
  CHECK(chosen(from(text, {.missing = {"unknown"}})) == "x: _ 1 3; y: _ 2 4");
  CHECK(from("name,x,y\nbob,absent,late\nann,1,2\n").rows == 2);
  CHECK(from("x,y\nlost,lost\n1,2\n3,lost\n5,6\n7,8\n").rows == 5);
  for (const char* units : {"name,x\n,cm\nann,1\n", "name,x\nunit,cm\nann,1\n", "name,x\ntext,[cm]\nann,1\n",
                            "day,x\nyyyy-mm-dd,cm\n2020-01-31,1\n"}) {
    CAPTURE(units);
    CHECK(chosen(from(units)) == "x: 1");
  }
}

TEST_CASE("a last row of totals is kept only if its whole label is a class") {
  CHECK(chosen(from("shop,x\nTotal Wine,1\nAldi,2\nTotal,3\n")) == "x: 1 2");
  CHECK(chosen(from("shop,x\n\"Total\",1\nAldi,2\nTotal,3\n")) == "x: 1 2 3");
}

TEST_CASE("the first cells are kept as they are written") {
  using Cells = std::vector<std::string>;
  const Table table = from("x;kind\n1,50;\"caf\xE9\"\n# aside\n;\n07\n;\n");
  CHECK(table.columns[0].first_cells == Cells{"1,50", "", "07"});
  CHECK(table.columns[1].first_cells == Cells{"café", "", ""});
  std::string text = "x,pad\n";
  for (int i = 0; i < 150; ++i) text += fmt::format("{},{}\n", i, std::string(20000, 'a'));
  const Cells cells = from(text).columns[0].first_cells;
  REQUIRE(cells.size() == kShownRows);
  CHECK(cells.back() == "99");
}

TEST_CASE("the smallest tables are read") {
  CHECK(chosen(from("7")) == "column 0: 7");
  CHECK(chosen(from("1,2\n")) == "column 0: 1; column 1: 2");
  CHECK(chosen(from("x,x\n1,2\n")) == "x: 1; x (2): 2");
  CHECK(chosen(from("body mass\n1\n2\n")) == "body mass: 1 2");
}

TEST_CASE("numbers are correctly rounded, short or long") {
  const Table table =
      from("x\n0.1\n-.3\n5.\n123456.789012345\n0.30000000000000004\n9007199254740993\n1.1e-24\n");
  CHECK(values(table, 0) ==
        std::vector<double>{0.1, -.3, 5., 123456.789012345, 0.30000000000000004, 9007199254740993., 1.1e-24});
}

TEST_CASE("names in other encodings become UTF-8") {
  CHECK(chosen(from("\xFF\xFE\xE9\0\r\0\n\0"
                    "5\0"s)) == "é: 5");
  CHECK(chosen(from("\xFE\xFF\0\xE9\0\n\0"
                    "5"s)) == "é: 5");
  CHECK(chosen(from("\x80\xE9\n5\n")) == "€é: 5");
}

TEST_CASE("missing values have many spellings, and one of the user's") {
  const Table table = from("x;y\n1,5;NA\n-200,0;***\ninf;\n#N/A;gone\n2;3\n", {.missing = {"-200", "gone"}});
  CHECK(chosen(table) == "x: 1.5 _ _ _ 2; y: _ _ _ _ 3");
  CHECK(table.columns[1].missing == 4);
}

TEST_CASE("an index, text and an empty column are left out by default") {
  const Table table = from(",x,kind,note\n0,5,\"b,\n\"\"c\"\"\",\n1,6,a,\n3,7,2,\n4,8,a,\n");
  CHECK(chosen(table) == "x: 5 6 7 8");
  CHECK(table.columns[2].levels == std::vector<std::string>{"b,\n\"c\"", "a", "2"});
  CHECK(values(table, 2) == std::vector<double>{0, 1, 2, 1});
  CHECK(find_column(table, "KIND") == 2);
  CHECK(find_column(table, "3") == 3);
  CHECK_THROWS_WITH(find_column(table, "{}"), Contains("'kind'"));
}

TEST_CASE("a typo matters only if its column is chosen") {
  const Table table = from("x,y\n1,2\n3,4\n5,6o\n");
  std::vector<std::string> ignored;
  CHECK(choose_columns(table, {"x"}, ignored).size() == 1);
  CHECK_THROWS_WITH(chosen(table), Contains("line 4"));
  CHECK_THROWS_WITH(chosen(table), Contains("'6o'"));
}

TEST_CASE("an ambiguous file names the option that settles it") {
  CHECK_THROWS_WITH(chosen(from("x;y\n1,234;5\n")), Contains("line 2"));
  CHECK_THROWS_WITH(chosen(from("x;y\n1,234;5\n")), Contains("--decimal"));
  CHECK(chosen(from("x;y\n1,234;5\n", {.decimal = "point"})) == "x: 1234; y: 5");
  CHECK_THROWS_WITH(from("x\n1,5\n2,5\n"), Contains("--decimal comma"));
  CHECK(chosen(from("x\n1,5\n2,5\n", {.decimal = "comma"})) == "x: 1.5 2.5");
  CHECK(chosen(from("9,9\n7,8\n1,2\n", {.header = "2"})) == "7: 1; 8: 2");
}

TEST_CASE("broken text is refused with its cause") {
  for (const auto& [text, cause] : {std::pair{""s, "empty"},
                                    {"x,y\n", "no row"},
                                    {"x,y\n1,2\n1,2\n1,2,3\n", "line 4 has 3 cells"},
                                    {"x,y\n1,2\n1,2\n3,\"4\n5,6\n", "line 4"},
                                    {"ab\0\0\1"s, "not text"},
                                    {"{\"x\": 1}", "JSON"},
                                    {std::string(40 << 20, '1'), "runs on"}}) {
    CHECK_THROWS_WITH(from(text), Contains(cause));
  }
  CHECK_THROWS_AS(from("1", {.delimiter = "two"}), InputError);
}

TEST_CASE("a file of many chunks keeps its order, quoted line ends and line numbers") {
  constexpr size_t kRows = 200000;
  std::string text = "x,y,kind\r\n";
  std::vector<double> expected;
  for (size_t i = 0; i < kRows; ++i) {
    text += fmt::format("{},1,\"a\r\n{}\"\r\n", i, i % 3);
    expected.push_back(static_cast<double>(i));
  }
  expected.push_back(-1);
  text += "-1,1o,b\r\n";
  const Table table = from(text);
  CHECK((values(table, 0) == expected));
  CHECK_THAT(table.columns[1].fault, Contains("line 400002"));
  CHECK(table.columns[2].levels == std::vector<std::string>{"a\n0", "a\n1", "a\n2", "b"});
  CHECK(chosen(from(text, {}, 2)) == "x: 0 1; y: 1 1");
  CHECK(from(text, {}, 150000).rows == 150000);
}

TEST_CASE("gzip is undone, and refused when cut short") {
  const Scratch scratch;
  gzFile file = gzopen(scratch.path("a.csv.gz").c_str(), "wb");
  gzputs(file, "x,y\n1.5,2\n-3,4000\n");
  gzclose(file);
  CHECK(chosen(open({scratch.path("a.csv.gz")})) == kPlain);
  CHECK_THROWS_WITH(from(scratch.read("a.csv.gz").substr(0, 25)), Contains("cut short"));
}

TEST_CASE("standard input is read, unless the job is cancelled") {
  const Scratch scratch;
  REQUIRE(std::freopen(scratch.write("in", "x\n1\n").c_str(), "r", stdin) != nullptr);
  Progress progress;
  progress.cancel();
  CHECK_THROWS_AS(read_table({"-"}, progress), Cancelled);
  CHECK(chosen(open({"-"})) == "x: 1");
}

TEST_CASE("ARFF classes are text even when they are digits") {
  const std::string header = "% note\n@relation r\n@attribute 'a b' REAL\n@attribute class {1,2}\n@data\n";
  CHECK(chosen(from(header + "1.5,2\n?,'1'\n")) == "a b: 1.5 _");
  CHECK_THROWS_WITH(from(header + "{0 1, 1 2}\n"), Contains("sparse"));
}

TEST_CASE("a brace in an ARFF name starts its classes, unless the name is in quotes") {
  const Table table =
      from("@attribute 'a{1}' real\n@attribute \"b{2}\" real\n@attribute c{3,4}\n@data\n1,2,3\n");
  CHECK(chosen(table) == "a{1}: 1; b{2}: 2");
  CHECK(table.columns[2].name == "c");
}

TEST_CASE("counted text is told from a table by its count") {
  CHECK(chosen(from("3 2 2\n1 2 3\n4\n5 6\n")) == "column 0: 1 3 5; column 1: 2 4 6");
  CHECK(from("2 3 2\n1 2 3\n4 5 6\n").k == 2);
  CHECK(from("2 3 2\n1 2 3\n4 5 6\n", {.header = "no"}).rows == 3);
  CHECK(from("5 2 1\n1 2 3\n").rows == 2);
  CHECK_THROWS_WITH(from("4000000000 2 2\n1 2\n3 4\n"), Contains("but 4 follow"));
}

}  // namespace kstep::test
