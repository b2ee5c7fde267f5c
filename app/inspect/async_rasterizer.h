// Has pictures painted, one at a time. The newest request wins.
#pragma once

#include "app/document/view.h"
#include "app/tasks/compute_context.h"
#include "app/tasks/worker.h"

namespace kstep {

// For each id of a run's clusters, the number of its colour. An id beyond the end keeps its own.
using ColourMap = std::vector<uint16_t>;
inline size_t colour_number(size_t id, const ColourMap& colour_map) {
  return id < colour_map.size() ? colour_map[id] : id;
}

// A step together with its picture. A frame draws both from here, so colours and centroids never disagree.
struct RenderedStep {
  std::shared_ptr<const DeviceDataset> dataset;
  StepPtr step;
  size_t position = 0;
  PicturePtr picture;
  Colouring colouring = Colouring::cluster;
  ColourMap colour_map;
  std::shared_ptr<const View>
      view;           // that it was asked for in, to draw it by while other data is being painted
  ModelPtr expected;  // where another program's update should have led
  bool shows_differences = false;  // its picture's marks from before are those of another run
};

ClusterColours cluster_colours_of(const ModelPtr& model, const View& view, const ColourMap& colour_map);

// What to paint for a still that has all but its picture. `steps` is its run. `other` is the still beside it,
// or null.
RasterRequest request_for(const RenderedStep& rendered, std::span<const StepPtr> steps,
                          const RenderedStep* other, const View& view, Viewport viewport);

class AsyncRasterizer {
 public:
  explicit AsyncRasterizer(Mailbox& mailbox) : worker_(mailbox) {}

  // Call for every frame. `wanted.picture` is ignored. With `lingers`, a painter that has been quick is given
  // a few milliseconds, so that this very frame can show the picture and not the next.
  void ask(RenderedStep wanted, const RasterRequest& request, bool lingers = false);
  void clear();

  const RenderedStep& rendered() const { return rendered_; }
  bool up_to_date() const { return up_to_date_; }  // with the latest `ask`
  const Worker& worker() const { return worker_; }

 private:
  RenderedStep rendered_;
  bool up_to_date_ = true;
  bool quick_ = false;
  std::optional<RasterRequest> failed_;  // not tried again
  std::shared_ptr<ComputeContext> compute_;
  Worker worker_;
};

}  // namespace kstep
