// How fast a fit steps and is drawn.
#include "engine/analysis/fit_timing.h"

#include <algorithm>

#include "engine/base/stopwatch.h"

namespace kstep {
namespace {

// The median of the times that `work` returns, after a first call to warm up: at least three, and more while
// they are short.
double median_ms(const std::function<double()>& work) {
  work();
  std::vector<double> times;
  for (const Stopwatch watch; times.size() < 3 || (times.size() < 15 && watch.elapsed_ms() < 300);)
    times.push_back(work());
  std::ranges::sort(times);
  return times[times.size() / 2];
}

Viewport whole_view(const std::shared_ptr<const Plane>& plane) {
  constexpr uint32_t kWidth = 1920;
  constexpr uint32_t kHeight = 1080;
  const double scale =
      std::min(kWidth / (plane->x.high - plane->x.low), kHeight / (plane->y.high - plane->y.low));
  return {plane,
          {static_cast<float>(plane->x.middle() - kWidth / scale / 2),
           static_cast<float>(plane->y.middle() - kHeight / scale / 2)},
          {static_cast<float>(scale), static_cast<float>(scale)},
          kWidth,
          kHeight};
}

}  // namespace

FitTiming time_fit(const Plan& plan, FitContext& fit_context, PointRasterizer& rasterizer,
                   const std::shared_ptr<const Plane>& plane) {
  const Stage stage = plan.settings->final_stage();
  StepPtr start = first_step(fit_context.data, plan.settings, choose_start(plan.starts[0], fit_context));
  while (start->stage != stage) start = next_step(*start, fit_context);

  FitTiming timing{plan.settings->limits(stage).max_updates};
  StepPtr end;
  timing.iteration_ms = median_ms([&] {
    const Stopwatch watch;
    for (end = start; end->updates < timing.iterations;) end = next_step(*end, fit_context);
    return watch.elapsed_ms() / timing.iterations;
  });

  fit_context.progress.begin("Drawing the points");
  RasterRequest request{whole_view(plane), nullptr, ClusterColours::of(end->model),
                        ClusterColours::of(end->labelling)};
  const auto rasterize = [&] {
    const Stopwatch watch;
    rasterizer.rasterize(request);
    return watch.elapsed_ms();
  };
  timing.picture_ms = median_ms(rasterize);
  timing.moved_picture_ms = median_ms([&] {
    request.viewport.origin[0] += 1 / request.viewport.bins_per_unit[0];
    return rasterize();
  });
  return timing;
}

}  // namespace kstep
