// From a recipe to something that can be run: the data loaded onto a device, and a plan.
#pragma once

#include "app/workspace/recipe.h"
#include "engine/cluster/fit.h"

namespace kstep {

// Immutable, and shared between threads. What works on the device's points must hold on to this.
struct Loaded {
  Loaded(std::shared_ptr<const Table> from, std::vector<size_t> columns, Scale scale, Progress& progress,
         bool held)
      : table(from),
        scale_asked(scale),
        data(std::move(from), std::move(columns), std::move(scale), progress, held) {}

  std::shared_ptr<const Table> table;
  Scale scale_asked;
  Dataset data;
  Device device;
  ModelPtr generator;  // the mixture that generated data was drawn from, if it is one and is not huge
  std::vector<std::string> notes;  // what was skipped or assumed
  double read_ms = 0;              // until there was a table
  double load_ms = 0;              // until there were points
};

struct Job {
  Recipe recipe;
  std::shared_ptr<const Loaded> loaded;
  Plan plan;

  const Dataset& data() const { return loaded->data; }
  const Device& device() const { return loaded->device; }
  const std::vector<std::string>& notes() const { return loaded->notes; }
  // The back end that does the work now, which is the CPU once a card has failed.
  BackendKind working_backend() const {
    return device().takeover().empty() ? device().kind : BackendKind::cpu;
  }
  size_t k() const { return plan.starts.front().k; }

  // The recipe, with all that it took from its start written in, so that another start can take its place.
  Recipe spelled_out() const;
};

// What a caller may have to hand. Each part is optional.
struct Known {
  std::shared_ptr<const Job> job;      // as much of it is kept as the recipe leaves unchanged
  std::shared_ptr<const Table> table;  // the recipe's source, already read
  std::optional<size_t> usual_k;       // serves where nothing gives k, which otherwise is an error
  std::optional<Scale> scale;          // in place of the one that the recipe would give
  std::function<void(Device&)> adapt;  // sees each device that is opened, and may wrap its back ends
};

Job prepare_job(const Recipe& recipe, const Known& known, Progress& progress);

// The first two columns or, where they would say little, the principal plane.
std::shared_ptr<const Plane> usual_plane(const Job& job, Progress& progress);
std::shared_ptr<const Plane> principal_plane_of(const Job& job, Progress& progress);

// Whether a column has the range and the variance of 1, 2, 3, …, but for so many skipped rows.
bool counts_rows(double rows, double range, double variance, double skipped = 0);
std::string counter_warning(const std::string& column);
std::string dominance_warning(const std::string& column);

// Says which rows a dataset skips, and whether a column is an ID or decides its distances alone.
void add_data_notes(const Dataset& data, std::vector<std::string>& notes);

}  // namespace kstep
