// Finds the traces in folders of homework, and the submissions that have none.
#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "app/cli/homework.h"
#include "engine/base/errors.h"
#include "engine/base/files.h"
#include "engine/base/text.h"
#include "engine/formats/binary/npy.h"
#include "engine/formats/encoding.h"

namespace kstep::cli {
namespace {

namespace fs = std::filesystem;

constexpr size_t kSearchedBytes = 1 << 20;  // of a .json file, for the field that every record has

// A `matrix` is an array of two dimensions, such as the last means alone or a copy of the data.
enum class FileKind { trace, archive, matrix, other };

bool is_folder(const fs::path& path) {
  std::error_code ignored;
  return fs::is_directory(path, ignored);
}

bool is_file(const fs::path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored);
}

bool is_archive(const std::string& path) {
  const std::string name = lower_case(path);
  const auto endings = {".zip", ".7z", ".rar", ".tar", ".tgz", ".tar.gz", ".tar.bz2", ".tar.xz", ".tar.zst"};
  return std::ranges::any_of(endings, [&](const char* ending) { return name.ends_with(ending); });
}

FileKind kind_of_array(const std::string& path, Progress& progress) {
  formats::Input input(path, progress);
  const size_t dimensions = formats::read_npy_array(input, progress).shape.size();
  if (dimensions == 2) return FileKind::matrix;
  return dimensions > 2 ? FileKind::trace : FileKind::other;
}

FileKind kind_of_json(const std::string& path, Progress& progress) {
  std::string text = formats::Input(path, progress).take(kSearchedBytes);
  std::erase(text, '\0');  // a trace in UTF-16 is to be reported, as is one with Python's quotes
  const bool has_means =
      text.find("\"means\"") != std::string::npos || text.find("'means'") != std::string::npos;
  return has_means ? FileKind::trace : FileKind::other;
}

FileKind kind_of(const std::string& path, Progress& progress) {
  if (is_archive(path)) return FileKind::archive;
  std::string name = lower_case(path);
  for (const std::string_view added : {".gz", ".txt"}) {  // Notepad adds the second
    if (name.ends_with(added)) name.resize(name.size() - added.size());
  }
  try {
    if (name.ends_with(".npy")) return kind_of_array(path, progress);
    if (name.ends_with(".json")) return kind_of_json(path, progress);
  } catch (const InputError&) {
    return FileKind::trace;  // so that it is reported
  }
  return name.ends_with(".jsonl") ? FileKind::trace : FileKind::other;
}

// By name, without the hidden ones that archivers and editors leave.
std::vector<fs::path> entries_of(const fs::path& folder) {
  std::vector<fs::path> entries;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error)) {
    if (!entry->path().filename().string().starts_with('.')) entries.push_back(entry->path());
  }
  if (error) {
    throw InputError(fmt::format("the folder {} cannot be read: {}. Check its permissions.",
                                 quote(folder.string()), error.message()));
  }
  std::ranges::sort(entries);
  return entries;
}

// One that was made in the folder of a student's own files does not count.
bool is_virtual_environment(const fs::path& folder) {
  return is_file(folder / "pyvenv.cfg") &&
         std::ranges::none_of(entries_of(folder), [](const fs::path& entry) {
           return is_file(entry) && entry.filename() != "pyvenv.cfg" && entry.filename() != "CACHEDIR.TAG";
         });
}

class Search {
 public:
  Search(const Arguments& arguments, Progress& progress) : arguments_(arguments), progress_(progress) {}

  void add_argument(const std::string& given) {
    if (!is_folder(given)) {
      is_archive(given) ? add_missing(given, {{given, FileKind::archive}}) : add_trace(given);
      return;
    }
    if (arguments_.traces.size() == 1) base_ = given;
    const size_t before = traces_.size();
    std::vector<File> loose;
    for (const fs::path& entry : entries_of(given)) {
      if (is_passed_over(entry)) continue;
      const size_t found = traces_.size();
      std::vector<File> others;
      add_traces_in(entry, others);
      const bool is_submission = is_folder(entry) || (!others.empty() && others[0].kind != FileKind::other);
      if (is_submission && traces_.size() == found) {
        add_missing(entry, others);
      } else {
        loose.insert(loose.end(), others.begin(), others.end());
      }
    }
    if (traces_.size() == before && base_.empty()) return add_missing(given, loose);
    for (const File& file : loose) left_out_.push_back(quote(name_for(file.path)));
  }

  const std::vector<GradedTrace>& traces() const { return traces_; }
  const std::vector<std::string>& left_out() const { return left_out_; }

 private:
  struct File {
    fs::path path;
    FileKind kind;
  };

  std::string name_for(const fs::path& path) const {
    return path_as_utf8(base_.empty() ? path : path.lexically_relative(base_));
  }

  // The data, a report of ours, and the folders of tools.
  bool is_passed_over(const fs::path& path) const {
    if (!is_folder(path))
      return !is_file(path) || is_same_file(path, arguments_.launch.options.source.location);
    const std::string name = path.filename();
    std::error_code ignored;
    return name == "__MACOSX" || name == "__pycache__" || name == "site-packages" || name == "node_modules" ||
           is_folder(path / "conda-meta") || is_virtual_environment(path) ||
           fs::equivalent(path, arguments_.report, ignored) ||
           (is_file(path / kVerdictsFile) && is_file(path / kIndexFile));
  }

  void add_trace(const fs::path& path) { traces_.push_back({.path = path, .name = name_for(path)}); }

  // `path` is a file or a folder. Links to folders within it are not followed, since they can form a loop.
  void add_traces_in(const fs::path& path, std::vector<File>& others) {
    if (!is_folder(path)) {
      const FileKind kind = kind_of(path, progress_);
      kind == FileKind::trace ? add_trace(path) : others.push_back({path, kind});
      return;
    }
    for (const fs::path& entry : entries_of(path)) {
      std::error_code ignored;
      if (!is_passed_over(entry) && !(is_folder(entry) && fs::is_symlink(entry, ignored)))
        add_traces_in(entry, others);
    }
  }

  std::string why_missing(const std::vector<File>& files) const {
    if (files.empty()) return "no trace was found, and no other work. Check what was handed in.";
    if (const auto archive = std::ranges::find(files, FileKind::archive, &File::kind); archive != files.end())
      return fmt::format("no trace was found, and {} is an archive. Unpack it.",
                         quote(name_for(archive->path)));
    std::vector<std::string> names;
    names.reserve(files.size());
    for (const File& file : files) names.push_back(quote(path_as_utf8(file.path.filename())));
    const bool has_matrix = std::ranges::count(files, FileKind::matrix, &File::kind) > 0;
    return fmt::format("no trace was found, only {}. {}", listed(names),
                       has_matrix ? "An array of means needs three dimensions: (records, k, d)."
                                  : "Record the means of each iteration in a .jsonl file.");
  }

  void add_missing(const fs::path& path, const std::vector<File>& files) {
    traces_.push_back({.path = path,
                       .name = name_for(is_folder(path) ? path / "" : path),
                       .error = why_missing(files),
                       .is_missing = true});
  }

  const Arguments& arguments_;
  Progress& progress_;
  fs::path base_;  // the folder that names are relative to, if only one was given
  std::vector<GradedTrace> traces_;
  std::vector<std::string> left_out_;
};

}  // namespace

std::string path_as_utf8(const std::string& path) {
  std::vector<std::string> names = split(path, '/');
  for (std::string& name : names) name = formats::as_utf8(name);
  return join(names, "/");
}

std::vector<GradedTrace> find_traces(const Arguments& arguments, Terminal& terminal) {
  Search search(arguments, terminal.progress());
  for (const std::string& given : arguments.traces) search.add_argument(given);
  if (search.traces().empty())
    throw InputError(fmt::format("{} holds no trace. A trace's name ends in .jsonl, .json or .npy.",
                                 quote(arguments.traces[0])));
  if (!search.left_out().empty())
    terminal.print_notes(
        {fmt::format("these are not traces, and were left out: {}.", listed(search.left_out()))});
  return search.traces();
}

}  // namespace kstep::cli
