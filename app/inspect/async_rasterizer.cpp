// Turns points into pictures on a worker, one at a time.
#include "app/inspect/async_rasterizer.h"

#include <future>

#include "app/inspect/pane_rasterizer.h"

namespace kstep {
namespace {

constexpr int kLongestWaitMs = 5;

}  // namespace

void AsyncRasterizer::clear() {
  worker_.cancel();
  rendered_ = {};
  drawn_.reset();
  failed_.reset();
  rasterizer_.reset();
  up_to_date_ = true;
}

void AsyncRasterizer::ask(RenderedStep wanted, const RasterRequest& request, Pace pace) {
  Key key{wanted.dataset, request, wanted.view ? wanted.view->selected_rows : RowSet(), wanted.image_size};
  if (!request.viewport.plane->is_fitted() || wanted.image_size.pixels() > 0)
    key.models = {wanted.step->model, wanted.step->labelling};
  up_to_date_ = drawn_ == key || failed_ == key;
  if (drawn_ == key) {
    worker_.cancel();  // any picture that is under way is for an older request
    wanted.picture = rendered_.picture;
    wanted.selected = rendered_.selected;
    wanted.left_out = rendered_.left_out;
    wanted.selected_left_out = rendered_.selected_left_out;
    wanted.places = rendered_.places;
    wanted.image = rendered_.image;
    wanted.histogram = rendered_.histogram;
    rendered_ = std::move(wanted);
    return;
  }
  if (up_to_date_ || worker_.busy() || pace == Pace::hold) return;
  if (!rasterizer_ || rasterizer_->dataset() != wanted.dataset)
    rasterizer_ = std::make_shared<PaneRasterizer>(wanted.dataset);
  const auto handed = std::make_shared<std::promise<RenderedStep>>();
  std::future<RenderedStep> result = handed->get_future();
  worker_.submit(
      [this, rasterizer = rasterizer_, wanted, key, handed](const Worker::Context& context) mutable {
        context.progress.begin("Drawing the points");
        const Stopwatch watch;
        rasterizer->draw(wanted, key.request, key.selected_rows, context.progress);
        context.reply([this, wanted, key, quick = watch.elapsed_ms() < kLongestWaitMs] {
          rendered_ = wanted;
          drawn_ = key;
          quick_ = quick;
        });
        handed->set_value(wanted);
      },
      [this, key] { failed_ = key; });
  if (pace != Pace::wait || !quick_ ||
      result.wait_for(std::chrono::milliseconds(kLongestWaitMs)) != std::future_status::ready)
    return;
  worker_.cancel();  // the pictures are taken here, so the reply is not needed
  rendered_ = result.get();
  drawn_ = std::move(key);
  up_to_date_ = true;
}

}  // namespace kstep
