// From a recipe to something that can be run: the data loaded onto a device, and a plan.
#include "app/workspace/job.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>

#include "engine/base/errors.h"
#include "engine/base/parallel.h"
#include "engine/base/stopwatch.h"
#include "engine/base/text.h"
#include "engine/formats/generators.h"
#include "engine/results/model_file.h"

namespace kstep {
namespace {

using Method = Start::Method;

std::optional<SavedModel> read_saved_model(const Recipe& recipe) {
  if (!recipe.starts_from_file()) return std::nullopt;
  if (access(recipe.init.c_str(), F_OK) != 0) {
    throw InputError(
        fmt::format("--init {} is neither a file nor a way to start. Choose from: {}, rows:I,J,...",
                    quote(recipe.init), join(kStartNames, ", ")));
  }
  return read_model(recipe.init);
}

// A saved model brings its own columns, in its own order.
std::vector<size_t> columns_for(const Recipe& recipe, const std::optional<SavedModel>& saved,
                                const Table& table, std::vector<std::string>& notes) {
  if (!saved || saved->columns.empty()) return choose_columns(table, recipe.columns, notes, recipe.excluded);
  if (!recipe.columns.empty()) {
    const std::vector<size_t> chosen = choose_columns(table, recipe.columns, notes, recipe.excluded);
    return chosen.size() == saved->columns.size() ? line_up(table, chosen, saved->columns, recipe.init)
                                                  : chosen;
  }
  for (const std::string& name : recipe.excluded) {
    if (std::ranges::count(saved->columns, table.columns[find_column(table, name)].name) > 0) {
      throw InputError(fmt::format("the model in {} needs column {}. Do not exclude it, or fit a new model.",
                                   quote(recipe.init), quote(name)));
    }
  }
  try {
    return choose_columns(table, saved->columns, notes);
  } catch (const InputError& error) {
    throw InputError(
        fmt::format("the model in {} needs its own columns, but {} Name the matching ones with --columns.",
                    quote(recipe.init), error.what()));
  }
}

Scale scale_for(const Recipe& recipe, const std::optional<SavedModel>& saved, size_t d) {
  if (saved && saved->scale && saved->scale->divisors.size() == d &&
      recipe.scale.value_or(saved->scale->kind) == saved->scale->kind) {
    return *saved->scale;
  }
  return {recipe.scale.value_or(ScaleKind::none)};
}

Settings settings_for(const Recipe& recipe, const std::optional<SavedModel>& saved, const Dataset& data) {
  Settings settings;
  if (saved) {
    settings.model = saved->model.is_mixture() ? ModelKind::gmm : ModelKind::kmeans;
    settings.covariance = saved->covariance.value_or(settings.covariance);
    settings.reg = saved->reg.value_or(settings.reg);
  }
  settings.model = recipe.model.value_or(settings.model);
  settings.covariance = recipe.covariance.value_or(settings.covariance);
  settings.reg = recipe.reg.value_or(settings.reg);
  settings.empty = recipe.empty.value_or(settings.empty);
  settings.kmeans.max_updates = recipe.kmeans_iter.value_or(settings.kmeans.max_updates);
  StageLimits& final_stage = settings.model == ModelKind::gmm ? settings.em : settings.kmeans;
  final_stage.max_updates = recipe.max_iter.value_or(final_stage.max_updates);
  settings.use_rules(recipe.stops);
  if (settings.model == ModelKind::gmm && settings.reg / data.unit() / data.unit() > 1e60) {
    throw InputError(fmt::format(
        "--reg {:g} swamps data whose typical deviation is {:.1g}. Lower --reg, or use --scale standard.",
        settings.reg, data.unit()));
  }
  return settings;
}

// The start that --init spells out, row by row or in a file.
Start explicit_start(const Recipe& recipe, const std::optional<SavedModel>& saved, ModelKind kind,
                     const Dataset& data, Progress& progress) {
  if (recipe.init.starts_with("rows:")) {
    Start start{Method::rows};
    for (const std::string& row : split(std::string_view(recipe.init).substr(5), ',')) {
      start.rows.push_back(parse_count("a row of the start", trim(row), 0, kMaxRows));
    }
    start.k = start.rows.size();
    return start;
  }
  Model model = saved ? saved->model : read_means(recipe.init, recipe.source.decimal, data, progress);
  if (kind == ModelKind::kmeans) model = model.centres();
  const size_t k = model.k();
  return {Method::model, k, Random(0), {}, to_stored_units(std::move(model), data, recipe.init)};
}

std::vector<Start> starts_for(const Recipe& recipe, const std::optional<SavedModel>& saved, ModelKind kind,
                              const Dataset& data, std::optional<size_t> usual_k, Progress& progress) {
  std::vector<Start> starts;
  const Table& table = data.table();
  if (recipe.start_lists_centres()) {
    starts.push_back(explicit_start(recipe, saved, kind, data, progress));
    if (recipe.k && *recipe.k != starts[0].k) {
      throw InputError(fmt::format("k is {}, but the start has {}. Leave -k out, or make the two agree.",
                                   *recipe.k, counted(starts[0].k, "cluster")));
    }
    return starts;
  }
  if (usual_k) usual_k = std::min<uint64_t>(*usual_k, data.n());
  const std::optional<size_t> k = recipe.k ? recipe.k : table.k ? table.k : usual_k;
  if (!k) throw InputError("the number of clusters is not given. Pass -k, or find one with kstep sweep.");
  require_rows(*k, data);
  if (recipe.init.empty() && !table.start_rows.empty() && table.start_rows[0].size() == *k) {
    const size_t count = std::min(table.start_rows.size(), recipe.restarts.value_or(SIZE_MAX));
    for (size_t i = 0; i < count; ++i) starts.push_back({Method::rows, *k, Random(0), table.start_rows[i]});
    return starts;
  }
  const auto method =
      static_cast<Method>(recipe.init.empty() ? 0 : parse_choice("--init", recipe.init, kStartNames));
  const bool varies = method != Method::first && method != Method::spaced;
  for (size_t i = 0; i < (varies ? recipe.restarts.value_or(1) : 1); ++i) {
    starts.push_back({method, *k, Random(recipe.seed).branch(i)});
  }
  return starts;
}

ModelPtr generator_of(const std::string& location, const Dataset& data) {
  if (data.table().k.value_or(1) * data.d() * data.d() > kMaxCovarianceValues) return nullptr;
  const std::vector<Feature>& features = data.features();
  const std::vector<size_t>& axes = data.columns();
  Model model{data.d()};
  for (const TrueComponent& component : true_components(location)) {
    if (std::ranges::max(axes) >= component.mean.size()) return nullptr;
    model.weights.push_back(1);
    for (size_t i = 0; i < model.d; ++i) {
      model.means.push_back(features[i].to_stored(component.mean[axes[i]]));
      for (size_t j = 0; j < model.d; ++j)
        model.covariances.push_back(component.covariance(axes[i], axes[j]) / features[i].step /
                                    features[j].step);
    }
  }
  return model.is_mixture() ? std::make_shared<Model>(std::move(model)) : nullptr;
}

}  // namespace

Job prepare_job(const Recipe& recipe, const Known& known, Progress& progress) {
  const Stopwatch watch;
  const Job* earlier = known.job.get();
  limit_threads(recipe.threads);
  const std::optional<SavedModel> saved = read_saved_model(recipe);
  const bool same_source = earlier != nullptr && earlier->recipe.source == recipe.source;
  std::shared_ptr<const Table> table = same_source ? earlier->loaded->table : known.table;
  if (!table) table = read_table(recipe.source, progress);
  const double read_ms = watch.elapsed_ms();
  std::vector<std::string> notes = table->notes;
  const std::vector<size_t> columns = columns_for(recipe, saved, *table, notes);
  Scale scale = known.scale.value_or(scale_for(recipe, saved, columns.size()));
  if (same_source && !known.scale && !saved && columns == earlier->data().columns() &&
      recipe.init == earlier->recipe.init && recipe.scale == earlier->recipe.scale) {
    scale = earlier->loaded->scale_asked;
  }

  std::shared_ptr<Loaded> fresh;
  if (!same_source || columns != earlier->data().columns() || scale != earlier->loaded->scale_asked ||
      recipe.device != earlier->recipe.device || recipe.threads != earlier->recipe.threads) {
    require_device(table->rows, columns.size(), recipe.device);
    fresh = std::make_shared<Loaded>(table, columns, scale, progress,
                                     table->generated || !tries_card(recipe.device));
    fresh->read_ms = read_ms;
    fresh->load_ms = watch.elapsed_ms();
  }
  Job job{recipe, fresh ? fresh : earlier->loaded};
  const auto settings = std::make_shared<const Settings>(settings_for(recipe, saved, job.data()));
  job.plan = {settings, starts_for(recipe, saved, settings->model, job.data(), known.usual_k, progress)};
  require_size(job.k(), job.data().d(), *settings);

  // Last, so that a mistake in the options is reported before the slow part.
  if (fresh) {
    add_data_notes(fresh->data, notes);
    fresh->device = open_device(fresh->data, recipe.device, progress, notes);
    fresh->generator = generator_of(recipe.source.location, fresh->data);
    if (known.adapt) known.adapt(fresh->device);
    fresh->notes = std::move(notes);
  }
  return job;
}

Recipe Job::spelled_out() const {
  Recipe whole = recipe;
  whole.k = k();
  if (!recipe.starts_from_file()) return whole;
  whole.columns = data().names();
  whole.excluded.clear();
  whole.scale = data().scale().kind;
  whole.model = plan.settings->model;
  whole.covariance = plan.settings->covariance;
  whole.reg = plan.settings->reg;
  return whole;
}

std::shared_ptr<const Plane> usual_plane(const Job& job, Progress& progress) {
  constexpr size_t kMostColumnsAsPair = 4;
  if (job.data().d() > kMostColumnsAsPair) return principal_plane_of(job, progress);
  return std::make_shared<Plane>(column_plane(job.data(), 0, 1));
}

std::shared_ptr<const Plane> principal_plane_of(const Job& job, Progress& progress) {
  const Dataset& data = job.data();
  progress.begin("Finding the principal components", blocks_for(data.n()));
  Model middle{data.d()};
  for (const Feature& feature : data.features()) middle.means.push_back(feature.mean);
  const Sums sums = job.device().make_backend()->moments(middle, false, progress);
  return std::make_shared<Plane>(principal_plane(data, sums.means, sums.scatters));
}

bool counts_rows(double rows, double range, double variance, double skipped) {
  const double slack = 1e-6 + skipped / rows;
  return rows >= 20 && slack < 0.1 && std::abs(range / (rows - 1) - 1) <= slack &&
         std::abs(12 * variance / (rows * rows - 1) - 1) <= 4 * slack;
}

std::string counter_warning(const std::string& column) {
  return fmt::format("column {} counts the rows, like an ID.", quote(column));
}

std::string dominance_warning(const std::string& column) {
  return fmt::format("column {} varies far more than others do, so it dominates the distances.",
                     quote(column));
}

void add_data_notes(const Dataset& data, std::vector<std::string>& notes) {
  std::vector<double> variances;
  for (const Feature& feature : data.features()) variances.push_back(feature.variance);
  const std::optional<size_t> dominant = dominant_column(variances);
  const auto counter = std::ranges::find_if(data.features(), [&](const Feature& f) {
    return counts_rows(static_cast<double>(data.table().rows),
                       f.step * (static_cast<double>(f.most) - f.least), f.step * f.step * f.variance,
                       static_cast<double>(data.skipped_rows().size()));
  });
  if (data.d() > 1 && counter != data.features().end())
    notes.push_back(counter_warning(counter->name) +
                    " Leave it out with --exclude, or under Columns in the workbench.");
  if (dominant && data.scale().kind == ScaleKind::none) {
    notes.push_back(dominance_warning(data.features()[*dominant].name) +
                    " Standardising gives the columns equal weight.");
  }
  const std::vector<uint32_t>& skipped = data.skipped_rows();
  if (skipped.empty()) return;
  std::vector<size_t> columns = data.columns();
  const auto missing = [&](size_t column) { return data.table().columns[column].missing; };
  std::erase_if(columns, [&](size_t column) { return missing(column) == 0; });
  std::ranges::stable_sort(columns, std::greater(), missing);
  std::vector<std::string> counts;
  for (size_t i = 0; i < std::min<size_t>(columns.size(), 3); ++i) {
    counts.push_back(
        fmt::format("{} in {}", grouped(missing(columns[i])), quote(data.table().columns[columns[i]].name)));
  }
  notes.push_back(fmt::format("skipped {} of {} for missing values ({}{}), starting with row {}.",
                              grouped(skipped.size()), counted(data.table().rows, "row"), join(counts, ", "),
                              columns.size() > 3 ? ", …" : "", skipped.front()));
}

}  // namespace kstep
