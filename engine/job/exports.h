// The files that can be written from a run, by the command line and by the windows alike.
#pragma once

#include "engine/job/overwrite_guard.h"
#include "engine/results/report.h"

namespace kstep {

enum class ExportKind { labels, model, scaled, table, image };
inline const std::vector<std::string> kExportNames = {"labels", "model", "scaled", "table", "image"};

// Throws if the path's ending does not suit the kind, if it is one of `inputs`, or if it cannot be written.
void check_export(ExportKind kind, const std::string& path, InputFiles inputs);

// A note on what the user might not expect of the exported file. Empty if there is nothing to say.
std::string export_caveat(ExportKind kind, const std::string& path, const FitReport& report);

// A table can be limited to some of its rows, and then has a first column with their numbers.
void export_file(ExportKind kind, const std::string& path, const FitReport& report, FitContext& fit_context,
                 const std::optional<RowSet>& only_rows = std::nullopt);

}  // namespace kstep
