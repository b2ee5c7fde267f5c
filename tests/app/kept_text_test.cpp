// The text of cells survives painting, and saving in a workspace.
#include <filesystem>

#include "engine/formats/cell_text.h"
#include "tests/app/headless_workspace.h"
#include "tests/support/catch.h"
#include "tests/support/rig.h"

namespace kstep::test {
namespace {

using Texts = std::vector<std::string>;

// More rows than a preview keeps, and more names than a column of classes may have.
std::string named_rows() {
  std::string text = "x;x;name\n";
  for (int i = 0; i < 5000; ++i) text += std::to_string(i) + ",50;007;n" + std::to_string(i) + "\n";
  return text;
}

constexpr size_t kColumns[] = {0, 1, 2};

TEST_CASE("painting keeps the text of the source's rows, and spells new ones with its decimal mark") {
  const Scratch scratch;
  Progress progress;
  PointSet points{read_table({scratch.write("data.csv", named_rows())}, progress)};
  points = with_rows_added(points, {0, 1}, {{0.25, 1}});
  const std::weak_ptr<const Table> first_stroke = points.table;
  points = with_rows_added(points, {1, 0}, {{2, 3}});
  CHECK(first_stroke.expired());
  CHECK(cell_texts(*points.table, kColumns, 4999, 3) ==
        Texts{"4999,50", "0,25", "3", "007", "1", "2", "n4999", "", ""});
  CHECK(cell_texts(*points.table, kColumns, 5001, 1) == Texts{"3", "2", ""});
}

TEST_CASE("a table in a workspace keeps its text, header and dialect") {
  const Scratch scratch;
  HeadlessWorkspace saved;
  saved.play("open " + scratch.write("data.csv", named_rows()) + " -k 2 --backend cpu; save " +
             scratch.path("w.kstep"));
  std::filesystem::remove(scratch.path("data.csv"));
  HeadlessWorkspace opened;
  opened.play("open " + scratch.path("w.kstep") + " --backend cpu");
  const Table& table = opened.workspace.job()->data().table();
  CHECK(cell_texts(table, kColumns, 4999, 1) == Texts{"4999,50", "007", "n4999"});
  CHECK(table.columns[1].header_cell == "x");
  CHECK(table.delimiter == ';');
  CHECK(table.decimal_mark == ',');
}

}  // namespace
}  // namespace kstep::test
