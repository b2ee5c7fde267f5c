// Makes all the pictures of one pane: of the fitted rows, of those that are left out, and of the selected
// ones.
#pragma once

#include "app/inspect/rendered_step.h"
#include "engine/explore/column_histogram.h"
#include "engine/job/recoloured_image.h"

namespace kstep {

// Used by one worker. Each picture has a rasterizer of its own, so that a new selection or a new step counts
// none of the other points again.
class PaneRasterizer {
 public:
  explicit PaneRasterizer(std::shared_ptr<const DeviceDataset> dataset) : dataset_(std::move(dataset)) {}

  const std::shared_ptr<const DeviceDataset>& dataset() const { return dataset_; }

  // Fills in the pictures, the places, the histogram and the image of `rendered`. `request` is for the fitted
  // rows.
  void draw(RenderedStep& rendered, const RasterRequest& request, const RowSet& selected_rows,
            Progress& progress);

 private:
  struct Slot {
    std::unique_ptr<PointRasterizer> rasterizer;
    PicturePtr latest;

    PicturePtr draw(const DeviceDataset& dataset, const RasterRequest& request);
  };

  std::vector<PlanePoint> places_of(const Step& step, const std::shared_ptr<const Plane>& plane,
                                    Progress& progress);

  ShownImage image_of(const RenderedStep& rendered, Progress& progress);

  std::shared_ptr<const DeviceDataset> dataset_;  // it also keeps the rows that are left out alive
  ComputeContext compute_{dataset_};
  Slot fitted_;
  Slot selected_;
  Slot left_out_;
  Slot selected_left_out_;
  std::optional<HistogramCounter> histogram_counter_;
  std::optional<ScaledImage> scaled_image_;

  // The mean places of the clusters of one model in one plane, which a move of the camera does not change.
  std::pair<ModelPtr, std::shared_ptr<const Plane>> placed_;
  std::vector<PlanePoint> mean_places_;
};

}  // namespace kstep
