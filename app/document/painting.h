// Adds points to the data and erases them, by making another table and another job.
#pragma once

#include "app/document/runs.h"

namespace kstep {

// Places are in the file's units, along the two axes of a plane.
struct BrushStroke {
  using Place = std::array<double, 2>;

  std::vector<Place> added;
  std::function<bool(const Place&)> erases;  // may be empty
};

// Throws unless the data has one or two columns, and would still be small enough to lie within a workspace
// file.
void require_paintable(const Job& job, size_t added_rows);

// A run that starts from `model` on the data as painted, in a plane that frames the same region as `plane`.
// Its number is left to be set. Empty if the brushwork changes nothing.
std::optional<Run> painted_run(const Job& job, const Model& model, const Plane& plane,
                               const BrushStroke& stroke, const std::function<void(Device&)>& adapt,
                               Progress& progress);

// Whether two planes show the same region of the same columns, in the same proportions.
bool frame_alike(const Plane& a, const Plane& b);

}  // namespace kstep
