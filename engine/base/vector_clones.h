// Lets the compiler vectorise a plain loop for wider instructions than the build may assume.
#pragma once

// Compiles a function, with all that it calls, once for each instruction set. The program takes the widest
// that the CPU has when it starts, which is too early for ThreadSanitizer. Every version gives the same bits,
// since the compiler neither fuses nor reorders floating-point operations. The file needs -O3. Level 4 is
// AVX-512 with its 64-bit products and conversions, which g++ can name here from version 12 on.
#if defined(__x86_64__) && defined(__GLIBC__) && __GNUC__ >= 12 && !defined(__clang__) && \
    !defined(__SANITIZE_THREAD__)
#define KSTEP_VECTOR_CLONES __attribute__((flatten, target_clones("arch=x86-64-v4", "avx2", "default")))
#else
#define KSTEP_VECTOR_CLONES
#endif
