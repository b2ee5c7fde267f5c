// kstep doctor: tries each part for real, and says what works and what to do about the rest.
#include <fmt/format.h>
#include <unistd.h>

#include "app/cli/cli.h"
#include "app/cli/terminal.h"
#include "app/render/offscreen.h"
#include "engine/backends/cuda/cuda.h"
#include "engine/base/errors.h"
#include "engine/job/job.h"
#include "engine/results/report.h"

namespace kstep::cli {
namespace {

// A small fit on one back end.
struct SmallFit {
  explicit SmallFit(BackendKind kind) {
    FitOptions options{{"blobs:n=20000,k=4"}};
    options.device.kind = kind;
    job = prepare_job(options, {}, progress);
    const std::unique_ptr<Backend> backend = job.device().make_backend();
    FitContext fit_context{job.data(), *backend, progress};
    last = fit(job.plan, fit_context).best.last;
    if (job.working_backend() != kind) throw MachineError(job.device().takeover());
  }

  Progress progress;
  Job job;
  StepPtr last;
};

std::string try_cuda() {
  const cuda::Probe& probe = cuda::probe();
  if (!probe.usable) throw MachineError(probe.details + " Meanwhile the CPU does the work.");
  if (SmallFit(BackendKind::cuda).last->model->means != SmallFit(BackendKind::cpu).last->model->means) {
    throw MachineError(probe.name + " gives other means than the CPU. Use --backend cpu, and report this.");
  }
  return fmt::format("{} ({})", probe.name, probe.details);
}

std::string try_opengl() {
  const Offscreen offscreen(64, 64);
  const Renderer renderer;
  return describe_opengl();
}

std::string try_interop() {
  if (!cuda::probe().usable)
    throw MachineError("it needs CUDA. Pictures come through a host copy, and look the same.");
  const SmallFit small_fit(BackendKind::cuda);
  const Offscreen offscreen(64, 64);
  Renderer renderer;
  const Pane pane{std::make_shared<Plane>(column_plane(small_fit.job.data(), 0, 1))};
  const Camera camera = camera_for(pane, {0, 0, 64, 64}, 1);
  const PicturePtr picture =
      small_fit.job.device().make_rasterizer()->rasterize({viewport_for(camera, pane.plane)});
  renderer.draw(offscreen.surface(),
                build_scene(View(), pane.plane, camera, 1,
                            {small_fit.job.dataset, small_fit.last, 0, picture}, {}, {}));
  if (renderer.route().interop) return "pictures go from CUDA to OpenGL without leaving the GPU";
  throw MachineError(
      fmt::format("{}. Pictures come through a host copy. On a laptop with two GPUs, set "
                  "__NV_PRIME_RENDER_OFFLOAD=1 and __GLX_VENDOR_LIBRARY_NAME=nvidia.",
                  renderer.route().why_not));
}

std::string try_windows() {
  for (const char* name : {"kstep-workbench", "kstep-presenter"}) {
    if (access(sibling_program(name).c_str(), X_OK) != 0)
      throw MachineError(fmt::format("{} is missing. {}", name, kWithoutWindows));
  }
  if (!has_display())
    throw MachineError(
        "there is no display. Set DISPLAY, or use ssh -X. kstep fit and kstep render need none.");
  return "a display is set, and both programs are there";
}

}  // namespace

int run_doctor(const Arguments& arguments) {
  const std::pair<const char*, std::function<std::string()>> parts[] = {
      {"CPU", [] { return SmallFit(BackendKind::cpu).job.device().name; }},
      {"CUDA", try_cuda},
      {"OpenGL", try_opengl},
      {"Interop", try_interop},
      {"Windows", try_windows}};
  std::vector<DoctorCheck> findings;
  for (const auto& [name, attempt] : parts) {
    try {
      findings.push_back({name, true, attempt()});
    } catch (const std::exception& error) {
      findings.push_back({name, false, Problem::of(error).message});
    }
  }
  Terminal().print_result(arguments.json ? as_json(findings) : as_text(findings));
  return 0;
}

}  // namespace kstep::cli
