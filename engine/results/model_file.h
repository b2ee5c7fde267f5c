// Reads and writes saved models. A file holds a model in the units of the data file, and not in stored units.
#pragma once

#include <optional>
#include <string>

#include "engine/base/text.h"
#include "engine/cluster/cluster_names.h"
#include "engine/cluster/step.h"

namespace kstep {

// The "format" and "version" of a fit's result JSON. Version 2 adds transforms, unit rows and the robust
// scale, and is written only for a fit that has one of them.
constexpr const char* kModelFormat = "kstep-model";
constexpr int kModelVersion = 2;

struct SavedModel {
  Model model;
  // These are known from result JSON only.
  std::vector<std::string> columns;       // the table's names, without their transforms
  std::vector<TransformKind> transforms;  // as in a FitView
  bool unit_rows = false;
  std::optional<Scale> scale;
  std::optional<CovarianceKind> covariance;
  std::optional<double> reg;
  ClusterNames cluster_names;
};

// Reads result JSON or model text. Empty if the file is neither, and so may be a table of means.
std::optional<SavedModel> read_model(const std::string& path, const Progress& progress);
// `path` is for messages.
SavedModel parse_model_json(const std::string& text, const std::string& path);

// Reads a table with a row for each mean. If its decimal mark is ambiguous, the data's option `decimal`
// decides. A column that has the name of a transformed one's source, such as x for log(x), is transformed.
Model read_means(const std::string& path, const std::string& decimal, const Dataset& data,
                 Progress& progress);

// Puts the table's `columns` into the order of `names`, if every name is found among them. Otherwise it
// matches by position and returns them unchanged, or throws if a name that was found is at another position.
// `path` is the start's file, for that message.
std::vector<size_t> match_columns_by_name(const Table& table, std::vector<size_t> columns,
                                          const std::vector<std::string>& names, const std::string& path);

Model to_file_units(Model model, const Dataset& data);
// Throws if the model does not suit the data. `path` is where it came from.
Model to_stored_units(Model model, const Dataset& data, const std::string& path);

// Writes the model that an assignment used as model text. A k-means model gets the weights and covariances of
// its clusters.
void write_model_text(const Step& step, FitContext& fit_context, const TextSink& sink);

}  // namespace kstep
