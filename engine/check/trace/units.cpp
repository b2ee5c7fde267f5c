// Converts models between a trace's units and the dataset's.
#include "engine/check/trace/units.h"

namespace kstep::check {

Units Units::of(const Dataset& data, bool scaled) {
  Units units{scaled};
  for (size_t j = 0; j < data.d(); ++j) {
    const Feature& feature = data.features()[j];
    const Scale& scale = data.file_to_scaled();
    units.origin.push_back(scaled ? (feature.centre - scale.offsets[j]) / scale.divisors[j] : feature.centre);
    units.step.push_back(scaled ? data.unit() : feature.step);
  }
  return units;
}

Model Units::lengths_to_stored(Model model) const {
  const size_t d = model.d;
  for (size_t at = 0; at < model.means.size(); ++at) model.means[at] /= step[at % d];
  for (size_t at = 0; at < model.covariances.size(); ++at) {
    model.covariances[at] /= step[at / d % d] * step[at % d];
  }
  return model;
}

Model Units::to_stored(Model model) const {
  for (size_t at = 0; at < model.means.size(); ++at) model.means[at] -= origin[at % model.d];
  return lengths_to_stored(std::move(model));
}

Model Units::to_trace(Model model) const {
  const size_t d = model.d;
  for (size_t at = 0; at < model.means.size(); ++at)
    model.means[at] = origin[at % d] + step[at % d] * model.means[at];
  for (size_t at = 0; at < model.covariances.size(); ++at) {
    const size_t row = model.diagonal ? at % d : at / d % d;
    model.covariances[at] = model.covariances[at] * step[row] * step[at % d];
  }
  return model;
}

}  // namespace kstep::check
