// Has pictures painted, one at a time.
#include "app/workspace/easel.h"

namespace kstep {

// The painter is made and used on the worker alone.
struct Easel::Studio {
  std::shared_ptr<const Loaded> loaded;
  std::unique_ptr<Painter> painter;
};

void Easel::ask(Still wanted, const PaintRequest& request) {
  const bool painted = still_.picture && still_.picture->request == request;
  up_to_date_ = painted || failed_ == request;
  if (painted) {
    worker_.cancel();  // whatever it is painting was asked for earlier
    wanted.picture = still_.picture;
    still_ = std::move(wanted);
    return;
  }
  if (up_to_date_ || worker_.busy()) return;
  if (!studio_ || studio_->loaded != wanted.loaded) studio_ = std::make_shared<Studio>(Studio{wanted.loaded});
  worker_.submit(
      [this, studio = studio_, wanted, request](const Worker::Context& context) mutable {
        context.progress.begin("Drawing the points");
        if (!studio->painter) studio->painter = studio->loaded->device.make_painter();
        wanted.picture = studio->painter->paint(request);
        context.reply([this, wanted] { still_ = wanted; });
      },
      [this, request] { failed_ = request; });
}

}  // namespace kstep
