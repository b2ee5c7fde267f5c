// The planes that take a pass over a job's points to find.
#pragma once

#include "engine/job/job.h"

namespace kstep {

// The first two columns or, where they would say little, the principal plane.
std::shared_ptr<const Plane> usual_plane(const Job& job, Progress& progress);

// Of two principal components, which count from 0. The components are found once for each dataset.
std::shared_ptr<const Plane> principal_plane_of(const Job& job, size_t x, size_t y, Progress& progress);

// The plane that best separates the clusters of `model`.
std::shared_ptr<const Plane> separating_plane_of(const Job& job, const Model& model, Progress& progress);

// What `shown` shows of `earlier`, for another fit of the same table. Null if that no longer makes sense, as
// when a column that was fitted is not any more.
std::shared_ptr<const Plane> carried_plane(const Plane& shown, const Dataset& earlier, const Job& job,
                                           Progress& progress);

// The mean place of the points that have each of k labels, or NaN where none has a place.
std::vector<PlanePoint> mean_places(const Plane& plane, const Dataset& data, std::span<const uint16_t> labels,
                                    size_t k);

}  // namespace kstep
