// Models as files hold them: in the data file's own units.
#pragma once

#include <optional>
#include <string>

#include "engine/cluster/step.h"

namespace kstep {

struct SavedModel {
  Model model;
  // These are known from result JSON only.
  std::vector<std::string> columns;
  std::optional<Scale> scale;
  std::optional<CovarianceKind> covariance;
  std::optional<double> reg;
};

// Result JSON or model text. Empty if the file is neither, and so may be a table of means.
std::optional<SavedModel> read_model(const std::string& path);
SavedModel parse_model_json(const std::string& text, const std::string& path);

// A table with a row for each mean. `decimal` is the data's option, which serves if the table is ambiguous.
Model read_means(const std::string& path, const std::string& decimal, const Dataset& data,
                 Progress& progress);

// Those of a table's `columns` that go with `names`, in that order: by name where all are found, and
// otherwise as they stand. Throws if that would pair a name with another. `path` is the start's file.
std::vector<size_t> line_up(const Table& table, std::vector<size_t> columns,
                            const std::vector<std::string>& names, const std::string& path);

Model to_file_units(Model model, const Dataset& data);
// Throws if the model does not suit the data. `path` is where it came from.
Model to_stored_units(Model model, const Dataset& data, const std::string& path);

// Of the model that an assignment used. A k-means model gets the weights and covariances of its clusters.
std::string model_text(const Step& step, Fitter& fitter);

}  // namespace kstep
