// Writes traces of the rows 0, 2, 3, 10 and 11 with the C header, which is compiled as C99 and as C++.
#include "assets/trace/kstep_trace.h"

int main(void) {
  const float means[2][2] = {{0, 2}, {0, 6.5F}};
  const int labels[] = {0, 1, 1, 1, 1};
  const int sizes[] = {1, 4};
  kstep_trace trace = kstep_trace_open("kmeans.jsonl", 5, 2, 1);
  kstep_trace_f32(&trace, means[0]);
  kstep_trace_labels(&trace, labels);
  kstep_trace_sizes(&trace, sizes);
  kstep_trace_objective(&trace, 146);
  kstep_trace_f32(&trace, means[1]);
  if (kstep_trace_close(&trace) != 0) return 1;

  const double wide[] = {1.0 / 3, 1e-300, -2, 1e300};
  const float narrow[] = {1.0F / 3, 1e-30F, -2, 1e30F};
  trace = kstep_trace_open("mixture.jsonl", 5, 1, 2);
  kstep_trace_mixture_f64(&trace, wide, wide);
  kstep_trace_f64(&trace, wide);
  kstep_trace_mixture_f32(&trace, narrow, narrow);
  kstep_trace_f32(&trace, narrow);
  if (kstep_trace_close(&trace) != 0) return 1;

  trace = kstep_trace_open("no-such-folder/trace.jsonl", 5, 2, 1);
  kstep_trace_labels(&trace, labels);
  kstep_trace_f32(&trace, means[0]);
  return kstep_trace_close(&trace) == 0;
}
