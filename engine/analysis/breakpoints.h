// Conditions at which a run pauses. Each is hit where it begins to hold, not for as long as it does.
#pragma once

#include "engine/analysis/incidents.h"

namespace kstep {

struct Breakpoint {
  enum class Kind { empty, collapse, wrong_way, changed, close, row, iteration };

  Kind kind = Kind::empty;
  double value = 0;  // from `changed` on: rows, a distance in scaled units, a file's row, an iteration
  std::optional<Stage> only_stage;  // set by a prefix, as in "em:iteration:5"

  bool has_value() const { return kind >= Kind::changed; }
  // Whether a test can take long enough to hold up a frame.
  bool is_slow() const { return kind == Kind::changed || kind == Kind::close || kind == Kind::row; }
  std::string text() const;
  bool operator==(const Breakpoint&) const = default;
};

inline const std::vector<std::string> kBreakpointNames = {"empty", "collapse", "wrong-way", "changed",
                                                          "close", "row",      "iteration"};

// What a new workspace starts with: no fit is meant to go on past a collapse.
inline const std::vector<Breakpoint> kUsualBreakpoints = {{Breakpoint::Kind::collapse}};

Breakpoint parse_breakpoint(std::string_view text);

struct Hit {
  Breakpoint breakpoint;
  Incident incident;
};

// The first of the breakpoints that `step` hits. `previous` is null for a run's first step. `fit_context` may
// be null if no breakpoint is slow.
std::optional<Hit> first_hit(const std::vector<Breakpoint>& breakpoints, const Step& step,
                             const Step* previous, const Dataset& data, FitContext* fit_context);

}  // namespace kstep
