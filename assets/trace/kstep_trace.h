// Records k-means or EM for `kstep check`. C99, C++ or CUDA host code; copy this file into your project.
//
//   #include "kstep_trace.h"
//   kstep_trace trace = kstep_trace_open("trace.jsonl", n, k, d);
//   kstep_trace_f32(&trace, means);  // the start
//   kstep_trace_f32(&trace, means);  // in the loop, after each update
//   kstep_trace_close(&trace);
//
// Pointers are to host or managed memory, and means are k rows of d. Anything else that a record should hold
// is given just before its means.
#ifndef KSTEP_TRACE_H
#define KSTEP_TRACE_H

#include <stdio.h>
#include <string.h>

typedef struct {
  FILE* file;
  size_t n, k, d;
  int fields;  // written so far in this record
} kstep_trace;

// If the file cannot be made, this says so, and the other functions do nothing.
static inline kstep_trace kstep_trace_open(const char* path, size_t n, size_t k, size_t d) {
  kstep_trace trace = {fopen(path, "w"), n, k, d, 0};
  if (!trace.file) perror(path);
  return trace;
}

// Returns 0 if the whole trace was written.
static inline int kstep_trace_close(kstep_trace* trace) {
  if (!trace->file) return -1;
  const int failed = ferror(trace->file);
  const int closed = fclose(trace->file);
  trace->file = NULL;
  return failed || closed != 0 ? -1 : 0;
}

// ---- Helpers of the functions further down.

typedef enum { KSTEP_TRACE_INT, KSTEP_TRACE_F32, KSTEP_TRACE_F64 } kstep_trace_type;

// With enough digits to read back the same, and with a decimal point in any locale.
static inline void kstep_trace_number(FILE* file, kstep_trace_type type, const void* values, size_t at) {
  char text[48];
  if (type == KSTEP_TRACE_INT) snprintf(text, sizeof text, "%d", ((const int*)values)[at]);
  if (type == KSTEP_TRACE_F32) snprintf(text, sizeof text, "%.9g", (double)((const float*)values)[at]);
  if (type == KSTEP_TRACE_F64) snprintf(text, sizeof text, "%.17g", ((const double*)values)[at]);
  char* comma = strchr(text, ',');
  if (comma) *comma = '.';
  fputs(text, file);
}

// A number if `rank` is 0, and otherwise `count` items, each of rank - 1 levels of d.
static inline void kstep_trace_list(const kstep_trace* trace, kstep_trace_type type, const void* values,
                                    size_t* at, int rank, size_t count) {
  if (rank == 0) {
    kstep_trace_number(trace->file, type, values, (*at)++);
    return;
  }
  fputc('[', trace->file);
  for (size_t i = 0; i < count; ++i) {
    if (i > 0) fputc(',', trace->file);
    kstep_trace_list(trace, type, values, at, rank - 1, trace->d);
  }
  fputc(']', trace->file);
}

static inline void kstep_trace_field(kstep_trace* trace, const char* name, kstep_trace_type type,
                                     const void* values, int rank, size_t count) {
  size_t at = 0;
  if (!trace->file) return;
  fprintf(trace->file, "%c\"%s\":", trace->fields++ == 0 ? '{' : ',', name);
  kstep_trace_list(trace, type, values, &at, rank, count);
}

// Flushes, so that a crash loses no finished record.
static inline void kstep_trace_record(kstep_trace* trace, kstep_trace_type type, const void* means) {
  if (!trace->file) return;
  kstep_trace_field(trace, "means", type, means, 2, trace->k);
  fputs("}\n", trace->file);
  fflush(trace->file);
  trace->fields = 0;
}

// ---- Optional: what the assignment before this update found.

static inline void kstep_trace_labels(kstep_trace* trace, const int* labels) {
  kstep_trace_field(trace, "labels", KSTEP_TRACE_INT, labels, 1, trace->n);
}

static inline void kstep_trace_sizes(kstep_trace* trace, const int* sizes) {
  kstep_trace_field(trace, "sizes", KSTEP_TRACE_INT, sizes, 1, trace->k);
}

// The inertia, or the total log-likelihood.
static inline void kstep_trace_objective(kstep_trace* trace, double objective) {
  kstep_trace_field(trace, "objective", KSTEP_TRACE_F64, &objective, 0, 1);
}

// ---- For a mixture, in every record: k weights, and k covariances of d rows of d.

static inline void kstep_trace_mixture_f32(kstep_trace* trace, const float* weights,
                                           const float* covariances) {
  kstep_trace_field(trace, "weights", KSTEP_TRACE_F32, weights, 1, trace->k);
  kstep_trace_field(trace, "covariances", KSTEP_TRACE_F32, covariances, 3, trace->k);
}

static inline void kstep_trace_mixture_f64(kstep_trace* trace, const double* weights,
                                           const double* covariances) {
  kstep_trace_field(trace, "weights", KSTEP_TRACE_F64, weights, 1, trace->k);
  kstep_trace_field(trace, "covariances", KSTEP_TRACE_F64, covariances, 3, trace->k);
}

// ---- The means, which end a record.

static inline void kstep_trace_f32(kstep_trace* trace, const float* means) {
  kstep_trace_record(trace, KSTEP_TRACE_F32, means);
}

static inline void kstep_trace_f64(kstep_trace* trace, const double* means) {
  kstep_trace_record(trace, KSTEP_TRACE_F64, means);
}

#endif
