// The ways in which programs treat a cluster that has no rows.
#pragma once

#include "engine/check/diagnosis/step_comparison.h"

namespace kstep::check {

// Finds out what a k-means program did with its empty clusters, if it has any, and notes it in `comparison`.
void choose_empty_policy(StepComparison& comparison, const Declared& declared);

// A clause such as "cluster 5 is empty", or "" if no cluster is.
std::string empty_clusters(const ReplayedPass& pass);

}  // namespace kstep::check
