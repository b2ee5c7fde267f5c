// A lesson: pages of captions and commands, in a plain text file. docs/lessons.md describes the format.
#pragma once

#include "app/commands/script.h"

namespace kstep {

struct Lesson {
  // A command with wrong arguments. It ends its page, and the other pages still work.
  struct Mistake {
    std::string message;
    std::string place;
  };

  struct Page {
    std::string place;    // of the line that begins it
    std::string heading;  // only with markup
    std::string text;
    Script commands;  // up to its first mistake
    std::optional<Mistake> mistake;
  };

  std::string location;  // a path, or "lesson:NAME"
  std::string title;
  bool has_markup = false;  // see app/view/rich_text.h
  std::vector<Page> pages;
};

// "lesson:NAME", a .lesson or .md file, or a .txt file that is laid out as a lesson.
bool is_lesson(const std::string& location);

// Throws if the layout is wrong, a command is unknown or not allowed, or `open` or `set` has a wrong option.
// The error names its line.
Lesson read_lesson(const std::string& location);

// Those that come with kstep, in the order of a course.
struct GalleryEntry {
  std::string name;
  std::string title;

  std::string location() const { return "lesson:" + name; }
};
const std::vector<GalleryEntry>& gallery();

}  // namespace kstep
