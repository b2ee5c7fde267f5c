// The forms in which programs report their objective.
#pragma once

#include <array>

#include "engine/check/replay/replay.h"

namespace kstep::check {

// If the record's objective is that of the pass in some usual form, returns words such as " per row", which
// are empty for the plain form. `offset` is first added to each row's objective. The record must have an
// objective.
std::optional<std::string> objective_form(const TracedState& after, const ReplayedPass& pass,
                                          const Float64Points& points, double offset = 0);

// The same for a log-likelihood in which each row's density is kept from zero, by adding a small number or by
// clipping.
std::optional<std::string> guarded_objective_form(const TracedState& after, const ReplayedPass& pass);

// The numbers by which those forms multiply a total over n rows, each with its words.
std::array<std::pair<double, const char*>, 5> objective_factors(uint64_t n);

}  // namespace kstep::check
