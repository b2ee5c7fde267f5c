// Adds points to the data and erases them, by making another point set and another job.
#pragma once

#include "app/document/run.h"

namespace kstep {

// Places are in the file's units, along the two axes of a plane.
struct BrushStroke {
  using Place = std::array<double, 2>;

  std::vector<Place> added;
  std::function<bool(const Place&)> erases;  // may be empty
  bool on_blank_sheet = false;               // the added points replace all the rows, and count from 0
};

// Throws unless the data has one or two columns, and would still be small enough to lie within a workspace
// file.
void require_paintable(const Job& job, size_t added_rows);

// A run that starts from `model` on the data as painted, in a plane that frames the same region as `plane`.
// The caller gives it its number. Empty if the stroke changes nothing.
std::optional<Run> painted_run(const Job& job, const Model& model, const Plane& plane,
                               const BrushStroke& stroke, const std::function<void(Device&)>& adapt,
                               Progress& progress);

}  // namespace kstep
