// Has pictures painted, one at a time. The newest request wins.
#pragma once

#include "app/workspace/job.h"
#include "app/workspace/worker.h"

namespace kstep {

// A step together with its picture. A frame draws both from here, so colours and centroids never disagree.
struct Still {
  std::shared_ptr<const Loaded> loaded;
  StepPtr step;
  size_t position = 0;
  PicturePtr picture;
};

class Easel {
 public:
  explicit Easel(Mailbox& mailbox) : worker_(mailbox) {}

  // Call for every frame. `wanted.picture` is ignored.
  void ask(Still wanted, const PaintRequest& request);

  const Still& still() const { return still_; }
  bool up_to_date() const { return up_to_date_; }  // with the latest `ask`
  const Worker& worker() const { return worker_; }

 private:
  struct Studio;

  Still still_;
  bool up_to_date_ = false;
  std::optional<PaintRequest> failed_;  // not tried again
  std::shared_ptr<Studio> studio_;
  Worker worker_;
};

}  // namespace kstep
