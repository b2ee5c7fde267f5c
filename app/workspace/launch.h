// What a window, or a rendering, starts with.
#pragma once

#include <optional>

#include "app/commands/options.h"
#include "app/commands/script.h"
#include "app/persistence/save_manager.h"

namespace kstep {

struct Size {
  int width = 0;
  int height = 0;
};

// From "1920x1080".
Size parse_size(const std::string& text);

struct Launch {
  FitOptions options;  // with no data, a sample
  std::string script_path;
  std::string theme;
  std::string size;
  std::string monitor;  // for the presenter
  std::string trace_path;
  std::string page;       // of a lesson
  std::string copy;       // if not empty, a workspace is opened as a copy that has no file
  std::string data_path;  // for a workspace whose data has moved

  // kstep checks the command line and hands it to a window's program in this form.
  std::vector<std::string> to_arguments() const;
  static Launch from_arguments(const std::vector<std::string>& arguments);

  // Sets the theme, opens the data, gives `setup`, and goes on with the script file if there is one. A
  // workspace brings its own theme, unless one was asked for.
  Script script(const std::string& usual_theme, const Script& setup = {}) const;
  // A script must not meet an offer to restore.
  Autosaving autosaving() const { return {Autosave::usual_folder(), script_path.empty()}; }
  std::optional<Size> parsed_size() const;
};

}  // namespace kstep
