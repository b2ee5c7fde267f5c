// The trials of kstep doctor that each window's program also makes.
#include "app/canvas/self_test.h"

#include <fmt/format.h>

#include "app/render/offscreen.h"
#include "engine/backends/cuda/cuda.h"
#include "engine/base/errors.h"
#include "engine/base/text.h"

namespace kstep {

SmallFit::SmallFit(BackendKind kind) {
  FitOptions options{{"blobs:n=20000,k=4"}};
  options.device.kind = kind;
  job = prepare_job(options, {}, progress);
  const std::unique_ptr<Backend> backend = job.device().make_backend();
  FitContext fit_context{job.data(), *backend, progress};
  last = fit(job.plan, fit_context).best.last;
  if (job.working_backend() != kind) throw MachineError(job.device().takeover());
}

std::string why_no_interop() try {
  if (!cuda::probe().usable) return "it needs CUDA";
  const SmallFit small_fit(BackendKind::cuda);
  const RenderTarget target(64, 64);
  Renderer renderer;
  const Pane pane{std::make_shared<Plane>(column_plane(small_fit.job.data(), 0, 1))};
  const Camera camera = camera_for(pane, {0, 0, 64, 64}, 1);
  const PicturePtr picture =
      small_fit.job.device().make_rasterizer()->rasterize({viewport_for(camera, pane.plane)});
  renderer.draw(target.surface(), build_scene(View(), pane.plane, camera, 1,
                                              {small_fit.job.dataset, small_fit.last, 0, picture}, {}, {}));
  if (renderer.route().interop) return "";
  return renderer.route().why_not.empty() ? "it is turned off" : renderer.route().why_not;
} catch (const MachineError& error) {
  return "CUDA has failed (" + as_flags(error.message()) + ")";
}

void print_self_test(const std::string& window_system) {
  const Renderer renderer;  // it compiles the shaders
  fmt::print("{}\n{}\n{}\n", window_system, describe_opengl(), why_no_interop());
}

// Libraries may have written their own lines before it.
std::string failure_in(std::string_view errors) {
  constexpr std::string_view kPrefix = "kstep: ";
  const size_t at = errors.rfind(kPrefix);
  if (at != std::string_view::npos) return std::string(trim(errors.substr(at + kPrefix.size())));
  return trim(errors).empty() ? "it ended without a message." : split(trim(errors), '\n').back();
}

}  // namespace kstep
