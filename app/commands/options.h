// The text form of FitOptions: the flags of the command line, which scripts and saved workspaces use too.
#pragma once

#include <functional>
#include <span>

#include "engine/job/fit_options.h"

namespace kstep {

struct Option {
  enum class Group { data, model, machine };
  using Values = std::vector<std::string>;

  Group group;
  std::string flag;
  std::string value_name;
  std::string help;
  // Gets every value that was given, in order. All but the repeatable options take the last.
  std::function<void(FitOptions&, const Values&)> set;
  // What would give the recipe's setting; nothing for the default.
  std::function<Values(const FitOptions&)> get;
};

const std::vector<Option>& option_table();

// Applies words such as {"-k", "3", "--model=gmm"}.
void apply_options(FitOptions& options, std::span<const std::string> words);

// The data and the options that give this recipe.
std::vector<std::string> words_of(const FitOptions& options);

// Names joined for --columns, with a backslash before each comma or backslash in them.
std::string column_list(const std::vector<std::string>& names);

}  // namespace kstep
