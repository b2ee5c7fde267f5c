// kstep sweep: scores a range of k.
#include "app/cli/cli.h"
#include "app/cli/terminal.h"
#include "engine/job/job.h"
#include "engine/results/report.h"

namespace kstep::cli {

int run_sweep(const Arguments& arguments) {
  const KRange range = parse_k_range(arguments.k_range);
  FitOptions options = arguments.launch.options;
  // A NetCDF task's own starting rows would fix k, so the default start is named.
  if (options.init.empty()) options.init = kStartNames[0];
  if (!options.start_lists_centres()) options.k = range.last;
  Terminal terminal;
  const Job job = prepare_job(options, {}, terminal.progress());
  terminal.print_notes(job.notes());
  const std::unique_ptr<Backend> backend = job.device().make_backend();
  FitContext fit_context{job.data(), *backend, terminal.progress()};
  std::vector<SweepRun> runs;
  sweep(job.plan, range, fit_context, [&](const SweepRun& run) { runs.push_back(run); });
  const SweepReport report{job.data(), job.working_backend(), runs};
  terminal.print_notes({job.device().takeover()});
  terminal.print_result(arguments.json ? as_json(report) : as_text(report));
  return 0;
}

}  // namespace kstep::cli
