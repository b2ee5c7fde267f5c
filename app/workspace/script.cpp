// Reads a script file.
#include "app/workspace/script.h"

#include <fmt/core.h>

#include "app/workspace/commands.h"
#include "engine/base/errors.h"
#include "engine/base/files.h"
#include "engine/base/text.h"

namespace kstep {

Script read_script(const std::string& path) {
  Script script;
  size_t number = 0;
  for (const std::string& line : split(read_text_file(path, uint64_t{16} << 20), '\n')) {
    const std::string place = fmt::format("{}, line {}", quote(path), ++number);
    try {
      const Command command = parse_command(line);
      if (command.empty()) continue;
      find_command(command);
      script.push_back({command, place});
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}: {}", place, error.what()));
    }
  }
  return script;
}

}  // namespace kstep
