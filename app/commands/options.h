// The text form of FitOptions: the flags of the command line, which scripts and saved workspaces use too.
#pragma once

#include <functional>
#include <span>

#include "engine/base/setting.h"
#include "engine/job/fit_options.h"

namespace kstep {

constexpr const char* kSheetFlag = "--sheet";  // another name for --variable

struct Option {
  enum class Group { data, model, machine };
  using Values = std::vector<std::string>;

  Group group;
  Setting setting;
  std::string value_name;
  std::string help;
  // Receives every value that was given, in order.
  std::function<void(FitOptions&, const Values&)> set;
  // The values that would give these options; none for the default.
  std::function<Values(const FitOptions&)> get;
  bool is_switch = false;  // its flag alone means "on", and any other value must follow an equals sign
  std::string flag = flag_of(setting);
};

const std::vector<Option>& option_table();

// Reads words such as {"-k", "3", "--model=gmm"}. Throws if a flag is unknown or a value is unfit.
OptionValues parse_options(std::span<const std::string> words);

// Changes the settings that `values` name, and keeps the rest. Throws if a value is unfit.
void apply_options(FitOptions& options, const OptionValues& values);

// The values that give these options, apart from the data's location.
OptionValues values_of(const FitOptions& options);
// The data's location, and then the flags and values that give these options.
std::vector<std::string> words_of(const FitOptions& options);

}  // namespace kstep
