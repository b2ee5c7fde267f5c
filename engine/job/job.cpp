// Turns options into a job: the data loaded onto a device, and a plan of what to fit.
#include "engine/job/job.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <future>

#include "engine/base/errors.h"

#include "engine/algorithms/stop_rules.h"
#include "engine/analysis/classes.h"
#include "engine/base/memory.h"
#include "engine/base/stopwatch.h"
#include "engine/base/text.h"
#include "engine/formats/builtin/generators.h"
#include "engine/formats/column_choice.h"
#include "engine/job/data_notes.h"
#include "engine/job/view_options.h"
#include "engine/results/model_file.h"

namespace kstep {
namespace {

using Method = Start::Method;

std::optional<SavedModel> read_saved_model(const FitOptions& options, Progress& progress) {
  if (!options.starts_from_file()) return std::nullopt;
  if (access(options.init.c_str(), F_OK) != 0) {
    throw InputError(fmt::format("{} is neither a file nor a way to start. Choose from: {}, rows:I,J,...",
                                 mention(Setting::init, quote(options.init)), join(kStartNames, ", ")));
  }
  return read_model(options.init, progress);
}

// A saved model brings its own columns, in its own order.
std::vector<size_t> columns_for(const FitOptions& options, const std::optional<SavedModel>& saved,
                                const Table& table, std::vector<std::string>& notes) {
  if (!saved || saved->columns.empty()) return chosen_columns(options, table, notes);
  if (!options.columns.empty()) {
    const std::vector<size_t> chosen = chosen_columns(options, table, notes);
    return chosen.size() == saved->columns.size()
               ? match_columns_by_name(table, chosen, saved->columns, options.init)
               : chosen;
  }
  for (const std::string& name : options.excluded) {
    if (std::ranges::count(saved->columns, table.columns[find_column(table, name)].name) > 0) {
      throw InputError(fmt::format("the model in {} needs column {}. Do not exclude it, or fit a new model.",
                                   quote(options.init), quote(name)));
    }
  }
  try {
    return choose_columns(table, saved->columns, notes);
  } catch (const InputError& error) {
    throw InputError(
        fmt::format("the model in {} needs its own columns, but {} Name the matching ones with {}.",
                    quote(options.init), error.message(), mention(Setting::columns)));
  }
}

// A saved model's means are in the units that its own transforms give, so it can take no others.
void take_transforms(FitView& view, const FitOptions& options, const SavedModel& saved) {
  if (saved.model.d != view.columns.size()) return;  // reported when the model is converted
  const bool transforms_differ = !options.transforms.empty() && view.transforms != saved.transforms;
  if (transforms_differ || (options.unit_rows && !saved.unit_rows)) {
    throw InputError(fmt::format(
        "the model in {} was fitted with another setting of {}, so its means are in other units. Leave that "
        "setting to the model, or choose another start with {}.",
        quote(options.init), mention(transforms_differ ? Setting::transform : Setting::unit_rows),
        mention(Setting::init)));
  }
  view.transforms = saved.transforms;
  view.unit_rows = saved.unit_rows;
}

Scale scale_for(const FitOptions& options, const std::optional<SavedModel>& saved, size_t d) {
  if (saved && saved->scale && saved->scale->divisors.size() == d &&
      options.scale.value_or(saved->scale->kind) == saved->scale->kind) {
    return *saved->scale;
  }
  return {options.scale.value_or(ScaleKind::none)};
}

void require_usable_circles(const FitOptions& options, const Dataset& data) {
  constexpr double kWidestRatio = 1e12;  // to the data's own spread, either way
  if (options.model == ModelKind::kmeans) {
    throw InputError(fmt::format("{} starts EM, but {} asks for k-means alone. Leave out one of them.",
                                 mention(Setting::circles), mention(Setting::model, "kmeans")));
  }
  const double deviation = options.circles.value();
  const double ratio = deviation / data.unit();
  if (deviation == 0 || (ratio <= kWidestRatio && ratio >= 1 / kWidestRatio)) return;
  throw InputError(fmt::format(
      "{} is out of all proportion to data whose typical standard deviation is {:.1g}. Choose a value "
      "near that, or auto.",
      mention(Setting::circles, fmt::format("{:g}", deviation)), data.unit()));
}

Settings settings_for(const FitOptions& options, const std::optional<SavedModel>& saved,
                      const Dataset& data) {
  Settings settings;
  if (saved) {
    settings.model = kind_of(saved->model);
    settings.covariance = saved->covariance.value_or(settings.covariance);
    settings.reg = saved->reg.value_or(settings.reg);
  }
  if (options.circles) {
    require_usable_circles(options, data);
    settings.model = ModelKind::gmm;
  }
  settings.model = options.model.value_or(settings.model);
  settings.covariance = options.covariance.value_or(settings.covariance);
  settings.reg = options.reg.value_or(settings.reg);
  settings.empty = options.empty.value_or(settings.empty);
  settings.kmeans.max_updates = options.kmeans_iter.value_or(settings.kmeans.max_updates);
  StageLimits& final_stage = settings.limits(settings.final_stage());
  final_stage.max_updates = options.max_iter.value_or(final_stage.max_updates);
  use_stop_rules(settings, options.stops);
  if (settings.model == ModelKind::gmm && settings.reg / data.unit() / data.unit() > 1e60) {
    throw InputError(
        fmt::format("{} swamps data whose typical standard deviation is {:.1g}. Lower {}, or use {}.",
                    mention(Setting::reg, fmt::format("{:g}", settings.reg)), data.unit(),
                    mention(Setting::reg), mention(Setting::scale, "standard")));
  }
  return settings;
}

// The start that `init` spells out, row by row or in a file.
Start explicit_start(const FitOptions& options, const std::optional<SavedModel>& saved, ModelKind kind,
                     const Dataset& data, Progress& progress) {
  if (options.init.starts_with("rows:")) {
    Start start{Method::rows};
    for (const std::string& row : split(std::string_view(options.init).substr(5), ',')) {
      start.rows.push_back(parse_count("a row of the start", trim(row), 0, kMaxRows));
    }
    start.k = start.rows.size();
    return start;
  }
  Model model = saved ? saved->model : read_means(options.init, options.source.decimal, data, progress);
  if (!algorithm_of(stages_of(kind).back()).fits(model)) model = model.centres();
  const size_t k = model.k();
  return {Method::model, k, Random(0), {}, to_stored_units(std::move(model), data, options.init)};
}

std::vector<Start> starts_for(const FitOptions& options, const std::optional<SavedModel>& saved,
                              ModelKind kind, const Dataset& data, std::optional<size_t> usual_k,
                              Progress& progress) {
  std::vector<Start> starts;
  const Table& table = data.table();
  if (options.start_gives_centroids()) {
    starts.push_back(explicit_start(options, saved, kind, data, progress));
    if (options.k && *options.k != starts[0].k) {
      throw InputError(fmt::format("k is {}, but the start has {}. Leave {} out, or make the two agree.",
                                   *options.k, counted(starts[0].k, "cluster"), mention(Setting::k)));
    }
    // A model that only labels the rows needs no row for each cluster.
    if (options.max_iter != 0) require_rows_left(starts[0].k, data.n(), options);
    return starts;
  }
  const bool has_all_rows = data.view().left_out.empty();
  if (usual_k && has_all_rows) usual_k = std::min<uint64_t>(*usual_k, data.n());
  const std::optional<size_t> k = options.k ? options.k : table.k ? table.k : usual_k;
  if (!k)
    throw InputError(fmt::format(
        "the number of clusters is not given. Pass {}, or find one with kstep sweep.", mention(Setting::k)));
  require_rows_left(*k, data.n(), options);
  require_rows(*k, data);
  if (options.init.empty() && has_all_rows && !table.start_rows.empty() && table.start_rows[0].size() == *k) {
    const size_t count = std::min(table.start_rows.size(), options.restarts.value_or(SIZE_MAX));
    for (size_t i = 0; i < count; ++i) starts.push_back({Method::rows, *k, Random(0), table.start_rows[i]});
    return starts;
  }
  const auto method = static_cast<Method>(
      options.init.empty() ? 0 : parse_choice(mention(Setting::init), options.init, kStartNames));
  const bool varies = method != Method::first && method != Method::spaced;
  for (size_t i = 0; i < (varies ? options.restarts.value_or(1) : 1); ++i) {
    starts.push_back({method, *k, Random(options.seed).branch(i)});
  }
  return starts;
}

ModelPtr generator_of(const std::string& location, const Dataset& data) {
  if (data.view().changes_values()) return nullptr;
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

// CUDA takes some tenths of a second to start, which can pass on another thread while the data is read.
std::future<void> start_gpu(const DeviceOptions& options) {
  if (options.kind != BackendKind::automatic && options.kind != BackendKind::cuda) return {};
  return std::async([] { tries_gpu({BackendKind::automatic}); });
}

// Without a driver the start fails at once, so one that is still going on will most likely give a GPU.
bool is_under_way(const std::future<void>& gpu_start) {
  return gpu_start.valid() &&
         gpu_start.wait_for(std::chrono::milliseconds(10)) == std::future_status::timeout;
}

// The host keeps no copy of the points for a GPU. If the CPU has to take them after all, it makes one then.
std::shared_ptr<DeviceDataset> make_dataset(const PointSetPtr& point_set, const FitView& view,
                                            const DeviceOptions& device, const std::future<void>& gpu_start,
                                            Progress& progress) {
  const Table& table = *point_set->table;
  const uint64_t rows = table.rows - view.left_out.size();
  const size_t d = view.columns.size();
  if (table.generated) {
    // Memory has not yet limited these rows, and there may be so many that a walk over them takes hours.
    require_device(rows, d, device);
    if (device.kind != BackendKind::cuda)
      require_memory(rows * d * sizeof(float), "holding " + counted(rows, "point"));
  }
  if (!is_under_way(gpu_start)) {
    require_device(rows, d, device);
    return std::make_shared<DeviceDataset>(point_set, view, progress, !tries_gpu(device));
  }
  auto dataset = std::make_shared<DeviceDataset>(point_set, view, progress, false);
  gpu_start.wait();
  require_device(rows, d, device);
  return dataset;
}

}  // namespace

Job prepare_job(const FitOptions& options, const PrepareHints& hints, Progress& progress) {
  const Stopwatch watch;
  const Job* earlier = hints.job.get();

  const bool same_source = earlier != nullptr && earlier->options.source == options.source;
  PointSetPtr point_set = same_source ? earlier->data().point_set() : hints.point_set;
  const std::future<void> gpu_start = point_set ? std::future<void>() : start_gpu(options.device);
  const std::optional<SavedModel> saved = read_saved_model(options, progress);
  if (!point_set) point_set = point_set_of(read_table(options.source, progress));
  const Table& table = *point_set->table;
  const double read_ms = watch.elapsed_ms();
  std::vector<std::string> notes = table.notes;
  if (!options.truth.empty()) require_classes(table, find_column(table, options.truth));
  FitView view{columns_for(options, saved, table, notes)};
  const bool same_rows =
      same_source && options.where == earlier->options.where && options.left_out == earlier->options.left_out;
  view.left_out = same_rows ? earlier->data().view().left_out : rows_left_out(options, table, progress);
  view.transforms = chosen_transforms(options, table, view.columns, notes);
  view.unit_rows = options.unit_rows;
  if (saved && !saved->columns.empty()) take_transforms(view, options, *saved);  // model text does not say
  view.scale = hints.scale.value_or(scale_for(options, saved, view.columns.size()));
  // The earlier job may have fixed its scale, as painting does. That lasts until the options ask for another,
  // or for other rows.
  if (same_rows && !hints.scale && !saved && view.columns == earlier->data().columns() &&
      view.transforms == earlier->data().view().transforms && options.init == earlier->options.init &&
      options.scale == earlier->options.scale) {
    view.scale = earlier->data().view().scale;
  }

  std::shared_ptr<DeviceDataset> fresh;
  if (!same_source || view != earlier->data().view() || options.device != earlier->options.device ||
      options.threads != earlier->options.threads || options.precision != earlier->options.precision) {
    fresh = make_dataset(point_set, view, options.device, gpu_start, progress);
    fresh->read_ms = read_ms;
    fresh->load_ms = watch.elapsed_ms();
  }
  Job job{options, fresh ? fresh : earlier->dataset};
  const auto settings = std::make_shared<const Settings>(settings_for(options, saved, job.data()));
  job.plan = {settings, starts_for(options, saved, settings->model, job.data(), hints.usual_k, progress),
              options.refine};
  for (Start& start : job.plan.starts) start.circles = options.circles;
  if (saved) job.cluster_names = saved->cluster_names;
  require_size(job.k(), job.data().d(), *settings);

  // Last, so that a mistake in the options is reported before the slow part.
  if (fresh) {
    add_data_notes(fresh->data, notes);
    fresh->device = open_device(fresh->data, options.device, options.precision, progress, notes);
    fresh->generator = generator_of(options.source.location, fresh->data);
    if (hints.adapt) hints.adapt(fresh->device);
    fresh->notes = std::move(notes);
  }
  return job;
}

std::optional<size_t> Job::truth() const {
  if (options.truth.empty()) return std::nullopt;
  return find_column(data().table(), options.truth);
}

FitOptions Job::spelled_out() const {
  FitOptions whole = options;
  whole.k = k();
  if (!options.starts_from_file()) return whole;
  whole.columns = data().column_names();
  whole.excluded.clear();
  whole.transforms.clear();
  for (const Feature& feature : data().features()) {
    if (feature.transform != TransformKind::none)
      whole.transforms.push_back({feature.column_name, feature.transform});
  }
  whole.unit_rows = data().view().unit_rows;
  whole.scale = data().scale().kind;
  whole.model = plan.settings->model;
  whole.covariance = plan.settings->covariance;
  whole.reg = plan.settings->reg;
  return whole;
}

std::shared_ptr<const DeviceDataset> left_out_points(const DeviceDataset& fitted, Progress& progress) {
  if (fitted.data.view().left_out.empty()) return nullptr;
  return fitted.left_out.get([&]() -> std::shared_ptr<DeviceDataset> {
    // They are only drawn, so the CPU may take them if the GPU has no room.
    const bool on_gpu = fitted.device.kind == BackendKind::cuda && fitted.device.takeover().empty();
    std::optional<Dataset> data = Dataset::of_rows_left_out(fitted.data, progress, !on_gpu);
    if (!data) return nullptr;
    auto left_out = std::make_shared<DeviceDataset>(std::move(*data));
    left_out->device = open_device(left_out->data, {on_gpu ? BackendKind::automatic : BackendKind::cpu},
                                   Precision::float32, progress, left_out->notes);
    return left_out;
  });
}

}  // namespace kstep
