// Sets up fits from the words of a command line, and runs programs.
#pragma once

#include "engine/job/job.h"
#include "tests/support/scratch.h"

namespace kstep::test {

// The names of the back ends that this test program holds to the contract. Each program defines it.
const std::vector<std::string>& backends();
// The one of them that works in float32.
inline const std::string& tuned_backend() { return backends().back(); }
// The option that chooses it, to follow other words.
inline std::string tuned() { return " --backend " + tuned_backend(); }

using Rows = std::vector<std::vector<double>>;

std::shared_ptr<const Table> table_of(Rows rows);

// A job with a back end, ready to fit.
class Rig {
 public:
  // `words` is "DATA OPTIONS" or, with a table, just the options.
  explicit Rig(const std::string& words, std::shared_ptr<const Table> table = nullptr, bool tiles = true);

  Outcome fit();
  Model in_file_units(const Model& model) const;
  const Dataset& data() const { return job.data(); }

  Progress progress;
  const Job job;
  const std::unique_ptr<Backend> backend;
  FitContext fit_context;
};

bool has_event(const Outcome& outcome, EventKind kind, size_t cluster);

struct Ran {
  int status;
  std::string out;
  std::string err;
};

// Runs a line of shell in the scratch folder, with this build's programs first on the PATH.
Ran run_shell(const Scratch& scratch, const std::string& line);

}  // namespace kstep::test
