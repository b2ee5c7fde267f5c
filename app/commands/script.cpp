// Reads a script file.
#include "app/commands/script.h"

#include <fmt/format.h>

#include "app/commands/parser.h"
#include "engine/base/errors.h"
#include "engine/base/files.h"
#include "engine/base/text.h"

namespace kstep {

void for_each_line(const std::string& text, const std::string& path,
                   const std::function<void(std::string_view, const std::string&)>& read) {
  size_t number = 0;
  for (const std::string& line : split(text, '\n')) {
    const std::string place = fmt::format("{}, line {}", quote(path), ++number);
    try {
      read(line, place);
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}: {}", place, error.message()));
    }
  }
}

Script read_script(const std::string& path) {
  Script script;
  for_each_line(read_text_file(path, uint64_t{16} << 20), path,
                [&](std::string_view line, const std::string& place) {
                  const Words words = split_words(line);
                  if (!words.empty()) script.push_back({parse_command(words), place});
                });
  return script;
}

}  // namespace kstep
