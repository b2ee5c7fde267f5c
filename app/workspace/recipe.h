// A fit as the user asked for it: data, model and machine. The command line, commands and forms all fill one
// in.
#pragma once

#include <functional>
#include <span>

#include "engine/cluster/settings.h"
#include "engine/devices/devices.h"
#include "engine/formats/source.h"

namespace kstep {

// What is left empty is taken from the data or the start, or else has its usual default.
struct Recipe {
  Source source;
  std::vector<std::string> columns;
  std::vector<std::string> excluded;
  std::optional<ScaleKind> scale;

  std::optional<size_t> k;
  std::optional<ModelKind> model;
  std::optional<CovarianceKind> covariance;
  std::string init;
  uint64_t seed = 0;
  std::optional<size_t> restarts;
  std::optional<int> max_iter;
  std::optional<int> kmeans_iter;
  std::vector<StopRule> stops;
  std::optional<EmptyPolicy> empty;
  std::optional<double> reg;

  DeviceOptions device;
  int threads = 0;

  // Whether `init` gives the centres, as rows or in a file, and with them k.
  bool start_lists_centres() const;
  bool starts_from_file() const;

  bool operator==(const Recipe&) const = default;
};

struct Option {
  enum class Group { data, model, machine };
  using Values = std::vector<std::string>;

  Group group;
  std::string flag;
  std::string value_name;
  std::string help;
  // Gets every value that was given, in order. All but the repeatable options take the last.
  std::function<void(Recipe&, const Values&)> set;
  // What would give the recipe's setting; nothing for the default.
  std::function<Values(const Recipe&)> get;
};

const std::vector<Option>& recipe_options();

// Applies words such as {"-k", "3", "--model=gmm"}.
void apply_options(Recipe& recipe, std::span<const std::string> words);

// The data and the options that give this recipe.
std::vector<std::string> words_of(const Recipe& recipe);

// Names joined for --columns, with a backslash before each comma or backslash in them.
std::string column_list(const std::vector<std::string>& names);

}  // namespace kstep
