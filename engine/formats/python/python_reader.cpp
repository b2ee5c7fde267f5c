// Finds a Python interpreter, and runs one of the package's file readers in it.
#include "engine/formats/python/python_reader.h"

#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstring>
#include <filesystem>
#include <system_error>

#include "engine/base/errors.h"
#include "engine/base/files.h"
#include "engine/base/process.h"
#include "engine/base/text.h"

namespace kstep::formats {
namespace {

namespace fs = std::filesystem;

// The reader's exit statuses. With each, the last line of its output gives the cause.
constexpr int kBadFile = 12;
constexpr int kNoLibrary = 13;

constexpr int kResultDescriptor = 3;
constexpr const char* kLibraries = "numpy pyarrow python-calamine";

// Python starts isolated, since it would otherwise import files of the working folder, even before this runs.
// This puts kstep's own copy of the package first. It also restores the two safe sources of packages that
// isolation drops: the absolute folders in PYTHONPATH, and the user's packages, which precede those of the
// system.
constexpr const char* kBootstrap = R"(import os, site, sys
system = [folder for folder in sys.path if folder in site.getsitepackages([sys.base_prefix])]
user = site.getusersitepackages()
if system and user and os.path.isabs(user) and not os.environ.get("PYTHONNOUSERSITE"):
    sys.path.insert(sys.path.index(system[0]), user)
    site.addsitedir(user)
sys.path[:0] = [sys.argv.pop(1), *filter(os.path.isabs, os.environ.get("PYTHONPATH", "").split(":"))]
try:
    from kstep._readers import main
except ImportError as error:
    print(error)
    sys.exit(13)
main(*sys.argv[1:])
)";

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

// The build folder, or the prefix under which kstep is installed.
fs::path prefix() {
  std::error_code ignored;
  return fs::read_symlink("/proc/self/exe", ignored).parent_path().parent_path();
}

std::vector<std::string> interpreters() {
  if (const std::string named = variable("KSTEP_PYTHON"); !named.empty()) return {named};
  return {prefix() / "python-readers/bin/python", variable("HOME") + "/.local/share/kstep/python/bin/python",
          "python3"};
}

[[noreturn]] void refuse_without_library(const PythonRequest& request, const std::string& cause) {
  const std::string named = variable("KSTEP_PYTHON");
  if (!named.empty()) {
    throw MachineError(
        fmt::format("{} is read through Python, and KSTEP_PYTHON names {}, which cannot do it: {}. Name "
                    "another interpreter, or run: \"$KSTEP_PYTHON\" -I -m pip install {}",
                    request.what, quote(named), cause, kLibraries));
  }
  throw MachineError(
      fmt::format("{0} is read through Python, whose readers are not installed. Run: python3 -I -m venv {1} "
                  "&& {1}/bin/pip install {2}",
                  request.what, "~/.local/share/kstep/python", kLibraries));
}

[[noreturn]] void refuse_without_memory() {
  throw MachineError(
      fmt::format("no file could be made in memory: {}. Close some programs.", std::strerror(errno)));
}

Descriptor memory_file() {
  Descriptor file(memfd_create("kstep", MFD_CLOEXEC));
  if (!file.is_open()) refuse_without_memory();
  return file;
}

// The readers need to seek, so a pipe or a gzip file is copied into memory first.
Descriptor seekable_file(Input& input, const std::string& location, const Progress& progress) {
  const bool is_plain_file = location != "-" && input.most_left().has_value();
  Descriptor file = is_plain_file ? Descriptor::open_to_read(location) : memory_file();
  if (!file.is_open()) throw_read_error(location);
  if (!is_plain_file && !file.write_all(input.contents().bytes, &progress)) refuse_without_memory();
  return file;
}

std::string last_line(const Descriptor& log) {
  const std::string text = read_file(log.proc_path(), uint64_t{1} << 30);
  const std::string_view lines = trim(text);
  std::string_view line = lines.substr(lines.rfind('\n') + 1);
  if (line.ends_with('.')) line.remove_suffix(1);
  return printable(line);
}

}  // namespace

FileContents run_python_reader(const PythonRequest& request, Input& input, const std::string& location,
                               Progress& progress) {
  const Descriptor file = seekable_file(input, location, progress);
  progress.begin("Reading");
  std::string cause;
  for (const std::string& interpreter : interpreters()) {
    const Descriptor result = memory_file();
    const Descriptor log = memory_file();
    ProcessOptions options{
        .arguments = {interpreter, "-I", "-B", "-Xutf8", "-c", kBootstrap, prefix() / "share/kstep/python"},
        .descriptors = {{file.number(), STDIN_FILENO},
                        {log.number(), STDOUT_FILENO},
                        {log.number(), STDERR_FILENO},
                        {result.number(), kResultDescriptor}}};
    options.arguments.insert(options.arguments.end(), request.arguments.begin(), request.arguments.end());
    ExitStatus status;
    try {
      status = Process(options).wait(progress);
    } catch (const std::system_error& error) {
      cause = error.code().message();
      continue;
    }
    if (status.succeeded() && fs::file_size(result.proc_path()) > 0)
      return Input(result.proc_path(), progress).contents();
    cause = last_line(log);
    if (status.code == kBadFile) {
      throw InputError(
          fmt::format("the file cannot be read as {}: {}. Save it again, or as CSV.", request.what, cause));
    }
    if (status.code == kNoLibrary) continue;
    throw MachineError(fmt::format(
        "{} {} while it read {}{}. Check that there is enough memory, and that the file opens in Python.",
        quote(interpreter), status.words(), request.what, cause.empty() ? "" : ": " + cause));
  }
  refuse_without_library(request, cause);
}

}  // namespace kstep::formats
