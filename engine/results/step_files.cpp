// Writes every half-step of a run, as JSON Lines and an array of parameters.
#include "engine/results/step_files.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "engine/algorithms/algorithm.h"
#include "engine/base/files.h"
#include "engine/results/model_file.h"
#include "engine/results/row_files.h"

namespace kstep {
namespace {

using Json = nlohmann::ordered_json;

// An assignment has the model of the step before it, which is written once.
bool has_new_model(const std::vector<StepPtr>& steps, size_t i) {
  return i == 0 || steps[i]->model != steps[i - 1]->model;
}

size_t parameter_count(const Model& model) {
  return model.means.size() + model.weights.size() + model.covariances.size();
}

// Adds the values to the array, of which `written` are there so far. Returns where they are.
Json append(OutputFile& array, size_t& written, const std::vector<double>& values,
            const std::vector<size_t>& shape) {
  array.write({reinterpret_cast<const char*>(values.data()), values.size() * sizeof(double)});
  return {{"first", std::exchange(written, written + values.size())}, {"shape", shape}};
}

Json append_model(OutputFile& array, size_t& written, const Model& model) {
  const size_t k = model.k();
  const size_t d = model.d;
  Json fields;
  for (size_t c = 0; c < k; ++c) fields["ids"].push_back(model.id(c));
  fields["means"] = append(array, written, model.means, {k, d});
  if (!model.is_mixture()) return fields;
  fields["weights"] = append(array, written, model.weights, {k});
  fields["covariances"] =
      append(array, written, model.covariances, model.diagonal ? std::vector{k, d} : std::vector{k, d, d});
  return fields;
}

Json line_of(const Step& step) {
  Json line = {{"iteration", step.iteration()},
               {"stage", name_of(step.stage, kStageNames)},
               {"phase", phase_key(step.stage, step.phase)}};
  if (step.objective) line["objective"] = *step.objective;
  if (step.sums) line["sizes"] = step.sums->sizes;
  if (!step.edit.empty()) line["edit"] = step.edit;
  return line;
}

}  // namespace

void write_steps(const std::string& list_path, const std::string& parameters_path,
                 const std::vector<StepPtr>& steps, const Dataset& data, Progress& progress) {
  size_t total = 0;
  for (size_t i = 0; i < steps.size(); ++i)
    total += has_new_model(steps, i) ? parameter_count(*steps[i]->model) : 0;
  progress.begin("Writing the steps", steps.size());
  OutputFile list(list_path, &progress);
  OutputFile array(parameters_path, &progress);
  array.write(npy_header("f8", fmt::format("{},", total)));
  size_t written = 0;
  Json model;
  for (size_t i = 0; i < steps.size(); ++i) {
    if (has_new_model(steps, i)) model = append_model(array, written, to_file_units(*steps[i]->model, data));
    Json line = line_of(*steps[i]);
    line.update(model);
    list.write(line.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n');
    progress.advance();
  }
  array.commit();
  list.commit();
}

}  // namespace kstep
