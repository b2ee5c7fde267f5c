// What the vector kernels share. Highway includes this once for each instruction set.
#if defined(KSTEP_VECTOR_SETUP_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef KSTEP_VECTOR_SETUP_INL_H
#undef KSTEP_VECTOR_SETUP_INL_H
#else
#define KSTEP_VECTOR_SETUP_INL_H
#endif

#include <hwy/highway.h>

#include <array>
#include <cmath>

HWY_BEFORE_NAMESPACE();
namespace kstep::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Floats = hn::CappedTag<float, 16>;
using Ints = hn::RebindToSigned<Floats>;
using Vector = hn::Vec<Floats>;
constexpr size_t kLanes = hn::MaxLanes(Floats());
constexpr size_t kStrip = 2 * kLanes;

// a b + c, rounded once. Highway's MulAdd rounds twice where the processor cannot fuse, and that could change
// the label of a point on a boundary.
HWY_INLINE Vector fused(Vector a, Vector b, Vector c) {
#if HWY_NATIVE_FMA && HWY_TARGET != HWY_SCALAR && HWY_TARGET != HWY_EMU128
  return hn::MulAdd(a, b, c);
#else
  float lanes[3][16];
  hn::StoreU(a, Floats(), lanes[0]);
  hn::StoreU(b, Floats(), lanes[1]);
  hn::StoreU(c, Floats(), lanes[2]);
  for (size_t i = 0; i < hn::Lanes(Floats()); ++i)
    lanes[0][i] = std::fma(lanes[0][i], lanes[1][i], lanes[2][i]);
  return hn::LoadU(Floats(), lanes[0]);
#endif
}

HWY_INLINE Vector load(const float* from) { return hn::LoadU(Floats(), from); }
HWY_INLINE void store(Vector value, float* to) { hn::StoreU(value, Floats(), to); }
HWY_INLINE Vector splat(float value) { return hn::Set(Floats(), value); }
// Sets both halves of a strip.
HWY_INLINE void fill(Vector (&strip)[2], Vector value) {
  strip[0] = value;
  strip[1] = value;
}
HWY_INLINE float sum_of(Vector value) { return hn::GetLane(hn::SumOfLanes(Floats(), value)); }

// For each byte, the places of its set bits.
inline constexpr auto kSetBits = [] {
  std::array<std::array<int32_t, 8>, 256> table{};
  for (size_t byte = 0; byte < table.size(); ++byte) {
    size_t found = 0;
    for (int32_t bit = 0; bit < 8; ++bit) {
      if ((byte >> bit & 1) != 0) table[byte][found++] = bit;
    }
  }
  return table;
}();

// Lists `first` plus the index of each lane that is wanted, and returns how many there are. It may write a
// whole vector. Below AVX-512, Highway 1.0's Compress would copy a table of a kilobyte at each call.
HWY_INLINE size_t list_lanes(hn::Mask<Ints> wanted, size_t first, int32_t* listed) {
  hn::Vec<Ints> lanes;
  if constexpr (kLanes > 8) {
    lanes = hn::Compress(hn::Iota(Ints(), 0), wanted);
  } else {
    uint8_t bits[8];
    hn::StoreMaskBits(Ints(), wanted, bits);
    lanes = hn::LoadU(Ints(), kSetBits[bits[0]].data());
  }
  hn::StoreU(hn::Add(lanes, hn::Set(Ints(), static_cast<int32_t>(first))), Ints(), listed);
  return hn::CountTrue(Ints(), wanted);
}

// A running arg-min. Labels are held as floats, so that they can use the mask of the comparison.
HWY_INLINE void keep_nearer(Vector distance, Vector cluster, Vector& least, Vector& label) {
  label = hn::IfThenElse(hn::Lt(distance, least), cluster, label);
  least = hn::Min(least, distance);
}

// In each lane: the two lowest scores or distances so far, and the centroid that has the lowest.
struct LowestTwo {
  HWY_INLINE void offer(Vector score, Vector cluster) {
    second = hn::Min(second, hn::Max(best, score));
    keep_nearer(score, cluster, best, label);
  }

  Vector best, second, label;
};

}  // namespace kstep::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
