// The choice of a workbook's sheet in the import dialog. tests/python has the tests of the real reader.
#include <QComboBox>
#include <filesystem>

#include "tests/support/catch.h"
#include "tests/support/scratch.h"
#include "tests/windows/driver.h"

namespace kstep::test {
namespace {

// Answers as the Python package would for a workbook of two sheets. Its eighth argument is the sheet.
constexpr const char* kInterpreter = R"(#!/bin/sh
exec >&3
printf '{"sheets": ["Sales", "<b>Costs"], "sheet": "%s"}\n' "${8:-Sales}"
[ "$8" = '<b>Costs' ] && printf 'x,rent\n7,1\n3,2\n5,4\n' || printf 'x,y\n1,2\n3,5\n4,1\n6,6\n'
)";

TEST_CASE("a workbook that is dropped offers its sheets, and the chosen one opens") {
  const Scratch scratch;
  const std::string interpreter = scratch.write("python", kInterpreter);
  std::filesystem::permissions(interpreter, std::filesystem::perms::owner_all);
  qputenv("KSTEP_PYTHON", interpreter.c_str());
  Driver driver("");
  driver.drop(scratch.write("books.xls", "\xD0\xCF\x11\xE0"));
  wait_until([&] { return driver.text("import-summary").starts_with("4 rows"); });
  wait_until([&] { return driver.find<QComboBox>("import-variable").isVisible(); });
  CHECK_FALSE(driver.find<QWidget>("import-delimiter").isVisible());
  CHECK(driver.find<QWidget>("import-header").isVisible());
  driver.click("import-none");
  driver.choose("import-variable", "<b>Costs");
  wait_until([&] { return driver.text("import-summary").starts_with("3 rows"); });
  wait_until([&] { return driver.find<QWidget>("import-open").isEnabled(); });
  driver.click("import-open");
  qunsetenv("KSTEP_PYTHON");
  CHECK(driver.workspace().job()->data().names() == std::vector<std::string>{"x", "rent"});
  CHECK(driver.workspace().job()->options.source.variable == "<b>Costs");
}

TEST_CASE("delimited text offers its syntax, and no sheet") {
  const Scratch scratch;
  Driver driver("");
  driver.drop(scratch.write("rows.csv", "x,y\n1,2\n3,5\n"));
  wait_until([&] { return driver.text("import-summary").starts_with("2 rows"); });
  CHECK(driver.find<QWidget>("import-delimiter").isVisible());
  CHECK_FALSE(driver.find<QWidget>("import-variable").isVisible());
}

}  // namespace
}  // namespace kstep::test
