// The look of a page of the manual. Qt applies no style sheet to Markdown.
#include <QApplication>
#include <QHash>
#include <QImage>
#include <QImageReader>
#include <QPalette>
#include <QRegularExpression>
#include <QTextBlock>
#include <QTextCursor>
#include <QTextTable>
#include <QUrl>

#include "app/workbench/manual/manual.h"
#include "app/workbench/widgets/style.h"

namespace kstep {
namespace {

constexpr int kCodeSizePx = 13;
constexpr int kCellPaddingPx = 6;
constexpr int kHeadingSizesPx[] = {26, 19, 16};

// The anchor that GitHub gives a heading, which is what the pages' links name.
QString anchor_of(const QString& heading) {
  static const QRegularExpression punctuation("[^\\w\\- ]");
  return heading.toLower().remove(punctuation).replace(' ', '-');
}

// Calls `change` with each stretch of the page that has one format. Its result replaces that format.
void change_formats(QTextDocument& page,
                    const std::function<QTextCharFormat(const QTextBlock&, QTextCharFormat)>& change) {
  QTextCursor cursor(&page);
  cursor.beginEditBlock();
  for (QTextBlock block = page.begin(); block.isValid(); block = block.next()) {
    for (const QTextLayout::FormatRange& range : block.textFormats()) {
      cursor.setPosition(block.position() + range.start);
      cursor.setPosition(block.position() + range.start + range.length, QTextCursor::KeepAnchor);
      cursor.setCharFormat(change(block, range.format));
    }
  }
  cursor.endEditBlock();
}

bool is_code(const QTextBlock& block) {
  return block.blockFormat().hasProperty(QTextFormat::BlockCodeLanguage);
}

QTextCharFormat styled_text(const QTextBlock& block, QTextCharFormat format) {
  if (is_code(block) || format.fontFixedPitch() || format.hasProperty(QTextFormat::FontFamilies)) {
    format.setFontFamilies({number_font().family()});
    format.clearProperty(QTextFormat::FontPointSize);
    format.setProperty(QTextFormat::FontPixelSize, kCodeSizePx);
  }
  if (const int level = block.blockFormat().headingLevel(); level > 0) {
    format.clearProperty(QTextFormat::FontSizeAdjustment);
    format.setProperty(QTextFormat::FontPixelSize, kHeadingSizesPx[std::min(level, 3) - 1]);
    format.setAnchor(true);
    format.setAnchorNames({anchor_of(block.text())});
  }
  if (format.fontWeight() > QFont::Normal) format.setFontWeight(QFont::DemiBold);
  return format;
}

void style_block(const QTextBlock& block) {
  QTextCursor cursor(block);
  if (cursor.currentTable() != nullptr) return;
  QTextBlockFormat format = block.blockFormat();
  const bool is_picture = block.text().contains(QChar::ObjectReplacementCharacter);
  format.setLineHeight(is_picture ? 100 : 125, QTextBlockFormat::ProportionalHeight);
  format.setTopMargin(format.headingLevel() > 1 ? 24 : 0);
  format.setBottomMargin(block.textList() != nullptr && block.next().textList() != nullptr ? 4 : 12);
  if (is_code(block)) {
    format.setNonBreakableLines(false);
    format.setLineHeight(100, QTextBlockFormat::ProportionalHeight);
    format.setBackground(QApplication::palette().window());
    if (is_code(block.next())) format.setBottomMargin(0);
  }
  cursor.setBlockFormat(format);
}

// Qt keeps the backslash of a bar that is escaped within code in a table.
void unescape_bars(QTextDocument& page) {
  for (QTextCursor found = page.find("\\|"); !found.isNull(); found = page.find("\\|", found)) {
    if (found.currentTable() != nullptr) found.insertText("|");
  }
}

void style_table(QTextTable& table) {
  QTextTableFormat format = table.format();
  format.setBorder(1);
  format.setBorderCollapse(true);
  format.setBorderStyle(QTextFrameFormat::BorderStyle_Solid);
  format.setBorderBrush(QApplication::palette().mid());
  format.setCellSpacing(0);
  format.setCellPadding(kCellPaddingPx);
  format.setBottomMargin(14);
  table.setFormat(format);
}

// The pages do not play clips, and a clip's end shows its result. Reaching it takes every frame, so it is
// kept for the next resize.
QImage last_frame(const QString& path) {
  QImageReader reader(path);
  if (reader.imageCount() <= 1) return reader.read();
  static QHash<QString, QImage> ends;
  QImage& frame = ends[path];
  if (frame.isNull()) {
    for (int left = reader.imageCount(); left > 0; --left) reader.read(&frame);
  }
  return frame;
}

}  // namespace

void style_page(QTextDocument& page) {
  QTextCursor edit(&page);
  edit.beginEditBlock();  // so that the page is laid out once
  page.setDocumentMargin(28);
  page.setIndentWidth(24);
  unescape_bars(page);
  change_formats(page, styled_text);
  for (QTextBlock block = page.begin(); block.isValid(); block = block.next()) style_block(block);
  for (QTextFrame* frame : page.rootFrame()->childFrames()) {
    if (auto* table = qobject_cast<QTextTable*>(frame)) style_table(*table);
  }
  edit.endEditBlock();
}

void fit_pictures(QTextDocument& page, const QUrl& source, int width_px, double pixel_ratio) {
  change_formats(page, [&](const QTextBlock& block, const QTextCharFormat& format) -> QTextCharFormat {
    if (!format.isImageFormat()) return format;
    QTextImageFormat picture = format.toImageFormat();
    const QUrl file = source.resolved(picture.name());
    const QImage whole = last_frame(file.toLocalFile());
    const QTextTable* table = QTextCursor(block).currentTable();
    const int room_px = table != nullptr ? width_px / table->columns() - 2 * (kCellPaddingPx + 1) : width_px;
    const int width = std::min(whole.width(), room_px);
    // Qt itself would scale it by dropping pixels, which makes small type unreadable.
    page.addResource(QTextDocument::ImageResource, file,
                     whole.scaledToWidth(qRound(width * pixel_ratio), Qt::SmoothTransformation));
    picture.setName(file.toString());
    picture.setWidth(width);
    return picture;
  });
}

}  // namespace kstep
