// kstep check with many traces. Each is checked by itself, so that a malformed one fails alone.
#include "app/cli/homework.h"

#include <fmt/format.h>

#include "engine/base/errors.h"
#include "engine/base/text.h"
#include "engine/formats/encoding.h"

namespace kstep::cli {
namespace {

void grade(GradedTrace& trace, CheckSession& session) {
  try {
    trace.result =
        check::check_trace(session.data(), trace.path, session.declared(), session.terminal().progress());
    session.rank(*trace.result);
  } catch (const Error& error) {  // also a MachineError, since a huge trace may need too much memory
    trace.result.reset();
    std::string message = error.what();
    const std::string named = quote(trace.path);
    if (const size_t at = message.find(named); at != std::string::npos)
      message.replace(at, named.size(), quote(path_as_utf8(trace.path)));
    trace.error = formats::as_utf8(message);  // it may also quote the trace's text
  }
}

std::string json_of(const GradedTrace& trace, const Dataset& data) {
  return fmt::format(R"({{"trace": {}, "verdict": "{}", "summary": {}, "report": {}}})",
                     check::json_string(trace.name), trace.verdict(), check::json_string(trace.summary()),
                     trace.result ? check::as_json(*trace.result, data) : "null");
}

std::string line_of(const GradedTrace& trace, size_t name_width) {
  const std::string name = printable(trace.name);
  return fmt::format("{}{}  {:<9}  {:<11}  {}", name, repeated(" ", name_width - characters(name)),
                     trace.verdict(), trace.result ? trace.model() + " k=" + trace.k() : "", trace.summary());
}

}  // namespace

std::string GradedTrace::model() const { return result ? name_of(result->settings.model, kModelNames) : ""; }

std::string GradedTrace::k() const { return result ? std::to_string(result->records[0].traced->k()) : ""; }

std::string GradedTrace::notes() const {
  if (!result) return "";
  std::vector<std::string> sentences;
  for (const std::string& note : result->notes)
    sentences.push_back(formats::as_utf8(capitalised(as_flags(note))));
  return join(sentences, " ");
}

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
    if (!trace.is_missing) grade(trace, session);
    ++counts[trace.verdict()];
    if (report) report->add(trace, session);
    arguments.json ? entries.push_back(json_of(trace, session.data()))
                   : terminal.print_line(line_of(trace, width));
    trace.result.reset();
  }
  if (report) report->finish();
  if (arguments.json) {
    terminal.print_result(
        fmt::format("{{\"format\": \"kstep-check-many\", \"version\": 1, \"traces\": [\n{}\n]}}\n",
                    join(entries, ",\n")));
  }
  terminal.print_notes(
      {fmt::format("of {}, {} right, {} wrong, {} malformed and {} missing.{}",
                   counted(traces.size(), "trace"), counts["agrees"], counts["differs"], counts["malformed"],
                   counts["missing"], report ? " The report is in " + quote(arguments.report) + "." : "")});
  return counts["agrees"] == traces.size() ? 0 : 1;
}

}  // namespace kstep::cli
