// The random numbers of the generators, drawn for many rows at once so that the loops become vector code.
#include "engine/formats/builtin/noise.h"

#include <bit>
#include <cmath>
#include <utility>

#include "engine/base/vector_clones.h"

namespace kstep::formats {
namespace {

// It has the bits of `portable_log` for a normal number, but takes it apart with no call and no branch.
double log_of_normal(double x) {
  constexpr auto kLeastMantissa = std::bit_cast<uint64_t>(0.7071067811865476);
  constexpr uint64_t kFractionBits = (uint64_t{1} << 52) - 1;
  const uint64_t shifted = std::bit_cast<uint64_t>(x) + (std::bit_cast<uint64_t>(1.0) - kLeastMantissa);
  const double exponent =
      std::bit_cast<double>(shifted >> 52 | std::bit_cast<uint64_t>(0x1p52)) - (0x1p52 + 1023);
  const auto mantissa = std::bit_cast<double>((shifted & kFractionBits) + kLeastMantissa);
  return log_of_parts(mantissa, exponent);
}

// A point of the square from −1 to 1, made of 64 random bits.
struct Candidate {
  explicit Candidate(uint64_t bits)
      : x((static_cast<int32_t>(bits) + 0.5) * 0x1p-31),
        y((static_cast<int32_t>(bits >> 32) + 0.5) * 0x1p-31) {}

  double squared_length() const { return x * x + y * y; }

  double x;
  double y;
};

// Finds for each row the bits of its first candidate that lies in the unit disc. Such a point gives a
// direction, or two normal numbers, without trigonometry. Rejected rows are listed and tried again together,
// because a branch for each row would be unpredictable.
void draw_in_disc(const Random random, uint64_t first, size_t count, uint64_t* accepted) {
  const auto bits_of = [&](uint64_t i, uint64_t attempt) {
    return random.bits(((first + i) << 6) + attempt);
  };
  const auto misses = [](uint64_t bits) -> uint64_t { return Candidate(bits).squared_length() < 1 ? 0 : 1; };
  alignas(64) uint64_t missed[kBatchRows];
  alignas(64) uint64_t drawn[kBatchRows];
  alignas(64) uint64_t pending[kBatchRows];
  for (size_t i = 0; i < count; ++i) {
    accepted[i] = bits_of(i, 0);
    missed[i] = misses(accepted[i]);
  }
  size_t left = 0;
#pragma GCC unroll 8
  for (size_t i = 0; i < count; ++i) {
    pending[left] = i;
    left += missed[i];
  }
  for (uint64_t attempt = 1; left > 0; ++attempt) {
    const size_t tried = std::exchange(left, 0);
    for (size_t p = 0; p < tried; ++p) {
      drawn[p] = bits_of(pending[p], attempt);
      missed[p] = misses(drawn[p]);
    }
    for (size_t p = 0; p < tried; ++p) {
      accepted[pending[p]] = drawn[p];
      pending[left] = pending[p];
      left += missed[p];
    }
  }
}

}  // namespace

// The high word of the product is put together from 32-bit halves, since no vector has 128-bit products.
KSTEP_VECTOR_CLONES void draw_below(const Random& random, uint64_t first, size_t count, uint32_t limit,
                                    uint32_t* out) {
  for (size_t i = 0; i < count; ++i) {
    const uint64_t bits = random.bits(first + i);
    out[i] = static_cast<uint32_t>(((bits >> 32) * limit + ((bits & 0xFFFFFFFF) * limit >> 32)) >> 32);
  }
}

KSTEP_VECTOR_CLONES void draw_in_square(const Random& random, uint64_t first, size_t count,
                                        PlanePoints& out) {
  for (size_t i = 0; i < count; ++i) {
    out.x[i] = random.uniform(2 * (first + i));
    out.y[i] = random.uniform(2 * (first + i) + 1);
  }
}

KSTEP_VECTOR_CLONES void draw_directions(const Random& random, uint64_t first, size_t count,
                                         PlanePoints& out) {
  alignas(64) uint64_t bits[kBatchRows];
  draw_in_disc(random, first, count, bits);
  for (size_t i = 0; i < count; ++i) {
    const Candidate point(bits[i]);
    const double length = std::sqrt(point.squared_length());
    out.x[i] = point.x / length;
    out.y[i] = point.y / length;
  }
}

// Marsaglia's polar method. It takes several short loops, because the CPU overlaps more rows in those than in
// one long chain of dependent operations.
KSTEP_VECTOR_CLONES void draw_normals(const Random& random, uint64_t first, size_t count, PlanePoints& out) {
  alignas(64) uint64_t bits[kBatchRows];
  alignas(64) double logs[kBatchRows];
  draw_in_disc(random, first, count, bits);
  for (size_t i = 0; i < count; ++i) {
    const Candidate point(bits[i]);
    out.x[i] = point.x;
    out.y[i] = point.y;
  }
  const auto squared_length = [&](size_t i) { return out.x[i] * out.x[i] + out.y[i] * out.y[i]; };
  for (size_t i = 0; i < count; ++i) logs[i] = log_of_normal(squared_length(i));
  for (size_t i = 0; i < count; ++i) {
    const double factor = std::sqrt(-2 * logs[i] / squared_length(i));
    out.x[i] *= factor;
    out.y[i] *= factor;
  }
}

}  // namespace kstep::formats
