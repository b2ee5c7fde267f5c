// Times the table of rows and the profile. Its arguments are the data and the options of `kstep fit`.
#include <fmt/format.h>

#include "app/commands/options.h"
#include "engine/base/errors.h"
#include "engine/base/parallel.h"
#include "engine/base/stopwatch.h"
#include "engine/explore/profile.h"
#include "engine/explore/row_page.h"
#include "engine/explore/row_search.h"
#include "engine/explore/row_sort.h"
#include "engine/job/job.h"

namespace kstep {
namespace {

void print_median(const char* name, const std::function<void()>& work) {
  std::array<double, 3> times_ms{};
  for (double& time_ms : times_ms) {
    const Stopwatch watch;
    work();
    time_ms = watch.elapsed_ms();
  }
  std::ranges::sort(times_ms);
  fmt::print("{:<44}{:>10.1f} ms\n", name, times_ms[1]);
}

void run(const std::vector<std::string>& words) {
  FitOptions options{{words[0]}};
  options.max_iter = 2;
  apply_options(options, parse_options(std::span(words).subspan(1)));
  limit_threads(options.threads);
  Progress progress;
  const Job job = prepare_job(options, {.usual_k = 16}, progress);
  const Dataset& data = job.data();
  const std::unique_ptr<Backend> backend = job.device().make_backend();
  FitContext fit_context{data, *backend, progress};
  const StepPtr step = fit(job.plan, fit_context).best.last;
  const ModelPtr& model = step->labelling;
  fmt::print("{} rows, {} columns, k = {}, {}\n", data.n(), data.d(), job.k(), job.device().name);

  const RowList all(*data.point_set());
  const RowWindow page{.first = all.size() / 2, .count = 192, .columns = 64};
  print_median("fetch 192 rows", [&] { fetch_rows(all, page, model, data); });
  RowList sorted;
  const auto time_sort = [&](const char* name, const RowSort& sort) {
    print_median(name, [&] { sorted = sorted_rows(all, sort, model.get(), fit_context); });
  };
  time_sort("sort by a column", {SortKey::column, data.columns()[0]});
  print_median("fetch 192 sorted rows", [&] { fetch_rows(sorted, page, model, data); });
  time_sort("sort by cluster", {SortKey::cluster});
  time_sort("sort by distance or probability",
            {model->is_mixture() ? SortKey::probability : SortKey::distance});
  const std::string condition =
      text_of(Condition{data.table().columns[data.columns()[0]].name, Relation::greater, "0"});
  print_median("search for a condition", [&] { rows_found(all, condition, data.table(), progress); });
  const auto baseline = std::make_shared<const Baseline>(baseline_of(data, progress));
  print_median("profile of one step", [&] { profile_of(baseline, *step, fit_context); });
}

}  // namespace
}  // namespace kstep

int main(int count, char** arguments) {
  try {
    std::vector<std::string> words(arguments + 1, arguments + count);
    if (words.empty()) words = {"blobs:n=5e6,d=30,k=16"};
    kstep::run(words);
    return 0;
  } catch (const std::exception& error) {
    return kstep::report_failure(error);
  }
}
