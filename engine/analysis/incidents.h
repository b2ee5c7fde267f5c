// What went wrong at a step, in plain words.
#pragma once

#include "engine/cluster/step.h"

namespace kstep {

struct Incident {
  std::string what;               // "component 3 has shrunk onto 4 identical rows"
  std::string remedy;             // "raise regularisation or lower k"; may be empty
  std::optional<size_t> cluster;  // the id of the one that it concerns

  std::string text() const { return remedy.empty() ? what : what + "; " + remedy; }
};

// `event` is one of the step's conditions.
Incident incident_of(const Event& event, const Step& step, const Dataset& data);
// For a step whose score moved the wrong way.
Incident wrong_way_incident(const Step& step);
// One for each of the step's events, and one if its score began to move the wrong way.
std::vector<Incident> incidents_of(const Step& step, const Dataset& data);

// The columns in which all the rows of component c have one value.
std::vector<size_t> flat_columns(size_t c, const Step& step, const Dataset& data);
// That value, if in one of those columns it looks like a code for "missing".
std::optional<double> shared_code(size_t c, const Step& step, const Dataset& data);

}  // namespace kstep
