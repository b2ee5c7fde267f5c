// What the forms of kstep check share: the data, and the restarts among which a right run is ranked.
#pragma once

#include "app/cli/cli.h"
#include "app/cli/terminal.h"

namespace kstep::cli {

class CheckSession {
 public:
  // Reads the data, and prints its notes.
  CheckSession(const Arguments& arguments, Terminal& terminal);

  const FitOptions& options() const { return options_; }
  Terminal& terminal() const { return terminal_; }
  const Dataset& data() const { return data_; }
  check::Declared declared() const { return {options_.covariance, options_.reg, options_.empty}; }

  // Does nothing after a fault. The device is opened when it is first needed.
  void rank(check::Result& result);

 private:
  const FitOptions& options_;
  Terminal& terminal_;
  uint64_t restarts_;
  Dataset data_;
  std::optional<Device> device_;
};

}  // namespace kstep::cli
