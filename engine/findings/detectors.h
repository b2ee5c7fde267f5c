// One function for each kind of finding, and the wording that they share. For this folder only.
#pragma once

#include "engine/findings/findings.h"

namespace kstep::findings {

constexpr size_t kMostPoints = Finding::kMostPoints;

// data_findings.cpp. With a model, a long tail counts only if the fit has spent its clusters on it.
std::vector<Finding> missing_codes(const Dataset& data, Progress& progress);
std::optional<Finding> long_tails(const Dataset& data, const Model* model);

// variance_findings.cpp
std::optional<Finding> blurred_clusters(const Step& last, FitContext& fit_context);
std::optional<Finding> dominant_regularisation(const Step& last, const Dataset& data);
std::optional<Finding> collapsed_components(const Step& last, FitContext& fit_context);

// cluster_findings.cpp
std::optional<Finding> tiny_clusters(const Step& last, FitContext& fit_context);
std::optional<Finding> empty_clusters(const Step& last);
std::optional<Finding> local_optimum(const Outcome& outcome, const Settings& settings,
                                     FitContext& fit_context);

// drift.cpp
std::optional<Finding> slow_convergence(const Outcome& outcome, const Dataset& data);

// findings.cpp: "Component 3", "Clusters 1, 4 and 7".
std::string named(const std::vector<size_t>& ids, const Step& step);
// As in: 'a' and 'b'
std::string quoted(std::vector<std::string> names);
// Leaves these columns out of the fit. Empty unless at least as many would remain.
std::vector<RemedyAction> leaving_out(const std::vector<std::string>& columns, const Dataset& data);

}  // namespace kstep::findings
