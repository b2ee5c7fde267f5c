// kstep bench: times iterations and pictures, on the data given or on a list of usual shapes.
#include <fmt/ranges.h>

#include <cmath>
#include <set>

#include "app/cli/cli.h"
#include "app/cli/terminal.h"
#include "engine/backends/cuda/cuda.h"
#include "engine/base/errors.h"
#include "engine/job/job.h"
#include "engine/job/planes.h"
#include "engine/results/report.h"

namespace kstep::cli {
namespace {

// One row of the table of usual shapes.
struct BenchShape {
  ModelKind model;
  size_t d;
  size_t k;
  double rows_on_gpu;
  double rows_on_cpu;
};

constexpr ModelKind kKmeans = ModelKind::kmeans;
constexpr ModelKind kGmm = ModelKind::gmm;
constexpr BenchShape kShapes[] = {
    {kKmeans, 2, 2, 1e8, 1e7},    {kKmeans, 2, 16, 1e8, 1e7},   {kKmeans, 2, 100, 1e8, 1e7},
    {kKmeans, 2, 1024, 1e8, 1e7}, {kKmeans, 1, 16, 1e7, 1e6},   {kKmeans, 3, 16, 1e7, 1e6},
    {kKmeans, 7, 2, 1e7, 1e6},    {kKmeans, 7, 16, 1e7, 1e6},   {kKmeans, 7, 100, 1e7, 1e6},
    {kKmeans, 32, 64, 1e7, 1e6},  {kKmeans, 100, 16, 1e6, 1e5}, {kGmm, 2, 2, 1e8, 1e6},
    {kGmm, 2, 8, 1e8, 1e6},       {kGmm, 2, 100, 1e7, 1e6},     {kGmm, 1, 8, 1e7, 1e6},
    {kGmm, 3, 8, 1e7, 1e6},       {kGmm, 7, 8, 1e7, 1e6},       {kGmm, 7, 100, 1e6, 1e5},
    {kGmm, 16, 16, 1e6, 2e5},     {kGmm, 32, 8, 1e6, 1e5},      {kGmm, 100, 8, 2e5, 2e4}};

// The user's options, with the data, k and model of `shape` filled in.
FitOptions with_shape(FitOptions options, const BenchShape& shape) {
  const bool on_gpu = tries_gpu(options.device);
  // Blobs lie farther apart in more columns. This spread keeps them overlapping as they do in two.
  const double spread = shape.d <= 2 ? 1 : std::round(std::sqrt(static_cast<double>(shape.d)));
  options.source.location = fmt::format("blobs:n={:.0f},k=16,d={},spread={}",
                                        on_gpu ? shape.rows_on_gpu : shape.rows_on_cpu, shape.d, spread);
  options.k = shape.k;
  options.model = shape.model;
  return options;
}

std::vector<FitOptions> fits_to_time(FitOptions options) {
  if (options.max_iter == 0) throw InputError("--max-iter 0 leaves nothing to time. Give at least 1.");
  if (options.init.empty()) options.init = "random";
  options.max_iter = options.max_iter.value_or(20);
  options.kmeans_iter = options.kmeans_iter.value_or(0);
  options.stops = {StopRule{StopRule::Kind::never}};
  if (!options.source.location.empty()) return {options};
  if (options.start_gives_centroids())
    throw InputError("this start is for particular data. Give that as DATA.");
  std::vector<FitOptions> fits;
  std::set<size_t> ks;
  for (const BenchShape& shape : kShapes) {
    if (options.model.value_or(shape.model) != shape.model) continue;
    ks.insert(shape.k);
    if (options.k.value_or(shape.k) == shape.k) fits.push_back(with_shape(options, shape));
  }
  if (fits.empty()) {
    throw InputError(fmt::format("the usual shapes have k = {}. For another, give DATA, such as blobs:n=1e7.",
                                 fmt::join(ks, ", ")));
  }
  return fits;
}

BenchRun time_one(const FitOptions& options, const std::string& label, Terminal& terminal) {
  cuda::memory_use();  // resets the peak, so that the next reading is this job's
  const Job job = prepare_job(options, {}, terminal.progress());
  if (label.empty()) terminal.print_notes(job.notes());
  const std::unique_ptr<Backend> backend = job.device().make_backend();
  FitContext fit_context{job.data(), *backend, terminal.progress(), label};
  const FitTiming timing =
      time_fit(job.plan, fit_context, *job.device().make_rasterizer(), usual_plane(job, terminal.progress()));
  if (const std::string takeover = job.device().takeover(); !takeover.empty())
    throw MachineError(takeover + " Its times would not be the GPU's, so run kstep doctor.");
  const cuda::MemoryUse memory = cuda::memory_use();
  const double ready_ms = job.dataset->load_ms + job.device().transfer_ms + job.device().index_ms;
  return {.data = options.source.location,
          .settings = *job.plan.settings,
          .rows = job.data().n(),
          .d = job.data().d(),
          .k = job.k(),
          .backend = job.device().kind,
          .device = job.device().name,
          .ready_ms = ready_ms,
          .timing = timing,
          .device_bytes = memory.held,
          .device_peak_bytes = memory.peak};
}

}  // namespace

int run_bench(const Arguments& arguments) {
  const std::vector<FitOptions> fits = fits_to_time(arguments.launch.options);
  Terminal terminal;
  BenchReport report;
  const auto print = [&] { terminal.print_result(arguments.json ? as_json(report) : as_text(report)); };
  try {
    for (const FitOptions& options : fits) {
      const std::string label = fmt::format("Shape {} of {}: ", report.runs.size() + 1, fits.size());
      report.runs.push_back(time_one(options, fits.size() > 1 ? label : "", terminal));
    }
  } catch (const std::exception&) {
    if (!report.runs.empty()) print();  // keep the timings that were finished
    throw;
  }
  print();
  return 0;
}

}  // namespace kstep::cli
