// Has pictures painted, one at a time.
#include "app/workspace/easel.h"

#include <cmath>
#include <future>

namespace kstep {
namespace {

constexpr int kMomentMs = 5;

// The distance at which the ramp ends: one that few points exceed.
double reach_of(const Still& still, std::span<const StepPtr> steps) {
  const Dataset& data = still.loaded->data;
  if (still.step->labelling->is_mixture()) return std::sqrt(static_cast<double>(data.d())) + 2;
  for (size_t at = std::min(still.position + 1, steps.size()); at-- > 0;) {
    const Step& step = *steps[at];
    if (step.stage == Stage::kmeans && step.sums && step.sums->objective > 0) {
      return 2.5 * std::sqrt(step.sums->objective / static_cast<double>(data.n()));
    }
  }
  return 1;
}

// The greatest distance from the nearest mean, among some of the points.
double widest_gap(const Model& model, const Dataset& data) {
  double widest = 1e-30;
  for (const std::vector<double>& point :
       data.some_points(std::clamp<size_t>(4000000 / model.means.size(), 1, 2000))) {
    double least = INFINITY;
    for (size_t c = 0; c < model.k(); ++c) least = std::min(least, squared_distance(point, model.mean(c)));
    widest = std::max(widest, least);
  }
  return std::sqrt(widest);
}

}  // namespace

Inking inking_of(const ModelPtr& model, const View& view, const Recolouring& recolouring) {
  Inking inking = Inking::of(model);
  for (uint16_t& ink : inking.inks) {
    const size_t colour = colour_number(ink - 1U, recolouring);
    ink = view.hides(colour) ? kHiddenInk : static_cast<uint16_t>(colour + 1);
  }
  return inking;
}

PaintRequest request_for(const Still& still, std::span<const StepPtr> steps, const Still* other,
                         const View& view, Viewport viewport) {
  if (still.colouring == Colouring::truth) return {std::move(viewport), view.classes};
  const Step& step = *still.step;
  if (still.colouring == Colouring::chance) {
    return {std::move(viewport),
            nullptr,
            Inking::of(step.model),
            {},
            {Shade::chance, 0, static_cast<float>(widest_gap(*step.model, still.loaded->data))}};
  }
  PaintRequest request{std::move(viewport), nullptr, inking_of(step.labelling, view, still.recolouring)};
  if (!step.labelling) return request;
  request.before = still.compared ? inking_of(other->step->labelling, View(), other->recolouring)
                                  : inking_of(step.last_labelling, View(), still.recolouring);
  if (still.colouring == Colouring::uncertainty) request.shading = {Shade::doubt};
  if (still.colouring == Colouring::distance)
    request.shading = {Shade::distance, 0, static_cast<float>(reach_of(still, steps))};
  if (still.colouring == Colouring::responsibility) {
    uint32_t focus = 0;
    while (focus < step.labelling->k() &&
           colour_number(step.labelling->id(focus), still.recolouring) != view.selected)
      ++focus;
    request.shading = {Shade::responsibility, focus};
  }
  return request;
}

void Easel::clear() {
  worker_.cancel();
  still_ = {};
  kit_.reset();
  up_to_date_ = true;
}

void Easel::ask(Still wanted, const PaintRequest& request, bool lingers) {
  const bool painted = still_.picture && still_.picture->request == request;
  up_to_date_ = painted || failed_ == request;
  if (painted) {
    worker_.cancel();  // whatever it is painting was asked for earlier
    wanted.picture = still_.picture;
    still_ = std::move(wanted);
    return;
  }
  if (up_to_date_ || worker_.busy()) return;
  const auto handed = std::make_shared<std::promise<PicturePtr>>();
  std::future<PicturePtr> picture = handed->get_future();
  worker_.submit(
      [this, kit = Toolkit::fit_to(kit_, wanted.loaded), wanted, request,
       handed](const Worker::Context& context) mutable {
        context.progress.begin("Drawing the points");
        const Stopwatch watch;
        wanted.picture = kit->painter().paint(request);
        context.reply([this, wanted, quick = watch.elapsed_ms() < kMomentMs] {
          still_ = wanted;
          quick_ = quick;
        });
        handed->set_value(wanted.picture);
      },
      [this, request] { failed_ = request; });
  if (!lingers || !quick_ ||
      picture.wait_for(std::chrono::milliseconds(kMomentMs)) != std::future_status::ready)
    return;
  worker_.cancel();  // its reply has nothing to add
  wanted.picture = picture.get();
  still_ = std::move(wanted);
  up_to_date_ = true;
}

}  // namespace kstep
