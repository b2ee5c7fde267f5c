// What a window, or a rendering, starts with.
#pragma once

#include <optional>

#include "app/workspace/recipe.h"
#include "app/workspace/script.h"

namespace kstep {

struct Size {
  int width = 0;
  int height = 0;
};

struct Launch {
  Recipe recipe;  // with no data, a sample
  std::string script_path;
  std::string theme;
  std::string size;

  // kstep checks the command line and hands it to a window's program in this form.
  std::vector<std::string> to_arguments() const;
  static Launch from_arguments(const std::vector<std::string>& arguments);

  // Opens the data, sets the theme, and goes on with the script file if there is one.
  Script script(const std::string& usual_theme) const;
  std::optional<Size> parsed_size() const;
};

}  // namespace kstep
