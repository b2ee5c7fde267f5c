// Checks a trace a record at a time.
#pragma once

#include "engine/check/diagnosis/trace_grader.h"
#include "engine/check/trace/trace_file.h"

namespace kstep::check {

// Holds the points in double. The data and the progress must outlive it.
class Checker {
 public:
  // Whether the first update must be known before the start can be graded. Under a scale a trace may be in
  // scaled units or in the file's, and only a step shows which.
  static bool needs_first_update(const Dataset& data) {
    return data.file_to_scaled().kind != ScaleKind::none;
  }

  // Grades the start. `first_update` is only looked at, and may be null unless it is needed.
  Checker(const Dataset& data, const Declared& declared, TraceRecord start, const TraceRecord* first_update,
          Progress& progress);
  Checker(const Checker&) = delete;
  Checker& operator=(const Checker&) = delete;

  // Grades the step that leads to `record`. The record after it, if that is known, can explain a wrong step.
  void add(TraceRecord record, const TraceRecord* next);
  // Call it after the last record, with the reader's notes.
  void finish(const std::vector<std::string>& notes);

  Result& result() { return result_; }

 private:
  TracedState state_of(const TraceRecord& record) const { return {record, digits_, result_.units, points_}; }

  Declared declared_;
  Float64Points points_;
  Result result_;
  TraceGrader grader_{points_, declared_, result_};
  TraceRecord latest_;
  // A program prints all its records in one format, so the longest numbers so far show how precise the short
  // ones are.
  RecordDigits digits_;
};

// Checks all that the reader has. `on_fault` is told of the first fault as soon as it is found. Throws an
// InputError if the trace is malformed, does not fit the data or has no step.
Result check_trace(const Dataset& data, TraceReader& reader, const Declared& declared, Progress& progress,
                   const std::function<void(const Result&)>& on_fault = {});

}  // namespace kstep::check
