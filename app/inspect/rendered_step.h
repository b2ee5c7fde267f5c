// A step with its pictures, and how the view decides their colours.
#pragma once

#include "app/tasks/compute_context.h"
#include "app/view/view.h"
#include "engine/formats/image/source_image.h"

namespace kstep {

struct ShownImage;

// For each id of a run's clusters, the number of its colour. An id beyond the end keeps its own.
using ColourMap = std::vector<uint16_t>;
inline size_t colour_number(size_t id, const ColourMap& colour_map) {
  return id < colour_map.size() ? colour_map[id] : id;
}

struct ColumnHistogram;

// A step together with its picture. A frame draws both from here, so colours and centroids never disagree.
struct RenderedStep {
  std::shared_ptr<const DeviceDataset> dataset;
  StepPtr step;
  size_t position = 0;
  PicturePtr picture;
  Colouring colouring = Colouring::cluster;
  ColourMap colour_map;
  // The view and the pane that it was asked for in. They draw it until other data has its first picture.
  std::shared_ptr<const View> view;
  Pane pane;
  ModelPtr expected;               // where another program's update should have led
  bool shows_differences = false;  // the picture marks where the two compared runs differ

  // Further pictures of the same viewport, each null if it has no rows. Rows that are left out have no
  // colours.
  PicturePtr selected;
  PicturePtr left_out;
  PicturePtr selected_left_out;
  // In a plane that is not fitted: for each cluster of the step's model, the mean place of its rows, or NaN.
  std::shared_ptr<const std::vector<PlanePoint>> places;
  std::shared_ptr<const ColumnHistogram> histogram;  // if one column is fitted, and is shown by itself

  ImageSize image_size;  // the size at which the data is wanted as an image, or empty
  std::shared_ptr<const ShownImage> image;
};

ClusterColours cluster_colours_of(const ModelPtr& model, const View& view, const ColourMap& colour_map);

// The request for the picture of `rendered`, whose other fields must be set. `steps` is its run, and `other`
// is what the compared pane shows, or null.
RasterRequest request_for(const RenderedStep& rendered, std::span<const StepPtr> steps,
                          const RenderedStep* other, const View& view, Viewport viewport);

}  // namespace kstep
