// The .kstep file as a whole: its version, its runs and its view.
#include <fmt/format.h>

#include "app/workspace/archive_parts.h"
#include "app/workspace/gzip_lines.h"
#include "engine/base/json_guard.h"
#include "engine/base/memory.h"
#include "engine/base/text.h"

namespace kstep {
namespace {

using archive::Json;
using archive::named;
using archive::put;
using archive::require;
using archive::take;

constexpr const char* kFormat = "kstep-workspace";
constexpr int kVersion = 1;
constexpr size_t kLongestLine = size_t{1} << 28;  // twice the largest model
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

Json job_record(const Job& job, size_t table) {
  // The file that a run started from may be gone, and the machine another.
  Recipe recipe = job.recipe.starts_from_file() ? job.spelled_out() : job.recipe;
  if (recipe.starts_from_file()) recipe.init.clear();
  recipe.k = job.k();
  recipe.device = {};
  recipe.threads = 0;
  std::vector<std::string> options = words_of(recipe);
  options.erase(options.begin());
  const Scale& scale = job.loaded->scale_asked;
  return {{"table", table},
          {"options", options},
          {"frame", frame_of(job.data())},
          {"scale",
           {{"kind", name_of(scale.kind, kScaleNames)},
            {"offsets", scale.offsets},
            {"divisors", scale.divisors}}}};
}

Json audit_record(const Audit& audit) {
  const check::WrongRows& rows = audit.rows;
  Json record = {
      {"headline", audit.headline},  {"remedy", audit.remedy},      {"count", rows.count},
      {"inferred", rows.inferred},   {"points", rows.points},       {"bucket_length", rows.bucket_length},
      {"by_bucket", rows.by_bucket}, {"modulo_32", rows.modulo_32}, {"modulo_256", rows.modulo_256}};
  put(record, "position", audit.position);
  return record;
}

Audit audit_of(const Json& record, const Run& run) {
  Audit audit{record.at("headline"),
              record.at("remedy"),
              std::nullopt,
              {record.at("count"), record.at("inferred"), record.at("points"), record.at("bucket_length"),
               record.at("by_bucket"), record.at("modulo_32"), record.at("modulo_256")}};
  take(record, "position", audit.position);
  require(audit.position.value_or(0) < run.steps().size() &&
              (audit.rows.points.empty() || std::ranges::max(audit.rows.points) < run.job->data().n()),
          "a fault lies beyond its run");
  return audit;
}

Json run_record(const Run& run, size_t job, archive::StepWriter& steps, Progress& progress) {
  std::vector<std::array<size_t, 2>> stretches;  // of consecutive numbers: the first, and how many
  for (const StepPtr& step : run.steps()) {
    progress.check();
    const size_t number = steps.number_of(step);
    if (stretches.empty() || stretches.back()[0] + stretches.back()[1] != number)
      stretches.push_back({number, 0});
    ++stretches.back()[1];
  }
  Json record = {{"number", run.number},
                 {"origin", run.origin},
                 {"job", job},
                 {"steps", stretches},
                 {"own_from", run.own_from},
                 {"hits", run.hits},
                 {"repeatable", run.repeatable && !run.job->recipe.starts_from_file()}};
  for (const auto& [position, ghost] : run.ghosts)
    record["ghosts"].push_back({position, steps.number_of(ghost)});
  if (run.audit) record["audit"] = audit_record(*run.audit);
  return record;
}

Json view_record(const Archive& archive) {
  const View& view = archive.view;
  Json record = {{"run", archive.standing.run->number},
                 {"cursor", archive.standing.cursor},
                 {"axes", {view.plane->x.column, view.plane->y.column}},
                 {"frame", {view.plane->x.low, view.plane->x.high, view.plane->y.low, view.plane->y.high}},
                 {"offset", view.offset},
                 {"zoom", view.zoom},
                 {"aspect", name_of(view.aspect, kAspectNames)},
                 {"theme", name_of(view.theme, kThemeNames)},
                 {"colouring", name_of(view.colouring, kColouringNames)},
                 {"rings_rows", view.rings_rows},
                 {"hidden", view.hidden},
                 {"speed", std::isinf(archive.speed) ? 0 : archive.speed},
                 {"breakpoints", Json::array()}};
  if (archive.standing.rival) record["rival"] = archive.standing.rival->number;
  for (const Breakpoint& breakpoint : archive.breakpoints) record["breakpoints"].push_back(breakpoint.text());
  for (size_t i = 0; i < static_cast<size_t>(Layer::keys); ++i)
    record["layers"][kLayerNames[i]] = view.shows(static_cast<Layer>(i));
  if (!archive.home.empty()) record["home"] = archive::path_record(archive.home);
  put(record, "truth", view.truth);
  put(record, "selected", view.selected);
  put(record, "solo", view.solo);
  put(record, "probe", view.probe);
  return record;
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
  Reader(const std::string& path, const Reopening& reopening, Progress& progress)
      : path_(path), reopening_(reopening), progress_(progress) {}

  Archive read() {
    read_records();
    require(records_["view"].size() == 1, "it is cut short");
    for (const Json& record : records_["job"]) add_job(record);
    Archive archive;
    for (const Json& record : records_["run"]) archive.standing.runs.push_back(run_of(record));
    read_place(records_["view"][0], archive);
    archive.view = view_of(records_["view"][0], *archive.standing.run);
    return archive;
  }

 private:
  void read_records() {
    progress_.begin("Reading the workspace");
    GzipReader file(path_);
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
    Recipe recipe;
    apply_options(recipe, record.at("options").get<std::vector<std::string>>());
    require(!recipe.starts_from_file(), "a run starts from another file");
    recipe.device = reopening_.device;
    recipe.threads = reopening_.threads;
    const size_t number = record.at("table");
    require(number < records_["table"].size(), "a run has no data");
    auto& [table, source] = tables_[number];
    if (!table) {
      source = recipe.source;
      table = archive::table_from(records_["table"][number], source, path_, reopening_.data_path, progress_);
    }
    recipe.source = source;

    const Json& scale = record.at("scale");
    Known known{
        nullptr,
        table,
        {},
        Scale{named<ScaleKind>(scale.at("kind"), kScaleNames), scale.at("offsets"), scale.at("divisors")},
        reopening_.adapt};
    const size_t d = record.at("frame").at("centres").size();
    std::vector<std::string> notes;
    const std::vector<size_t> columns = choose_columns(*table, recipe.columns, notes, recipe.excluded);
    require(columns.size() == d && known.scale->offsets.size() == known.scale->divisors.size() &&
                (known.scale->divisors.empty() || known.scale->divisors.size() == d),
            "a scale has the wrong size");
    std::shared_ptr<const Plane> plane;
    for (const auto& [job, its_plane] : jobs_) {
      if (job->loaded->table == table && job->data().columns() == columns &&
          job->loaded->scale_asked == known.scale) {
        std::tie(known.job, plane) = std::tie(job, its_plane);
      }
    }
    const auto job = std::make_shared<const Job>(prepare_job(recipe, known, progress_));
    require(frame_of(job->data()) == record["frame"], "its models were not made from this data");
    jobs_.emplace_back(job, plane ? plane : usual_plane(*job, progress_));
  }

  RunPtr run_of(const Json& record) const {
    require(record.at("job") < jobs_.size(), "a run has no settings");
    const auto& [job, plane] = jobs_[record["job"].get<size_t>()];
    auto run = std::make_shared<Run>(Run{record.at("number"), job, plane, Timeline(), record.at("origin"),
                                         record.at("own_from"), record.at("repeatable")});
    for (const Json& stretch : record.at("steps")) {
      for (size_t i = 0; i < stretch.at(1).get<size_t>(); ++i) {
        const StepPtr& step = steps_.step(stretch[0].get<size_t>() + i);
        archive::require_sequel(run->steps().empty() ? nullptr : run->steps().back().get(), *step,
                                job->data());
        run->timeline.extend(step);
      }
    }
    for (const Json& ghost : record.value("ghosts", Json::array())) {
      const ModelPtr& model = run->ghosts[ghost.at(0)] = steps_.model(ghost.at(1));
      require(model->d == job->data().d(), "a model does not suit the data");
    }
    if (record.contains("audit")) run->audit = std::make_shared<Audit>(audit_of(record["audit"], *run));
    if (record.contains("hits")) run->hits = record["hits"];
    require(run->hits.empty() || run->hits.rbegin()->first < run->steps().size(),
            "a hit lies beyond its run");
    require(run->own_from < run->steps().size(), "a run has no steps");
    return run;
  }

  static void read_place(const Json& record, Archive& archive) {
    Standing& standing = archive.standing;
    for (const RunPtr& run : standing.runs) {
      if (record.at("run") == run->number) standing.run = run;
      if (record.value("rival", Json()) == run->number) standing.rival = run;
    }
    standing.cursor = record.at("cursor");
    require(standing.run && standing.cursor < standing.run->steps().size(), "its cursor is in no run");
    require(!standing.rival ||
                (standing.rival != standing.run && standing.rival->job->loaded == standing.run->job->loaded),
            "it compares runs that cannot be compared");
    for (const Json& text : record.at("breakpoints"))
      archive.breakpoints.push_back(parse_breakpoint(text.get<std::string>()));
    archive.home = archive::path_from(record.value("home", Json("")));
    archive.speed = record.at("speed") > 0 ? record["speed"].get<double>() : INFINITY;
  }

  View view_of(const Json& record, const Run& run) const {
    const Dataset& data = run.job->data();
    const std::array<int, 2> axes = record.at("axes");
    View view{
        run.plane, record.at("offset"), std::clamp(record.at("zoom").get<double>(), kLeastZoom, kMostZoom),
        named<Aspect>(record.at("aspect"), kAspectNames), named<ThemeKind>(record.at("theme"), kThemeNames)};
    if (axes[0] == kMixedAxis && run.plane->x.column != kMixedAxis && data.d() > 2) {
      view.plane = principal_plane_of(*run.job, progress_);
    } else if (axes[0] >= 0 && axes[1] >= 0) {
      require(axes[0] != axes[1] && static_cast<size_t>(std::max(axes[0], axes[1])) < data.d(),
              "an axis is not a column");
      view.plane = std::make_shared<Plane>(column_plane(data, axes[0], axes[1]));
    }
    if (record.contains("frame")) {
      const std::array<double, 4> frame = record["frame"];
      require(frame[1] > frame[0] && frame[3] > frame[2], "its view has no extent");
      Plane plane = *view.plane;
      std::tie(plane.x.low, plane.x.high, plane.y.low, plane.y.high) =
          std::tie(frame[0], frame[1], frame[2], frame[3]);
      view.plane = std::make_shared<Plane>(std::move(plane));
    }
    for (size_t i = 0; i < kLayerNames.size(); ++i) {
      view.show(static_cast<Layer>(i),
                record.at("layers").value(kLayerNames[i], view.shows(static_cast<Layer>(i))));
    }
    view.colouring = named<Colouring>(record.at("colouring"), kColouringNames);
    view.rings_rows = record.at("rings_rows");
    view.hidden = record.at("hidden").get<std::set<size_t>>();
    take(record, "truth", view.truth);
    take(record, "selected", view.selected);
    take(record, "solo", view.solo);
    take(record, "probe", view.probe);
    require(view.truth.value_or(0) < data.table().columns.size(), "its known classes are not a column");
    return view;
  }

  const std::string& path_;
  const Reopening& reopening_;
  Progress& progress_;
  archive::StepReader steps_;
  std::map<std::string, std::vector<Json>> records_;  // of all other kinds
  std::map<size_t, std::pair<std::shared_ptr<const Table>, Source>> tables_;
  std::vector<std::pair<std::shared_ptr<const Job>, std::shared_ptr<const Plane>>> jobs_;
};

}  // namespace

Archive copy_of(Archive archive) {
  Standing& standing = archive.standing;
  for (RunPtr& run : standing.runs) {
    const RunPtr copy = std::make_shared<Run>(*run);
    if (standing.run == run) standing.run = copy;
    if (standing.rival == run) standing.rival = copy;
    run = copy;
  }
  return archive;
}

bool is_archive_path(std::string_view path) { return lower_case(path).ends_with(".kstep"); }

void check_archive_path(const std::string& path, const Recipe& recipe) {
  if (!is_archive_path(path))
    throw InputError(fmt::format("{} is no name for a workspace. End it in .kstep.", quote(path)));
  if (is_same_file(path, recipe.source.location)) {
    throw InputError(
        fmt::format("{} is the data itself, which would be lost. Choose another name.", quote(path)));
  }
  require_writable(path);
}

void write_archive(const std::string& path, const Archive& archive, Checksums& checksums,
                   Progress& progress) {
  GzipWriter file(path);
  const archive::Emit emit = [&](const char* kind, Json record) {
    file.write_line(
        Json::object({{kind, std::move(record)}}).dump(-1, ' ', false, Json::error_handler_t::replace));
  };
  file.write_line(Json{{"format", kFormat}, {"version", kVersion}}.dump());
  archive::StepWriter steps(emit);
  std::vector<const void*> tables;
  std::vector<const void*> jobs;
  for (const RunPtr& run : archive.standing.runs) {
    const Job& job = *run->job;
    const size_t table = number_among(tables, job.loaded->table.get(), [&] {
      emit("table", archive::table_record(job, path, checksums, progress));
    });
    progress.begin("Saving the workspace");
    emit("run", run_record(*run, number_among(jobs, &job, [&] { emit("job", job_record(job, table)); }),
                           steps, progress));
  }
  emit("view", view_record(archive));
  file.commit();
}

Archive read_archive(const std::string& path, const Reopening& reopening, Progress& progress) {
  const auto refusal = [&](std::string_view why) {
    return InputError(
        fmt::format("the workspace {} is damaged: {}. It has been left as it is; open another copy of it.",
                    quote(path), why));
  };
  try {
    return Reader(path, reopening, progress).read();
  } catch (const Json::exception&) {
    throw refusal("a record cannot be read");
  } catch (const archive::Damage& damage) {
    throw refusal(damage.what());
  }
}

}  // namespace kstep
