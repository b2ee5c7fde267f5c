// What fit, sweep, info, bench and doctor have to say, for people and for programs. docs/command-line.md
// lists the JSON fields.
#pragma once

#include "engine/analysis/breakpoints.h"
#include "engine/analysis/fit_timing.h"
#include "engine/analysis/sweep.h"
#include "engine/data/survey.h"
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
  std::vector<double> restarts;
  std::optional<double> adjusted_rand_index;
  std::vector<std::pair<std::string, double>> timing_ms;
  std::optional<BreakpointStop> halt;
};

struct SweepReport {
  const Dataset& data;
  BackendKind backend;
  const std::vector<SweepRun>& runs;
};

struct TableReport {
  const Table& table;
  std::vector<ColumnSpread> spreads;  // of each column by itself; empty ones for those that are not numbers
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
  uint64_t device_bytes;  // with a back end and a painter at work; 0 on the CPU
  uint64_t device_peak_bytes;
};

struct BenchReport {
  std::vector<BenchRun> runs;
};

// Of one part of the machine.
struct DoctorCheck {
  std::string part;
  bool works;
  std::string details;
};

std::string as_json(const FitReport& report);
std::string as_json(const SweepReport& report);
std::string as_json(const TableReport& report);
std::string as_json(const BenchReport& report);
std::string as_json(const std::vector<DoctorCheck>& findings);

std::string as_text(const FitReport& report);
std::string as_text(const SweepReport& report);
std::string as_text(const TableReport& report);
std::string as_text(const BenchReport& report);
std::string as_text(const std::vector<DoctorCheck>& findings);

inline const std::vector<std::string> kColumnKindNames = {"number", "text", "row-label", "empty"};

}  // namespace kstep
