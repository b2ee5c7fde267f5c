// The .kstep file as a whole: its version, its runs and its view.
#include <fmt/format.h>

#include <filesystem>

#include "app/commands/options.h"
#include "app/document/naming.h"
#include "app/persistence/gzip_lines.h"
#include "app/persistence/records.h"
#include "engine/base/json_guard.h"
#include "engine/base/memory.h"
#include "engine/base/text.h"
#include "engine/job/planes.h"
#include "engine/job/view_options.h"

namespace kstep {
namespace {

using records::Json;
using records::named;
using records::put;
using records::require;
using records::take;

constexpr const char* kFormat = "kstep-workspace";
constexpr int kVersion = 2;                       // the newest that is read; see `version_for`
constexpr size_t kLongestLine = size_t{1} << 30;  // the largest model, with room to spare
constexpr size_t kBytesBetweenChecks = size_t{1} << 21;

// What gives a model's stored units their meaning.
Json frame_of(const Dataset& data) {
  Json frame = {{"unit", data.unit()}};
  for (const Feature& feature : data.features()) {
    frame["centres"].push_back(feature.centre);
    frame["steps"].push_back(feature.step);
  }
  return frame;
}

// Another machine's logarithms may differ in their last bit, and with them the frame of transformed columns.
bool has_frame(const Dataset& data, const Json& frame) {
  if (data.view().transforms.empty()) return frame_of(data) == frame;
  const auto is_near = [](const Json& saved, double value, double size) {
    return std::abs(saved.get<double>() - value) <= 1e-9 * size;
  };
  for (size_t j = 0; j < data.d(); ++j) {
    const Feature& feature = data.features()[j];
    if (!is_near(frame.at("steps").at(j), feature.step, feature.step) ||
        !is_near(frame.at("centres").at(j), feature.centre, std::abs(feature.centre) + feature.step))
      return false;
  }
  return true;
}

// kstep 0.1.0 scaled up a column whose values differ only by rounding errors, which now counts as constant.
// Models that were made in those units need them back. Empty if there is no such column.
std::optional<Scale> scale_as_saved(const Dataset& data, const Json& frame) {
  if (data.view().changes_values() || data.scale().kind == ScaleKind::robust) return std::nullopt;
  Scale scale = data.scale();
  for (size_t j = 0; j < data.d(); ++j) {
    if (data.features()[j].constant)
      scale.divisors[j] = frame.at("steps").at(j).get<double>() / frame.at("unit").get<double>();
  }
  require(std::ranges::min(scale.divisors) > 0, "a scale is not positive");
  return scale == data.scale() ? std::nullopt : std::optional(scale);
}

bool is_column_of_numbers(const Table& table, std::optional<size_t> column) {
  return column && table.columns[*column].kind == ColumnKind::number;
}

Json job_record(const Job& job, size_t table) {
  // The file that a run started from may be gone, and the machine may be another one.
  FitOptions options = job.options.starts_from_file() ? job.spelled_out() : job.options;
  if (options.starts_from_file()) options.init.clear();
  options.k = job.k();
  options.device = {};
  options.threads = 0;
  // A truth of text has no effect on the fit, and the view records it.
  if (!is_column_of_numbers(job.data().table(), job.truth())) options.truth.clear();
  std::vector<std::string> words = words_of(options);
  words.erase(words.begin());
  const Scale& scale = job.data().view().scale;
  Json record = {{"table", table},
                 {"options", words},
                 {"frame", frame_of(job.data())},
                 {"scale",
                  {{"kind", name_of(scale.kind, kScaleNames)},
                   {"offsets", scale.offsets},
                   {"divisors", scale.divisors}}}};
  if (!options.left_out.empty())
    record["left_out"] = records::rows_record(options.left_out & job.data().view().left_out);
  return record;
}

Json diagnosis_record(const TraceDiagnosis& diagnosis) {
  const check::WrongRows& rows = diagnosis.rows;
  Json record = {{"headline", as_flags(diagnosis.headline)},
                 {"remedy", as_flags(diagnosis.remedy)},
                 {"count", rows.count},
                 {"inferred", rows.inferred},
                 {"points", rows.points},
                 {"bucket_length", rows.bucket_length},
                 {"by_bucket", rows.by_bucket},
                 {"modulo_32", rows.modulo_32},
                 {"modulo_256", rows.modulo_256}};
  put(record, "position", diagnosis.position);
  record["trace"] = records::path_record(diagnosis.trace_path);
  return record;
}

TraceDiagnosis diagnosis_of(const Json& record, const Run& run) {
  TraceDiagnosis diagnosis{
      record.at("headline"),
      record.at("remedy"),
      std::nullopt,
      {record.at("count"), record.at("inferred"), record.at("points"), record.at("bucket_length"),
       record.at("by_bucket"), record.at("modulo_32"), record.at("modulo_256")}};
  take(record, "position", diagnosis.position);
  diagnosis.trace_path = records::path_from(record.value("trace", Json("")));
  require(
      diagnosis.position.value_or(0) < run.steps().size() &&
          (diagnosis.rows.points.empty() || std::ranges::max(diagnosis.rows.points) < run.job->data().n()),
      "a fault lies beyond its run");
  return diagnosis;
}

Json run_record(const Run& run, size_t job, records::StepWriter& steps, Progress& progress) {
  std::vector<std::array<size_t, 2>> stretches;  // of consecutive numbers: the first, and how many
  for (const StepPtr& step : run.steps()) {
    progress.check();
    const size_t number = steps.number_of(step);
    if (stretches.empty() || stretches.back()[0] + stretches.back()[1] != number)
      stretches.push_back({number, 0});
    ++stretches.back()[1];
  }
  std::map<size_t, std::string> hits = run.hits;
  for (auto& [position, message] : hits) message = as_flags(message);
  Json record = {{"number", run.number},
                 {"origin", run.description},
                 {"origin_kind", name_of(run.origin, kRunOriginNames)},
                 {"job", job},
                 {"steps", stretches},
                 {"own_from", run.fork_position},
                 {"hits", hits},
                 {"repeatable", run.repeatable && !run.job->options.starts_from_file()}};
  for (const auto& [position, expected] : run.expected_models)
    record["ghosts"].push_back({position, steps.number_of(expected)});
  if (!run.cluster_names.empty()) record["cluster_names"] = run.cluster_names;
  if (run.diagnosis) record["audit"] = diagnosis_record(*run.diagnosis);
  return record;
}

// Files of kstep 0.1.0 say where a run came from only in words.
RunOrigin origin_of(const Json& record) {
  if (record.contains("origin_kind")) return named<RunOrigin>(record["origin_kind"], kRunOriginNames);
  const std::string words = record.at("origin");
  if (words.starts_with("from run ")) return RunOrigin::fork;
  if (words.starts_with("painted")) return RunOrigin::painting;
  return record.contains("audit") ? RunOrigin::trace : RunOrigin::start;
}

// The oldest version that can hold the work, so that an older kstep opens all that it is able to. Version 2
// adds rows that are erased or left out, transforms, the robust scale, a truth of numbers, more than 1,024
// columns, the names of clusters, the options for refining, the precision and circles, and the views that
// `needs_version_2` lists.
int version_for(const Snapshot& snapshot) {
  constexpr size_t kMostColumnsInVersion1 = 1024;
  if (is_column_of_numbers(snapshot.selection.run->job->data().table(), snapshot.view.truth) ||
      records::needs_version_2(snapshot.view))
    return 2;
  const auto needs_version_2 = [](const RunPtr& run) {
    if (!run->cluster_names.empty()) return true;
    const Job& job = *run->job;
    const Dataset& data = job.data();
    const FitOptions& options = job.options;
    return !data.point_set()->erased.empty() || !options.left_out.empty() || !options.where.empty() ||
           !options.transforms.empty() || data.view().changes_values() ||
           data.scale().kind == ScaleKind::robust || is_column_of_numbers(data.table(), job.truth()) ||
           data.d() > kMostColumnsInVersion1 || options.refine || options.circles ||
           options.precision != Precision::automatic;
  };
  return std::ranges::any_of(snapshot.selection.runs, needs_version_2) ? 2 : 1;
}

// The number of `item` among those seen so far. `introduce` is called if it is new.
template <typename Introduce>
size_t number_among(std::vector<const void*>& seen, const void* item, const Introduce& introduce) {
  const auto number = static_cast<size_t>(std::ranges::find(seen, item) - seen.begin());
  if (number == seen.size()) {
    introduce();
    seen.push_back(item);
  }
  return number;
}

// Takes in all the records, and only then turns to the data, which may be slow to load.
class Reader {
 public:
  Reader(const std::string& path, const OpenOptions& open_options, Progress& progress)
      : path_(path), open_options_(open_options), progress_(progress) {}

  Snapshot read() {
    read_records();
    require(records_["view"].size() == 1, "it is cut short");
    for (const Json& record : records_["job"]) add_job(record);
    Snapshot snapshot;
    for (const Json& record : records_["run"]) snapshot.selection.runs.push_back(run_of(record));
    read_place(records_["view"][0], snapshot);
    snapshot.view = records::view_from(records_["view"][0], *snapshot.selection.run, progress_);
    require(!snapshot.selection.compared || !snapshot.view.shows_matrix(), "it compares runs in a matrix");
    snapshot.view.show_compared(snapshot.selection.compared != nullptr);
    return snapshot;
  }

 private:
  void read_records() {
    progress_.begin("Reading the workspace");
    GzipReader file(path_, &progress_);
    const Json head = Json::parse(file.read_line(4096).value_or(""), nullptr, false);
    if (!head.is_object() || head.value("format", "") != kFormat) {
      throw InputError(
          fmt::format("{} is not a kstep workspace, or its beginning is damaged. Open another copy of it.",
                      quote(path_)));
    }
    if (head.at("version").get<double>() > kVersion) {
      throw InputError(
          fmt::format("{} was saved by a newer kstep: its format is version {}, and this one reads up to {}. "
                      "Update kstep.",
                      quote(path_), head["version"].dump(), kVersion));
    }
    size_t unchecked = 0;
    while (const std::optional<std::string> line = file.read_line(kLongestLine)) {
      progress_.check();
      require(!nests_too_deeply(*line), "a record nests too deeply");
      // Small records add up, and a few packed bytes can stand for very many.
      unchecked += line->size() + 64;
      if (unchecked > kBytesBetweenChecks) {
        require_memory(64 * kBytesBetweenChecks, "reading the rest of the workspace");
        unchecked = 0;
      }
      Json entry = Json::parse(*line);
      require(entry.is_object() && entry.size() == 1 && entry.front().is_object(), "a line is not a record");
      if (!steps_.read(entry.begin().key(), entry.front()))
        records_[entry.begin().key()].push_back(std::move(entry.front()));
    }
    require(!file.damaged(), "it is cut short, or fails its checksum");
  }

  void add_job(const Json& record) {
    FitOptions options;
    apply_options(options, parse_options(record.at("options").get<std::vector<std::string>>()));
    require(!options.starts_from_file(), "a run starts from another file");
    options.device = open_options_.device;
    options.threads = open_options_.threads;
    const size_t number = record.at("table");
    require(number < records_["table"].size(), "a run has no data");
    auto& [point_set, source] = tables_[number];
    if (!point_set) {
      source = options.source;
      point_set = records::point_set_from(records_["table"][number], source, path_, open_options_.data_path,
                                          progress_);
    }
    options.source = source;
    if (record.contains("left_out"))
      options.left_out = records::rows_from(record["left_out"], *point_set->table);

    const Json& scale = record.at("scale");
    PrepareHints hints{.point_set = point_set,
                       .scale = Scale{named<ScaleKind>(scale.at("kind"), kScaleNames), scale.at("offsets"),
                                      scale.at("divisors")},
                       .adapt = open_options_.adapt};
    const size_t d = record.at("frame").at("centres").size();
    std::vector<std::string> notes;
    FitView view = fit_view_for(options, *point_set->table, notes, progress_);
    view.scale = *hints.scale;
    require(view.columns.size() == d && hints.scale->offsets.size() == hints.scale->divisors.size() &&
                (hints.scale->divisors.empty() || hints.scale->divisors.size() == d),
            "a scale has the wrong size");
    std::shared_ptr<const Plane> plane;
    for (const auto& [job, its_plane] : jobs_) {
      if (job->data().point_set() == point_set && job->data().view() == view &&
          job->options.precision == options.precision) {
        hints.job = job;
        plane = its_plane;
      }
    }
    auto job = std::make_shared<const Job>(prepare_job(options, hints, progress_));
    if (const std::optional<Scale> as_saved = scale_as_saved(job->data(), record["frame"])) {
      hints.scale = as_saved;
      for (const auto& [other, its_plane] : jobs_) {
        if (other->data().point_set() == point_set && other->data().view().scale == as_saved)
          hints.job = other;
      }
      job = std::make_shared<const Job>(prepare_job(options, hints, progress_));
    }
    require(has_frame(job->data(), record["frame"]), "its models were not made from this data");
    jobs_.emplace_back(job, plane ? plane : usual_plane(*job, progress_));
  }

  RunPtr run_of(const Json& record) const {
    require(record.at("job") < jobs_.size(), "a run has no settings");
    const auto& [job, plane] = jobs_[record["job"].get<size_t>()];
    auto run = std::make_shared<Run>(Run{.number = record.at("number"),
                                         .job = job,
                                         .plane = plane,
                                         .timeline = Timeline(),
                                         .origin = origin_of(record),
                                         .description = record.at("origin"),
                                         .fork_position = record.at("own_from"),
                                         .repeatable = record.at("repeatable")});
    for (const Json& stretch : record.at("steps")) {
      for (size_t i = 0; i < stretch.at(1).get<size_t>(); ++i) {
        const StepPtr& step = steps_.step(stretch[0].get<size_t>() + i);
        records::require_valid_successor(run->steps().empty() ? nullptr : run->steps().back().get(), *step,
                                         job->data());
        run->timeline.extend(step);
      }
    }
    for (const Json& expected : record.value("ghosts", Json::array())) {
      const ModelPtr& model = run->expected_models[expected.at(0)] = steps_.model(expected.at(1));
      require(model->d == job->data().d(), "a model does not suit the data");
    }
    if (record.contains("audit"))
      run->diagnosis = std::make_shared<TraceDiagnosis>(diagnosis_of(record["audit"], *run));
    if (record.contains("cluster_names")) run->cluster_names = record["cluster_names"];
    for (const auto& [id, name] : run->cluster_names)
      require(is_cluster_name(name), "a cluster's name is unfit");
    if (record.contains("hits")) run->hits = record["hits"];
    require(run->hits.empty() || run->hits.rbegin()->first < run->steps().size(),
            "a hit lies beyond its run");
    require(run->fork_position < run->steps().size(), "a run has no steps");
    return run;
  }

  static void read_place(const Json& record, Snapshot& snapshot) {
    RunSelection& selection = snapshot.selection;
    for (const RunPtr& run : selection.runs) {
      if (record.at("run") == run->number) selection.run = run;
      if (record.value("rival", Json()) == run->number) selection.compared = run;
    }
    selection.cursor = record.at("cursor");
    require(selection.run && selection.cursor < selection.run->steps().size(), "its cursor is in no run");
    require(!selection.compared || (selection.compared != selection.run &&
                                    selection.compared->job->dataset == selection.run->job->dataset),
            "it compares runs that cannot be compared");
    for (const Json& text : record.at("breakpoints"))
      snapshot.breakpoints.push_back(parse_breakpoint(text.get<std::string>()));
    snapshot.original_path = records::path_from(record.value("home", Json("")));
    snapshot.speed = record.at("speed") > 0 ? record["speed"].get<double>() : INFINITY;
  }

  const std::string& path_;
  const OpenOptions& open_options_;
  Progress& progress_;
  records::StepReader steps_;
  std::map<std::string, std::vector<Json>> records_;  // of all other kinds
  std::map<size_t, std::pair<PointSetPtr, Source>> tables_;
  std::vector<std::pair<std::shared_ptr<const Job>, std::shared_ptr<const Plane>>> jobs_;
};

}  // namespace

Snapshot copy_of(Snapshot snapshot) {
  RunSelection& selection = snapshot.selection;
  for (RunPtr& run : selection.runs) {
    const RunPtr copy = std::make_shared<Run>(*run);
    copy->close();  // no program adds to the copy
    copy->was_watched = false;
    if (selection.run == run) selection.run = copy;
    if (selection.compared == run) selection.compared = copy;
    run = copy;
  }
  return snapshot;
}

bool is_workspace_path(std::string_view path) { return lower_case(path).ends_with(".kstep"); }

void check_workspace_path(const std::string& path, const InputFiles& inputs) {
  if (!is_workspace_path(path))
    throw InputError(fmt::format("{} is no name for a workspace. End it in .kstep.", quote(path)));
  require_safe_output(path, inputs);
}

void write_workspace(const std::string& path, const Snapshot& snapshot, Checksums& checksums,
                     Progress& progress, const std::function<void()>& before_commit) {
  GzipWriter file(path, &progress);
  const records::Emit emit = [&](const char* kind, Json record) {
    file.write_line(
        Json::object({{kind, std::move(record)}}).dump(-1, ' ', false, Json::error_handler_t::replace));
  };
  file.write_line(Json{{"format", kFormat}, {"version", version_for(snapshot)}}.dump());
  records::StepWriter steps(emit);
  std::vector<const void*> tables;
  std::vector<const void*> jobs;
  for (const RunPtr& run : snapshot.selection.runs) {
    const Job& job = *run->job;
    const size_t table = number_among(tables, job.data().point_set().get(), [&] {
      emit("table", records::table_record(job, path, checksums, progress));
    });
    progress.begin("Saving the workspace");
    emit("run", run_record(*run, number_among(jobs, &job, [&] { emit("job", job_record(job, table)); }),
                           steps, progress));
  }
  emit("view", records::view_record(snapshot));
  progress.check();
  if (before_commit) before_commit();
  file.commit();
}

Snapshot read_workspace(const std::string& path, const OpenOptions& open_options, Progress& progress) {
  const auto refusal = [&](std::string_view why) {
    return InputError(
        fmt::format("the workspace {} is damaged: {}. It has been left as it is; open another copy of it.",
                    quote(path), why));
  };
  try {
    return Reader(path, open_options, progress).read();
  } catch (const Json::exception&) {
    throw refusal("a record cannot be read");
  } catch (const records::Damage& damage) {
    throw refusal(damage.what());
  }
}

}  // namespace kstep
