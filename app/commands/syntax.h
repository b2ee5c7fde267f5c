// The rows of the parser's table, and the reader of arguments that they share. For the parser's files only.
#pragma once

#include <span>

#include "app/commands/parser.h"

namespace kstep {

class Arguments;

struct Syntax {
  std::string name;
  std::string usage;  // the arguments, for messages
  // It takes each argument in turn. Any that it leaves are an error.
  Command (*parse)(Arguments& arguments);
};

std::vector<Syntax> file_syntax();   // files, other programs, tasks, the host and lessons
std::vector<Syntax> run_syntax();    // playback, runs, edits and findings
std::vector<Syntax> view_syntax();   // painting, the view and the selection
std::vector<Syntax> row_syntax();    // selecting rows, and fitting them
std::vector<Syntax> table_syntax();  // the linked tables

// Hands out a command's arguments from left to right. Each member that takes one throws an InputError if it
// is missing or unfit; `what` names it in the message.
class Arguments {
 public:
  Arguments(const Syntax& syntax, std::span<const std::string> words) : syntax_(syntax), rest_(words) {}

  bool empty() const { return rest_.empty(); }
  size_t size() const { return rest_.size(); }
  const std::string& peek() const;
  [[noreturn]] void refuse_count() const;

  const std::string& word();
  // Takes the next argument only if it is `keyword`.
  bool accept(std::string_view keyword);
  double number(std::string_view what, double least = -INFINITY, double most = INFINITY);
  uint64_t count(std::string_view what, uint64_t least, uint64_t most);
  template <typename Enum>
  Enum choice(std::string_view what, const std::vector<std::string>& names) {
    return static_cast<Enum>(choice_index(what, names));
  }

  cmd::Place pair(std::string_view what, double least = -INFINITY, double most = INFINITY);
  cmd::Place place() { return pair("a coordinate"); }
  std::vector<cmd::Place> places();           // all the rest, and at least one
  cmd::Switch change();                       // `on` if none is left
  cmd::ClusterId cluster();                   // the selected one if none is left
  cmd::Combine combine();                     // takes nothing unless it is `add` or `subtract`
  std::optional<cmd::Direction> direction();  // takes nothing unless it is `next` or `previous`

 private:
  size_t choice_index(std::string_view what, const std::vector<std::string>& names);

  const Syntax& syntax_;
  std::span<const std::string> rest_;
};

}  // namespace kstep
