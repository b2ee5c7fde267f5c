// Marks the formulas that the CPU and CUDA compile from one source.
#pragma once

#ifdef __CUDACC__
#define KSTEP_HD __host__ __device__ __forceinline__
#else
#define KSTEP_HD inline
#endif
