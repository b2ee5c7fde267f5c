// Writes the reports of fit, sweep, info, bench and doctor as text for people.
#include <fmt/format.h>

#include <algorithm>

#include "engine/algorithms/algorithm.h"
#include "engine/analysis/repair_words.h"
#include "engine/analysis/silhouette.h"
#include "engine/analysis/step_words.h"
#include "engine/base/setting.h"
#include "engine/base/text.h"
#include "engine/results/model_file.h"
#include "engine/results/report.h"

namespace kstep {
namespace {

using Row = std::vector<std::string>;

// Lays out a table. The first `text_columns` columns are aligned left, and the others right.
std::string aligned(const std::vector<Row>& rows, size_t text_columns) {
  std::vector<size_t> widths(rows.front().size());
  for (const Row& row : rows) {
    for (size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], characters(row[i]));
  }
  std::string text;
  for (const Row& row : rows) {
    for (size_t i = 0; i < row.size(); ++i) {
      const std::string padding(widths[i] - characters(row[i]), ' ');
      text.append(i < text_columns ? row[i] : padding)
          .append(i < text_columns ? padding : row[i])
          .append("  ");
    }
    text.erase(text.find_last_not_of(' ') + 1).append("\n");
  }
  return text;
}

std::string data_line(const Dataset& data, BackendKind backend, bool in_double) {
  std::string line = fmt::format("{} × {}", counted(data.n(), "row"), counted(data.d(), "column"));
  if (!data.view().left_out.empty()) line += ", " + counted(data.view().left_out.size(), "row") + " left out";
  if (data.scale().kind != ScaleKind::none) line += ", scale " + name_of(data.scale().kind, kScaleNames);
  if (data.view().unit_rows) line += ", unit rows";
  return fmt::format("{}, back end {}{}\n", line, name_of(backend, kBackendNames),
                     in_double && backend != BackendKind::reference ? " in double precision" : "");
}

std::string cluster_table(const Step& step, const Dataset& data, const ClusterNames& names) {
  const Model model = to_file_units(*step.model, data);
  std::vector<Row> rows{{"cluster", "size"}};
  if (model.is_mixture()) rows[0].emplace_back("weight");
  for (const Feature& feature : data.features()) rows[0].push_back(printable(feature.name));
  for (size_t c = 0; c < model.k(); ++c) {
    Row& row =
        rows.emplace_back(Row{printable(cluster_title(names, model.id(c))), grouped(step.sums->sizes[c])});
    if (model.is_mixture()) row.push_back(fmt::format("{:.4f}", model.weights[c]));
    for (size_t j = 0; j < model.d; ++j) row.push_back(data.features()[j].text_of(model.mean(c)[j], 5));
  }
  return aligned(rows, 0);
}

std::string contingency_table(const Contingency& contingency, const Model& model) {
  constexpr size_t kMostClasses = 40;
  if (contingency.classes.empty()) return "";
  if (contingency.classes.size() > kMostClasses) {
    return fmt::format("\nThere are {} classes. With --json, the report counts them in each cluster.\n",
                       grouped(contingency.classes.size()));
  }
  std::vector<Row> rows{{"cluster"}};
  for (const std::string& name : contingency.classes) rows[0].push_back(printable(name));
  for (size_t c = 0; c < model.k(); ++c) {
    Row& row = rows.emplace_back(Row{std::to_string(model.id(c))});
    for (const uint64_t count : contingency.counts[c]) row.push_back(grouped(count));
  }
  return "\nThe rows of each class, by cluster\n" + aligned(rows, 0);
}

// What went wrong along the way, and the repairs.
std::string event_lines(const FitReport& report) {
  std::string lines;
  for (const StepSummary& record : report.outcome.history) {
    if (!record.marked) continue;
    const Step& step = *record.marked;
    if (step.repair) lines += fmt::format("{}: {}. {}\n", step_title(step), step.edit, repair_reason(step));
    for (const Incident& incident : incidents_of(step, report.data))
      lines += fmt::format("{}: {}\n", step_title(step), incident.text());
  }
  return lines.empty() ? "" : "\n" + lines;
}

std::string finding_lines(const std::vector<Finding>& findings) {
  std::string lines;
  for (const Finding& finding : findings)
    lines += fmt::format("\n{}: {}\n  {}\n", name_of(finding.kind, kFindingTitles), finding.message,
                         finding.remedy);
  return as_flags(lines);
}

}  // namespace

std::vector<std::string> as_notes(const std::vector<Finding>& findings) {
  std::vector<std::string> notes(findings.size());
  std::ranges::transform(findings, notes.begin(),
                         [](const Finding& f) { return f.message + " " + f.remedy; });
  return notes;
}

std::string as_text(const FitReport& report) {
  const Step& last = *report.outcome.last;
  const bool mixture = last.model->is_mixture();
  std::string text = titles_of(last).name;
  // A mixture is named after the model, since its kind of covariance says more than "EM" does.
  if (mixture)
    text = fmt::format("Gaussian mixture ({})", name_of(last.settings->covariance, kCovarianceNames));
  text +=
      fmt::format(", k = {}: {}", last.model->k(), data_line(report.data, report.backend, report.in_double));
  if (report.halt) {
    const BreakpointStop& halt = *report.halt;
    text += fmt::format("Breakpoint {} at {}{}: {}", halt.hit.breakpoint.text(), step_title(*halt.step),
                        halt.restart > 0 ? fmt::format(" of restart {}", halt.restart + 1) : "",
                        halt.hit.incident.text());
  } else {
    text += fmt::format("{} after {} ({})", last.converged() ? "Converged" : "Stopped",
                        counted(static_cast<uint64_t>(last.updates), "iteration"), last.stop_text());
    if (report.restarts.size() > 1) text += fmt::format(", the best of {} restarts", report.restarts.size());
  }
  text += fmt::format("\n{} {}", capitalised(titles_of(last).objective), rounded(report.outcome.score(), 7));
  if (mixture) {
    const InformationCriteria criteria = information_criteria(last, report.data);
    text += fmt::format("   BIC {}   AIC {}", rounded(criteria.bic, 7), rounded(criteria.aic, 7));
  }
  if (report.adjusted_rand_index)
    text += fmt::format("\nAdjusted Rand index {:.4f}", *report.adjusted_rand_index);
  text += "\n\n" + cluster_table(last, report.data, report.cluster_names);
  if (report.contingency) text += contingency_table(*report.contingency, *last.model);

  if (report.restarts.size() > 1 && !report.halt) {
    const Algorithm& algorithm = algorithm_of(last.stage);
    text += "\n" + optima_summary(optima_of(report.restarts, algorithm, report.data), algorithm) + "\n";
  }
  text += event_lines(report);
  if (report.findings) text += finding_lines(*report.findings);
  std::vector<Row> times{{"time", "ms"}};
  for (const auto& [name, ms] : report.timing_ms) times.push_back({name, fmt::format("{:.3f}", ms)});
  if (!report.timing_ms.empty()) text += "\n" + aligned(times, 1);
  return as_flags(text);
}

std::string as_text(const SweepReport& report) {
  const bool mixture = report.runs.front().criteria.has_value();
  std::vector<Row> rows{{"k", "iterations", "inertia", "silhouette"}};
  if (mixture) rows[0].insert(rows[0].end(), {"log-likelihood", "BIC", "AIC"});
  rows[0].emplace_back();
  const bool names_kinds = has_several_covariances(report.runs);
  if (names_kinds) rows[0].insert(rows[0].begin() + 1, "covariance");
  for (const SweepRun& run : report.runs) {
    Row& row =
        rows.emplace_back(Row{std::to_string(run.k), std::to_string(run.iterations), rounded(run.inertia, 7),
                              run.silhouette ? fmt::format("{:.4f}", *run.silhouette) : "-"});
    if (run.criteria) {
      row.insert(row.end(), {rounded(run.log_likelihood.value(), 7), rounded(run.criteria->bic, 7),
                             rounded(run.criteria->aic, 7)});
    }
    row.emplace_back(run.collapsed ? "collapsed" : run.converged ? "" : "not converged");
    if (names_kinds) row.insert(row.begin() + 1, name_of(run.covariance.value(), kCovarianceNames));
  }
  std::string text =
      data_line(report.data, report.backend, report.in_double) + "\n" + aligned(rows, 0) + "\n";
  if (silhouette_rows(report.data) < report.data.n()) {
    text += fmt::format("Silhouettes are measured on a sample of about {} rows.\n",
                        grouped(silhouette_rows(report.data)));
  }
  if (const SweepRun* best = suggested_run(report.runs)) {
    const std::string kind = names_kinds ? fmt::format(", with {} covariances",
                                                       name_of(best->covariance.value(), kCovarianceNames))
                                         : "";
    text += fmt::format("Suggested k: {}{} (the {})\n", best->k, kind, suggestion_rule(report.runs));
  } else {
    text += "No k can be suggested: a silhouette needs at least two clusters.\n";
  }
  return text + finding_lines(report.findings);
}

std::string as_text(const TableReport& report) {
  const Table& table = report.table;
  std::string text = fmt::format("{} × {}, read as {}\n", counted(table.rows, "row"),
                                 counted(table.columns.size(), "column"), table.format);
  if (report.data != nullptr) {
    text += fmt::format("A fit uses {} and the {} marked *\n", counted(report.data->n(), "row"),
                        counted(report.data->d(), "column"));
  }
  if (table.k) text += fmt::format("It gives k = {}\n", *table.k);
  std::vector<Row> rows{{"", "#", "name", "kind", "missing", "min", "max", "mean", "std. dev."}};
  for (size_t i = 0; i < table.columns.size(); ++i) {
    const Column& column = table.columns[i];
    const bool used = report.data != nullptr && std::ranges::count(report.data->columns(), i) > 0;
    std::string kind = name_of(column.kind, kColumnKindNames);
    if (!column.levels.empty()) kind += fmt::format(" ({})", counted(column.levels.size(), "value"));
    Row& row = rows.emplace_back(
        Row{used ? "*" : "", std::to_string(i), printable(column.name), kind, grouped(column.missing)});
    const ColumnSpread& spread = report.spreads[i];
    if (spread.count == 0) continue;
    for (const double value : {spread.least, spread.most, spread.mean, spread.deviation()}) {
      row.push_back(rounded(value, 5));
    }
  }
  text += "\n" + aligned(rows, 4);
  for (const std::string& note : report.notes) text += "\nNote: " + as_flags(note);
  return report.notes.empty() ? text : text + "\n";
}

std::string as_text(const BenchReport& report) {
  const bool on_gpu = std::ranges::count(report.runs, BackendKind::cuda, &BenchRun::backend) > 0;
  std::vector<Row> rows{{"fit", "device", "rows", "d", "k", "ready", "iteration", "picture", "moved"}};
  if (on_gpu) rows[0].insert(rows[0].end(), {"on GPU", "at peak"});
  const auto ms = [](double value) {
    return fmt::format("{:.{}f}", value, value < 1 ? 3 : value < 10 ? 2 : value < 100 ? 1 : 0);
  };
  for (const BenchRun& run : report.runs) {
    std::string fit = algorithm_of(run.settings.final_stage()).titles().name;
    if (run.settings.model == ModelKind::gmm)
      fit += ", " + name_of(run.settings.covariance, kCovarianceNames);
    Row& row = rows.emplace_back(Row{fit, run.device, grouped(run.rows), std::to_string(run.d),
                                     std::to_string(run.k), ms(run.ready_ms), ms(run.timing.iteration_ms),
                                     ms(run.timing.picture_ms), ms(run.timing.moved_picture_ms)});
    if (on_gpu) row.insert(row.end(), {in_bytes(run.device_bytes), in_bytes(run.device_peak_bytes)});
  }
  return aligned(rows, 2) + fmt::format(
                                "\nTimes are in milliseconds.\n"
                                "ready      to read or generate the rows, and prepare them\n"
                                "iteration  an assignment and an update, averaged over the first {}\n"
                                "picture    of a new step at 1920 × 1080, before OpenGL\n"
                                "moved      the same after the camera has moved\n",
                                report.runs[0].timing.iterations);
}

std::string as_text(const std::vector<DoctorCheck>& findings) {
  std::vector<Row> rows(findings.size());
  std::ranges::transform(findings, rows.begin(), [](const DoctorCheck& f) {
    return Row{f.part, f.works ? "ok" : "no", as_flags(f.details)};
  });
  return aligned(rows, 3);
}

}  // namespace kstep
