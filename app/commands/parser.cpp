// Finds a command's syntax by its name, and reads the kinds of argument that commands share.
#include <fmt/format.h>

#include "app/commands/syntax.h"
#include "engine/base/errors.h"
#include "engine/base/text.h"

namespace kstep {
namespace {

const std::vector<Syntax>& syntax_table() {
  static const std::vector<Syntax> table = [] {
    std::vector<Syntax> all;
    for (const std::vector<Syntax>& part :
         {file_syntax(), run_syntax(), view_syntax(), row_syntax(), table_syntax()})
      all.insert(all.end(), part.begin(), part.end());
    return all;
  }();
  return table;
}

}  // namespace

std::vector<std::string> command_names() {
  std::vector<std::string> names;
  for (const Syntax& syntax : syntax_table()) names.push_back(syntax.name);
  return names;
}

Command parse_command(const Words& words) {
  const Syntax& syntax = syntax_table()[parse_choice("a command", words.at(0), command_names())];
  Arguments arguments(syntax, std::span(words).subspan(1));
  Command command = syntax.parse(arguments);
  if (!arguments.empty()) arguments.refuse_count();
  return command;
}

void Arguments::refuse_count() const {
  throw InputError(fmt::format("{} has the wrong number of arguments. Write: {}", syntax_.name,
                               trim(syntax_.name + " " + syntax_.usage)));
}

const std::string& Arguments::peek() const {
  if (empty()) refuse_count();
  return rest_.front();
}

const std::string& Arguments::word() {
  const std::string& next = peek();
  rest_ = rest_.subspan(1);
  return next;
}

bool Arguments::accept(std::string_view keyword) {
  if (empty() || peek() != keyword) return false;
  word();
  return true;
}

double Arguments::number(std::string_view what, double least, double most) {
  return parse_number(what, word(), least, most);
}

uint64_t Arguments::count(std::string_view what, uint64_t least, uint64_t most) {
  return parse_count(what, word(), least, most);
}

size_t Arguments::choice_index(std::string_view what, const std::vector<std::string>& names) {
  return parse_choice(what, word(), names);
}

cmd::Place Arguments::pair(std::string_view what, double least, double most) {
  return {number(what, least, most), number(what, least, most)};
}

std::vector<cmd::Place> Arguments::places() {
  std::vector<cmd::Place> all = {place()};
  while (!empty()) all.push_back(place());
  return all;
}

cmd::Switch Arguments::change() {
  return empty() ? cmd::Switch::on : choice<cmd::Switch>("a switch", {"off", "on", "toggle"});
}

cmd::ClusterId Arguments::cluster() {
  if (empty() || accept("selected")) return std::nullopt;
  return count("a cluster", 0, kMaxId);
}

cmd::Combine Arguments::combine() {
  if (accept("add")) return cmd::Combine::add;
  return accept("subtract") ? cmd::Combine::subtract : cmd::Combine::replace;
}

std::optional<cmd::Direction> Arguments::direction() {
  if (accept("next")) return cmd::Direction::next;
  if (accept("previous")) return cmd::Direction::previous;
  return std::nullopt;
}

}  // namespace kstep
