// NetCDF's attributes, its variables of text, and the process in which its library runs.
#include <netcdf.h>
#include <unistd.h>

#include <csignal>
#include <numeric>

#include "engine/base/errors.h"
#include "engine/base/forked_writer.h"
#include "tests/formats/reading.h"
#include "tests/support/catch.h"

namespace kstep::test {

namespace {

// A NetCDF-4 file with a variable x along the dimension 0, and whatever `add` defines, given the ids of both.
Table file_with(nc_type type, const std::vector<double>& stored, const std::function<void(int, int)>& add) {
  const Scratch scratch;
  int file = 0;
  int rows = 0;
  int x = 0;
  REQUIRE(nc_create(scratch.path("a.nc").c_str(), NC_NETCDF4, &file) == NC_NOERR);
  nc_def_dim(file, "rows", stored.size(), &rows);
  nc_def_var(file, "x", type, 1, &rows, &x);
  add(file, x);
  nc_put_var_double(file, x, stored.data());
  REQUIRE(nc_close(file) == NC_NOERR);
  return open({scratch.path("a.nc")});
}

}  // namespace

TEST_CASE("a valid range is in unpacked units if it is of floating point") {
  const nc_type range_type = GENERATE(NC_FLOAT, NC_SHORT);
  const Table table = file_with(NC_SHORT, {20, 999, 1000, 3150, 4001}, [&](int file, int x) {
    const float scale = 0.01F;
    const float range[] = {10, 40};
    nc_put_att_float(file, x, "scale_factor", NC_FLOAT, 1, &scale);
    nc_put_att_float(file, x, "valid_range", range_type, 2, range);
  });
  CHECK(texts(table, 0) ==
        (range_type == NC_FLOAT ? Texts{"", "", "10", "31.5", ""} : Texts{"0.2", "", "", "", ""}));
  CHECK(table.columns[0].missing == (range_type == NC_FLOAT ? 3 : 4));
}

TEST_CASE("attributes that are written as text are honoured, or else noted") {
  const auto with_missing = [](const std::string& missing) {
    return file_with(NC_BYTE, {-56, 7, 9}, [&](int file, int x) {
      const char* yes = "true";
      nc_put_att_string(file, x, "_Unsigned", 1, &yes);
      nc_put_att_text(file, x, "missing_value", missing.size(), missing.c_str());
    });
  };
  CHECK(chosen(with_missing("7")) == "x: 200 _ 9");
  CHECK(chosen(with_missing("7.f, 9")) == "x: 200 _ _");
  CHECK_THAT(notes(with_missing("none")), Contains("missing_value"));
}

TEST_CASE("the choices for a NetCDF file are its arrays of numbers, in every group") {
  const Scratch scratch;
  int file = 0;
  int group = 0;
  int rows = 0;
  int id = 0;
  REQUIRE(nc_create(scratch.path("a.nc").c_str(), NC_NETCDF4, &file) == NC_NOERR);
  nc_def_dim(file, "rows", 3, &rows);
  nc_def_var(file, "depth", NC_FLOAT, 1, &rows, &id);
  nc_def_var(file, "site", NC_STRING, 1, &rows, &id);
  nc_def_var(file, "version", NC_INT, 0, nullptr, &id);
  nc_def_grp(file, "model", &group);
  nc_def_var(group, "depth", NC_INT, 1, &rows, &id);
  REQUIRE(nc_close(file) == NC_NOERR);
  Progress progress;
  CHECK(choices_for(scratch.path("a.nc"), progress).variables == Texts{"depth", "model/depth"});
}

TEST_CASE("strings along the rows are columns of text") {
  const Table table = file_with(NC_INT, {1, 2, 3}, [](int file, int) {
    int dimensions[] = {0, 0};
    int id = 0;
    const char* kinds[] = {"oak", "", "oak"};
    nc_def_dim(file, "length", 2, &dimensions[1]);
    nc_def_var(file, "kind", NC_STRING, 1, dimensions, &id);
    nc_put_var_string(file, id, kinds);
    nc_def_var(file, "site", NC_CHAR, 2, dimensions, &id);
    nc_put_var_text(file, id, "a\0bbc\0");
    nc_def_var(file, "title", NC_CHAR, 1, &dimensions[1], &id);
  });
  REQUIRE(table.columns.size() == 3);
  CHECK(chosen(table) == "x: 1 2 3");
  CHECK(table.columns[1].levels == Texts{"oak"});
  CHECK(table.columns[1].missing == 1);
  CHECK(texts(table, 2) == Texts{"a", "bb", "c"});
}

TEST_CASE("rows that are a chunk each are read in pieces, and all arrive in their places") {
  constexpr size_t kRows = 10000;
  std::vector<double> stored(kRows);
  std::iota(stored.begin(), stored.end(), 0);
  const Table table = file_with(NC_INT, stored, [&](int file, int x) {
    const size_t chunk = 1;
    const int rows = 0;
    int kind = 0;
    nc_def_var_chunking(file, x, NC_CHUNKED, &chunk);
    nc_def_var(file, "kind", NC_CHAR, 1, &rows, &kind);
    nc_def_var_chunking(file, kind, NC_CHUNKED, &chunk);
    for (size_t row = 0; row < kRows; ++row) nc_put_var1_text(file, kind, &row, row < 9000 ? "a" : "b");
  });
  const Texts numbers = texts(table, 0);
  for (const size_t row : {0, 4095, 4096, 9999}) CHECK(numbers.at(row) == std::to_string(row));
  CHECK(std::ranges::count(texts(table, 1), "b") == 1000);
}

TEST_CASE("a header that makes netCDF-C 4.9 crash is refused") {
  // A classic file with no records, which claims 0x7F000001 dimensions.
  const Scratch scratch;
  const std::string path =
      scratch.write("a.nc", std::string("CDF\1\0\0\0\0\0\0\0\12\177\0\0\1", 16) + std::string(200, '\0'));
  CHECK_THROWS_WITH(open({path}), Contains("NetCDF"));
}

TEST_CASE("a forked writer's bytes arrive whole, up to its crash or its endless loop") {
  const bool crashes = GENERATE(true, false);
  const std::string sent = repeated("0123456789", 300'000);
  ForkedWriter writer(
      [&](const TextSink& write) {
        write("");
        write(sent.substr(0, 7));
        write(sent.substr(7));
        while (true) std::raise(crashes ? SIGSEGV : 0);
      },
      0.5);
  const Progress progress;
  std::string got(sent.size(), ' ');
  CHECK(writer.read(got.data(), 3, progress));
  CHECK(writer.read(&got[3], got.size() - 3, progress));
  CHECK((got == sent));
  CHECK_FALSE(writer.read(got.data(), 1, progress));
}

TEST_CASE("a forked writer's errors keep their kind, and the wait for it can be cancelled") {
  Progress progress;
  const auto read_from = [&](const std::function<void(const TextSink&)>& work) {
    char byte = 0;
    ForkedWriter(work, 1000).read(&byte, 1, progress);
  };
  CHECK_THROWS_AS(read_from([](const TextSink&) { throw InputError("bad"); }), InputError);
  CHECK_THROWS_AS(read_from([](const TextSink&) { throw std::bad_alloc(); }), MachineError);
  CHECK_THROWS_AS(read_from([](const TextSink&) { std::raise(SIGKILL); }), MachineError);
  progress.cancel();
  CHECK_THROWS_AS(read_from([](const TextSink&) { pause(); }), Cancelled);
}

}  // namespace kstep::test
