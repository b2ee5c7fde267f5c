// Keeps an output from replacing a file that the work was read from.
#include "engine/job/overwrite_guard.h"

#include <fmt/format.h>

#include <filesystem>

#include "engine/base/errors.h"
#include "engine/base/files.h"
#include "engine/base/text.h"

namespace kstep {

InputFiles input_files_of(const FitOptions& options) {
  const std::string& location = options.source.location;
  InputFiles inputs = {{location == "-" ? "/dev/stdin" : location, "data"}};
  if (options.starts_from_file()) inputs.push_back({options.init, "start"});
  return inputs;
}

void require_not_an_input(const std::string& path, const InputFiles& inputs) {
  std::error_code ignored;
  for (const InputFile& input : inputs) {
    // A terminal or a pipe can be both read and written, and holds nothing that could be lost.
    if (std::filesystem::is_regular_file(path, ignored) && is_same_file(path, input.path)) {
      throw InputError(fmt::format("{} is the {} itself, which would be lost. Choose another name.",
                                   quote(path), input.role));
    }
  }
}

void require_safe_output(const std::string& path, const InputFiles& inputs) {
  require_not_an_input(path, inputs);
  require_writable(path);
}

void require_distinct_outputs(const std::vector<std::string>& paths) {
  for (size_t i = 0; i < paths.size(); ++i) {
    for (size_t earlier = 0; earlier < i && !paths[i].empty(); ++earlier) {
      if (paths[i] == paths[earlier] ||
          (is_same_file(paths[i], paths[earlier]) && !is_written_directly(paths[i])))
        throw InputError(
            fmt::format("{} is named for two outputs. Give each its own file.", quote(paths[i])));
    }
  }
}

}  // namespace kstep
