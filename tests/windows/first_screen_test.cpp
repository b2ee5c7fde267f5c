// What a newcomer finds in the workbench: where to begin, the manual, and what a screen reader is told.
#include <QtTest/qtest_widgets.h>

#include <QAccessible>
#include <QListWidget>
#include <QScrollBar>
#include <QTextBrowser>

#include "tests/support/catch.h"
#include "tests/windows/driver.h"

namespace kstep::test {
namespace {

TEST_CASE("the first screen invites a click on a point, which is then explained, and offers the lessons") {
  Driver driver("");
  CHECK(driver.find<QWidget>("welcome").isVisible());
  driver.click("welcome-lessons");
  CHECK(driver.workspace().view().shows(Layer::lessons));
  driver.press(Qt::Key_Escape);
  driver.click(driver.px_of(5.1, 96));  // row 148 of Old Faithful
  CHECK(driver.workspace().view().probe == 148);
  CHECK_FALSE(driver.find<QWidget>("welcome").isVisible());
}

TEST_CASE("the manual opens from Help, follows its links, and is searched") {
  Driver driver("");
  driver.press("Shift+F1");
  auto& page = driver.find<QTextBrowser>("manual-page");
  const auto& pages = driver.find<QListWidget>("manual-pages");
  const auto text = [&] { return page.toPlainText().toStdString(); };
  CHECK_THAT(text(), Contains("steps k-means and Gaussian-mixture EM"));
  CHECK(page.horizontalScrollBar()->maximum() == 0);  // although three pictures are side by side

  page.setSource(QUrl("docs/command-line.md"));
  CHECK_THAT(text(), Contains("--model kmeans|gmm"));
  page.backward();

  page.setSource(QUrl("docs/workbench.md#naming-clusters"));
  CHECK(pages.currentItem()->text() == "Workbench");
  CHECK(page.verticalScrollBar()->value() > page.verticalScrollBar()->maximum() / 2);
  const QTextCursor picture = page.document()->find(QString(QChar::ObjectReplacementCharacter));
  CHECK(picture.charFormat().toImageFormat().width() > page.width() / 2.0);
  CHECK(page.horizontalScrollBar()->maximum() == 0);
  page.setSource(QUrl("../assets/trace/kstep_trace.h"));
  CHECK_THAT(text(), Contains("#include <stdio.h>"));
  page.backward();
  CHECK_THAT(text(), Contains("Naming clusters"));

  driver.type("manual-search", "Hilbert curve");
  CHECK(page.textCursor().selectedText() == "Hilbert curve");
  CHECK(pages.isRowHidden(0));
}

TEST_CASE("a screen reader is given the caption, and a lesson's text") {
  const auto spoken = [](const Driver& driver) {
    return QAccessible::queryAccessibleInterface(&driver.window().canvas_widget())
        ->text(QAccessible::Description)
        .toStdString();
  };
  {
    Driver driver("");
    CHECK_THAT(spoken(driver), Contains("Start"));
    driver.press(Qt::Key_Right);
    CHECK_THAT(spoken(driver), Contains("Iteration 1"));
  }
  const Driver driver("lesson:kmeans");
  CHECK_THAT(spoken(driver), Contains(driver.workspace().view().slide->text.substr(0, 12)));
}

}  // namespace
}  // namespace kstep::test
