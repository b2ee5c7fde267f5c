// kstep check with many traces. Each is checked by itself, so that a malformed one fails alone.
#include "app/cli/homework.h"

#include <fmt/format.h>

#include <filesystem>

#include "engine/base/errors.h"
#include "engine/base/files.h"
#include "engine/base/text.h"
#include "engine/formats/binary/npy.h"

namespace kstep::cli {
namespace {

namespace fs = std::filesystem;

// A list of labels or a table of data may lie beside a trace. An array that cannot be read is taken for a
// trace, so that it is reported.
bool is_other_array(const std::string& path, Progress& progress) {
  try {
    formats::Input input(path, progress);
    return formats::read_npy_array(input, progress).shape.size() < 3;
  } catch (const InputError&) {
    return false;
  }
}

bool is_trace(const std::string& path, Progress& progress) {
  std::string name = lower_case(path);
  if (name.ends_with(".gz")) name.resize(name.size() - 3);
  if (name.ends_with(".npy")) return !is_other_array(path, progress);
  return name.ends_with(".jsonl") || name.ends_with(".json");
}

// The files in a folder and in those within it, by name. Archivers and editors leave hidden ones.
std::vector<fs::path> files_in(const std::string& folder, const std::string& report_folder) {
  std::vector<fs::path> files;
  std::error_code error;
  for (fs::recursive_directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    const std::string name = entry->path().filename();
    std::error_code ignored;
    if (name.starts_with('.') || name == "__MACOSX" || name == "__pycache__" ||
        fs::equivalent(entry->path(), report_folder, ignored)) {
      entry.disable_recursion_pending();
    } else if (entry->is_regular_file(ignored)) {
      files.push_back(entry->path());
    }
  }
  if (error) {
    throw InputError(fmt::format("the folder {} cannot be read whole: {}. Check the permissions within it.",
                                 quote(folder), error.message()));
  }
  std::ranges::sort(files);
  return files;
}

std::vector<GradedTrace> find_traces(const Arguments& arguments, Terminal& terminal) {
  std::vector<GradedTrace> traces;
  std::vector<std::string> others;
  for (const std::string& given : arguments.traces) {
    if (std::error_code ignored; !fs::is_directory(given, ignored)) {
      traces.push_back({.path = given, .name = given});
      continue;
    }
    for (const fs::path& file : files_in(given, arguments.report)) {
      const std::string name = arguments.traces.size() == 1 ? file.lexically_relative(given) : file;
      if (is_same_file(file, arguments.launch.options.source.location)) continue;
      is_trace(file, terminal.progress()) ? traces.push_back({.path = file, .name = name})
                                          : others.push_back(quote(name));
    }
  }
  if (traces.empty()) {
    throw InputError(fmt::format("{} holds no trace. A trace's name ends in .jsonl, .json or .npy.",
                                 quote(arguments.traces[0])));
  }
  if (!others.empty())
    terminal.print_notes({fmt::format("these are not traces, and were left out: {}.", listed(others))});
  return traces;
}

void grade(GradedTrace& trace, CheckSession& session) {
  try {
    trace.result =
        check::check_trace(session.data(), trace.path, session.declared(), session.terminal().progress());
    session.rank(*trace.result);
  } catch (const Error& error) {  // also a MachineError, since a huge trace may need too much memory
    trace.result.reset();
    trace.error = error.what();
  }
}

std::string json_of(const GradedTrace& trace, const Dataset& data) {
  return fmt::format(R"({{"trace": {}, "verdict": "{}", "summary": {}, "report": {}}})",
                     check::json_string(trace.name), trace.verdict(), check::json_string(trace.summary()),
                     trace.result ? check::as_json(*trace.result, data) : "null");
}

}  // namespace

int check_many(const Arguments& arguments) {
  if (!arguments.fixture.empty()) throw InputError("--fixture is for one trace. Check that one by itself.");
  Terminal terminal;
  std::vector<GradedTrace> traces = find_traces(arguments, terminal);
  CheckSession session(arguments, terminal);
  InputFiles inputs = input_files_of(arguments.launch.options);
  size_t width = 0;
  for (const GradedTrace& trace : traces) {
    inputs.push_back({trace.path, "trace"});
    width = std::max(width, characters(printable(trace.name)));
  }
  std::optional<HomeworkReport> report;
  if (!arguments.report.empty()) report.emplace(arguments.report, traces, inputs);

  std::map<std::string, size_t> counts;
  std::vector<std::string> entries;
  for (GradedTrace& trace : traces) {
    grade(trace, session);
    ++counts[trace.verdict()];
    if (report) report->add(trace, session);
    const std::string name = printable(trace.name);
    arguments.json
        ? entries.push_back(json_of(trace, session.data()))
        : terminal.print_line(fmt::format("{}{}  {:<9}  {}", name, repeated(" ", width - characters(name)),
                                          trace.verdict(), trace.summary()));
    trace.result.reset();
  }
  if (report) report->finish();
  if (arguments.json) {
    terminal.print_result(
        fmt::format("{{\"format\": \"kstep-check-many\", \"version\": 1, \"traces\": [\n{}\n]}}\n",
                    join(entries, ",\n")));
  }
  terminal.print_notes(
      {fmt::format("of {}, {} right, {} wrong and {} malformed.{}", counted(traces.size(), "trace"),
                   counts["agrees"], counts["differs"], counts["malformed"],
                   report ? " The report is in " + quote(arguments.report) + "." : "")});
  return counts["agrees"] == traces.size() ? 0 : 1;
}

}  // namespace kstep::cli
