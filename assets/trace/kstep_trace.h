// Records k-means or EM for `kstep check` and `kstep watch`. C99, C++ or CUDA host code; copy this file into
// your project.
//
//   #include "kstep_trace.h"
//   kstep_trace trace = kstep_trace_open("trace.jsonl", n, k, d);
//   kstep_trace_f32(&trace, means);  // the start
//   kstep_trace_f32(&trace, means);  // in the loop, after each update
//   kstep_trace_close(&trace);
//
// Means are k rows of d. Anything else that a record should hold is given just before its means. Pointers are
// to host memory or, in a file that nvcc compiles as CUDA, also to the GPU's.
//
// If kstep has started the program, each record also goes to kstep, and the call returns when kstep lets the
// program go on.
#ifndef KSTEP_TRACE_H
#define KSTEP_TRACE_H

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef __CUDACC__
#include <cuda_runtime.h>
#endif

typedef struct {
  FILE* file;
  size_t n, k, d;
  int fields;  // written so far in this record
  int failed;  // the GPU's memory could not be read, so nothing more is recorded
  // The pipes to and from a kstep that watches the program, or null.
  FILE* records;
  FILE* resume;
} kstep_trace;

// ---- Helpers of the functions further down.

static inline void kstep_trace_detach(kstep_trace* trace) {
  if (trace->records) fclose(trace->records);
  if (trace->resume) fclose(trace->resume);
  trace->records = NULL;
  trace->resume = NULL;
}

// Sends what has been written, and waits for kstep's answer. Anything but "+" ends the watch.
static inline void kstep_trace_wait(kstep_trace* trace) {
  if (!trace->records) return;
  fflush(stdout);  // so that kstep shows the output up to here
  int answer = EOF;
  if (fflush(trace->records) == 0) {
    // A signal, such as a profiler's, may interrupt the wait.
    while ((answer = fgetc(trace->resume)) == EOF && !feof(trace->resume) && errno == EINTR)
      clearerr(trace->resume);
  }
  if (answer != '+') kstep_trace_detach(trace);
}

// Standard C has no getpid, but kstep runs only on Linux, where this file begins with the process id.
static inline long kstep_trace_process_id(void) {
  char text[32] = "0";
  FILE* file = fopen("/proc/self/stat", "r");
  if (!file) return 0;
  const long id = fgets(text, sizeof text, file) ? strtol(text, NULL, 10) : 0;
  fclose(file);
  return id;
}

// kstep watches one trace: that which reads the only byte of this pipe.
static inline int kstep_trace_claim(const char* pipe_path, const char* path) {
  FILE* claim = fopen(pipe_path, "r");
  if (!claim) return 0;
  const int is_first = fgetc(claim) == '+';
  fclose(claim);
  if (!is_first) fprintf(stderr, "kstep_trace: kstep watches an earlier trace, and not %s\n", path);
  return is_first;
}

static inline void kstep_trace_attach(kstep_trace* trace, const char* path) {
  const char* claim = getenv("KSTEP_WATCH_CLAIM");
  const char* records = getenv("KSTEP_WATCH_RECORDS");
  const char* resume = getenv("KSTEP_WATCH_RESUME");
  if (!claim || !records || !resume || !kstep_trace_claim(claim, path)) return;
  // The output goes to a pipe, where a crash would otherwise lose its last lines.
  fflush(stdout);
  setvbuf(stdout, NULL, _IOLBF, BUFSIZ);
  trace->resume = fopen(resume, "r");
  trace->records = trace->resume ? fopen(records, "a") : NULL;
  if (trace->records) {
    fprintf(trace->records, "open %ld\n", kstep_trace_process_id());
    kstep_trace_wait(trace);
  } else {
    kstep_trace_detach(trace);
  }
}

static inline void kstep_trace_put(const kstep_trace* trace, const char* text) {
  if (trace->file) fputs(text, trace->file);
  if (trace->records) fputs(text, trace->records);
}

typedef enum { KSTEP_TRACE_INT, KSTEP_TRACE_F32, KSTEP_TRACE_F64 } kstep_trace_type;

// With enough digits to read back the same, and with a decimal point in any locale.
static inline void kstep_trace_number(const kstep_trace* trace, kstep_trace_type type, const void* values,
                                      size_t at) {
  char text[48];
  if (type == KSTEP_TRACE_INT) snprintf(text, sizeof text, "%d", ((const int*)values)[at]);
  if (type == KSTEP_TRACE_F32) snprintf(text, sizeof text, "%.9g", (double)((const float*)values)[at]);
  if (type == KSTEP_TRACE_F64) snprintf(text, sizeof text, "%.17g", ((const double*)values)[at]);
  char* comma = strchr(text, ',');
  if (comma) *comma = '.';
  kstep_trace_put(trace, text);
}

// A number if `rank` is 0, and otherwise `count` items, each of rank - 1 levels of d.
static inline void kstep_trace_list(const kstep_trace* trace, kstep_trace_type type, const void* values,
                                    size_t* at, int rank, size_t count) {
  if (rank == 0) {
    kstep_trace_number(trace, type, values, (*at)++);
    return;
  }
  kstep_trace_put(trace, "[");
  for (size_t i = 0; i < count; ++i) {
    if (i > 0) kstep_trace_put(trace, ",");
    kstep_trace_list(trace, type, values, at, rank - 1, trace->d);
  }
  kstep_trace_put(trace, "]");
}

// If `values` is in the GPU's memory or in managed memory, this waits for the GPU's work, and returns a copy
// for the caller to free. Otherwise it returns null.
static inline void* kstep_trace_host_copy(kstep_trace* trace, const void* values, size_t bytes) {
#ifdef __CUDACC__
  cudaPointerAttributes attributes;
  cudaError_t status = cudaPointerGetAttributes(&attributes, values);
  if (status == cudaErrorNoDevice || status == cudaErrorInsufficientDriver) return NULL;
  if (status == cudaSuccess && attributes.type != cudaMemoryTypeDevice &&
      attributes.type != cudaMemoryTypeManaged)
    return NULL;
  void* copy = malloc(bytes);
  if (status == cudaSuccess) status = copy ? cudaDeviceSynchronize() : cudaErrorMemoryAllocation;
  if (status == cudaSuccess) status = cudaMemcpy(copy, values, bytes, cudaMemcpyDefault);
  if (status != cudaSuccess) {
    fprintf(stderr, "kstep_trace: the trace ends here, because CUDA failed: %s\n",
            cudaGetErrorString(status));
    trace->failed = 1;
  }
  return copy;
#else
  (void)trace, (void)values, (void)bytes;
  return NULL;
#endif
}

static inline void kstep_trace_field(kstep_trace* trace, const char* name, kstep_trace_type type,
                                     const void* values, int rank, size_t count) {
  if (trace->failed || (!trace->file && !trace->records)) return;
  size_t bytes = count * (type == KSTEP_TRACE_F64   ? sizeof(double)
                          : type == KSTEP_TRACE_F32 ? sizeof(float)
                                                    : sizeof(int));
  for (int level = 1; level < rank; ++level) bytes *= trace->d;
  void* copy = kstep_trace_host_copy(trace, values, bytes);
  if (!trace->failed) {
    size_t at = 0;
    kstep_trace_put(trace, trace->fields++ == 0 ? "{\"" : ",\"");
    kstep_trace_put(trace, name);
    kstep_trace_put(trace, "\":");
    kstep_trace_list(trace, type, copy ? copy : values, &at, rank, count);
  }
  free(copy);
}

// Flushes, so that a crash loses no finished record.
static inline void kstep_trace_record(kstep_trace* trace, kstep_trace_type type, const void* means) {
  kstep_trace_field(trace, "means", type, means, 2, trace->k);
  if (trace->failed) return;
  kstep_trace_put(trace, "}\n");
  trace->fields = 0;
  if (trace->file) fflush(trace->file);
  kstep_trace_wait(trace);
}

// ---- Opening and closing.

// If the file cannot be made, this says so, and the other functions write no file.
static inline kstep_trace kstep_trace_open(const char* path, size_t n, size_t k, size_t d) {
  kstep_trace trace = {fopen(path, "w"), n, k, d, 0, 0, NULL, NULL};
  if (!trace.file) perror(path);
  kstep_trace_attach(&trace, path);
  return trace;
}

// Returns 0 if the whole trace was written.
static inline int kstep_trace_close(kstep_trace* trace) {
  if (trace->records) fputs(trace->fields == 0 ? "close\n" : "\nclose\n", trace->records);
  kstep_trace_wait(trace);
  kstep_trace_detach(trace);
  if (!trace->file) return -1;
  const int failed = ferror(trace->file);
  const int closed = fclose(trace->file);
  trace->file = NULL;
  return failed || closed != 0 || trace->failed ? -1 : 0;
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
