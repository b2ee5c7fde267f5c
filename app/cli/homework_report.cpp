// The report on many traces: a CSV of verdicts, a page for each trace, and a page that lists them.
#include <fmt/format.h>

#include <filesystem>
#include <set>

#include "app/cli/homework.h"
#include "app/scene/markup.h"
#include "engine/base/errors.h"
#include "engine/base/files.h"
#include "engine/base/text.h"
#include "engine/results/csv.h"

namespace kstep::cli {
namespace {

namespace fs = std::filesystem;

constexpr size_t kLongestStem = 100;  // in bytes
constexpr Size kPictureSize{1280, 720};

constexpr const char* kStyle = R"(
body { font: 16px/1.5 Inter, system-ui, sans-serif; color: #14171c; background: #fff; max-width: 60rem;
       margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere; }
h1 { font-size: 1.5rem; margin: 0 0 1rem; }
h2 { font-size: 1.1rem; margin: 2rem 0 .5rem; }
.verdict { font-size: 1.15rem; padding: .6rem 1rem; border-left: 4px solid; border-radius: 4px; }
.verdict.agrees { border-color: #006c54; background: #e8f4f0; }
.verdict.differs, .verdict.malformed, .verdict.missing { border-color: #a86c00; background: #fbf3e4; }
td.agrees { color: #006c54; }
td.differs, td.malformed, td.missing { color: #8a5800; font-weight: 600; }
figure { margin: 1.5rem 0; }
figcaption { color: #4a5260; font-size: .9rem; }
img { width: 100%; border: 1px solid #b8bec8; border-radius: 4px; }
pre { font: 13px/1.45 "JetBrains Mono", monospace; background: #f3f4f6; padding: 1rem; border-radius: 4px;
      white-space: pre-wrap; }
table { border-collapse: collapse; }
th, td { text-align: left; vertical-align: top; padding: .3rem 1rem .3rem 0; border-bottom: 1px solid #dfe2e7; }
th, td:nth-child(n+2):nth-child(-n+4) { white-space: nowrap; }
td:first-child { min-width: 12rem; }
td small { display: block; color: #4a5260; }
)";

std::string page(const std::string& title, const std::string& body) {
  return fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{0}</title>
<style>{1}</style>
<h1>{0}</h1>
{2}</html>
)",
                     escaped(title), kStyle, body);
}

// A trace's name as that of a file, with nothing in it that a link or a shell would need to quote.
std::string stem_of(const std::string& name) {
  std::string stem;
  for (const char c : fs::path(name).replace_extension().string()) {
    const bool is_plain = std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || (c & 0x80) != 0;
    if (is_plain || (!stem.empty() && stem.back() != '-')) stem += is_plain ? c : '-';
  }
  stem.erase(0, stem.size() - std::min(stem.size(), kLongestStem));
  while (!stem.empty() && is_continuation_byte(stem[0])) stem.erase(0, 1);
  if (stem.ends_with('-')) stem.pop_back();
  return stem.empty() ? "trace" : stem;
}

std::string body_of(const GradedTrace& trace, const std::string& picture, const Dataset& data) {
  std::string body = fmt::format("<p class=\"verdict {}\">{}{}</p>\n", trace.verdict(),
                                 trace.result || trace.is_missing ? "" : "It could not be read. ",
                                 escaped(capitalised(trace.summary())) + (trace.result ? "." : ""));
  if (!trace.result) return body;
  const check::Result& result = *trace.result;
  if (result.fault && result.fault->half)
    body +=
        fmt::format("<p>The mistake is in <b>{}</b>.</p>\n", check::half_words(result, *result.fault->half));
  if (result.fault) body += fmt::format("<p>{}</p>\n", escaped(as_flags(result.fault->remedy)));
  for (const std::string& note : result.notes)
    body += fmt::format("<p>{}</p>\n", escaped(capitalised(as_flags(note))));
  if (!picture.empty()) {
    const char* caption = result.fault ? "The first wrong step. Dashed lines show where it should have led."
                                       : "The end of the run.";
    body += fmt::format(
        "<figure><img alt=\"{0}\" src=\"data:image/png;base64,{1}\"><figcaption>{0}</figcaption></figure>\n",
        caption, base64(picture));
  }
  body += "<h2>The whole check</h2>\n<pre>";
  for (const std::string& line : split(check::as_text(result, data), '\n')) body += escaped(line) + '\n';
  return body + "</pre>\n";
}

std::string iterations_of(const GradedTrace& trace) {
  return trace.result ? std::to_string(trace.result->records.size() - 1) : "";
}

std::string csv_line(const GradedTrace& trace, const std::string& page_name) {
  const check::Fault* fault = trace.result && trace.result->fault ? &*trace.result->fault : nullptr;
  std::string line;
  for (const std::string& cell :
       {trace.name, trace.verdict(), trace.model(), trace.k(), iterations_of(trace),
        fault != nullptr ? std::to_string(fault->iteration) : "",
        fault != nullptr && fault->half ? name_of(*fault->half, check::kHalfNames) : "",
        fault != nullptr ? trace.result->records[fault->iteration].cause : "", trace.summary(), trace.notes(),
        page_name}) {
    if (!cell.empty()) append_cell(line, cell);
    line += ',';
  }
  line.back() = '\n';
  return line;
}

}  // namespace

HomeworkReport::HomeworkReport(std::string folder, const std::vector<GradedTrace>& traces,
                               const InputFiles& inputs)
    : folder_(std::move(folder)),
      csv_("trace,verdict,model,k,iterations,first_fault,half,cause,summary,notes,page\n") {
  if (std::error_code error; !fs::create_directories(folder_, error) && error) {
    throw InputError(fmt::format("the folder {} cannot be made: {}. Give --report another.", quote(folder_),
                                 error.message()));
  }
  std::set<std::string> taken = {kIndexFile};  // in lower case, as some file systems compare names
  for (const GradedTrace& trace : traces) {
    std::string name = stem_of(trace.name) + ".html";
    for (size_t copy = 2; !taken.insert(lower_case(name)).second; ++copy)
      name = fmt::format("{}-{}.html", stem_of(trace.name), copy);
    pages_.push_back(name);
  }
  for (const std::string& name : pages_) require_safe_output(fs::path(folder_) / name, inputs);
  for (const char* name : {kVerdictsFile, kIndexFile}) require_safe_output(fs::path(folder_) / name, inputs);
}

void HomeworkReport::add(const GradedTrace& trace, CheckSession& session) {
  const std::string& name = pages_.at(added_++);
  write_file(fs::path(folder_) / name,
             page(trace.name, body_of(trace, picture_of(trace, session), session.data())));
  csv_ += csv_line(trace, name);
  index_rows_ += fmt::format(
      "<tr><td><a href=\"{0}\">{1}</a><td class=\"{2}\">{2}<td>{3}<td>{4}<td>{5}<td>{6}<small>{7}</small>\n",
      name, escaped(trace.name), trace.verdict(), trace.model(), trace.k(), iterations_of(trace),
      escaped(trace.summary()), escaped(trace.notes()));
}

void HomeworkReport::finish() const {
  write_file(fs::path(folder_) / kVerdictsFile, csv_);
  write_file(fs::path(folder_) / kIndexFile,
             page(counted(added_, "trace"),
                  "<table>\n<tr><th>Trace<th>Verdict<th>Model<th>k<th>Iterations<th>Summary\n" + index_rows_ +
                      "</table>\n"));
}

// A PNG of the first wrong step, or of the end of a right run. Empty if it cannot be drawn.
std::string HomeworkReport::picture_of(const GradedTrace& trace, CheckSession& session) {
  if (std::error_code ignored; !can_draw_ || !trace.result || !trace.result->records[0].usable ||
                               !fs::is_regular_file(trace.path, ignored))
    return "";
  const FitOptions& options = session.options();
  Script script = {{cmd::SetTheme{ThemeKind::light}},
                   {cmd::Open{.location = options.source.location,
                              .options = values_of(options),
                              .table = session.data().point_set()->table}},
                   {cmd::ShowLayer{Layer::controls, cmd::Switch::off}},
                   {cmd::ShowLayer{Layer::plot, cmd::Switch::off}},
                   {cmd::OpenTrace{trace.path}}};
  if (!trace.result->fault) script.push_back({cmd::Seek{cmd::Seek::kEnd}});
  try {
    return png_after(std::move(script), kPictureSize, session.terminal());
  } catch (const MachineError& error) {
    can_draw_ = false;
    session.terminal().print_notes({"the pages have no pictures, because " + error.message()});
    return "";
  }
}

}  // namespace kstep::cli
