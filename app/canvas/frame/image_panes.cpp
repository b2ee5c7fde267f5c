// Shares the plot's room between the points and the images, and draws the images.
#include "app/canvas/frame/image_panes.h"

#include <algorithm>

#include "app/canvas/frame/captions.h"
#include "app/canvas/overlay/overlay.h"
#include "engine/base/text.h"
#include "engine/job/recoloured_image.h"

namespace kstep {
namespace {

// In the design's pixels.
constexpr float kTitleHeight = 24;
constexpr float kImageGap = 18;
constexpr float kAxisHeight = 38;  // below the plot, which images beside it may use too

constexpr float kMostOfRoom = 0.54F;  // the share of the plot's width or height that the images may take

// The further panes of a matrix show no image, but take their clusters' colours from one.
constexpr uint32_t kSideOfUnseenImage = 128;

// All channels have the same range, so a long plot would be mostly empty. It is therefore shortened to a
// square, or to the images' extent.
struct Arrangement {
  Rect plot;
  std::vector<Rect> images;

  // It is high where neither the images nor the plot are small.
  float merit() const { return images[0].width() * std::min(plot.width(), plot.height()); }
};

// What is to be placed, in pixels.
struct Images {
  size_t count;
  ImageSize size;
  float title;
  float gap;

  // The largest whole size of the image's shape that fits.
  std::array<float, 2> within(float width, float height) const {
    const auto source_width = static_cast<float>(size.width);
    const auto source_height = static_cast<float>(size.height);
    const float factor = std::min(width / source_width, height / source_height);
    return {std::max(1.0F, std::round(factor * source_width)),
            std::max(1.0F, std::round(factor * source_height))};
  }
  // The length of each image, if they stand in a line of this length.
  float share_of(float length) const { return (length + gap) / static_cast<float>(count) - gap; }
  float length_of(float each) const { return static_cast<float>(count) * (each + gap) - gap; }
};

Arrangement in_a_column(const Rect& room, const Images& images, float room_below) {
  const auto [width, height] =
      images.within(kMostOfRoom * room.width(), images.share_of(room.height() + room_below) - images.title);
  Arrangement placed{room};
  placed.plot.right = std::max(room.left + 8, room.right - width - images.gap);
  const float spare =
      std::max(0.0F, room.height() - std::max(placed.plot.width(), height + 2 * images.title));
  placed.plot.top += std::floor(spare / 2);
  placed.plot.bottom -= std::floor(spare / 2);
  float top =
      room.top + std::max(0.0F, std::floor((room.height() - images.length_of(height + images.title)) / 2));
  for (; placed.images.size() < images.count; top += images.title + height + images.gap)
    placed.images.push_back(
        {room.right - width, top + images.title, room.right, top + images.title + height});
  return placed;
}

Arrangement in_a_row(const Rect& room, const Images& images, float room_for_pane_titles) {
  const auto [width, height] =
      images.within(images.share_of(room.width()), kMostOfRoom * room.height() - images.title);
  const float top = room.top - room_for_pane_titles + images.title;
  Arrangement placed{room};
  placed.plot.top = std::min(room.bottom - 8, top + height + images.gap + room_for_pane_titles);
  // The left side stays, since the title of the y axis is there.
  placed.plot.right =
      std::min(room.right, room.left + std::max(placed.plot.height(), images.length_of(width)));
  float left = room.left + std::floor((placed.plot.width() - images.length_of(width)) / 2);
  for (; placed.images.size() < images.count; left += width + images.gap)
    placed.images.push_back({left, top, left + width, top + height});
  return placed;
}

// The plot stays as it is, since nothing of it is drawn.
Arrangement filling(const Layout& layout, const Images& images) {
  const Rect room{images.gap / 2, layout.plot.top, layout.whole.right - images.gap / 2,
                  layout.whole.bottom - images.gap / 2};
  const auto [width, height] = images.within(images.share_of(room.width()), room.height());
  Arrangement placed{layout.plot};
  for (float left = room.left; placed.images.size() < images.count; left += width + images.gap)
    placed.images.push_back({left, room.top, left + width, room.top + height});
  return placed;
}

std::string title_of(const RenderedStep& rendered, const Workspace& workspace) {
  if (!rendered.image->recoloured) return "Original";
  std::string title = counted(rendered.step->labelling->k(), "colour");
  if (workspace.player().compared() == nullptr) return title;
  return compared_run_name(workspace, *workspace.player().cursor_of(rendered.pane.run).run()) + ": " + title;
}

}  // namespace

Layout ImagePanes::lay_out(const Layout& layout, const Workspace& workspace, bool alone) {
  const View& view = workspace.view();
  const Table& table = workspace.job()->data().table();
  panes_.clear();
  if (!table.image) return layout;
  if (view.shows(Layer::original)) panes_.push_back({0, true});
  for (size_t pane = 0; pane < (view.shows_matrix() ? 1 : view.panes.size()); ++pane)
    panes_.push_back({pane});

  const auto px = [&](float length) { return std::round(length * layout.scale); };
  const auto px_if_labelled = [&](float length) { return view.shows(Layer::labels) ? px(length) : 0; };
  const Images images{panes_.size(), table.image->size, px_if_labelled(kTitleHeight), px(kImageGap)};
  has_titles_ = view.shows(Layer::labels) && !alone;
  const Arrangement best =
      alone ? filling(layout, images)
            : std::ranges::max({in_a_column(layout.plot, images, px_if_labelled(kAxisHeight)),
                                in_a_row(layout.plot, images,
                                         workspace.player().compared() != nullptr ? px_if_labelled(22) : 0)},
                               {}, &Arrangement::merit);
  for (size_t i = 0; i < panes_.size(); ++i) panes_[i].area = best.images[i];
  size_ = {std::min(images.size.width, static_cast<uint32_t>(best.images[0].width())),
           std::min(images.size.height, static_cast<uint32_t>(best.images[0].height()))};
  Layout rest = layout;
  rest.plot = best.plot;
  return rest;
}

ImageSize ImagePanes::size_for(size_t pane) const {
  if (panes_.empty()) return {};
  if (std::ranges::count(panes_, pane, &ImagePane::pane) > 0) return size_;
  return {std::min(size_.width, kSideOfUnseenImage), std::min(size_.height, kSideOfUnseenImage)};
}

void ImagePanes::draw(const Pen& pen, const Workspace& workspace) {
  uploads_.resize(panes_.size());
  for (size_t i = 0; i < panes_.size(); ++i) {
    const auto& [pane, is_original, area] = panes_[i];
    const RenderedStep& rendered = workspace.rasterizer(pane).rendered();
    if (!rendered.image) continue;
    const std::shared_ptr<const RgbaImage>& image =
        is_original || !rendered.image->recoloured ? rendered.image->original : rendered.image->recoloured;
    // A tiny image shows its pixels as squares, and a photograph is enlarged smoothly.
    const bool smooth = area.width() < 4 * static_cast<float>(image->size.width);
    if (uploads_[i].image != image) uploads_[i] = {image, std::make_unique<Texture>(*image, smooth)};
    pen.image(area, *image, uploads_[i].texture->name());
    pen.frame(area.grown(1), pen.theme.border);
    if (!has_titles_) continue;
    const std::string title = is_original ? "Original" : title_of(rendered, workspace);
    pen.text(Font::small, {area.middle().x, area.top - pen.px(kTitleHeight / 2)}, {0.5F, 0.5F},
             pen.theme.text, pen.shortened(Font::small, title, area.width() + pen.px(kImageGap)));
  }
}

}  // namespace kstep
