// The manual's window: a list of the pages, a search, and the open page.
#include <QApplication>
#include <QDialog>
#include <QDir>
#include <QHBoxLayout>
#include <QLabel>
#include <QLineEdit>
#include <QListWidget>
#include <QRegularExpression>
#include <QScreen>
#include <QScrollBar>
#include <QShortcut>
#include <QTextBrowser>
#include <QTimer>

#include "app/workbench/manual/manual.h"
#include "engine/base/errors.h"

namespace kstep {
namespace {

constexpr int kPathRole = Qt::UserRole;

// A build has links to the pages in the same place.
QDir manual_folder() { return {QDir::cleanPath(QApplication::applicationDirPath() + "/../share/doc/kstep")}; }

QString text_of(const QString& path) {
  QFile file(path);
  return file.open(QIODevice::ReadOnly) ? QString::fromUtf8(file.readAll()) : QString();
}

class PageView final : public QTextBrowser {
 public:
  PageView() {
    setObjectName("manual-page");
    setAccessibleName("Page");
    setFrameShape(QFrame::NoFrame);
    setOpenExternalLinks(true);
    QFont reading = font();
    reading.setPixelSize(15);
    setFont(reading);
    refit_.setSingleShot(true);
    connect(&refit_, &QTimer::timeout, this, [this] { fit(); });
    connect(this, &QTextBrowser::sourceChanged, this, [this](const QUrl& url) {
      url_ = url;
      style_page(*document());
      fit();
      if (url.hasFragment()) scrollToAnchor(url.fragment());
    });
  }

  QVariant loadResource(int type, const QUrl& name) override {
    if (type != QTextDocument::MarkdownResource || name.path().endsWith(".md"))
      return QTextBrowser::loadResource(type, name);
    // The pages also link to programs, lessons and their folders.
    const QString path = name.toLocalFile();
    const QString text =
        QFileInfo(path).isDir() ? QDir(path).entryList(QDir::Files).join('\n') : text_of(path);
    return "# " + QFileInfo(QDir::cleanPath(path)).fileName() + "\n\n~~~~\n" + text + "\n~~~~\n";
  }

  // Selects the next place that has the words, and brings it to a third of the height.
  bool show_next(const QString& words) {
    if (!find(words)) return false;
    verticalScrollBar()->setValue(verticalScrollBar()->value() + cursorRect().top() - height() / 3);
    return true;
  }

 protected:
  void doSetSource(const QUrl& name, QTextDocument::ResourceType /*type*/) override {
    QTextBrowser::doSetSource(source().resolved(name), QTextDocument::MarkdownResource);
  }

  void resizeEvent(QResizeEvent* event) override {
    QTextBrowser::resizeEvent(event);
    refit_.start(100);
  }

  // The colours of links and code are part of the page.
  void changeEvent(QEvent* event) override {
    QTextBrowser::changeEvent(event);
    const QColor link = QApplication::palette().link().color();
    if (event->type() == QEvent::StyleChange && std::exchange(link_colour_, link) != link) reload();
  }

 private:
  void fit() {
    constexpr int kScrollBarRoom = 16;
    const int margins = 2 * static_cast<int>(document()->documentMargin()) + kScrollBarRoom;
    fit_pictures(*document(), url_, std::max(width() - margins, 100), devicePixelRatioF());
  }

  QUrl url_;      // `source` changes only after Qt has announced a new page
  QTimer refit_;  // so that the pictures are not scaled again and again during a drag
  QColor link_colour_ = QApplication::palette().link().color();
};

class ManualWindow final : public QDialog {
 public:
  explicit ManualWindow(QWidget* owner) : QDialog(owner) {
    setObjectName("manual");
    setWindowTitle("Manual – kstep");
    setAttribute(Qt::WA_DeleteOnClose);
    search_->setObjectName("manual-search");
    search_->setPlaceholderText("Search");
    search_->setAccessibleName("Search");
    pages_->setObjectName("manual-pages");
    pages_->setAccessibleName("Pages");
    auto* side = new QWidget;
    side->setFixedWidth(196);
    auto* column = new QVBoxLayout(side);
    column->addWidget(search_);
    column->addWidget(no_match_);
    column->addWidget(pages_);
    no_match_->hide();
    auto* row = new QHBoxLayout(this);
    row->setContentsMargins(0, 0, 0, 0);
    row->setSpacing(0);
    row->addWidget(side);
    row->addWidget(page_);
    resize(QSize(1080, 860).boundedTo(owner->screen()->availableSize() * 0.9));

    list_pages();
    connect(pages_, &QListWidget::currentItemChanged, this, [this](const QListWidgetItem* item) {
      if (item == nullptr) return;
      page_->setSource(QUrl::fromLocalFile(item->data(kPathRole).toString()));
      page_->show_next(search_->text());
    });
    connect(page_, &QTextBrowser::sourceChanged, this, [this](const QUrl& url) { mark_page(url); });
    connect(search_, &QLineEdit::textChanged, this, [this] { filter_pages(); });
    connect(search_, &QLineEdit::returnPressed, this, [this] { find_next(); });
    new QShortcut(QKeySequence::Find, this, [this] { search_->setFocus(Qt::ShortcutFocusReason); });
    new QShortcut(QKeySequence::Back, this, [this] { page_->backward(); });
    pages_->setCurrentRow(0);
    page_->setFocus();
  }

 private:
  // The README comes first, and its table of contents names the rest.
  void list_pages() {
    const auto add = [this](const QString& title, const QString& path) {
      (new QListWidgetItem(title, pages_))->setData(kPathRole, manual_folder().filePath(path));
    };
    add("Overview", "README.md");
    const QRegularExpression entry(R"(\n\| \[([^\]]+)\]\((docs/[^)]+)\))");
    for (const QRegularExpressionMatch& match :
         entry.globalMatch(text_of(manual_folder().filePath("README.md"))))
      add(match.captured(1), match.captured(2));
  }

  void mark_page(const QUrl& url) {
    const QSignalBlocker blocker(pages_);
    pages_->setCurrentRow(-1);
    for (int row = 0; row < pages_->count(); ++row) {
      if (pages_->item(row)->data(kPathRole) == url.toLocalFile()) pages_->setCurrentRow(row);
    }
  }

  // Lists only the pages that have the words, and shows where they first come.
  void filter_pages() {
    bool has_match = false;
    for (int row = 0; row < pages_->count(); ++row) {
      const QString text = text_of(pages_->item(row)->data(kPathRole).toString());
      pages_->setRowHidden(row, !text.contains(search_->text(), Qt::CaseInsensitive));
      has_match = has_match || !pages_->isRowHidden(row);
    }
    no_match_->setVisible(!has_match);
    if (!has_match) return;
    page_->moveCursor(QTextCursor::Start);
    if (!search_->text().isEmpty()) find_next();
  }

  // After the last place on a page comes the first on the next page that is listed.
  void find_next() {
    if (page_->show_next(search_->text())) return;
    for (int ahead = 1; ahead <= pages_->count(); ++ahead) {
      const int row = (pages_->currentRow() + ahead) % pages_->count();
      if (pages_->isRowHidden(row)) continue;
      pages_->setCurrentRow(-1);
      return pages_->setCurrentRow(row);
    }
  }

  QLineEdit* search_ = new QLineEdit;
  QLabel* no_match_ = new QLabel("No page has these words.");
  QListWidget* pages_ = new QListWidget;
  PageView* page_ = new PageView;
};

}  // namespace

void show_manual(QWidget* owner) {
  if (!manual_folder().exists("README.md")) {
    throw MachineError("the manual is missing from " + manual_folder().path().toStdString() +
                       ". Install kstep again.");
  }
  QDialog* window = owner->findChild<QDialog*>("manual");
  if (window == nullptr) window = new ManualWindow(owner);
  window->show();
  window->raise();
  window->activateWindow();
}

}  // namespace kstep
