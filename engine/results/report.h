// The reports of fit, sweep, info, bench and doctor, as text and as JSON. docs/command-line.md lists the JSON
// fields. Both forms belong to the command line, so they word any setting that they mention as its flag.
#pragma once

#include "engine/analysis/breakpoints.h"
#include "engine/analysis/classes.h"
#include "engine/analysis/fit_timing.h"
#include "engine/analysis/sweep.h"
#include "engine/base/text.h"
#include "engine/cluster/cluster_names.h"
#include "engine/data/survey.h"
#include "engine/findings/findings.h"
#include "engine/raster/device.h"

namespace kstep {

// Where a fit hit a breakpoint.
struct BreakpointStop {
  Hit hit;
  StepPtr step;
  size_t restart = 0;
};

struct FitReport {
  const Dataset& data;
  BackendKind backend;
  const Outcome& outcome;  // ends on an assignment
  std::vector<RestartEnd> restarts;
  bool in_double = false;
  std::optional<std::vector<Finding>> findings;  // empty if the run was not examined
  bool refined = false;                          // it was asked for, whether or not any move helped
  std::optional<double> adjusted_rand_index;
  std::optional<Contingency> contingency;
  std::vector<std::pair<std::string, double>> timing_ms;
  std::optional<BreakpointStop> halt;
  bool compact_covariances = false;  // JSON gives them in their smallest shape, and not as k × d × d
  ClusterNames cluster_names;
};

// Adds the adjusted Rand index and the contingency table.
void compare_with_classes(FitReport& report, const KnownClasses& classes, FitContext& fit_context);

struct SweepReport {
  const Dataset& data;
  BackendKind backend;
  const std::vector<SweepRun>& runs;
  bool in_double = false;
  std::vector<Finding> findings;  // about the suggested run
};

struct TableReport {
  const Table& table;
  std::vector<ColumnSpread> spreads;  // one for each column; its count is 0 unless it holds numbers
  const Dataset* data;                // null if no columns can be fitted
  std::vector<std::string> notes;
};

struct BenchRun {
  std::string data;
  Settings settings;
  uint64_t rows;
  size_t d;
  size_t k;
  BackendKind backend;
  std::string device;
  double ready_ms;  // to read or generate the rows, and put them on the device in tiles
  FitTiming timing;
  uint64_t device_bytes;  // held while a back end and a rasterizer work; 0 on the CPU
  uint64_t device_peak_bytes;
};

struct BenchReport {
  std::vector<BenchRun> runs;
};

// What `kstep doctor` found out about one part of the machine, such as CUDA or OpenGL.
struct DoctorCheck {
  std::string part;
  bool works;
  std::string details;
};

// A fit's JSON can run to gigabytes, so it is streamed. Throws Cancelled part-way if `progress` is cancelled.
void write_json(const FitReport& report, const TextSink& sink, Progress& progress);
std::string as_json(const SweepReport& report);
std::string as_json(const TableReport& report);
std::string as_json(const BenchReport& report);
std::string as_json(const std::vector<DoctorCheck>& findings);

std::string as_text(const FitReport& report);
std::string as_text(const SweepReport& report);
std::string as_text(const TableReport& report);
std::string as_text(const BenchReport& report);
std::string as_text(const std::vector<DoctorCheck>& findings);

// Each finding with its remedy, as a line for standard error.
std::vector<std::string> as_notes(const std::vector<Finding>& findings);

}  // namespace kstep
