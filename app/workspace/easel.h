// Has pictures painted, one at a time. The newest request wins.
#pragma once

#include "app/workspace/toolkit.h"
#include "app/workspace/view.h"
#include "app/workspace/worker.h"

namespace kstep {

// For each id of a run's clusters, the number of its colour. An id beyond the end keeps its own.
using Recolouring = std::vector<uint16_t>;
inline size_t colour_number(size_t id, const Recolouring& recolouring) {
  return id < recolouring.size() ? recolouring[id] : id;
}

// A step together with its picture. A frame draws both from here, so colours and centroids never disagree.
struct Still {
  std::shared_ptr<const Loaded> loaded;
  StepPtr step;
  size_t position = 0;
  PicturePtr picture;
  Colouring colouring = Colouring::cluster;
  Recolouring recolouring;
  std::shared_ptr<const View>
      view;               // that it was asked for in, to draw it by while other data is being painted
  ModelPtr ghost;         // where another program's update should have led
  bool compared = false;  // its picture's marks from before are those of another run
};

Inking inking_of(const ModelPtr& model, const View& view, const Recolouring& recolouring);

// What to paint for a still that has all but its picture. `steps` is its run. `other` is the still beside it,
// or null.
PaintRequest request_for(const Still& still, std::span<const StepPtr> steps, const Still* other,
                         const View& view, Viewport viewport);

class Easel {
 public:
  explicit Easel(Mailbox& mailbox) : worker_(mailbox) {}

  // Call for every frame. `wanted.picture` is ignored. With `lingers`, a painter that has been quick is given
  // a few milliseconds, so that this very frame can show the picture and not the next.
  void ask(Still wanted, const PaintRequest& request, bool lingers = false);
  void clear();

  const Still& still() const { return still_; }
  bool up_to_date() const { return up_to_date_; }  // with the latest `ask`
  const Worker& worker() const { return worker_; }

 private:
  Still still_;
  bool up_to_date_ = true;
  bool quick_ = false;
  std::optional<PaintRequest> failed_;  // not tried again
  std::shared_ptr<Toolkit> kit_;
  Worker worker_;
};

}  // namespace kstep
