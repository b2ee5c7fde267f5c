// Recognises a run of EM that was recorded without its weights and covariances, and so looks like wrong
// k-means.
#pragma once

#include "engine/check/replay/prediction.h"

namespace kstep::check {

// Whether EM, with weights and covariances that are guessed and then carried along, follows the records'
// means far more closely than k-means does. It is false where that would take too long to find out.
// `resolution` is the uncertainty of a recorded mean.
bool are_means_of_em(const std::vector<CheckedRecord>& records, const Float64Points& points,
                     const Units& units, double resolution);

}  // namespace kstep::check
