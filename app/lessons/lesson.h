// A lesson: pages of captions and commands, in a plain text file. docs/teaching.md describes the format.
#pragma once

#include "app/commands/script.h"

namespace kstep {

struct Lesson {
  struct Page {
    std::string text;
    Script commands;
  };

  std::string location;  // a path, or "lesson:NAME"
  std::string title;
  std::vector<Page> pages;
};

// "lesson:NAME", a .lesson or .md file, or a .txt file that is laid out as a lesson.
bool is_lesson(const std::string& location);

// Checks all that can be checked without carrying it out. An error names its line.
Lesson read_lesson(const std::string& location);

// Those that come with kstep, in the order of a course.
struct GalleryEntry {
  std::string name;
  std::string title;
};
const std::vector<GalleryEntry>& gallery();

}  // namespace kstep
