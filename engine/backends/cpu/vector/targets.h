// The instruction sets that the vector kernels are not compiled for. Comes before Highway's own headers.
#pragma once

// The SSE sets have no fused multiply-add, so they would gain nothing. The vectors of SVE and RVV have no
// fixed size, so they cannot be elements of arrays.
#define HWY_DISABLED_TARGETS \
  (HWY_SSSE3 | HWY_SSE4 | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV)

// For a short loop over an array that is to live in registers.
#define KSTEP_UNROLL _Pragma("GCC unroll 16")
