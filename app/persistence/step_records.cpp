// Steps as records of a .kstep file. Numbers read back with the same bits, so no step is computed again.
#include "app/persistence/records.h"

namespace kstep::records {
namespace {

Json record_of(const Settings& settings) {
  Json record = {{"model", name_of(settings.model, kModelNames)},
                 {"covariance", name_of(settings.covariance, kCovarianceNames)},
                 {"empty", name_of(settings.empty, kEmptyNames)},
                 {"reg", settings.reg}};
  for (size_t i = 0; i < kStageNames.size(); ++i) {
    const auto stage = static_cast<Stage>(i);
    std::vector<std::string> rules;
    for (const StopRule& rule : settings.limits(stage).rules) rules.push_back(rule.full_text());
    record[name_of(stage, kStageNames)] = {{"limit", settings.limits(stage).max_updates}, {"rules", rules}};
  }
  return record;
}

Settings settings_of(const Json& record) {
  const auto limits = [&](const char* stage) {
    StageLimits read{record.at(stage).at("limit").get<int>()};
    for (const Json& rule : record[stage].at("rules"))
      read.rules.push_back(parse_stop_rule(rule.get<std::string>()));
    require(!read.rules.empty(), "a stage has no stop rule");
    return read;
  };
  Settings settings{named<ModelKind>(record.at("model"), kModelNames),
                    named<CovarianceKind>(record.at("covariance"), kCovarianceNames),
                    named<EmptyPolicy>(record.at("empty"), kEmptyNames),
                    record.at("reg").get<double>(),
                    limits("kmeans"),
                    limits("em")};
  require(settings.reg >= 0, "its regularisation is negative");
  return settings;
}

Json record_of(const Model& model) {
  Json record = {{"d", model.d}, {"means", model.means}};
  if (model.is_mixture())
    record.update(
        {{"weights", model.weights}, {"covariances", model.covariances}, {"diagonal", model.diagonal}});
  for (const Identity& identity : model.identities) {
    record["ids"].push_back(identity.id);
    record["frozen"].push_back(identity.frozen);
  }
  return record;
}

Model model_of(const Json& record) {
  using Numbers = std::vector<double>;
  Model model{record.at("d").get<size_t>(), record.at("means").get<Numbers>(),
              record.value("weights", Numbers()), record.value("covariances", Numbers()),
              record.value("diagonal", false)};
  require(model.d > 0 && model.d <= kMaxColumns && model.k() > 0 && model.k() <= kMaxClusters &&
              model.means.size() % model.d == 0,
          "a model has the wrong size");
  require(std::ranges::all_of(model.means, [](double value) { return std::abs(value) <= 4 * kMaxStored; }),
          "a mean is far out of range");
  const size_t components = model.is_mixture() ? model.k() : 0;
  require(
      model.weights.size() == components && model.covariances.size() == components * model.covariance_size(),
      "a mixture has the wrong size");
  for (size_t c = 0; c < components; ++c) {
    const MatrixView covariance = model.covariance(c);
    require(model.weights[c] >= 0 && (model.diagonal ? std::ranges::min(covariance) > 0
                                                     : cholesky(covariance, model.d).has_value()),
            "a component has a weight or a covariance that cannot be");
  }
  for (size_t c = 0; record.contains("ids") && c < model.k(); ++c) {
    const auto id = record["ids"].at(c).get<size_t>();
    require(id <= kMaxId && (c == 0 || id > model.identities.back().id), "a model's ids are out of order");
    model.identities.push_back({static_cast<uint16_t>(id), record.at("frozen").at(c).get<bool>()});
  }
  return model;
}

Json record_of(const Sums& sums) {
  return {{"sizes", sums.sizes},         {"means", sums.means},
          {"objective", sums.objective}, {"inertia_at_means", sums.inertia_at_means},
          {"changed", sums.changed},     {"masses", sums.masses},
          {"scatters", sums.scatters}};
}

Sums sums_of(const Json& record) {
  return {record.at("sizes"),   record.at("means"),  record.at("objective"), record.at("inertia_at_means"),
          record.at("changed"), record.at("masses"), record.at("scatters")};
}

Json list_of(const std::vector<Event>& events) {
  Json list = Json::array();
  for (const Event& event : events)
    list.push_back(Json::array({name_of(event.kind, kEventNames), event.cluster}));
  return list;
}

std::vector<Event> events_of(const Json& list, const Model& model) {
  std::vector<Event> events;
  for (const Json& item : list) {
    events.push_back({named<EventKind>(item.at(0), kEventNames), item.at(1).get<size_t>()});
    require(model.index_of(events.back().cluster).has_value(), "an event names a cluster that is not there");
  }
  return events;
}

Json record_of(const Repair& repair) {
  return {{"moved", repair.moved},
          {"partner", repair.partner},
          {"donors", repair.donors},
          {"was_empty", repair.was_empty},
          {"shared_a_group", repair.shared_a_group},
          {"covered_groups", repair.covered_groups},
          {"before", repair.before},
          {"after", repair.after}};
}

Repair repair_of(const Json& record) {
  Repair repair{.moved = record.at("moved"),
                .partner = record.at("partner"),
                .donors = record.at("donors"),
                .was_empty = record.at("was_empty"),
                .shared_a_group = record.at("shared_a_group"),
                .covered_groups = record.at("covered_groups"),
                .before = record.at("before"),
                .after = record.at("after")};
  require(!repair.donors.empty() && repair.donors.size() <= Repair::kMostDonors,
          "a repair splits no cluster, or too many");
  return repair;
}

Phase phase_of(const Json& key, Stage stage) {
  for (const Phase phase : {Phase::start, Phase::assign, Phase::update, Phase::edit}) {
    if (key == phase_key(stage, phase)) return phase;
  }
  throw Damage("a step has a phase that its stage does not");
}

// Calls visit(key, value) for each measure that may be absent.
template <typename M, typename Visit>
void for_measures(M& measures, const Visit& visit) {
  visit("changed", measures.changed);
  visit("shift", measures.shift);
  visit("score", measures.score);
  visit("score_change", measures.score_change);
  visit("distance", measures.distance);
  visit("distance_change", measures.distance_change);
}

template <typename T>
std::shared_ptr<const T> referred(const Json& record, const char* key,
                                  const std::vector<std::shared_ptr<const T>>& items) {
  if (!record.contains(key)) return nullptr;
  require(record[key].get<size_t>() < items.size(), "a record refers to one that is not there");
  return items[record[key].get<size_t>()];
}

// Whether a step has every field that the rest of kstep expects in its phase.
bool is_complete(const Step& step) {
  const Model& model = *step.model;
  const Algorithm& algorithm = algorithm_of(step.stage);
  const bool updated = step.phase == Phase::update;
  const Measures& measures = step.measures;
  if (!algorithm.fits(model) || std::ranges::count(stages_of(step.settings->model), step.stage) == 0)
    return false;
  if (model.is_mixture() && model.diagonal != is_diagonal(step.settings->covariance)) return false;
  if (step.updates < 0 || (step.labelling && !step.labelling->has_ids_of(model)) ||
      (step.last_labelling && !step.labelling))
    return false;
  if (step.sums && (step.sums->sizes.size() != model.k() || step.sums->means.size() != model.means.size() ||
                    step.sums->masses.size() != model.weights.size() ||
                    step.sums->scatters.size() != model.covariances.size()))
    return false;
  if ((measures.wrong_way_count > 0 && !measures.score_change) || (measures.score_change && !measures.score))
    return false;
  if (step.phase == Phase::start || step.phase == Phase::edit)
    return !step.ends_stage() && !measures.shift && (step.phase == Phase::start || step.labelling);
  if (!step.labelling || !step.sums || !step.objective || !measures.score) return false;
  if (updated) return measures.shift && !step.ends_stage();
  return !measures.shift || (step.last_labelling && step.last_labelling->has_ids_of(model));
}

}  // namespace

template <typename T, typename Describe>
size_t StepWriter::number_of(const char* kind, const std::shared_ptr<const T>& item,
                             const Describe& describe) {
  std::map<const void*, size_t>& numbers = numbers_[kind];
  if (const auto known = numbers.find(item.get()); known != numbers.end()) return known->second;
  emit_(kind, describe(*item));
  return numbers.emplace(item.get(), numbers.size()).first->second;
}

size_t StepWriter::number_of(const ModelPtr& model) {
  return number_of("model", model, [](const Model& shared) { return record_of(shared); });
}

size_t StepWriter::number_of(const StepPtr& step) {
  return number_of("step", step, [&](const Step& s) {
    Json record = {{"stage", name_of(s.stage, kStageNames)},
                   {"phase", phase_key(s.stage, s.phase)},
                   {"updates", s.updates},
                   {"setbacks", s.measures.wrong_way_count},
                   {"conditions", list_of(s.conditions)},
                   {"events", list_of(s.events)},
                   {"stop_reason", s.stop_text()},
                   {"edit", s.edit}};
    const auto refer = [&](const char* key, const char* kind, const auto& item) {
      if (item) record[key] = number_of(kind, item, [](const auto& shared) { return record_of(shared); });
    };
    refer("settings", "settings", s.settings);
    refer("model", "model", s.model);
    refer("labelling", "model", s.labelling);
    refer("last_labelling", "model", s.last_labelling);
    refer("sums", "sums", s.sums);
    put(record, "objective", s.objective);
    if (s.repair) record["repair"] = record_of(*s.repair);
    for_measures(s.measures, [&](const char* key, const auto& value) { put(record, key, value); });
    return record;
  });
}

bool StepReader::read(const std::string& kind, const Json& record) {
  if (kind == "settings") {
    settings_.push_back(std::make_shared<Settings>(settings_of(record)));
  } else if (kind == "model") {
    models_.push_back(std::make_shared<Model>(model_of(record)));
  } else if (kind == "sums") {
    sums_.push_back(std::make_shared<Sums>(sums_of(record)));
  } else if (kind == "step") {
    steps_.push_back(step_of(record));
  } else {
    return false;
  }
  return true;
}

StepPtr StepReader::step_of(const Json& record) const {
  const auto stage = named<Stage>(record.at("stage"), kStageNames);
  auto step = std::make_shared<Step>(Step{.settings = referred(record, "settings", settings_),
                                          .stage = stage,
                                          .phase = phase_of(record.at("phase"), stage),
                                          .updates = record.at("updates").get<int>(),
                                          .model = referred(record, "model", models_),
                                          .labelling = referred(record, "labelling", models_),
                                          .last_labelling = referred(record, "last_labelling", models_),
                                          .sums = referred(record, "sums", sums_)});
  require(step->settings && step->model, "a step has no model");
  take(record, "objective", step->objective);
  for_measures(step->measures, [&](const char* key, auto& value) { take(record, key, value); });
  step->measures.wrong_way_count = record.at("setbacks");
  step->conditions = events_of(record.at("conditions"), *step->model);
  step->events = events_of(record.at("events"), *step->model);
  if (const std::string reason = record.at("stop_reason"); reason == "max-iter") {
    step->stop_reason = StopReason::iteration_limit;
  } else if (!reason.empty()) {
    step->stop_reason = StopReason::rule;
    step->met_rule = parse_stop_rule(reason);
  }
  step->edit = record.at("edit");
  if (record.contains("repair")) step->repair = std::make_shared<Repair>(repair_of(record["repair"]));

  require(is_complete(*step), "a step lacks what its phase needs");
  return step;
}

const StepPtr& StepReader::step(size_t number) const {
  require(number < steps_.size(), "a run refers to a step that is not there");
  return steps_[number];
}

const ModelPtr& StepReader::model(size_t number) const {
  require(number < models_.size(), "a run refers to a model that is not there");
  return models_[number];
}

void require_valid_successor(const Step* previous, const Step& step, const Dataset& data) {
  for (const ModelPtr& model : {step.model, step.labelling, step.last_labelling}) {
    require(!model || model->d == data.d(), "a model does not suit the data");
  }
  require(previous == nullptr ? !step.labelling : step.labelling && !previous->is_last(),
          "a run's steps are out of order");
}

}  // namespace kstep::records
