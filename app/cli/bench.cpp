// kstep bench: times iterations and pictures, on the data given or on a list of usual shapes.
#include <fmt/ranges.h>

#include <cmath>
#include <set>

#include "app/cli/cli.h"
#include "app/cli/terminal.h"
#include "app/workspace/job.h"
#include "engine/base/errors.h"
#include "engine/cuda/cuda.h"
#include "engine/results/report.h"

namespace kstep::cli {
namespace {

struct Shape {
  ModelKind model;
  size_t d;
  size_t k;
  double rows_on_card;
  double rows_on_cpu;
};

constexpr ModelKind kKmeans = ModelKind::kmeans;
constexpr ModelKind kGmm = ModelKind::gmm;
constexpr Shape kShapes[] = {
    {kKmeans, 2, 2, 1e8, 1e7},    {kKmeans, 2, 16, 1e8, 1e7},   {kKmeans, 2, 100, 1e8, 1e7},
    {kKmeans, 2, 1024, 1e8, 1e7}, {kKmeans, 1, 16, 1e7, 1e6},   {kKmeans, 3, 16, 1e7, 1e6},
    {kKmeans, 7, 2, 1e7, 1e6},    {kKmeans, 7, 16, 1e7, 1e6},   {kKmeans, 7, 100, 1e7, 1e6},
    {kKmeans, 32, 64, 1e7, 1e6},  {kKmeans, 100, 16, 1e6, 1e5}, {kGmm, 2, 2, 1e8, 1e6},
    {kGmm, 2, 8, 1e8, 1e6},       {kGmm, 2, 100, 1e7, 1e6},     {kGmm, 1, 8, 1e7, 1e6},
    {kGmm, 3, 8, 1e7, 1e6},       {kGmm, 7, 8, 1e7, 1e6},       {kGmm, 7, 100, 1e6, 1e5},
    {kGmm, 16, 16, 1e6, 2e5},     {kGmm, 32, 8, 1e6, 1e5},      {kGmm, 100, 8, 2e5, 2e4}};

// The recipe with this shape, and with what the user chose of the machine and the rest of the model.
Recipe shaped(Recipe recipe, const Shape& shape) {
  const bool on_card = tries_card(recipe.device);
  // Blobs lie farther apart in more columns. This spread keeps them overlapping as they do in two.
  const double spread = shape.d <= 2 ? 1 : std::round(std::sqrt(static_cast<double>(shape.d)));
  recipe.source.location = fmt::format("blobs:n={:.0f},k=16,d={},spread={}",
                                       on_card ? shape.rows_on_card : shape.rows_on_cpu, shape.d, spread);
  recipe.k = shape.k;
  recipe.model = shape.model;
  return recipe;
}

std::vector<Recipe> recipes_of(Recipe recipe) {
  if (recipe.max_iter == 0) throw InputError("--max-iter 0 leaves nothing to time. Give at least 1.");
  if (recipe.init.empty()) recipe.init = "random";
  recipe.max_iter = recipe.max_iter.value_or(20);
  recipe.kmeans_iter = recipe.kmeans_iter.value_or(0);
  recipe.stops = {StopRule{StopRule::Kind::never}};
  if (!recipe.source.location.empty()) return {recipe};
  if (recipe.start_lists_centres()) throw InputError("this start is for particular data. Give that as DATA.");
  std::vector<Recipe> recipes;
  std::set<size_t> ks;
  for (const Shape& shape : kShapes) {
    if (recipe.model.value_or(shape.model) != shape.model) continue;
    ks.insert(shape.k);
    if (recipe.k.value_or(shape.k) == shape.k) recipes.push_back(shaped(recipe, shape));
  }
  if (recipes.empty()) {
    throw InputError(fmt::format("the usual shapes have k = {}. For another, give DATA, such as blobs:n=1e7.",
                                 fmt::join(ks, ", ")));
  }
  return recipes;
}

BenchRun time_recipe(const Recipe& recipe, const std::string& label, Terminal& terminal) {
  cuda::memory_use();  // so that the peak is this job's
  const Job job = prepare_job(recipe, {}, terminal.progress());
  if (label.empty()) terminal.print_notes(job.notes());
  const std::unique_ptr<Backend> backend = job.device().make_backend();
  Fitter fitter{job.data(), *backend, terminal.progress(), label};
  const Pace pace =
      time_fit(job.plan, fitter, *job.device().make_painter(), usual_plane(job, terminal.progress()));
  if (const std::string takeover = job.device().takeover(); !takeover.empty())
    throw MachineError(takeover + " Its times would not be the card's, so run kstep doctor.");
  const cuda::MemoryUse memory = cuda::memory_use();
  const double ready_ms = job.loaded->load_ms + job.device().transfer_ms + job.device().index_ms;
  return {recipe.source.location,
          *job.plan.settings,
          job.data().n(),
          job.data().d(),
          job.k(),
          job.device().kind,
          job.device().name,
          ready_ms,
          pace,
          memory.held,
          memory.peak};
}

}  // namespace

int run_bench(const Arguments& arguments) {
  const std::vector<Recipe> recipes = recipes_of(arguments.launch.recipe);
  Terminal terminal;
  BenchReport report;
  const auto print = [&] { terminal.print_result(arguments.json ? as_json(report) : as_text(report)); };
  try {
    for (const Recipe& recipe : recipes) {
      const std::string label = fmt::format("Shape {} of {}: ", report.runs.size() + 1, recipes.size());
      report.runs.push_back(time_recipe(recipe, recipes.size() > 1 ? label : "", terminal));
    }
  } catch (const std::exception&) {
    if (!report.runs.empty()) print();  // what is done is not lost
    throw;
  }
  print();
  return 0;
}

}  // namespace kstep::cli
