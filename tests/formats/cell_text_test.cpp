// The text of cells and headers, as text files spell them.
#include <random>

#include "engine/formats/column_choice.h"
#include "engine/formats/text/spellings.h"
#include "tests/formats/reading.h"
#include "tests/support/catch.h"

namespace kstep::test {

namespace {

// A number of 1 to 22 digits in any usual layout. Runs of zeros and nines make rounding carry far.
std::string random_number(std::mt19937& random) {
  const auto below = [&](size_t count) { return random() % count; };
  const char run = "09?"[below(3)];
  std::string text;
  for (size_t i = 1 + below(22); i > 0; --i)
    text += run != '?' && below(12) > 0 ? run : static_cast<char>('0' + below(10));
  if (below(2) == 0) text[0] = '1';
  const bool has_exponent = below(2) == 0;
  if (below(8) > 0) text.insert(has_exponent || below(2) == 0 ? 1 : below(text.size() + 1), ".");
  if (has_exponent) text += fmt::format("{}{}{:02}", "eE"[below(2)], "+-"[below(2)], below(2) * below(110));
  return below(2) == 0 ? "-" + text : text;
}

}  // namespace

TEST_CASE("numbers keep their spelling") {
  const Texts cells = {"007",    "1.50",    "1e3",   "N/A",    "-200",
                       "6o",     "",        "-0.0",  "+4",     ".5",
                       "5.",     "inf",     "1",     "1e+03",  "1.0D+03",
                       "1e-400", "\u22123", "0e+05", "12e+01", "0.30000000000000004"};
  const std::string quote = GENERATE("", "\"");
  std::string text = "x,y\n";
  for (const std::string& cell : cells) text += fmt::format("{0}{1}{0},1\n", quote, cell);
  CHECK(texts(from(text, {.missing = {"-200"}}), 0) == cells);
}

TEST_CASE("numbers of any length keep their spelling, with either decimal mark") {
  const char mark = GENERATE('.', ',');
  std::mt19937 random(static_cast<uint32_t>(mark));
  Texts cells(200000);
  std::string text = "x;y\n";
  for (std::string& cell : cells) {
    cell = random_number(random);
    std::ranges::replace(cell, '.', mark);
    text += cell + ";1\n";
  }
  const Table table = from(text, {.decimal = mark == ',' ? "comma" : "point"});
  CHECK(table.delimiter == ';');
  CHECK(table.decimal_mark == mark);
  const Texts found = texts(table, 0);
  REQUIRE(found.size() == cells.size());
  for (size_t i = 0; i < cells.size(); ++i) {
    if (found[i] != cells[i]) REQUIRE(found[i] == cells[i]);
  }
}

TEST_CASE("text keeps its spelling, however many distinct values it has") {
  constexpr size_t kRows = 60000;
  std::vector<Texts> cells(4);
  std::string text = ",name,mixed,kind\n";
  for (size_t i = 0; i < kRows; ++i) {
    cells[0].push_back(fmt::format("{:06}", i));
    cells[1].push_back(i % 7 == 0 ? "NA" : fmt::format("name {}", i));
    cells[2].push_back(i % 3 == 0 ? fmt::format("{}.50", i) : "word");
    cells[3].push_back(Texts{"a", "b", "c", "1.0", "01", " a "}[i % 6]);
    text += fmt::format("{},{},{},\"{}\"\n", cells[0][i], cells[1][i], cells[2][i], cells[3][i]);
  }
  const Table table = from(text, {.header = "yes"});
  for (size_t c = 0; c < cells.size(); ++c) CHECK((texts(table, c) == cells[c]));
  CHECK(table.columns[2].levels.empty());
  CHECK(std::isnan(values(table, 2)[0]));
  CHECK(table.columns[3].levels == Texts{"a", "b", "c", "1"});
  const size_t columns[] = {2, 1};
  CHECK(cell_texts(table, columns, 59997, 2) == Texts{"59997.50", "word", "NA", "name 59998"});
}

TEST_CASE("ARFF and counted text keep their spelling") {
  const Table arff = from("@attribute x real\n@attribute s string\n@data\n1.50,'it\\'s'\n?,007\n");
  CHECK(texts(arff, 0) == Texts{"1.50", "?"});
  CHECK(texts(arff, 1) == Texts{"it's", "007"});
  CHECK(texts(from("3 2 2\n1 2.0 3\n04\n5 NA\n"), 1) == Texts{"2.0", "04", "NA"});
}

TEST_CASE("rows that are spelled alike share one record of it") {
  formats::Spellings spellings(1000, 3);
  for (size_t cell = 0; cell < 3000; ++cell)
    spellings.set(cell, {formats::Spelling::fixed, static_cast<uint8_t>(cell % 3)}, {});
  spellings.finish(1000);
  CHECK(spellings.bytes() == 3);
  CHECK(spellings.text(999, 2, 1.5, '.') == "1.50");
}

TEST_CASE("a header cell is kept where the name differs from it") {
  const Table table = from(",x,x,\"a\nb\"\n0,1,2,3\n");
  CHECK(table.columns[0].header_cell == "");
  CHECK_FALSE(table.columns[1].header_cell);
  CHECK(table.columns[2].header_cell == "x");
  CHECK(table.columns[3].header_cell == "a\nb");
  CHECK_FALSE(from("1,2\n").columns[0].header_cell);
}

TEST_CASE("very long names are cut between characters, and stay unique") {
  const std::string name = repeated("é", 400000);
  const Table table = from(name + "a," + name + "b\n1,2\n");
  CHECK(table.columns[0].name == repeated("é", 1000) + "…");
  CHECK(table.columns[1].name == repeated("é", 1000) + "… (2)");
  CHECK((table.columns[1].header_cell == name + "b"));
  CHECK(find_column(table, name + "b") == 1);
}

}  // namespace kstep::test
