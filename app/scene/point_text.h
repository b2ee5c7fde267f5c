// The words and numbers that explain a point, for the tooltip and for the workbench's panel.
#pragma once

#include "app/inspect/inspector.h"

namespace kstep {

// Which step the scores belong to, if not plainly the shown one, or the point's cluster in the compared run.
std::string point_remark(const ExplainedPoint& explained, const Step& shown, const Comparison* comparison);

std::string density_text(double log_density);

// A cell on one line: as the file spells it or, for a long number, in a form that still tells rows apart.
std::string value_text(const Field& field, const Dataset& data);

// "never moved", or as in "2 moves".
std::string moves_text(const LabelHistory& history);

// What says which row it is comes first: its class, and the first two columns of text. Then come the fitted
// columns by falling share of the distance, and then the others.
std::vector<Field> fields_by_interest(const PointExplanation& explanation, const Table& table,
                                      std::optional<size_t> truth);

}  // namespace kstep
