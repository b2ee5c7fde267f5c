// NumPy and NetCDF files.
#include <netcdf.h>
#include <zip.h>

#include "tests/formats/reading.h"
#include "tests/support/catch.h"
#include "tests/support/npy.h"

namespace kstep::test {

namespace {

using namespace std::string_literals;

// X holds packed shorts, one of them a fill, and comes last in the file.
std::string task(int format, int start_row, size_t history_length) {
  const Scratch scratch;
  int file = 0;
  int dimensions[3] = {};
  int guess = 0;
  int x = 0;
  const short fill = -1;
  const double scale = 0.5;
  const short stored[] = {2, 4, -1, 8};
  const int starts[] = {start_row, 0};
  REQUIRE(nc_create(scratch.path("a.nc").c_str(), format, &file) == NC_NOERR);
  nc_put_att_text(file, NC_GLOBAL, "history", history_length, std::string(history_length, 'h').c_str());
  nc_def_dim(file, "N_repeat", 1, &dimensions[0]);
  nc_def_dim(file, "N_samples", 2, &dimensions[1]);
  nc_def_dim(file, "N_features", 2, &dimensions[2]);
  nc_def_var(file, "GUESS", NC_INT, 2, &dimensions[0], &guess);
  nc_def_var(file, "X", NC_SHORT, 2, &dimensions[1], &x);
  nc_put_att_short(file, x, "_FillValue", NC_SHORT, 1, &fill);
  nc_put_att_double(file, x, "scale_factor", NC_DOUBLE, 1, &scale);
  nc_enddef(file);
  nc_put_var_int(file, guess, starts);
  nc_put_var_short(file, x, stored);
  REQUIRE(nc_close(file) == NC_NOERR);
  return scratch.read("a.nc");
}

}  // namespace

TEST_CASE("arrays are read in either order and byte order") {
  CHECK(chosen(from(npy("'|u1'", "(2, 2)", "\1\2\3\4"))) == "column 0: 1 3; column 1: 2 4");
  CHECK(chosen(from(npy("'|u1'", "(2, 2)", "\1\2\3\4", true))) == "column 0: 1 2; column 1: 3 4");
  CHECK(chosen(from(npy("'|u1'", "(2, 2)", "\1\2\3\4", true), {}, 1)) == "column 0: 1; column 1: 3");
  CHECK(chosen(from(npy("'>i2'", "(2,)", "\1\2\xFF\xFE"))) == "column 0: 258 -2");
  CHECK(chosen(from(npy("'<f2'", "(3,)", "\0\x3E\0\xC0\0\x7C"s))) == "column 0: 1.5 -2 _");
}

TEST_CASE("a large array of floats is read whole, with its infinities and NaNs missing") {
  constexpr size_t kRows = 70001;
  constexpr size_t kWidth = 37;
  const bool fortran = GENERATE(false, true);
  const auto position = [&](size_t row, size_t c) { return fortran ? c * kRows + row : row * kWidth + c; };
  std::vector<float> cells(kRows * kWidth);
  for (size_t i = 0; i < cells.size(); ++i) cells[position(i / kWidth, i % kWidth)] = static_cast<float>(i);
  cells[position(2000, 5)] = NAN;
  cells[position(kRows - 1, 5)] = -INFINITY;
  const std::string data(reinterpret_cast<const char*>(cells.data()), cells.size() * sizeof(float));
  const Table table = from(npy("'<f4'", "(70001, 37)", data, fortran));
  for (size_t c = 0; c < kWidth; ++c) {
    const std::vector<double> column = values(table, c);
    size_t right = 0;
    for (size_t row = 0; row < kRows; ++row)
      right += column[row] == static_cast<double>(row * kWidth + c) ? 1 : 0;
    CHECK(table.columns[c].missing == (c == 5 ? 2 : 0));
    CHECK(right == kRows - table.columns[c].missing);
  }
  CHECK(std::isnan(values(table, 5).back()));
}

TEST_CASE("a sentinel matches after rounding to the array's type") {
  CHECK(chosen(from(npy("'>f4'", "(2,)", "\x3D\xCC\xCC\xCD\x40\0\0\0"s), {.missing = {"0.1"}})) ==
        "column 0: _ 2");
}

TEST_CASE("a record's fields are columns") {
  const Table table =
      from(npy("[('a', '|i1'), ('', '|V1'), ('s', '|S2'), ('v', '|u1', (2,))]", "(1,)", "\7 k\0\1\2"s));
  CHECK(chosen(table) == "a: 7; v[0]: 1; v[1]: 2");
  CHECK(table.columns[1].levels == std::vector<std::string>{"k"});
}

TEST_CASE("an array's cells read as the shortest text of their own type") {
  const std::string floats = "\x3D\xCC\xCC\xCD\xC3\x48\0\0\x7F\xC0\0\0\xFF\x80\0\0"s;
  CHECK(texts(from(npy("'>f4'", "(4,)", floats), {.missing = {"-200"}}), 0) ==
        Texts{"0.1", "-200", "", "-inf"});
  CHECK(texts(from(npy("'>f2'", "(2,)", "\x2E\x66\x3C\x01")), 0) == Texts{"0.1", "1.001"});
  CHECK(texts(from(npy("'>i8'", "(1,)", "\0\x20\0\0\0\0\0\1"s)), 0) == Texts{"9007199254740993"});
}

TEST_CASE("a record's strings and dates keep their text, however many there are") {
  std::string data;
  for (int i = 0; i < 5000; ++i) data += fmt::format("{:04}", i) + "\xE9\0\0\0"s;
  const Table table = from(npy("[('id', '|S4'), ('s', '<U1')]", "(5000,)", data));
  const size_t columns[] = {1, 0};
  CHECK(cell_texts(table, columns, 4998, 2) == Texts{"é", "é", "4998", "4999"});
  const std::string ticks = "\0\0\0\0\0\0\0\x20\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\x80\0\0\0\0\0\0\0"s;
  CHECK(texts(from(npy("[('t', '>M8[D]')]", "(3,)", ticks)), 0) == Texts{"1970-02-02", "1969-12-31", ""});
  CHECK(texts(from(npy("[('t', '>M8[ms]')]", "(3,)", ticks)), 0) ==
        Texts{"1970-01-01T00:00:00.032", "1969-12-31T23:59:59.999", ""});
}

TEST_CASE("escapes in a field's name are undone") {
  const Table table = from(npy(R"([('nb\xa0sp', '|u1'), ('a\u200b\'\\', '|u1')])", "(1,)", "\1\2"));
  CHECK(table.columns[0].name == "nb\u00A0sp");
  CHECK(table.columns[1].name == "a\u200B'\\");
}

TEST_CASE("an array that cannot be a table is refused before memory is taken") {
  CHECK_THROWS_WITH(from(npy("'|O'", "(4,)", "")), Contains("object"));
  CHECK_THROWS_WITH(from(npy("'<c16'", "(4,)", "")), Contains("real numbers"));
  CHECK_THROWS_WITH(from(npy("'<f8'", "(4000000000, 1000)", "")), Contains("cut short"));
  CHECK_THROWS_WITH(from(npy("'<f8'", "(2, 4294967296, 4294967296)", "")), Contains("columns"));
  CHECK_THROWS_WITH(from(npy("'<f8'", "(0, 2)", "")), Contains("empty"));
  CHECK_THROWS_WITH(from(npy(std::string(40, '['), "(2,)", "")), Contains("damaged"));
}

TEST_CASE("an archive of several arrays needs a name") {
  const Scratch scratch;
  const std::string array = npy("'|u1'", "(2,)", "\1\2");
  zip_t* archive = zip_open(scratch.path("a.npz").c_str(), ZIP_CREATE, nullptr);
  for (const char* name : {"a.npy", "b.npy"}) {
    zip_file_add(archive, name, zip_source_buffer(archive, array.data(), array.size(), 0), 0);
  }
  REQUIRE(zip_close(archive) == 0);
  CHECK_THROWS_WITH(open({scratch.path("a.npz")}), Contains("--variable from: 'a', 'b'"));
  CHECK(chosen(open({scratch.path("a.npz"), "b"})) == "column 0: 1 2");
  Progress progress;
  const SourceChoices choices = choices_for(scratch.path("a.npz"), progress);
  CHECK(choices.variables == Texts{"a", "b"});
  CHECK(choices.unused == std::vector{Setting::delimiter, Setting::decimal, Setting::header});
}

TEST_CASE("an Excel workbook is told from an archive of arrays") {
  const Scratch scratch;
  zip_t* archive = zip_open(scratch.path("a.xlsx").c_str(), ZIP_CREATE, nullptr);
  zip_file_add(archive, "xl/workbook.xml", zip_source_buffer(archive, "<a/>", 4, 0), 0);
  REQUIRE(zip_close(archive) == 0);
  CHECK_THROWS_WITH(open({scratch.path("a.xlsx")}), Contains("Excel workbook"));
}

TEST_CASE("a NetCDF task is unpacked and gives its starts, whatever the length of its header") {
  const int format = GENERATE(NC_CLOBBER, NC_64BIT_DATA, NC_NETCDF4);
  const size_t history_length = GENERATE(1, 100, 5000);
  const std::string bytes = task(format, 1, history_length);
  const Table table = from(bytes);
  CHECK(chosen(table) == "column 0: 1 _; column 1: 2 4");
  CHECK(table.start_rows == std::vector<std::vector<uint64_t>>{{1, 0}});
  CHECK_THROWS_WITH(from(bytes.substr(0, bytes.size() - 3)), Contains("cannot be read"));
  CHECK_THROWS_WITH(from(task(format, 2, history_length)), Contains("no row of X"));
}

}  // namespace kstep::test
