// Preparing the data in the workbench: in the import dialog, and in the Data form.
#include <fmt/format.h>

#include <QMenu>

#include "tests/support/catch.h"
#include "tests/support/scratch.h"
#include "tests/windows/driver.h"

namespace kstep::test {
namespace {

using Names = std::vector<std::string>;

// `sales` has a long tail and zeros.
std::string sales_csv() {
  std::string text = "sales,price,grade\n";
  for (int i = 0; i < 2000; ++i) text += fmt::format("{},{}.5,{}\n", 2000 / (i + 1) - 1, i % 17, i % 4);
  return text;
}

TEST_CASE("the import dialog takes logs with a click, a truth of numbers, and a condition") {
  const Scratch scratch;
  Driver driver("");
  driver.drop(scratch.write("sales.csv", sales_csv()));
  const auto shows = [&](const char* name) { return driver.window().findChild<QWidget*>(name) != nullptr; };
  wait_until([&] { return shows("import-skewed"); });
  driver.choose("import-transform", "log of all");
  wait_until([&] { return shows("import-refusal"); });
  CHECK_THAT(driver.text("import-refusal"), Contains("log1p"));
  CHECK_FALSE(driver.find<QWidget>("import-open").isEnabled());
  driver.choose("import-transform", "None");
  wait_until([&] { return shows("import-remedy-skewed"); });
  driver.click("import-remedy-skewed");
  CHECK(driver.cell("import-columns", 0, 6) == "log1p");

  driver.click_cell("import-columns", 1, 6);
  QMenu& menu = driver.find<QMenu>("import-transforms");
  menu.actions().back()->trigger();
  menu.close();
  driver.choose("import-truth", "grade");
  driver.type("import-where", "grade");
  CHECK_THAT(driver.text("import-warning"), Contains("not a condition"));
  driver.type("import-where", "grade > 0; grade != 2");  // Enter also opens the data
  CHECK(driver.workspace().job()->data().names() == Names{"log1p(sales)", "sqrt(price)"});
  CHECK(driver.workspace().job()->data().n() == 1000);
  CHECK(driver.workspace().view().truth == 2U);
}

TEST_CASE("the Data form transforms, scales and filters, each as a run that can be undone") {
  const Scratch scratch;
  Driver driver(scratch.write("sales.csv", sales_csv()));
  const auto data = [&]() -> const Dataset& { return driver.workspace().job()->data(); };
  driver.choose("transform", "sqrt of all");
  CHECK(data().names()[1] == "sqrt(price)");
  driver.choose("scale", "Robust");
  CHECK(data().scale().kind == ScaleKind::robust);
  driver.type("where", "grade >= 3");
  CHECK(data().n() == 500);
  driver.click("unit-rows", {8, 8});
  CHECK(data().view().unit_rows);
  driver.window().execute(cmd::Undo{});
  driver.window().execute(cmd::Undo{});
  driver.settle();
  CHECK(data().n() == 2000);
}

}  // namespace
}  // namespace kstep::test
