// kstep check with many traces: finding them, and the table and pages that report on them.
#pragma once

#include "app/cli/check_session.h"

namespace kstep::cli {

// The files of a report, beside the page of each trace.
constexpr const char* kVerdictsFile = "verdicts.csv";
constexpr const char* kIndexFile = "index.html";

// One trace of many, after its check; or a submission in which no trace was found.
struct GradedTrace {
  std::string path;
  std::string name;                     // its path within the folder that was named, in UTF-8
  std::optional<check::Result> result;  // empty if it is malformed or missing
  std::string error;                    // why it is, with settings worded as flags
  bool is_missing = false;

  std::string verdict() const {
    if (!result) return is_missing ? "missing" : "malformed";
    return result->fault ? "differs" : "agrees";
  }
  std::string summary() const { return result ? as_flags(check::headline(*result)) : error; }
  // These are empty without a result.
  std::string model() const;
  std::string k() const;
  std::string notes() const;
};

// homework_search.cpp. The traces that the arguments name or hold, and the submissions that have none.
std::vector<GradedTrace> find_traces(const Arguments& arguments, Terminal& terminal);
// Converts each name in the path by itself, since an archive may bring another encoding into a folder.
std::string path_as_utf8(const std::string& path);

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
