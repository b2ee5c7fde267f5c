// Every change to a workspace is a command, and every command has a text form: words, quoted as in a shell.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace kstep {

// The name, then the arguments.
using Command = std::vector<std::string>;

// Splits at blanks, except within single or double quotes. Nothing is expanded. A word that starts with #
// begins a comment.
Command parse_command(std::string_view line);

// Reads back the same through parse_command, and through a POSIX shell.
std::string command_text(const Command& command);

}  // namespace kstep
