// kstep check with many traces: finding them, and the table and pages that report on them.
#pragma once

#include "app/cli/check_session.h"

namespace kstep::cli {

// One trace of many, after its check.
struct GradedTrace {
  std::string path;
  std::string name;                     // its path within the folder that was named
  std::optional<check::Result> result;  // empty if it is malformed
  std::string error;                    // why it is, with settings worded as flags

  std::string verdict() const { return !result ? "malformed" : result->fault ? "differs" : "agrees"; }
  std::string summary() const { return result ? as_flags(check::headline(*result)) : error; }
};

// homework.cpp. It returns the exit status.
int check_many(const Arguments& arguments);

// homework_report.cpp
class HomeworkReport {
 public:
  // Makes the folder. Throws if a file of the report could not be written, or would replace one of `inputs`.
  HomeworkReport(std::string folder, const std::vector<GradedTrace>& traces, const InputFiles& inputs);

  // Writes the page of the next trace, in the order in which they were given.
  void add(const GradedTrace& trace, CheckSession& session);
  // Writes the CSV and the page that lists all the traces.
  void finish() const;

 private:
  std::string picture_of(const GradedTrace& trace, CheckSession& session);

  std::string folder_;
  std::vector<std::string> pages_;  // the name of each trace's file
  size_t added_ = 0;
  std::string csv_;
  std::string index_rows_;
  bool can_draw_ = true;
};

}  // namespace kstep::cli
