// Makes all the pictures of one pane.
#include "app/inspect/pane_rasterizer.h"

#include <cmath>

#include "engine/job/planes.h"

namespace kstep {

PicturePtr PaneRasterizer::Slot::draw(const DeviceDataset& dataset, const RasterRequest& request) {
  if (!rasterizer) rasterizer = dataset.device.make_rasterizer();
  if (!latest || latest->request != request) latest = rasterizer->rasterize(request);
  return latest;
}

void PaneRasterizer::draw(RenderedStep& rendered, const RasterRequest& request, const RowSet& selected_rows,
                          Progress& progress) {
  const auto selected_part_of = [&](RasterRequest whole) {
    whole.only_rows = selected_rows;
    return whole;
  };
  rendered.picture = fitted_.draw(*dataset_, request);
  if (!selected_rows.empty()) rendered.selected = selected_.draw(*dataset_, selected_part_of(request));
  if (const std::shared_ptr<const DeviceDataset> left_out = left_out_points(*dataset_, progress)) {
    rendered.left_out = left_out_.draw(*left_out, {request.viewport});
    if (!selected_rows.empty())
      rendered.selected_left_out = selected_left_out_.draw(*left_out, selected_part_of({request.viewport}));
  }
  if (const Plane& plane = *request.viewport.plane; plane.y.column == kStripAxis) {
    if (!histogram_counter_) histogram_counter_.emplace(dataset_->data);
    const PaneCamera& camera = rendered.pane.camera;
    rendered.histogram = histogram_counter_->covering(plane.x.middle() + camera.offset[0],
                                                      (plane.x.high - plane.x.low) / camera.zoom, progress);
  }
  if (!request.viewport.plane->is_fitted()) {
    rendered.places = std::make_shared<std::vector<PlanePoint>>(
        places_of(*rendered.step, request.viewport.plane, progress));
  }
  if (rendered.image_size.pixels() > 0)
    rendered.image = std::make_shared<ShownImage>(image_of(rendered, progress));
}

ShownImage PaneRasterizer::image_of(const RenderedStep& rendered, Progress& progress) {
  if (!scaled_image_ || scaled_image_->size() != rendered.image_size)
    scaled_image_.emplace(dataset_->data, rendered.image_size, progress);
  const Step& step = *rendered.step;
  std::vector<bool> hidden;
  for (const uint16_t code : cluster_colours_of(step.labelling, *rendered.view, rendered.colour_map).codes)
    hidden.push_back(code == kHiddenCode);
  return scaled_image_->shown(*step.model, step.labelling, hidden);
}

// A cluster's rows are those that have its colour. Before any has a colour, they are those nearest to it.
std::vector<PlanePoint> PaneRasterizer::places_of(const Step& step, const std::shared_ptr<const Plane>& plane,
                                                  Progress& progress) {
  const ModelPtr& labelling = step.scoring_model();
  if (placed_ != std::pair{labelling, plane}) {
    const Labels labels = compute_.fit_context(progress).backend.label(*labelling);
    mean_places_ = mean_places(*plane, dataset_->data, labels.clusters, labelling->k());
    placed_ = {labelling, plane};
  }
  std::vector<PlanePoint> places(step.model->k(), {NAN, NAN});
  for (size_t c = 0; c < places.size(); ++c) {
    if (const std::optional<size_t> labelled = labelling->index_of(step.model->id(c)))
      places[c] = mean_places_[*labelled];
  }
  return places;
}

}  // namespace kstep
