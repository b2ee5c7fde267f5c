// Turns points into pictures on a worker, one at a time. The newest request wins.
#pragma once

#include "app/inspect/rendered_step.h"
#include "app/tasks/worker.h"

namespace kstep {

class PaneRasterizer;

class AsyncRasterizer {
 public:
  explicit AsyncRasterizer(Mailbox& mailbox) : worker_(mailbox) {}

  // `wait` waits a few milliseconds if the last picture was quick, so that this frame and not the next can
  // show the new one. `hold` starts no new picture, so that the panes of a matrix keep to one step.
  enum class Pace { wait, go, hold };

  // Call for every frame. The pictures of `wanted` are ignored.
  void ask(RenderedStep wanted, const RasterRequest& request, Pace pace = Pace::go);
  void clear();

  const RenderedStep& rendered() const { return rendered_; }
  bool up_to_date() const { return up_to_date_; }  // whether the picture is that of the latest `ask`
  const Worker& worker() const { return worker_; }

 private:
  // All that the pictures, the places and the image depend on.
  struct Key {
    std::shared_ptr<const DeviceDataset> dataset;
    RasterRequest request;
    RowSet selected_rows;
    ImageSize image_size;
    std::array<ModelPtr, 2> models;  // the step's model and its labelling, if there are places or an image

    bool operator==(const Key&) const = default;
  };

  RenderedStep rendered_;
  bool up_to_date_ = true;
  bool quick_ = false;
  std::optional<Key> drawn_;
  std::optional<Key> failed_;  // one that threw, which is not tried again
  std::shared_ptr<PaneRasterizer> rasterizer_;
  Worker worker_;
};

}  // namespace kstep
