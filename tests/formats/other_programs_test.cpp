// Files as other programs write them: libsvm, Orange, Weka, R and word vectors.
#include "engine/formats/column_choice.h"
#include "tests/formats/reading.h"
#include "tests/support/catch.h"

namespace kstep::test {

using namespace std::string_literals;

TEST_CASE("libsvm's features are columns, with 0 where a line leaves one out") {
  const Table table = from("# note\n+1 qid:7 1:0.50 3:2 # 4:4\n-1\n\n2,5\t2:1e3  3:nan\n");
  CHECK(chosen(table) == "feature 1: 0.5 0 0; feature 2: 0 0 1000; feature 3: 2 0 _");
  CHECK(texts(table, 0) == Texts{"+1", "-1", "2,5"});
  CHECK(texts(table, 1) == Texts{"0.50", "0", "0"});
  CHECK(table.columns[3].missing == 1);
  std::vector<std::string> ignored;
  CHECK(choose_columns(table, {"label", "qid"}, ignored) == std::vector<size_t>{0, 4});
  CHECK(chosen(from("1 0:5 1:6\n")) == "feature 0: 5; feature 1: 6");
}

TEST_CASE("libsvm text of many chunks keeps its order") {
  std::string text;
  std::vector<double> expected;
  for (int i = 0; i < 200000; ++i) {
    text += fmt::format("1 {}:{}\n", 1 + i % 2, i);
    expected.push_back(i % 2 * i);
  }
  CHECK((values(from(text), 2) == expected));
  CHECK(chosen(from(text, {}, 2)) == "feature 1: 0 0; feature 2: 0 1");
}

TEST_CASE("broken libsvm text is refused with its line") {
  for (const auto& [line, cause] : {std::pair{"1 4000000000:1", "line 2 has the feature"},
                                    {"1 99999999999999999999999:1", "line 2 has the feature"},
                                    {"1 2:1 2:1", "out of order"},
                                    {"1 -2:1", "index:value"},
                                    {"1 7", "index:value"},
                                    {"1:5 2:1", "not a number"},
                                    {"1 2:x", "line 2 has 'x'"}}) {
    CHECK_THROWS_WITH(from("0 1:1\n"s + line + "\n"), Contains(cause));
  }
}

TEST_CASE("a table with times of day is not libsvm") {
  CHECK(chosen(from("1 12:30 5\n2 12:45 6\n")) == "column 0: 1 2; column 2: 5 6");
  CHECK(chosen(from("1 12:30\n2 12:45\n", {.delimiter = "space"})) == "column 0: 1 2");
  CHECK(chosen(from("1\t12:30\n2\t12:45\n3\t09:05\n")) == "column 0: 1 2 3");
}

TEST_CASE("a line of counts is skipped, and must be right") {
  CHECK(chosen(from("2 3\n1 2 3\n4 5 6\n")) == "column 0: 1 4; column 1: 2 5; column 2: 3 6");
  CHECK(chosen(from("2\n1 2\n4 5\n")) == "column 0: 1 4; column 1: 2 5");
  CHECK(chosen(from("3 2\noak 1 2\nelm 4 5\nash 6 7\n")) == "column 1: 1 4 6; column 2: 2 5 7");
  CHECK(from("3 2\n1 2.5\n4 5.5\n6 7.5\n").rows == 3);
  CHECK(from("4 2\n1 2.5\n4 5.5\n6 7.5\n").rows == 4);
  CHECK(from("3 2\n1 2\n4 5\n6 7\n").rows == 4);
  CHECK_THROWS_WITH(from("5 3\n1 2 3\n4 5 6\n"), Contains("announces 5 rows"));
  CHECK(from("5 3\n1 2 3\n4 5 6\n", {}, 1).rows == 1);
}

TEST_CASE("runs of tabs are one delimiter only where that makes the rows even") {
  const Table table = from("x y\tz\n1\t2\n3\t\t4\n5\t6\t\n");
  CHECK(chosen(table) == "x y: 1 3 5; z: 2 4 6");
  CHECK_THAT(notes(table), Contains("--delimiter tab"));
  CHECK(chosen(from("x\ty\tz\n1\t\t3\n4\t5\n")) == "x: 1 4; y: _ 5; z: 3 _");
  CHECK(chosen(from("1\t\t3\n\t5\t6\n7\t8\t\n")) == "column 0: 1 _ 7; column 1: _ 5 8; column 2: 3 6 _");
}

TEST_CASE("Orange's header gives the types and roles of the columns") {
  const Table table = from(
      "id\tx\tgrade\ty\tkind\nc\tcontinuous\td\tc\ta "
      "b\nmeta\tunit=cm\t\t\tclass\n7\t1\t2\t?\ta\n8\t3\t1\t4\tb\n");
  CHECK(chosen(table) == "x: 1 3; y: _ 4");
  CHECK(table.columns[2].levels == Texts{"2", "1"});
  CHECK(chosen(from("x,y\nc,c\n,\n1,2\n3,4\n")) == "x: 1 3; y: 2 4");
  CHECK(chosen(from("Survey\n\nx,y\nc,c\n,meta\n1,2\n3,4\n")) == "x: 1 3");
  CHECK(chosen(from("t,force\ns,n\n\n1,2\n3,4\n")) == "t: 1 3; force: 2 4");
  CHECK(from("a,b\nc,d\nm,c\ne,f\n").rows == 3);
}

TEST_CASE("any sign may be a word in a file of word vectors") {
  const Table table = from("oak 1 2\n\" 3 4\n# 5 6\n\"a 7 8\n// 9 1\nelm\" 2 3\n");
  CHECK(texts(table, 0) == Texts{"oak", "\"", "#", "\"a", "//", "elm\""});
  CHECK(values(table, 1) == std::vector<double>{1, 3, 5, 7, 9, 2});
}

TEST_CASE("full-width digits are digits") {
  const Table table = from("１．５,－２０\n3,4\n");
  CHECK(chosen(table) == "column 0: 1.5 3; column 1: -20 4");
  CHECK(texts(table, 0) == Texts{"１．５", "3"});
}

TEST_CASE("a hash that means number stays in its name") {
  CHECK(chosen(from("# of rooms,area\n1,20\n")) == "# of rooms: 1; area: 20");
  CHECK(chosen(from("# rooms,# baths\n1,2\n")) == "# rooms: 1; # baths: 2");
  CHECK(chosen(from("# of rooms,area\n1,20\n", {.header = "1"})) == "# of rooms: 1; area: 20");
  CHECK(chosen(from("# offset,area\n1,20\n")) == "offset: 1; area: 20");
}

TEST_CASE("numbers are names if theirs is the only line in quotes") {
  CHECK(chosen(from("\"400\",\"1.5\"\n1,2\n3,4\n")) == "400: 1 3; 1.5: 2 4");
  CHECK(from("\"400\",\"1.5\"\n\"1\",\"2\"\n").rows == 2);
  CHECK(from("\"1,5\",\"2,5\"\n1,2\n").rows == 2);
}

TEST_CASE("ARFF classes of whole numbers are fitted on request, as those numbers") {
  const Table table =
      from("@attribute flow {16, 2,'3'}\n@attribute x real\n@attribute k {1,2}\n@data\n2,4,1\n16,5,2\n");
  CHECK(chosen(table) == "x: 4 5");
  std::vector<std::string> ignored;
  CHECK(choose_columns(table, {"flow"}, ignored).size() == 1);
  CHECK(values(table, 0) == std::vector<double>{2, 16});
  CHECK(table.columns[2].levels == Texts{"1", "2"});
}

TEST_CASE("an ARFF row may end in a weight and a comment") {
  const Table table = from(
      "@attribute x real % cm\n@attribute s string\n@data\n1,50%,{1} % it's, 'odd\n2,'a % b'%c\n3,d, {0.5} % "
      "e\n");
  CHECK(chosen(table) == "x: 1 2 3");
  CHECK(texts(table, 1) == Texts{"50%", "a % b", "d"});
  CHECK_THAT(notes(table), Contains("2 instance weights (the first is on line 4)"));
}

TEST_CASE("a format that is not read is named, with a way in") {
  for (const auto& [start, name] : {std::pair{"MATLAB 5.0 MAT-file, Platform"s, "MATLAB"},
                                    {"GIF89a"s, "neither PNG nor JPEG"},
                                    {"RIFF\0\0\0\0WEBPVP8 "s, "neither PNG nor JPEG"}}) {
    CHECK_THROWS_WITH(from(start), Contains(name) && Contains("Save"));
  }
  CHECK(chosen(from("PAR1\tPAR2\n1\t2\n")) == "PAR1: 1; PAR2: 2");
}

}  // namespace kstep::test
