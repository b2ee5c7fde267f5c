// Lets a message name a setting without knowing how the reader sets it.
//
// The engine puts a mention into its text. Each front end then words the mention in its own way: the command
// line as a flag, and the workbench as the label of a field.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace kstep {

enum class Setting {
  columns,
  exclude,
  truth,
  where,
  transform,
  scale,
  unit_rows,
  missing,
  variable,
  delimiter,
  decimal,
  header,
  k,
  model,
  covariance,
  init,
  seed,
  restarts,
  max_iter,
  kmeans_iter,
  circles,
  stop,
  empty,
  reg,
  refine,
  precision,
  backend,
  threads,
  block_size,
  data,  // the new path of a workspace's data
};

// A setting, and its value as a user types it.
struct OptionValue {
  Setting setting;
  std::string text;
};

// A setting that may be repeated takes all of its values, and any other takes the last.
using OptionValues = std::vector<OptionValue>;

// Names joined as the value of a setting for columns, with a backslash before each comma or backslash in
// them.
std::string column_list(const std::vector<std::string>& names);

// The text to put into a message. It is delimited by control characters, which `quote` and `printable`
// remove from a user's text, so data cannot forge a mention.
std::string mention(Setting setting, std::string_view value = {});

// Replaces each mention in `message` with what `wording` returns for it. `value` may be empty.
using SettingWording = std::function<std::string(Setting setting, std::string_view value)>;
std::string word_mentions(std::string_view message, const SettingWording& wording);

// The flag that gives a setting on the command line and in scripts, such as "--max-iter".
std::string flag_of(Setting setting);
// Words each mention as its flag and value, as in "--header no".
std::string as_flags(std::string_view message);

}  // namespace kstep
