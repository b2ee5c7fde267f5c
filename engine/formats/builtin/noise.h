// The random numbers of the generators, drawn for many rows at once so that the loops become vector code.
//
// Each function fills `count` places, at most kBatchRows, for the rows from `first` on. A value depends on
// the sequence and its row alone.
#pragma once

#include <cstddef>

#include "engine/base/random.h"

namespace kstep::formats {

constexpr size_t kBatchRows = 512;

// A point of the plane for each row.
struct alignas(64) PlanePoints {
  double x[kBatchRows];
  double y[kBatchRows];
};

// Whole numbers in [0, limit), as Random::below gives them.
void draw_below(const Random& random, uint64_t first, size_t count, uint32_t limit, uint32_t* out);

// Uniform points of the unit square.
void draw_in_square(const Random& random, uint64_t first, size_t count, PlanePoints& out);

// Uniform points of the unit circle.
void draw_directions(const Random& random, uint64_t first, size_t count, PlanePoints& out);

// Pairs of standard normal numbers.
void draw_normals(const Random& random, uint64_t first, size_t count, PlanePoints& out);

}  // namespace kstep::formats
