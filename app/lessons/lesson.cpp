// Reads lessons.
#include "app/lessons/lesson.h"

#include <fmt/format.h>

#include <filesystem>

#include "engine/base/errors.h"

#include "app/commands/parser.h"
#include "app/view/rich_text.h"
#include "assets/embedded.h"
#include "engine/base/files.h"
#include "engine/base/text.h"

namespace kstep {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kPrefix = "lesson:";
constexpr uint64_t kMostBytes = 1 << 20;
constexpr size_t kMostCharacters = 420;  // that fit beside the picture
constexpr size_t kLongestHeading = 60;

const std::vector<std::string> kBuiltIn = {"lecture",
                                           "kmeans",
                                           "bad-start",
                                           "repair",
                                           "kmeans-plus-plus",
                                           "choosing-k",
                                           "where-kmeans-fails",
                                           "scale",
                                           "quantisation",
                                           "one-column",
                                           "em",
                                           "why-em-climbs",
                                           "covariances",
                                           "limit",
                                           "collapse"};

// A lesson may come from anyone, so it writes nothing and starts no program. Nor does it turn its own pages.
bool is_allowed(const Command& command) {
  if (const auto* file = std::get_if<FileCommand>(&command)) return std::holds_alternative<cmd::Open>(*file);
  if (const auto* trace = std::get_if<TraceCommand>(&command))
    return std::holds_alternative<cmd::OpenTrace>(*trace);
  return !std::holds_alternative<HostCommand>(command) && !std::holds_alternative<LessonCommand>(command) &&
         command_as<cmd::Answer, TaskCommand>(command) == nullptr;
}

// A file is looked for beside the lesson first.
void resolve(std::string& path, const fs::path& folder) {
  std::error_code ignored;
  if (!folder.empty() && fs::is_regular_file(folder / path, ignored)) path = folder / path;
}

template <typename WithOptions>
WithOptions with_start_resolved(WithOptions command, const fs::path& folder) {
  for (OptionValue& value : command.options) {
    if (value.setting == Setting::init) resolve(value.text, folder);
  }
  return command;
}

Command with_files_resolved(Command command, const fs::path& folder) {
  if (const auto* set = command_as<cmd::Set, RunCommand>(command)) return with_start_resolved(*set, folder);
  if (const auto* given = command_as<cmd::OpenTrace, TraceCommand>(command)) {
    cmd::OpenTrace trace = *given;
    resolve(trace.path, folder);
    return trace;
  }
  const auto* given = command_as<cmd::Open, FileCommand>(command);
  if (given == nullptr) return command;
  cmd::Open open = with_start_resolved(*given, folder);
  resolve(open.location, folder);
  if (is_lesson(open.location)) throw InputError("a lesson cannot open another. Copy its pages in.");
  return open;
}

void add_command(Lesson& lesson, const Words& words, const std::string& place, const fs::path& folder) {
  parse_choice("a command", words[0], command_names());
  if (lesson.pages[0].commands.empty() && (words[0] != "open" || lesson.pages.size() > 1))
    throw InputError("the first command of the first page must open the data. Write, for one: > open blobs");
  Lesson::Page& page = lesson.pages.back();
  Command command;
  try {
    command = parse_command(words);
  } catch (const InputError& error) {
    if (words[0] == "open" || words[0] == "set") throw;
    if (!page.mistake) page.mistake = {error.message(), place};
    return;
  }
  if (!is_allowed(command))
    throw InputError(fmt::format("a lesson cannot use {}. Put that in a script.", words[0]));
  command = with_files_resolved(std::move(command), folder);
  if (!page.mistake) page.commands.push_back({std::move(command), place});
}

std::string too_long_for_a_page() {
  return fmt::format("this page has over {} characters, which do not fit. Begin another with ---",
                     kMostCharacters);
}

void add_text(std::string& text, std::string_view line) {
  const bool in_paragraph = !text.empty() && !text.ends_with('\n');
  if (line.empty()) {
    if (in_paragraph) text += "\n\n";
    return;
  }
  if (in_paragraph) text += line.starts_with("- ") ? '\n' : ' ';
  text += line;
}

void set_heading(Lesson::Page& page, std::string_view heading) {
  if (!page.heading.empty() || !page.text.empty())
    throw InputError("a page has one heading, before its text. Begin another page with ---");
  if (characters(plain_text(parse_rich_text(heading))) > kLongestHeading)
    throw InputError(fmt::format("this heading has over {} characters. Shorten it.", kLongestHeading));
  page.heading = heading;
}

// The lines between the title and the first page.
void add_setting(Lesson& lesson, std::string_view line) {
  constexpr std::string_view kMarkup = "markup:";
  if (!lower_case(line).starts_with(kMarkup))
    throw InputError("this line is on no page. Begin one with --- before it.");
  lesson.has_markup =
      parse_choice("markup", lower_case(trim(line.substr(kMarkup.size()))), {"off", "on"}) == 1;
}

void add_line(Lesson& lesson, std::string_view line, const std::string& place, const fs::path& folder) {
  if (line.starts_with("//") || (line.empty() && lesson.pages.empty())) return;
  if (lesson.title.empty()) {
    if (!line.starts_with("# ")) throw InputError("a lesson begins with its title. Write: # My title");
    lesson.title = trim(line.substr(2));
  } else if (line.size() >= 3 && line.find_first_not_of('-') == std::string_view::npos) {
    lesson.pages.push_back({.place = place});
  } else if (lesson.pages.empty()) {
    add_setting(lesson, line);
  } else if (lesson.has_markup && line.starts_with("## ")) {
    set_heading(lesson.pages.back(), trim(line.substr(3)));
  } else if (!line.starts_with('>')) {
    std::string& text = lesson.pages.back().text;
    add_text(text, line);
    if (!lesson.has_markup && !line.empty() && characters(text) > kMostCharacters)
      throw InputError(too_long_for_a_page());
  } else if (const Words words = split_words(line.substr(1)); !words.empty()) {
    add_command(lesson, words, place, folder);
  }
}

// Emphasis and formulas can span lines, so they are checked once their page is whole.
void check_markup(const Lesson::Page& page) {
  try {
    if (characters(plain_text(parse_rich_text(page.text))) > kMostCharacters)
      throw InputError(too_long_for_a_page());
  } catch (const InputError& error) {
    throw InputError(page.place + ", where this page begins: " + error.message());
  }
}

}  // namespace

bool is_lesson(const std::string& location) {
  const std::string lower = lower_case(location);
  if (location.starts_with(kPrefix) || lower.ends_with(".lesson") || lower.ends_with(".md")) return true;
  std::error_code ignored;
  if (!lower.ends_with(".txt") || fs::file_size(location, ignored) > kMostBytes) return false;
  try {
    const std::string text = read_text_file(location, kMostBytes);
    return text.find("\n---") != std::string::npos && text.find("\n>") != std::string::npos;
  } catch (const InputError&) {
    return false;  // and reading it as data will say what is wrong
  }
}

Lesson read_lesson(const std::string& location) {
  const bool built_in = location.starts_with(kPrefix);
  // It is read on the thread that draws, which a pipe could block for ever.
  if (!built_in) require_regular_file(location, "a lesson");
  const std::string text =
      built_in
          ? std::string(embedded(
                "lessons/" + kBuiltIn[parse_choice("a lesson", location.substr(kPrefix.size()), kBuiltIn)] +
                ".lesson"))
          : read_text_file(location, kMostBytes);
  const fs::path folder = built_in ? fs::path() : fs::absolute(location).parent_path();
  Lesson lesson{location};
  for_each_line(text, location, [&](std::string_view line, const std::string& place) {
    add_line(lesson, trim(line), place, folder);
  });
  const auto is_blank = [](const Lesson::Page& page) {
    return page.heading.empty() && page.text.empty() && page.commands.empty();
  };
  while (!lesson.pages.empty() && is_blank(lesson.pages.back())) lesson.pages.pop_back();
  if (lesson.pages.empty() || lesson.pages[0].commands.empty()) {
    throw InputError(fmt::format(
        "{} has no page that opens data. After the title, write --- and then, for one: > open blobs",
        quote(location)));
  }
  for (Lesson::Page& page : lesson.pages) {
    page.text.erase(page.text.find_last_not_of('\n') + 1);
    if (lesson.has_markup) check_markup(page);
  }
  return lesson;
}

const std::vector<GalleryEntry>& gallery() {
  static const std::vector<GalleryEntry> entries = [] {
    std::vector<GalleryEntry> list;
    list.reserve(kBuiltIn.size());
    for (const std::string& name : kBuiltIn)
      list.push_back({name, read_lesson(std::string(kPrefix) + name).title});
    return list;
  }();
  return entries;
}

}  // namespace kstep
