// What went wrong at a step and why a stage ended, in plain words.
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

// "cluster 2" or "component 2"
std::string name_of_cluster(size_t id, const Step& step);
// "EM iteration 3, M-step"
std::string step_title(const Step& step);

// What it means for a rule to hold: "the labels have settled".
std::string reason_for(const StopRule& rule);

// For a step that ends a stage: a sentence on why, and one on what going on would bring.
std::string stop_summary(const Step& step);
std::string advice_on_going_on(const Step& step);

}  // namespace kstep
